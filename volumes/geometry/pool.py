"""The arrays of many meshes, laid end to end, so that one kernel call can work on all of them."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from volumes.arrays import Ints
from volumes.compiling import inlined


class Poolable(Protocol):
    @property
    def record(self) -> tuple[NDArray[Any], ...]: ...


class Pool:
    """Array k of item i is `arrays[k][starts[i, k]:starts[i + 1, k]]`.

    Items are only ever added, so editing one mesh does not copy all the others.
    """

    def __init__(self) -> None:
        self.arrays: tuple[NDArray[Any], ...] = ()
        self.starts: Ints = np.zeros((1, 0), np.int64)
        self._numbers: dict[Poolable, int] = {}

    def numbers(self, items: Sequence[Poolable]) -> Ints:
        return np.array([self._numbers[item] for item in items], np.int64)

    def holding(self, items: Sequence[Poolable]) -> "Pool":
        """This pool with `items` added, or a new one if most of this one is no longer in use."""
        wanted = dict.fromkeys(items)
        sizes = np.diff(self.starts.sum(axis=1))
        in_use = sizes[self.numbers([item for item in wanted if item in self._numbers])].sum()
        pool = self if 2 * in_use >= sizes.sum() else Pool()
        if new := [item for item in wanted if item not in pool._numbers]:
            pool._add(new)
        return pool

    def _add(self, items: list[Poolable]) -> None:
        records = [item.record for item in items]
        if not self.arrays:
            self.arrays = tuple(np.empty_like(array[:0]) for array in records[0])
            self.starts = np.zeros((1, len(self.arrays)), np.int64)
        used = self.starts[-1]
        ends = used + np.cumsum([list(map(len, record)) for record in records], axis=0)
        arrays = []
        for array, start, end, *parts in zip(self.arrays, used, ends[-1], *records, strict=True):
            if end > len(array):  # with room for more
                array = np.concatenate([array[:start], np.empty((end, *array.shape[1:]), array.dtype)])
            np.concatenate(parts, out=array[start:end])
            arrays.append(array)
        self._numbers |= {item: number for number, item in enumerate(items, len(self._numbers))}
        self.arrays, self.starts = tuple(arrays), np.vstack([self.starts, ends])


@inlined
def part(array: Any, starts: Any, item: int, k: int) -> Any:
    """One item's share of a pool's array number `k`."""
    return array[starts[item, k] : starts[item + 1, k]]
