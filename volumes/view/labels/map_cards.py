"""A clicked pixel's card for a depth map, a moment map or a user's technique."""

import math
from collections.abc import Iterable
from itertools import pairwise

import numpy as np
from slimgui import imgui

from volumes.arrays import Floats
from volumes.frame.camera_view import CameraView
from volumes.render.overlays import colors
from volumes.render.overlays.slices import MINUS
from volumes.render.overlays.term import MapReading, TermValue
from volumes.render.overlays.texel import ROW, Texel
from volumes.scene.materials import Color
from volumes.view.description import View
from volumes.view.labels import theme, widgets
from volumes.view.labels.card_parts import WIDTH, probe_card, ring
from volumes.view.labels.filter_diagrams import filter_diagrams, taps_in_scene
from volumes.view.labels.widgets import Area
from volumes.view.verdicts import CURVE, OWN, TRUE, figures_of, term_verdict, texel_verdict

HIGH, LOW = 100, 68  # the diagram of texels: alone, and under the taps
STORED, BIASED = colors.LIT, colors.ENTRY
CURVE_HEIGHT, AXIS_HEIGHT = 112, 17  # the diagram of a term, and the line of words under it


def draw_texel(view: View, texel: Texel, frustum: CameraView, area: Area) -> None:
    filtering = texel.filtering if texel.faces_light else None
    if filtering:
        taps_in_scene(filtering, texel.point, frustum, area)
    else:
        _texel_in_scene(texel, frustum, area)
    digits = max(1 - math.floor(math.log10(max(np.ptp(texel.corners, axis=0).max(), 1e-9))), 0)
    with probe_card(view, area, *texel_verdict(texel)):
        if filtering:
            filter_diagrams(filtering, texel.own - texel.bias, max(digits - 1, 0))
        if not (filtering and filtering.penumbra):  # which has depths of its own
            _texel_diagram(texel, LOW if filtering else HIGH)
            _depths(texel, digits)


def _depths(texel: Texel, digits: int) -> None:
    depths = (
        (STORED, f"Stored in texel {texel.column}, {texel.row}", texel.stored),
        (OWN, "Own depth", texel.own),
        (BIASED, f"Own {MINUS} bias of {texel.bias:.{digits}f}", texel.own - texel.bias),
    )
    rows = [
        (color, name, "empty" if math.isinf(depth) else f"{depth:.{digits}f}")
        for color, name, depth in depths
    ]
    _figure_rows(rows, gap=1)


