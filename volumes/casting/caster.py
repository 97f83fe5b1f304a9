"""One mesh, prepared to cast shadows."""

import math
from numbers import Real
from typing import Any

import numpy as np

from volumes.arguments import affine, finite_array
from volumes.arrays import Bools, Floats, FloatsLike, MatrixLike
from volumes.casting.blocking import checked_points
from volumes.casting.caster_set import LightSource, heading_of, position_of
from volumes.casting.contact import MOST_ROUNDING, PlacedMesh, off_surfaces
from volumes.casting.extrusion.definition import extrude
from volumes.casting.far_ends import Kind, far_end_of, far_ends, kind_of
from volumes.casting.mesh import SCANS_PER_TREE, CasterMesh
from volumes.casting.silhouettes.definition import Silhouette, boundary, face_weights
from volumes.casting.silhouettes.kernel import (
    find_silhouette,
    lit_only_components,
    local_light,
    scan_edges,
    weigh_faces,
)
from volumes.casting.silhouettes.plane_tree import NO_TREE, PlaneTree
from volumes.casting.solids import winding_numbers
from volumes.casting.table import CasterTable, RowPlacement
from volumes.casting.volume import Volume
from volumes.compiling import uncompiled
from volumes.errors import InputError
from volumes.geometry.aabb import aabb_corners
from volumes.geometry.mesh.intake import MeshLike, triangles_of
from volumes.geometry.mesh.topology import Topology
from volumes.geometry.transforms import transformed
from volumes.geometry.vectors import Homogeneous
from volumes.scene.camera import Camera
from volumes.scene.lights import DirectionalLight, Light, SpotLight

_IN_PLACE = np.eye(4)


