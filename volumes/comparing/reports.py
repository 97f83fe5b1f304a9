"""Saving a comparison, and the two reports that show its pictures: a web page and a sheet."""

import base64
import html
from collections.abc import Sequence
from importlib import resources
from pathlib import Path
from string import Template

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from volumes.arrays import Pixels
from volumes.comparing.plots import save_plot
from volumes.comparing.results import Measurements, Result, cost_figures, error_figures, figures
from volumes.comparing.tables import csv_text, json_text, settings_text
from volumes.errors import printable
from volumes.formats.export.output import check_picture_size, checked_suffix, encoded, replacing, save_picture
from volumes.formats.files import PathLike
from volumes.render.visibility import FALSE_SHADOW, MISSED_SHADOW

SUFFIXES = ".png", ".jpg", ".jpeg", ".webp", ".html", ".htm", ".json", ".csv", ".svg", ".pdf"
HARD_LEGEND = "False shadow: dark where the light arrives.", "Missed shadow: lit where it is blocked."
PARTIAL_LEGEND = (
    "Too dark, and",
    "too bright, by more than a tenth of a light. A stronger colour is further off.",
)
# The sheet's layout and colours.
COLUMNS = 4
NARROWEST = 300  # pixels that the figures need
GAP, LINE = 8, 20
PAPER, INK, FAINT = (22, 24, 29), (236, 238, 242), (160, 166, 178)


def is_plot(path: PathLike) -> bool:
    """A .png is a sheet, unless it is asked for as a plot."""
    return Path(path).suffix.lower() in (".svg", ".pdf")


def check_report(path: PathLike, count: int, size: tuple[int, int]) -> None:
    """Refuses a report of `count` pictures that could not be written, before any time is spent on it."""
    checked_suffix(path, SUFFIXES)
    check_picture_size(path, layout(count, *size, haze=True)[2])


def save_report(measurements: Measurements, path: PathLike) -> None:
    writers = {".json": json_text, ".csv": csv_text, ".html": page_text, ".htm": page_text}
    if writer := writers.get(checked_suffix(path, SUFFIXES)):
        with replacing(path) as draft:
            draft.write_text(writer(measurements), encoding="utf-8")
    elif is_plot(path):
        save_plot(measurements, path, None)
    else:
        save_picture(draw_sheet(measurements.results, measurements.title), path)


def page_text(measurements: Measurements) -> str:
    """One HTML file that needs nothing else, with a slider that wipes between any two pictures."""
    results, title, (width, height) = measurements.results, measurements.title, measurements.size
    rows, cards = [], []
    for result in results:
        name, options = _text(result.name), _text(settings_text(result.options))
        cells = "".join(f"<td>{cell}</td>" for cell in figures(result).values())
        rows.append(f'<tr><th title="{options}"><button>{name}</button></th>{cells}</tr>')
        pictures = _image(result.picture, name) + _image(result.errors, f"{name}: errors")
        cards.append(f"<figure><figcaption>{name}</figcaption>{pictures}</figure>")
    dark, bright = PARTIAL_LEGEND if results[0].partial_shadow else HARD_LEGEND
    template = resources.files(__package__).joinpath("page.html").read_text(encoding="utf-8")
    return Template(template).substitute(
        title=_text(title or "Shadow techniques"),
        width=width,
        height=height,
        false_shadow=f"rgb{FALSE_SHADOW}",
        missed_shadow=f"rgb{MISSED_SHADOW}",
        dark=dark,
        bright=bright,
        headings="".join(f"<th><button>{heading}</button></th>" for heading in figures(results[0])),
        conditions=_text(measurements.conditions),
        rows="\n".join(rows),
        cards="\n".join(cards),
    )


def _text(text: str) -> str:
    return html.escape(printable(text))


def _image(pixels: Pixels, escaped_name: str) -> str:
    data = base64.b64encode(encoded(Image.fromarray(pixels))).decode()
    return f'<img loading="lazy" alt="{escaped_name}" src="data:image/png;base64,{data}">'


def layout(
    count: int, width: int, height: int, *, haze: bool = False
) -> tuple[int, tuple[int, int], tuple[int, int]]:
    """For so many pictures of this size: the columns, the size of a cell, and that of the sheet."""
    rows = -(-count // COLUMNS)
    columns = -(-count // rows)
    across, down = max(width, NARROWEST) + GAP, 2 * height + (7 + haze) * LINE
    return columns, (across, down), (GAP + columns * across, 2 * LINE + rows * down)


def draw_sheet(results: Sequence[Result], title: str) -> Pixels:
    """One picture: a column for each technique, with its errors and figures beneath."""
    height, width = results[0].picture.shape[:2]
    columns, (across, down), size = layout(
        len(results), width, height, haze=results[0].haze_error is not None
    )
    sheet = Image.new("RGB", size, PAPER)
    pen = ImageDraw.Draw(sheet)
    large, small = ImageFont.load_default(17), ImageFont.load_default(14)

    def write(x: float, y: int, text: str, room: float, *, heading: bool = False) -> float:
        """Shortens the text to fit its `room`, and returns its width."""
        font, text = large if heading else small, printable(text)[:200]
        start, end = text[: len(text) // 3], text[len(text) // 3 :]
        while pen.textlength(text, font) > room and end:  # in a sweep, names differ at their ends
            start, end = (start[:-1], end) if len(start) > len(end) // 2 else (start, end[1:])
            text = f"{start}...{end}"
        pen.text((x, y), text, INK if heading else FAINT, font)
        return pen.textlength(text, font)

    heading = f"{title}{': ' * bool(title)}{width}x{height}, against ray tracing"
    if (frames := len(results[0].by_frame.get("wrong", ()))) > 1:
        heading += f". The figures are of {frames} frames, and the pictures of the first."
    write(GAP, GAP, heading, sheet.width - 2 * GAP)
    for index, result in enumerate(results):
        x, y = GAP + index % columns * across, 2 * LINE + index // columns * down
        errors = error_figures(result)
        wrong, false, missed, *_ = errors.values()
        cpu, frame, _, memory, triangles, shadow_triangles = cost_figures(result).values()
        hard, partial = ("wrong", "false shadow", "missed"), ("off", "too dark", "too bright")
        words = partial if result.partial_shadow else hard
        name = write(x, y - 4, result.name, across - 150, heading=True)
        write(x + name, y - 4, f": {wrong} {words[0]}", 140, heading=True)
        sheet.paste(Image.fromarray(result.picture), (x, y + LINE))
        sheet.paste(Image.fromarray(result.errors), (x, y + LINE + height + GAP // 2))
        y += 2 * height + LINE + GAP + 2
        for left, color, text in (
            (x, FALSE_SHADOW, f"{false} {words[1]}"),
            (x + 175, MISSED_SHADOW, f"{missed} {words[2]}"),
        ):
            pen.rectangle((left, y + 3, left + 11, y + 14), color)
            write(left + 17, y, text, 155)
        lines = [
            f"{frame} a frame, {cpu} of it on the CPU",
            f"{triangles} triangles + {shadow_triangles} for shadows",
            f"{memory} of memory" + (f", {errors['Flicker']} flicker" if "Flicker" in errors else ""),
            f"{errors['Haze error']} error in the haze" if "Haze error" in errors else "",
        ]
        for number, text in enumerate(lines, 1):
            write(x, y + number * LINE, text, across - GAP)
    return np.asarray(sheet)
