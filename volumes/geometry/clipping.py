"""Cutting triangles at planes. Faces that share an edge get the very same point on it, so no crack opens."""

import numpy as np

from volumes.arrays import Bools, Floats, Ints
from volumes.compiling import inlined
from volumes.geometry.vectors import Matrix

_CORNERS = np.arange(3)[:, None]


def side_planes(to_clip: Floats, across: float = 1, up: float = 1) -> Floats:
    """The four planes around what a projection shows, or around a share of that. Inside is positive."""
    x, y, _, w = to_clip
    return np.array([across * w + x, across * w - x, up * w + y, up * w - y])


def clip(vertices: Floats, faces: Ints, heights: Floats) -> tuple[Floats, Ints]:
    """The part of a mesh where `heights`, one for each vertex, are not negative."""
    inside = heights >= 0
    return (vertices, faces) if inside.all() else _clip(vertices, faces, heights, inside)[:2]


def clip_triangles(triangles: Floats, planes: Floats) -> tuple[Floats, Ints]:
    """The parts of (n, 3, c) triangles on the positive side of all `planes`, and which each came from.

    A corner starts with its homogeneous position. Any further columns are interpolated along with it.
    """
    sources = np.arange(len(triangles))
    for a, b, c, d in planes:
        # Not a matrix product, which might round a shared corner differently in two triangles.
        vertices = triangles.reshape(-1, triangles.shape[2])
        x, y, z, w = vertices.T[:4]
        heights = a * x + b * y + c * z + d * w
        if not (inside := heights > 0).all():
            vertices, faces, earlier = _clip(vertices, np.arange(len(x)).reshape(-1, 3), heights, inside)
            triangles, sources = vertices.take(faces, axis=0), sources[earlier]
    return triangles, sources


def zero_lines(corners: Floats, values: Floats) -> Floats:
    """The (k, 2, d) segments between the negative (m, 3) `values` and the rest, in the order of the faces.

    `corners` (m, 3, d) is whatever should be interpolated. If two neighbours are wound alike, one's segment
    ends where the other's starts.
    """
    negative, width = values < 0, corners.shape[2]
    faces, sides = np.nonzero(negative != np.roll(negative, -1, axis=1))
    ends = 3 * faces + np.stack([sides, (sides + 1) % 3])
    rising = negative[faces, sides]
    cuts = _cuts(corners.reshape(-1, width), values.ravel(), np.where(rising, ends[::-1], ends))
    cuts = cuts.reshape(-1, 2, width)
    return np.where(rising[::2, None, None], cuts, cuts[:, ::-1])


def _clip(vertices: Floats, faces: Ints, heights: Floats, inside: Bools) -> tuple[Floats, Ints, Ints]:
    """The vertices and faces that are left, and the face that each of those came from."""
    inside = inside.take(faces)
    kept = inside @ np.ones(3, np.uint8)
    ones, twos, whole = (np.flatnonzero(kept == count) for count in (1, 2, 3))
    # Turn each face so that it starts from the corner that is alone on its side.
    a, b, c = faces[ones, (inside[ones].argmax(axis=1) + _CORNERS) % 3]
    d, e, f = faces[twos, (inside[twos].argmin(axis=1) + _CORNERS) % 3]
    cuts = _cuts(vertices, heights, np.concatenate([a, a, e, f, b, c, d, d]).reshape(2, -1))
    new = len(vertices) + np.arange(len(cuts))
    (ab, ac), (ed, fd) = new[: 2 * len(a)].reshape(2, -1), new[2 * len(a) :].reshape(2, -1)
    pieces = faces.take(whole, axis=0), np.hstack([(a, ab, ac), (ed, e, f), (ed, f, fd)]).T
    return np.concatenate([vertices, cuts]), np.concatenate(pieces), np.concatenate([whole, ones, twos, twos])


def _cuts(vertices: Floats, heights: Floats, edges: Ints) -> Floats:
    """Where the height is 0 on (2, n) edges, which run from the inside out."""
    # Measure from the end that is nearer the plane. The other may be so far away that it has lost its digits.
    start, end = np.where(abs(heights[edges[0]]) <= abs(heights[edges[1]]), edges, edges[::-1])
    share = heights[start] / (heights[start] - heights[end])
    cuts: Floats = vertices[start] + share[:, None] * (vertices[end] - vertices[start])
    return cuts


@inlined
def extent_in_strip(sides: Matrix, low: float, high: float, least: float, most: float) -> tuple[float, float]:
    """Narrows a range of x to where a triangle may lie, between two values of y.

    (x, y, 1) . side is not negative inside the triangle. The range may end before it starts.
    """
    for per_x, per_y, constant in sides:
        best = max(per_y * low, per_y * high) + constant
        if per_x > 0:
            least = max(least, -best / per_x)
        elif per_x < 0:
            most = min(most, -best / per_x)
    return least, most
