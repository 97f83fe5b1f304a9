"""Framebuffers: images to draw into."""

import ctypes
from collections.abc import Sequence
from functools import partial
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from volumes.arrays import Ints, Pixels
from volumes.errors import GraphicsError
from volumes.gl.api import GL
from volumes.gl.device import Device
from volumes.gl.failures import raise_errors
from volumes.gl.state import answer, integer
from volumes.gl.textures import LAYOUTS, Image, region_of

FAR_DEPTH = 2**24 - 1  # as the depth buffer stores it
_NUMBERS = {
    GL.GL_FLOAT: np.float32,
    GL.GL_UNSIGNED_BYTE: np.uint8,
    GL.GL_UNSIGNED_SHORT: np.uint16,
    GL.GL_UNSIGNED_INT_24_8: np.uint32,
}


class Target:
    """Colour images and a depth image. Targets may share images. `face` picks a cube's side, or a layer."""

    def __init__(
        self, device: Device, colors: Sequence[Image], depth: Image | None, *, face: int = 0
    ) -> None:
        self.name = device.create("Framebuffers", self)
        self.colors, self.depth = list(colors), depth
        first = depth or colors[0]
        self.size, self.samples = first.size, first.samples
        self.bind()
        slots = [GL.GL_COLOR_ATTACHMENT0 + index for index in range(len(colors))]
        for slot, image in zip(slots, colors, strict=True):
            image.attach(slot, face)
        if depth is not None:
            stencilled = depth.internal == GL.GL_DEPTH24_STENCIL8
            slot = GL.GL_DEPTH_STENCIL_ATTACHMENT if stencilled else GL.GL_DEPTH_ATTACHMENT
            depth.attach(slot, face)
        slots = slots or [GL.GL_NONE]
        GL.glDrawBuffers(len(slots), np.array(slots, np.uint32))
        GL.glReadBuffer(slots[0])
        if GL.glCheckFramebufferStatus(GL.GL_FRAMEBUFFER) != GL.GL_FRAMEBUFFER_COMPLETE:
            raise GraphicsError(
                f"the driver cannot make a {self.size[0]}x{self.size[1]} target with depth and stencil bits: "
                "use a smaller size or fewer samples, or update the driver"
            )

    def bind(self) -> None:
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self.name)
        GL.glViewport(0, 0, *self.size)

    def clear(
        self,
        color: Sequence[float] | None = None,
        *,
        depth: bool = False,
        stencil: bool = False,
        only: int | None = None,
    ) -> None:
        """Binds the target, and clears its colour images or `only` one, depth to 1 and stencil to 0."""
        self.bind()
        if color is not None:
            GL.glColorMask(True, True, True, True)
            for index in range(len(self.colors)) if only is None else [only]:
                GL.glClearBufferfv(GL.GL_COLOR, index, np.array(color, np.float32).tobytes())
        GL.glDepthMask(depth)
        if depth and stencil:
            GL.glClearBufferfi(GL.GL_DEPTH_STENCIL, 0, 1.0, 0)
        elif depth:
            GL.glClearBufferfv(GL.GL_DEPTH, 0, np.float32(1).tobytes())
        elif stencil:
            GL.glClearBufferiv(GL.GL_STENCIL, 0, np.int32(0).tobytes())

    def read(
        self, index: int = 0, rectangle: Ints | None = None, scratch: Pixels | None = None
    ) -> NDArray[Any]:
        """A colour image, or a scissor `rectangle` of it, as (h, w, channels), top row first.

        The array uses the memory of `scratch`, if that is given.
        """
        # If it were bound for drawing too, Mesa would first wait for all the other passes.
        GL.glBindFramebuffer(GL.GL_READ_FRAMEBUFFER, self.name)
        GL.glReadBuffer(GL.GL_COLOR_ATTACHMENT0 + index)
        pixels = self._read(*LAYOUTS[self.colors[index].internal], rectangle, scratch)
        GL.glReadBuffer(GL.GL_COLOR_ATTACHMENT0)
        return pixels

    def read_stencil(self) -> NDArray[np.uint8]:
        return self._read(GL.GL_STENCIL_INDEX, GL.GL_UNSIGNED_BYTE)[..., 0]

    def read_depth(self) -> NDArray[np.float32]:
        return self._read(GL.GL_DEPTH_COMPONENT, GL.GL_FLOAT)[..., 0]

    def read_depth_and_stencil(self, rectangle: Ints | None = None) -> NDArray[np.uint32]:
        """(height, width), bottom row first: 24 bits of depth above the 8 of the stencil."""
        return self._read(*LAYOUTS[GL.GL_DEPTH24_STENCIL8], rectangle)[::-1, :, 0]

    def copy_to(self, framebuffer: int, left: int = 0, size: tuple[int, int] | None = None) -> None:
        """Copies the first colour image, averaging its samples if it has several, or stretched to `size`."""
        GL.glBindFramebuffer(GL.GL_READ_FRAMEBUFFER, self.name)
        GL.glBindFramebuffer(GL.GL_DRAW_FRAMEBUFFER, framebuffer)
        width, height = size or self.size
        smoothing = GL.GL_NEAREST if (width, height) == self.size else GL.GL_LINEAR
        GL.glBlitFramebuffer(
            0, 0, *self.size, left, 0, left + width, height, GL.GL_COLOR_BUFFER_BIT, smoothing
        )

    def _read(
        self, layout: int, kind: int, rectangle: Ints | None = None, scratch: Pixels | None = None
    ) -> NDArray[Any]:
        left, bottom, width, height = region_of(self.size, rectangle)
        pixels: NDArray[Any] = np.ndarray(
            (height, width, 4 if layout == GL.GL_RGBA else 1), _NUMBERS[kind], scratch
        )
        GL.glBindFramebuffer(GL.GL_READ_FRAMEBUFFER, self.name)
        GL.glReadPixels(left, bottom, width, height, layout, kind, ctypes.c_void_p(pixels.ctypes.data))
        raise_errors()  # after one, the pixels could be anything
        return pixels[::-1]


def kept_target(
    device: Device, name: str, size: tuple[int, int], internal: int, depth: Image | None = None
) -> Target:
    """One colour image of the format `internal`. The same arguments give the same target in later frames."""
    return device.keep(
        (name, size, internal, depth), lambda: Target(device, [Image(device, size, internal)], depth)
    )


def require_bits(buffer: Literal["depth", "stencil"], least: int) -> None:
    """Refuses a bound framebuffer that has too few bits of this kind."""
    of_window, attached, size = {
        "depth": (GL.GL_DEPTH, GL.GL_DEPTH_ATTACHMENT, GL.GL_FRAMEBUFFER_ATTACHMENT_DEPTH_SIZE),
        "stencil": (GL.GL_STENCIL, GL.GL_STENCIL_ATTACHMENT, GL.GL_FRAMEBUFFER_ATTACHMENT_STENCIL_SIZE),
    }[buffer]
    slot = attached if integer(GL.GL_DRAW_FRAMEBUFFER_BINDING) else of_window
    ask = partial(answer, GL.glGetFramebufferAttachmentParameteriv, GL.GL_DRAW_FRAMEBUFFER, slot)
    bits = ask(GL.GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE) and ask(size)
    if bits < least:
        raise GraphicsError(
            f"the bound framebuffer has {bits} {buffer} bits: make it with 24 of depth and 8 of stencil"
        )
