"""Box, Sphere, Cylinder and Cone, with the standard's texture coordinates."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from volumes.arrays import Floats, Ints
from volumes.formats.x3d.geometry.facesets import Indexed, PolygonMesh, grid_quads
from volumes.formats.x3d.parsing.nodes import Node
from volumes.geometry.mesh.intake import joined

SLICES = 48  # around the axis; a sphere has half as many from pole to pole

# Where s and t point on each face of a box: front, right, back, left, top, bottom.
_X, _Y, _Z = np.eye(3)
_BOX_AXES = ((_X, _Y), (-_Z, _Y), (-_X, _Y), (_Z, _Y), (_X, -_Z), (_X, _Z))
_SQUARE = np.array([(0.0, 0), (1, 0), (1, 1), (0, 1)])


class _Patch(NamedTuple):
    points: Floats
    normals: Floats
    uv: Floats
    triangles: Ints


def primitive_polygons(node: Node) -> PolygonMesh | None:
    parts = PRIMITIVES[node.kind](node)
    if not parts:
        return None
    points, triangles = joined((part.points, part.triangles) for part in parts)
    corners, (normals, uv) = triangles.ravel(), map(np.concatenate, list(zip(*parts, strict=True))[1:3])
    attributes = {"normal": Indexed(normals, corners), "uv0": Indexed(uv, corners)}
    return PolygonMesh(points + 0.0, corners, np.full(len(corners) // 3, 3), attributes)  # adding 0 clears -0


def _square(s: Floats, t: Floats, size: Floats) -> _Patch:
    normal = np.cross(s, t)
    points = ((_SQUARE - 0.5) @ [s, t] + normal / 2) * size
    return _Patch(points, np.tile(normal, (4, 1)), _SQUARE, np.array([(0, 1, 2), (0, 2, 3)]))


def _lathe(radii: Floats, heights: Floats, normals: Floats) -> _Patch:
    """A surface of revolution. The profile runs downwards, with (outward, upward) `normals`."""
    # Texture coordinates start at the back and run anticlockwise.
    around = 2 * np.pi * (np.arange(SLICES + 1) % SLICES) / SLICES  # the seam closes exactly
    outward = np.column_stack([-np.sin(around), np.zeros(SLICES + 1), -np.cos(around)])

    def turned(out: Floats, up: Floats) -> Floats:
        return np.reshape(out[:, None, None] * outward + up[:, None, None] * _Y, (-1, 3))

    uv = np.stack(np.meshgrid(np.linspace(0, 1, SLICES + 1), np.linspace(1, 0, len(radii))), axis=-1)
    triangles = grid_quads(len(radii), SLICES + 1)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    on_axis = (radii == 0)[triangles // (SLICES + 1)]
    return _Patch(
        turned(radii, heights), turned(*normals.T), uv.reshape(-1, 2), triangles[on_axis.sum(axis=1) < 2]
    )


def _cap(radius: float, height: float, facing: int) -> _Patch:
    unit = _lathe(np.array([0.0, 1][::facing]), np.zeros(2), np.array([(0, facing)] * 2))
    uv = unit.points[:, [0, 2]] * (0.5, -0.5 * facing) + 0.5
    return unit._replace(points=unit.points * radius + _Y * facing * height / 2, uv=uv)


def _box(node: Node) -> list[_Patch]:
    return [_square(s, t, np.abs(node["size"])) for s, t in _BOX_AXES]


def _rectangle(node: Node) -> list[_Patch]:
    return [_square(_X, _Y, np.append(np.abs(node["size"]), 0))]


def _sphere(node: Node) -> list[_Patch]:
    down = np.linspace(0, np.pi, SLICES // 2 + 1)
    normals = np.column_stack([np.sin(down), np.cos(down)]).round(15)  # the poles close exactly
    return [_lathe(normals[:, 0] * node["radius"], normals[:, 1] * node["radius"], normals)]


def _round_body(node: Node, top: float, bottom: float) -> list[_Patch]:
    height = node["height"]
    slope = np.array([height, bottom - top]) / (np.hypot(height, bottom - top) or 1)
    parts = {
        "side": _lathe(np.array([top, bottom]), np.array([height, -height]) / 2, np.array([slope] * 2)),
        "top": _cap(top, height, 1),
        "bottom": _cap(bottom, height, -1),
    }
    return [part for name, part in parts.items() if node.get(name)]


PRIMITIVES: dict[str, Callable[[Node], list[_Patch]]] = {
    "Box": _box,
    "Rectangle2D": _rectangle,
    "Sphere": _sphere,
    "Cylinder": lambda node: _round_body(node, node["radius"], node["radius"]),
    "Cone": lambda node: _round_body(node, 0, node["bottomRadius"]),
}
