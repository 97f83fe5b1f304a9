"""What is written over a picture: titles, legends, the lights' symbols, and which pass is shown."""

import math
import re
from contextlib import closing

import numpy as np
from attrs import evolve
from slimgui import imgui

from volumes.arrays import Pixels
from volumes.gl.api import GL
from volumes.gl.device import Device
from volumes.gl.targets import Target, kept_target
from volumes.render.overlays.steps import DESCRIPTIONS, describe, is_image
from volumes.render.overlays.subject import Legend
from volumes.view.description import Probe, View
from volumes.view.labels import theme
from volumes.view.labels.probe_cards import draw_probe
from volumes.view.labels.widgets import Area, Point, Rect, card, heading, swatch, window_rect, wrapped
from volumes.view.light_handles import handles
from volumes.view.painter import Picture, Side
from volumes.view.wording import caption_of, legends_of, note_on

PASSES_HEIGHT, SWATCH_GAP = 66, 10
LAYOUT_FRAMES = 3  # a card is measured in one frame of Dear ImGui, and placed in the next
CARD_AREA = Area(0, 640, 1000, interactive=False)  # has room for the largest card
CARD_SCALE = 2


def write_onto(page: Target, view: View, picture: Picture, *, cards: bool = True) -> None:
    """Draws the labels onto `page`. Dear ImGui starts anew, so that no picture depends on the last."""
    area = Area(0, page.size[0] / view.scale, page.size[1] / view.scale, interactive=False)
    with closing(theme.ImGui()) as gui:
        if not (view.legend and cards):
            imgui.get_style().alpha = 0  # hides every card, and leaves the divider and a pixel's ray
        for _ in range(LAYOUT_FRAMES):
            with gui.frame(page.size, view.scale, 1 / 60):
                draw_labels(view, picture, area)
        page.bind()
        gui.draw()


def draw_labels(view: View, picture: Picture, area: Area, kept_free: float = 0, message: str = "") -> None:
    """Draws all the labels. A strip at the bottom, `kept_free` points high, is left empty."""
    imgui.get_background_draw_list().push_clip_rect(area.point((0, 0)), area.point((1, 1)))
    passes = picture.sides[0].passes
    shows_image = view.step is not None and is_image(passes[min(view.step, len(passes) - 1)])
    if view.legend and not shows_image:
        _light_handles(view, picture, area)
    if view.rival:
        _divider(view, area)
    sides = range(min(len(picture.sides), len(view.techniques)))
    taken = [_title(view, picture, index, area) for index in sides] + _inset_rects(picture.sides[0], area)
    if view.legend:
        _inset_labels(picture.sides[0], area)

    x, y = area.corner(0.5, 1)
    y -= kept_free
    taken.append(Rect(area.left, y, area.left + area.width, y + kept_free))
    if view.step is not None:
        taken.append(_passes(view, picture.sides[0], area))
        y -= PASSES_HEIGHT
    if legends := legends_of(picture):
        with card("legend", (x, y), (0.5, 1)), theme.font(theme.SMALL_SIZE):
            for legend in legends:
                _legend(legend, area.width - 40)
            taken.append(window_rect())
            y -= imgui.get_window_size()[1] + 4
    if message:  # a pixel's card would rather be at the top
        place, pivot = ((x, y), (0.5, 1)) if view.probe else (area.point((0.5, 0.12)), (0.5, 0))
        with card("message", place, pivot):
            wrapped(message[:600], theme.ACCENT, 0.8 * area.width)
            taken.append(window_rect())
    if view.probe:
        draw_probe(view, picture, evolve(area, clicked=_clicked(view.probe, picture, area), taken=taken))
    imgui.get_background_draw_list().pop_clip_rect()


def _clicked(probe: Probe, picture: Picture, area: Area) -> Point | None:
    """Where the clicked point is now, since the camera may have moved."""
    if picture.probed.point is None:
        return area.point((np.array(probe.pixel) + 0.5) / probe.size)
    return area.point_of(picture.frustum, picture.probed.point)


def _title(view: View, picture: Picture, index: int, area: Area) -> Rect:
    side, caption = picture.sides[index], caption_of(view, index)
    room = area.width * (0.5 if view.rival else 0.9) - 40
    # A line may break between two options, but not between one and its value.
    setting = re.sub("(?<!,) ", "\N{NO-BREAK SPACE}", caption.setting)
    with card(f"title {index}", area.corner(index, 0), (index, 0)):
        heading(caption.title)
        used = imgui.get_item_rect_size()[0]
        frozen = "camera frozen" * bool(view.frozen and not index)
        with theme.font(theme.TEXT_SIZE, bold=True):
            for text in filter(None, [setting, side.findings.headline, frozen]):
                if used + imgui.calc_text_size(text)[0] < room:
                    imgui.same_line(spacing=10)
                else:
                    used = 0
                wrapped(text, theme.ACCENT, max(room, 100) + 20)
                used += imgui.get_item_rect_size()[0] + 10
        if view.swept and not index:  # on a line of its own, so that nothing moves as it changes
            heading(view.swept, theme.ACCENT)
        if note := note_on(view, picture, index):
            with theme.font(theme.SMALL_SIZE):
                imgui.text_disabled(note)
        return window_rect()


def _inset_rects(side: Side, area: Area) -> list[Rect]:
    points = area.width / side.target.size[0]
    return [
        Rect(
            area.left + each.left * points,
            each.top * points,
            area.left + (each.left + each.width) * points,
            (each.top + each.side) * points,
        )
        for each in side.findings.insets
    ]


