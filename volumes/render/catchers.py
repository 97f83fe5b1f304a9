"""Shadow catchers: surfaces that show the background, darkened by the shadows on them.

A catcher is first drawn white, with no shadows. The background, divided by that picture, is the paint with
which it would look just like the background. Then the usual passes light and shadow it in that paint.

At each pixel, the lights' joint colour is taken out, as by a white balance. Ambient light counts as grey.
Otherwise each shadow under a blue sky would be blue, and in a picture with alpha it would glow on black.
"""

from collections.abc import Callable

from volumes.frame.frame import Frame
from volumes.frame.stats import FrameStats
from volumes.gl.api import GL
from volumes.gl.programs import defines, glsl
from volumes.gl.targets import kept_target
from volumes.render.background import clear_color, draw_background
from volumes.render.canvas import Canvas


def paint_catchers(frame: Frame, draw_unshadowed: Callable[[Frame, Canvas], object]) -> None:
    """Sets `frame.catcher_paint`."""
    device, size, white = frame.device, frame.size, frame.afresh()
    white.layer, white.stats = frame.layer & frame.table.catchers, FrameStats()
    white.haze_density = 0  # so haze dims a catcher as it does any surface
    text = defines(CATCHER=True) + glsl(__package__, "catcher.glsl")
    white.catcher_paint = text, {}

    canvas = device.keep(("catchers", size), lambda: Canvas(device, size).in_floats)
    draw_unshadowed(white, canvas)
    backdrop = kept_target(device, "backdrop", size, GL.GL_RGBA32F)
    backdrop.clear(clear_color(white, canvas))
    draw_background(white, canvas)
    images = {"backdrop": backdrop.colors[0], "unshadowed": canvas.target.colors[0]}
    frame.catcher_paint = defines(PAINTED=True) + text, images
