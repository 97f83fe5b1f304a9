"""The taps of PCF and PCSS: over the map's texels on a card, and on the surface in the scene."""

import math
from collections.abc import Callable
from itertools import pairwise

import numpy as np
from slimgui import imgui

from volumes.arrays import Bools, Floats
from volumes.frame.camera_view import CameraView
from volumes.render.overlays import colors
from volumes.render.overlays.taps import Disc, Filtering, Penumbra, Taps
from volumes.scene.materials import Color
from volumes.view.labels import theme, widgets
from volumes.view.labels.card_parts import WIDTH, ring
from volumes.view.labels.widgets import Area, Point

SIDE = 140  # of a diagram; two fit side by side
TIMES = "\N{MULTIPLICATION SIGN}"
LIT, BLOCKED, BLOCKER, MISSED = colors.LIT, (0.05, 0.04, 0.09), (1.0, 0.4, 0.35), (0.6, 0.63, 0.7)
CLEAR, NEARER = theme.HOVERED, (0.5, 0.28, 0.76)  # texels
MOST_NUMBERED = 5  # the widest kernel that has room for its weights as numbers
LEAST_SPACING = 3  # between taps on screen, for them to be marked


def filter_diagrams(filtering: Filtering, depth: float, digits: int) -> None:
    """`depth` is the surface's own, less the bias. Depths get that many `digits` after the point."""
    with theme.font(theme.SMALL_SIZE):
        imgui.push_style_var(imgui.StyleVar.ITEM_SPACING, (WIDTH - 2 * SIDE, 2))
        if penumbra := filtering.penumbra:
            _search_diagram(penumbra.search, filtering.within)
            imgui.same_line()
            _similar_triangles(penumbra, depth, digits)
            _width(penumbra, depth, digits)
        _filter_diagram(filtering)
        imgui.same_line()
        _sums(filtering)
        imgui.pop_style_var()


def _sums(filtering: Filtering) -> None:
    _, _, weights, blocked = filtering.taps
    side = math.isqrt(len(weights))
    name = f"{side} {TIMES} {side} texels"
    if filtering.disc:
        name = f"Disc and 3 {TIMES} 3" if filtering.square else "Taps in a disc"
    imgui.begin_group()
    imgui.text(f"3. {name}" if filtering.penumbra else name)
    imgui.text_disabled("Taps")
    widgets.right_aligned("Weight")
    for color, name, chosen in (LIT, "lit", ~blocked), (BLOCKED, "blocked", blocked):
        widgets.swatch(color, f"{chosen.sum()} {name}")
        widgets.right_aligned(f"{weights[chosen].sum():.0%}", theme.TEXT)
    imgui.dummy((SIDE, 6))
    widgets.swatch(NEARER, "texel is nearer")
    imgui.end_group()


def _search_diagram(search: Disc, within: Floats) -> None:
    """The taps of the blocker search. A blocker's dot is larger if it weighs more in the mean."""
    taps = search.taps
    imgui.begin_group()
    imgui.text("1. Blockers")
    imgui.same_line(spacing=5)
    imgui.text_colored((*BLOCKER, 1), f"{taps.blocked.sum()} of {len(taps.blocked)}")
    pen, at = _piece_of_map(search, within)
    for tap in np.argsort(taps.weights):
        color = BLOCKER if taps.blocked[tap] else MISSED
        _dot(pen, at(taps.places[tap]), 2 + 2 * math.sqrt(taps.weights[tap]), color)
    imgui.end_group()


