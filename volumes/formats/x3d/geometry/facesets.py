"""Face sets, triangle sets, elevation grids and extrusions.

Each is first a `PolygonMesh`, whose colours, normals and texture coordinates have indices of their own.
"""

import math
from typing import NamedTuple

import numpy as np
from attrs import define, field
from trimesh import Trimesh

from volumes import limits
from volumes.arrays import Floats, Ints
from volumes.errors import InputError
from volumes.formats.mesh_data import split_runs, strips
from volumes.formats.x3d.parsing.nodes import Node
from volumes.formats.x3d.transforms import rotation_matrix
from volumes.geometry.mesh.polygons import fans, triangulate_corners
from volumes.geometry.transforms import unit_rows

_STRAIGHT = 1e-5  # a bend with a smaller sine is only the rounding of the file's numbers


class Indexed(NamedTuple):
    values: Floats
    indices: Ints  # of the value at each corner


@define(eq=False)
class PolygonMesh:
    """`corners` index `points`. The first polygon has the first `sizes[0]` corners, and so on."""

    points: Floats
    corners: Ints
    sizes: Ints
    attributes: dict[str, Indexed] = field(factory=dict)  # "color", "normal", "uv0" to "uv3"
    crease: float = 0  # degrees
    clockwise: bool = False

    def to_mesh(self) -> tuple[Trimesh, Ints]:
        """The mesh, and which of `points` each of its vertices is."""
        for name, (values, index) in {"point": (self.points, self.corners), **self.attributes}.items():
            wrong = index[(index < 0) | (index >= len(values))]
            if len(wrong):
                what = "texture coordinate" if name.startswith("uv") else name
                raise InputError(f"uses {what} {wrong[0]:,}, but has only {len(values):,}")
        triangles = triangulate_corners(self.points, self.corners, self.sizes)

        # Corners that agree in every index become one vertex.
        _, first, vertex = np.unique(self.corners, return_index=True, return_inverse=True)
        for values, index in self.attributes.values():
            if (index != index[first][vertex]).any():
                _, first, vertex = np.unique(
                    vertex * len(values) + index, return_index=True, return_inverse=True
                )

        faces = vertex[triangles[:, ::-1] if self.clockwise else triangles]
        mesh = Trimesh(self.points[self.corners[first]], faces, process=False)
        for name, (values, index) in self.attributes.items():
            if name == "color":
                mesh.visual.vertex_colors = np.rint(values[index[first]] * 255).astype(np.uint8)
            else:
                mesh.vertex_attributes[name] = values[index[first]]
        return mesh, self.corners[first]


def grid_quads(rows: int, columns: int) -> Ints:
    """(n, 4) cells of a grid of points, row by row. They run anticlockwise if the rows go down the page."""
    grid = np.arange(rows * columns).reshape(rows, columns)
    return np.stack([grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]], axis=-1).reshape(-1, 4)


