"""Many casters at once, for programs that do their own drawing."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from attrs import evolve
from numpy.typing import NDArray

from volumes.arguments import finite_array, list_of
from volumes.arrays import Bools
from volumes.casting.blocking import checked_points
from volumes.casting.caster import checked_length
from volumes.casting.extrusion_kernel import FAR, NEAR, NONE, SIDES
from volumes.casting.plan import extrude_compiled
from volumes.casting.snapshot import BatchMesh, Moment, moment_of
from volumes.errors import InputError
from volumes.geometry.mesh.intake import one_or_many
from volumes.scene.lights import Headlight, Light
from volumes.scene.objects import Object, Rig
from volumes.scene.scene import Scene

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

    An object is left out if it does not cast, if its material lets light through, or if the light's own
    `objects` do not include it. Stand-ins are not used.
    """

    def __init__(self, objects: Any) -> None:
        self.objects = [item if isinstance(item, Object) else Object(item) for item in one_or_many(objects)]
        self._meshes: dict[tuple[int, int, int, Rig | None], BatchMesh] = {}
        self._moment: Moment | None = None

    def volumes(
        self, light: Light, *, length: float | None = None, caps: bool = True, origin: Any = (0, 0, 0)
    ) -> VolumeArrays:
        """All the shadow volumes: to infinity, or for `length` along the light.

        z-fail needs `caps`. z-pass on infinite volumes needs none, if the casters are in the depth buffer.
        Positions are measured from `origin`: in a large world, choose a point near the eye.
        """
        length, origin = checked_length(length), finite_array(origin, "origin", (3,))
        moment = self._now()
        position, plan = moment.planned(light)
        plan.lengths[:] = length or np.inf
        if not caps:
            plan.near_caps[:], plan.far_caps[:] = NONE, False
        made: Any = extrude_compiled(moment.placement, plan, position, np.ascontiguousarray(origin))
        return VolumeArrays(made.triangles, made.part(SIDES), made.part(NEAR), made.part(FAR), made.edges)

    def vertices(self, index: int, *, origin: Any = (0, 0, 0)) -> NDArray[np.float32]:
        """(instances, n, 3) float32: the vertices of `objects[index]`, posed and placed.

        They are measured from `origin`. They keep their numbers, so the mesh's own faces index them.
        """
        origin, moment = finite_array(origin, "origin", (3,)), self._now()
        if not isinstance(index, Integral) or not -len(self.objects) <= index < len(self.objects):
            raise InputError(f"index must name one of the {len(self.objects)} objects, not {index!r:.40}")
        thing = self.objects[index]
        if thing not in moment.objects:
            return np.empty((0, len(thing.mesh.vertices), 3), np.float32)
        placement = moment.placement
        rows = np.flatnonzero(placement.table.entry_of == moment.objects.index(thing))
        welded = placement.world_points(rows)[0].reshape(len(rows), -1, 3)
        return (
            (welded - origin).astype(np.float32).take(placement.mesh(rows[0]).topology.welded_index, axis=1)
        )

    def blocks(self, light: Light, points: Any) -> Bools:
        """Whether each of (..., 3) points is in shadow, by the rules of `Caster.blocks`."""
        moment = self._now()
        position, rows = moment.casters(light)
        points, shape, rounding = checked_points(points)
        blocked = np.zeros(len(points), bool)
        for first in range(0, len(points) if rows.any() else 0, _POINTS_AT_ONCE):
            part = slice(first, first + _POINTS_AT_ONCE)
            blocked[part] = moment.blocks(position, rows, points[part], rounding)
        return blocked.reshape(shape)

    def _now(self) -> Moment:
        objects = [
            thing
            for thing in list_of(self.objects, Object, "CasterBatch objects")
            if thing.transform.size and len(thing.mesh.faces)
        ]
        keys = [(id(o.mesh), hash(o.mesh.vertices), hash(o.mesh.faces), o.rig) for o in objects]
        users = dict(zip(keys, objects, strict=True))
        self._meshes = known = {
            key: self._meshes.get(key) or BatchMesh(thing) for key, thing in users.items()
        }
        self._moment = moment = moment_of(objects, [known[key] for key in keys], self._moment)
        return moment


# The prepared meshes are kept beside each scene, so that the scene itself stays plain data.
_BATCHES: "WeakKeyDictionary[Scene, CasterBatch]" = WeakKeyDictionary()


def blocks_in_scene(scene: Scene, light: Light, points: Any) -> Bools:
    if isinstance(light, Headlight):
        light = evolve(light, direction=light.direction @ scene.camera.axes())
    batch = _BATCHES.setdefault(scene, CasterBatch([]))
    batch.objects = scene.objects
    return batch.blocks(light, points)
