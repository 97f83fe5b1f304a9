"""From a scene's objects to one table, with a row for each instance."""

from collections.abc import Hashable, Iterable
from functools import cached_property

import numpy as np

from volumes.arguments import list_of
from volumes.arrays import Bools, Floats, Ints
from volumes.casting.table import CasterTable, Placement
from volumes.frame.materials import holes_stamp, material_table, mean_alpha, transmittance
from volumes.frame.shape import Shape, shapes_of
from volumes.frame.stand_ins import stand_in_shape
from volumes.gl.device import Device
from volumes.scene.materials import Material
from volumes.scene.objects import Object


class SceneTable:
    """`objects` and `shapes` have an entry for each object, and a second one after it for its stand-in.

    `entry_of` gives each row's entry, and `material_of` its place in `materials`. `key` tells this table's
    cached parts from those of any other in the same frame.
    """

    def __init__(self, device: Device, objects: Iterable[Object], key: Hashable = None) -> None:
        self.device, self.key = device, key
        self.objects: list[Object] = []
        self.shapes: list[Shape] = []
        stand_ins = []
        wanted = [thing for thing in objects if (thing.visible or thing.casts) and thing.transform.size]
        for thing, shape in zip(wanted, shapes_of(device, wanted), strict=True):
            if shape is not None:
                self.objects.append(thing)
                self.shapes.append(shape)
                if (
                    thing.stand_in is not None
                    and thing.casts
                    and (model := stand_in_shape(device, thing, shape))
                ):
                    stand_ins.append(len(self.objects))
                    self.objects.append(thing)
                    self.shapes.append(model)
        self.counts = [thing.transform.size // 16 for thing in self.objects]
        self.placement = self._placed()
        self.entry_of = entry_of = self.placement.table.entry_of

        numbers: dict[Material, int] = {}
        used = (
            thing.material or shape.material for thing, shape in zip(self.objects, self.shapes, strict=True)
        )
        self.entry_materials = [numbers.setdefault(material, len(numbers)) for material in used]
        self.materials = list(numbers)
        self.material_table = looks = material_table(device, key, self.materials)
        self.material_of = np.array(self.entry_materials, int)[entry_of]
        self.masked: Bools = looks.masked[self.material_of]
        self.translucent: Bools = looks.translucent[self.material_of]
        self.double_sided: Bools = looks.double_sided[self.material_of]

        roles = np.zeros((2, len(self.objects)), bool)
        roles[0, stand_ins], roles[1, np.array(stand_ins, int) - 1] = True, True
        self.stand_ins, self.wearers = roles[:, entry_of]
        present = self.placement.has_area  # an object that is scaled to nothing is not there
        self.visible = self._rows([thing.visible for thing in self.objects]) & present & ~self.stand_ins
        self.receives = self._rows([thing.receives for thing in self.objects])
        self.casts = self._rows([thing.casts for thing in self.objects]) & present
        if self.translucent.any():
            self.casts &= (self.transmittance < 1).any(axis=1)

    def __len__(self) -> int:
        return len(self.entry_of)

    @property
    def bounds(self) -> Floats:
        """(n, 2, 3): each row's AABB."""
        return self.placement.bounds

    def shape(self, row: int | np.integer) -> Shape:
        shape: Shape = self.shapes[self.entry_of[row]]
        return shape

    def material(self, row: int) -> Material:
        material: Material = self.materials[self.material_of[row]]
        return material

    def rows_of(self, objects: Iterable[Object], name: str) -> Bools:
        chosen = set(list_of(objects, Object, name))
        return self._rows([thing in chosen for thing in self.objects])

    @cached_property
    def transmittance(self) -> Floats:
        """(n, 3): the share of light that one crossing of each row's surface lets through."""
        shares = np.zeros((len(self.objects), 3))
        for entry in np.unique(self.entry_of[self.translucent]):
            material = self.materials[self.entry_materials[entry]]
            shares[entry] = transmittance(
                material, mean_alpha(self.device, material) * self.shapes[entry].mean_alpha
            )
        return shares[self.entry_of]

    def triangles(self, rows: Ints) -> tuple[Floats, Ints]:
        """(k, 3, 3): the given faces of these rows, in the world. Also where each row's start."""
        points, starts = self.placement.world_points(rows)
        faces = [self.shapes[entry].welded_faces for entry in self.entry_of[rows].tolist()]
        counts = np.array([0, *map(len, faces)])
        indices = (
            np.concatenate([np.empty((0, 3), np.int32), *faces]) + starts[:-1].repeat(counts[1:])[:, None]
        )
        return points[indices], counts.cumsum()

    def stamp(self, rows: Bools) -> object:
        """Equal for as long as these rows block the same light."""
        holed = self.material_of[rows & (self.masked | self.translucent)]
        holes = [holes_stamp(self.materials[number]) for number in set(holed.tolist())]
        which = np.flatnonzero(rows & (self.masked | self.translucent)).tobytes(), holed.tobytes()
        return self.placement.stamp(np.flatnonzero(rows)), which, holes

    def _rows(self, flags: list[bool]) -> Bools:
        return np.array(flags, bool)[self.entry_of]

    def _placed(self) -> Placement:
        """While nothing moves, it is the same one as in the frame before."""
        device, objects, shapes, counts = self.device, self.objects, self.shapes, self.counts
        table_key, placement_key = ("caster table", self.key), ("placement", self.key)
        table = device.keep(
            table_key,
            lambda: CasterTable([shape.caster for shape in shapes], counts, device.kept(table_key)),
            stamp=(shapes, counts),
        )
        numbers = b"".join([thing.transform.tobytes() for thing in objects])
        motions = [
            skinner.motion(objects[entry].joint_matrices, objects[entry].morph_weights)
            for entry, skinner in table.skinners.items()
        ]
        return device.keep(
            placement_key,
            lambda: Placement(
                table, np.frombuffer(numbers).reshape(-1, 4, 4).copy(), motions, device.kept(placement_key)
            ),
            stamp=(table, numbers, [motion.stamp for motion in motions]),
        )
