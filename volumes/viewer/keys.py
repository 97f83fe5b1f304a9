"""The keyboard, and the help that lists it."""

from collections.abc import Container

import numpy as np
from pyglet.window import key
from slimgui import imgui

from volumes.render.overlays import OVERLAYS
from volumes.techniques.registry import WITH_BUTTONS
from volumes.view import navigation
from volumes.view.labels import theme
from volumes.view.labels.widgets import card
from volumes.viewer import actions, light_sizes
from volumes.viewer.session import Session

SCRUB_SECONDS = 0.1
FLYING_SPEED = 0.6  # distances to the camera's target, each second
FLYING = {
    key.D: (1, 0, 0), key.E: (0, 1, 0), key.S: (0, 0, 1),
    key.A: (-1, 0, 0), key.Q: (0, -1, 0), key.W: (0, 0, -1),
}  # fmt: skip

HELP = {
    "Shadows": [
        *((entry.key, entry.title) for entry in WITH_BUTTONS if entry.key),
        ("[, ]", "Smaller, larger light"),
        ("M", "Two side by side"),
        ("N, P", "Next, previous lesson"),
        ("Enter", "Its fault or its cure"),
        ("Space", "Pause"),
        ("Left, Right", "Scrub time"),
        ("Y", "Torch"),
    ],
    "Look inside": [
        *((overlay.key, overlay.label) for overlay in OVERLAYS.values()),
        ("L", "Of the next light"),
        ("Z", "Freeze the camera"),
        ("Down, Up", "Step through the passes"),
        ("Click", "Explain a pixel"),
    ],
    "View": [
        ("Drag", "Orbit, or move a light"),
        ("Right drag", "Pan"),
        ("Ctrl drag", "Look around"),
        ("Wheel", "Zoom"),
        ("WASD, QE", "Fly"),
        ("F2", "Walk; Shift runs"),
        ("R", "Reset camera and lights"),
        ("Tab", "Hide the panel"),
        ("+, -", "Text size"),
        ("F11", "Full screen"),
        ("F12", "Save a screenshot"),
        ("Ctrl C", "Copy it as a command"),
        ("Drop a file", "Open it"),
        ("Esc", "Close, or free the mouse"),
        ("Ctrl Q", "Quit"),
    ],
}


def press(session: Session, symbol: int, pass_count: int) -> None:
    for overlay in OVERLAYS.values():
        if symbol == getattr(key, overlay.key):
            actions.press_overlay(session, overlay.name)
    match symbol:
        case key.N | key.PAGEDOWN:
            session.turn_page(1)
        case key.P | key.PAGEUP:
            session.turn_page(-1)
        case key.ENTER | key.NUM_ENTER:
            actions.flip_control(session)
        case key.SPACE:
            session.paused = not session.paused
        case key.DOWN | key.UP:
            session.view.step_by(1 if symbol == key.DOWN else -1, pass_count)
            session.paused = True
        case key.M:
            actions.toggle_rival(session)
        case key.L:
            actions.next_light(session.view)
        case key.Z:
            session.toggle_frozen()
        case key.Y:
            actions.toggle_torch(session.view)
        case key.F2:
            session.toggle_walking()
        case key.R:
            session.view.reset()
        case key.TAB:
            session.panel_shown = not session.panel_shown
        case key.H | key.F1:
            session.help_shown = not session.help_shown


def type_text(session: Session, text: str) -> None:
    """Digits are taken as text, since some keyboards need Shift for them."""
    for entry in WITH_BUTTONS:
        if text == entry.key:
            actions.switch(session, entry)
    if text in ("[", "]"):
        light_sizes.resize(session, 1 if text == "]" else -1)
    if text == "?":
        session.help_shown = True


def repeat(session: Session, motion: int) -> None:
    if motion in (key.MOTION_LEFT, key.MOTION_RIGHT):
        actions.scrub(session, SCRUB_SECONDS if motion == key.MOTION_RIGHT else -SCRUB_SECONDS)


def fly(session: Session, held: Container[int], seconds: float) -> None:
    if ways := [way for symbol, way in FLYING.items() if symbol in held]:
        stride = FLYING_SPEED * navigation.distance(session.view.camera) * seconds
        session.view.own_camera = navigation.moved(session.view.camera, stride * np.sum(ways, axis=0))


def draw_help() -> None:
    width, height = imgui.get_io().display_size
    imgui.set_next_window_focus()
    imgui.set_next_window_bg_alpha(1)
    with card("help", (width / 2, height / 2), (0.5, 0.5)):
        for heading, rows in HELP.items():
            imgui.begin_group()
            with theme.font(theme.TITLE_SIZE, bold=True):
                imgui.text(heading)
            indent = max(imgui.calc_text_size(keys)[0] for keys, _ in rows) + 12
            for keys, effect in rows:
                imgui.text_colored(theme.ACCENT, keys)
                imgui.same_line(indent)
                imgui.text(effect)
            imgui.end_group()
            imgui.same_line(spacing=24)
