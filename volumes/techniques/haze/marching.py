"""Haze with a shadow map: ask the map at a number of steps along each ray, as most games do.

A beam that is thinner than a step is either missed or counted too wide. Neighbouring rays make the same
mistake, so it shows as bands.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from volumes.arrays import Float32s
from volumes.casting.haze.rays import Rays
from volumes.frame.emission import WITHOUT_SURFACE, emission
from volumes.frame.frame import Frame
from volumes.frame.light import FrameLight
from volumes.frame.surfaces.pictures import CUBE_LOOKUP
from volumes.gl.api import GL
from volumes.gl.guest_code import function_as_guest
from volumes.gl.programs import cover_screen, glsl
from volumes.gl.state import configure, scissored
from volumes.gl.targets import kept_target
from volumes.techniques.base import TRANSMITTANCE

STEPS = 32
ROW = 256  # The rays are a list, which goes to the shader in pieces, each as a square of this side.


def steps_thin_out_at(frame: Frame) -> float:
    """A depth. Steps are even in 1 / (depth + this), so that a few can cover a ray to the sky."""
    return min(1 / frame.haze_density, frame.view.farthest)


def marched(
    frame: Frame, light: FrameLight, rays: Rays, term: str, uniforms: Mapping[str, Any], steps: int = STEPS
) -> Float32s:
    """The `term` and its `uniforms` are a `ShadowTerm`'s."""
    term, uniforms = function_as_guest(frame.device, term, uniforms, TRANSMITTANCE)
    device, (emitted, shining) = frame.device, emission(frame, light)
    listed, target = (kept_target(device, name, (ROW, ROW), GL.GL_RGBA32F) for name in ("rays", "marched"))
    # A texture's mipmap level would come from the neighbours in the list, which mean nothing.
    full_size = "#define texture(image, place) textureLod(image, place, 0.0)\n"
    source = "\n".join(
        [
            full_size,
            CUBE_LOOKUP,
            WITHOUT_SURFACE,
            emitted,
            "#undef texture",
            term,
            glsl(__package__, "marching.glsl"),
        ]
    )
    marching = {
        "rays": listed.colors[0],
        "ray_origins": rays.lens.origins,
        "ray_steps": rays.lens.steps,
        "step_count": steps,
        "thinning": steps_thin_out_at(frame),
        "density": frame.haze_density,
        "light_color": (1, 1, 1),
    }
    count = len(rays.ends)
    texels = np.zeros((-(-count // ROW) * ROW, 4), np.float32)
    texels[:count] = np.column_stack(rays[:4])
    configure()
    for first in range(0, count, ROW * ROW):
        piece = texels[first : first + ROW * ROW]
        rectangle = np.array([(0, 0), (ROW, len(piece) // ROW)])
        listed.colors[0].write(piece, rectangle=rectangle)
        target.bind()
        with scissored(rectangle):
            cover_screen(device, source, shining, uniforms, marching)
        piece[:] = target.read(0, rectangle)[::-1].reshape(-1, 4)
    return texels[:count, :3]
