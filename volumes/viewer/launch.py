"""Opening the window, or making do without one."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np

from volumes.gl.api import GL
from volumes.gl.contexts.opening import open_context
from volumes.gl.contexts.windows import open_window
from volumes.view.painter import Painter
from volumes.viewer.screenshots import save_as_new
from volumes.viewer.session import Session

if TYPE_CHECKING:
    from volumes.viewer.window import Viewer

SAMPLES = 4
SOFTWARE = "llvmpipe", "softpipe", "software", "swiftshader", "basic render"


def launch(session: Session, size: tuple[int, int], samples: int | None) -> None:
    """Returns when the window closes. With no display, saves a picture instead."""
    window = open_window(size, caption="volumes", file_drops=True)
    if window is None:
        with closing(open_context(headless=True)) as context, context.current():
            picture = painter_for(samples).paint(session, size)
            pixels = np.ascontiguousarray(picture.sides[0].target.read()[..., :3])
        print(f"There is no display to open a window on, so the picture is in {save_as_new(pixels, 'demo')}")
        return
    with viewer_in(window, session, samples) as viewer:
        viewer.run()


@contextmanager
def viewer_in(window: Any, session: Session, samples: int | None = None) -> Iterator["Viewer"]:
    """Shows the window once its first picture is ready, and closes it after the block."""
    from volumes.viewer.window import Viewer  # importing pyglet's keys needs the display's libraries

    with closing(window), closing(Viewer(window, session, painter_for(samples, gradual=True))) as viewer:
        # While a window is dragged or resized on Windows, pyglet shows frames of its own accord.
        window.push_handlers(on_draw=lambda: viewer.draw(0))
        window.set_visible()
        yield viewer


def painter_for(samples: int | None, *, gradual: bool = False) -> Painter:
    """By default, a driver that draws in software smooths edges only when nothing moves."""
    in_software = any(name in GL.glGetString(GL.GL_RENDERER).decode().lower() for name in SOFTWARE)
    return Painter(samples or SAMPLES, samples or (1 if in_software else SAMPLES), gradual=gradual)
