"""A frame pass by pass: the passes' names, what each does, and the picture after one of them."""

import re

from volumes.frame.frame import Frame
from volumes.gl.api import GL
from volumes.render.canvas import Canvas
from volumes.render.overlays.counts import show_stencil
from volumes.render.overlays.maps import draw_maps_large
from volumes.render.overlays.subject import Inset, maps_of
from volumes.render.passes import draw_frame
from volumes.techniques.base import Technique, Workings

DEPTH_PASS = "depth from "
# By how a pass's name begins. The first that fits is used.
DESCRIPTIONS = {
    "ambient": "Everything is drawn as if in shadow, which fills the depth buffer.",
    "z-pass count, front": "Add 1 for each front face before the surface: the ray enters a volume.",
    "z-pass count, back": "Subtract 1 for each back face before the surface: the ray leaves a volume.",
    "z-fail count, back": "Add 1 for each back face behind the surface: the ray leaves a volume.",
    "z-fail count, front": "Subtract 1 for each front face behind the surface: the ray enters a volume.",
    "z-pass": "Before the surface, front faces add 1 and back faces subtract 1.",
    "z-fail": "Behind the surface, back faces add 1 and front faces subtract 1.",
    "deep": "So many volumes overlap that they are counted in floating point.",
    DEPTH_PASS: "The casters are drawn from the light, and only their depth is kept.",
    "light": "The light is added wherever it arrives; with volumes, where the count is 0.",
    "translucent": "These come last. Each pixel's fragments are lit, and blended in their order.",
    "haze": "Each pixel adds the light that the air scatters, wherever its ray is not in shadow.",
}


def describe(name: str) -> str:
    return next((text for start, text in DESCRIPTIONS.items() if name.startswith(start)), "")


def is_count(name: str) -> bool:
    """Whether it is one of a technique's stencil passes, which may have any name."""
    return not re.match(rf"ambient|light \d|translucent|haze|{DEPTH_PASS}", name)


def with_depth_passes(frame: Frame, technique: Technique, drawn: list[str]) -> list[str]:
    """The passes that were `drawn`, and those in which a shadow map was made."""
    lights = frame.lights() if Workings.DEPTH_MAPS in technique.can_show else []
    mapped = {f"light {light.index + 1}" for light in lights if light.has_shadows}
    return [step for name in drawn for step in ([DEPTH_PASS + name, name] if name in mapped else [name])]


def draw_up_to(frame: Frame, canvas: Canvas, technique: Technique, steps: list[str]) -> None:
    """Draws the frame's first `steps`. If the last is a count, it shows the stencil buffer."""
    count = sum(not name.startswith(DEPTH_PASS) for name in steps)
    draw_frame(frame, canvas, technique, up_to=count, then=show_stencil if is_count(steps[-1]) else None)


def draw_depth_pass(
    frame: Frame, canvas: Canvas, technique: Technique, name: str, scale: float
) -> list[Inset]:
    """The maps that the pass of this `name` made for the `frame`, over most of the picture."""
    light = next(each for each in frame.lights() if name == f"{DEPTH_PASS}light {each.index + 1}")
    GL.glDisable(GL.GL_FRAMEBUFFER_SRGB)
    return draw_maps_large(canvas, maps_of(technique, frame, light), scale)
