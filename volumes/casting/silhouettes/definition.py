"""The silhouette rule, in plain NumPy. `kernel.py` gives the same answer faster.

Turn every triangle to face the light and add up their outlines. Where neighbours face the same way, their
shared edge is run once in each direction and cancels. What is left bounds the shadow, on any triangle soup
(Kim, Kim and Turk 2008).
"""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Literal, overload

import numpy as np

from volumes.arrays import Bools, Floats, Ints
from volumes.geometry.mesh.topology import Mesh, Topology
from volumes.geometry.vectors import Homogeneous

# A face that a sun meets at less than about this angle, in radians, blocks nothing.
EDGE_ON = 1e-7
# For a lamp it is less, since one may stand just above a floor that is a million times as wide.
EDGE_ON_LAMP = 1e-9


def facing(points: Floats, faces: Ints, light: Floats) -> Ints:
    """+1 for each face that has the homogeneous `light` in front, -1 behind, and 0 in its plane."""
    a, b, c = points[faces.T]
    normals = np.cross(b - a, c - a)
    to_light = light[:3] - light[3] * a
    height = (normals * to_light).sum(axis=1)
    reach = abs(to_light).sum(axis=1) + light[3] * abs(b - a).sum(axis=1)
    margin = (EDGE_ON_LAMP if light[3] else EDGE_ON) * abs(normals).sum(axis=1) * reach
    signs: Ints = (height > margin).astype(np.int8) - (height < -margin)
    return signs


def face_weights(points: Floats, mesh: Mesh, light: Homogeneous, lit_only: Bools) -> Ints:
    """How each face counts: +1 as it is wound, -1 turned over, 0 not at all.

    The lit half of a closed component has the same outline as the unlit half, so `lit_only` components use
    just their light-facing faces. Each face is decided here, once, so that rounding cannot leave a gap.
    """
    signs = facing(points, mesh.faces, np.array(light))
    return np.where(lit_only[mesh.component_of], np.maximum(signs, 0), signs)


def edge_sums(mesh: Mesh | Topology, weights: Ints) -> Ints:
    """For each edge, the weights of the faces that run along it, less those that run against it."""
    runs = weights[mesh.edge_faces] * mesh.edge_directions
    return np.add.reduceat(runs, mesh.edge_starts[:-1], dtype=np.int64)


def boundary(mesh: Mesh | Topology, weights: Ints, order: Ints | slice = slice(None)) -> tuple[Ints, Ints]:
    """The edges that do not cancel, each pointing the way it is run, and how many times it is."""
    sums = edge_sums(mesh, weights)[order]
    edges, sums = mesh.edges[order][sums != 0], sums[sums != 0]
    return np.where(sums[:, None] > 0, edges, edges[:, ::-1]), abs(sums)


@dataclass(eq=False, slots=True)
class Silhouette:
    """The edges of a mesh that bound its shadow.

    `edges` (n, 2) index the caller's own vertices. Each appears once and points so that, seen from the light,
    the shadow is on its left. `counts` (n,) says how many times each bounds the shadow: always 1 on a clean
    closed mesh, and 2 where an open sheet folds over.
    """

    edges: Ints
    counts: Ints
    _vertices: Floats = field(repr=False)

    @property
    def segments(self) -> Floats:
        """(n, 2, 3): the two ends of each edge."""
        return self._vertices[self.edges]

    @overload
    def loops(self, *, indices: Literal[False] = False) -> list[Floats]: ...
    @overload
    def loops(self, *, indices: Literal[True]) -> list[Ints]: ...
    @overload
    def loops(self, *, indices: bool) -> list[Floats] | list[Ints]: ...
    def loops(self, *, indices: bool = False) -> list[Floats] | list[Ints]:
        """Closed polylines (k, 3) that end where they start and together run each edge `counts` times.

        With `indices`, each is (k,) vertex indices instead.
        """
        onward = defaultdict(list)
        for tail, head in self.edges.repeat(self.counts, axis=0).tolist():
            onward[tail].append(head)
        loops = []
        for start in onward:
            path, place = [start], {start: 0}
            while onward[path[-1]]:  # as many edges leave a vertex as reach it, so this ends only at `start`
                vertex = onward[path[-1]].pop()
                if vertex in place:
                    loops.append(np.array([*path[place[vertex] :], vertex]))
                    while path[-1] != vertex:
                        del place[path.pop()]
                else:
                    place[vertex] = len(path)
                    path.append(vertex)
        return loops if indices else [self._vertices[loop] for loop in loops]
