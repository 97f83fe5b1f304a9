"""The one way in for a mesh, however the caller holds it.

Each kind is known by its attributes. So this needs no import of PyVista, nor of the scene's Object above it.
"""

from collections.abc import Iterable, Mapping
from inspect import signature
from typing import Any, Protocol, TypeAlias, TypeGuard

import numpy as np
from trimesh import Scene
from trimesh.parent import Geometry

from volumes import limits
from volumes.arguments import finite_array, floats
from volumes.arrays import Floats, Ints, MatrixLike
from volumes.errors import InputError
from volumes.geometry.mesh.polygons import triangulate_corners
from volumes.geometry.mesh.skinning import Skinner
from volumes.geometry.mesh.topology import checked_faces


class HasFaces(Protocol):
    @property
    def vertices(self) -> Any: ...
    @property
    def faces(self) -> Any: ...


class HoldsMesh(Protocol):
    @property
    def mesh(self) -> Any: ...
    @property
    def rig(self) -> Any: ...


class PyVistaMesh(Protocol):
    def extract_surface(self) -> Any: ...


# `trimesh.load` promises no more than a Geometry.
MeshLike: TypeAlias = Geometry | HasFaces | tuple[MatrixLike, MatrixLike] | HoldsMesh | PyVistaMesh
Meshes: TypeAlias = MeshLike | Iterable[MeshLike]

# The attributes that each kind is known by.
_MESH, _OBJECT, _PYVISTA = ("vertices", "faces"), ("mesh", "transform", "rig"), ("extract_surface",)


def triangles_of(mesh: Any, name: str = "mesh") -> tuple[Floats, Ints]:
    """The checked (n, 3) vertices and (m, 3) faces of a mesh of any kind. They may share the caller's memory.

    Vertices keep their numbers. An Object is posed and placed, and its instances follow one another.
    """
    if _has(mesh, *_MESH):
        return _checked(mesh.vertices, mesh.faces)
    if _is_pair(mesh):
        return _checked(*mesh)
    if _has(mesh, *_OBJECT):
        return _placed(mesh)
    if is_trimesh_scene(mesh):
        return triangles_of(mesh.to_mesh())
    if _has(mesh, *_PYVISTA):
        return _from_pyvista(mesh)
    kinds = "a Trimesh, a trimesh.Scene, a pair of vertices and faces, an Object or a PyVista mesh"
    shown = " ".join(f"{mesh!r:.40}".split())
    raise InputError(f"{name} must be {kinds}, not {shown}{_advice(mesh)}")


def _advice(thing: Any) -> str:
    if isinstance(thing, str) or _has(thing, "__fspath__"):
        return ": read a file with load_mesh"
    return ": for a Scene, give its objects" if _has(thing, "objects", "lights") else ""


def one_or_many(meshes: Any) -> list[Any]:
    """A list of meshes, from one or from several. `triangles_of` will refuse whatever is not a mesh."""
    if isinstance(meshes, str | Mapping) or (isinstance(meshes, np.ndarray) and meshes.dtype != object):
        return [meshes]
    return list(meshes) if isinstance(meshes, Iterable) and not is_mesh(meshes) else [meshes]


def is_mesh(thing: Any) -> TypeGuard[MeshLike]:
    """Whether `thing` is one mesh for `triangles_of`, and not a list of them."""
    kinds = _MESH, _OBJECT, _PYVISTA
    return any(_has(thing, *names) for names in kinds) or is_trimesh_scene(thing) or _is_pair(thing)


def is_trimesh_scene(thing: Any) -> TypeGuard[Scene]:
    return _has(thing, "graph", "to_mesh")


def _has(thing: Any, *names: str) -> bool:
    return not isinstance(thing, type) and all(hasattr(thing, name) for name in names)


def _is_pair(thing: Any) -> bool:
    if not isinstance(thing, tuple | list) or len(thing) != 2:
        return False
    vertices = floats(thing[0])
    return isinstance(vertices, np.ndarray) and vertices.ndim in (1, 2)


