"""Face sets, triangle sets, elevation grids and extrusions."""

import math

import numpy as np

from volumes import limits
from volumes.arrays import Floats, Ints
from volumes.errors import InputError
from volumes.formats.x3d.geometry.extrusion import extrusion_polygons
from volumes.formats.x3d.geometry.polygon_mesh import Indexed, PolygonMesh, grid_quads
from volumes.formats.x3d.parsing.nodes import Node


def bare_polygons(node: Node) -> PolygonMesh | None:
    """The polygons alone, which is enough to count them."""
    return {"ElevationGrid": _elevation_grid, "Extrusion": extrusion_polygons}.get(node.kind, _polygons)(node)


def faceset_polygons(node: Node) -> PolygonMesh | None:
    polygons = bare_polygons(node)
    if polygons is None or not len(polygons.corners):
        return None
    if "uv0" not in polygons.attributes:
        polygons.attributes["uv0"] = Indexed(_across_bounds(polygons.points), polygons.corners)
    polygons.clockwise = not node["ccw"]
    if "creaseAngle" in node:
        polygons.crease = min(max(math.degrees(node["creaseAngle"]), 0), 180)
    elif node["normalPerVertex"] and node.kind not in ("TriangleSet", "QuadSet"):
        polygons.crease = 180
    for name, field in (("color", "color"), ("normal", "vector")):
        if node[name] and len(values := node[name][field]):
            index = corner_index(node, polygons, f"{name}Index", per_vertex=node[f"{name}PerVertex"])
            polygons.attributes[name] = Indexed(values, index)
    return polygons


def corner_index(node: Node, polygons: PolygonMesh, field: str, *, per_vertex: bool = True) -> Ints:
    """Which value each corner takes: as `field` lists them, or else that of its point or its face."""
    listed: Ints = node.get(field, polygons.corners[:0])
    wanted = len(polygons.corners if per_vertex else polygons.sizes)
    if len(listed):
        listed = listed[listed >= 0]
        if len(listed) < wanted:
            what = "corners" if per_vertex else "faces"
            raise InputError(f"{field} has {len(listed):,} indices for {wanted:,} {what}")
    else:
        listed = polygons.corners if per_vertex else np.arange(wanted)
    return listed[:wanted] if per_vertex else np.repeat(listed[:wanted], polygons.sizes)


def _polygons(node: Node) -> PolygonMesh | None:
    if node["coord"] is None or not len(points := node["coord"]["point"]):
        return None
    if node.kind == "IndexedFaceSet":
        corners, sizes = _runs(node["coordIndex"])
    elif "Strip" in node.kind or "Fan" in node.kind:
        corners = _strips_or_fans(node, len(points))
        sizes = np.full(len(corners) // 3, 3)
    else:
        listed = node["index"] if "index" in node else np.arange(len(points))
        size = 4 if "Quad" in node.kind else 3
        sizes = np.full(len(listed) // size, size)
        corners = listed[: len(sizes) * size]
    return PolygonMesh(points, corners, sizes)


def _runs(index: Ints) -> tuple[Ints, Ints]:
    """Indices without the -1 that ends each run, and the lengths of the runs."""
    sizes = np.diff(np.flatnonzero(np.r_[True, index < 0, True])) - 1
    return index[index >= 0], sizes[sizes > 0]


def _strips_or_fans(node: Node, points: int) -> Ints:
    fans = "Fan" in node.kind
    if "index" in node:
        listed, sizes = _runs(node["index"])
    else:
        listed, sizes = np.arange(points), node["fanCount" if fans else "stripCount"]
        if (sizes < 0).any() or sizes.sum() > points:
            raise InputError(f"counts must be positive and add up to at most its {points:,} points")
    counts = np.maximum(sizes - 2, 0)
    first = np.repeat(np.cumsum(sizes) - sizes, counts)
    step = np.arange(len(first)) - np.repeat(np.cumsum(counts) - counts, counts)
    odd = step % 2  # every other triangle of a strip is wound the other way
    offsets = [0 * step, step + 1, step + 2] if fans else [step + odd, step + 1 - odd, step + 2]
    return np.ravel(listed[first[:, None] + np.column_stack(offsets)])


def _across_bounds(points: Floats) -> Floats:
    """The default mapping: s runs from 0 to 1 along the longest side of the bounds, t along the next."""
    sides = np.ptp(points, axis=0)
    axes = np.argsort(-sides, kind="stable")[:2]
    return np.asarray((points - points.min(axis=0))[:, axes] / (sides.max() or 1))


def _elevation_grid(node: Node) -> PolygonMesh | None:
    columns, rows, heights = node["xDimension"], node["zDimension"], node["height"]
    if min(columns, rows) < 2:
        return None
    limits.check(2 * (columns - 1) * (rows - 1), limits.TRIANGLES, "triangles")
    if len(heights) < columns * rows:
        raise InputError(f"needs {columns * rows:,} heights, but has {len(heights):,}")
    z, x = np.divmod(np.arange(columns * rows), columns)
    points = np.column_stack([x * node["xSpacing"], heights[: len(x)], z * node["zSpacing"]])
    corners = grid_quads(rows, columns).ravel()
    uv = Indexed(np.column_stack([x / (columns - 1), z / (rows - 1)]), corners)
    return PolygonMesh(points, corners, np.full(len(corners) // 4, 4), {"uv0": uv})
