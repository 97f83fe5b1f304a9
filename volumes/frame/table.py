"""From a scene's objects to one table, with a row for each instance."""

from collections.abc import Hashable, Iterable

import numpy as np
from attrs import evolve

from volumes.arrays import Bools
from volumes.casting.caster_set import CasterSet
from volumes.frame.shape import Shape, shapes_of
from volumes.frame.stand_ins import stand_in_shape
from volumes.frame.surfaces.materials import material_table
from volumes.gl.device import Device
from volumes.scene.materials import Material
from volumes.scene.objects import Object


class SceneTable(CasterSet):
    """A caster set, and what drawing its rows needs besides.

    An object with a stand-in has a second entry, right after its own, with the stand-in's shape.
    """

    def __init__(
        self, device: Device, objects: Iterable[Object], key: Hashable = None, *, srgb: bool = True
    ) -> None:
        self.device = device
        self.shapes: list[Shape] = []
        entries, stand_ins = [], []
        wanted = [thing for thing in objects if (thing.visible or thing.casts) and thing.transform.size]
        for thing, shape in zip(wanted, shapes_of(device, wanted), strict=True):
            if shape is not None:
                entries.append(thing)
                self.shapes.append(shape)
                needs_one = thing.casts and thing.stand_in is not None
                if needs_one and (model := stand_in_shape(device, thing, shape)):
                    stand_ins.append(len(entries))
                    entries.append(thing)
                    self.shapes.append(model)
        self._stand_in_entries = stand_ins
        super().__init__(device, entries, [shape.source for shape in self.shapes], key, srgb=srgb)

        self.material_table = material_table(device, key, self.materials)
        self.double_sided: Bools = self.material_table.double_sided[self.material_of]
        roles = np.zeros((2, len(entries)), bool)
        roles[0, stand_ins], roles[1, np.array(stand_ins, int) - 1] = True, True
        self.stand_ins, self.has_stand_in = roles[:, self.entry_of]
        visible = self.rows_where([thing.visible for thing in entries])
        self.visible = visible & self.placement.has_area & ~self.stand_ins
        self.receives = self.rows_where([thing.receives for thing in entries])
        self.catchers = self.rows_where([thing.catcher for thing in entries])

    def _materials(self) -> list[Material]:
        """A stand-in has no texture coordinates, so it leaves out its owner's textures, and their holes."""
        materials = super()._materials()
        for entry in self._stand_in_entries:
            if materials[entry].textures:
                materials[entry] = evolve(materials[entry], textures=())
        return materials

    def shape(self, row: int | np.integer) -> Shape:
        shape: Shape = self.shapes[self.entry_of[row]]
        return shape
