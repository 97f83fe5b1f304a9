"""The kinds of mistake, and reading what a student's function returned as arrays."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from PIL.Image import Image

from volumes.arrays import Bools, Floats, Ints

Place: TypeAlias = tuple[str, int | None]  # a file's name, and a line in it


class Mistake(Exception):
    """A wrong answer. `draw` makes a picture of it."""

    status = "wrong"

    def __init__(
        self, message: str, draw: Callable[[], Image] | None = None, place: Place | None = None
    ) -> None:
        super().__init__(message)
        self.draw, self.place = draw, place


class Crash(Mistake):
    """The code gave no answer."""

    status = "error"


class Unwritten(Mistake):
    status = "todo"


def numbers(value: Any, shape: tuple[int | None, ...], wanted: str) -> Floats:
    """`value` with this `shape`, in which None stands for any length. `wanted` describes it in words."""
    try:
        array = np.array(value)
    except ValueError:
        raise Mistake(f"Expected {wanted}, but the parts of the answer have different lengths.") from None
    if array.dtype.kind not in "biuf":
        raise Mistake(f"Expected {wanted}, but the answer holds something that is not a number.")
    if array.shape == (0,) and shape[:1] == (None,):
        array = array.reshape(0, shape[1] or 0)
    if array.ndim != len(shape) or any(a not in (None, b) for a, b in zip(shape, array.shape, strict=True)):
        fault = f"has the shape {array.shape}" if array.ndim else "is a single value"
        raise Mistake(f"Expected {wanted}, but the answer {fault}.")
    if not np.isfinite(array).all():
        raise Mistake(f"Expected {wanted}, but the answer holds infinity or NaN.")
    return array.astype(float)


def booleans(value: Any, shape: tuple[int, ...], wanted: str) -> Bools:
    array = numbers(value, shape, wanted)
    if len(others := array[(array != 0) & (array != 1)]):
        raise Mistake(f"Expected {wanted}, but got the number {others[0]:g}.")
    return array.astype(bool)


def indices(value: Any, width: int, count: int) -> Ints:
    """Edges (`width` 2) or triangles (3), whose vertex numbers must be below `count`."""
    wanted = f"a list of {'edges' if width == 2 else 'triangles'}, with {width} vertex numbers in each"
    array = numbers(value, (None, width), wanted)
    if len(others := array[(array % 1 != 0) | (array < 0) | (array >= count)]):
        raise Mistake(f"There is no vertex {others[0]:g}: the numbers run from 0 to {count - 1}.")
    return array.astype(int)
