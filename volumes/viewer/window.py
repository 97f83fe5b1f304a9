"""The window: events in, a picture and its panel out."""

from pathlib import Path
from time import monotonic
from typing import Any

import pyglet
from pyglet.window import key

from volumes.errors import GraphicsError, InputError
from volumes.formats.files import printable
from volumes.gl import state
from volumes.techniques.user_files import users_mistake
from volumes.view.labels import hud
from volumes.view.labels.widgets import Area
from volumes.view.painter import Painter, Picture, show
from volumes.view.settings import copy_command
from volumes.viewer import actions, keys, panel
from volumes.viewer.gui import Gui
from volumes.viewer.kinds import STENCIL, is_users, title_of
from volumes.viewer.pointer import Pointer
from volumes.viewer.screenshots import save_as_new, window_pixels
from volumes.viewer.session import LONGEST_STEP, Session

SHORTEST_FRAME = 1 / 120  # seconds
WAKEFUL_SECONDS = 1.0  # of drawing after the last event, for the panel to settle
ZOOMS = {"+": 0.125, "=": 0.125, "-": -0.125}


class Viewer:
    def __init__(self, window: Any, session: Session, painter: Painter) -> None:
        self.window, self.session = window, session
        self._painter, self._gui, self._pointer = painter, Gui(window), Pointer()
        self._panel = panel.Panel()
        self._held: set[int] = set()
        self._dropped: str | None = None
        self._screenshot_wanted = False
        self._last_event = monotonic()
        self._drawable = session.saved()
        self._picture = self._painted(self._layout()[1])
        window.push_handlers(self)
        _mend_drops(window)

    def run(self) -> None:
        pyglet.clock.schedule_interval(self.tick, SHORTEST_FRAME)
        try:
            pyglet.app.run(None)
        finally:
            pyglet.clock.unschedule(self.tick)

    def tick(self, seconds: float) -> None:
        """Draws a frame, unless it would be the last one again."""
        session = self.session
        session.advance(seconds)
        session.reload()
        keys.fly(session, self._held, min(seconds, LONGEST_STEP))
        awake = monotonic() < self._last_event + WAKEFUL_SECONDS or session.message
        if awake or not self.is_current():
            self.draw(seconds)
            self._present()
        if self._dropped is not None:  # only now, with word of it on the screen
            path, self._dropped = self._dropped, None
            self.session.open_file(path)

    def is_current(self) -> bool:
        """Whether drawing again would give the same picture."""
        return self._painter.is_current(self.session, self._layout()[1])

    def draw(self, seconds: float) -> None:
        self.window.switch_to()
        # Once before painting, so that a click shows in this frame, and once after, to label the new picture.
        self._interact(seconds)
        size = self._layout()[1]
        self._paint(size)
        session = self.session
        show(self._picture, session.divider, (self.window.get_framebuffer_size()[0] - size[0], 0, *size))
        for _ in range(2 if session.paused else 1):  # a card finds its size one frame late
            self._interact(0)
        self._gui.draw()

    def close(self) -> None:
        self._gui.close()

    def _layout(self) -> tuple[Area, tuple[int, int]]:
        """Where the scene goes, and its size in pixels."""
        width, height = (max(side, 1) for side in self.window.get_framebuffer_size())
        scale = self._gui.scale
        left = round(min(panel.WIDTH * scale, width // 2)) if self.session.panel_shown else 0
        return Area(left / scale, (width - left) / scale, height / scale), (width - left, height)

    def _interact(self, seconds: float) -> None:
        session, picture, (area, size) = self.session, self._picture, self._layout()
        with self._gui.frame(seconds):
            self._pointer.act(session, picture.view, area, size)
            hud.draw(session, picture, area)
            if area.left:
                self._panel.draw(session, picture, area.left)
            if session.help_shown:
                keys.draw_help()

    def _paint(self, size: tuple[int, int]) -> None:
        if not self._painter.is_current(self.session, size):
            self._picture = self._painted(size)
            self._wake()

    def _painted(self, size: tuple[int, int]) -> Picture:
        """What cannot be drawn gives way to the last session that could, and that to plain volumes."""
        for attempt in range(3):
            try:
                picture = self._painter.paint(self.session, size, self._gui.scale)
                break
            except Exception as error:
                # Whatever a user's technique returns may fail later, in our code.
                theirs = users_mistake(error) or any(map(is_users, self.session.techniques))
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
            session.setup.technique, session.rival = STENCIL.make(), None
        else:
            ours = isinstance(error, InputError | GraphicsError)
            said = users_mistake(error) or (error if ours else f"{type(error).__name__}: {error}")
            session.say(said)
            session.mistake = printable(said) if theirs else session.mistake

    def _present(self) -> None:
        if self._screenshot_wanted:
            self._save_screenshot()
        self.window.flip()
        caption = f"volumes: {self.session.title} | {title_of(self._picture.sides[0].technique)}"
        if caption != self.window.caption:
            self.window.set_caption(caption)

    def _save_screenshot(self) -> None:
        self._screenshot_wanted = False
        try:
            path = save_as_new(window_pixels(self.window.get_framebuffer_size()), "volumes")
            self.session.say(f"Saved {path}")
        except InputError as error:
            self.session.say(error)

    def _wake(self, *unused: object) -> None:
        self._last_event = monotonic()

    on_mouse_motion = on_mouse_drag = on_mouse_press = on_mouse_release = on_mouse_scroll = _wake
    on_mouse_leave = on_expose = on_resize = on_scale = _wake

    def on_key_press(self, symbol: int, modifiers: int) -> bool:
        self._wake()
        if symbol == key.C and modifiers & (key.MOD_CTRL | key.MOD_COMMAND):
            look = self._layout()[1], self._gui.scale, self._painter.samples
            copy_command(self.window, self.session, self._picture, *look)
            return True
        if modifiers & (key.MOD_COMMAND | key.MOD_ALT):
            return False
        if symbol == key.Q and modifiers & key.MOD_CTRL:
            return self.on_close()
        self._held.add(symbol)
        self._screenshot_wanted |= symbol == key.F12
        keys.press(self.session, symbol, len(self._picture.sides[0].passes))
        leaving = symbol == key.ESCAPE and not actions.dismiss(self.session)
        if symbol == key.F11 or (leaving and self.window.fullscreen):
            self.window.set_fullscreen(not self.window.fullscreen)
            self._held.clear()
        elif leaving:
            self.session.say("Ctrl+Q quits.")
        return True

    def on_key_release(self, symbol: int, modifiers: int) -> None:
        self._held.discard(symbol)

    def on_deactivate(self) -> None:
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
