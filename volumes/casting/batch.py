"""Many casters at once, for programs that do their own drawing."""

import threading
from dataclasses import dataclass
from numbers import Integral
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from volumes.arguments import finite_array, list_of
from volumes.arrays import Bools, Floats, FloatsLike, VectorLike
from volumes.cache import Cache
from volumes.casting.blocking import checked_points
from volumes.casting.caster import checked_length
from volumes.casting.caster_set import CasterSet, caster_set_of, heading_of, position_of
from volumes.casting.contact import ROUNDING
from volumes.casting.extrusion.outlines import EDGES, FAR, NEAR, SIDES
from volumes.casting.extrusion.triangles import extrude_all
from volumes.casting.far_ends import kind_of
from volumes.casting.plan import Options, plan_volumes, unknown_surfaces
from volumes.casting.slicing import Slices
from volumes.errors import InputError
from volumes.geometry.mesh.intake import Meshes, one_or_many
from volumes.scene.camera import Camera, standpoint
from volumes.scene.lights import Light
from volumes.scene.objects import Object
from volumes.scene.projectors import ParallelProjector
from volumes.scene.scene import Scene

_PREPARING = threading.RLock()  # threads may share a batch, but only one at a time may fill its cache
_POINTS_AT_ONCE = 2**16  # limits the memory that the (ray, caster) pairs take


@dataclass(frozen=True, eq=False)
class VolumeArrays:
    """Shadow volumes as float32 `triangles` (n, 3, 4), ready to upload and draw with no indices.

    Corners are homogeneous: w is 1, or 0 at infinity. Triangles are counter-clockwise seen from outside.
    `sides`, `near_caps` and `far_caps` are the three parts of `triangles`, in that order. `edges` (e, 2, 3)
    are the silhouettes.
    """

    triangles: NDArray[np.float32]
    sides: NDArray[np.float32]
    near_caps: NDArray[np.float32]
    far_caps: NDArray[np.float32]
    edges: NDArray[np.float32]


class CasterBatch:
    """The shadows of many `objects`, with no graphics driver. Each is an `Object` or any kind of mesh.

    Every call reads the list `objects` as it is then, with each one's transform and pose. A mesh is prepared
    once, however many objects and instances share it.

    An object is left out if it does not cast, if light gets through every part of it, or if the light's own
    `objects` do not include it. Stand-ins are not used. `blocks` sees the holes in a leaf, but a volume is
    made of whole triangles.
    """

    def __init__(self, objects: Meshes) -> None:
        self.objects = [item if isinstance(item, Object) else Object(item) for item in one_or_many(objects)]
        self._cache = Cache()

    def volumes(
        self, light: Light, *, length: float | None = None, caps: bool = True, origin: VectorLike = (0, 0, 0)
    ) -> VolumeArrays:
        """All the shadow volumes: to infinity, or for `length` along the light.

        z-fail needs `caps`. z-pass on infinite volumes needs none, if the casters are in the depth buffer.
        Positions are measured from `origin`: in a large world, choose a point near the eye.
        """
        length, origin = checked_length(length), finite_array(origin, "origin", (3,))
        casters, position, rows = casters_of(self, light)
        options = Options(kind_of(length, spike=False), length, caps=bool(caps))
        opaque = np.flatnonzero(rows & casters.stops_light)
        plan = plan_volumes(casters, opaque, position, options, unknown_surfaces(casters))
        extrusion: Any = extrude_all(casters.placement, plan, position, np.array(origin))
        return VolumeArrays(extrusion.triangles, *map(extrusion.part, (SIDES, NEAR, FAR, EDGES)))

    def vertices(self, index: int, *, origin: VectorLike = (0, 0, 0)) -> NDArray[np.float32]:
        """(instances, n, 3) float32: the vertices of `objects[index]`, posed and placed.

        They are measured from `origin`. They keep their numbers, so the mesh's own faces index them.
        """
        origin, casters = finite_array(origin, "origin", (3,)), self._now()
        if not isinstance(index, Integral) or not -len(self.objects) <= index < len(self.objects):
            raise InputError(f"index must name one of the {len(self.objects)} objects, not {index!r:.40}")
        thing = self.objects[index]
        if thing not in casters.objects:
            return np.empty((0, len(thing.mesh.vertices), 3), np.float32)
        placement = casters.placement
        rows = np.flatnonzero(casters.entry_of == casters.objects.index(thing))
        welded = placement.world_points(rows).values.reshape(len(rows), -1, 3)
        welded_index = placement.mesh(rows[0]).topology.welded_index
        return (welded - origin).astype(np.float32).take(welded_index, axis=1)

    def blocks(self, light: Light, points: FloatsLike) -> Bools:
        """Whether each of (..., 3) points is in shadow, by the rules of `Caster.blocks`."""
        return _blocks(self, light, points)

    def _now(self) -> CasterSet:
        with _PREPARING:
            self._cache.end_frame()
            return caster_set_of(self._cache, list_of(self.objects, Object, "CasterBatch objects"))


def casters_of(
    batch: CasterBatch,
    light: Light,
    carrier: tuple[Floats, Floats] | None = None,
    camera: Floats | None = None,
    *,
    for_shaders: bool = False,
) -> tuple[CasterSet, Floats, Bools]:
    """The batch as it is now, the light's homogeneous position, and the rows that cast.

    `carrier` is the eye and the axes of the camera that the light may follow.
    A lamp on a face is moved just off it. `for_shaders` moves it far enough to outlast the rounding of
    float32 positions that are measured from the `camera`.
    """
    casters = batch._now()
    with _PREPARING:
        light = casters.carried(light, *carrier) if carrier else light
    position = position_of(light)
    rows = casters.reached_by(light) & casters.casts & bool(light.shadows)
    rounding = None
    if for_shaders and camera is not None:
        rounding = ROUNDING * float(abs(position[:3]).max() + abs(camera).max())
    with _PREPARING:
        position = casters.off_surfaces(position, rows, rounding, heading=heading_of(light), camera=camera)
        if isinstance(light, ParallelProjector):
            slices = Slices(casters, light)
            casters = caster_set_of(casters.cache, [*casters.objects, *slices.pieces], "with pieces")
            rows = slices.in_front(rows, casters)
    return casters, position, rows


def _blocks(batch: CasterBatch, light: Light, points: FloatsLike, camera: Camera | None = None) -> Bools:
    carrier = (camera.eye, camera.axes()) if camera and getattr(light, "follows_camera", False) else None
    casters, position, rows = casters_of(batch, light, carrier, standpoint(camera) if camera else None)
    rows &= casters.stops_light | casters.patterned
    points, shape, rounding = checked_points(points)
    blocked = np.zeros(len(points), bool)
    for first in range(0, len(points) if rows.any() else 0, _POINTS_AT_ONCE):
        part = slice(first, first + _POINTS_AT_ONCE)
        blocked[part] = casters.blocks(position, rows, points[part], rounding)
    return blocked.reshape(shape)


# The prepared meshes are kept beside each scene, so that the scene itself stays plain data.
_BATCHES: WeakKeyDictionary[Scene, CasterBatch] = WeakKeyDictionary()


def blocks_in_scene(scene: Scene, light: Light, points: FloatsLike) -> Bools:
    batch = _BATCHES.setdefault(scene, CasterBatch([]))
    batch.objects = scene.objects
    return _blocks(batch, light, points, scene.camera)
