"""The arrays of many meshes, laid end to end, so that one kernel call can work on all of them."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Generic, NamedTuple, Protocol, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from volumes.arrays import Ints
from volumes.compiling import inlined

Record = TypeVar("Record")


class Ragged(NamedTuple):
    """A list of arrays. Array i is `values[starts[i]:starts[i + 1]]`."""

    values: NDArray[Any]
    starts: Ints

    def sizes(self, items: Ints) -> Ints:
        sizes: Ints = self.starts[items + 1] - self.starts[items]
        return sizes

    def extended(self, arrays: Sequence[NDArray[Any]]) -> "Ragged":
        used, values = self.starts[-1], self.values
        starts = np.append(self.starts, used + np.cumsum(list(map(len, arrays))))
        if starts[-1] > len(values):  # with room for more
            values = np.empty((used + starts[-1], *values.shape[1:]), values.dtype)
            values[:used] = self.values[:used]
        np.concatenate(arrays, out=values[used : starts[-1]])
        return Ragged(values, starts)


def ragged(values: NDArray[Any], sizes: Sequence[int] | Ints) -> Ragged:
    starts = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=starts[1:])
    return Ragged(values, starts)


@inlined
def part(arrays: Ragged, item: int) -> NDArray[Any]:
    return arrays.values[arrays.starts[item] : arrays.starts[item + 1]]


class Poolable(Protocol):
    @property
    def arrays(self) -> Mapping[str, NDArray[Any]]: ...


class Pool(Generic[Record]):
    """`arrays` is a `record` with one `Ragged` for each of the items' named arrays.

    Items are only ever added, so editing one mesh does not copy all the others.
    """

    arrays: Record

    def __init__(self, record: Callable[..., Record]) -> None:
        self._record = record
        self._fields: dict[str, Ragged] = {}
        self._numbers: dict[Poolable, int] = {}
        self._sizes: list[int] = []

    def numbers(self, items: Sequence[Poolable]) -> Ints:
        return np.array([self._numbers[item] for item in items], np.int64)

    def holding(self, items: Sequence[Poolable]) -> Self:
        """This pool with `items` added, or a new one if most of this one is no longer in use."""
        wanted = dict.fromkeys(items)
        in_use = sum(self._sizes[self._numbers[item]] for item in wanted if item in self._numbers)
        pool = self if 2 * in_use >= sum(self._sizes) else type(self)(self._record)
        if new := [item for item in wanted if item not in pool._numbers]:
            pool._add(new)
        return pool

    def _add(self, items: list[Poolable]) -> None:
        records = [item.arrays for item in items]
        before = self._fields or {name: ragged(array[:0].copy(), []) for name, array in records[0].items()}
        self._fields = {name: old.extended([own[name] for own in records]) for name, old in before.items()}
        self._sizes += [sum(map(len, own.values())) for own in records]
        self._numbers |= {item: number for number, item in enumerate(items, len(self._numbers))}
        self.arrays = self._record(**self._fields)
