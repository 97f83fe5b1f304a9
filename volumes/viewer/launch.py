"""Opening the window, or making do without one; and saving what it shows."""

import ctypes
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from attrs import evolve

from volumes.arrays import Pixels
from volumes.formats.export.output import save_picture
from volumes.gl.api import GL
from volumes.gl.contexts.windows import open_window
from volumes.view.headless import view_renderer
from volumes.view.painter import Painter
from volumes.viewer.session import Session

if TYPE_CHECKING:
    from volumes.viewer.window import Viewer


def launch(session: Session, *, thrifty: bool) -> None:
    """Returns when the window closes. With no display, saves a picture instead."""
    window = open_window(session.view.size, caption="volumes", file_drops=True)
    if window is None:
        with view_renderer() as renderer:
            pixels = renderer.render(evolve(session.view, legend=False))
        print(f"There is no display to open a window on, so the picture is in {save_as_new(pixels, 'demo')}")
        return
    with viewer_in(window, session, thrifty=thrifty) as viewer:
        viewer.run()


@contextmanager
def viewer_in(window: Any, session: Session, *, thrifty: bool = True) -> Iterator["Viewer"]:
    """Shows the window once its first picture is ready, and closes it after the block."""
    from volumes.viewer.window import Viewer  # importing pyglet's keys needs the display's libraries

    with closing(window), closing(Viewer(window, session, Painter(thrifty=thrifty, gradual=True))) as viewer:
        window.set_visible()
        yield viewer


def save_as_new(pixels: Pixels, stem: str) -> Path:
    """Saves as stem.png, or else as the first of stem-2.png, stem-3.png and so on that is free."""
    names = (f"{stem}-{number}.png" if number > 1 else f"{stem}.png" for number in count(1))
    path = Path(next(name for name in names if not os.path.lexists(name)))
    save_picture(pixels, path)
    return path.resolve()


def window_pixels(size: tuple[int, int]) -> Pixels:
    """What has been drawn in the window and not yet shown, top row first."""
    pixels = np.empty((size[1], size[0], 3), np.uint8)
    GL.glReadPixels(0, 0, *size, GL.GL_RGB, GL.GL_UNSIGNED_BYTE, ctypes.c_void_p(pixels.ctypes.data))
    return pixels[::-1]
