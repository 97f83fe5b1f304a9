"""What is seen where there is no surface."""

import numpy as np
from attrs import evolve

from volumes.errors import InputError
from volumes.frame.frame import Frame
from volumes.frame.surfaces.pictures import CUBE_LOOKUP, picture
from volumes.gl.api import GL
from volumes.gl.device import Device
from volumes.gl.programs import cover_screen, defines, glsl
from volumes.gl.state import configure
from volumes.gl.targets import Target
from volumes.gl.textures import Image
from volumes.render.canvas import Canvas, encoding
from volumes.scene.materials import to_srgb
from volumes.scene.surroundings import Background

GRADIENT_STEPS = 4096


def start_picture(frame: Frame, canvas: Canvas, target: Target, *, keep_depth: bool = False) -> None:
    """Clears the canvas, and sets the state for drawing the first surfaces into one of its targets.

    A software driver then clears and fills each tile in one visit. A change of target would make that two.
    """
    GL.glDisable(GL.GL_FRAMEBUFFER_SRGB)  # OpenGL 3.3 does not promise to encode a clear colour
    target.clear(clear_color(frame, canvas), depth=not keep_depth, stencil=not keep_depth, only=0)
    configure(depth=GL.GL_LESS, write_depth=True)


def clear_color(frame: Frame, canvas: Canvas) -> tuple[float, ...]:
    if canvas.measures:
        return 0, 0, 0, 0
    if frame.haze_density:  # nothing shows through haze that has no end
        return 0, 0, 0, 1
    color = frame.background.colors.reshape(-1, 3)[0]
    return (*(to_srgb(color) if canvas.srgb else color), 1)


def draw_background(frame: Frame, canvas: Canvas) -> None:
    """Fills the pixels that no surface has covered, unless the clear colour has done so."""
    background, view, device = frame.background, frame.view, frame.device
    if canvas.measures or frame.haze_density or (background.colors.size == 3 and background.sky is None):
        return
    stamp = background.colors.tobytes(), None if background.angles is None else background.angles.tobytes()
    gradient = device.keep("gradient", lambda: _gradient(device, background), stamp=stamp)
    # The sky is infinitely far, so an orthographic camera would see one point of it. It gets its `fov` too.
    plane = evolve(view.camera, height=None).image_plane(view.size)
    to_ray = background.rotation.T @ view.axes.T @ np.c_[np.eye(3, 2) * plane.half, (*plane.middle, -1)]
    configure(depth=GL.GL_LEQUAL)
    sky = background.sky and picture(device, background.sky, frame.scene.srgb)
    source = defines(STEPS=GRADIENT_STEPS, SKY=sky is not None) + CUBE_LOOKUP + encoding(canvas.srgb)
    source += glsl(__package__, "background.glsl")
    cover_screen(device, source, {"gradient": gradient, "sky": sky, "to_ray": to_ray})


def _gradient(device: Device, background: Background) -> Image:
    colors = background.colors.reshape(-1, 3)
    angles = np.linspace(0, 180, len(colors)) if background.angles is None else background.angles
    if len(angles) != len(colors):
        raise InputError(f"Background has {len(colors)} colors but {len(angles)} angles")
    steps = np.degrees(np.arccos(np.linspace(-1, 1, GRADIENT_STEPS)))
    channels = [np.interp(steps, angles, channel) for channel in colors.T]
    image = Image(device, (GRADIENT_STEPS, 1), GL.GL_RGBA32F)
    image.write(np.column_stack([*channels, np.ones(GRADIENT_STEPS)]).astype(np.float32))
    return image
