"""The objects of a caster batch at one moment, as a caster table."""

from functools import cached_property

import numpy as np

from volumes.arguments import list_of
from volumes.arrays import Bools, Floats, Ints
from volumes.casting.blocking import Blocker
from volumes.casting.caster import homogeneous
from volumes.casting.contact import ROUNDING
from volumes.casting.plan import Plan, closed_plan
from volumes.casting.rigid import prepare_rigid
from volumes.casting.table import CasterTable, Placement, Prepared
from volumes.geometry.aabb import distances_to
from volumes.geometry.mesh.skinning import Skinner
from volumes.geometry.rays import Boxes
from volumes.scene.lights import Light
from volumes.scene.materials import Material, material_of
from volumes.scene.objects import Object


class BatchMesh(Prepared):
    def __init__(self, thing: Object) -> None:
        self._given = mesh = thing.mesh  # held, so that no other mesh can take its id
        vertices, faces, rig = np.array(mesh.vertices), np.array(mesh.faces), thing.rig
        if rig is None:
            super().__init__(prepare_rigid(vertices, faces))
        else:
            super().__init__(Skinner(vertices, faces, rig.joints, rig.weights, rig.morphs))

    @cached_property
    def blocker(self) -> Blocker:
        return Blocker(self.source.points, self.topology.faces)

    @cached_property
    def material(self) -> Material:
        return material_of(self._given)


class Moment:
    """The objects of a batch, placed and posed. Each instance is a row of the `placement`."""

    def __init__(
        self, objects: list[Object], meshes: list[BatchMesh], placement: Placement, stamp: object
    ) -> None:
        self.objects, self.meshes, self.placement, self.stamp = objects, meshes, placement, stamp
        self._posed_blockers: dict[int, Blocker] = {}

    def casters(self, light: Light, eye: Floats | None = None) -> tuple[Floats, Bools]:
        """The light's homogeneous position, and the rows that block it.

        A lamp on a solid is moved just outside it. With an `eye`, it is moved far enough for float32 shaders.
        """
        position, casts = homogeneous(light), [thing.casts and light.shadows for thing in self.objects]
        reached = None if light.objects is None else set(list_of(light.objects, Object, "A light's objects"))
        for entry, (thing, mesh) in enumerate(zip(self.objects, self.meshes, strict=True)):
            if _is_clear(thing.material or mesh.material) or (reached is not None and thing not in reached):
                casts[entry] = False
        rows = self._rows(casts) & self.placement.has_area
        rounding = None if eye is None else ROUNDING * float(abs(position[:3]).max() + abs(eye).max())
        return self.placement.off_surfaces(position, rows, rounding), rows

    def planned(self, light: Light, eye: Floats | None = None) -> tuple[Floats, Plan]:
        """The light's homogeneous position, and a plan for closed, infinite volumes."""
        position, rows = self.casters(light, eye)
        plan = closed_plan(np.flatnonzero(rows))
        # Testing each pose for self-intersection would cost more than its volume. The light-facing faces are
        # enough for every point outside the caster, and an opaque caster hides the points inside it.
        outside = (self.placement.pose_of >= 0) & self._rows([thing.visible for thing in self.objects])
        if position[3]:
            outside &= distances_to(position[:3], self.placement.bounds) > 0
        plan.outside[:] = outside[rows]
        return position, plan

    def blocks(self, light: Floats, rows: Bools, points: Floats, rounding: float) -> Bools:
        """Each ray is tested only against the rows whose AABB it meets."""
        rays, met = self._boxes.pierced(points, light[:3] - light[3] * points)
        order = np.argsort(met, kind="stable")
        found, starts = np.unique(met[order], return_index=True)
        blocked = np.zeros(len(points), bool)
        for row, own in zip(found.tolist(), np.split(rays[order], starts[1:]), strict=False):
            if rows[row] and len(lit := own[~blocked[own]]):
                transform = self.placement.transforms[row]
                blocked[lit] = self._blocker(row).blocks(light, points[lit], rounding, transform)
        return blocked

    @cached_property
    def _boxes(self) -> Boxes:
        return Boxes(self.placement.bounds)

    def _blocker(self, row: int) -> Blocker:
        placement = self.placement
        mesh: BatchMesh = self.meshes[placement.table.entry_of[row]]
        if (pose := placement.pose_of[row]) < 0:
            return mesh.blocker
        if pose not in self._posed_blockers:
            self._posed_blockers[pose] = Blocker(placement.points(row), mesh.topology.faces)
        return self._posed_blockers[pose]

    def _rows(self, flags: list[bool]) -> Bools:
        entries: Ints = self.placement.table.entry_of
        return np.array(flags, bool)[entries]


def moment_of(objects: list[Object], meshes: list[BatchMesh], earlier: Moment | None) -> Moment:
    """The objects as they are now. Returns the `earlier` moment if nothing has changed."""
    counts = [thing.transform.size // 16 for thing in objects]
    table = earlier.placement.table if earlier else None
    if table is None or table.meshes != meshes or table.counts.tolist() != counts:
        table = CasterTable(meshes, counts, table)
    numbers = b"".join([thing.transform.tobytes() for thing in objects])
    motions = [
        skinner.motion(objects[entry].joint_matrices, objects[entry].morph_weights)
        for entry, skinner in table.skinners.items()
    ]
    stamp = objects, table, numbers, [motion.stamp for motion in motions]
    if earlier and earlier.stamp == stamp:
        return earlier
    transforms = np.frombuffer(numbers).reshape(-1, 4, 4).copy()
    placement = Placement(table, transforms, motions, earlier.placement if earlier else None)
    return Moment(objects, meshes, placement, stamp)


def _is_clear(material: Material) -> bool:
    return any(material.transmission or ()) or (material.translucent and material.alpha < 1)
