"""The results of a comparison, and three reports of them: JSON, a web page and a sheet of pictures."""

import base64
import html
import json
from collections.abc import Sequence
from importlib import resources
from string import Template

import numpy as np
from attrs import asdict, field, frozen
from PIL import Image, ImageDraw, ImageFont

from volumes.arrays import Pixels
from volumes.formats.export.output import checked_suffix, encoded, replacing, save_picture
from volumes.formats.files import PathLike, printable
from volumes.render.visibility import FALSE_SHADOW, MISSED_SHADOW

SUFFIXES = ".png", ".jpg", ".jpeg", ".webp", ".html", ".htm", ".json"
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


@frozen(eq=False, kw_only=True)
class Result:
    """One technique's `name`, its `picture`, its `errors` as a picture, and its figures.

    `wrong`, `false_shadow` and `missed_shadow` are shares of all pixels, from 0 to 1. `cpu_seconds` is the
    technique's own part of `frame_seconds`. `triangles` counts surfaces over all passes, and
    `shadow_triangles` those of volumes, maps or blobs.

    `partial_shadow` is the share of pixels that are truly in a penumbra or behind glass. `too_dark` and
    `too_bright` are the shares that are off by more than a tenth of a light, in red, green or blue.
    `mean_error` is how far off a pixel is on average, from 0 to 1.

    `haze_error` is the mean error in the light of any haze, as a share of its true mean, or else None.
    """

    name: str
    picture: Pixels = field(repr=False)
    errors: Pixels = field(repr=False)
    wrong: float
    false_shadow: float
    missed_shadow: float
    cpu_seconds: float
    frame_seconds: float
    triangles: int
    shadow_triangles: int
    partial_shadow: float = 0.0
    too_dark: float = 0.0
    too_bright: float = 0.0
    mean_error: float = 0.0
    haze_error: float | None = None


def headings(result: Result) -> tuple[str, ...]:
    """In partial shadow, a pixel is judged by how far off it is, and not as only lit or dark."""
    hard, partial = ("Wrong", "False shadow", "Missed shadow"), ("Off", "Too dark", "Too bright")
    haze = () if result.haze_error is None else ("Haze error",)
    return (
        *(partial if result.partial_shadow else hard),
        *haze,
        "CPU",
        "Frame",
        "Triangles",
        "Shadow triangles",
    )


def figures(result: Result) -> list[str]:
    """The text under each of its `headings`."""
    errors = result.wrong, result.false_shadow, result.missed_shadow
    if result.partial_shadow:
        errors = result.too_dark + result.too_bright, result.too_dark, result.too_bright
    return [
        *(f"{share:.2%}" for share in (*errors, result.haze_error) if share is not None),
        *(f"{1000 * seconds:.1f} ms" for seconds in (result.cpu_seconds, result.frame_seconds)),
        *(f"{count:,}" for count in (result.triangles, result.shadow_triangles)),
    ]


def save_report(results: Sequence[Result], title: str, time: float, path: PathLike) -> None:
    suffix = checked_suffix(path, SUFFIXES)
    if suffix == ".json":
        techniques = [
            asdict(result, filter=lambda field, value: field.repr is True and value is not None)
            for result in results
        ]
        size = results[0].picture.shape[1::-1]
        report = {"title": title, "size": size, "time": time, "techniques": techniques}
        text = json.dumps(report, indent=2) + "\n"
    elif suffix in (".html", ".htm"):
        text = page_text(results, title)
    else:
        save_picture(draw_sheet(results, title), path)
        return
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")


def page_text(results: Sequence[Result], title: str) -> str:
    """One HTML file that needs nothing else, with a slider that wipes between any two pictures."""
    height, width = results[0].picture.shape[:2]
    rows, cards = [], []
    for result in results:
        name = _text(result.name)
        cells = "".join(f"<td>{cell}</td>" for cell in figures(result))
        rows.append(f"<tr><th>{name}</th>{cells}</tr>")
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
        headings="".join(f"<th>{heading}</th>" for heading in headings(results[0])),
        rows="\n".join(rows),
        cards="\n".join(cards),
    )


def _text(text: str) -> str:
    return html.escape(printable(text))


def _image(pixels: Pixels, escaped_name: str) -> str:
    data = base64.b64encode(encoded(Image.fromarray(pixels))).decode()
    return f'<img alt="{escaped_name}" src="data:image/png;base64,{data}">'


def layout(
    count: int, width: int, height: int, *, haze: bool = False
) -> tuple[int, tuple[int, int], tuple[int, int]]:
    """For so many pictures of this size: the columns, the size of a cell, and that of the sheet."""
    rows = -(-count // COLUMNS)
    columns = -(-count // rows)
    across, down = max(width, NARROWEST) + GAP, 2 * height + (6 + haze) * LINE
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
        while pen.textlength(text, font) > room and len(text) > 3:
            text = text[:-4] + "..."
        pen.text((x, y), text, INK if heading else FAINT, font)
        return pen.textlength(text, font)

    write(
        GAP, GAP, f"{title}{': ' * bool(title)}{width}x{height}, against ray tracing", sheet.width - 2 * GAP
    )
    for index, result in enumerate(results):
        x, y = GAP + index % columns * across, 2 * LINE + index // columns * down
        wrong, false, missed, *haze, cpu, frame, triangles, shadow_triangles = figures(result)
        hard, partial = ("wrong", "false shadow", "missed"), ("off", "too dark", "too bright")
        words = partial if result.partial_shadow else hard
        name = write(x, y - 4, result.name, across - 150, heading=True)
        write(x + name, y - 4, f": {wrong} {words[0]}", 140, heading=True)
        for error in haze:
            write(x, y + 2 * height + 4 * LINE + GAP + 2, f"{error} error in the haze", across - GAP)
        sheet.paste(Image.fromarray(result.picture), (x, y + LINE))
        sheet.paste(Image.fromarray(result.errors), (x, y + LINE + height + GAP // 2))
        y += 2 * height + LINE + GAP + 2
        for left, color, text in (
            (x, FALSE_SHADOW, f"{false} {words[1]}"),
            (x + 175, MISSED_SHADOW, f"{missed} {words[2]}"),
        ):
            pen.rectangle((left, y + 3, left + 11, y + 14), color)
            write(left + 17, y, text, 155)
        write(x, y + LINE, f"{frame} a frame, {cpu} of it on the CPU", across - GAP)
        write(x, y + 2 * LINE, f"{triangles} triangles + {shadow_triangles} for shadows", across - GAP)
    return np.asarray(sheet)
