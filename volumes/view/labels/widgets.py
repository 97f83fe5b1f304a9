"""Small pieces that the panel and the labels share."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TypeAlias

import numpy as np
from attrs import frozen
from slimgui import imgui

from volumes.arrays import Floats
from volumes.frame.camera_view import CameraView
from volumes.view.labels import theme
from volumes.view.navigation import place_of

Point: TypeAlias = tuple[float, float]

MARGIN = 10
LABEL_WIDTH, WIDEST_LABEL = 60, 130
FIXED = imgui.WindowFlags.NO_TITLE_BAR | imgui.WindowFlags.NO_RESIZE | imgui.WindowFlags.NO_MOVE


@frozen
class Area:
    """The part of the window that shows the scene, in points."""

    left: float
    width: float
    height: float
    interactive: bool = True  # or else it is a slide, which has no buttons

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


def choice_buttons(
    name: str, labels: Sequence[str], chosen: int | None, color: theme.Rgba = theme.CHOSEN
) -> int | None:
    """Buttons across the panel, in as many rows as they need. Returns the one clicked."""
    gap = imgui.get_style().item_spacing[0]
    room = imgui.get_content_region_avail()[0] + gap
    widths = [min(imgui.calc_text_size(label)[0] + 2.2 * gap, room) for label in labels]
    rows: list[list[int]] = [[]]
    for index, width in enumerate(widths):
        if sum(widths[other] for other in rows[-1]) + width > room:
            rows.append([])
        rows[-1].append(index)
    clicked = None
    for row in rows:
        spare = (room - sum(widths[index] for index in row)) / len(row)
        for index in row:
            if index != row[0]:
                imgui.same_line()
            label = f"{labels[index]}##{name} {index}"
            if lit_button(label, index == chosen, widths[index] + spare - gap, color):
                clicked = index
    return clicked


def keyed_switch(label: str, key: str, on: bool, width: float) -> bool:
    """A button that is lit while it is `on`, with its key at the right. Returns whether it was clicked."""
    imgui.push_style_var(imgui.StyleVar.BUTTON_TEXT_ALIGN, (0, 0.5))
    clicked = lit_button(f"  {label}", on, width, theme.CHOSEN)
    imgui.pop_style_var()
    corner = imgui.get_item_rect_max()[0] - imgui.calc_text_size(key)[0] - 6, imgui.get_item_rect_min()[1]
    imgui.get_window_draw_list().add_text(corner, theme.ink(theme.QUIET), key)
    return clicked


def labelled(label: str, width: float = LABEL_WIDTH) -> str:
    """Writes a label, and leaves the rest of the line to a widget. Returns the name to give that widget.

    After a label that is wider than `width`, the widget goes on the next line.
    """
    left = imgui.get_cursor_pos_x()
    imgui.align_text_to_frame_padding()
    imgui.text_disabled(label)
    if imgui.calc_text_size(label)[0] < width:
        imgui.same_line(left + width)
    imgui.set_next_item_width(-1)
    return "##" + label


def flowing_checkbox(label: str, on: bool) -> bool:
    """Beside the last widget if there is room, or else on a new line. Returns whether it was clicked."""
    width = imgui.calc_text_size(label)[0] + 2 * imgui.get_frame_height()
    right = imgui.get_cursor_screen_pos()[0] + imgui.get_content_region_avail()[0]
    if imgui.get_item_rect_max()[0] + width < right:
        imgui.same_line()
    return bool(imgui.checkbox(label, on)[0])


def right_aligned(text: str, color: theme.Rgba = theme.QUIET) -> None:
    """At the end of the line just written."""
    imgui.same_line()
    spare = imgui.get_content_region_avail()[0] - imgui.calc_text_size(text)[0]
    imgui.set_cursor_pos_x(imgui.get_cursor_pos_x() + max(spare, 0))
    imgui.text_colored(color, text)


def heading(text: str, color: theme.Rgba = theme.TEXT) -> None:
    with theme.font(theme.TEXT_SIZE, bold=True):
        imgui.text_colored(color, text)


def note(text: str, right: float = 0) -> None:
    """It wraps at `right`, or else at the edge of its box."""
    with theme.font(theme.SMALL_SIZE):
        imgui.push_text_wrap_pos(right)
        imgui.text_disabled(text)
        imgui.pop_text_wrap_pos()


def swatch(color: Sequence[float], label: str) -> None:
    (x, y), side = imgui.get_cursor_screen_pos(), imgui.get_font_size()
    pen, corners = imgui.get_window_draw_list(), ((x, y + 3), (x + side - 6, y + side - 3))
    pen.add_rect_filled(*corners, theme.ink(color), 2)
    pen.add_rect(*corners, theme.ink(theme.QUIET, 0.6), 2)
    imgui.dummy((side - 8, side))
    imgui.same_line()
    imgui.text(label)


def slider(name: str, value: float | None, least: float, most: float) -> float | None:
    """The new value, if it was changed. It is whole if the ends are, and a wide range is logarithmic."""
    imgui.set_next_item_width(-1)
    flags = imgui.SliderFlags.LOGARITHMIC if 0 < 30 * least < most else imgui.SliderFlags.NONE
    unset = "" if value is not None else "not in use"
    value = least if value is None else value
    if isinstance(least, int) and isinstance(most, int):
        changed, value = imgui.slider_int(name, int(value), least, most, unset or "%d", flags)
    else:
        changed, value = imgui.slider_float(name, value, least, most, unset or "%.3g", flags)
    return value if changed else None
