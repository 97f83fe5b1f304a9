"""The window: events in, a picture and its panel out."""

import shlex
import subprocess
import sys
from pathlib import Path
from time import monotonic
from typing import Any

import numpy as np
import pyglet
from pyglet.window import key, mouse
from slimgui import imgui

from volumes.compiling import Policy, StillCompiling, following, is_compiling
from volumes.errors import GraphicsError, InputError, printable
from volumes.gl import state
from volumes.gl.api import GL
from volumes.techniques.registry import STENCIL, is_users
from volumes.techniques.user_files import users_mistake
from volumes.view.description import LAST_STEP
from volumes.view.flags import command_for
from volumes.view.labels import theme
from volumes.view.labels.widgets import Area
from volumes.view.navigation import turned, wheel_steps
from volumes.view.painter import Painter, Picture
from volumes.view.wording import title_of
from volumes.viewer import actions, hud, keys
from volumes.viewer.fallback import NO_OBJECTS, NOTICES, FallbackPainter
from volumes.viewer.launch import save_as_new, window_pixels
from volumes.viewer.panel.layout import PANEL_WIDTH, Panel
from volumes.viewer.pointer import Pointer
from volumes.viewer.session import LONGEST_STEP, Session
from volumes.viewer.walking.controls import WAYS, WalkControls

SHORTEST_FRAME = 1 / 120  # seconds
WAKEFUL_SECONDS = 1.0  # of drawing after the last event, for the panel to settle
ZOOMS = {"+": 0.125, "=": 0.125, "-": -0.125}
BUTTONS = {mouse.LEFT: 0, mouse.RIGHT: 1, mouse.MIDDLE: 2}
USUAL_SIZE = 960, 540  # points
NOWHERE = -1e30
MOUSE_TURN = 0.003  # radians for each point that the mouse moves, while it looks around


