"""A short cut for the outline of many loose faces, such as leaves.

Their edges cross one another millions of times, but nearly all of them lie deep inside the outline. The
search for hidden lines finds those without meeting every crossing, as it stops once an edge is covered.
"""

import numpy as np

from volumes.arrays import Bools, Floats
from volumes.drawing.fill import hairline
from volumes.drawing.hidden_lines import visible_spans
from volumes.drawing.spans import lengths_of
from volumes.drawing.view import View


def worth_searching(edges: int, faces: int) -> bool:
    return edges > max(faces, 10_000)


def covered(segments: Floats, triangles: Floats) -> Bools:
    """Which (n, 2, 2) `segments` lie, with room to spare, inside the union of (m, 3, 2) `triangles`."""
    blur = hairline(segments)
    # Shrink each triangle about its incentre, so that what it then covers is clear of its true sides.
    sides = np.roll(triangles, -2, axis=1) - np.roll(triangles, -1, axis=1)
    lengths = np.linalg.norm(sides, axis=2, keepdims=True)
    double_areas = abs(sides[:, :1, :1] * sides[:, 1:2, 1:] - sides[:, :1, 1:] * sides[:, 1:2, :1])
    around = lengths.sum(axis=1, keepdims=True)
    wide = (double_areas > 200 * blur * around).ravel()
    triangles, lengths, around = triangles[wide], lengths[wide], around[wide]
    centres = (triangles * lengths).sum(axis=1, keepdims=True) / around
    shrunk = centres + (triangles - centres) * (1 - 100 * blur * around / double_areas[wide])

    points = np.column_stack([shrunk.reshape(-1, 2), np.zeros(3 * len(shrunk))])
    inside: Bools = lengths_of(segments) > 10 * blur
    tested = np.flatnonzero(inside)
    behind = np.dstack([segments[tested], np.full((len(tested), 2), -1000 * blur)])
    faces = np.arange(len(points)).reshape(-1, 3)
    spans = visible_spans(
        View(np.eye(3)), behind, np.full(len(tested), blur), points, faces, points[:, 2].copy()
    )
    inside[tested[spans[:, 0].astype(np.int64)]] = False
    return inside
