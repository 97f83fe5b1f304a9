"""What casts, and how. Every technique, `CasterBatch`, `StencilMarker` and `blocks` all ask here."""

from collections.abc import Hashable, Iterable
from copy import copy
from functools import cached_property, lru_cache
from typing import Protocol, cast

import numpy as np

from volumes.arguments import list_of
from volumes.arrays import Bools, Floats, Ints
from volumes.cache import Cache
from volumes.casting.blocking import Holes
from volumes.casting.contact import may_touch, off_surfaces
from volumes.casting.mesh import FACES_FOR_A_TREE, ObjectMesh, meshes_of
from volumes.casting.opacity import (
    is_placed_by_vertices,
    lets_light_through,
    opacity_of,
    opacity_stamp,
)
from volumes.casting.patterns import PLAIN, Pattern, Soup, Transmittances, gather_patterns
from volumes.casting.table import CasterTable, RowPlacement
from volumes.errors import InputError
from volumes.geometry.aabb import aabb_of, overlap, triangles_within
from volumes.geometry.mesh.welding import distinct_rows
from volumes.geometry.pool import Ragged, ragged
from volumes.geometry.rays import hit_distances
from volumes.geometry.transforms import unit
from volumes.scene.lights import Light, RectLight, SpotLight, is_torch
from volumes.scene.materials import Material
from volumes.scene.objects import Object, chosen_material
from volumes.scene.placing import placed_light
from volumes.scene.projectors import Projector

TORCH_REACH = 0.8  # a torch is held at most this share of the way from the eye to a wall