def _texel_diagram(texel: Texel, height: float) -> None:
    """A row of texels from the side, with the light above. Stored depths are steps."""
    pen, (left, top) = imgui.get_window_draw_list(), imgui.get_cursor_screen_pos()
    imgui.dummy((WIDTH, height))
    stride, half = WIDTH / ROW, abs(texel.slope) * ROW / 2
    depths = [texel.own - half - texel.bias, texel.own + half, min(texel.stored, texel.own)]
    least, span = min(depths), max(float(np.ptp(depths)), 1e-12)

    def at(place: float, depth: float) -> tuple[float, float]:
        return left + WIDTH / 2 + place * stride, top + 18 + (height - 24) * min((depth - least) / span, 2)

    pen.push_clip_rect((left, top), (left + WIDTH, top + height), True)
    pen.add_rect_filled((at(-0.5, 0)[0], top), (at(0.5, 0)[0], top + height), theme.ink(theme.HOVERED))
    for place, stored in enumerate(texel.neighbours.tolist(), -(ROW // 2)):
        (x, y), (right, _) = at(place - 0.5, stored), at(place + 0.5, stored)
        pen.add_rect_filled((x, y), (right - 1, top + 3 * height), theme.ink(colors.COUNTS[2], 0.4))  # shadow
        pen.add_line((x, y), (right - 1, y), theme.ink(STORED), 2.5)
    for depth, color in (texel.own - texel.bias, BIASED), (texel.own, OWN):
        first, last = (at(end, depth + (end - texel.offset) * texel.slope) for end in (-ROW / 2, ROW / 2))
        pen.add_line(first, last, theme.ink(color), 1.5)
        pen.add_circle_filled(at(texel.offset, depth), 4.5, theme.ink(color))
    pen.pop_clip_rect()
    with theme.font(theme.SMALL_SIZE - 2):
        pen.add_text((left, top), theme.ink(theme.QUIET), "light from above")


def _texel_in_scene(texel: Texel, frustum: CameraView, area: Area) -> None:
    """The texel's outline on the surface, and a ring that finds it however small it is."""
    pen = imgui.get_background_draw_list()
    corners = [point for corner in texel.corners if (point := area.point_of(frustum, corner))]
    if len(corners) < 4 or (hit := area.point_of(frustum, texel.point)) is None:
        return
    radius = 8 + max(math.dist(hit, corner) for corner in corners)
    for color, outline, circle in (theme.PAPER, 4, 4.5), (STORED, 2, 2):
        pen.add_quad(corners[0], corners[1], corners[2], corners[3], theme.ink(color), outline)
        pen.add_circle(hit, min(radius, 60), theme.ink(color), thickness=circle)
    pen.add_circle_filled(hit, 2, theme.ink(OWN))


def draw_term(view: View, value: TermValue, frustum: CameraView, area: Area) -> None:
    if point := area.point_of(frustum, value.point):
        ring(imgui.get_background_draw_list(), point)
    with probe_card(view, area, *term_verdict(value)):
        if reading := value.reading:
            _curve_diagram(reading)
            with theme.font(theme.SMALL_SIZE):
                _figure_rows(figures_of(value), gap=0)
            imgui.spacing()


def _curve_diagram(reading: MapReading) -> None:
    """The light that a surface would get at each depth: by the texels themselves, and by the technique."""
    pen, (left, top) = imgui.get_window_draw_list(), imgui.get_cursor_screen_pos()
    imgui.dummy((WIDTH, CURVE_HEIGHT))
    tried, curve, bottom = reading.tried, np.nan_to_num(reading.curve), top + CURVE_HEIGHT - AXIS_HEIGHT

    def at(depths: Floats, shares: Floats) -> list[tuple[float, float]]:
        across = left + WIDTH * (depths - tried[0]) / np.ptp(tried)
        return list(zip(across.tolist(), (bottom - (bottom - top - 4) * shares).tolist(), strict=True))

    pen.add_rect_filled((left, top), (left + WIDTH, bottom), theme.ink(theme.FIELD))
    steps = at(tried, reading.unblocked(tried))
    for (x, y), (right, _) in pairwise(steps):
        pen.add_rect_filled((x, y), (right, bottom), theme.ink(TRUE, 0.3))
    for points, color in (steps, TRUE), (at(tried, curve), CURVE):
        pen.add_polyline(points, theme.ink(color), flags=imgui.DrawFlags.NONE, thickness=2)
    own = np.array([reading.depth])
    ((x, y),) = at(own, np.interp(own, tried, curve))
    pen.add_line((x, top), (x, bottom), theme.ink(OWN), 1.5)
    pen.add_circle_filled((x, y), 4.5, theme.ink(CURVE))
    with theme.font(theme.SMALL_SIZE - 2):
        for text, anchor in ("nearer", 0), ("light at each depth", 0.5), ("deeper", 1):
            x = left + anchor * (WIDTH - imgui.calc_text_size(text)[0])
            pen.add_text((x, bottom), theme.ink(theme.QUIET), text)


def _figure_rows(figures: Iterable[tuple[Color | None, str, str]], gap: float) -> None:
    """Rows with a name at the left and a number at the right. A row with no colour is grey."""
    imgui.push_style_var(imgui.StyleVar.ITEM_SPACING, (6, gap))
    for color, name, number in figures:
        ink = (*color, 1) if color else theme.QUIET
        imgui.text_colored(ink, name)
        widgets.right_aligned(number, ink)
    imgui.pop_style_var()