class Viewer:
    def __init__(self, window: Any, session: Session, painter: Painter) -> None:
        self.window, self.session = window, session
        self._fallback, self._gui, self._pointer = FallbackPainter(painter), Gui(window), Pointer()
        self._panel, self._walk_controls = Panel(), WalkControls()
        self._has_mouse = False
        self._held: set[int] = set()
        self._tapped: set[int] = set()  # since the last frame, which may have taken longer than a tap
        self._dropped: str | None = None
        self._screenshot_wanted = self._drop_waits = False
        self._last_event = monotonic()
        self._drawable = session.saved()
        self._picture = self._painted()
        window.push_handlers(self)
        _mend_drops(window)

    def run(self) -> None:
        # pyglet calls `draw` at this interval. With no interval, its loop for M1 Macs wakes every 0.1 ms.
        self.window.draw = self.tick
        pyglet.app.run(SHORTEST_FRAME)

    def tick(self, seconds: float) -> None:
        """Draws a frame, unless it would be the last one again."""
        session = self.session
        session.advance(seconds)
        session.reload()
        pressed, self._tapped = self._held | self._tapped, set()
        if session.view.walking:
            self._walk_controls.walk(session, self._picture, pressed, min(seconds, LONGEST_STEP))
        else:
            keys.fly(session, pressed, min(seconds, LONGEST_STEP))
        self._take_or_free_mouse()
        if self._fallback.notice:
            session.say(self._fallback.notice)
        awake = monotonic() < self._last_event + WAKEFUL_SECONDS or session.message
        if awake or not self.is_current():
            self.draw(seconds)
            self._present()
        if self._dropped is not None:  # only now, with word of it on the screen
            self._open_dropped(self._dropped)

    def _take_or_free_mouse(self) -> None:
        """It is not taken in the middle of a drag, which would then never end."""
        session = self.session
        session.mouse_looks &= session.view.walking
        if session.mouse_looks != self._has_mouse and not any(self._gui.io.mouse_down):
            self._has_mouse = session.mouse_looks
            self.window.set_exclusive_mouse(self._has_mouse)
            self._gui.on_mouse_leave(0, 0)

    def _open_dropped(self, path: str) -> None:
        if not (self._drop_waits and is_compiling()):
            try:
                with following(Policy.NEVER_WAIT):
                    self.session.open_file(path)
                self._dropped, self._drop_waits = None, False
                return
            except StillCompiling:
                self._drop_waits = True
        self.session.say(NOTICES[NO_OBJECTS])

    def is_current(self) -> bool:
        """Whether drawing again would give the same picture."""
        self._lay_out()
        return self._fallback.is_current(self.session.view)

    def draw(self, seconds: float) -> None:
        self.window.switch_to()
        # Once before painting, so that a click shows in this frame, and once after, to label the new picture.
        self._interact(seconds)
        self._fallback.painter.timed = self.session.panel_shown and self._panel.shows_costs
        if not self.is_current():
            self._picture = self._painted()
            self._wake()
        self._show_picture()
        for _ in range(2 if self.session.paused else 1):  # a card finds its size one frame late
            self._interact(0)
        self._gui.draw()

    def close(self) -> None:
        self._gui.close()

    def _lay_out(self) -> Area:
        """Gives the view the size that the panel leaves, and returns where it goes."""
        width, height = (max(side, 1) for side in self.window.get_framebuffer_size())
        scale = self._gui.scale
        left = round(min(PANEL_WIDTH * scale, width // 2)) if self.session.panel_shown else 0
        self.session.view.size, self.session.view.text_scale = (width - left, height), scale
        return Area(left / scale, (width - left) / scale, height / scale)

    def _interact(self, seconds: float) -> None:
        session, picture, area = self.session, self._picture, self._lay_out()
        with self._gui.frame(self.window.get_framebuffer_size(), self._gui.scale, seconds):
            self._pointer.act(session, picture.frustum, area)
            hud.draw(session, picture, area)
            if area.left:
                self._panel.draw(session, picture, area.left)
            if session.help_shown:
                keys.draw_help()

    def _show_picture(self) -> None:
        """Copies it to the right of the panel."""
        width, height = self.session.view.size
        left = self.window.get_framebuffer_size()[0] - width
        GL.glBindFramebuffer(GL.GL_DRAW_FRAMEBUFFER, 0)
        GL.glColorMask(True, True, True, True)
        with state.scissored(np.array([(0, 0), (max(left, 0), height)])):
            GL.glClearBufferfv(GL.GL_COLOR, 0, np.array(theme.PAPER, np.float32))  # quicker than blending it
        self._picture.copy_to(0, self.session.view, left)
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, 0)

    def _painted(self) -> Picture:
        """What cannot be drawn gives way to the last session that could, and that to plain volumes."""
        for attempt in range(3):
            try:
                self._lay_out()
                picture = self._fallback.paint(self.session.view)
                break
            except Exception as error:
                # Whatever a user's technique returns may fail later, in our code.
                theirs = users_mistake(error) or any(map(is_users, self.session.view.techniques))
                if attempt == 2 or not (theirs or isinstance(error, InputError | GraphicsError)):
                    raise
                self._retreat(error, theirs=bool(theirs), plain=attempt > 0)
        self._drawable = self.session.saved()
        return picture

    def _retreat(self, error: Exception, *, theirs: bool, plain: bool) -> None:
        state.reset()
        session = self.session = self._drawable
        if plain:
            session.switch(STENCIL)
            session.view.technique, session.view.rival = STENCIL.make(), None
        else:
            session.say(users_mistake(error) or error)
            session.mistake = session.message if theirs else session.mistake

    def _present(self) -> None:
        if self._screenshot_wanted:
            self._save_screenshot()
        self.window.flip()
        caption = f"volumes: {self.session.view.title} | {title_of(self._picture.sides[0].technique)}"
        if caption != self.window.caption:
            self.window.set_caption(caption)

    def _save_screenshot(self) -> None:
        self._screenshot_wanted = False
        try:
            path = save_as_new(window_pixels(self.window.get_framebuffer_size()), "volumes")
            self.session.say(f"Saved {path}")
        except InputError as error:
            self.session.say(error)

    def _copy_command(self) -> None:
        """It is printed too, since on X11 the clipboard is emptied when the window closes."""
        view = self.session.view.copy()
        view.step = view.step and min(view.step, len(self._picture.sides[0].passes) - 1)
        words = command_for(view)
        line = printable(subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words))
        self.window.set_clipboard_text(line)
        print(line, flush=True)
        self.session.say("Copied the command that draws this view.")

    def _wake(self, *unused: object) -> None:
        self._last_event = monotonic()

    on_mouse_leave = on_expose = on_resize = on_scale = _wake

    # While a walker has the mouse, these return True, which keeps the events from the panel.

    def on_mouse_motion(self, x: float, y: float, right: float, up: float, *unused: int) -> bool:
        self._wake()
        if self._has_mouse and (right or up):
            view = self.session.view
            view.own_camera = turned(view.camera, MOUSE_TURN * right, -MOUSE_TURN * up)
        return self._has_mouse

    on_mouse_drag = on_mouse_motion

    def on_mouse_press(self, x: float, y: float, button: int, modifiers: int) -> bool:
        self._wake()
        if self._has_mouse and button == mouse.LEFT:
            self.session.click(np.array([0.5, 0.5]))
        return self._has_mouse

    def on_mouse_release(self, *unused: float) -> bool:
        self._wake()
        return self._has_mouse

    def on_mouse_scroll(self, x: float, y: float, sideways: float, upwards: float) -> bool:
        self._wake()
        if self._has_mouse:
            self.session.growth += wheel_steps(upwards, sys.platform)
        return self._has_mouse

    def on_key_press(self, symbol: int, modifiers: int) -> bool:
        self._wake()
        if symbol == key.C and modifiers & (key.MOD_CTRL | key.MOD_COMMAND):
            self._copy_command()
            return True
        if modifiers & (key.MOD_COMMAND | key.MOD_ALT):
            return False
        if symbol == key.Q and modifiers & key.MOD_CTRL:
            return self.on_close()
        self._held.add(symbol)
        self._tapped.add(symbol)
        self.session.mouse_looks |= self.session.view.walking and symbol in WAYS
        self._screenshot_wanted |= symbol == key.F12
        # Keys may come faster than pictures, so the passes may not have been counted yet.
        picture = self._picture
        keys.press(self.session, symbol, len(picture.sides[0].passes) if picture.stepped else LAST_STEP + 1)
        leaving = symbol == key.ESCAPE and not actions.dismiss(self.session)
        if symbol == key.F11 or (leaving and self.window.fullscreen):
            self.window.set_fullscreen(not self.window.fullscreen)
            self._held.clear()
        elif leaving:
            self.session.say("Ctrl+Q quits.")
        self._take_or_free_mouse()  # now, since more events may come before the next frame
        return True

    def on_key_release(self, symbol: int, modifiers: int) -> None:
        self._held.discard(symbol)

    def on_deactivate(self) -> None:
        self.session.mouse_looks = False
        self._held.clear()

    def on_text(self, text: str) -> None:
        self._wake()
        keys.type_text(self.session, text)
        self._gui.zoom = min(max(self._gui.zoom + ZOOMS.get(text, 0), 0.75), 2.5)

    def on_text_motion(self, motion: int) -> None:
        keys.repeat(self.session, motion)

    def on_file_drop(self, x: float, y: float, paths: list[str]) -> None:
        if paths:
            self._dropped = paths[0]
            self.session.say(f"Opening {Path(paths[0]).name}")

    def on_close(self) -> bool:
        pyglet.app.exit()
        return True


