"""What is written over the scene: labels, legends, handles, the clock and messages."""

import math
from time import monotonic

import numpy as np
from slimgui import imgui

from volumes.render.overlays.steps import DESCRIPTIONS, describe
from volumes.view import navigation
from volumes.view.labels import theme
from volumes.view.labels.crossings_card import draw_explanation
from volumes.view.labels.penumbra_card import draw_sight
from volumes.view.labels.texel_card import draw_texel
from volumes.view.labels.widgets import Area, Point, card
from volumes.view.light_handles import handles
from volumes.view.painter import Picture, Side
from volumes.view.wording import caption_of, legends_of, note_on
from volumes.viewer import actions
from volumes.viewer.legends import draw_legend
from volumes.viewer.pointer import handle_under
from volumes.viewer.session import Session

MESSAGE_SECONDS, READING_SPEED = 3, 15  # and characters a second
ENDLESS_SECONDS = 20  # on the time bar of a scene that never repeats
TIME_BAR_HEIGHT, PASSES_HEIGHT = 34, 66


def draw(session: Session, picture: Picture, area: Area, *, labels: bool = True) -> None:
    imgui.get_background_draw_list().push_clip_rect(area.point((0, 0)), area.point((1, 1)))
    if labels:
        _light_handles(session, picture, area)
    if session.rival:
        _divider(session, area)
    for index in range(min(len(picture.sides), len(session.techniques))):
        _title(session, picture, index, area)
    if labels:
        _inset_labels(picture.sides[0], area)
    if session.probe and picture.sight:
        draw_sight(session, picture, area)
    elif session.probe and picture.explanation:
        draw_explanation(session, picture, area)
    if session.probe and picture.texel:
        draw_texel(session, picture.texel, picture.view, area)
    imgui.get_background_draw_list().pop_clip_rect()

    x, y = area.corner(0.5, 1)
    if session.step is not None:
        _passes(session, picture.sides[0], area)
        y -= PASSES_HEIGHT
    elif session.setup.scene.animations and area.interactive:
        _time_bar(session, area)
        y -= TIME_BAR_HEIGHT
    if lines := legends_of(picture):
        with card("legend", (x, y), (0.5, 1)), theme.font(theme.SMALL_SIZE):
            for line in lines:
                draw_legend(line, area.width - 40)
            y -= imgui.get_window_size()[1] + 4
    _message(session, area, (x, y))


def _title(session: Session, picture: Picture, index: int, area: Area) -> None:
    side = picture.sides[index]
    with card(f"title {index}", area.corner(index, 0), (index, 0)):
        with theme.font(theme.TEXT_SIZE, bold=True):
            title, setting = caption_of(session, index)
            imgui.text(title)
            if setting:
                carded = session.probe and "slice" not in side.findings.shown
                # Beside a rival or a pixel's card, there is room for only half a line.
                room = area.width * (0.5 if session.rival or carded else 0.8) - 40
                if imgui.calc_text_size(title + setting)[0] < room:
                    imgui.same_line(spacing=10)
                imgui.text_colored(theme.ACCENT, setting)
        if side.findings.wrong is not None:
            imgui.same_line(spacing=10)
            imgui.text_colored(
                theme.ACCENT, f"{side.findings.wrong:.2%} {'off' if side.findings.partial else 'wrong'}"
            )
        if session.frozen and not index:
            imgui.same_line(spacing=10)
            imgui.text_colored(theme.ACCENT, "camera frozen")
        if note := note_on(session, picture, index):
            with theme.font(theme.SMALL_SIZE):
                imgui.text_disabled(note)


def _inset_labels(side: Side, area: Area) -> None:
    pen, points = imgui.get_background_draw_list(), area.width / side.target.size[0]
    with theme.font(theme.SMALL_SIZE - 2):
        for inset in side.findings.insets:
            width, height = imgui.calc_text_size(inset.label)
            x, y = area.left + inset.left * points + 3, (inset.top + inset.side) * points - height - 3
            pen.add_rect_filled((x, y), (x + width + 6, y + height), theme.ink(theme.PAPER, 0.8), 2)
            pen.add_text((x + 3, y), theme.ink(theme.TEXT), inset.label)


