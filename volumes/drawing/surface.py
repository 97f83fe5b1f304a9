"""A mesh with what every drawing of it needs, whatever the view."""

from functools import cached_property

import numpy as np

from volumes.arrays import Floats, Ints
from volumes.casting.contact import ROUNDING
from volumes.geometry.mesh.adjacency import find_mates, half_edges
from volumes.geometry.mesh.topology import Topology
from volumes.geometry.transforms import face_normals, unit_rows

_SLIVER_STEPS = 8  # how many slivers in a row may pass a normal along


class Surface:
    """Welded `points` and `faces`, each face wound like its neighbours."""

    def __init__(self, vertices: Floats, faces: Ints) -> None:
        self.topology = Topology(vertices, faces)
        self.points = vertices[self.topology.originals]
        self.faces = self.topology.faces.astype(np.int64)

    @cached_property
    def size(self) -> float:
        """The longest side of the bounds."""
        return float(np.ptp(self.points[self.topology.used], axis=0).max())

    def slack(self, points: Floats) -> Floats:
        """How far rounding may have parted two things at each of (..., 3) `points`: too little to be seen."""
        distances: Floats = 2 * ROUNDING * abs(points).max(axis=-1)
        return distances.clip(1e-10 * self.size, 1e-5 * self.size)

    @cached_property
    def face_slack(self) -> Floats:
        distances: Floats = self.slack(self.points)[self.faces].max(axis=1)
        return distances

    @cached_property
    def area_vectors(self) -> Floats:
        """Each face's normal, as long as twice its area."""
        return face_normals(self.points[self.faces])

    @cached_property
    def mates(self) -> Ints:
        """For side k of face f, at `3 * f + k`: the same edge in the one neighbouring face, or -1."""
        return find_mates(half_edges(self.topology.faces)[1])

    @cached_property
    def side_lengths(self) -> Floats:
        corners = self.points[self.faces]
        lengths: Floats = np.linalg.norm(np.roll(corners, -1, axis=1) - corners, axis=2)
        return lengths

    @cached_property
    def widths(self) -> Floats:
        """Each face's height over its longest side."""
        heights: Floats = np.linalg.norm(self.area_vectors, axis=1) / self.side_lengths.max(axis=1)
        return heights

    @cached_property
    def normals(self) -> Floats:
        """Unit normals. A sliver's own is only noise, so it takes that of the face along its longest side."""
        slivers = np.flatnonzero(self.widths <= self.face_slack)
        normals = unit_rows(self.area_vectors)
        if len(slivers):
            across = self.mates[3 * slivers + self.side_lengths[slivers].argmax(axis=1)]
            slivers, neighbours = slivers[across >= 0], across[across >= 0] // 3
            for _ in range(_SLIVER_STEPS):
                normals[slivers] = normals[neighbours]
        return normals