class Caster:
    """A mesh prepared once for any number of silhouettes and shadow volumes.

    Give it a `Trimesh`, a `trimesh.Scene`, an `Object`, a PyVista mesh, or `vertices` (n, 3) and `faces` that
    are triangles or quads. They are copied, and need no repair: open, non-manifold, mis-wound, unwelded,
    doubled and degenerate meshes all cast their true shadow.

    An affine (4, 4) `transform` places it in the world, where lights, points and results then are.
    `tuned=False` swaps the compiled silhouette for the NumPy definition, which finds the same edges.
    """

    _table: CasterTable | None
    _placement: RowPlacement | None
    _world_vertices: Floats | None
    _contact_box: tuple[float, list[float], list[float]] | None

    def __init__(
        self,
        vertices: MeshLike | MatrixLike,
        faces: MatrixLike | None = None,
        *,
        transform: MatrixLike | None = None,
        tuned: bool = True,
    ) -> None:
        if faces is not None and hasattr(vertices, "vertices"):
            raise InputError("a mesh has its own faces: to place it, write Caster(mesh, transform=...)")
        vertices, faces = triangles_of(vertices if faces is None else (vertices, faces))
        self._tuned, self.transform = tuned, transform
        vertices = np.array(vertices, order="C")
        self._pose(CasterMesh(Topology(vertices, faces), vertices))
        if tuned:
            self._search_with(self._mesh.tree)

    @property
    def transform(self) -> Floats:
        """A read-only (4, 4) matrix. Assign another to move the caster: nothing is prepared again."""
        return _read_only(self._transform)

    @transform.setter
    def transform(self, transform: MatrixLike | None) -> None:
        matrix = affine(_IN_PLACE if transform is None else transform, "transform").copy()
        self._transform, self._moved = matrix, not np.array_equal(matrix, _IN_PLACE)
        self._mirrored = bool(np.linalg.det(matrix) < 0)
        self._forget_placement()

    @property
    def vertices(self) -> Floats:
        """(n, 3), read-only: your vertices as posed by `update` and placed by `transform`."""
        if self._world_vertices is None:
            self._world_vertices = _read_only(self._in_world(self._mesh.vertices))
        return self._world_vertices

    def update(self, vertices: MatrixLike) -> None:
        """Give the same faces a new pose. Vertices that were at one place may part."""
        checked = np.array(finite_array(vertices, "vertices", self._mesh.vertices.shape), order="C")
        self._pose(self._mesh.posed(checked))

    def silhouette(self, light: LightSource | Camera) -> Silhouette:
        """The edges that bound the shadow from a point, spot or directional light.

        For a camera, they are where the surface turns away from it, whether or not its picture shows them.
        """
        source = self._locate(_light_with_rays_of(light) if isinstance(light, Camera) else light)[1]
        if self._tuned:
            self._scans += 1
            if self._scans == SCANS_PER_TREE:
                self._search_with(self._mesh.tree)
        find = find_silhouette if self._tuned else uncompiled(find_silhouette)
        edges, counts = find(*self._arguments, source)
        return Silhouette(edges[:, ::-1] if self._mirrored else edges, counts, self.vertices)

    def volume(self, light: LightSource, length: float | None = None, spike: bool = False) -> Volume:
        """The closed volume of the shadow: to infinity, or for `length` along the light from the caster.

        A `spike` tapers from the caster's far side to a tip `length` beyond the centre of its bounds; by
        default, three times its longest side. A spot light's cone and a lamp's radius do not trim the volume.
        """
        return self._volume(light, kind_of(length, spike), checked_length(length))

    def _volume(self, light: LightSource, kind: Kind, length: float | None) -> Volume:
        source, local = self._locate(light)
        points, mesh, own_light = self._mesh.points, self._mesh.topology.mesh, tuple(local)
        weigh, scan = (weigh_faces, scan_edges) if self._tuned else (face_weights, boundary)
        lit_only = self._solids_clear_of(own_light)
        weights = weigh(points, mesh, own_light, lit_only)
        edges, counts = scan(mesh, weights)

        self._table = self._table or CasterTable([self._mesh], [1])
        placement = self._placement = self._placement or RowPlacement(self._table, self._transform[None])
        ends = far_ends(kind, length, placement, np.zeros(1, np.int64), source)
        edges, end = edges.repeat(counts, axis=0), far_end_of(ends, 0, (0.0, 0.0, 0.0))
        centre = tuple(placement.centres[0])
        volume = extrude(self._in_world(points), mesh, weights, edges, lit_only, tuple(source), end, centre)
        if self._mirrored:  # a mirroring transform turns the volume inside out
            volume.faces[:] = volume.faces[:, ::-1]
        return volume

    def blocks(self, light: LightSource, points: FloatsLike) -> Bools:
        """Whether the mesh lies between each point and the light's centre: (n,) bool for (n, 3) `points`.

        A point on a lit surface is lit. The border of a shadow is in it, so no light gets through a seam. A
        face that the light lies in the plane of blocks nothing, and a lamp on a face is moved off it.
        A spot light's cone and a lamp's radius make no difference.
        """
        source = self._locate(light)[0]
        points, shape, rounding = checked_points(points)
        return self._mesh.blocker.blocks(source, points, rounding, self._transform).reshape(shape)

    def _locate(self, light: LightSource) -> tuple[Floats, Floats]:
        """The homogeneous light, moved off the mesh if it touches it: in the world, and in its space."""
        source = position_of(light)
        x, y, z, w = source.tolist()
        if w:
            self._contact_box = self._contact_box or self._box_around()
            size, (left, bottom, back), (right, top, front) = self._contact_box
            if left <= x <= right and bottom <= y <= top and back <= z <= front:
                mesh = self._mesh
                placed = PlacedMesh(mesh.points, mesh.topology, self._transform, size)
                source = off_surfaces(source, [placed], heading=heading_of(light))
        return source, np.array(local_light(self._transform, source)) if self._moved else source

    def _box_around(self) -> tuple[float, list[float], list[float]]:
        """The mesh's size, and an AABB that holds any lamp that touches it. Lists are quick to compare."""
        corners = self._in_world(aabb_corners(self._mesh.bounds)) if self._moved else self._mesh.bounds
        least, most = corners.min(axis=0), corners.max(axis=0)
        size = float((most - least).max())
        return size, (least - MOST_ROUNDING * size).tolist(), (most + MOST_ROUNDING * size).tolist()

    def _solids_clear_of(self, light: Homogeneous) -> Bools:
        """The solids that the light is outside. For one mesh, we can afford to look inside their boxes."""
        mesh, solids = self._mesh, self._mesh.solids
        clear = lit_only_components(mesh.topology.closed_components, solids, light, False, False)
        if (clear != solids.components).any():
            windings = winding_numbers(mesh.points, mesh.topology, np.array(light))
            clear |= solids.components & (abs(windings) < 1e-4)
        return clear

    def _in_world(self, points: Floats) -> Floats:
        return transformed(self._transform, points) if self._moved else points

    def _pose(self, mesh: CasterMesh) -> None:
        self._mesh, self._scans, self._table = mesh, 0, None
        self._forget_placement()
        self._search_with(NO_TREE)

    def _forget_placement(self) -> None:
        self._world_vertices = self._contact_box = self._placement = None

    def _search_with(self, tree: PlaneTree) -> None:
        """Prepares the arguments of `find_silhouette`."""
        points, topology = self._mesh.points, self._mesh.topology
        records: Any = tuple(topology.mesh), tuple(tree)
        self._arguments = points, records[0], records[1], topology.closed_components, topology.originals


def _light_with_rays_of(camera: Camera) -> Light:
    """A spot, so that an eye on a face is moved to the side that it sees. Or, for parallel rays, a sun."""
    ahead = camera.target - camera.eye
    return SpotLight(camera.eye, ahead) if camera.height is None else DirectionalLight(ahead)


def _read_only(array: Floats) -> Floats:
    view = array.view()
    view.flags.writeable = False
    return view


def checked_length(length: Any) -> float | None:
    if length is not None and not (isinstance(length, Real) and 0 < float(length) < math.inf):
        raise InputError(f"length must be a number above 0, or None for infinity, not {length!r:.40}")
    return None if length is None else float(length)
