"""Pictures of mistakes: flat panels, side by side under a caption.

Most show a mesh or a volume with numbered vertices: the student's answer beside the expected one.
"""

import textwrap
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, TypeAlias

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from volumes.arrays import Floats
from volumes.course.homework.examples import Corners, Example, edges_of, rows
from volumes.geometry.transforms import unit_rows

Rgb: TypeAlias = tuple[int, int, int]

PAPER, INK, FAINT = (255, 255, 255), (30, 32, 40), (150, 155, 165)
LIT, UNLIT, SIDE, FAR_CAP = (255, 205, 70), (110, 120, 145), (60, 170, 240), (64, 204, 89)
WRONG = (225, 30, 50)
WIDTH, HEIGHT = 900, 420  # of all panels together
_FINE = 2  # Pillow does not smooth edges, so draw this much larger and then shrink
# Rows: right, down, and towards the viewer, who looks down at 30 degrees.
_VIEW = np.array([(0.97, 0, -0.243), (0.121, -0.866, 0.485), (0.21, 0.5, 0.84)])
_COLORS = {"lit": LIT, "unlit": UNLIT, "near cap": LIT, "side": SIDE, "far cap": FAR_CAP}
_MOST_NUMBERS = 16  # with more vertices, only those of the mistake are numbered


