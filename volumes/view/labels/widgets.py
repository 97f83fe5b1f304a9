"""Small pieces that the panel and the labels share."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple, TypeAlias

import numpy as np
from attrs import frozen
from slimgui import imgui

from volumes.arrays import Floats
from volumes.frame.camera_view import CameraView
from volumes.view.labels import theme
from volumes.view.navigation import place_of

Point: TypeAlias = tuple[float, float]

MARGIN = 10
CLEARANCE, LEAST_CLEARANCE = 70, 20  # around a clicked point: to show its shadow, and to show its ring
LABEL_WIDTH = 60
FIXED = imgui.WindowFlags.NO_TITLE_BAR | imgui.WindowFlags.NO_RESIZE | imgui.WindowFlags.NO_MOVE


class Rect(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def gap_to(self, point: Point) -> float:
        """The distance to a point. It is negative for a point inside."""
        across = max(self.left - point[0], point[0] - self.right)
        down = max(self.top - point[1], point[1] - self.bottom)
        return math.hypot(across, down) if min(across, down) > 0 else max(across, down)

    def overlap(self, other: "Rect") -> float:
        width = min(self.right, other.right) - max(self.left, other.left)
        height = min(self.bottom, other.bottom) - max(self.top, other.top)
        return max(width, 0) * max(height, 0)


def window_rect() -> Rect:
    """The outline of the card that is being drawn."""
    (left, top), (width, height) = imgui.get_window_pos(), imgui.get_window_size()
    return Rect(left, top, left + width, top + height)


@frozen
class Area:
    """The part of the window that shows the scene, in points."""

    left: float
    width: float
    height: float
    interactive: bool = True  # or else it is a slide, which has no buttons
    # What a pixel's card must keep clear of.
    clicked: Point | None = None
    taken: Sequence[Rect] = ()

    def point(self, place: Sequence[float] | Floats) -> Point:
        return self.left + place[0] * self.width, place[1] * self.height

    def point_of(self, frustum: CameraView, position: Floats) -> Point | None:
        """Where a position in the world is shown, unless it is behind the eye."""
        place = place_of(frustum, position)
        return None if place is None else self.point(place)

    def place(self, point: Point) -> Floats:
        return np.array([(point[0] - self.left) / self.width, point[1] / self.height])

    def corner(self, x: float, y: float) -> Point:
        """Like `point`, but a margin in from the edges."""
        return self.left + MARGIN + x * (self.width - 2 * MARGIN), MARGIN + y * (self.height - 2 * MARGIN)

    def free_place(self, width: float, height: float) -> Rect:
        """A place for a card: at the right or left edge, and as high as possible, since shadows lie low."""
        highest, lowest = MARGIN, self.height - MARGIN - height
        beside = [y for box in self.taken for y in (box.bottom + 4, box.top - 4 - height)]
        tops = [highest, *(y for y in (lowest, *beside) if highest < y <= lowest)]

        def gap(place: Rect) -> float:
            return min(place.gap_to(self.clicked), CLEARANCE) if self.clicked else CLEARANCE

        def faults(place: Rect) -> tuple[float, ...]:
            """What is bad about a place, with the most important first."""
            covered = sum(map(place.overlap, self.taken))
            return -min(gap(place), LEAST_CLEARANCE), covered, -gap(place), place.top

        for margin in MARGIN, 0:  # a tall card and a point in the middle leave no room for one
            lefts = self.left + self.width - margin - width, self.left + margin
            best = min((Rect(x, y, x + width, y + height) for x in lefts for y in tops), key=faults)
            if gap(best) >= LEAST_CLEARANCE:
                break
        return best


@contextmanager
def card(name: str, at: Point, pivot: Point, *, clickable: bool = False) -> Iterator[None]:
    """A box over the scene that fits what is put in it. `pivot` says which point of it lies `at`."""
    imgui.set_next_window_pos(at, imgui.Cond.ALWAYS, pivot)
    flags = FIXED | imgui.WindowFlags.ALWAYS_AUTO_RESIZE
    imgui.begin(name, flags=flags if clickable else flags | imgui.WindowFlags.NO_INPUTS)
    yield
    imgui.end()


def lit_button(label: str, lit: bool, width: float, color: theme.Rgba = theme.ACCENT) -> bool:
    for part in (imgui.Col.BUTTON, imgui.Col.BUTTON_HOVERED, imgui.Col.BUTTON_ACTIVE) if lit else ():
        imgui.push_style_color(part, color)
    imgui.push_style_color(imgui.Col.TEXT, theme.PAPER if lit and color == theme.ACCENT else theme.TEXT)
    imgui.push_style_var(imgui.StyleVar.FRAME_PADDING, (0, imgui.get_style().frame_padding[1]))
    clicked = imgui.button(label, (width, 0))
    imgui.pop_style_var()
    imgui.pop_style_color(4 if lit else 1)
    return clicked


def button_rows(labels: Sequence[str]) -> list[dict[int, float]]:
    """The rows that these buttons need to fill the panel's width: each button's index, and its width."""
    gap = imgui.get_style().item_spacing[0]
    room = imgui.get_content_region_avail()[0] + gap
    rows: list[dict[int, float]] = [{}]
    for index, label in enumerate(labels):
        width = min(imgui.calc_text_size(label)[0] + 2.2 * gap, room)
        if sum(rows[-1].values()) + width > room:
            rows.append({})
        rows[-1][index] = width
    return [
        {index: width + (room - sum(row.values())) / len(row) - gap for index, width in row.items()}
        for row in rows
    ]


def choice_buttons(
    name: str, labels: Sequence[str], chosen: int | None, color: theme.Rgba = theme.CHOSEN
) -> int | None:
    """Buttons across the panel, in as many rows as they need. Returns the one clicked."""
    clicked, left = None, imgui.get_cursor_pos_x()
    for row in button_rows(labels):
        imgui.set_cursor_pos_x(left)
        for index, width in row.items():
            if index != min(row):
                imgui.same_line()
            if lit_button(f"{labels[index]}##{name} {index}", index == chosen, width, color):
                clicked = index
    return clicked


@contextmanager
def compact(size: float = theme.SMALL_SIZE, padding: float = 1) -> Iterator[None]:
    """A tighter style for the rows of a tab, of which there are many."""
    imgui.push_style_var(imgui.StyleVar.FRAME_PADDING, (4, padding))
    imgui.push_style_var(imgui.StyleVar.ITEM_SPACING, (6, 2))
    with theme.font(size):
        yield
    imgui.pop_style_var(2)


class Cells:
    """Lays widgets out two to a line. One that needs more than half a line has it all."""

    def __init__(self) -> None:
        self._whole, self._gap = imgui.get_content_region_avail()[0], imgui.get_style().item_spacing[0]
        self._left, self._half_full = imgui.get_cursor_pos_x(), False

    def next(self, text: str = "", more: float = 0) -> float:
        """Goes to a cell with room for this text and `more` points, and returns its width."""
        half = (self._whole - self._gap) / 2
        fits = imgui.calc_text_size(text)[0] + more + 10 <= half
        if fits and self._half_full:
            imgui.same_line(self._left + half + self._gap)
        self._half_full = fits and not self._half_full
        return half if fits else self._whole


def write_on_last(left: str, right: str) -> None:
    """Text at each end of the widget that was just drawn."""
    pen = imgui.get_window_draw_list()
    (start, top), end = imgui.get_item_rect_min(), imgui.get_item_rect_max()
    y = (top + end[1] - imgui.get_font_size()) / 2
    pen.add_text((start + 5, y), theme.ink(theme.TEXT), left)
    pen.add_text((end[0] - imgui.calc_text_size(right)[0] - 5, y), theme.ink(theme.TEXT), right)


def keyed_switch(label: str, key: str, on: bool, width: float) -> bool:
    """A button that is lit while it is `on`, with its key at the right. Returns whether it was clicked."""
    clicked = lit_button(f"##{label}", on, width, theme.CHOSEN)
    write_on_last(label, key)
    return clicked


def labelled(label: str) -> str:
    """Writes a label, and leaves the rest of the line to a widget. Returns the name to give that widget."""
    left = imgui.get_cursor_pos_x()
    imgui.align_text_to_frame_padding()
    imgui.text_disabled(label)
    imgui.same_line(left + max(LABEL_WIDTH, imgui.calc_text_size(label)[0] + 8))
    imgui.set_next_item_width(-1)
    return "##" + label


def right_aligned(text: str, color: theme.Rgba = theme.QUIET) -> None:
    """Writes text at the right end of the line that was just written."""
    imgui.same_line()
    spare = imgui.get_content_region_avail()[0] - imgui.calc_text_size(text)[0]
    imgui.set_cursor_pos_x(imgui.get_cursor_pos_x() + max(spare, 0))
    imgui.text_colored(color, text)


def heading(text: str, color: theme.Rgba = theme.TEXT) -> None:
    with theme.font(theme.TEXT_SIZE, bold=True):
        imgui.text_colored(color, text)


def wrapped(text: str, color: theme.Rgba, right: float = 0) -> None:
    """Writes text that wraps at `right`, or else at the edge of its card."""
    imgui.push_text_wrap_pos(right)
    imgui.text_colored(color, text)
    imgui.pop_text_wrap_pos()


def note(text: str, right: float = 0) -> None:
    with theme.font(theme.SMALL_SIZE):
        wrapped(text, theme.QUIET, right)


def swatch(color: Sequence[float], label: str) -> None:
    (x, y), side = imgui.get_cursor_screen_pos(), imgui.get_font_size()
    pen, corners = imgui.get_window_draw_list(), ((x, y + 3), (x + side - 6, y + side - 3))
    pen.add_rect_filled(*corners, theme.ink(color), 2)
    pen.add_rect(*corners, theme.ink(theme.QUIET, 0.6), 2)
    imgui.dummy((side - 8, side))
    imgui.same_line()
    imgui.text(label)


def slider(label: str, value: float | None, least: float, most: float, width: float = -1) -> float | None:
    """The new value, if it was changed. It is whole if the ends are, and a wide range is logarithmic."""
    whole, wide = isinstance(least + most, int), 0 < 30 * least < most
    words = "not in use" if value is None else f"{value:.0f}" if whole else f"{value:.3g}"
    start = least if value is None else min(max(value, least), most)
    share = math.log(start / least, most / least) if wide else (start - least) / (most - least or 1)
    if (moved := _bar(label, share, words, width)) is None:
        return None
    exact = least * (most / least) ** moved if wide else least + moved * (most - least)
    rounded = round(exact) if whole else min(max(float(f"{exact:.3g}"), least), most)
    return None if rounded == value else rounded


def root_slider(label: str, value: float, most: float, words: str) -> float | None:
    """The new value, if it was changed. The slider holds its square root, to spread out small ones."""
    root = _bar(label, min(value / most, 1) ** 0.5, words, -1)
    return None if root is None else float(f"{most * root**2:.3g}")


def _bar(label: str, share: float, words: str, width: float) -> float | None:
    """A slider from 0 to 1. It is filled up to its `share`, since a knob would hide the text inside it."""
    fill = imgui.get_color_u32(imgui.Col.SLIDER_GRAB)
    imgui.set_next_item_width(width)
    imgui.push_style_color(imgui.Col.SLIDER_GRAB, theme.CLEAR)
    imgui.push_style_color(imgui.Col.SLIDER_GRAB_ACTIVE, theme.CLEAR)
    imgui.push_style_var(imgui.StyleVar.GRAB_MIN_SIZE, 4)
    flags = imgui.SliderFlags.NO_INPUT | imgui.SliderFlags.NO_ROUND_TO_FORMAT
    changed, moved = imgui.slider_float(f"##{label}", share, 0, 1, "", flags)
    imgui.pop_style_var()
    imgui.pop_style_color(2)
    (left, top), (right, bottom) = imgui.get_item_rect_min(), imgui.get_item_rect_max()
    end = left + 4 + share * (right - left - 4)
    imgui.get_window_draw_list().add_rect_filled((left, top), (end, bottom), fill, 4)
    write_on_last(label, words)
    return float(moved) if changed else None
