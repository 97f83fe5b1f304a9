"""Error against time, as a figure for a paper. It needs matplotlib."""

import math
from collections.abc import Sequence
from itertools import cycle
from pathlib import Path
from typing import Any, Literal, TypeAlias

from volumes.comparing.candidates import name_with, typed
from volumes.comparing.results import MEBIBYTE, Measurements, Result
from volumes.errors import InputError, printable
from volumes.formats.export.output import checked_suffix, replacing
from volumes.formats.files import PathLike, optional_package

PLOT_SUFFIXES = ".svg", ".pdf", ".png"
Axis: TypeAlias = Literal[
    "wrong", "false_shadow", "missed_shadow", "off", "mean_error", "flicker", "haze_error", "memory_bytes"
]
# What the upright axis can show: its title, and the factor to its unit.
AXES = {
    "wrong": ("Wrong pixels (%)", 100),
    "false_shadow": ("Pixels in false shadow (%)", 100),
    "missed_shadow": ("Pixels in missed shadow (%)", 100),
    "off": ("Pixels off by over a tenth of a light (%)", 100),
    "mean_error": ("Mean error (% of a light)", 100),
    "flicker": ("Flicker (% of a light)", 100),
    "haze_error": ("Error in the haze (%)", 100),
    "memory_bytes": ("Memory (MiB)", 1 / MEBIBYTE),
}
# They stay apart for the colour-blind. In grey print, the markers and the dashes do.
COLORS = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555"
MARKERS, DASHES = "os^DvPX<>", ("-", "--", "-.", ":")
WIDTH, HEIGHT, LEGEND_ROW = 6.0, 3.7, 0.2  # inches, to suit the text of a page
WIDE_TIMES, WIDE_ERRORS = 6, 20  # an axis is logarithmic if its values differ by more than this factor
NEGLIGIBLE = 1 / 500  # of the greatest error. A few stray pixels must not stretch the axis.
STYLE = {
    "font.size": 9,
    "text.parse_math": False,  # a name may hold dollar signs
    "text.usetex": False,
    "pdf.fonttype": 42,  # TrueType, since publishers refuse Type 3
    "savefig.dpi": 300,
}
# Where a point's value may be written, in points from it, best first.
PLACES = (3, 2.5), (3, -2.5), (-3, 2.5), (-3, -2.5)


def check_plot(path: PathLike, y: str | None) -> None:
    checked_suffix(path, PLOT_SUFFIXES)
    if y is not None and y not in AXES:
        raise InputError(f"a plot can show {', '.join(AXES)}, not {y!r:.40}")
    _matplotlib()


def check_measured(y: str | None, *, frames: int, haze: bool) -> None:
    if y == "flicker" and frames < 2:
        raise InputError("a plot of flicker needs two frames or more")
    if y == "haze_error" and not haze:
        raise InputError("a plot of haze_error needs a scene with haze")


def save_plot(measurements: Measurements, path: PathLike, y: str | None) -> None:
    check_plot(path, y)
    with _matplotlib().rc_context(STYLE), replacing(path) as draft:
        plot_of(measurements, y).savefig(draft, format=Path(path).suffix[1:].lower())


