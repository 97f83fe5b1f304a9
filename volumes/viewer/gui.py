"""Dear ImGui in a pyglet window: it passes on the mouse, and scales with the window."""

import sys
from typing import Any

from pyglet.window import key, mouse
from slimgui import imgui

from volumes.view.labels import theme
from volumes.view.navigation import wheel_steps

BUTTONS = {mouse.LEFT: 0, mouse.RIGHT: 1, mouse.MIDDLE: 2}
USUAL_SIZE = 960, 540  # points
NOWHERE = -1e30


class Gui(theme.ImGui):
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
