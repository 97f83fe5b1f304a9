"""Which rows of the table are drawn together. It lasts until objects, meshes or kinds of material change."""

import ctypes
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from volumes.arrays import Bools, Ints
from volumes.frame.shape import LARGE, Shape
from volumes.frame.table import SceneTable
from volumes.gl.api import GL
from volumes.gl.buffers import Buffer, VertexArray, vertex_runs
from volumes.gl.device import Device

SLOT = 7  # the attribute, as in place.glsl, that says which of the batch's instances a vertex belongs to


class Indices(NamedTuple):
    """Some of a batch's triangles, from `first` to `stop` in a buffer of their corners."""

    buffer: Buffer
    first: int
    stop: int


class Selection(NamedTuple):
    """Some rows. `indices` may hold their triangles that are needed, by the `first` of each `Draw`."""

    rows: Bools
    indices: dict[int, Indices]


class Batch:
    """Vertices that one call can draw: many small meshes merged, or one mesh for all its instances.

    It has `counts[i]` instances of each of `shapes`, numbered in order. Moving them changes nothing here.
    """

    def __init__(self, device: Device, shapes: Sequence[Shape], counts: Sequence[int]) -> None:
        self._device, self.shape = device, shapes[0]
        repeated = (shape for shape, count in zip(shapes, counts, strict=True) for _ in range(count))
        self._merged = list(repeated) if len(set(shapes)) > 1 else []
        self._attached: Buffer | None = None

    def draw(self, chosen: Bools, chunks: Ints | None = None, indices: Indices | None = None) -> int:
        """Draws the `chosen` instances, some `chunks` of a lone one, or only these `indices`.

        Returns the count of triangles.
        """
        self._array.bind()
        if not self._merged:
            self._attach_slots(chosen)
        if indices:
            return self._draw_only(indices)
        if self._merged:
            return self._draw_runs(*vertex_runs(self._triangle_starts, chosen))
        if chunks is not None:
            starts = 3 * self.shape.chunks.starts
            return self._draw_runs(starts[chunks], starts[chunks + 1] - starts[chunks])
        count = int(np.count_nonzero(chosen))
        GL.glDrawElementsInstanced(GL.GL_TRIANGLES, self.shape.indices.size, GL.GL_UNSIGNED_INT, None, count)
        return self._device.drew(count * len(self.shape.indices))

    def has_own_indices(self, rows: Ints) -> bool:
        """Whether each of its instances has triangles that no other shares."""
        return bool(self._merged) or len(rows) == 1

    def indices_of(self, slot: int) -> Ints:
        """The triangles of one instance, if it `has_own_indices`."""
        return self._merged[slot].indices + self._vertex_starts[slot] if self._merged else self.shape.indices

    def _attach_slots(self, chosen: Bools) -> None:
        slots = self._device.keep(
            ("slots", chosen.tobytes()),
            lambda: Buffer(self._device, np.flatnonzero(chosen).astype(np.float32)),
        )
        if slots is not self._attached:
            self._array.attach(slots, {SLOT: 1}, per_instance=True)
            self._attached = slots

    def _draw_runs(self, firsts: Ints, counts: Ints) -> int:
        if len(counts):
            offsets = (ctypes.c_void_p * len(firsts))(*(4 * firsts).tolist())
            GL.glMultiDrawElements(GL.GL_TRIANGLES, counts, GL.GL_UNSIGNED_INT, offsets, len(counts))
        return self._device.drew(int(counts.sum()) // 3)

    def _draw_only(self, indices: Indices) -> int:
        GL.glBindBuffer(GL.GL_ELEMENT_ARRAY_BUFFER, indices.buffer.name)
        count = indices.stop - indices.first
        GL.glDrawElements(GL.GL_TRIANGLES, 3 * count, GL.GL_UNSIGNED_INT, ctypes.c_void_p(12 * indices.first))
        GL.glBindBuffer(GL.GL_ELEMENT_ARRAY_BUFFER, self._indices.name)
        return count

    @cached_property
    def _triangle_starts(self) -> Ints:
        return np.cumsum([0, *(len(shape.indices) for shape in self._merged)])

    @cached_property
    def _vertex_starts(self) -> Ints:
        return np.cumsum([0, *(len(shape.drawn) for shape in self._merged)], dtype=np.uint32)

    @cached_property
    def _indices(self) -> Buffer:
        return Buffer(self._device, np.concatenate([*map(self.indices_of, range(len(self._merged) or 1))]))

    @cached_property
    def _array(self) -> VertexArray:
        device, array, vertices = self._device, VertexArray(self._device), self.shape.drawn
        if self._merged:
            vertices = np.concatenate([shape.drawn for shape in self._merged])
            slots = np.arange(len(self._merged), dtype=np.float32).repeat(np.diff(self._vertex_starts))
            array.attach(Buffer(device, slots), {SLOT: 1})
        array.attach(Buffer(device, vertices), self.shape.widths)
        array.attach_indices(self._indices)
        return array


class Draw(NamedTuple):
    batch: Batch
    rows: Ints  # one for each instance of the batch
    first: int  # where they start in `DrawList.order`


class DrawList:
    """Rows that share a shader and textures share a batch. Without `merging`, each object has its own."""

    def __init__(self, table: SceneTable, earlier: "DrawList | None", *, merging: bool) -> None:
        shapes, counts, materials = table.shapes, table.counts, table.material_table
        kinds = [
            (shape, materials.variants[m]) for shape, m in zip(shapes, table.entry_materials, strict=True)
        ]
        triangles: Counter[Hashable] = Counter()
        for kind, count in zip(kinds, counts, strict=True):
            triangles[kind] += count * len(kind[0].faces)

        groups: dict[Hashable, list[int]] = defaultdict(list)
        is_mirror = [material in materials.mirrors for material in table.entry_materials]
        for entry, (shape, variant) in enumerate(kinds):
            if is_mirror[entry] or not merging:
                groups[entry].append(entry)
            else:  # merging copies a mesh for each instance, which only a small one is worth
                groups[shape if triangles[shape, variant] >= LARGE else shape.variant, variant].append(entry)

        group_of_entry = np.zeros(len(shapes), np.int64)
        for number, entries in enumerate(groups.values()):
            group_of_entry[entries] = number
        self.order: Ints = np.argsort(group_of_entry[table.entry_of], kind="stable")
        self.places: Ints = np.argsort(self.order)  # of each row, in that order
        self.triangle_counts = np.array([len(shape.faces) for shape in shapes], int)[table.entry_of]
        signs = [shape.source.caster.solid_sign for shape in shapes]
        self.solid_signs = np.array(signs, np.int8)[table.entry_of]

        self._batches: dict[Hashable, Batch] = {}
        self._draws: list[Draw] = []
        uploaded, first = earlier._batches if earlier else {}, 0
        for entries in groups.values():
            members = tuple(shapes[entry] for entry in entries)
            instances = tuple(counts[entry] for entry in entries)
            key = members[0] if len(set(members)) == 1 else (members, instances)
            batch = self._batches.get(key) or uploaded.get(key) or Batch(table.device, members, instances)
            self._batches[key] = batch
            # Each instance of a mirror shows its own surroundings, so it is drawn by itself.
            for count in [1] * sum(instances) if is_mirror[entries[0]] else [sum(instances)]:
                self._draws.append(Draw(batch, self.order[first : first + count], first))
                first += count
        self._draw_of = np.arange(len(self._draws)).repeat([len(draw.rows) for draw in self._draws])[
            self.places
        ]

    def draws(self, rows: Bools) -> Iterator[Draw]:
        """The draws that hold any of these rows."""
        return (self._draws[number] for number in np.flatnonzero(np.bincount(self._draw_of[rows])))


def draw_list_of(table: SceneTable, *, merging: bool) -> DrawList:
    key, variants = ("draw list", table.key), table.material_table.variants
    return table.device.keep(
        key,
        lambda: DrawList(table, table.device.kept(key), merging=merging),
        stamp=(table.shapes, table.counts, [variants[number] for number in table.entry_materials], merging),
    )