def bare_polygons(node: Node) -> PolygonMesh | None:
    """The polygons alone, which is enough to count them."""
    return {"ElevationGrid": _elevation_grid, "Extrusion": _extrusion}.get(node.kind, _polygons)(node)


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
    for name, values_field in (("color", "color"), ("normal", "vector")):
        if node[name] and len(values := node[name][values_field]):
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
        corners, sizes = split_runs(node["coordIndex"])
    elif "Strip" in node.kind or "Fan" in node.kind:
        corners = _strips_or_fans(node, len(points))
        sizes = np.full(len(corners) // 3, 3)
    else:
        listed = node["index"] if "index" in node else np.arange(len(points))
        size = 4 if "Quad" in node.kind else 3
        sizes = np.full(len(listed) // size, size)
        corners = listed[: len(sizes) * size]
    return PolygonMesh(points, corners, sizes)


def _strips_or_fans(node: Node, points: int) -> Ints:
    is_fan = "Fan" in node.kind
    if "index" in node:
        listed, sizes = split_runs(node["index"])
    else:
        listed, sizes = np.arange(points), node["fanCount" if is_fan else "stripCount"]
        if (sizes < 0).any() or sizes.sum() > points:
            raise InputError(f"counts must be positive and add up to at most its {points:,} points")
    return np.ravel(listed[fans(sizes) if is_fan else strips(sizes)])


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
    if not len(heights):
        limits.check(columns * rows, limits.IMPLIED_ITEMS, "points with no heights")
        heights = np.zeros(columns * rows)
    if len(heights) < columns * rows:
        raise InputError(f"needs {columns * rows:,} heights, but has {len(heights):,}")
    z, x = np.divmod(np.arange(columns * rows), columns)
    points = np.column_stack([x * node["xSpacing"], heights[: len(x)], z * node["zSpacing"]])
    corners = grid_quads(rows, columns).ravel()
    uv = Indexed(np.column_stack([x / (columns - 1), z / (rows - 1)]), corners)
    return PolygonMesh(points, corners, np.full(len(corners) // 4, 4), {"uv0": uv})


def _extrusion(node: Node) -> PolygonMesh | None:
    """A 2D cross-section swept along a 3D spine."""
    section, spine = node["crossSection"], node["spine"]
    rows, columns = len(spine), len(section)
    if min(rows, columns) < 2:
        return None
    limits.check(2 * (rows - 1) * (columns - 1), limits.TRIANGLES, "triangles")
    scales = _padded_rows(node["scale"], rows, (1, 1))
    turns = np.array(
        [rotation_matrix(each)[:3, :3] for each in _padded_rows(node["orientation"], rows, (0, 0, 1, 0))]
    )
    # The cross-section lies in the xz plane of each frame.
    axes = (_spine_frames(spine) @ turns)[:, :, ::2] * scales[:, None]
    rings = spine[:, None] + (axes[:, None] * section[:, None]).sum(axis=3)

    sides = grid_quads(rows, columns)[:, ::-1]
    side_uv = np.stack(np.meshgrid(_shares_of_length(section), _shares_of_length(spine)), axis=-1).reshape(
        -1, 2
    )
    cap_uv = (section - section.min(axis=0)) / (np.ptp(section, axis=0).max() or 1)
    outline = np.arange(columns - np.array_equal(section[0], section[-1]))
    ends = [("beginCap", 0, outline[::-1]), ("endCap", rows - 1, outline)]
    joined = np.array_equal(rings[0], rings[-1])  # then both caps would be hidden inside the tube
    caps = [
        (row, cap)
        for name, row, cap in ends
        if node[name] and not joined and np.ptp(rings[row], axis=0).any()
    ]

    corners = np.concatenate([sides.ravel(), *(row * columns + cap for row, cap in caps)])
    uv_index = np.concatenate([sides.ravel(), *(len(side_uv) + cap for _, cap in caps)])
    sizes = np.array([4] * len(sides) + [len(outline)] * len(caps))
    uv = Indexed(np.vstack([side_uv, cap_uv]), uv_index)
    return PolygonMesh(rings.reshape(-1, 3), corners, sizes, {"uv0": uv})


def _padded_rows(values: Floats, count: int, default: tuple[float, ...]) -> Floats:
    """`count` rows: those of `values`, with the last repeated if there are too few."""
    return values[np.arange(count).clip(max=len(values) - 1)] if len(values) else np.tile(default, (count, 1))


def _shares_of_length(line: Floats) -> Floats:
    """How far along the line each of its points is, from 0 to 1."""
    lengths = np.r_[0, np.linalg.norm(np.diff(line, axis=0), axis=1).cumsum()]
    return np.asarray(lengths / (lengths[-1] or 1))


def _spine_frames(spine: Floats) -> Floats:
    """(n, 3, 3): the standard's spine-aligned cross-section plane at each point, with its axes as columns.

    y is the tangent, and z is at right angles to the plane of the bend.
    """
    moves = np.r_[True, np.diff(spine, axis=0).any(axis=1)]  # points that coincide share a frame
    path = spine[moves]
    if len(path) == 1:
        return np.tile(np.eye(3), (len(spine), 1, 1))
    steps = np.diff(path, axis=0)
    closed = np.array_equal(path[0], path[-1])
    arriving = np.vstack([steps[-1 if closed else 0], steps])
    leaving = np.vstack([steps, steps[0 if closed else -1]])
    tangents = arriving + leaving
    y = unit_rows(np.where(tangents.any(axis=1, keepdims=True), tangents, arriving))
    z = np.cross(unit_rows(arriving), unit_rows(leaving))

    bends = np.flatnonzero(np.linalg.norm(z, axis=1) > _STRAIGHT)
    if len(bends):
        # Where the spine is straight, take z from the bend before it, or else from the first bend.
        z = unit_rows(z[bends[(np.searchsorted(bends, np.arange(len(z)), side="right") - 1).clip(0)]])
        # Where the spine starts to bend the other way, z must not flip with it.
        z[1:] *= np.cumprod(np.where((z[1:] * z[:-1]).sum(axis=1) < 0, -1, 1))[:, None]
    else:
        # A straight spine: turn the plane y = 0 the shortest way, until it faces along the spine.
        axis = np.cross((0, 1, 0), y[0])
        z[:] = rotation_matrix(np.array([*axis, math.atan2(math.hypot(*axis), y[0, 1])]))[:3, 2]
    frames = np.stack([np.cross(y, z), y, z], axis=2)
    if closed:
        frames[-1] = frames[0]
    return np.asarray(frames[moves.cumsum() - 1])
