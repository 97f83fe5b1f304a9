"""Antialiasing in which every sample gets its own answer.

The driver's multisampling tests depth and stencil at each sample, but shades once for each pixel. That is
right for a stencil. A shadow map is then read once for each surface in a pixel, which leaks no light. But it
is wrong for whatever is worked out pixel by pixel: masks, cut-outs, glass, catchers and haze. Such a frame
is drawn once for each sample, with the view shifted to that sample's place.
"""

from collections.abc import Callable

import numpy as np

from volumes.frame.frame import Frame, Sample
from volumes.frame.stats import add_stats
from volumes.gl.api import GL
from volumes.gl.targets import kept_target
from volumes.render.canvas import Canvas, copy_light
from volumes.scene.lights import RectLight
from volumes.techniques.base import Technique


def suits_multisampling(frame: Frame, technique: Technique) -> bool:
    """The answer ignores what is in view, so that edges keep their look as the camera moves."""
    table = frame.table
    cut_out = table.masked & (table.patterned | ~table.casts)
    by_pixel = (table.visible & (cut_out | table.translucent | table.catchers)).any()
    # A panel's light ends sharply at its own plane, and that line crosses pixels.
    by_pixel |= any(isinstance(light, RectLight) and light.on for light in frame.scene.lights)
    return not (by_pixel or frame.haze_density) and technique.suits_multisampling(frame)


def supersample(frame: Frame, canvas: Canvas, draw: Callable[[Frame, Canvas], list[str]]) -> list[str]:
    """Fills the canvas's colour, but not its depth, with the mean of the pictures that `draw` makes."""
    device, drawn = frame.device, []
    shifts = device.keep(("sample shifts", canvas.samples), lambda: _sample_shifts(canvas))
    single = device.keep(
        ("one sample", canvas.size, canvas.srgb), lambda: Canvas(device, canvas.size, srgb=canvas.srgb)
    )
    mean = kept_target(device, "mean of samples", canvas.size, GL.GL_RGBA32F)
    mean.clear((0, 0, 0, 0))
    for index, shift in enumerate(shifts):
        shifted = frame.at_sample(Sample(index, len(shifts), shift))
        drawn.append(draw(shifted, single))
        add_stats(frame.stats, shifted.stats, counts=index == 0)
        copy_light(device, single.target.colors[0], mean, weight=1 / len(shifts))
    copy_light(device, mean.colors[0], canvas.target, encode=canvas.srgb)
    return drawn[0]


def _sample_shifts(canvas: Canvas) -> list[tuple[float, float]]:
    """Where the driver puts its own samples, in pixels from a pixel's centre."""
    canvas.target.bind()
    places = np.zeros((canvas.target.samples, 2), np.float32)
    for index, place in enumerate(places):
        GL.glGetMultisamplefv(GL.GL_SAMPLE_POSITION, index, place)
    return [(x - 0.5, y - 0.5) for x, y in places.tolist()]
