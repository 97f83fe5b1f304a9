"""A clicked pixel's explanation: its ray in the scene, and the two sums on a card."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from slimgui import imgui

from volumes.frame.camera_view import CameraView
from volumes.render.overlays import colors
from volumes.render.overlays.pixel import Crossing, Explanation
from volumes.render.overlays.slice_inset import MINUS, signed
from volumes.view import navigation
from volumes.view.description import View
from volumes.view.labels import theme, widgets
from volumes.view.labels.widgets import Area, Point
from volumes.view.painter import Picture
from volumes.view.probing import remark, stencil_by, verdict

WIDTH, CAPTION_HEIGHT = 290, 62
MOST_SHOWN = 6  # crossings on each side of the surface, in the diagram


def draw_crossings(view: View, picture: Picture, area: Area) -> None:
    explanation, technique = picture.probed.crossings, picture.sides[0].technique
    assert explanation
    _ray_in_scene(explanation, picture.frustum, area)
    if "slice" in picture.sides[0].findings.shown:
        return  # it shows the same crossings and sums
    with probe_card(view, area, verdict(explanation)):
        _diagram(explanation)
        for name, method, rule, total in (
            ("z-pass", "zpass", "sum before", explanation.zpass),
            ("z-fail", "zfail", f"{MINUS} sum behind", explanation.zfail),
        ):
            imgui.text_colored((*(colors.ZPASS_SIDES if method == "zpass" else colors.ZFAIL_SIDES), 1), name)
            imgui.same_line(60)
            imgui.text(f"{rule} = {signed(total)}")
            if (stencil := stencil_by(explanation, method)) is not None:
                widgets.right_aligned(f"stencil {signed(stencil)}")
        footnote(remark(explanation, technique))


@contextmanager
def probe_card(view: View, area: Area, heading: str) -> Iterator[None]:
    x, y = area.corner(1, 0)
    imgui.set_next_window_bg_alpha(0.95)
    with widgets.card(
        "pixel", (x, y + (0 if view.rival is None else CAPTION_HEIGHT)), (1, 0), clickable=True
    ):
        with theme.font(theme.TEXT_SIZE, bold=True):
            imgui.text(heading)
        if area.interactive:
            imgui.same_line(WIDTH - 12)
            if imgui.small_button("\N{MULTIPLICATION SIGN}"):
                view.probe = None
        yield


def footnote(text: str) -> None:
    with theme.font(theme.SMALL_SIZE):
        imgui.push_text_wrap_pos(WIDTH + 10)
        imgui.text_disabled(text)
        imgui.pop_text_wrap_pos()


def _diagram(explanation: Explanation) -> None:
    """The ray from left to right, with its crossings in order but not to scale."""
    pen, (left, top) = imgui.get_window_draw_list(), imgui.get_cursor_screen_pos()
    imgui.dummy((WIDTH, 50))
    before, behind = _shortened(explanation.before), _shortened(explanation.behind)
    stride, y = (WIDTH - 20) / (len(before) + len(behind) + 2), top + 17
    surface = left + 10 + stride * (len(before) + 1)
    pen.add_line((left + 4, y), (surface, y), theme.ink(colors.ZPASS_SIDES), 2)
    pen.add_line((surface, y), (left + WIDTH, y), theme.ink(colors.ZFAIL_SIDES), 2)
    pen.add_circle_filled((left + 4, y + 0.5), 4, theme.ink(theme.TEXT))
    pen.add_rect_filled((surface - 2, y - 13), (surface + 2, y + 13), theme.ink(theme.TEXT))
    for slot, crossing in (*enumerate(before, -len(before)), *enumerate(behind, 1)):
        _badge(pen, (surface + slot * stride, y), crossing)
    with theme.font(theme.SMALL_SIZE - 2):
        for text, x, anchor in (("eye", left, 0), ("surface", surface, 0.5), ("infinity", left + WIDTH, 1)):
            x = np.clip(x, left + 50, left + WIDTH - 72) if anchor == 0.5 else x
            pen.add_text((x - anchor * imgui.calc_text_size(text)[0], y + 15), theme.ink(theme.QUIET), text)


def _shortened(crossings: list[Crossing]) -> list[Crossing | int]:
    """Those past the first few become their sum."""
    if len(crossings) <= MOST_SHOWN:
        return [*crossings]
    return [*crossings[: MOST_SHOWN - 1], sum(crossing.sign for crossing in crossings[MOST_SHOWN - 1 :])]


def _badge(pen: imgui.DrawList, at: Point, crossing: Crossing | int) -> None:
    """Round for a side, square for a cap, and grey for the sum of several."""
    x, y = at
    if isinstance(crossing, int):
        value, color, rounding = crossing, theme.ink(theme.QUIET), 5
    else:
        value, rounding = crossing.sign, 10 if crossing.part == "sides" else 2
        color = theme.ink(colors.ENTRY if value > 0 else colors.EXIT)
    pen.add_rect_filled((x - 10, y - 10), (x + 10, y + 10), color, rounding)
    with theme.font(theme.SMALL_SIZE - 1, bold=True):
        width, height = imgui.calc_text_size(signed(value))
        pen.add_text((x - width / 2, y - height / 2), theme.ink(theme.PAPER), signed(value))


def _ray_in_scene(explanation: Explanation, frustum: CameraView, area: Area) -> None:
    pen, ray = imgui.get_background_draw_list(), explanation.ray

    def point(distance: float) -> Point | None:
        place = navigation.place_of(frustum, ray.at(distance)) if math.isfinite(distance) else None
        return None if place is None else area.point(place)

    beyond = 3 * frustum.farthest
    surface = min(explanation.surface, beyond)
    for start, end, color in ((0, surface, colors.ZPASS_SIDES), (surface, beyond, colors.ZFAIL_SIDES)):
        # In pieces, since part of it may be behind the eye.
        if points := [at for at in map(point, np.linspace(start, end, 40)) if at]:
            pen.add_line(points[0], points[-1], theme.ink(theme.PAPER, 0.6), 5)
            pen.add_line(points[0], points[-1], theme.ink(color), 2.5)
    if (hit := point(surface)) is None:
        return
    if (eye := point(0)) and math.dist(eye, hit) > 2:
        pen.add_circle_filled(eye, 6, theme.ink(theme.TEXT))
    for crossing in (*explanation.behind, *explanation.before):
        # From the pixel's own view, they would all hide it.
        if (at := point(crossing.distance)) and math.dist(at, hit) > 2:
            _badge(pen, at, crossing)
    pen.add_circle(hit, 7, theme.ink(theme.PAPER), thickness=4.5)
    pen.add_circle(hit, 7, theme.ink(theme.TEXT), thickness=2)
