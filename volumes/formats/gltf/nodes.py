"""The tree of nodes, and where each of them is."""

import numpy as np

from volumes import limits
from volumes.arrays import Floats
from volumes.errors import InputError
from volumes.formats.gltf.document import Document, Json, extension
from volumes.formats.mesh_data import bounded

REST = {"translation": (0, 0, 0), "rotation": (0, 0, 0, 1), "scale": (1, 1, 1)}


def compose(translation: Floats, rotation: Floats, scale: Floats) -> Floats:
    """(n, 4, 4) matrices that scale, then rotate by a quaternion (x, y, z, w), then translate."""
    lengths = np.linalg.norm(rotation, axis=1)
    x, y, z, w = rotation.T / np.where(lengths > 0, lengths, 1)
    zero = np.zeros_like(w)
    cross = np.array([[zero, -z, y], [z, zero, -x], [-y, x, zero]]).transpose(2, 0, 1)
    matrices = np.zeros((len(w), 4, 4))
    matrices[:, :3, :3] = (np.eye(3) + 2 * w[:, None, None] * cross + 2 * cross @ cross) * scale[:, None]
    matrices[:, :3, 3] = translation
    matrices[:, 3, 3] = 1
    return matrices


def _rows(nodes: list[Json], path: str) -> Floats:
    rest = REST[path]
    rows = [rest, *(node.get(path, rest) for node in nodes)]  # the extra row keeps the list from being empty
    return bounded(rows, f"a node's {path}", (None, len(rest)))[1:]


class Nodes:
    """`pose` holds a row for each node under each name in REST, and `weights` those of its morph targets.

    A clip writes to both. `in_scene` maps each node of the file's scene, before its children, to whether it
    is visible. A node that KHR_node_visibility hides also hides all below it.
    """

    def __init__(self, document: Document) -> None:
        limits.check(document.count("nodes"), limits.INSTANCES, "nodes")
        nodes = [document.item("nodes", index) for index in range(document.count("nodes"))]
        self.pose = {path: _rows(nodes, path) for path in REST}
        self.weights: dict[int, Floats] = {}
        self.matrices = {
            index: bounded(node["matrix"], "a node's matrix", (16,)).reshape(4, 4).T
            for index, node in enumerate(nodes)
            if "matrix" in node
        }
        children = [node.get("children", []) for node in nodes]
        self._parents = np.full(len(nodes), -1)
        for parent, family in enumerate(children):
            for child in family:
                document.item("nodes", child)
                if self._parents[child] >= 0:
                    raise InputError(f"node {child} has two parents")
                self._parents[child] = parent

        self._levels = [np.flatnonzero(self._parents < 0).tolist()]
        while level := [child for parent in self._levels[-1] for child in children[parent]]:
            self._levels.append(level)
            limits.check(len(self._levels), limits.NESTING, "levels of nodes")
        if sum(map(len, self._levels)) < len(nodes):
            raise InputError("a node is its own ancestor")

        roots = self._levels[0]
        if document.count("scenes"):
            roots = document.item("scenes", document.json.get("scene", 0)).get("nodes", [])
        self.in_scene: dict[int, bool] = {}
        waiting = roots[::-1]
        while waiting:
            index = waiting.pop()
            visibility = extension(document.item("nodes", index), "KHR_node_visibility") or {}
            if index not in self.in_scene:
                parent_is_visible = self.in_scene.get(int(self._parents[index]), True)
                self.in_scene[index] = parent_is_visible and visibility.get("visible", True)
                waiting += children[index][::-1]

    def hangs_from(self, node: int, ancestor: int) -> bool:
        """Whether it is that node, or lies below it."""
        while node not in (ancestor, -1):
            node = int(self._parents[node])
        return node == ancestor

    def row(self, node: int, path: str) -> Floats:
        """The node's translation, rotation, scale or weights, for a clip to write to."""
        values: Floats = self.weights[node] if path == "weights" else self.pose[path][node]
        return values

    def world(self) -> Floats:
        """(nodes, 4, 4): from each node to the world, in the present pose."""
        matrices = compose(**self.pose)
        if self.matrices:
            # A matrix is affine by the standard, whatever an exporter has left in its last row.
            matrices[list(self.matrices), :3] = [matrix[:3] for matrix in self.matrices.values()]
        with np.errstate(all="ignore"):
            for level in self._levels[1:]:
                matrices[level] = matrices[self._parents[level]] @ matrices[level]
        return bounded(matrices, "a node's transform", (None, 4, 4))
