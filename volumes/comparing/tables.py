"""A comparison's figures, and how they were taken: as JSON for programs, and as CSV for spreadsheets."""

import csv
import io
import json
import math
import os
import platform
from collections.abc import Mapping
from typing import Any

import numpy as np
from attrs import asdict

from volumes import __version__
from volumes.comparing.candidates import typed
from volumes.comparing.results import Measurements, Result
from volumes.errors import printable

MOST_NUMBERS = 64  # of an array that is written out
FORMULA_SIGNS = "=", "+", "-", "@"


def json_text(measurements: Measurements) -> str:
    results, first = measurements.results, measurements.frames[0]
    report = {
        "title": measurements.title,
        "size": measurements.size,
        "time": measurements.time,
        "techniques": [_figures(result) | {"options": result.options} for result in results],
        "driver": measurements.driver,
        "machine": machine(),
        "camera": _fields(first.camera),
        "lights": [{"kind": type(light).__name__, **_fields(light)} for light in first.lights],
        "swept": _swept_names(measurements),
        "frames": [{"time": shot.time, "camera": _fields(shot.camera)} for shot in measurements.frames],
        "by_frame": {result.name: result.by_frame for result in results},
    }
    return json.dumps(_plain(report), indent=2) + "\n"


def csv_text(measurements: Measurements) -> str:
    """A row for each technique. Each says how it was measured, so that rows of many files can be joined."""
    shared = {
        "title": measurements.title,
        "width": measurements.size[0],
        "height": measurements.size[1],
        "time": measurements.time,
        "frames": len(measurements.frames),
        "camera": settings_text(_fields(measurements.frames[0].camera)),
        "driver": f"{measurements.driver['name']}, OpenGL {measurements.driver['version']}",
    }
    rows = [_figures(result) | {"options": settings_text(result.options)} for result in measurements.results]
    taken = {*rows[0], *shared}
    for name in _swept_names(measurements):
        for row, result in zip(rows, measurements.results, strict=True):
            row[f"options.{name}" if name in taken else name] = _plain(result.options.get(name, ""))
    writer = csv.writer(text := io.StringIO(), quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerow([*rows[0], *shared])
    writer.writerows(map(_cell, (row | shared).values()) for row in rows)
    return text.getvalue()


def machine() -> dict[str, Any]:
    return {
        "volumes": __version__,
        "python": platform.python_version(),
        "system": f"{platform.system()} {platform.machine()}",
        "cores": os.cpu_count(),
    }


def settings_text(settings: Mapping[str, object]) -> str:
    """Such as size=64:filter=pcf, as the command line takes them."""
    return ":".join(f"{name}={typed(_plain(value))}" for name, value in settings.items())


def _figures(result: Result) -> dict[str, Any]:
    figures = asdict(result, filter=lambda field, value: field.repr is True and value is not None)
    return figures | {"off": result.off}


def _fields(thing: Any) -> dict[str, Any]:
    """Of a camera or a light."""
    return asdict(thing, recurse=False, filter=lambda field, _: field.repr is True)


def _swept_names(measurements: Measurements) -> list[str]:
    return list({name: None for result in measurements.results for name in result.swept})


def _plain(value: Any) -> Any:
    """What JSON can hold. Anything else, such as a function or a texture, is only named."""
    if isinstance(value, np.generic | np.ndarray) and value.size <= MOST_NUMBERS:
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _plain(each) for key, each in value.items()}
    if isinstance(value, tuple | list):
        return list(map(_plain, value))
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    if isinstance(value, str | int | None):
        return value
    return getattr(value, "__name__", type(value).__name__)


def _cell(value: object) -> object:
    """A spreadsheet would run text that starts like a formula. An apostrophe keeps it text."""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return value
    text = printable(typed(value))
    return "'" + text if text.lstrip().startswith(FORMULA_SIGNS) else text
