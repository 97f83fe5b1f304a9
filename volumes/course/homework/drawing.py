"""Flat drawing for the pictures of mistakes: panels, side by side under a caption."""

import textwrap
from collections.abc import Sequence
from functools import cache
from typing import Any, TypeAlias

import numpy as np
from PIL import Image, ImageDraw, ImageFont

Color: TypeAlias = tuple[int, int, int]

PAPER, INK, FAINT = (255, 255, 255), (30, 32, 40), (150, 155, 165)
LIT, UNLIT, SIDE, FAR_CAP = (255, 205, 70), (110, 120, 145), (60, 170, 240), (64, 204, 89)
WRONG = (225, 30, 50)
WIDTH, HEIGHT = 900, 420  # of all panels together
_FINE = 2  # Pillow does not smooth edges, so draw this much larger and then shrink


class Diagram:
    """Measured in pixels, from the top left."""

    def __init__(self, title: str, width: int = WIDTH // 2, height: int = HEIGHT) -> None:
        self.image = Image.new("RGB", (width * _FINE, height * _FINE), PAPER)
        self._pen = ImageDraw.Draw(self.image, "RGBA")
        self.text((width / 2, 14), title, size=18)

    def polygon(self, corners: Any, color: Color, opacity: float = 1) -> None:
        self._pen.polygon(_fine(corners), (*color, round(255 * opacity)))

    def line(self, points: Any, color: Color = INK, width: float = 1) -> None:
        self._pen.line(_fine(points), color, round(width * _FINE))

    def arrow(self, start: Any, end: Any, color: Color = INK, width: float = 3, head_at: float = 0.6) -> None:
        start, end = np.array(start), np.array(end)
        self.line([start, end], color, width)
        along = (end - start) / max(np.linalg.norm(end - start), 1e-9) * (3 + width)
        middle, across = start + (end - start) * head_at, along[::-1] * (1, -1)
        self.polygon([middle + 1.4 * along, middle - along + across, middle - along - across], color)

    def dot(self, centre: Any, radius: float, color: Color) -> None:
        self._pen.ellipse(_fine([np.subtract(centre, radius), np.add(centre, radius)]), color, INK, _FINE)

    def text(self, place: Any, text: str, color: Color = INK, size: int = 14, anchor: str = "mm") -> None:
        self._pen.text((place[0] * _FINE, place[1] * _FINE), text, color, _font(size * _FINE), anchor)


def side_by_side(panels: Sequence[Diagram], key: dict[str, Color]) -> Image.Image:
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
