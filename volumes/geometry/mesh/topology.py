"""Which triangles meet at which edges.

A triangle blocks light whichever way it is wound, and a second copy of it blocks nothing more. So, without
changing any shadow, equal positions are welded, repeated triangles and those with a repeated corner are
dropped, and the rest are wound like their neighbours: outwards, where they enclose something.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from volumes import limits
from volumes.arguments import finite_array
from volumes.arrays import Floats, Int8s, Int64s, Ints, UInt32s
from volumes.errors import InputError
from volumes.geometry.mesh.adjacency import find_mates, flood_components, half_edges, triple_products
from volumes.geometry.mesh.polygons import check_indices
from volumes.geometry.mesh.welding import distinct_rows, weld_tolerance

NO_FACE = 2**31


class Mesh(NamedTuple):
    """The arrays of a `Topology`, in a form that kernels take."""

    faces: UInt32s
    component_of: UInt32s
    edges: UInt32s
    edge_starts: Int64s
    edge_faces: UInt32s
    edge_directions: Int8s
    plain_edges: int


class Topology:
    """The adjacency of a triangle soup. With `traits`, a row for each vertex, only equal rows are welded.

    `welded_index` gives each input vertex its welded number, and `originals` leads back. `faces` and `edges`
    hold welded numbers. Edge e belongs to `edge_faces[edge_starts[e]:edge_starts[e + 1]]`, which run along it
    (+1) or against it (-1) as `edge_directions` says. The first `plain_edges` have two faces, one along and
    then one against. `component_of` gives each face's connected component, and `closed_components` says
    which have only such edges.
    """

    def __init__(self, vertices: ArrayLike, faces: ArrayLike, *, traits: Floats | None = None) -> None:
        vertices = finite_array(vertices, "vertices", (None, 3))
        self.given_faces = checked_faces(faces, len(vertices))
        self.tolerance = weld_tolerance(vertices)
        places = np.rint(vertices / self.tolerance)
        rows = places if traits is None else np.hstack([places, traits])
        self.originals, self.welded_index = distinct_rows(rows)
        self.vertex_count = len(self.originals)
        self.rest_points = vertices.take(self.originals, axis=0)

        welded = self.welded_index.astype(np.uint32).take(self.given_faces)
        a, b, c = welded.T
        self._is_proper = (a != b) & (b != c) & (c != a)
        self._proper = welded.compress(self._is_proper, axis=0)
        self._collapsed = len(welded) - len(self._proper)
        # The least corner, the XOR of all three and the greatest do not depend on their order. This is
        # faster than sorting them.
        a, b, c = self._proper.T
        unordered = np.array([np.minimum(np.minimum(a, b), c), a ^ b ^ c, np.maximum(np.maximum(a, b), c)]).T
        self._distinct = distinct_rows(unordered)[0]
        self.faces = self._proper.take(self._distinct, axis=0)
        self._connect()
        self.mesh = Mesh(*(getattr(self, name) for name in Mesh._fields))

    def _connect(self) -> None:
        ends, edge_of, rises = half_edges(self.faces)
        mates = find_mates(edge_of)
        # Wind each component one way, and outwards if it is closed.
        self.component_of, flipped, self.closed_components = flood_components(mates, rises)
        inwards = self.closed_components & (self.volumes(self.rest_points, 1 - 2 * flipped) < 0)
        self.flipped = flipped ^ inwards[self.component_of]
        self.faces[self.flipped] = self.faces[self.flipped, ::-1]
        rises ^= self.flipped.repeat(3)

        # List the half-edges edge by edge: first the plain edges, then the others.
        plain = (mates >= 0) & (rises != rises.take(mates))
        along, others = (plain & rises).nonzero()[0], (~plain).nonzero()[0]
        self.plain_edges = len(along)
        halves = np.column_stack([along, mates.take(along)]).ravel()
        self.edge_starts = np.arange(0, len(halves) + 1, 2)
        if len(others):
            others = others[np.argsort(edge_of[others], kind="stable")]
            other_ends = len(halves) + 1 + np.flatnonzero(np.diff(edge_of[others], append=-1))
            halves, self.edge_starts = np.append(halves, others), np.append(self.edge_starts, other_ends)
        self.edges = ends.take(halves[self.edge_starts[:-1]], axis=0)
        self.edge_faces = halves.astype(np.uint32) // 3
        self.edge_directions = rises.take(halves).astype(np.int8) * 2 - 1

    def volumes(self, points: Floats, signs: Ints | int = 1) -> Floats:
        """Six times the signed volume of each component, in this pose."""
        return np.bincount(self.component_of, triple_products(points, self.faces) * signs).astype(float)

    @cached_property
    def used(self) -> Ints:
        """The welded vertices that are a corner of some face; all of them if no face is left."""
        uses = np.bincount(self.faces.ravel(), minlength=self.vertex_count)
        return np.flatnonzero(uses) if len(self.faces) else np.arange(self.vertex_count)

    @cached_property
    def given_corners(self) -> Ints:
        """For each corner of `faces`, its place in `given_faces.ravel()`."""
        given = np.flatnonzero(self._is_proper)[self._distinct]
        return 3 * given[:, None] + np.where(self.flipped[:, None], (2, 1, 0), (0, 1, 2))

    @cached_property
    def winged_edges(self) -> tuple[UInt32s, UInt32s]:
        """(n, 2) edges, and for each the face that runs along it and the one that runs against it.

        An edge that is not plain is listed once for each of its faces, and its other wing is `NO_FACE`.
        """
        plain = self.plain_edges
        others = self.edges[plain:].repeat(np.diff(self.edge_starts[plain:]), axis=0)
        along = self.edge_directions[2 * plain :, None] == (1, -1)
        wings = np.where(along, self.edge_faces[2 * plain :, None], np.uint32(NO_FACE))
        plain_wings = self.edge_faces[: 2 * plain].reshape(-1, 2)
        return np.vstack([self.edges[:plain], others]), np.vstack([plain_wings, wings])

    # The rest describes the mesh as it was given, after welding alone.

    @cached_property
    def _edge_uses(self) -> tuple[Ints, Floats]:
        """How many faces use each edge, and how many of those run along it."""
        _, edge_of, rises = half_edges(self._proper)
        return np.bincount(edge_of), np.bincount(edge_of, rises).astype(float)

    @property
    def border_edges(self) -> int:
        """Edges with one face."""
        return int(np.count_nonzero(self._edge_uses[0] == 1))

    @property
    def nonmanifold_edges(self) -> int:
        """Edges with more than two faces."""
        return int(np.count_nonzero(self._edge_uses[0] > 2))

    @property
    def miswound_edges(self) -> int:
        """Edges with two faces that are wound opposite ways."""
        uses, along = self._edge_uses
        return int(np.count_nonzero((uses == 2) & (along != 1)))

    @property
    def degenerate_faces(self) -> int:
        """Faces with no area."""
        a, b, c = self.rest_points[self._proper.T]
        return self._collapsed + int(np.count_nonzero(~np.cross(b - a, c - a).any(axis=1)))

    @property
    def repeated_faces(self) -> int:
        """Faces with the same three corners as an earlier one."""
        return len(self._proper) - len(self.faces)

    @property
    def closed(self) -> bool:
        """Whether there is a surface and it has no border."""
        return len(self.faces) > 0 and self.border_edges == 0


def checked_faces(faces: ArrayLike, vertex_count: int) -> Ints:
    try:
        indices = np.asarray(faces)
    except ValueError:
        raise InputError("faces must all be triangles, in an array of shape (n, 3)") from None
    if indices.size == 0:
        raise InputError("the mesh has no faces, so it casts no shadow")
    if indices.ndim != 2 or indices.shape[1] != 3:
        raise InputError(f"faces must have shape (n, 3), not {indices.shape}")
    if indices.dtype.kind not in "iu":
        raise InputError(f"faces must be whole numbers, not {indices.dtype}")
    limits.check(len(indices), limits.TRIANGLES, "triangles")
    check_indices(indices, vertex_count)
    return indices.astype(np.uint32, order="C")
