"""Checks for arguments, and for attrs fields, which run them again on each assignment.

A converter passes on what it cannot convert, so that the validator, which knows the field's name, refuses it.
Its argument's type is what type checkers allow in the constructor.
"""

import math
from collections.abc import Callable, Iterable
from numbers import Integral, Real
from typing import TYPE_CHECKING, Annotated, Any, Generic, Literal, TypeAlias, TypeVar, get_args, get_origin

import numpy as np

from volumes import limits
from volumes.arrays import Float64s, Floats, FloatsLike, MatrixLike, VectorLike
from volumes.errors import InputError

Item = TypeVar("Item")
Validator: TypeAlias = Callable[[Any, Any, Any], None]
_LAST_ROW = np.array([0.0, 0, 0, 1])

Kept = TypeVar("Kept")
Given = TypeVar("Given")
MYPY = False  # mypy takes this name to be true

if TYPE_CHECKING:

    class Converted(Generic[Kept, Given]):
        """The type of a field with a converter: it is read as `Kept`, and may be assigned a `Given`."""

        def __get__(self, owner: object, kind: object = None) -> Kept: ...

        if MYPY:

            def __set__(self, owner: object, value: Given) -> None: ...

        else:  # Pyright finds `Given` in the converter, and takes this for the type that is read.

            def __set__(self, owner: object, value: Kept) -> None: ...

else:
    Converted = Annotated  # so to a running program, it is just `Kept`

VectorField: TypeAlias = Converted[Float64s, VectorLike]
MatrixField: TypeAlias = Converted[Float64s, MatrixLike]
TripleField: TypeAlias = Converted[tuple[float, float, float], VectorLike]


def floats(value: FloatsLike | None) -> Any:
    try:
        return None if value is None else np.asarray(value, dtype=np.float64)
    except (TypeError, ValueError):
        return value


def vector(value: VectorLike) -> Any:
    return floats(value)


def matrix(value: MatrixLike) -> Any:
    return floats(value)


def triple(value: VectorLike) -> Any:
    items: Any = value
    is_three = type(items) is tuple and len(items) == 3
    if is_three and type(items[0]) is type(items[1]) is type(items[2]) is float:
        return value
    try:
        return tuple(map(float, items))
    except (TypeError, ValueError):
        return value


def finite_array(value: Any, name: str, *shapes: tuple[int | None, ...]) -> Floats:
    """`value` as float64 in one of `shapes`, where None stands for any length."""
    numbers = floats(value)
    if not isinstance(numbers, np.ndarray) or numbers.dtype != np.float64:
        raise InputError(f"{name} must be numbers, not {value!r:.40}")
    if numbers.shape not in shapes and not any(_fits(numbers.shape, shape) for shape in shapes):
        wanted = " or ".join(str(shape).replace("None", "n") for shape in shapes)
        raise InputError(f"{name} must have shape {wanted}, not {numbers.shape}")
    if np.count_nonzero(np.isfinite(numbers)) != numbers.size:
        raise InputError(f"{name} must be finite, but holds NaN or infinity")
    return numbers


def affine(value: Any, name: str, *other_shapes: tuple[int | None, ...]) -> Floats:
    matrices = finite_array(value, name, (4, 4), *other_shapes)
    if np.count_nonzero(abs(matrices[..., 3, :] - _LAST_ROW) > 1e-5):
        advice = "its last column translates, so transpose a column-major matrix"
        raise InputError(f"{name} must end in the row (0, 0, 0, 1): {advice}")
    return matrices


def _fits(shape: tuple[int, ...], pattern: tuple[int | None, ...]) -> bool:
    return len(shape) == len(pattern) and all(p in (None, n) for n, p in zip(shape, pattern, strict=True))


def positive(value: Any, name: str) -> float:
    if (number := float(finite_array(value, name, ()))) <= 0:
        raise InputError(f"{name} must be above 0, not {value}")
    return number