def _filter_diagram(filtering: Filtering) -> None:
    """A tap shows its weight as a number if there is room, or else by its area. A cross marks the point."""
    places, _, weights, blocked = filtering.taps
    spacing = SIDE / math.sqrt(len(places))
    if filtering.disc:
        pen, at = _piece_of_map(filtering.disc, filtering.within)
    else:
        pen, at = _grid(blocked.reshape(math.isqrt(len(places)), -1), places[0] - 0.5, 1)
        if len(places) <= MOST_NUMBERED**2:
            for place, weight, is_blocked in zip(places, weights, blocked, strict=True):
                _number(pen, at(place), weight, is_blocked, min(0.43 * spacing, 15))
            return
    radii = (min(0.3 * spacing, 4.5) if filtering.disc else 0.36 * spacing) * np.sqrt(weights / weights.max())
    for place, radius, is_blocked in zip(places, radii.tolist(), blocked, strict=True):
        _dot(pen, at(place), radius, BLOCKED if is_blocked else LIT)
    x, y = at(filtering.within)
    for color, thickness in (theme.PAPER, 3.5), (theme.TEXT, 1.5):
        pen.add_line((x - 4, y), (x + 4, y), theme.ink(color), thickness)
        pen.add_line((x, y - 4), (x, y + 4), theme.ink(color), thickness)


def _grid(nearer: Bools, least: Floats, stride: int) -> tuple[imgui.DrawList, Callable[[Floats], Point]]:
    """Draws cells of `stride` texels, from the place `least`. Also returns where a place is on screen."""
    pen, (left, top) = imgui.get_window_draw_list(), imgui.get_cursor_screen_pos()
    imgui.dummy((SIDE, SIDE))
    cell = SIDE / len(nearer)
    gap = float(stride == 1 and cell > 5)
    for (row, column), is_nearer in np.ndenumerate(nearer):
        x, y = left + cell * column, top + SIDE - cell * (row + 1)
        pen.add_rect_filled(
            (x, y), (x + cell - gap, y + cell - gap), theme.ink(NEARER if is_nearer else CLEAR)
        )

    def at(place: Floats) -> Point:
        x, y = ((place - least) * cell / stride).tolist()
        return left + x, top + SIDE - y

    return pen, at


def _piece_of_map(disc: Disc, within: Floats) -> tuple[imgui.DrawList, Callable[[Floats], Point]]:
    pen, at = _grid(disc.nearer, np.full(2, 0.5 - disc.stride * len(disc.nearer) / 2), disc.stride)
    (x, y), (right, top) = at(within), at(within + disc.radius)
    pen.add_ellipse((x, y), (right - x, y - top), theme.ink(theme.QUIET, 0.5))
    with theme.font(theme.SMALL_SIZE - 3):
        text = f"{disc.stride * len(disc.nearer)} texels"
        left, bottom = imgui.get_item_rect_min()[0], imgui.get_item_rect_max()[1]
        width, height = imgui.calc_text_size(text)
        pen.add_rect_filled((left, bottom - height), (left + width + 3, bottom), theme.ink(theme.PAPER, 0.8))
        pen.add_text((left, bottom - height), theme.ink(theme.QUIET), text)
    return pen, at


def _dot(pen: imgui.DrawList, at: Point, radius: float, color: Color) -> None:
    pen.add_circle_filled(at, 1.3 * radius, theme.ink(theme.QUIET if color == BLOCKED else theme.PAPER))
    pen.add_circle_filled(at, radius, theme.ink(color))


def _number(pen: imgui.DrawList, at: Point, weight: float, blocked: bool, radius: float) -> None:
    """A tap with its weight on it, in percent."""
    text = f"{100 * weight:.0f}"
    pen.add_circle_filled(at, radius, theme.ink(BLOCKED if blocked else LIT))
    with theme.font(theme.SMALL_SIZE - 2, bold=True):
        width, height = imgui.calc_text_size(text)
        ink = theme.ink(theme.TEXT if blocked else theme.PAPER)
        pen.add_text((at[0] - width / 2, at[1] - height / 2), ink, text)


