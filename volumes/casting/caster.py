"""A mesh prepared to cast shadows."""

import math
from numbers import Real
from typing import Any, Protocol, cast

import numpy as np

from volumes.arguments import finite_array
from volumes.arrays import Bools, Floats, Ints
from volumes.casting.blocking import Blocker, checked_points
from volumes.casting.contact import PlacedMesh, may_touch, off_surfaces
from volumes.casting.extrusion import Shell, extrude
from volumes.casting.rigid import SCANS_PER_TREE, Rigid
from volumes.casting.silhouettes.definition import Silhouette, boundary, face_weights
from volumes.casting.silhouettes.kernel import find_silhouette, scan_edges, weigh_faces
from volumes.casting.silhouettes.outlines import local_light
from volumes.casting.silhouettes.plane_tree import NO_TREE
from volumes.casting.spike import DIAGONAL, aim_spike, default_length
from volumes.casting.volume import Volume, assemble
from volumes.errors import InputError
from volumes.geometry.aabb import aabb_corners
from volumes.geometry.mesh.intake import triangles_of
from volumes.geometry.mesh.topology import Topology
from volumes.geometry.transforms import transformed

_IN_PLACE = np.eye(4)


class LightSource(Protocol):
    @property
    def homogeneous(self) -> Floats: ...


