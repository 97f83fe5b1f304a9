"""Exercises 9 and 10: PCF and the blocker search, which read the same square of taps."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from PIL.Image import Image

from volumes.arrays import Floats, Ints
from volumes.course.homework import drawing
from volumes.course.homework.drawing import INK, LIT, PAPER, UNLIT, WRONG, Diagram
from volumes.course.homework.student import Mistake, Student, first_wrong

_TAP_CAUSES = {
    "swapped": "Rows and columns are swapped. v gives the row, and u the column.",
    "flipped": "The map is read upside down. Row 0 begins at v = 0.",
    "rounded": "The taps are around the wrong texel. Texel i covers i to i + 1, so round down.",
    "size - 1": "The taps are around the wrong texel. Multiply by the map's size, not by size - 1.",
    "short": "The last row and column of taps are missing. range(-r, r) stops before r.",
    "radius 1": "You read 3 by 3 taps, whatever the radius is.",
    "wrapped": "Taps outside the map wrap around to its other side. In Python, index -1 is the last.",
    "skipped": "Taps outside the map are left out. They must read the nearest texel that is inside.",
    "ties": "A texel that holds exactly the point's depth does not block it.",
}
_PCF_CAUSES = {
    "opposite": "That is the share in shadow. Return the share that is lit.",
    "depths blurred": "You take the mean of the depths, and then compare. Compare each tap first.",
    "sum": "That is the number of lit taps. Divide it by the number of taps.",
}
_SEARCH_CAUSES = {
    "all taps": "That is the mean of all the taps. Use only the blockers.",
    "opposite": "Those are the taps behind the point. A blocker's depth is less than the point's.",
    "nearest": "That is the nearest blocker. Take the mean of them all.",
    "sum": "That is the sum of the blockers' depths. Divide it by their number.",
    **{f"none is {n}": f"Where there is no blocker, return `depth` and not {n}." for n in (0, 1, -1)},
    "divided by taps": "Divide by the number of blockers, not by the number of taps.",
}


class _Lookup(NamedTuple):
    depth_map: Floats
    u: float
    v: float
    depth: float
    radius: int

    def texels(self, slip: str = "") -> tuple[Ints, Ints]:
        """The rows and the columns of the taps. `slip` names a mistake to make on purpose."""
        size, radius = len(self.depth_map), 1 if slip == "radius 1" else self.radius
        place = {"swapped": (self.u, self.v), "flipped": (1 - self.v, self.u)}.get(slip, (self.v, self.u))
        middle = np.multiply(place, size - (slip == "size - 1")) + 0.5 * (slip == "rounded")
        steps = np.arange(-radius, max(radius + (slip != "short"), 1 - radius))
        rows, columns = (texels := middle.astype(int)[:, None] + steps).clip(0, size - 1)
        if slip == "wrapped":
            rows, columns = np.minimum(texels, size - 1) % size
        if slip == "skipped":
            rows, columns = np.unique(rows), np.unique(columns)
        return rows, columns

    def taps(self, slip: str = "") -> tuple[Floats, Floats]:
        """The depths of all the taps, and of the blockers among them."""
        taps = self.depth_map[np.ix_(*self.texels(slip))].ravel()
        compare = {"ties": np.less_equal, "opposite": np.greater_equal}.get(slip, np.less)
        return taps, taps[compare(taps, self.depth)]


def _pcf(lookup: _Lookup, slip: str = "") -> float:
    taps, blockers = lookup.taps(slip)
    if slip == "depths blurred":
        return float(taps.mean() >= lookup.depth)
    return (len(taps) - len(blockers)) / (1 if slip == "sum" else len(taps))


def _blocker_depth(lookup: _Lookup, slip: str = "") -> float:
    taps, blockers = lookup.taps(slip)
    if not len(blockers):
        return {"none is 0": 0, "none is 1": 1, "none is -1": -1}.get(slip, lookup.depth)
    slips = {
        "all taps": taps.mean(),
        "nearest": blockers.min(),
        "sum": blockers.sum(),
        "divided by taps": blockers.sum() / len(taps),
    }
    return float(slips.get(slip, blockers.mean()))


def _trials(deepest: float) -> Iterator[tuple[str, list[_Lookup]]]:
    """Each adds one difficulty to those before it. No map has a depth past `deepest`."""
    random = np.random.default_rng(9)

    def lookups(size: int, radius: int, margin: int = 0, scale: float = 1) -> list[_Lookup]:
        depth_map = random.integers(10, 101, (size, size)) / 100 * scale
        places = random.integers(margin, size - margin, (60, 2)) + random.uniform(0.01, 0.99, (60, 2))
        depths = (random.integers(40, 100, 60) + 0.5) / 100 * scale
        return [
            _Lookup(depth_map, u, v, depth, radius)
            for (u, v), depth in zip((places / size).tolist(), depths.tolist(), strict=True)
        ]

    yield "the middle of a map, with radius 1", [each for each in lookups(8, 1, 2) if len(each.taps()[1])]
    yield "the middle of a map, with radius 2", lookups(11, 2, margin=3)
    yield "a single tap", lookups(7, 0)
    yield "the edges of a map", lookups(5, 1)
    yield "a square that is larger than the map", lookups(3, 4)
    yield "a large map, with radius 11", lookups(150, 11, scale=deepest)
    yield "a map of small depths", lookups(13, 3, scale=0.01)
    yield "a point in front of all the taps", [each._replace(depth=0.05) for each in lookups(6, 1)]
    yield "a point behind all the taps", [each._replace(depth=1.0) for each in lookups(6, 2, scale=0.9)]
    level = [each._replace(depth=float(each.taps()[0][4])) for each in lookups(9, 1)]
    yield "a point exactly as deep as its texel", level
    yield "a point just behind its texel", [each._replace(depth=each.depth + 1e-6) for each in level]
    corners = [(0.0, 0.0), (0.0, 0.9999), (0.9999, 0.0), (0.9999, 0.9999)]
    yield "the corners of a map", [each._replace(u=u, v=v) for each in lookups(12, 2)[:4] for u, v in corners]


def check_pcf(student: Student) -> None:
    _check(student, "pcf", _pcf, _PCF_CAUSES, deepest=1)


def check_blocker_search(student: Student) -> None:
    _check(student, "blocker_depth", _blocker_depth, _SEARCH_CAUSES, deepest=4000)
    random = np.random.default_rng(10)
    light = np.r_[2, 1, 0, 10 ** random.uniform(-2, 2, 40)]
    blocker = np.r_[4, 3, 1, 10 ** random.uniform(-3, 3, 40)]
    receiver = blocker * np.r_[2.5, 1, 2, 1 + 10 ** random.uniform(-2, 2, 40)]
    calls = [
        {"light_width": a, "blocker": b, "receiver": c}
        for a, b, c in np.c_[light, blocker, receiver].tolist()
    ]
    expected = light * (receiver - blocker) / blocker
    causes = {
        "The upper triangle is as high as `blocker`, so divide by that.": expected * blocker / receiver,
        "The lower triangle is only as high as receiver - blocker.": expected + light,
        "The sign is wrong: the receiver is the deeper one.": -expected,
        "That is half of it. Return the whole width.": expected / 2,
    }
    if wrong := first_wrong(student, "a light over an edge", "penumbra_width", calls, expected, causes):
        raise Mistake(wrong.message)


def _check(
    student: Student, function: str, right: Callable[..., float], causes: dict[str, str], deepest: float
) -> None:
    for name, lookups in _trials(deepest):
        # Only a wrong answer needs these, so they are worked out late.
        slips = {
            text: map(partial(right, slip=slip), lookups) for slip, text in (causes | _TAP_CAUSES).items()
        }
        calls: list[dict[str, Any]] = [each._asdict() for each in lookups]
        if wrong := first_wrong(student, name, function, calls, [right(each) for each in lookups], slips):
            lookup = lookups[wrong.call]
            taps, blockers = lookup.taps()
            message = f"Taps nearer than the point: {len(blockers)} of {len(taps)}. {wrong.message}"
            raise Mistake(message, partial(_draw, lookup))


def _draw(lookup: _Lookup) -> Image:
    """The part of the map around the taps, with row 0 at the bottom."""
    panel = Diagram(f"The taps of a point at depth {lookup.depth:.6g}", drawing.WIDTH)
    size, (rows, columns) = len(lookup.depth_map), lookup.texels()
    shown_rows, shown_columns = (range(max(a[0] - 1, 0), min(a[-1] + 2, size)) for a in (rows, columns))
    cell = min(350 / len(shown_rows), 700 / len(shown_columns), 70) * np.array([1, -1])
    first = np.array([shown_columns[0], shown_rows[0]])
    origin = np.array([(drawing.WIDTH - cell[0] * len(shown_columns)) / 2, 390]) - first * cell
    square, roomy = np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)]), cell[0] > 36
    for row in shown_rows:
        panel.text(origin + cell * (first[0], row + 0.5) - (8, 0), f"row {row}", size=12, anchor="rm")
        for column in shown_columns:
            corner, depth = origin + cell * (column, row), lookup.depth_map[row, column]
            if times := (rows == row).sum() * (columns == column).sum():
                panel.polygon(corner + cell * square, UNLIT if depth < lookup.depth else LIT, 0.7)
            panel.line(corner + cell * square, INK)
            if roomy:
                panel.text(corner + cell * (0.5, 0.75), f"{depth:.3g}", size=13)
                panel.text(corner + cell * (0.5, 0.25), f"{times} taps" if times > 1 else "", size=12)
    for column in shown_columns if roomy else shown_columns[::4]:
        panel.text(origin + cell * (column + 0.5, first[1]) + (0, 14), str(column), size=12)
    panel.dot(origin + cell * (lookup.u * size, lookup.v * size), 5, WRONG)
    return drawing.side_by_side([panel], {"lit": LIT, "blocker": UNLIT, "not a tap": PAPER, "(u, v)": WRONG})
