"""Reading the values of flags. It needs no graphics driver, so every command can use it."""

import json
import re
from contextlib import suppress
from typing import Any

from volumes import limits
from volumes.errors import InputError


def size_of(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"([1-9]\d{0,9})[xX]([1-9]\d{0,9})", text.strip())
    if not match:
        raise InputError(f"--size must be a width and a height such as 640x480, not {text!r:.40}")
    width, height = int(match[1]), int(match[2])
    limits.check(max(width, height), limits.IMAGE_SIDE, "pixels a side for --size")
    return width, height


def numbers_of(text: str, flag: str, example: str, what: str) -> tuple[float, ...]:
    """As many as the `example` has. They are parted by commas, or by an x if the example is."""
    separator = "[,xX]" if "x" in example else ","
    words = re.split(separator, text.strip("()[] "))
    with suppress(ValueError):
        if len(words) == len(re.split(separator, example)):
            return tuple(map(float, words))
    raise InputError(f"{flag} must be {what} such as {example}, not {text!r:.40}")


def vector_of(text: str, flag: str) -> tuple[float, ...]:
    return numbers_of(text, flag, "1,2.5,-3", "three numbers")


def settings_of(texts: list[str]) -> dict[str, Any]:
    """Reads NAME=VALUE texts. A value is a number, true, false, none, a list such as 10,50,800, or a word."""
    settings = {}
    for text in texts:
        name, equals, value = text.partition("=")
        if not equals:
            raise InputError(f"--set takes NAME=VALUE, not {text!r:.40}")
        items = [value_of(item.strip()) for item in value.split(",") if item]
        settings[name.replace("-", "_")] = items[0] if len(items) == 1 and "," not in value else tuple(items)
    return settings


def fields_of(text: str, flag: str, example: str) -> dict[str, Any]:
    """Settings with colons between them, as in eye=1,2,3:fov=30."""
    if not all("=" in each for each in text.split(":")):
        raise InputError(f"{flag} takes {example}, not {text!r:.40}")
    return settings_of(text.split(":"))


def value_of(text: str) -> Any:
    try:
        return float(text) if "." in text else json.loads(text.lower().replace("none", "null"))
    except ValueError:
        return text
