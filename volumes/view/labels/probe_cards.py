"""A clicked pixel's explanation: marks in the scene, and a card for each kind of technique."""

import math

import numpy as np
from slimgui import imgui

from volumes.arrays import Pixels
from volumes.casting.soft.definition import LightCoverage
from volumes.frame.camera_view import CameraView
from volumes.render.overlays import colors
from volumes.render.overlays.pixel import Crossing, Explanation
from volumes.render.overlays.slices import MINUS, signed
from volumes.render.overlays.triangle import LightPath
from volumes.techniques.base import Technique
from volumes.view.description import View
from volumes.view.labels import theme, widgets
from volumes.view.labels.card_parts import WIDTH, card_window, probe_card, ring
from volumes.view.labels.map_cards import draw_term, draw_texel
from volumes.view.labels.widgets import Area, Point
from volumes.view.light_handles import handles
from volumes.view.painter import Picture
from volumes.view.probing import SeenLight, ray_length, ray_marks
from volumes.view.verdicts import count_remark, count_verdict, path_verdict, penumbra_verdict, stencil_by

MOST_SHOWN = 6  # crossings on each side of the surface, in the diagram
SIDE = 164  # of the diagram of the light
BLOCKED, EDGE = (0.23, 0.25, 0.38), (1.0, 0.3, 0.25)
CELLS = 56  # along a side of the diagram of a texture


def draw_probe(view: View, picture: Picture, area: Area) -> None:
    probed, frustum = picture.probed, picture.frustum
    if probed.seen_light:
        _draw_penumbra(view, probed.seen_light, frustum, area)
    elif probed.path:
        _draw_path(view, probed.path, frustum, area)
    elif probed.texel:
        draw_texel(view, probed.texel, frustum, area)
    elif probed.term:
        draw_term(view, probed.term, frustum, area)
    elif probed.crossings:
        _ray_in_scene(probed.crossings, frustum, area)
        if "slice" not in picture.sides[0].findings.shown:  # which shows the same crossings and sums
            _crossings_card(view, probed.crossings, picture.sides[0].technique, area)
    elif probed.no_shadow:
        with probe_card(view, area, *probed.no_shadow):
            pass
    if probed.other_light is not None:
        with card_window(area):  # this adds to the card
            widgets.note(
                f"This is light {probed.other_light + 1}. The chosen one does not reach here.", WIDTH + 10
            )


# Volumes: the ray in the scene, and the two sums.


def _crossings_card(view: View, explanation: Explanation, technique: Technique, area: Area) -> None:
    with probe_card(view, area, count_verdict(explanation), count_remark(explanation, technique)):
        _ray_diagram(explanation)
        for name, method, color, rule, total in (
            ("z-pass", "zpass", colors.ZPASS_SIDES, "sum before", explanation.zpass),
            ("z-fail", "zfail", colors.ZFAIL_SIDES, f"{MINUS} sum behind", explanation.zfail),
        ):
            imgui.text_colored((*color, 1), name)
            imgui.same_line(60)
            imgui.text(f"{rule} = {signed(total)}")
            if (stencil := stencil_by(explanation, method)) is not None:
                widgets.right_aligned(f"stencil {signed(stencil)}")


def _ray_diagram(explanation: Explanation) -> None:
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
    """The crossings to show. If there are too many, the last ones are replaced by their sum."""
    if len(crossings) <= MOST_SHOWN:
        return [*crossings]
    return [*crossings[: MOST_SHOWN - 1], sum(crossing.sign for crossing in crossings[MOST_SHOWN - 1 :])]


def _badge(pen: imgui.DrawList, at: Point, crossing: Crossing | int) -> None:
    """A crossing's +1 or -1: round for a side, square for a cap, and grey for the sum of several."""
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
        return area.point_of(frustum, ray.at(distance)) if math.isfinite(distance) else None

    beyond = ray_length(frustum)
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
    for place, crossing in ray_marks(explanation, frustum, (area.width, area.height), spacing=26):
        _badge(pen, area.point(place), crossing)
    ring(pen, hit)


# Soft volumes: the light as the point sees it.


