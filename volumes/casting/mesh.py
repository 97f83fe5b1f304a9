"""Meshes prepared for casting. What depends on a pose is worked out when it is first needed."""

from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from trimesh import Trimesh

from volumes.arguments import finite_array
from volumes.arrays import Bools, Floats, Int32s, Ints, Pixels
from volumes.cache import Cache
from volumes.casting.blocking import Blocker
from volumes.casting.opacity import color_extremes
from volumes.casting.silhouettes.plane_tree import NO_TREE, PlaneTree, build_plane_tree
from volumes.casting.solids import Solids, find_solids
from volumes.geometry.mesh.adjacency import linked_groups
from volumes.geometry.mesh.skinning import Skinner
from volumes.geometry.mesh.topology import Topology
from volumes.geometry.mesh.welding import distinct_rows
from volumes.scene.materials import Material, material_of
from volumes.scene.objects import Object, Rig

SCANS_PER_TREE = 32  # a tree costs about this many scans, so a new pose is scanned until it has paid for one
FACES_FOR_A_TREE = 500  # fewer are scanned as fast as a tree is searched


class CasterMesh:
    """`vertices` are as they were given, and `points` are the welded ones that `topology` counts.

    A mesh `deforms` if it has a `skinner`, or is a new pose of another. Then a tree and a test for solids
    would cost more than they save, so the table does without them.
    """

    def __init__(
        self, topology: Topology, vertices: Floats, skinner: Skinner | None = None, *, deforms: bool = False
    ) -> None:
        self.topology, self.vertices, self.skinner = topology, vertices, skinner
        self.deforms = deforms or skinner is not None
        welded = topology.vertex_count < len(vertices)
        self.points = vertices.take(topology.originals, axis=0) if welded else vertices

    def posed(self, vertices: Floats) -> Self:
        """The same faces on new vertices. They are welded again only if a seam has opened."""
        topology, (copies, originals) = self.topology, self._seams
        gaps = vertices.take(copies, axis=0) - vertices.take(originals, axis=0)
        if abs(gaps).max(initial=0) > topology.tolerance:
            return type(self)(Topology(vertices, topology.given_faces), vertices, deforms=True)
        posed = type(self)(topology, vertices, deforms=True)
        posed._seams = self._seams
        return posed

    @cached_property
    def _seams(self) -> tuple[Ints, Ints]:
        """The vertices that were welded to an earlier one, and those earlier ones."""
        originals = self.topology.originals[self.topology.welded_index]
        copies = np.flatnonzero(originals != np.arange(len(originals)))
        return copies, originals[copies]

    def fits_topology(self) -> bool:
        """False if borders have met in this pose, or if a closed component has turned inside out."""
        topology, closed = self.topology, self.topology.closed_components
        borders = np.unique(topology.edges[topology.plain_edges :])
        if len(distinct_rows(np.rint(self.points[borders] / topology.tolerance))[0]) < len(borders):
            return False
        return not closed.any() or bool((topology.volumes(self.points)[closed] >= 0).all())

    @cached_property
    def bounds(self) -> Floats:
        coordinates = self.points.T.take(self.topology.used, axis=1)
        return np.array([coordinates.min(axis=1), coordinates.max(axis=1)])

    @cached_property
    def tree(self) -> PlaneTree:
        return build_plane_tree(self.points, self.topology, self.bounds)

    @cached_property
    def solids(self) -> Solids:
        return find_solids(self.points, self.topology, self.bounds)

    @cached_property
    def components(self) -> tuple[Int32s, Floats]:
        """Each welded vertex's component, and their AABBs. Here faces that share only a vertex are connected.

        So no silhouette edge belongs to two. A mesh that deforms counts as one.
        """
        topology, count = self.topology, self.topology.vertex_count
        if self.deforms or len(topology.closed_components) < 2:
            return np.zeros(count, np.int32), self.bounds[None]
        labels, of_vertex = linked_groups(topology.edges, count), np.zeros(count, np.int32)
        used = topology.used[np.argsort(labels[topology.used])]
        _, firsts, of_vertex[used] = np.unique(labels[used], return_index=True, return_inverse=True)
        low, high = (extreme.reduceat(self.points[used], firsts) for extreme in (np.minimum, np.maximum))
        return of_vertex, np.stack([low, high], axis=1)

    @cached_property
    def blocker(self) -> Blocker:
        return Blocker(self.points, self.topology.faces)

    @cached_property
    def solid_sign(self) -> int:
        """+1 if only the fronts of the given faces show from outside, -1 if only their backs, else 0."""
        flipped, closed = self.topology.flipped, self.topology.closed_components
        if self.deforms or not len(flipped) or not closed.all() or flipped.any() != flipped.all():
            return 0
        return (-1 if flipped[0] else 1) if self.solids.components.all() else 0

    @cached_property
    def small_solids(self) -> tuple[Bools, Floats]:
        """The given faces of solids that are wound outwards and too small to be a room, and their AABBs."""
        topology, chosen = self.topology, np.zeros(len(self.topology.given_faces), bool)
        if self.deforms:
            return chosen, np.empty((0, 2, 3))
        solids, bounds = self.solids
        small = np.ptp(bounds, axis=1).prod(axis=1) < np.ptp(self.bounds, axis=0).prod() / 8
        wanted = solids & small & (np.bincount(topology.component_of, topology.flipped) == 0)
        chosen[topology.given_corners[wanted[topology.component_of], 0] // 3] = True
        return chosen, bounds[wanted]

    @property
    def arrays(self) -> dict[str, NDArray[Any]]:
        """This mesh's part of each field of `table.PooledMeshes`."""
        topology, closed = self.topology, self.topology.closed_components
        tree = NO_TREE if self.deforms or len(topology.faces) < FACES_FOR_A_TREE else self.tree
        solids = Solids(np.zeros_like(closed), np.zeros((len(closed), 2, 3))) if self.deforms else self.solids
        return topology.mesh._asdict() | {
            "plain_edges": np.array([topology.plain_edges]),
            "points": self.points,
            "used": topology.used,
            "closed": closed,
            "solids": solids.components,
            "solid_bounds": solids.bounds,
            "tree_boxes": tree.boxes,
            "tree_edges": tree.edges,
            "tree_planes": tree.planes,
            "tree_sphere": np.array(tree.sphere),
        }


class ObjectMesh:
    """The mesh of some objects, as it was at one moment. `earlier` is the same mesh before an edit."""

    def __init__(self, mesh: Trimesh, rig: Rig | None, earlier: "ObjectMesh | None") -> None:
        self.mesh, self.rig = mesh, rig
        self.still_frames = 0  # since its vertices were last edited
        # Held, so that no later attachment can take the id of one of these.
        self._attachments = getattr(mesh.visual, "material", None), *mesh.vertex_attributes.values()
        self._hashes = hash(mesh.vertices), hash(mesh.faces), len(mesh.vertices)
        self.vertices = finite_array(np.array(mesh.vertices, order="C"), "vertices", (None, 3))
        self.caster = self._prepared(earlier)
        if earlier and earlier.caster.topology is self.caster.topology:
            self.faces: Ints = earlier.faces
            self.welded_faces: Ints = earlier.welded_faces
        else:
            self.faces = np.array(mesh.faces)
            self.welded_faces = self.caster.topology.welded_index.astype(np.int32)[self.faces]

    def _prepared(self, earlier: "ObjectMesh | None") -> CasterMesh:
        vertices, faces, rig = self.vertices, self.mesh.faces, self.rig
        if earlier and earlier._hashes == self._hashes:  # only its colours or the like have changed
            return earlier.caster
        if rig:
            skinner = Skinner(vertices, rig.joints, rig.weights, rig.morphs)
            return CasterMesh(skinner.weld(faces), vertices, skinner)
        if earlier and earlier._hashes[1:] == self._hashes[1:]:  # new vertices on the same faces are a pose
            posed = earlier.caster.posed(vertices)
            if posed.fits_topology():
                return posed
        return CasterMesh(Topology(vertices, faces), vertices)

    @cached_property
    def material(self) -> Material:
        return material_of(self.mesh)

    @cached_property
    def color_extremes(self) -> Pixels:
        return color_extremes(self.mesh)


def meshes_of(cache: Cache, objects: Sequence[Object]) -> list[ObjectMesh | None]:
    """Each object's prepared mesh, or None if it has no faces. Objects that share a mesh share this too."""
    prepared: dict[Hashable, ObjectMesh | None] = {}

    def prepare() -> ObjectMesh | None:
        return ObjectMesh(thing.mesh, thing.rig, cache.kept(key)) if len(thing.mesh.faces) else None

    meshes = []
    for thing in objects:
        key = "mesh", id(thing.mesh), thing.rig
        if not (mesh := prepared.get(key)):
            mesh = prepared[key] = cache.keep(key, prepare, stamp=_stamp(thing.mesh))
            if mesh and mesh.caster.deforms and not mesh.rig:
                mesh.still_frames += 1
                if mesh.still_frames > SCANS_PER_TREE:  # it has stopped deforming, so prepare it fully again
                    cache.forget(key)
        meshes.append(mesh)
    return meshes


def _stamp(mesh: Trimesh) -> object:
    """trimesh keeps no hash of a material or of attributes, so only replacing those is noticed."""
    visual, attributes = mesh.visual, mesh.vertex_attributes
    looks = (kind := visual.kind) and (kind, hash(visual), id(getattr(visual, "material", None)))
    attached = attributes and [(name, id(value)) for name, value in attributes.items()]
    return mesh.vertices.__hash__(), mesh.faces.__hash__(), looks, attached or None  # quicker than hash()
