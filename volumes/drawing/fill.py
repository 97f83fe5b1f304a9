"""From closed loops of directed segments to the region that they wind around.

The loops may cross, overlap and touch in any way. They cut the plane into cells, and all points of a cell
have the same winding number. As in a stencil buffer, the cells where it is not zero are the covered ones.
"""

import math
from typing import NamedTuple

import numpy as np
import shapely
from shapely import MultiPolygon, Polygon

from volumes.arrays import Bools, Floats, Ints
from volumes.compiling import kernel

_BATCH = 1024  # segments at a time, which bounds the memory that their pairs take
# The four corners of a fence round a segment, as steps (along, across) from its start, end, end and start.
# The numbers are irregular, so that a corner is unlikely to lie exactly on another segment.
_FENCE = np.array([(-1.07, -0.73), (1.31, -0.89), (0.83, 1.19), (-0.97, 1.41)])
# Three directions, 120 degrees apart. No line through their centre has all three on one side.
_PROBES = np.array([(np.cos(angle), np.sin(angle)) for angle in 0.4 + np.arange(3) * 2 * np.pi / 3])


def fill(
    segments: Floats, counts: Ints | None = None, inner: Bools | None = None, *, gap: float | None = None
) -> Polygon | MultiPolygon:
    """What (n, 2, 2) `segments`, each taken once or `counts` times, wind around. Valid, and perhaps empty.

    `inner` may mark segments that are already known to be well inside. Cracks up to `gap` wide are closed;
    by default, up to a `hairline`.
    """
    counts = np.ones(len(segments), np.int64) if counts is None else counts
    proper = (segments[:, 0] != segments[:, 1]).any(axis=1)
    suspects = segments[proper if inner is None else proper & ~inner]
    segments, counts = np.ascontiguousarray(segments[proper]), counts[proper].astype(np.int64)
    if not len(segments):
        return Polygon()
    reach = hairline(segments)
    # Cutting segments at their crossings is the slow step, so leave out those that are deep inside.
    exposed = suspects[~_buried(suspects, segments, counts, 10 * reach)]
    lines = shapely.line_merge(shapely.multilinestrings(shapely.linestrings(exposed)))
    # Snapping to a grid makes sure that no crossing is missed. A decimal grid keeps numbers like 0.1 exact.
    grid = 10.0 ** math.floor(math.log10(reach) - 1)
    cells = shapely.get_parts(shapely.polygonize([shapely.union_all([lines], grid_size=grid)]))

    # Rounding leaves very thin cells between segments that should coincide. So test three points around each
    # cell's middle: a thin cell is then covered only if the cells on both sides of it are.
    probes = _middles(cells, reach)[:, None] + reach * _PROBES
    covered = _winding_numbers(probes.reshape(-1, 2), segments, counts).reshape(-1, 3).all(axis=1)
    if not covered.any():
        return Polygon()
    return _sealed(_tidied(shapely.coverage_union_all(cells[covered]), reach), gap or reach)


def hairline(points: Floats) -> float:
    """A width too small to be a feature among (..., 2) `points`, and too large to be rounding."""
    flat = points.reshape(-1, 2)
    return float(max(1e-9 * np.ptp(flat, axis=0).max(), 1e-13 * np.abs(flat).max()))


def valid(region: Polygon | MultiPolygon) -> Polygon | MultiPolygon:
    """`region`, mended if rounding has pushed a corner across a side."""
    return region if region.is_valid else shapely.make_valid(region, method="structure", keep_collapsed=False)


def _sealed(region: Polygon | MultiPolygon, gap: float) -> Polygon | MultiPolygon:
    """A crack that is open to the outside is no cell, so `fill` has not tested it. This closes it."""
    if shapely.minimum_clearance(region) > gap:
        return region
    # Growing the region closes its cracks, and shrinking it again does not open them.
    closed = region.buffer(gap / 2, join_style="mitre").buffer(-gap / 2, join_style="mitre")
    return valid(shapely.orient_polygons(closed.simplify(gap / 2)))


def _tidied(region: Polygon | MultiPolygon, width: float) -> Polygon | MultiPolygon:
    """`region`, anticlockwise, without the holes and the bends that are smaller than `width`."""
    rings, parts = shapely.get_rings(shapely.get_parts(region), return_index=True)
    outer = np.diff(parts, prepend=-1) > 0
    kept = outer | (shapely.area(shapely.polygons(rings)) > width * shapely.length(rings))
    polygons = shapely.polygons(rings[kept], indices=parts[kept])
    region = polygons[0] if len(polygons) == 1 else shapely.multipolygons(polygons)
    simple = shapely.simplify(region, width, preserve_topology=True)
    return shapely.orient_polygons(simple if simple.is_valid else region)


