"""A mesh in one pose, and what is worked out from that pose when it is first needed."""

from functools import cached_property

import numpy as np

from volumes.arrays import Bools, Floats, Ints
from volumes.casting.contact import MOST_ROUNDING, PlacedMesh, off_surfaces
from volumes.casting.silhouettes.plane_tree import NO_TREE, PlaneTree, build_plane_tree
from volumes.casting.solids import Solids, find_solids, winding_numbers
from volumes.geometry.mesh.topology import Topology

SCANS_PER_TREE = 32  # a tree costs about this many scans, so a new pose is scanned until it has paid for one
FACES_FOR_A_TREE = 500  # fewer are scanned as fast as a tree is searched


class Rigid:
    """`points` are the welded vertices of `topology`. `packed` is what `find_silhouette` takes."""

    def __init__(self, topology: Topology, points: Floats) -> None:
        self.topology, self.points = topology, points
        self._scans = 0
        self._plant(NO_TREE)

    def tree_for(self, queries: int) -> PlaneTree:
        """The tree for this many more queries, or NO_TREE while scanning is still the cheaper."""
        self._scans += queries
        if self.tree is NO_TREE and self._scans >= SCANS_PER_TREE:
            self._plant(build_plane_tree(self.points, self.topology, self.bounds))
        return self.tree

    def _plant(self, tree: PlaneTree) -> None:
        self.tree, topology = tree, self.topology
        mesh = tuple(topology.mesh)
        self.packed = self.points, mesh, tuple(tree), topology.closed_components, topology.originals

    @cached_property
    def bounds(self) -> Floats:
        coordinates = self.points.T.take(self.topology.used, axis=1)
        return np.array([coordinates.min(axis=1), coordinates.max(axis=1)])

    @cached_property
    def solids(self) -> Solids:
        return find_solids(self.points, self.topology, self.bounds)

    def off_surfaces(self, light: Floats) -> Floats:
        """The homogeneous light, moved off the mesh if it touches it."""
        (x, y, z, w), (size, (left, bottom, back), (right, top, front)) = light.tolist(), self._around
        if w and left <= x <= right and bottom <= y <= top and back <= z <= front:
            return off_surfaces(light, [PlacedMesh(self.points, self.topology, np.eye(4), size)])
        return light

    @cached_property
    def _around(self) -> tuple[float, list[float], list[float]]:
        """Its size, and a box that holds any lamp that touches it. Plain numbers are quicker to compare."""
        size = float(np.ptp(self.bounds, axis=0).max())
        return (
            size,
            (self.bounds[0] - MOST_ROUNDING * size).tolist(),
            (self.bounds[1] + MOST_ROUNDING * size).tolist(),
        )

    def solids_without(self, light: Floats) -> Bools:
        """The solids that the light is outside."""
        clear: Bools = self.solids.clear_of(light[None])[0]
        if (clear != self.solids.components).any():
            clear |= self.solids.components & (abs(winding_numbers(self.points, self.topology, light)) < 1e-4)
        return clear

    @cached_property
    def solid_sign(self) -> int:
        """+1 if only the fronts of the given faces show from outside, -1 if only their backs, else 0."""
        flipped = self.topology.flipped
        if not len(flipped) or not self.topology.closed_components.all() or flipped.any() != flipped.all():
            return 0
        return (-1 if flipped[0] else 1) if self.solids.components.all() else 0


def prepare_rigid(vertices: Floats, faces: Ints) -> Rigid:
    """A mesh that will keep its pose, so its tree is built at once."""
    topology = Topology(vertices, faces)
    rigid = Rigid(topology, np.asarray(vertices, np.float64).take(topology.originals, axis=0))
    rigid.tree_for(SCANS_PER_TREE if len(topology.faces) >= FACES_FOR_A_TREE else 0)
    return rigid
