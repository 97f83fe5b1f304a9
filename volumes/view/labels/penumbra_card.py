"""A clicked pixel under soft volumes: the light as that point sees it, on a card."""

import math

import numpy as np
from slimgui import imgui

from volumes.casting.soft.definition import LightCoverage
from volumes.render.overlays import colors
from volumes.view import navigation
from volumes.view.description import View
from volumes.view.labels import theme, widgets
from volumes.view.labels.crossings_card import WIDTH, footnote, probe_card
from volumes.view.labels.widgets import Area
from volumes.view.light_handles import handles
from volumes.view.painter import Picture
from volumes.view.probing import penumbra_verdict

SIDE = 164
BLOCKED, EDGE = (0.23, 0.25, 0.38), (1.0, 0.3, 0.25)


def draw_penumbra(view: View, picture: Picture, area: Area) -> None:
    assert picture.probed.seen_light
    sight = picture.probed.seen_light.sight
    _in_scene(view, picture, area)
    heading, reason = penumbra_verdict(sight)
    with probe_card(view, area, heading):
        _diagram(sight)
        imgui.same_line(spacing=10)
        imgui.begin_group()
        with theme.font(theme.SMALL_SIZE):
            blocked = int(sight.blocked.sum())
            imgui.text("The light, seen\nfrom this point")
            widgets.swatch(colors.WHITE, f"{len(sight.samples) - blocked} arrive")
            widgets.swatch(BLOCKED, f"{blocked} blocked")
            widgets.swatch(EDGE, f"{len(sight.edges)} edge{'s' * (len(sight.edges) != 1)}")
            imgui.dummy((WIDTH - SIDE - 10, 0))
        imgui.end_group()
        footnote(reason)


def _diagram(sight: LightCoverage) -> None:
    pen, corner = imgui.get_window_draw_list(), np.array(imgui.get_cursor_screen_pos())
    imgui.dummy((SIDE, SIDE))
    middle, scale = corner + SIDE / 2, np.array([1, -1]) * (SIDE / 2 - 2)
    pen.add_rect_filled(
        tuple(corner), tuple(corner + SIDE), theme.ink((0.02, 0.02, 0.04)), SIDE / 2 * sight.disc
    )
    radius = min(0.36 * SIDE / math.sqrt(len(sight.samples)), 8)
    inks = np.where(sight.blocked[:, None], BLOCKED, sight.arrives ** (1 / 2.2))
    for place, color in zip((middle + sight.samples * scale).tolist(), inks.tolist(), strict=True):
        pen.add_circle_filled(place, radius, theme.ink(color))
    for start, end in (middle + sight.edges * scale).tolist():
        pen.add_line(start, end, theme.ink(EDGE), 2)


def _in_scene(view: View, picture: Picture, area: Area) -> None:
    """A ring round the point, and the way from there to the light."""
    assert picture.probed.seen_light
    pen, frustum, (_, point, index) = (
        imgui.get_background_draw_list(),
        picture.frustum,
        picture.probed.seen_light,
    )
    if (hit := navigation.place_of(frustum, point)) is None:
        return
    for handle in handles(view.scene, frustum):
        # Only a light that is in the picture is drawn where it really is.
        for corner in (
            handle.outline_on(frustum)[:: 8 if handle.is_round else 1]
            if handle.index == index and handle.is_in_place
            else ()
        ):
            pen.add_line(area.point(hit), area.point(corner), theme.ink(colors.LIT, 0.6))
    pen.add_circle(area.point(hit), 7, theme.ink(theme.PAPER), thickness=4.5)
    pen.add_circle(area.point(hit), 7, theme.ink(theme.TEXT), thickness=2)
