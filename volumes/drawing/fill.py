"""From closed loops of directed segments to the region that they wind around.

The loops may cross, overlap and touch in any way. They cut the plane into cells, and all points of a cell
have the same winding number. As in a stencil buffer, the cells where it is not zero are the covered ones.
"""

import math

import numpy as np
import shapely
from shapely import MultiPolygon, Polygon

from volumes.arrays import Bools, Floats, Ints
from volumes.drawing.winding import buried, winding_numbers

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
    exposed = suspects[~buried(suspects, segments, counts, 10 * reach)]
    lines = shapely.line_merge(shapely.multilinestrings(shapely.linestrings(exposed)))
    # Snapping to a grid makes sure that no crossing is missed. A decimal grid keeps numbers like 0.1 exact.
    grid = 10.0 ** math.floor(math.log10(reach) - 1)
    cells = shapely.get_parts(shapely.polygonize([shapely.union_all([lines], grid_size=grid)]))

    # Rounding leaves very thin cells between segments that should coincide. So test three points around each
    # cell's middle: a thin cell is then covered only if the cells on both sides of it are.
    probes = _middles(cells, reach)[:, None] + reach * _PROBES
    covered = winding_numbers(probes.reshape(-1, 2), segments, counts).reshape(-1, 3).all(axis=1)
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