def _mend_drops(window: Any) -> None:
    """On X11, pyglet 2.1 raises a TypeError if a drag offers three types or fewer, or holds no file."""
    if not hasattr(window, "_event_drag_enter"):
        return
    enter, drop = window._event_drag_enter, window._event_drag_drop

    def on_enter(event: Any) -> None:
        source, flags, *types = event.xclient.data.l
        if flags & 1:  # more types than the event holds
            enter(event)
            return
        files = window._xdnd_atoms["text/uri-list"]
        window._xdnd_source, window._xdnd_version = source, flags >> 24
        window._xdnd_format = files if files in types else None

    def on_drop(event: Any) -> None:
        if window._xdnd_format:
            drop(event)

    window._event_drag_enter, window._event_drag_drop = on_enter, on_drop


class Gui(theme.ImGui):
    """Dear ImGui in a pyglet window: it passes on the mouse, and scales with the window."""

    def __init__(self, window: Any) -> None:
        super().__init__()
        self.zoom, self._window = 1.0, window
        self.io.config_mac_osx_behaviors = False  # they would make Ctrl and a drag into a right drag
        window.push_handlers(self)

    @property
    def scale(self) -> float:
        """Text grows with the window, so that a full screen shows what the usual window does."""
        width, height = self._window.get_framebuffer_size()
        return float(max(self._window.scale, min(width / USUAL_SIZE[0], height / USUAL_SIZE[1])) * self.zoom)

    def on_mouse_motion(self, x: float, y: float, *unused: float) -> None:
        height = self._window.get_framebuffer_size()[1]
        self.io.add_mouse_pos_event((x + 0.5) / self.scale, (height - y - 0.5) / self.scale)

    def on_mouse_drag(self, x: float, y: float, *unused: float) -> None:
        self.on_mouse_motion(x, y)

    def on_mouse_press(self, x: float, y: float, button: int, modifiers: int, down: bool = True) -> None:
        self.on_mouse_motion(x, y)
        self.io.add_key_event(imgui.Key.MOD_SHIFT, bool(modifiers & key.MOD_SHIFT))
        # Not as Ctrl: with that, a click makes a slider into a text field, and no keys are passed on.
        self.io.add_key_event(imgui.Key.MOD_ALT, bool(modifiers & (key.MOD_CTRL | key.MOD_ALT)))
        if button in BUTTONS:
            self.io.add_mouse_button_event(BUTTONS[button], down)

    def on_mouse_release(self, x: float, y: float, button: int, modifiers: int) -> None:
        self.on_mouse_press(x, y, button, modifiers, down=False)

    def on_mouse_scroll(self, x: float, y: float, sideways: float, upwards: float) -> None:
        self.io.add_mouse_wheel_event(sideways, wheel_steps(upwards, sys.platform))

    def on_mouse_leave(self, x: float, y: float) -> None:
        if not any(self.io.mouse_down):
            self.io.add_mouse_pos_event(NOWHERE, NOWHERE)