def checked_size(size: Any) -> tuple[int, int]:
    sides = tuple(size) if isinstance(size, Iterable) else ()
    is_whole = all(isinstance(side, Real) and side % 1 == 0 for side in sides)
    if len(sides) != 2 or not is_whole or min(sides) < 1:
        raise InputError(f"size must be two whole numbers above 0, not {size!r:.40}")
    limits.check(int(max(sides)), limits.IMAGE_SIDE, "pixels a side for size")
    return int(sides[0]), int(sides[1])


def list_of(items: Any, kind: type[Item], name: str) -> list[Item]:
    """`items`, each of which must be a `kind`. A list is not copied."""
    if not isinstance(items, Iterable):
        raise InputError(f"{name} must be a list of {kind.__name__}, not one {type(items).__name__}")
    listed = items if isinstance(items, list) else list(items)
    for item in listed:
        if not isinstance(item, kind):
            raise InputError(f"{name} must be a list of {kind.__name__}, but holds a {type(item).__name__}")
    return listed


def requiring(holds: Callable[[Any], object], wanted: str) -> Validator:
    """Refuses a value for which `holds` is false, saying that it must be `wanted`."""

    def validate(owner: Any, field: Any, value: Any) -> None:
        if value is field.default:  # lights are made every frame, mostly of defaults
            return
        try:
            if holds(value):
                return
        except (TypeError, ValueError):
            pass
        shown = value.tolist() if isinstance(value, np.ndarray) and value.size < 5 else value
        raise InputError(f"{type(owner).__name__} {field.name} must be {wanted}, not {shown!r:.40}")

    return validate


def array(*shapes: tuple[int | None, ...]) -> Validator:
    def validate(owner: Any, field: Any, value: Any) -> None:
        finite_array(value, f"{type(owner).__name__} {field.name}", *shapes)

    return validate


def between(least: float, most: float) -> Validator:
    return requiring(lambda value: least <= value <= most, f"from {least:g} to {most:g}")


def positive_up_to(most: float) -> Validator:
    return requiring(lambda value: 0 < value <= most, f"above 0 and at most {most:g}")


def whole(least: int, most: int) -> Validator:
    return requiring(
        lambda value: isinstance(value, Integral) and least <= int(value) <= most,
        f"a whole number from {least} to {most}",
    )


def one_of(*choices: object) -> Validator:
    validate = requiring(lambda value: value in choices, f"one of {', '.join(map(str, choices))}")
    vars(validate)["choices"] = choices  # the viewer shows a button for each
    return validate


def in_literal(owner: Any, field: Any, value: Any) -> None:
    """Checks a field whose type lists its words: a Literal, or a Literal or None."""
    if value is not field.default:
        one_of(*_words(field.type))(owner, field, value)


def _words(kind: Any) -> tuple[object, ...]:
    return get_args(kind) if get_origin(kind) is Literal else (None, *_words(get_args(kind)[0]))


def instance(*kinds: type) -> Validator:
    return requiring(lambda value: isinstance(value, kinds), "a " + " or ".join(k.__name__ for k in kinds))


def _is_vector(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.shape == (3,) and math.isfinite(sum(value.tolist()))


VECTOR = requiring(_is_vector, "three finite numbers")
DIRECTION = requiring(
    lambda value: _is_vector(floats(value)) and any(value), "a non-zero vector of three finite numbers"
)
COLOR = requiring(
    lambda value: len(value) == 3 and min(value) >= 0 and math.isfinite(sum(value)),
    "three numbers, 0 or more",
)
SWITCH = requiring(lambda value: value in (True, False), "true or false")
FRACTION = between(0, 1)
FRACTIONS = requiring(
    lambda rgb: len(rgb) == 3 and all(0 <= share <= 1 for share in rgb), "three numbers from 0 to 1"
)
POSITIVE = requiring(lambda value: 0 < value < math.inf, "a number above 0")
NOT_NEGATIVE = requiring(lambda value: 0 <= value < math.inf, "a number, 0 or more")
DISTANCE = requiring(lambda value: value >= 0, "0 or more, or infinity")
