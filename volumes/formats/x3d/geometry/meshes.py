"""Any geometry node as a mesh, with its sets of texture coordinates."""

from collections.abc import Hashable, Iterable
from typing import NamedTuple

import numpy as np
from trimesh import Trimesh

from volumes import limits
from volumes.arrays import Ints
from volumes.errors import InputError
from volumes.formats.x3d.geometry.facesets import Indexed, bare_polygons, corner_index, faceset_polygons
from volumes.formats.x3d.geometry.primitives import PRIMITIVES, primitive_polygons
from volumes.formats.x3d.parsing.nodes import Node, blaming
from volumes.scene.objects import Rig


class Geometry(NamedTuple):
    mesh: Trimesh
    crease: float
    rig: Rig | None


def mesh_key(node: Node) -> Hashable:
    """A key that is equal for nodes that can share a mesh: the same node, or two equal primitives."""
    if node.kind in PRIMITIVES and node["texCoord"] is None:
        return node.kind, *((name, np.asarray(value).tobytes()) for name, value in node.values.items())
    return node


def check_triangles(nodes: Iterable[Node]) -> None:
    """Checks the limit on triangles before any mesh is built. With USE, a small file can hold very many."""
    counts: dict[Hashable, int] = {}
    total = 0
    for node in nodes:
        key = (node.kind, *map(node.get, ("side", "top", "bottom"))) if node.kind in PRIMITIVES else node
        if key not in counts:
            with blaming(node):
                polygons = primitive_polygons(node) if node.kind in PRIMITIVES else bare_polygons(node)
            counts[key] = int(np.maximum(polygons.sizes - 2, 0).sum()) if polygons else 0
        total += counts[key]
        limits.check(total, limits.TRIANGLES, "triangles")


def channels(holder: Node | None, field: str) -> list[Node]:
    """What `field` holds, one node for each stage: the children of a Multi- node, or the node alone."""
    node = holder[field] if holder else None
    return [] if node is None else list(node[field]) if node.kind.startswith("Multi") else [node]


def uv_sets(geometry: Node) -> list[Node]:
    """The nodes that become "uv0", "uv1" and so on. With none, "uv0" is the default mapping."""
    listed = dict.fromkeys(node for node in channels(geometry, "texCoord") if len(node.get("point", ())))
    return [] if geometry.kind in PRIMITIVES else list(listed)


def translate_geometry(node: Node, morph: Node | None) -> Geometry | None:
    """None if there is nothing to draw. `morph` is the CoordinateInterpolator that moves its points."""
    with blaming(node):
        polygons = primitive_polygons(node) if node.kind in PRIMITIVES else faceset_polygons(node)
        if polygons is None or polygons.sizes.max(initial=0) < 3:
            return None
        limits.check(len(uv_sets(node)), limits.UV_SETS, "sets of texture coordinates")
        for number, listed in enumerate(uv_sets(node)):
            polygons.attributes[f"uv{number}"] = Indexed(
                listed["point"], corner_index(node, polygons, "texCoordIndex")
            )
        mesh, points = polygons.to_mesh()
    return Geometry(mesh, polygons.crease, _rig(morph, mesh, points) if morph else None)


def _rig(interpolator: Node, mesh: Trimesh, points: Ints) -> Rig:
    """One morph target for each key."""
    poses = interpolator["keyValue"].reshape(len(interpolator["key"]), -1, 3)
    with blaming(interpolator):
        if poses.shape[1] <= points.max():
            raise InputError(f"has {poses.shape[1]:,} points for each key, but needs {points.max() + 1:,}")
        limits.check(len(poses) * len(points), limits.VERTICES, "vertices in all its keys")
    return Rig(morphs=poses[:, points] - mesh.vertices)