def _similar_triangles(penumbra: Penumbra, depth: float, digits: int) -> None:
    """The light, a blocker's edge and the penumbra from the side. It is not to scale."""
    imgui.begin_group()
    imgui.text("2. Penumbra")
    pen, (left, top) = imgui.get_window_draw_list(), imgui.get_cursor_screen_pos()
    imgui.dummy((SIDE, SIDE))
    imgui.end_group()
    middle, high, low = left + SIDE / 2, top + 22, top + SIDE - 22
    share = float(np.clip(penumbra.gap / max(depth, 1e-30), 0.1, 0.75))  # of the way up from the surface
    edge, scale = (middle, low + share * (high - low)), 0.4 * SIDE / max(share, 1 - share)
    lamp = (
        f"{penumbra.lamp_width:.3g}" if penumbra.lamp_width else f"{penumbra.light_angle:.3g}\N{DEGREE SIGN}"
    )
    labels = [(top, LIT, f"light, {lamp} wide"), (low + 3, colors.WHITE, f"surface at {depth:.{digits}f}")]
    pen.add_line((left, low), (left + SIDE, low), theme.ink(MISSED))
    pen.add_line(
        (middle - scale * (1 - share), high), (middle + scale * (1 - share), high), theme.ink(LIT), 3
    )
    if penumbra.search.taps.blocked.any():
        for y, half, color in (high, scale * (1 - share), LIT), (low, scale * share, colors.WHITE):
            pen.add_triangle_filled((middle - half, y), (middle + half, y), edge, theme.ink(color, 0.2))
        pen.add_line((middle - scale * share, low), (middle + scale * share, low), theme.ink(colors.WHITE), 3)
        pen.add_line((left, edge[1]), edge, theme.ink(BLOCKER), 3)
        labels.append((edge[1] - 21, BLOCKER, f"blockers' mean {depth - penumbra.gap:.{digits}f}"))
    with theme.font(theme.SMALL_SIZE - 1):
        for y, color, text in labels:
            pen.add_text((middle - imgui.calc_text_size(text)[0] / 2, y), theme.ink(color), text)


def _width(penumbra: Penumbra, depth: float, digits: int) -> None:
    """Writes the formula for the penumbra's width, with this pixel's numbers in it."""
    if not penumbra.search.taps.blocked.any():
        return
    gap, texels = f"{penumbra.gap:.{digits}f}", penumbra.texels.max()
    if penumbra.lamp_width:
        product = f"{penumbra.lamp_width:.3g} {TIMES} {gap} / {depth - penumbra.gap:.{digits}f}"
    else:
        product = f"2 tan {penumbra.light_angle / 2:.3g}\N{DEGREE SIGN} {TIMES} {gap}"
    imgui.text(f"Width {product} = {penumbra.width:.2g}")
    widgets.right_aligned(f"{texels:.{int(texels < 10)}f} texels", theme.TEXT)


def taps_in_scene(filtering: Filtering, point: Floats, frustum: CameraView, area: Area) -> None:
    """Each kernel's outline on the surface, with its taps if there is room. For PCSS, also the search."""
    pen = imgui.get_background_draw_list()
    if (hit := area.point_of(frustum, point)) is None:
        return

    def line(points: Floats, color: Color) -> list[Point]:
        shown = [at for each in points if (at := area.point_of(frustum, each))]
        for ink, thickness in (theme.ink(theme.PAPER, 0.6), 3.5), (theme.ink(color), 1.5):
            for start, end in pairwise(shown) if len(shown) == len(points) else ():
                pen.add_line(start, end, ink, thickness)
        return shown

    def dots(taps: Taps, radius: float, lit: Color, blocked: Color) -> None:
        for place, is_blocked in zip(taps.points, taps.blocked, strict=True):
            if at := area.point_of(frustum, place):
                _dot(pen, at, radius, blocked if is_blocked else lit)

    if penumbra := filtering.penumbra:
        line(penumbra.search.rim, BLOCKER)
        if penumbra.search.taps.blocked.any() and (
            ends := line(np.array([point, penumbra.blocker]), BLOCKER)
        ):
            _dot(pen, ends[-1], 4, BLOCKER)
    kernel = filtering.kernels[-1]
    rim = np.array(line(kernel.rim, LIT) or [hit])
    x, y = rim.T
    spacing = math.sqrt(abs(x[1:] @ y[:-1] - x[:-1] @ y[1:]) / 2 / len(kernel.taps.weights))
    if spacing > LEAST_SPACING:
        dots(kernel.taps, min(spacing / 3.3, 2.5), LIT, BLOCKED)
    if np.ptp(rim, axis=0).max() < 16:
        ring(pen, hit)