class Diagram:
    """A panel to draw on. Places are in pixels, from the top left."""

    def __init__(self, title: str, width: int = WIDTH // 2, height: int = HEIGHT) -> None:
        self.image = Image.new("RGB", (width * _FINE, height * _FINE), PAPER)
        self._pen = ImageDraw.Draw(self.image, "RGBA")
        self.text((width / 2, 14), title, size=18)

    def polygon(self, corners: Any, color: Rgb, opacity: float = 1) -> None:
        self._pen.polygon(_fine(corners), (*color, round(255 * opacity)))

    def line(self, points: Any, color: Rgb = INK, width: float = 1) -> None:
        self._pen.line(_fine(points), color, round(width * _FINE))

    def arrow(self, start: Any, end: Any, color: Rgb = INK, width: float = 3, head_at: float = 0.6) -> None:
        start, end = np.array(start), np.array(end)
        self.line([start, end], color, width)
        along = (end - start) / max(np.linalg.norm(end - start), 1e-9) * (3 + width)
        middle, across = start + (end - start) * head_at, along[::-1] * (1, -1)
        self.polygon([middle + 1.4 * along, middle - along + across, middle - along - across], color)

    def dot(self, centre: Any, radius: float, color: Rgb) -> None:
        self._pen.ellipse(_fine([np.subtract(centre, radius), np.add(centre, radius)]), color, INK, _FINE)

    def text(self, place: Any, text: str, color: Rgb = INK, size: int = 14, anchor: str = "mm") -> None:
        self._pen.text((place[0] * _FINE, place[1] * _FINE), text, color, _font(size * _FINE), anchor)


def side_by_side(panels: Sequence[Diagram], key: dict[str, Rgb]) -> Image.Image:
    """The panels in a row, above a key to their colours."""
    legend = Diagram("", WIDTH, 36)
    x = 20.0
    for meaning, color in key.items():
        legend.dot((x + 6, 16), 6, color)
        legend.text((x + 18, 16), meaning, anchor="lm")
        x += 42 + _font(14).getlength(meaning)
    row = np.hstack([np.asarray(panel.image) for panel in panels])
    return Image.fromarray(np.vstack([row, np.asarray(legend.image)])).reduce(_FINE)


def captioned(picture: Image.Image, heading: str, message: str) -> Image.Image:
    lines = textwrap.wrap(message, 108)
    caption = Diagram("", WIDTH, 56 + 21 * len(lines))
    caption.text((20, 22), heading, size=18, anchor="lm")
    for index, line in enumerate(lines):
        caption.text((20, 48 + 21 * index), line, WRONG, 16, "lm")
    return Image.fromarray(np.vstack([np.asarray(caption.image.reduce(_FINE)), np.asarray(picture)]))


def _fine(points: Any) -> list[float]:
    return list((np.array(points, float) * _FINE).ravel())


@cache
def _font(size: int) -> Any:
    return ImageFont.load_default(size)


@dataclass
class Sketch:
    """`parts` are triangles by their meaning, and `arrows` are edges. `away` replaces the light's rays."""

    parts: dict[str, Any]
    arrows: Any = ()
    away: Floats | None = None
    length: float = 1.2  # of the rays as drawn, in widths of the mesh


def lit_and_unlit(example: Example, lit: Any = None) -> dict[str, Any]:
    lit = example.lit if lit is None else lit
    return {"lit": example.faces[lit], "unlit": example.faces[~lit]}


def comparison(
    example: Example, yours: Sketch, expected: Sketch, marked: Iterable[Corners]
) -> Callable[[], Image.Image]:
    """A function that draws both sketches. The `marked` edges and triangles are red in the student's."""
    return partial(_draw, example, yours, expected, rows(marked))


def _draw(example: Example, yours: Sketch, expected: Sketch, marked: list[Corners]) -> Image.Image:
    used = _used(yours) | _used(expected) | {vertex for corners in marked for vertex in corners}
    centre, reach = example.vertices.mean(axis=0), np.ptp(example.vertices, axis=0).max()
    source = example.light[:3] if example.light[3] else centre + unit_rows(example.light[:3]) * 1.3 * reach
    points = []
    for sketch in yours, expected:
        away = example.away if sketch.away is None else sketch.away
        far = example.vertices + unit_rows(away) * sketch.length * reach
        points.append(np.vstack([example.vertices, far, centre, source]) @ _VIEW.T)
    shown = np.array(points)[:, [*used, -1], :2].reshape(-1, 2)
    size = np.array([WIDTH // 2, HEIGHT + 30])
    scale = ((size - 100) / np.ptp(shown, axis=0)).min()
    middle = (shown.min(axis=0) + shown.max(axis=0)) / 2
    numbered = used if len(used) <= _MOST_NUMBERS else {vertex for corners in marked for vertex in corners}

    panels = Diagram("Yours"), Diagram("Expected")
    for panel, sketch, seen, red in zip(panels, (yours, expected), points, (marked, []), strict=True):
        pixels = (seen[:, :2] - middle) * scale + size / 2
        _faces(panel, sketch, pixels, seen[:, 2])
        _arrows(panel, sketch, pixels, red)
        if not example.light[3]:
            panel.arrow(pixels[-1], 0.7 * pixels[-1] + 0.3 * pixels[-2], FAINT, 2, head_at=1)
        panel.dot(pixels[-1], 9, LIT)
        panel.text(pixels[-1] + (15, 0), "lamp" if example.light[3] else "sun", anchor="lm")
        for vertex in numbered:
            panel.dot(pixels[vertex], 10, PAPER)
            panel.text(pixels[vertex], str(vertex), size=13)
    key: dict[str, Rgb] = {name: _COLORS[name] for name in expected.parts} | {"the mistake": WRONG}
    if max(used) >= example.n:
        key[f"vertices from {example.n} up are at infinity"] = PAPER
    return side_by_side(panels, key)


def _faces(panel: Diagram, sketch: Sketch, pixels: Floats, nearness: Floats) -> None:
    faces = [(list(face), _COLORS[name]) for name, part in sketch.parts.items() for face in rows(part)]
    for face, color in sorted(faces, key=lambda pair: nearness[pair[0]].mean()):
        panel.polygon(pixels[face], color, 0.3 if color == SIDE else 0.55)
        panel.line(pixels[[*face, face[0]]], UNLIT)


def _arrows(panel: Diagram, sketch: Sketch, pixels: Floats, marked: Sequence[Corners]) -> None:
    arrows = rows(sketch.arrows)
    red = [edge for edge in marked if len(edge) == 2] + edges_of(face for face in marked if len(face) == 3)
    for a, b in red:
        if (a, b) not in arrows and (b, a) not in arrows:
            panel.line(pixels[[a, b]], WRONG, 4)
    for index, (a, b) in enumerate(arrows):
        earlier = arrows[:index].count((a, b))  # an edge that is there twice gets two heads
        panel.arrow(
            pixels[a], pixels[b], WRONG if (a, b) in red else INK, head_at=0.62 - 0.16 * (earlier % 4)
        )


def _used(sketch: Sketch) -> set[int]:
    return {
        vertex for part in (*sketch.parts.values(), sketch.arrows) for row in rows(part) for vertex in row
    }