def _middles(cells: np.ndarray, clearance: float) -> Floats:
    """A point in each cell, more than `clearance` from its border if there is room."""
    points = shapely.point_on_surface(cells)
    # The quick point may have fallen in a thin tail of a wide cell.
    cramped = shapely.dwithin(points, shapely.boundary(cells), clearance)
    cramped &= shapely.area(cells) > 2 * clearance * shapely.length(cells)
    middles: Floats = shapely.get_coordinates(points)
    for index in np.flatnonzero(cramped):
        triangles = shapely.get_parts(shapely.constrained_delaunay_triangles(cells[index]))
        roundest = triangles[np.argmax(shapely.area(triangles) / shapely.length(triangles))]
        middles[index] = roundest.centroid.coords[0]
    return middles


def _winding_numbers(points: Floats, segments: Floats, counts: Ints) -> Ints:
    """How many times the loops go anticlockwise around each of (n, 2) `points`."""
    order = np.argsort(points[:, 0])
    x, y = points[order, 0], points[order, 1]
    numbers = np.empty(len(points), dtype=np.int64)
    numbers[order] = _count_segments_below(x, y, segments, counts)
    return numbers


@kernel
def _count_segments_below(x: Floats, y: Floats, segments: Floats, counts: Ints) -> Ints:
    """Rightward segments below each point, less leftward ones. `x` is sorted."""
    numbers = np.zeros(len(x), dtype=np.int64)
    for index in range(len(segments)):
        x0, y0 = segments[index, 0]
        x1, y1 = segments[index, 1]
        count = counts[index]
        if x0 > x1:
            x0, y0, x1, y1, count = x1, y1, x0, y0, -count
        for point in range(np.searchsorted(x, x0), np.searchsorted(x, x1)):
            if (y[point] - y0) * (x1 - x0) > (x[point] - x0) * (y1 - y0):
                numbers[point] += count
    return numbers


class _Fences(NamedTuple):
    corners: Floats  # (n, 4, 2)
    windings: Ints  # the winding number at each one's first corner
    starts: Ints  # fence k may cross the segments `nearby[starts[k]:starts[k + 1]]`
    nearby: Ints


def _buried(suspects: Floats, segments: Floats, counts: Ints, margin: float) -> Bools:
    """Which `suspects` are no part of the outline, because all the way round them the winding is above zero.

    The way round is a four-sided fence, about `margin` from the segment.
    """
    start, end = suspects[:, 0], suspects[:, 1]
    along = (end - start) * (margin / np.hypot(*(end - start).T))[:, None]
    across = along[:, ::-1] * (-1, 1)
    fences = suspects[:, [0, 1, 1, 0]] + _FENCE[:, :1] * along[:, None] + _FENCE[:, 1:] * across[:, None]
    windings = _winding_numbers(fences[:, 0], segments, counts)

    tree = shapely.STRtree(shapely.linestrings(segments))
    answers = np.empty(len(suspects), dtype=bool)
    for first in range(0, len(suspects), _BATCH):
        batch = slice(first, first + _BATCH)
        fence, nearby = tree.query(shapely.linestrings(fences[batch]))
        starts = np.searchsorted(fence, np.arange(len(fences[batch]) + 1))
        answers[batch] = _stays_covered(
            _Fences(fences[batch], windings[batch], starts, nearby), segments, counts
        )
    return answers


@kernel
def _stays_covered(batch: _Fences, segments: Floats, counts: Ints) -> Bools:
    """Walks round each fence, and keeps count at the segments that it crosses."""
    fences, windings, starts, nearby = batch
    covered = np.zeros(len(fences), dtype=np.bool_)
    places, changes = np.empty(4 * len(segments)), np.empty(4 * len(segments), dtype=np.int64)
    for fence in range(len(fences)):
        winding = least = windings[fence]
        # List the crossings. Their places run from 0 to 4, with 1 for each side.
        crossed = 0
        for side in range(4):
            x, y = fences[fence, side]
            dx, dy = fences[fence, (side + 1) % 4, 0] - x, fences[fence, (side + 1) % 4, 1] - y
            for other in nearby[starts[fence] : starts[fence + 1]]:
                x0, y0 = segments[other, 0, 0] - x, segments[other, 0, 1] - y
                x1, y1 = segments[other, 1, 0] - x, segments[other, 1, 1] - y
                left0, left1 = dx * y0 - dy * x0, dx * y1 - dy * x1
                if (left0 > 0) != (left1 > 0):
                    place = (x1 * y0 - y1 * x0) / (left0 - left1)
                    if 0 <= place < 1:
                        places[crossed] = side + place
                        changes[crossed] = counts[other] if left0 > 0 else -counts[other]
                        crossed += 1
        # Pass them in order, and note the least winding number on the way.
        for crossing in np.argsort(places[:crossed], kind="mergesort"):
            winding += changes[crossing]
            least = min(least, winding)
        # If rounding lost a crossing, the count does not come back to where it began.
        covered[fence] = least > 0 and winding == windings[fence]
    return covered
