"""Dear ImGui in a pyglet window. It measures in points from the top left; a point is `scale` pixels."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from pyglet.window import key, mouse
from slimgui import imgui
from slimgui.integrations.opengl import OpenGLRenderer

from volumes.gl.state import configure
from volumes.view.labels import theme
from volumes.view.navigation import wheel_steps

BUTTONS = {mouse.LEFT: 0, mouse.RIGHT: 1, mouse.MIDDLE: 2}
USUAL_SIZE = 960, 540  # points
NOWHERE = -1e30


class Gui:
    def __init__(self, window: Any) -> None:
        self.zoom = 1.0
        self._window = window
        self._context = imgui.create_context()
        self._renderer: Any = OpenGLRenderer()  # type: ignore[no-untyped-call]
        self._io = io = imgui.get_io()
        io.ini_filename = None
        io.config_mac_osx_behaviors = False  # they would make Ctrl and a drag into a right drag
        io.backend_flags |= (
            imgui.BackendFlags.RENDERER_HAS_TEXTURES | imgui.BackendFlags.RENDERER_HAS_VTX_OFFSET
        )
        theme.apply()
        window.push_handlers(self)

    @property
    def scale(self) -> float:
        """Text grows with the window, so that a full screen shows what the usual window does."""
        width, height = self._window.get_framebuffer_size()
        return float(max(self._window.scale, min(width / USUAL_SIZE[0], height / USUAL_SIZE[1])) * self.zoom)

    @contextmanager
    def frame(self, seconds: float) -> Iterator[None]:
        width, height = self._window.get_framebuffer_size()
        self._io.display_size = width / self.scale, height / self.scale
        self._io.display_framebuffer_scale = self.scale, self.scale
        self._io.delta_time = max(seconds, 1e-4)
        imgui.new_frame()  # type: ignore[no-untyped-call]
        yield
        imgui.render()

    def draw(self) -> None:
        configure()
        self._renderer.render(imgui.get_draw_data())

    def close(self) -> None:
        self._renderer.shutdown()
        imgui.destroy_context(self._context)

    def on_mouse_motion(self, x: float, y: float, *unused: float) -> None:
        height = self._window.get_framebuffer_size()[1]
        self._io.add_mouse_pos_event((x + 0.5) / self.scale, (height - y - 0.5) / self.scale)

    def on_mouse_drag(self, x: float, y: float, *unused: float) -> None:
        self.on_mouse_motion(x, y)

    def on_mouse_press(self, x: float, y: float, button: int, modifiers: int, down: bool = True) -> None:
        self.on_mouse_motion(x, y)
        self._io.add_key_event(imgui.Key.MOD_SHIFT, bool(modifiers & key.MOD_SHIFT))
        # Not as Ctrl: with that, a click makes a slider into a text field, and no keys are passed on.
        self._io.add_key_event(imgui.Key.MOD_ALT, bool(modifiers & (key.MOD_CTRL | key.MOD_ALT)))
        if button in BUTTONS:
            self._io.add_mouse_button_event(BUTTONS[button], down)

    def on_mouse_release(self, x: float, y: float, button: int, modifiers: int) -> None:
        self.on_mouse_press(x, y, button, modifiers, down=False)

    def on_mouse_scroll(self, x: float, y: float, sideways: float, upwards: float) -> None:
        self._io.add_mouse_wheel_event(sideways, wheel_steps(upwards, sys.platform))

    def on_mouse_leave(self, x: float, y: float) -> None:
        if not any(self._io.mouse_down):
            self._io.add_mouse_pos_event(NOWHERE, NOWHERE)
