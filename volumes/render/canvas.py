"""The images that a frame is drawn into, and handing them to someone else's framebuffer."""

from collections.abc import Sequence
from functools import cached_property
from numbers import Integral

import numpy as np

from volumes.arrays import Floats, Pixels
from volumes.errors import InputError
from volumes.frame.frame import Frame
from volumes.frame.surfaces.offscreen import g_buffer_images
from volumes.gl.api import GL
from volumes.gl.device import Device
from volumes.gl.programs import cover_screen, defines, glsl
from volumes.gl.state import configure, integer, switch
from volumes.gl.targets import Target
from volumes.gl.textures import Image


class Canvas:
    """Colour, depth and stencil. With `srgb`, light is summed linearly and stored as display values.

    One that `measures` holds the bare shadow term in floats, in place of a picture. One that holds the
    `floats_for` another shares its depth and stencil, and sums the light for it.
    """

    def __init__(
        self,
        device: Device,
        size: tuple[int, int],
        *,
        samples: int = 1,
        srgb: bool = True,
        measures: bool = False,
        floats_for: "Canvas | None" = None,
    ) -> None:
        self.device, self.size, self.samples, self.srgb, self.measures = device, size, samples, srgb, measures
        self.has_depth = True  # false after a frame that was drawn once for each sample
        self.holds_floats = bool(measures or floats_for)
        self._format = GL.GL_RGBA32F if self.holds_floats else GL.GL_SRGB8_ALPHA8 if srgb else GL.GL_RGBA8
        depth = (
            floats_for.target.depth
            if floats_for
            else Image(device, size, GL.GL_DEPTH24_STENCIL8, samples=samples)
        )
        self.target: Target = Target(device, [Image(device, size, self._format, samples=samples)], depth)

    @cached_property
    def in_floats(self) -> "Canvas":
        return Canvas(self.device, self.size, samples=self.samples, srgb=False, floats_for=self)

    @cached_property
    def with_second_image(self) -> Target:
        """The same target with a second colour image."""
        second = Image(self.device, self.size, GL.GL_RGBA8 if self.srgb else self._format)
        return Target(self.device, [*self.target.colors, second], self.target.depth)

    @cached_property
    def g_buffer(self) -> Target:
        """A G-buffer that has the same depth and stencil."""
        return Target(self.device, g_buffer_images(self.device, self.size), self.target.depth)

    @cached_property
    def with_g_buffer(self) -> Target:
        """Both colour images, and then the G-buffer's."""
        return Target(self.device, [*self.with_second_image.colors, *self.g_buffer.colors], self.target.depth)

    @cached_property
    def without_color(self) -> Target:
        """The same depth and stencil. A software driver converts colours even when it may not write them."""
        return Target(self.device, [], self.target.depth)

    @cached_property
    def without_depth(self) -> Target:
        """The same colours, for a shader that reads the depth."""
        return Target(self.device, self.target.colors, None)

    @cached_property
    def plain(self) -> Target:
        """For a copy that a shader can read, and stretch, without decoding sRGB."""
        image = Image(self.device, self.size, GL.GL_RGBA8)
        image.smooth(mipmaps=False)
        return Target(self.device, [image], None)

    def resolved(self) -> Target:
        """The picture with one sample a pixel. Its bytes are display values, ready to copy or read."""
        if self.samples > 1:
            switch(GL.GL_FRAMEBUFFER_SRGB, self.srgb)
            self.target.copy_to(self._single.name)
        GL.glDisable(GL.GL_FRAMEBUFFER_SRGB)
        return self._single if self.samples > 1 else self.target

    def copy(self) -> Target:
        """Of a canvas with one sample. A shader reads it as linear light, and may draw on the canvas too."""
        self.resolved().copy_to(self._single.name)
        return self._single

    def pixels(self) -> Pixels:
        return np.ascontiguousarray(self.resolved().read()[..., :3])

    @cached_property
    def _single(self) -> Target:
        return Target(self.device, [Image(self.device, self.size, self._format)], None)


def encoding(to_srgb: bool) -> str:
    """Shader text that defines `encoded`. Draw with GL_FRAMEBUFFER_SRGB off."""
    return defines(ENCODE=to_srgb) + glsl(__package__, "encode.glsl")


def copy_light(
    device: Device, light: Image, target: Target, *, weight: float = 1, encode: bool = False
) -> None:
    """With a `weight` under 1, it is added to what is there. `encode` turns it into display values."""
    GL.glDisable(GL.GL_FRAMEBUFFER_SRGB)
    target.bind()
    configure(blend="add" if weight < 1 else None)
    source = defines(SAMPLES=light.samples) + encoding(encode) + glsl(__package__, "copy.glsl")
    cover_screen(device, source, {"light": light, "weight": weight})


def most_samples() -> int:
    """The most that the current context gives a canvas."""
    return min(map(integer, (GL.GL_MAX_COLOR_TEXTURE_SAMPLES, GL.GL_MAX_DEPTH_TEXTURE_SAMPLES)))


def checked_samples(samples: object) -> int:
    if not isinstance(samples, Integral) or samples < 1:
        raise InputError(f"samples must be a whole number, 1 or more, not {samples!r:.40}")
    return int(samples)


def present(canvas: Canvas, framebuffer: int, viewport: Sequence[int]) -> None:
    """Draws rather than copies, since a copy must match the framebuffer's samples and size."""
    canvas.resolved().copy_to(canvas.plain.name)
    GL.glBindFramebuffer(GL.GL_DRAW_FRAMEBUFFER, framebuffer)
    GL.glViewport(*viewport)
    configure()
    cover_screen(canvas.device, glsl(__package__, "present.glsl"), {"picture": canvas.plain.colors[0]})


def present_depth(frame: Frame, projection: Floats, framebuffer: int, viewport: Sequence[int]) -> None:
    """Writes the depth of the opaque surfaces, as if they had been drawn with the caller's `projection`.

    Our own projection would be of no use to the caller: its near plane moves out to just before our nearest
    surface, and would cut their objects.
    """
    depths = frame.depth
    to_callers = projection @ np.linalg.inv(frame.view.projection)
    is_reversed = np.linalg.det(projection) > 0
    GL.glBindFramebuffer(GL.GL_DRAW_FRAMEBUFFER, framebuffer)
    GL.glViewport(*viewport)
    configure(depth=GL.GL_ALWAYS, write_depth=True, write_color=False)
    uniforms = {"depths": depths, "to_callers": to_callers, "empty": not is_reversed}
    cover_screen(frame.device, glsl(__package__, "present_depth.glsl"), uniforms)