def _draw_penumbra(view: View, seen: SeenLight, frustum: CameraView, area: Area) -> None:
    coverage = seen.coverage
    _light_in_scene(view, seen, frustum, area)
    with probe_card(view, area, *penumbra_verdict(coverage)):
        _light_diagram(coverage)
        imgui.same_line(spacing=10)
        imgui.begin_group()
        with theme.font(theme.SMALL_SIZE):
            blocked = int(coverage.blocked.sum())
            imgui.text("The light, seen\nfrom this point")
            widgets.swatch(colors.WHITE, f"{len(coverage.samples) - blocked} arrive")
            widgets.swatch(BLOCKED, f"{blocked} blocked")
            widgets.swatch(EDGE, f"{len(coverage.edges)} edge{'s' * (len(coverage.edges) != 1)}")
            imgui.dummy((WIDTH - SIDE - 10, 0))
        imgui.end_group()


def _light_diagram(coverage: LightCoverage) -> None:
    pen, corner = imgui.get_window_draw_list(), np.array(imgui.get_cursor_screen_pos())
    imgui.dummy((SIDE, SIDE))
    middle, scale = corner + SIDE / 2, np.array([1, -1]) * (SIDE / 2 - 2)
    rounding = SIDE / 2 * coverage.disc
    pen.add_rect_filled(tuple(corner), tuple(corner + SIDE), theme.ink((0.02, 0.02, 0.04)), rounding)
    radius = min(0.36 * SIDE / math.sqrt(len(coverage.samples)), 8)
    inks = np.where(coverage.blocked[:, None], BLOCKED, coverage.arrives ** (1 / 2.2))
    for place, color in zip((middle + coverage.samples * scale).tolist(), inks.tolist(), strict=True):
        pen.add_circle_filled(place, radius, theme.ink(color))
    for start, end in (middle + coverage.edges * scale).tolist():
        pen.add_line(start, end, theme.ink(EDGE), 2)


def _light_in_scene(view: View, seen: SeenLight, frustum: CameraView, area: Area) -> None:
    """A ring round the point, and the way from there to the light."""
    pen = imgui.get_background_draw_list()
    if (hit := area.point_of(frustum, seen.point)) is None:
        return
    for handle in handles(view.scene, frustum):
        # Only a light that is in the picture is drawn where it really is.
        if handle.index == seen.light and handle.is_in_place:
            for corner in handle.outline_on(frustum)[:: 8 if handle.is_round else 1]:
                pen.add_line(hit, area.point(corner), theme.ink(colors.LIT, 0.6))
    ring(pen, hit)


# Per-triangle volumes: the triangle in the scene, and the texel that the light meets.


def _draw_path(view: View, path: LightPath, frustum: CameraView, area: Area) -> None:
    pen, culprit = imgui.get_background_draw_list(), path.culprit if path.faces_light else None
    if culprit:
        a, b, c = culprit.corners
        segments = (a, b), (b, c), (c, a), (path.point, culprit.crossing)
        for segment, color in zip(segments, (EDGE, EDGE, EDGE, colors.LIT), strict=True):
            start, end = (area.point_of(frustum, place) for place in segment)
            if start and end:
                pen.add_line(start, end, theme.ink(theme.PAPER, 0.6), 4)
                pen.add_line(start, end, theme.ink(color), 2)
    if point := area.point_of(frustum, path.point):
        ring(pen, point)
    with probe_card(view, area, *path_verdict(path)):
        if culprit and culprit.texel and culprit.picture is not None:
            _texture_diagram(culprit.picture, culprit.texel)


def _texture_diagram(picture: Pixels, texel: tuple[int, int]) -> None:
    """The whole texture, coarsely, with a ring on one texel. A chequerboard shows through its holes."""
    pen, (left, top) = imgui.get_window_draw_list(), imgui.get_cursor_screen_pos()
    imgui.dummy((WIDTH, SIDE))
    left, cell, (height, width) = left + (WIDTH - SIDE) / 2, SIDE / CELLS, picture.shape[:2]
    middles = (np.arange(CELLS) + 0.5) / CELLS
    texels = picture[np.ix_((middles * height).astype(int), (middles * width).astype(int))] / 255
    board = 0.2 + 0.08 * ((np.indices((CELLS, CELLS, 1)) // 4).sum(axis=0) % 2)
    for row, line in enumerate((board + texels[..., 3:] * (texels[..., :3] - board)).tolist()):
        for column, color in enumerate(line):
            x, y = left + cell * column, top + cell * row
            pen.add_rect_filled((x, y), (x + cell, y + cell), theme.ink(color))
    ring(pen, (left + SIDE * (texel[0] + 0.5) / width, top + SIDE * (texel[1] + 0.5) / height))
