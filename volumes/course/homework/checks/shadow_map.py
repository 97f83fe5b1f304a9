"""Exercises 7 and 12: a shadow-map lookup, in Python and in GLSL, tried on grids of points."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from PIL.Image import Image

from volumes.arrays import Bools, Floats
from volumes.course.homework import drawing
from volumes.course.homework.drawing import INK, LIT, PAPER, UNLIT, WRONG, Diagram
from volumes.course.homework.student import Mistake, Student, booleans, numbers
from volumes.geometry.transforms import looking_along

_POINTS = 40  # a side
_FIRST_SIZE = 16
_BLOCK = np.array([(-0.9, 0, -0.7), (-0.2, 1.2, 0.2)])
_ROUNDING = 1e-5  # a point this close to a tie is not judged, so that an answer in float32 passes
_CLOSE = 0.01  # for a share of light

_CAUSES = {
    "fixed size": f"The map does not always have {_FIRST_SIZE} texels a side. Ask it for its size.",
    "no bias": "This is acne: the floor shadows itself, because the bias is not used.",
    "bias reversed": "The bias has the wrong sign, so the floor shadows itself.",
    "half bias": "The bias is used on depths from -1 to 1, where it does half as much.",
    "no divide": "Divide by W. For a sun W is 1, but for a spot light it is not.",
    "depth range": "Z/W runs from -1 to 1, but the map's depths run from 0 to 1.",
    "swapped": "Rows and columns are swapped. Y gives the row, and X the column.",
    "flipped": "The map is read upside down. Row 0 begins at Y/W = -1.",
    "transposed": "The matrix is transposed. It goes on the left of the point.",
    "size - 1": "The wrong texel is read. Multiply by the map's size, not by size - 1.",
}
_HARD_CAUSES = {
    "opposite": "Every answer is the wrong way round. Return True for shadow.",
    "half a texel": "The wrong texel is read. Texel i covers i to i + 1, so round down.",
}
_SMOOTH_CAUSES = {
    "opposite": "Every answer is the wrong way round. Return 1 where it is lit.",
    "half a texel": "The shadow is half a texel off. The centre of texel i is at i + 0.5.",
    "square": "This map has more rows than columns. Scale each axis by its own size.",
    "one texel": "You read only one texel. Blend the results of four.",
    "equal weights": "The four results count equally. Weigh them by s and t.",
    "weights swapped": "The weights s and t are swapped. s goes with the columns.",
    "depths blended": "You blend the depths, and then compare. Compare each texel first.",
}


@dataclass(frozen=True)
class _Trial:
    """A block on a floor. A `rough` map holds random depths instead, so that each texel matters."""

    name: str
    spot: bool
    bias: float
    size: int = _FIRST_SIZE
    light: tuple[float, float, float] = (-3.1, 4.0, -1.3)
    planes: tuple[float, float] = (2, 8)
    zoom: float = 1
    reach: float = 1.4  # from the middle of the grid to its sides
    height: float = 0
    slope: float = 0
    rough: bool = False
    more_rows: int = 0  # than columns, in a rough map

    @cached_property
    def points(self) -> Floats:
        steps = ((np.arange(_POINTS) + 0.5) / _POINTS * 2 - 1) * self.reach
        return np.array([(x, self.height + self.slope * (x + z / 3), z) for z in steps for x in steps])

    @cached_property
    def matrix(self) -> Floats:
        view, (near, far) = np.eye(4), self.planes
        view[:3, :3] = looking_along(-np.array(self.light))
        view[:3, 3] = -view[:3, :3] @ self.light
        a, b = -(far + near) / (far - near), -2 / (far - near)
        perspective = [(2.3, 0, 0, 0), (0, 2.3, 0, 0), (0, 0, a, b * far * near), (0, 0, -1, 0)]
        parallel = [(0.47, 0, 0, 0), (0, 0.47, 0, 0), (0, 0, b, a), (0, 0, 0, 1)]
        projection = np.array(perspective if self.spot else parallel)
        projection[:2] *= self.zoom
        if self.rough:  # a box that is not square, and is turned about its axis
            projection[:2] = [(0.8, 0.6), (-0.78, 1.04)] @ projection[:2]
        return np.asarray(projection @ view)

    @cached_property
    def depth_map(self) -> Floats:
        if self.rough:
            return np.random.default_rng(self.size).uniform(0, 1, (self.size + self.more_rows, self.size))
        # Cast a ray through the centre of each texel, from the near plane (t = 0) to the far plane (t = 1).
        centres = (np.arange(self.size) + 0.5) / self.size * 2 - 1
        clip = np.array([[(x, y, z, 1) for y in centres for x in centres] for z in (-1, 1)])
        ends = clip @ np.linalg.inv(self.matrix).T
        start, end = ends[..., :3] / ends[..., 3:]
        ray = end - start
        slabs = (_BLOCK[:, None] - start) / ray
        enters, leaves = slabs.min(axis=0).max(axis=1), slabs.max(axis=0).min(axis=1)
        t = np.where(enters < leaves, enters, -start[:, 1] / ray[:, 1]).clip(0, 1)
        clip = np.c_[start + t[:, None] * ray, np.ones(len(t))] @ self.matrix.T
        return np.asarray((clip[:, 2] / clip[:, 3] + 1) / 2).reshape(self.size, self.size)


_rough = partial(_Trial, rough=True, reach=3, slope=0.5)
_TRIALS = [
    _Trial("a block with a sun", False, 0.03),
    _Trial("a block with a spot light", True, 0.02),
    _Trial("a block with a sun and a large bias", False, 0.12),
    _Trial("a map of 41 texels a side", False, 0.02, 41, (2.2, 3.5, 2.9), (1, 11)),
    _Trial("a map of 9 texels a side", True, 0.03, 9, (0.4, 5, -3), (3, 20), zoom=1.3),
    _Trial("a floor that reaches outside the map", False, 0.03, reach=6),
    _Trial("a floor beyond a spot light's far plane", True, 0.02, reach=8, height=-6),
    _Trial("a ceiling behind a spot light", True, 0.02, reach=8, height=6),
    _rough("a slope under a rough map, with no bias", False, 0, 6, (1, 4, 0.5), (1, 7)),
    _rough("a slope under a large, rough map", True, 0.001, 300, (-1, 3, 2), (1.5, 5), zoom=0.6),
    _rough("a slope that crosses a sun's near and far planes", False, 0.3, 13, (-4, 1, 1), (3, 5)),
    _rough("a slope under a map of one texel", False, 0.05, 1, (3, -2, 1), (2, 5)),
    _rough("a slope close to a spot light", True, 0.01, 23, (0.1, 0.4, 0.2), (0.2, 0.7), reach=0.3),
]


def check_python(student: Student) -> None:
    for trial in _TRIALS:
        calls = _calls(trial, "point")
        said = booleans(student.ask_many(trial.name, "in_shadow", calls), (len(calls),), "one True or False")
        _judge(student, "in_shadow", calls, trial, 1.0 - said, smooth=False)


def check_glsl(student: Student) -> None:
    tall = _rough("a slope under a map that is not square", False, 0.02, 7, more_rows=12)
    for each in *_TRIALS, tall:
        trial = replace(each, bias=2 * each.bias)  # the filter reads texels that are further away
        calls = _calls(trial, "position")
        shares = numbers(student.ask_many(trial.name, "lit_share", calls), (len(calls),), "a share of light")
        _judge(student, "lit_share", calls, trial, shares, smooth=True)


def _calls(trial: _Trial, first: str) -> list[dict[str, Any]]:
    rest = {"light_matrix": trial.matrix, "depth_map": trial.depth_map, "bias": trial.bias}
    return [{first: point} | rest for point in trial.points]


def _judge(
    student: Student, function: str, calls: list[dict[str, Any]], trial: _Trial, yours: Floats, smooth: bool
) -> None:
    expected, seen = _lookup(trial, smooth)
    nudged = [_lookup(trial, smooth, nudge=nudge)[0] for nudge in (-_ROUNDING, _ROUNDING)]
    judged = (abs(nudged - expected) < _CLOSE / 2).all(axis=0)
    if not (wrong := judged & (abs(yours - expected) > _CLOSE)).any():
        return
    student.ask(trial.name, function, **calls[wrong.argmax()])  # so that the report shows this call

    def explains(slip: str) -> bool:
        guess, inside = _lookup(trial, smooth, slip)
        same = (abs(guess - yours) <= _CLOSE) | ~judged
        return bool(same.all() or (same[inside].all() and (guess[inside] < 1).any()))

    from_middle = abs(_divided(trial, trial.matrix)[wrong, :2]).max(axis=1)
    if not seen[wrong].any():
        cause = "They are outside what the light sees. Check that X/W, Y/W and Z/W are between -1 and 1."
    elif smooth and (from_middle > 1 - 1 / trial.size).all():
        cause = "They are at the map's edge. Round down with floor, and clamp each texel to the map."
    else:
        causes = (_SMOOTH_CAUSES if smooth else _HARD_CAUSES) | _CAUSES
        symptom = _symptom((yours - expected)[wrong])
        cause = next((text for slip, text in causes.items() if explains(slip)), symptom)
        if (yours == 1).all():  # many mistakes look like this
            cause = f"Nothing is in shadow. One thing to check: {cause}"
    message = f"{wrong.sum()} of {len(wrong)} points are wrong. {cause}"
    raise Mistake(message, partial(_draw, trial, yours, expected, wrong))


def _divided(trial: _Trial, matrix: Floats, divide: bool = True) -> Floats:
    clip = np.c_[trial.points, np.ones(len(trial.points))] @ matrix.T
    return np.asarray(clip[:, :3] / (clip[:, 3:] if divide else 1))


def _lookup(trial: _Trial, smooth: bool, slip: str = "", nudge: float = 0) -> tuple[Floats, Bools]:
    """Each point's share of light, and whether the light sees it. `slip` is a mistake to make on purpose."""
    matrix = trial.matrix.T if slip == "transposed" else trial.matrix
    x, y, z = _divided(trial, matrix, slip != "no divide").T + nudge
    seen = np.abs([x, y, z]).max(axis=0) < 1
    depth = z if slip == "depth range" else (z + 1) / 2
    depth = depth - trial.bias * {"no bias": 0, "bias reversed": -1, "half bias": 0.5}.get(slip, 1)
    across = (np.array({"swapped": (x, y), "flipped": (-y, x)}.get(slip, (y, x))) + 1) / 2
    shape = np.c_[[*trial.depth_map.shape]]
    size = {"size - 1": shape - 1, "fixed size": _FIRST_SIZE, "square": trial.size}.get(slip, shape)
    place = across * size + 0.5 * (slip == "half a texel")

    def stored(texels: Floats) -> Floats:
        rows, columns = np.floor(texels).clip(0, shape - 1).astype(int)
        return np.asarray(trial.depth_map[rows, columns])

    if smooth and slip != "one texel":
        t, s = (place - 0.5) % 1
        t, s = {"equal weights": (0.5 + 0 * t, 0.5 + 0 * s), "weights swapped": (s, t)}.get(slip, (t, s))
        weights = np.array([(1 - s) * (1 - t), s * (1 - t), (1 - s) * t, s * t])
        depths = np.array([stored(place + np.c_[[up, right]] - 0.5) for up in (0, 1) for right in (0, 1)])
        shares = (weights * (depth <= depths)).sum(axis=0)
        if slip == "depths blended":
            shares = depth <= (weights * depths).sum(axis=0)
    else:
        shares = depth <= stored(place)
    return np.where(seen, 1.0 - shares if slip == "opposite" else shares, 1.0), seen


