"""What only the window has over its picture: the time bar and messages."""

from time import monotonic

from slimgui import imgui

from volumes.view.labels import theme
from volumes.view.labels.captions import draw_labels
from volumes.view.labels.widgets import Area, card
from volumes.view.painter import Picture
from volumes.viewer.session import Session

MESSAGE_SECONDS, READING_SPEED = 3, 15  # and characters a second
ENDLESS_SECONDS = 20  # on the time bar of a scene that never repeats
TIME_BAR_HEIGHT = 34


def draw(session: Session, picture: Picture, area: Area) -> None:
    timed = session.view.step is None and bool(session.view.scene.animations)
    if monotonic() > session.message_time + MESSAGE_SECONDS + min(len(session.message), 300) / READING_SPEED:
        session.message = ""
    draw_labels(session.view, picture, area, TIME_BAR_HEIGHT * timed, session.mistake or session.message)
    if timed:
        _time_bar(session, area)
    if session.mouse_looks:
        _crosshair(area)


def _crosshair(area: Area) -> None:
    """Marks the middle of the picture, which is the pixel that a walker's click explains."""
    pen, middle = imgui.get_background_draw_list(), area.point((0.5, 0.5))
    pen.add_circle(middle, 3.5, theme.ink(theme.PAPER, 0.6))
    pen.add_circle(middle, 2.5, theme.ink(theme.TEXT, 0.8))


def _time_bar(session: Session, area: Area) -> None:
    imgui.push_style_var(imgui.StyleVar.WINDOW_PADDING, (4, 4))
    with card("time", area.corner(0.5, 1), (0.5, 1), clickable=True), theme.font(theme.SMALL_SIZE - 2):
        if imgui.button("Play###pause" if session.paused else "Pause###pause", (50, 0)):
            session.paused = not session.paused
        imgui.same_line()
        duration = session.view.scene.duration or ENDLESS_SECONDS
        imgui.set_next_item_width(max(0.35 * area.width, 40))
        moved, time = imgui.slider_float(
            "##time", session.view.time % duration, 0, 0.999 * duration, "%.2f s"
        )
        if moved:
            session.view.time, session.paused = time, True
        imgui.same_line()
        left = imgui.get_cursor_pos_x()
        imgui.text_disabled("paused" if session.paused else f"{session.rate:.0f} fps")
        imgui.same_line(left + 44)
        imgui.dummy((0, 0))  # one width, whatever the text
    imgui.pop_style_var()