def _checked(vertices: Any, faces: Any) -> tuple[Floats, Ints]:
    points = finite_array(vertices, "vertices", (None, 3))
    try:
        corners = np.asarray(faces)
    except ValueError:  # the rows have different lengths
        corners, sizes = _laid_end_to_end(faces)
    else:
        if not corners.size or corners.shape[1:] == (3,):
            return points, checked_faces(corners, len(points))
        if corners.shape[1:] != (4,):
            raise InputError(f"faces must have shape (n, 3) or (n, 4), not {corners.shape}")
        sizes = np.full(len(corners), 4)
    if corners.dtype.kind not in "iu":
        raise InputError(f"faces must be whole numbers, not {corners.dtype}")
    corners = corners.ravel()
    return points, checked_faces(corners[triangulate_corners(points, corners, sizes)], len(points))


def _laid_end_to_end(faces: Any) -> tuple[Any, Ints]:
    try:
        if {np.shape(face) for face in faces} == {(3,), (4,)}:
            return np.concatenate(faces), np.array([len(face) for face in faces])
    except ValueError:
        pass
    raise InputError("faces must all be triangles or quads")


def skinner_of(item: Any) -> Skinner | None:
    rig = item.rig
    return None if rig is None else Skinner(item.mesh.vertices, rig.joints, rig.weights, rig.morphs)


def posed(item: Any, skinner: Skinner | None = None) -> Floats:
    """(instances, vertices, 3): an Object's vertices in the world. For many poses, keep its `skinner`."""
    poses = np.asarray(item.mesh.vertices)[None]
    if skinner := skinner or skinner_of(item):
        poses = skinner.pose(item.joint_matrices, item.morph_weights).vertices
    placements = finite_array(item.transform, "Object transform", (4, 4), (None, 4, 4)).reshape(-1, 1, 4, 4)
    if len({len(poses), len(placements)} - {1}) > 1:
        raise InputError(f"the Object has {len(placements)} instances, but {len(poses)} poses")
    limits.check(max(len(poses), len(placements)) * len(item.mesh.faces), limits.TRIANGLES, "triangles")
    # A matrix product might round two copies of one vertex apart, and open a seam.
    turned = sum(poses[..., k, None] * placements[..., :3, k] for k in range(3))
    return np.asarray(placements[..., :3, 3] + turned)


def joined(meshes: Iterable[tuple[Floats, Ints]]) -> tuple[Floats, Ints]:
    """The vertices and faces of several meshes, one after another."""
    vertices, faces = zip((np.empty((0, 3)), np.empty((0, 3), np.int64)), *meshes, strict=True)
    starts = np.cumsum([0, *map(len, vertices[:-1])])
    return np.concatenate(vertices), np.concatenate(list(map(np.add, faces, starts)))


def _placed(item: Any) -> tuple[Floats, Ints]:
    faces, moved = triangles_of(item.mesh)[1], posed(item)
    copies = faces + moved.shape[1] * np.arange(len(moved))[:, None, None]
    mirrored = np.linalg.det(item.transform.reshape(-1, 1, 1, 4, 4)) < 0  # which reverses the winding
    return moved.reshape(-1, 3), np.where(mirrored, copies[..., ::-1], copies).reshape(-1, 3)


def _from_pyvista(mesh: Any) -> tuple[Floats, Ints]:
    """PolyData has faces. A grid, or a set of blocks, has a surface that PyVista can find."""
    if not _has(mesh, "faces"):
        # Newer releases warn unless they are told to choose the algorithm.
        options = {"algorithm": None} if "algorithm" in signature(mesh.extract_surface).parameters else {}
        try:
            mesh = mesh.extract_surface(**options)
        except TypeError as error:  # a set of points
            raise InputError(f"a {type(mesh).__name__} has no faces, so it casts no shadow") from error
    surface = mesh.triangulate()
    # Each face is stored as its count of corners, and then those corners.
    return _checked(surface.points, np.reshape(surface.faces, (-1, 4))[:, 1:])