class Caster:
    """A mesh prepared once for any number of silhouettes and shadow volumes.

    Give it a `Trimesh`, a `trimesh.Scene`, an `Object`, a PyVista mesh, or `vertices` (n, 3) and `faces` that
    are triangles or quads. They are copied, and need no repair: open, non-manifold, mis-wound, unwelded,
    doubled and degenerate meshes all cast their true shadow.

    An affine (4, 4) `transform` places it in the world, where lights, points and results then are.
    `tuned=False` swaps the compiled silhouette for the NumPy definition, which finds the same edges.
    """

    _rigid: Rigid
    _blocker: Blocker | None

    def __init__(
        self, vertices: Any, faces: Any = None, *, transform: Any = None, tuned: bool = True
    ) -> None:
        if faces is not None and hasattr(vertices, "vertices"):
            raise InputError("a mesh has its own faces: to place it, write Caster(mesh, transform=...)")
        vertices, faces = triangles_of(vertices if faces is None else (vertices, faces))
        self._tuned, self.transform = tuned, transform
        vertices = np.array(vertices, order="C")
        self._weld(vertices, faces)
        self._pose(vertices)
        if tuned:
            self._rigid.tree_for(SCANS_PER_TREE)

    @property
    def transform(self) -> Floats:
        """A read-only (4, 4) matrix. Assign another to move the caster: nothing is prepared again."""
        return _read_only(self._transform)

    @transform.setter
    def transform(self, transform: Any) -> None:
        matrix = (
            _IN_PLACE
            if transform is None
            else np.array(finite_array(transform, "transform", (4, 4)), order="C")
        )
        if abs(matrix[3] - (0, 0, 0, 1)).max() > 1e-5:
            raise InputError("transform must end in the row (0, 0, 0, 1): its last column translates")
        self._transform, self._moved = matrix, not np.array_equal(matrix, _IN_PLACE)
        self._mirrored = bool(np.linalg.det(matrix) < 0)
        self._placed: Floats | None = None

    @property
    def vertices(self) -> Floats:
        """(n, 3), read-only: your vertices as posed by `update` and placed by `transform`."""
        if self._placed is None:
            self._placed = _read_only(self._in_world(self._vertices))
        return self._placed

    def update(self, vertices: Any) -> None:
        """Give the same faces a new pose. Vertices that were at one place may part."""
        checked = np.array(finite_array(vertices, "vertices", self._vertices.shape), order="C")
        copies, originals = self._seams
        gaps = checked.take(copies, axis=0) - checked.take(originals, axis=0)
        if abs(gaps).max(initial=0) > self._topology.tolerance:
            self._weld(checked, self._topology.given_faces)
        self._pose(checked)

    def silhouette(self, light: LightSource) -> Silhouette:
        """The edges that bound the shadow from a point, spot or directional light."""
        rigid, source = self._rigid, self._locate(light)[1]
        if self._tuned:
            if rigid.tree is NO_TREE:
                rigid.tree_for(1)
            edges, counts = find_silhouette(rigid.packed, source)
        else:
            topology = self._topology
            weights = face_weights(rigid.points, topology, source, topology.closed_components)
            edges, counts = boundary(topology, weights)
            edges = topology.originals[edges]
        return Silhouette(edges[:, ::-1] if self._mirrored else edges, counts, self.vertices)

    def volume(self, light: LightSource, length: float | None = None, spike: bool = False) -> Volume:
        """The closed volume of the shadow: to infinity, or for `length` along the light from the caster.

        A `spike` tapers from the caster's far side to a tip `length` beyond the centre of its bounds; by
        default, three times their diagonal. A spot light's cone and a lamp's radius do not trim the volume.
        """
        length, topology, (source, local) = checked_length(length), self._topology, self._locate(light)
        lit_only = self._rigid.solids_without(local)
        weights, edges = self._weights_and_edges(local, lit_only)
        points, shape = self._in_world(self._rigid.points), None
        if spike:
            length = length or float(default_length(np.ptp(points[topology.used], axis=0), DIAGONAL))
            shape = aim_spike(points, topology.used, source, length)
        shell = extrude(points, topology, weights, edges, lit_only, source, length, shape)
        if self._mirrored:  # a mirroring transform turns the volume inside out
            shell = Shell(shell.vertices, *(faces[:, ::-1] for faces in shell[1:]))
        return assemble(shell)

    def blocks(self, light: LightSource, points: Any) -> Bools:
        """Whether the mesh lies between each point and the light's centre: (n,) bool for (n, 3) `points`.

        A point on a lit surface is lit. The border of a shadow is in it, so no light gets through a seam. A
        face that the light lies in the plane of blocks nothing, and a lamp on a solid counts as just outside.
        A spot light's cone and a lamp's radius make no difference.
        """
        source = self._locate(light)[0]
        points, shape, rounding = checked_points(points)
        self._blocker = self._blocker or Blocker(self._rigid.points, self._topology.faces)
        return self._blocker.blocks(source, points, rounding, self._transform).reshape(shape)

    def _locate(self, light: LightSource) -> tuple[Floats, Floats]:
        """The homogeneous light in the world, and in the mesh's own space."""
        source, rigid = homogeneous(light), self._rigid
        if not self._moved:
            source = rigid.off_surfaces(source)
            return source, source
        corners = transformed(self._transform, aabb_corners(rigid.bounds))
        bounds = np.array([corners.min(axis=0), corners.max(axis=0)])
        if may_touch(bounds[None], source)[0]:
            placed = PlacedMesh(rigid.points, rigid.topology, self._transform, np.ptp(bounds, axis=0).max())
            source = off_surfaces(source, [placed])
        return source, np.array(local_light(self._transform, source))

    def _in_world(self, points: Floats) -> Floats:
        return transformed(self._transform, points) if self._moved else points

    def _weights_and_edges(self, light: Floats, lit_only: Bools) -> tuple[Ints, Ints]:
        points, topology = self._rigid.points, self._topology
        if self._tuned:
            weights = weigh_faces(points, topology.faces, topology.component_of, tuple(light), lit_only)
            found = scan_edges(topology.mesh, weights)
            edges, counts = found[:, :2], found[:, 2]
        else:
            weights = face_weights(points, topology, light, lit_only)
            edges, counts = boundary(topology, weights)
        return weights, edges.repeat(counts, axis=0)

    def _weld(self, vertices: Floats, faces: Any) -> None:
        self._topology = topology = Topology(vertices, faces)
        originals = topology.originals[topology.welded_index]
        copies = np.flatnonzero(originals != np.arange(len(vertices)))
        self._seams = copies, originals[copies]

    def _pose(self, vertices: Floats) -> None:
        self._vertices, self._placed = vertices, None
        self._blocker = None
        points = vertices.take(self._topology.originals, axis=0) if len(self._seams[0]) else vertices
        self._rigid = Rigid(self._topology, points)


def _read_only(array: Floats) -> Floats:
    view = array.view()
    view.flags.writeable = False
    return view


def checked_length(length: Any) -> float | None:
    if length is not None and not (isinstance(length, Real) and 0 < float(length) < math.inf):
        raise InputError(f"length must be a number above 0, or None for infinity, not {length!r:.40}")
    return None if length is None else float(length)


def homogeneous(light: LightSource) -> Floats:
    if isinstance(light, type) or (position := getattr(light, "homogeneous", None)) is None:
        raise InputError(f"light must be one such as PointLight((1, 5, 2)), not {light!r:.40}")
    return cast(Floats, position)
