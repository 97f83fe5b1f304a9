"""Exercise 7: a shadow-map lookup, tried on a grid of points around a block that stands on a floor."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from PIL.Image import Image

from volumes.arrays import Bools, Floats
from volumes.course.homework import drawing
from volumes.course.homework.drawing import INK, LIT, PAPER, UNLIT, WRONG, Diagram
from volumes.course.homework.student import Mistake, Student, booleans
from volumes.geometry.transforms import looking_along

_TEXELS, _POINTS = 16, 40  # a side
_BLOCK = np.array([(-0.9, 0, -0.7), (-0.2, 1.2, 0.2)])
_LIGHT = np.array([-3.1, 4.0, -1.3])
_NEAR, _FAR = 2.0, 8.0

_CAUSES = {
    "opposite": "Every answer is the wrong way round. Return True for shadow.",
    "no bias": "This is acne: the floor shadows itself, because the bias is not used.",
    "bias reversed": "The bias has the wrong sign, so the floor shadows itself.",
    "half bias": "The bias is used on depths from -1 to 1, where it does half as much.",
    "no divide": "Divide by W. For a sun W is 1, but for a spot light it is not.",
    "depth range": "Z/W runs from -1 to 1, but the map's depths run from 0 to 1.",
    "swapped": "Rows and columns are swapped. Y gives the row, and X the column.",
    "flipped": "The map is read upside down. Row 0 begins at Y/W = -1.",
    "transposed": "The matrix is transposed. It goes on the left of the point.",
    "rounded": "The wrong texel is read. Texel i covers i to i + 1, so round down.",
    "size - 1": "The wrong texel is read. Multiply by the map's size, not by size - 1.",
}


@dataclass(frozen=True)
class _Trial:
    name: str
    spot: bool
    bias: float
    reach: float = 1.4  # from the middle of the grid to its sides
    height: float = 0


_TRIALS = [
    _Trial("a block with a sun", False, 0.03),
    _Trial("a block with a spot light", True, 0.02),
    _Trial("a block with a sun and a large bias", False, 0.12),
    _Trial("a floor that reaches outside the map", False, 0.03, reach=6),
    _Trial("a floor beyond a spot light's far plane", True, 0.02, reach=8, height=-6),
    _Trial("a ceiling behind a spot light", True, 0.02, reach=8, height=6),
]


def check(student: Student) -> None:
    for trial in _TRIALS:
        steps = ((np.arange(_POINTS) + 0.5) / _POINTS * 2 - 1) * trial.reach
        points = np.array([(x, trial.height, z) for z in steps for x in steps])
        matrix = _matrix(trial.spot)
        arguments: dict[str, Any] = {
            "light_matrix": matrix,
            "depth_map": _depth_map(matrix),
            "bias": trial.bias,
        }
        said = student.ask_many(trial.name, "in_shadow", [{"point": point} | arguments for point in points])
        yours = booleans(said, (len(points),), "one True or False")
        expected, seen = _lookup(points, **arguments)
        if not len(wrong := np.flatnonzero(yours != expected)):
            continue
        student.ask(trial.name, "in_shadow", point=points[wrong[0]], **arguments)  # the report shows this
        if not seen[wrong].any():
            cause = "They are outside what the light sees. Check that X/W, Y/W and Z/W are between -1 and 1."
        else:
            guesses = (text for slip, text in _CAUSES.items() if _explains(yours, points, arguments, slip))
            cause = next(guesses, _symptom(yours, expected))
            if not yours.any():  # many mistakes look like this
                cause = f"Nothing is in shadow. One thing to check: {cause}"
        message = f"{len(wrong)} of {len(points)} points are wrong. {cause}"
        raise Mistake(message, partial(_draw, trial, yours, expected))


def _lookup(
    points: Floats, light_matrix: Floats, depth_map: Floats, bias: float, slip: str = ""
) -> tuple[Bools, Bools]:
    """Which points are in shadow, and which the light sees. `slip` names a mistake to make on purpose."""
    clip = np.c_[points, np.ones(len(points))] @ (light_matrix if slip == "transposed" else light_matrix.T)
    x, y, z = (clip[:, :3] / (1 if slip == "no divide" else clip[:, 3:])).T
    seen = np.abs([x, y, z]).max(axis=0) < 1
    across = (np.array({"swapped": (x, y), "flipped": (-y, x)}.get(slip, (y, x))) + 1) / 2
    texels = across * (_TEXELS - (slip == "size - 1")) + 0.5 * (slip == "rounded")
    row, column = texels.astype(int).clip(0, _TEXELS - 1)
    depth = z if slip == "depth range" else (z + 1) / 2
    bias *= {"no bias": 0, "bias reversed": -1, "half bias": 0.5}.get(slip, 1)
    return seen & ((depth > depth_map[row, column] + bias) != (slip == "opposite")), seen


def _explains(yours: Bools, points: Floats, arguments: dict[str, Any], slip: str) -> bool:
    guess, seen = _lookup(points, **arguments, slip=slip)
    return bool((guess == yours).all() or (seen.any() and (guess == yours)[seen].all() and guess.any()))


def _symptom(yours: Bools, expected: Bools) -> str:
    if not (yours & ~expected).any():
        return "Part of the shadow is missing. Is your bias larger than the one given?"
    if not (expected & ~yours).any():
        return "There is too much shadow. Is your bias smaller than the one given?"
    return "The shadow is in the wrong place. Check how you find the texel."


def _matrix(spot: bool) -> Floats:
    view = np.eye(4)
    view[:3, :3] = looking_along(-_LIGHT)
    view[:3, 3] = -view[:3, :3] @ _LIGHT
    a, b = -(_FAR + _NEAR) / (_FAR - _NEAR), -2 / (_FAR - _NEAR)
    perspective = [(2.3, 0, 0, 0), (0, 2.3, 0, 0), (0, 0, a, b * _FAR * _NEAR), (0, 0, -1, 0)]
    parallel = [(0.47, 0, 0, 0), (0, 0.47, 0, 0), (0, 0, b, a), (0, 0, 0, 1)]
    return np.asarray(np.array(perspective if spot else parallel) @ view)


def _depth_map(matrix: Floats) -> Floats:
    """Casts a ray through the centre of each texel, from the near plane (t = 0) to the far plane (t = 1)."""
    centres = (np.arange(_TEXELS) + 0.5) / _TEXELS * 2 - 1
    ends = (
        np.array([[(x, y, z, 1) for y in centres for x in centres] for z in (-1, 1)])
        @ np.linalg.inv(matrix).T
    )
    start, end = ends[..., :3] / ends[..., 3:]
    ray = end - start
    slabs = (_BLOCK[:, None] - start) / ray
    enters, leaves = slabs.min(axis=0).max(axis=1), slabs.max(axis=0).min(axis=1)
    t = np.where(enters < leaves, enters, -start[:, 1] / ray[:, 1]).clip(0, 1)
    clip = np.c_[start + t[:, None] * ray, np.ones(len(t))] @ matrix.T
    return np.asarray((clip[:, 2] / clip[:, 3] + 1) / 2).reshape(_TEXELS, _TEXELS)


def _draw(trial: _Trial, yours: Bools, expected: Bools) -> Image:
    panels = Diagram("Yours, seen from above"), Diagram("Expected")
    cell, corner, square = 9, np.array([45, 40]), np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    footprint = _BLOCK[0, ::2] + square * np.ptp(_BLOCK[:, ::2], axis=0)
    outline = corner + (footprint / trial.reach + 1) / 2 * _POINTS * cell
    for panel, shadowed in zip(panels, (yours, expected), strict=True):
        for index, dark in enumerate(shadowed):
            cell_corner = corner + cell * np.array(divmod(index, _POINTS)[::-1])
            panel.polygon(cell_corner + cell * square, UNLIT if dark else LIT)
            if dark != expected[index]:
                panel.polygon(cell_corner + 3 + 2.5 * square, WRONG)
        panel.line([*outline, outline[0]], INK, 2)
    key = {
        "lit": LIT,
        "in shadow": UNLIT,
        "wrong": WRONG,
        "the block is outlined; the light is to the left": PAPER,
    }
    return drawing.side_by_side(panels, key)
