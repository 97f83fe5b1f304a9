"""A clicked pixel under a shadow map: its texel in the scene, and the depths that are compared on a card."""

import math

import numpy as np
from slimgui import imgui

from volumes.frame.camera_view import CameraView
from volumes.render.overlays import colors
from volumes.render.overlays.slice_inset import MINUS
from volumes.render.overlays.texel import ROW, Texel
from volumes.view import navigation
from volumes.view.description import View
from volumes.view.labels import theme, widgets
from volumes.view.labels.crossings_card import WIDTH, footnote, probe_card
from volumes.view.labels.widgets import Area
from volumes.view.probing import texel_verdict

HEIGHT = 96
STORED, OWN, BIASED = colors.LIT, colors.WHITE, colors.ENTRY


def draw_texel(view: View, texel: Texel, frustum: CameraView, area: Area) -> None:
    _in_scene(texel, frustum, area)
    heading, reason = texel_verdict(texel)
    with probe_card(view, area, heading):
        _diagram(texel)
        imgui.push_style_var(imgui.StyleVar.ITEM_SPACING, (6, 1))
        digits = max(2 - math.floor(math.log10(max(np.ptp(texel.corners, axis=0).max(), 1e-9))) - 1, 0)
        for color, name, depth in (
            (STORED, f"Stored in texel {texel.column}, {texel.row}", texel.stored),
            (OWN, "Own depth", texel.own),
            (BIASED, f"Own {MINUS} bias of {texel.bias:.{digits}f}", texel.own - texel.bias),
        ):
            imgui.text_colored((*color, 1), name)
            widgets.right_aligned("empty" if math.isinf(depth) else f"{depth:.{digits}f}", (*color, 1))
        imgui.pop_style_var()
        footnote(reason)


def _diagram(texel: Texel) -> None:
    """A row of texels from the side, with the light above. Stored depths are steps."""
    pen, (left, top) = imgui.get_window_draw_list(), imgui.get_cursor_screen_pos()
    imgui.dummy((WIDTH, HEIGHT))
    stride, half = WIDTH / ROW, abs(texel.slope) * ROW / 2
    depths = [texel.own - half - texel.bias, texel.own + half, min(texel.stored, texel.own)]
    least, span = min(depths), max(float(np.ptp(depths)), 1e-12)

    def at(place: float, depth: float) -> tuple[float, float]:
        return left + WIDTH / 2 + place * stride, top + 6 + (HEIGHT - 12) * min((depth - least) / span, 2)

    pen.push_clip_rect((left, top), (left + WIDTH, top + HEIGHT), True)
    pen.add_rect_filled((at(-0.5, 0)[0], top), (at(0.5, 0)[0], top + HEIGHT), theme.ink(theme.HOVERED))
    for place, stored in enumerate(texel.neighbours.tolist(), -(ROW // 2)):
        (x, y), (right, _) = at(place - 0.5, stored), at(place + 0.5, stored)
        pen.add_rect_filled((x, y), (right - 1, top + 3 * HEIGHT), theme.ink(colors.COUNTS[2], 0.4))  # shadow
        pen.add_line((x, y), (right - 1, y), theme.ink(STORED), 2.5)
    for depth, color in (texel.own - texel.bias, BIASED), (texel.own, OWN):
        first, last = (at(end, depth + (end - texel.offset) * texel.slope) for end in (-ROW / 2, ROW / 2))
        pen.add_line(first, last, theme.ink(color), 1.5)
        pen.add_circle_filled(at(texel.offset, depth), 4.5, theme.ink(color))
    pen.pop_clip_rect()
    with theme.font(theme.SMALL_SIZE - 2):
        x = left if texel.slope < 0 else left + WIDTH - imgui.calc_text_size("light from above")[0]
        pen.add_text((x, top), theme.ink(theme.QUIET), "light from above")


def _in_scene(texel: Texel, frustum: CameraView, area: Area) -> None:
    """The texel's outline on the surface, and a ring that finds it however small it is."""
    pen, places = imgui.get_background_draw_list(), [navigation.place_of(frustum, at) for at in texel.corners]
    corners = [area.point(place) for place in places if place is not None]
    if len(corners) < 4 or (hit := navigation.place_of(frustum, texel.point)) is None:
        return
    radius = 8 + max(math.dist(area.point(hit), corner) for corner in corners)
    for color, outline, ring in (theme.PAPER, 4, 4.5), (STORED, 2, 2):
        pen.add_quad(corners[0], corners[1], corners[2], corners[3], theme.ink(color), outline)
        pen.add_circle(area.point(hit), min(radius, 60), theme.ink(color), thickness=ring)
    pen.add_circle_filled(area.point(hit), 2, theme.ink(OWN))
