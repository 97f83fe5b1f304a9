"""From the text of a field to its value.

A type is one of `WIDTHS`, "bool", "string" or "image". With an "s" on the end, it is a list of those.
"""

import math
import re
from typing import Any

import numpy as np

from volumes import limits
from volumes.arrays import Floats, Pixels
from volumes.errors import InputError

# How many numbers make one value. An amount is never negative; a fraction runs from 0 to 1.
WIDTHS = {
    "int": 1, "float": 1, "amount": 1, "fraction": 1, "angle": 1,
    "vec2": 2, "vec3": 3, "color": 3, "vec4": 4, "rgba": 4, "rotation": 4, "matrix": 16,
}  # fmt: skip
_CEILINGS = {"amount": math.inf, "fraction": 1, "color": 1, "rgba": 1}
_QUOTED = re.compile(r'"((?:[^"\\]++|\\.)*+)"?', re.DOTALL)


def parse_value(kind: str, text: str, radians_per_unit: float = 1) -> Any:
    single = kind.removesuffix("s")
    many = single != kind
    if single == "string":
        return _strings(text) if many else _strings(text)[0] if _QUOTED.fullmatch(text) else text
    if single == "image":
        return _image(_numbers(text))
    values = _booleans(text) if single == "bool" else _measures(single, _numbers(text), radians_per_unit)
    if many:
        return values
    if len(values) != 1:
        raise InputError(f"needs one value, not {len(values):,}")
    return values[0] if values.ndim > 1 else values[0].item()


def clamped(kind: str, value: Any) -> Any:
    """`value` within the range of its type. Exporters write values out of range, and browsers accept them."""
    return np.clip(value, 0, _CEILINGS[kind]) if kind in _CEILINGS else value


def _strings(text: str) -> list[str]:
    if '"' not in text:  # XML as people write it: url='wood.png'
        return [text.strip()] if text.strip() else []
    return [re.sub(r'\\(["\\])', r"\1", inside) for inside in _QUOTED.findall(text)]


def _booleans(text: str) -> Any:
    words = text.lower().replace(",", " ").split()
    if not set(words) <= {"true", "false"}:
        raise InputError(f"must be true or false, not {text!r:.30}")
    return np.array([word == "true" for word in words])


def _numbers(text: str) -> Floats:
    words = text.replace(",", " ").split()
    try:
        numbers = np.array(words, dtype=np.float64)
    except ValueError:
        numbers = np.array([_number(word) for word in words])
    usable = np.abs(numbers) <= np.finfo(np.float32).max
    if not usable.all():
        raise InputError(f"holds {words[usable.argmin()]!r:.30}, which is not a finite number")
    return numbers


def _number(word: str) -> float:
    try:
        return float.fromhex(word) if "0x" in word.lower() else float(word)
    except (ValueError, OverflowError):
        raise InputError(f"holds {word!r:.30}, which is not a number") from None


def _measures(kind: str, numbers: Floats, radians_per_unit: float) -> Any:
    width = WIDTHS[kind]
    if len(numbers) % width:
        raise InputError(f"needs numbers in groups of {width}, but has {len(numbers):,}")
    if kind == "int":
        if (numbers % 1).any() or (np.abs(numbers) >= 2**32).any():
            raise InputError("must hold whole numbers of 32 bits")
        return numbers.astype(np.int64)
    if kind in ("angle", "rotation"):
        numbers[width - 1 :: width] *= radians_per_unit
    return clamped(kind, numbers.reshape(-1, width) if width > 1 else numbers)


def _image(numbers: Floats) -> Pixels:
    """Width, height and channels, then one packed number for each pixel, from the lower left."""
    whole = _measures("int", numbers, 1)
    if len(whole) < 3 or whole[:3].min() < 0 or whole[2] > 4:
        raise InputError("must start with a width, a height and up to 4 channels")
    width, height, channels = whole[:3].tolist()
    limits.check(max(width, height), limits.IMAGE_SIDE, "pixels a side")
    if len(whole) - 3 != width * height:
        raise InputError(f"needs {width * height:,} pixels, but has {len(whole) - 3:,}")
    pixels: Pixels = (whole[3:, None] >> 8 * np.arange(channels)[::-1]).astype(np.uint8)
    return pixels.reshape(height, width, channels)[::-1]