def plot_of(measurements: Measurements, y: str | None) -> Any:
    """A matplotlib Figure. A line joins the values of a technique's first swept option."""
    truth, *rivals = measurements.results
    check_measured(y, frames=1 + (truth.flicker is not None), haze=truth.haze_error is not None)
    y = y or ("off" if truth.partial_shadow else "wrong")
    title, factor = AXES[y]
    places = {
        result: (1000 * result.frame_seconds, factor * getattr(result, y)) for result in measurements.results
    }
    lines = _lines(rivals)
    names = [printable(name)[:70] for name in (*lines, "ray traced (the truth)")]
    columns = min(max(75 // (max(map(len, names)) + 6), 1), len(names))
    height = HEIGHT + LEGEND_ROW * -(-len(names) // columns)
    figure = _matplotlib(".figure").Figure((WIDTH, height), layout="constrained")
    axes = figure.subplots()

    styles = zip(cycle(COLORS), cycle(MARKERS), cycle(DASHES))
    handles = [
        _draw_line(axes, line, places, *style) for line, style in zip(lines.values(), styles, strict=False)
    ]
    handles.append(_draw_line(axes, [truth], places, "black", "*", "-"))
    _scale(axes, *zip(*places.values(), strict=True))
    axes.set(xlabel="Time for a frame (ms): median and quartiles", ylabel=title)
    axes.set_title(
        printable(f"{measurements.title[:40]}, {measurements.conditions}").removeprefix(", "),
        size=7,
        color="0.35",
    )
    axes.grid(color="0.9", linewidth=0.6)
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(handles, names, loc="outside lower center", ncols=columns, frameon=False)
    figure.draw_without_rendering()  # which settles where everything is
    figure.set_layout_engine("none")
    colors = {
        result: handle.get_color()
        for line, handle in zip(lines.values(), handles, strict=False)
        for result in line
    }
    _write_values(axes, places, colors)
    return figure


def _lines(results: Sequence[Result]) -> dict[str, list[Result]]:
    """By their names in the legend."""
    lines: dict[str, list[Result]] = {}
    for result in results:
        name = result.name
        if result.swept:
            first, *others = result.swept
            name = f"{name_with(result.label, {other: result.swept[other] for other in others})}, by {first}"
        lines.setdefault(name, []).append(result)
    # A figure's reader has no use for the file of a user's technique, unless two classes share a name.
    short = {name.rpartition(".py:")[2]: line for name, line in lines.items()}
    return short if len(short) == len(lines) else lines


def _draw_line(
    axes: Any,
    line: list[Result],
    places: dict[Result, tuple[float, float]],
    color: str,
    marker: str,
    dash: str,
) -> Any:
    xs, ys = zip(*(places[result] for result in line), strict=True)
    quartiles = [[1000 * getattr(result, f"frame_seconds_{q}") for result in line] for q in ("q1", "q3")]
    axes.hlines(ys, *quartiles, color=color, linewidth=3, alpha=0.3)
    dash = dash if len(line) > 1 else "none"
    size = 8 if marker == "*" else 4.5
    return axes.plot(xs, ys, color=color, marker=marker, markersize=size, linestyle=dash, linewidth=1)[0]


def _scale(axes: Any, xs: Sequence[float], ys: Sequence[float]) -> None:
    ticker = _matplotlib(".ticker")
    plain = ticker.FuncFormatter(lambda value, _: f"{value:,.10g}")
    if max(xs) > WIDE_TIMES * min(xs):
        axes.set_xscale("log")
        ticks = ticker.LogLocator(subs=(1, 2, 5) if max(xs) < 200 * min(xs) else (1,))
        axes.xaxis.set(major_locator=ticks, major_formatter=plain, minor_formatter=ticker.NullFormatter())
    else:
        axes.set_xlim(0, axes.get_xlim()[1] * 1.04)
    least = min((value for value in ys if value > NEGLIGIBLE * max(ys)), default=0)
    if max(ys) > WIDE_ERRORS * least:
        # An exact technique has no error, so the scale is linear from 0 to its first power of ten.
        linear = 10.0 ** math.floor(math.log10(least))
        axes.set_yscale("symlog", linthresh=linear, linscale=0.5)
        axes.yaxis.set_major_formatter(plain)
        axes.set_ylim(-0.25 * linear, 1.8 * max(ys))
    else:
        top = 1.12 * max(ys) or 1
        axes.set_ylim(-0.04 * top, top)


def _write_values(axes: Any, places: dict[Result, tuple[float, float]], colors: dict[Result, str]) -> None:
    """Beside each swept point, across as few lines as it can. One that would cover another is left out."""
    box, radius = _matplotlib(".transforms").Bbox, 2 * axes.figure.dpi / 72
    taken = [box([at - radius, at + radius]) for at in axes.transData.transform([*places.values()])]
    lines = [line.get_path().transformed(axes.transData) for line in axes.lines]
    for result, color in colors.items():
        if not result.swept:
            continue
        value = next(iter(result.swept.values()))
        text = f"{value:.4g}" if isinstance(value, float) else printable(typed(value))[:20]
        labels = [_label(axes, text, places[result], offset, color) for offset in PLACES]
        extents = {label: label.get_window_extent() for label in labels}
        free = [
            label
            for label, extent in extents.items()
            if not extent.count_overlaps(taken) and all(axes.bbox.contains(*at) for at in extent.corners())
        ]
        free.sort(key=lambda label: sum(line.intersects_bbox(extents[label], filled=False) for line in lines))
        for label in set(labels) - set(free[:1]):
            label.remove()
        taken += [extents[label] for label in free[:1]]


def _label(axes: Any, text: str, place: tuple[float, float], offset: tuple[float, float], color: str) -> Any:
    sides = {"ha": "left" if offset[0] > 0 else "right", "va": "bottom" if offset[1] > 0 else "top"}
    return axes.annotate(text, place, offset, textcoords="offset points", size=7.5, color=color, **sides)


def _matplotlib(part: str = "") -> Any:
    return optional_package("matplotlib" + part, "a plot", extra="plots")