def _symptom(too_much_light: Floats) -> str:
    if (too_much_light > 0).all():
        return "Part of the shadow is missing. Is your bias larger than the one given?"
    if (too_much_light < 0).all():
        return "There is too much shadow. Is your bias smaller than the one given?"
    return "The shadow is in the wrong place. Check how you find the texel."


def _draw(trial: _Trial, yours: Floats, expected: Floats, wrong: Bools) -> Image:
    panels = Diagram("Yours, seen from above"), Diagram("Expected")
    cell, corner, square = 9, np.array([45, 40]), np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    footprint = _BLOCK[0, ::2] + square * np.ptp(_BLOCK[:, ::2], axis=0)
    outline = corner + (footprint / trial.reach + 1) / 2 * _POINTS * cell
    for panel, shares in zip(panels, (yours, expected), strict=True):
        for index, share in enumerate(shares.clip(0, 1)):
            cell_corner = corner + cell * np.array(divmod(index, _POINTS)[::-1])
            panel.polygon(cell_corner + cell * square, LIT)
            panel.polygon(cell_corner + cell * square, UNLIT, 1 - share)
            if wrong[index] and shares is yours:
                panel.polygon(cell_corner + 3 + 2.5 * square, WRONG)
        if not trial.rough:
            panel.line([*outline, outline[0]], INK, 2)
    key = {"lit": LIT, "in shadow": UNLIT, "wrong": WRONG}
    return drawing.side_by_side(panels, key if trial.rough else key | {"the block is outlined": PAPER})