def _light_handles(session: Session, picture: Picture, area: Area) -> None:
    pen, io, view = imgui.get_background_draw_list(), imgui.get_io(), picture.view
    found = handles(session.setup.scene, view)
    hovered = None if io.want_capture_mouse else handle_under(session, view, area, io.mouse_pos)
    chosen = min(found, key=lambda handle: handle.index != session.light, default=None)
    for handle in found:
        if (place := navigation.place_of(view, handle.point)) is None:
            continue
        x, y = area.point(place)
        color = theme.ink(0.35 + 0.65 * np.divide(handle.light.color, max(*handle.light.color, 1e-9)))
        outline = [area.point(corner) for corner in handle.outline_on(view)]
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
            pen.add_line(
                (x + 7 * across - 0.5, y + 7 * down - 0.5),
                (x + 11 * across - 0.5, y + 11 * down - 0.5),
                color,
                1.5,
            )
        if handle is chosen and len(found) > 1:
            pen.add_circle((x, y), 14, theme.ink(theme.ACCENT), thickness=1.5)
        if hovered and hovered.index == handle.index and not any(io.mouse_down):
            imgui.set_tooltip("Drag to move the light, and scroll to resize it")


def _divider(session: Session, area: Area) -> None:
    pen, (x, y) = imgui.get_background_draw_list(), area.point((session.divider, 0.5))
    pen.add_rect_filled((x - 1, 0), (x + 1, area.height), theme.ink(theme.TEXT))
    if not area.interactive:
        return
    pen.add_circle_filled((x, y), 14, theme.ink(theme.TEXT))
    for way in (-1, 1):
        pen.add_triangle_filled(
            (x + 3 * way, y - 5 * way), (x + 9 * way, y), (x + 3 * way, y + 5 * way), theme.ink(theme.PAPER)
        )


def _time_bar(session: Session, area: Area) -> None:
    imgui.push_style_var(imgui.StyleVar.WINDOW_PADDING, (4, 4))
    with card("time", area.corner(0.5, 1), (0.5, 1), clickable=True), theme.font(theme.SMALL_SIZE - 2):
        if imgui.button("Play###pause" if session.paused else "Pause###pause", (50, 0)):
            session.paused = not session.paused
        imgui.same_line()
        duration = session.setup.scene.duration or ENDLESS_SECONDS
        imgui.set_next_item_width(max(0.35 * area.width, 40))
        moved, time = imgui.slider_float("##time", session.time % duration, 0, 0.999 * duration, "%.2f s")
        if moved:
            session.time, session.paused = time, True
        imgui.same_line()
        left = imgui.get_cursor_pos_x()
        imgui.text_disabled("paused" if session.paused else f"{session.rate:.0f} fps")
        imgui.same_line(left + 44)
        imgui.dummy((0, 0))  # one width, whatever the text
    imgui.pop_style_var()


def _passes(session: Session, side: Side, area: Area) -> None:
    count = len(side.passes)
    step = min(session.step or 0, count - 1)
    with card("passes", area.corner(0.5, 1), (0.5, 1), clickable=True):
        for way, direction in ((-1, imgui.Dir.UP), (1, imgui.Dir.DOWN)) if area.interactive else ():
            if imgui.arrow_button(f"step {way}", direction):
                actions.step_by(session, way, count)
            imgui.same_line()
        with theme.font(theme.TEXT_SIZE, bold=True):
            imgui.text_colored(theme.ACCENT, f"Pass {step + 1} of {count}: {side.passes[step]}")
        imgui.text(describe(side.passes[step]))
        imgui.same_line(max(imgui.calc_text_size(text)[0] for text in DESCRIPTIONS.values()) + 10)
        imgui.dummy((0, 0))  # one width for every pass, so that the buttons stay under the mouse


def _message(session: Session, area: Area, above_legend: Point) -> None:
    if monotonic() > session.message_time + MESSAGE_SECONDS + min(len(session.message), 300) / READING_SPEED:
        session.message = ""
    if text := session.mistake or session.message:
        # A pixel's card is at the top.
        at, pivot = (above_legend, (0.5, 1)) if session.probe else (area.point((0.5, 0.12)), (0.5, 0))
        with card("message", at, pivot):
            imgui.push_text_wrap_pos(0.8 * area.width)
            imgui.text_colored(theme.ACCENT, text[:600])
            imgui.pop_text_wrap_pos()
