"""Which rows of the table are drawn together. It lasts until objects, meshes or kinds of material change."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from typing import NamedTuple

import numpy as np

from volumes.arrays import Bools, Ints
from volumes.frame.batch import Batch
from volumes.frame.chunks import LARGE
from volumes.frame.table import SceneTable


class Draw(NamedTuple):
    batch: Batch
    rows: Ints  # one for each instance of the batch
    first: int  # where they start in `DrawList.order`


class DrawList:
    """Rows that share a shader and textures share a batch. Without `merging`, each object has its own."""

    def __init__(self, table: SceneTable, earlier: "DrawList | None", *, merging: bool) -> None:
        shapes, counts, looks = table.shapes, table.counts, table.material_table
        kinds = [(shape, looks.variants[m]) for shape, m in zip(shapes, table.entry_materials, strict=True)]
        triangles: Counter[Hashable] = Counter()
        for kind, count in zip(kinds, counts, strict=True):
            triangles[kind] += count * len(kind[0].faces)

        groups: dict[Hashable, list[int]] = defaultdict(list)
        for entry, (shape, variant) in enumerate(kinds):
            if (
                not merging or table.entry_materials[entry] in looks.mirrors
            ):  # each shows its own surroundings
                groups[entry].append(entry)
            else:  # merging copies a mesh for each instance, which only a small one is worth
                groups[shape if triangles[shape, variant] >= LARGE else shape.variant, variant].append(entry)

        draw_of_entry = np.zeros(len(shapes), np.int64)
        for number, entries in enumerate(groups.values()):
            draw_of_entry[entries] = number
        self._draw_of = draw_of_entry[table.entry_of]
        self.order: Ints = np.argsort(self._draw_of, kind="stable")
        self.places: Ints = np.argsort(self.order)  # of each row, in that order
        self.triangle_counts = np.array([len(shape.faces) for shape in shapes], int)[table.entry_of]
        self.solid_signs = np.array([shape.source.caster.solid_sign for shape in shapes], np.int8)[
            table.entry_of
        ]

        self._batches: dict[Hashable, Batch] = {}
        self._draws: list[Draw] = []
        uploaded, first = earlier._batches if earlier else {}, 0
        for entries in groups.values():
            members, instances = (
                tuple(shapes[entry] for entry in entries),
                tuple(counts[entry] for entry in entries),
            )
            key = members[0] if len(set(members)) == 1 else (members, instances)
            batch = self._batches.get(key) or uploaded.get(key) or Batch(table.device, members, instances)
            self._batches[key] = batch
            self._draws.append(Draw(batch, self.order[first : first + sum(instances)], first))
            first += sum(instances)

    def draws(self, rows: Bools) -> Iterator[Draw]:
        """Those that hold any of these rows."""
        return (self._draws[number] for number in np.flatnonzero(np.bincount(self._draw_of[rows])))


def draw_list_of(table: SceneTable, *, merging: bool) -> DrawList:
    key, variants = ("draw list", table.key), table.material_table.variants
    return table.device.keep(
        key,
        lambda: DrawList(table, table.device.kept(key), merging=merging),
        stamp=(table.shapes, table.counts, [variants[number] for number in table.entry_materials], merging),
    )