class CasterSet:
    """Some `objects` at one moment, each with one of `meshes`. Every instance is a row of the `placement`.

    A set of rows is a boolean mask. `entry_of` gives each row's place in `objects`, and `material_of` its
    place in `materials`. `key` tells this set's entries in the `cache` from those of any other set.

    A caster is opaque, or has one tint, or is `patterned`: what it lets through differs from place to place.
    With `srgb`, the colours that tint it are decoded to linear light.
    """

    def __init__(
        self,
        cache: Cache,
        objects: list[Object],
        meshes: list[ObjectMesh],
        key: Hashable = None,
        *,
        srgb: bool = True,
    ) -> None:
        self.cache, self.objects, self.meshes, self.key, self.srgb = cache, objects, meshes, key, srgb
        self.counts = [thing.transform.size // 16 for thing in objects]
        self.placement = self._placed()
        self.entry_of = self.placement.table.entry_of

        numbers: dict[Material, int] = {}
        self.entry_materials = [numbers.setdefault(material, len(numbers)) for material in self._materials()]
        self.materials = list(numbers)
        self.material_of = np.array(self.entry_materials, int)[self.entry_of]
        self.masked: Bools = np.array([bool(m.alpha_cutoff) for m in self.materials], bool)[self.material_of]
        self.translucent: Bools = np.array([*map(lets_light_through, self.materials)], bool)[self.material_of]

        # An object that is scaled to nothing is not there, and a clear one casts nothing.
        self.casts: Bools = self.rows_where([thing.casts for thing in objects]) & self.placement.has_area
        self.has_opaque_parts = np.ones(len(self), bool)
        self.transmittance = np.zeros((len(self), 3))  # the least that one crossing of each lets through
        self.patterned = np.zeros(len(self), bool)
        if (see_through := self.masked | self.translucent).any():
            opacity = lru_cache(None)(lambda material, mesh: opacity_of(material, mesh.color_extremes, srgb))
            shares = np.zeros((len(objects), 3))
            patterned, stops = np.zeros(len(objects), bool), np.ones(len(objects), bool)
            for entry in np.unique(self.entry_of[see_through]).tolist():
                material = self.materials[self.entry_materials[entry]]
                shares[entry], patterned[entry], stops[entry] = opacity(material, meshes[entry])
            self.transmittance = shares[self.entry_of]
            self.casts = self.casts & (self.transmittance < 1).any(axis=1)
            self.has_opaque_parts = stops[self.entry_of]
            self.patterned = self.casts & patterned[self.entry_of]
        self.stops_light = self.casts & self.has_opaque_parts

    def __len__(self) -> int:
        return len(self.entry_of)

    @cached_property
    def colored(self) -> Bools:
        """The rows that may let more of one colour through than of another."""
        return np.array([bool(m.transmission) for m in self.materials], bool).take(self.material_of)

    @cached_property
    def transmittances(self) -> Transmittances:
        """What kernels need to find the light that gets through any point of any caster."""
        placement, rows = self.placement, np.flatnonzero(self.patterned)
        # Rows with one mesh and material share a pattern. But a texture that is placed by the vertices
        # themselves differs from pose to pose.
        by_vertices = np.array([*map(is_placed_by_vertices, self.materials)], bool)[self.material_of]
        poses = np.where(by_vertices, placement.pose_of, -1)
        looks = np.column_stack([placement.table.mesh_of, self.material_of, poses]).astype(np.int64)
        pattern_of = np.full(len(self), PLAIN, np.int64)
        firsts, pattern_of[rows] = distinct_rows(looks[rows])
        firsts = rows[firsts]

        def pattern(row: int) -> Pattern:
            topology = placement.mesh(row).topology
            vertices = placement.points(row)[topology.welded_index]
            return Pattern(self.mesh(row).mesh, vertices, topology.given_corners, self.material(row))

        kinds = [(self.mesh(row), opacity_stamp(self.material(row))) for row in firsts.tolist()]
        posed = firsts[poses[firsts] >= 0]
        gathered = self.cache.keep(
            ("patterns", self.key),
            lambda: gather_patterns(self.cache, [*map(pattern, firsts.tolist())], self.srgb),
            stamp=(kinds, len(posed) and placement.stamp(posed), self.srgb),
        )
        return Transmittances(self.transmittance, pattern_of, gathered)

    @property
    def bounds(self) -> Floats:
        """(n, 2, 3): each row's AABB."""
        return self.placement.bounds

    def mesh(self, row: int | np.integer) -> ObjectMesh:
        mesh: ObjectMesh = self.meshes[self.entry_of[row]]
        return mesh

    def material(self, row: int) -> Material:
        material: Material = self.materials[self.material_of[row]]
        return material

    def rows_where(self, flags: list[bool]) -> Bools:
        """The rows of the objects whose flag is true."""
        return np.array(flags, bool)[self.entry_of]

    def rows_of(self, objects: Iterable[Object], name: str) -> Bools:
        chosen = set(list_of(objects, Object, name))
        return self.rows_where([thing in chosen for thing in self.objects])

    def reached_by(self, light: Light) -> Bools:
        """The rows that a light concerns at all."""
        if light.objects is None:
            return np.ones(len(self), bool)
        return self.rows_of(light.objects, f"{type(light).__name__} objects")

    def carried(self, light: Light, eye: Floats, axes: Floats, stand_ins: Bools | None = None) -> Light:
        """The light in the world, for a camera at `eye` whose `axes` are right, up and back.

        A torch is pulled in towards the eye if it would poke through anything but the `stand_ins`.
        """
        if not getattr(light, "follows_camera", False):
            return light
        fixed, to_world = copy(light), np.eye(4)
        fixed.follows_camera = False
        to_world[:3] = np.column_stack([*axes, eye])
        placed = placed_light(fixed, to_world)
        if is_torch(light) and isinstance(placed, SpotLight):
            arm = (placed.position - eye) / TORCH_REACH
            walls = self.rows_where([thing.visible or thing.casts for thing in self.objects])
            walls = walls if stand_ins is None else walls & ~stand_ins
            near = self.triangles_in(aabb_of(np.array([eye, eye + arm])), walls)
            if (share := hit_distances(near, eye, arm).min(initial=1)) < 1:
                placed.position = eye + share * TORCH_REACH * arm
        return placed

    def off_surfaces(
        self,
        light: Floats,
        casters: Bools,
        rounding: float | None = None,
        *,
        heading: Floats | None = None,
        camera: Floats | None = None,
    ) -> Floats:
        """The homogeneous light, moved off any of these casters that it touches."""
        if not (touched := may_touch(self.bounds, light)).any():
            return light

        def moved(camera: Floats | None) -> Floats:
            near = map(self.placement.placed, np.flatnonzero(casters & touched).tolist())
            return off_surfaces(light, near, rounding, heading=heading, camera=camera)

        key = "light off surfaces", self.key, light.tobytes(), casters.tobytes(), rounding
        stamp = self.placement, None if heading is None else heading.tobytes()
        position = self.cache.keep(key, lambda: moved(None), stamp=stamp)
        # Most lamps touch nothing, and then it does not matter where the camera is.
        if camera is None or np.array_equal(position, light):
            return position
        return self.cache.keep((key, "seen"), lambda: moved(camera), stamp=(stamp, camera.tobytes()))

    def blocks(self, light: Floats, casters: Bools, points: Floats, rounding: float) -> Bools:
        """Whether an opaque part of these casters lies between each point and the homogeneous light."""
        placement, blocked = self.placement, np.zeros(len(points), bool)
        # Each ray is tested only against the rows whose AABB it meets.
        rays, met = placement.box_tree.pierced(points, light[:3] - light[3] * points)
        order = np.argsort(met, kind="stable")
        rows, starts = np.unique(met[order], return_index=True)
        for row, own in zip(rows.tolist(), np.split(rays[order], starts[1:]), strict=False):
            if casters[row] and len(lit := own[~blocked[own]]):
                holes = Holes(self.transmittances, row) if self.patterned[row] else None
                blocker, transform = placement.blocker(row), placement.transforms[row]
                blocked[lit] = blocker.blocks(light, points[lit], rounding, transform, holes)
        return blocked

    def triangles(self, rows: Ints) -> Ragged:
        """The given faces of each of these rows, as (k, 3, 3) corners in the world."""
        points, starts = self.placement.world_points(rows)
        faces = [self.meshes[entry].welded_faces for entry in self.entry_of[rows].tolist()]
        counts = list(map(len, faces))
        indices = np.concatenate([np.empty((0, 3), np.int32), *faces]) + starts[:-1].repeat(counts)[:, None]
        return ragged(points[indices], counts)

    def triangles_in(self, box: Floats, rows: Bools) -> Floats:
        """(n, 3, 3) corners in the world, of these rows' faces that meet the AABB `box` or come close."""
        placement, table = self.placement, self.placement.table
        rows = rows & overlap(self.bounds, box)
        # A mesh that deforms would need a new tree in every frame.
        searched = rows & ~table.deforms & (table.face_counts >= FACES_FOR_A_TREE)
        parts = [self.triangles(np.flatnonzero(rows & ~searched)).values]
        for row in np.flatnonzero(searched).tolist():
            parts.append(placement.blocker(row).triangles_near(box, placement.transforms[row]))
        return triangles_within(np.concatenate(parts), box)

    def soup(self, rows: Ints) -> Soup:
        """The distinct faces of these rows, in the world, with the light that each lets through."""
        points, starts = self.placement.world_points(rows)
        own = [self.placement.mesh(row).topology.faces for row in rows.tolist()]
        counts = list(map(len, own))
        faces, firsts = ragged(np.concatenate([np.empty((0, 3), np.int64), *own]), counts)
        numbers = np.arange(len(faces), dtype=np.int64) - firsts[:-1].repeat(counts)
        corners = np.asarray(points[faces + starts[:-1].repeat(counts)[:, None]], float)
        return Soup(corners, rows.astype(np.int64).repeat(counts), numbers, self.transmittances)

    def stamp(self, rows: Bools) -> object:
        """Equal for as long as these rows block the same light."""
        see_through = np.flatnonzero(rows & (self.masked | self.translucent))
        numbers = self.material_of[see_through]
        materials = [opacity_stamp(self.materials[number]) for number in set(numbers.tolist())]
        meshes = [self.meshes[entry] for entry in set(self.entry_of[see_through].tolist())]
        which = see_through.tobytes(), numbers.tobytes()
        return self.placement.stamp(np.flatnonzero(rows)), which, materials, meshes, self.srgb

    def _materials(self) -> list[Material]:
        """The material of each object."""
        pairs = zip(self.objects, self.meshes, strict=True)
        return [chosen_material(thing) or mesh.material for thing, mesh in pairs]

    def _placed(self) -> RowPlacement:
        """Where the rows are now. While nothing moves, the placement of the frame before is reused."""
        cache, objects, meshes = self.cache, self.objects, [mesh.caster for mesh in self.meshes]
        table_key, placement_key = ("caster table", self.key), ("placement", self.key)
        table = cache.keep(
            table_key,
            lambda: CasterTable(meshes, self.counts, cache.kept(table_key)),
            stamp=(meshes, self.counts),
        )
        transform_bytes = b"".join([thing.transform.tobytes() for thing in objects])
        motions = [
            skinner.motion(objects[entry].joint_matrices, objects[entry].morph_weights)
            for entry, skinner in table.skinners.items()
        ]

        def place() -> RowPlacement:
            transforms = np.frombuffer(transform_bytes).reshape(-1, 4, 4).copy()
            return RowPlacement(table, transforms, motions, cache.kept(placement_key))

        stamp = table, transform_bytes, [motion.stamp for motion in motions]
        return cache.keep(placement_key, place, stamp=stamp)


def caster_set_of(cache: Cache, objects: Iterable[Object], key: Hashable = None) -> CasterSet:
    """The set of those objects that have faces and instances."""
    placed = [thing for thing in objects if thing.transform.size]
    pairs = [(thing, mesh) for thing, mesh in zip(placed, meshes_of(cache, placed), strict=True) if mesh]
    return CasterSet(cache, [thing for thing, _ in pairs], [mesh for _, mesh in pairs], key)


class LightSource(Protocol):
    @property
    def homogeneous(self) -> Floats: ...


def position_of(light: LightSource) -> Floats:
    """(x, y, z, 1) for a lamp, or the way towards a sun with w = 0."""
    if isinstance(light, type) or (position := getattr(light, "homogeneous", None)) is None:
        raise InputError(f"light must be one such as PointLight((1, 5, 2)), not {light!r:.40}")
    return cast(Floats, position)


def heading_of(light: LightSource) -> Floats | None:
    """The unit direction of a lamp that shines one way."""
    return unit(light.direction) if isinstance(light, SpotLight | RectLight | Projector) else None