def _inset_labels(side: Side, area: Area) -> None:
    pen = imgui.get_background_draw_list()
    with theme.font(theme.SMALL_SIZE - 2):
        for inset, box in zip(side.findings.insets, _inset_rects(side, area), strict=True):
            width, height = imgui.calc_text_size(inset.label)
            x, y = box.left + 3, box.bottom - height - 3
            pen.add_rect_filled((x, y), (x + width + 6, y + height), theme.ink(theme.PAPER, 0.8), 2)
            pen.add_text((x + 3, y), theme.ink(theme.TEXT), inset.label)


def _light_handles(view: View, picture: Picture, area: Area) -> None:
    pen, frustum = imgui.get_background_draw_list(), picture.frustum
    # For a walker, they would show through walls.
    light_handles = [] if view.walking else handles(view.scene, frustum, view.held_lights)
    chosen = min(light_handles, key=lambda handle: handle.index != view.light, default=None)
    for handle in light_handles:
        if (centre := area.point_of(frustum, handle.point)) is None:
            continue
        x, y = centre
        color = theme.ink(0.35 + 0.65 * np.divide(handle.light.color, max(*handle.light.color, 1e-9)))
        outline = [area.point(corner) for corner in handle.outline_on(frustum)]
        # A light that would be hidden behind its symbol gets only the symbol.
        large = any(math.dist(corner, (x, y)) > 6 for corner in outline)
        pen.add_circle_filled((x, y), 14, theme.ink(theme.PAPER, 0.55))
        if large:
            pen.add_convex_poly_filled(outline, color)
            pen.add_polyline(
                outline, theme.ink(theme.PAPER, 0.6), flags=imgui.DrawFlags.CLOSED, thickness=1.5
            )
            color = theme.ink(theme.PAPER, 0.45)
        pen.add_circle_filled((x, y), 5, color)
        for turn in range(8):
            across, down = math.cos(turn * math.tau / 8), math.sin(turn * math.tau / 8)
            start, end = ((x + radius * across - 0.5, y + radius * down - 0.5) for radius in (7, 11))
            pen.add_line(start, end, color, 1.5)
        if handle is chosen and len(light_handles) > 1:
            pen.add_circle((x, y), 14, theme.ink(theme.ACCENT), thickness=1.5)


def _divider(view: View, area: Area) -> None:
    pen, (x, y) = imgui.get_background_draw_list(), area.point((view.divider, 0.5))
    pen.add_rect_filled((x - 1, 0), (x + 1, area.height), theme.ink(theme.TEXT))
    if not area.interactive:
        return
    pen.add_circle_filled((x, y), 14, theme.ink(theme.TEXT))
    for way in (-1, 1):
        pen.add_triangle_filled(
            (x + 3 * way, y - 5 * way), (x + 9 * way, y), (x + 3 * way, y + 5 * way), theme.ink(theme.PAPER)
        )


def _passes(view: View, side: Side, area: Area) -> Rect:
    count = len(side.passes)
    step = min(view.step or 0, count - 1)
    with card("passes", area.corner(0.5, 1), (0.5, 1), clickable=True):
        for way, direction in ((-1, imgui.Dir.UP), (1, imgui.Dir.DOWN)) if area.interactive else ():
            if imgui.arrow_button(f"step {way}", direction):
                view.step_by(way, count)
            imgui.same_line()
        heading(f"Pass {step + 1} of {count}: {side.passes[step]}", theme.ACCENT)
        imgui.text(describe(side.passes, step))
        imgui.same_line(max(imgui.calc_text_size(text)[0] for text in DESCRIPTIONS.values()) + 10)
        imgui.dummy((0, 0))  # one width for every pass, so that the buttons stay under the mouse
        return window_rect()


def _legend(legend: Legend, width: float) -> None:
    """Draws a legend, on as many lines of this `width` as it needs."""
    used = 0.0
    if legend.heading:
        with theme.font(imgui.get_font_size(), bold=True):
            imgui.text(legend.heading)
        used = imgui.get_item_rect_size()[0]
    for color, label in legend.swatches:
        needed = imgui.calc_text_size(label)[0] + imgui.get_font_size() + SWATCH_GAP
        if used and used + needed <= width:
            imgui.same_line(spacing=SWATCH_GAP)
        else:
            used = 0
        swatch(color, label)
        used += needed


def card_picture(device: Device, view: View, picture: Picture) -> Pixels | None:
    """A clicked pixel's card as a picture of its own. It is drawn on a clear sheet and cut out."""
    size = round(CARD_SCALE * CARD_AREA.width), round(CARD_SCALE * CARD_AREA.height)
    sheet = kept_target(device, "card", size, GL.GL_RGBA8)
    with closing(theme.ImGui()) as gui:
        for _ in range(LAYOUT_FRAMES):
            with gui.frame(size, CARD_SCALE, 1 / 60):
                marks = imgui.get_background_draw_list()
                marks.push_clip_rect((0, 0), (0, 0))  # they belong in the scene
                draw_probe(view, picture, CARD_AREA)
                marks.pop_clip_rect()
        sheet.clear((*theme.PAPER[:3], 0))
        gui.draw()
    pixels = sheet.read()
    rows, columns = np.nonzero(pixels[..., 3])
    if not len(rows):
        return None
    return pixels[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1, :3]
