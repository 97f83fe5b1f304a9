"""Coloured solids, and ways to place and join them. y is up, and angles are in degrees."""

from typing import Any

import numpy as np
from trimesh import Trimesh, creation

from volumes.arrays import Floats
from volumes.geometry.mesh.intake import joined
from volumes.geometry.transforms import transformed, unit_rows

X, Y, Z = range(3)


def turned(axis: int, angles: Any) -> Floats:
    """A 4x4 rotation about `axis` for each of `angles`."""
    radians = np.radians(angles)
    matrices = np.tile(np.eye(4), (*radians.shape, 1, 1))
    i, j = (axis + 1) % 3, (axis + 2) % 3
    matrices[..., i, i] = matrices[..., j, j] = np.cos(radians)
    matrices[..., j, i], matrices[..., i, j] = np.sin(radians), -np.sin(radians)
    return matrices


def moved(x: Any = 0, y: Any = 0, z: Any = 0, *, turn: Any = 0, scale: Any = 1) -> Floats:
    """Scales, turns about y, then moves. Arrays give a stack of transforms."""
    x, y, z, turn, scale = np.broadcast_arrays(x, y, z, turn, scale)
    matrices = turned(Y, turn)
    matrices[..., :3, :3] *= scale[..., None, None]
    matrices[..., :3, 3] = np.stack([x, y, z], axis=-1)
    return matrices


def painted(vertices: Any, faces: Any, color: Any) -> Trimesh:
    """A mesh of one colour, or with one for each vertex."""
    colors = np.broadcast_to(np.clip(color, 0, 255), np.shape(vertices)).astype(np.uint8)
    return Trimesh(vertices, faces, vertex_colors=colors, process=False)


def loose(corners: Floats, color: Any) -> Trimesh:
    """A separate triangle for each three `corners`."""
    return painted(corners, np.arange(len(corners)).reshape(-1, 3), color)


def merged(*parts: Trimesh) -> Trimesh:
    colors = np.concatenate([part.visual.vertex_colors[:, :3] for part in parts])
    return painted(*joined((part.vertices, part.faces) for part in parts), colors)


def copies(mesh: Trimesh, transforms: Floats, colors: Any = None) -> Trimesh:
    """One mesh that holds a copy of `mesh` under each transform, in its own colours or in one of `colors`."""
    vertices = transformed(transforms.reshape(-1, 4, 4), mesh.vertices)
    faces = mesh.faces + len(mesh.vertices) * np.arange(len(vertices))[:, None, None]
    paint = mesh.visual.vertex_colors[:, :3] if colors is None else np.reshape(colors, (-1, 1, 3))
    paint = np.broadcast_to(paint, vertices.shape)
    return painted(vertices.reshape(-1, 3), faces.reshape(-1, 3), paint.reshape(-1, 3))


def box(size: Any, centre: Any, color: Any) -> Trimesh:
    cube = creation.box()
    return painted(cube.vertices * size + centre, cube.faces, color)


def ball(radii: Any, centre: Any, color: Any, detail: int = 2) -> Trimesh:
    sphere = creation.icosphere(detail)
    return painted(sphere.vertices * radii + centre, sphere.faces, color)


def slab(outline: Any, depth: float, color: Any) -> Trimesh:
    """A shapely polygon in x and y, thickened to both sides."""
    prism = creation.extrude_polygon(outline, depth, engine="earcut")
    return painted(prism.vertices - (0, 0, depth / 2), prism.faces, color)


def lathe(profile: Any, color: Any, sides: int = 16) -> Trimesh:
    """A closed solid turned about y, from (radius, height) pairs that go from its bottom to its top."""
    radii, heights = np.transpose(profile)[..., None]
    angles = _angles_round(sides)
    rings = np.broadcast_arrays(radii * np.sin(angles), heights, radii * np.cos(angles))
    return lofted(np.stack(rings, axis=-1), color)


def tube(path: Any, radius: Any, color: Any, sides: int = 6, *, loop: bool = False) -> Trimesh:
    """A closed solid that follows `path`, with one radius or one for each point."""
    path = np.asarray(path, float)
    along = np.roll(path, -1, 0) - np.roll(path, 1, 0) if loop else np.gradient(path, axis=0)
    along = unit_rows(along)
    # The direction that the path follows least gives a frame that does not flip.
    across = unit_rows(np.cross(along, np.linalg.eigh(along.T @ along)[1][:, 0]))
    angles = _angles_round(sides)[:, None]
    spokes = np.cos(angles) * across[:, None] + np.sin(angles) * np.cross(along, across)[:, None]
    return lofted(path[:, None] + np.reshape(radius, (-1, 1, 1)) * spokes, color, loop=loop)


def hoop(radius: float, thickness: float, color: Any, steps: int = 32, sides: int = 6) -> Trimesh:
    """A ring that lies flat around the origin."""
    angles = _angles_round(steps)
    return tube(
        radius * np.c_[np.sin(angles), 0 * angles, np.cos(angles)], thickness, color, sides, loop=True
    )


def lofted(rings: Floats, color: Any, *, loop: bool = False) -> Trimesh:
    """The surface over (rings, sides, 3) points, closed by a fan at each end or by joining the ends."""
    index = np.arange(rings.size // 3).reshape(rings.shape[:2])
    rows = np.vstack([index, index[:1]]) if loop else index
    faces = [grid_faces(np.hstack([rows, rows[:, :1]]))]
    if not loop:
        for end in index[0, ::-1], index[-1]:
            faces.append(np.stack(np.broadcast_arrays(end[0], end[1:-1], end[2:]), axis=1))
    return painted(rings.reshape(-1, 3), np.concatenate(faces), color)


def land(x: Floats, y: Floats, z: Floats, color: Any) -> Trimesh:
    """The open surface over tables of coordinates, with a colour for each entry."""
    index = np.arange(x.size).reshape(x.shape)
    return painted(np.stack([x, y, z], axis=-1).reshape(-1, 3), grid_faces(index), np.reshape(color, (-1, 3)))


def grid_faces(index: Any) -> Any:
    """Two triangles for each cell in a table of vertex numbers."""
    a, b, c, d = index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]
    return np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)


def _angles_round(steps: int) -> Floats:
    return (np.arange(steps) + 0.5) * 2 * np.pi / steps
