"""Images on the graphics card."""

import ctypes
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from volumes.arrays import Ints
from volumes.errors import InputError
from volumes.gl.api import GL
from volumes.gl.buffers import Buffer
from volumes.gl.device import Device
from volumes.gl.state import answer

# Internal format: the layout and type of the arrays that fill it.
LAYOUTS = {
    GL.GL_RGBA8: (GL.GL_RGBA, GL.GL_UNSIGNED_BYTE),
    GL.GL_SRGB8_ALPHA8: (GL.GL_RGBA, GL.GL_UNSIGNED_BYTE),
    GL.GL_RGBA16: (GL.GL_RGBA, GL.GL_UNSIGNED_SHORT),
    GL.GL_R8: (GL.GL_RED, GL.GL_UNSIGNED_BYTE),
    GL.GL_R32F: (GL.GL_RED, GL.GL_FLOAT),
    GL.GL_RGB32F: (GL.GL_RGB, GL.GL_FLOAT),
    GL.GL_RGBA32F: (GL.GL_RGBA, GL.GL_FLOAT),
    GL.GL_DEPTH_COMPONENT32F: (GL.GL_DEPTH_COMPONENT, GL.GL_FLOAT),
    GL.GL_DEPTH24_STENCIL8: (GL.GL_DEPTH_STENCIL, GL.GL_UNSIGNED_INT_24_8),
}
_CHANNELS = {GL.GL_RGB: 3, GL.GL_RGBA: 4}  # the other layouts have one
_CHANNEL_BYTES = {GL.GL_UNSIGNED_BYTE: 1, GL.GL_UNSIGNED_SHORT: 2}  # the other types have four


def region_of(size: tuple[int, int], rectangle: Ints | None) -> tuple[int, int, int, int]:
    """The left, bottom, width and height of a scissor rectangle, or with None of a whole image."""
    (left, bottom), (right, top) = ((0, 0), size) if rectangle is None else rectangle.tolist()
    return left, bottom, right - left, top - bottom


class GpuTexture:
    """Anything that a sampler uniform can read."""

    def __init__(self, device: Device, target: int) -> None:
        self.name = device.create("Textures", self)
        self.target = target
        self._device = device
        self.bind()

    def bind(self, unit: int = 0) -> None:
        self._device.texture_units.bind(unit, self.target, self.name)

    def set(self, parameter: int, value: int) -> None:
        self.bind()
        GL.glTexParameteri(self.target, parameter, value)


class Image(GpuTexture):
    """A 2D image, unfiltered and clamped until told otherwise. `target` may also be a cube map.

    With `layers`, it is a stack of images for a `sampler2DArray`.
    """

    def __init__(
        self,
        device: Device,
        size: tuple[int, int],
        internal: int,
        *,
        samples: int = 1,
        target: int = GL.GL_TEXTURE_2D,
        layers: int = 0,
    ) -> None:
        if max(size) > (most := device.limit(GL.GL_MAX_TEXTURE_SIZE)):
            raise InputError(f"size {size[0]}x{size[1]} is past this driver's limit of {most} pixels a side")
        target = GL.GL_TEXTURE_2D_ARRAY if layers else target
        super().__init__(device, GL.GL_TEXTURE_2D_MULTISAMPLE if samples > 1 else target)
        self.size, self.internal, self.samples = size, internal, samples
        self.stamp: object = None  # what it was drawn from, if that is known
        self.version = object()  # a new one comes with each new stamp
        self._sheets = layers or (6 if target == GL.GL_TEXTURE_CUBE_MAP else 1)
        self._note_memory(mipmaps=False)
        if samples > 1:
            GL.glTexImage2DMultisample(self.target, samples, internal, *size, True)
            # A driver rounds up to a count that it has.
            self.samples = answer(GL.glGetTexLevelParameteriv, self.target, 0, GL.GL_TEXTURE_SAMPLES)
            return
        if layers:
            GL.glTexImage3D(target, 0, internal, *size, layers, 0, *LAYOUTS[internal], None)
        else:
            for face in range(self._sheets):
                GL.glTexImage2D(self.face(face), 0, internal, *size, 0, *LAYOUTS[internal], None)
        self.set(GL.GL_TEXTURE_MIN_FILTER, GL.GL_NEAREST)
        self.set(GL.GL_TEXTURE_MAG_FILTER, GL.GL_NEAREST)
        self.set(GL.GL_TEXTURE_WRAP_S, GL.GL_CLAMP_TO_EDGE)
        self.set(GL.GL_TEXTURE_WRAP_T, GL.GL_CLAMP_TO_EDGE)

    def face(self, index: int) -> int:
        cube = self.target == GL.GL_TEXTURE_CUBE_MAP
        return int(GL.GL_TEXTURE_CUBE_MAP_POSITIVE_X + index if cube else self.target)

    def attach(self, slot: int, face: int) -> None:
        """Makes a face or a layer part of the bound framebuffer."""
        if self.target == GL.GL_TEXTURE_2D_ARRAY:
            GL.glFramebufferTextureLayer(GL.GL_FRAMEBUFFER, slot, self.name, 0, face)
        else:
            GL.glFramebufferTexture2D(GL.GL_FRAMEBUFFER, slot, self.face(face), self.name, 0)

    def write(
        self, pixels: NDArray[Any], *, face: int = 0, level: int = 0, rectangle: Ints | None = None
    ) -> None:
        """`pixels` has its bottom row first. It fills the image, or a scissor `rectangle` of it."""
        rows = np.ascontiguousarray(pixels)
        self.bind()
        address = ctypes.c_void_p(rows.ctypes.data)
        GL.glTexSubImage2D(
            self.face(face), level, *region_of(self.size, rectangle), *LAYOUTS[self.internal], address
        )
        self._device.uploaded_bytes += rows.nbytes

    def show_as_grey(self) -> None:
        """A shader reads its red as green and blue too."""
        self.set(GL.GL_TEXTURE_SWIZZLE_G, GL.GL_RED)
        self.set(GL.GL_TEXTURE_SWIZZLE_B, GL.GL_RED)

    def smooth(self, *, mipmaps: bool, levels: Iterable[NDArray[Any]] | None = None) -> None:
        """The driver makes the mipmaps, unless `levels` gives them all, from the largest to one texel."""
        self.set(GL.GL_TEXTURE_MAG_FILTER, GL.GL_LINEAR)
        self.set(GL.GL_TEXTURE_MIN_FILTER, GL.GL_LINEAR_MIPMAP_LINEAR if mipmaps else GL.GL_LINEAR)
        if not mipmaps:
            return
        if levels is None:
            GL.glGenerateMipmap(self.target)
        for level, texels in enumerate(levels or (), 1):
            size = texels.shape[1::-1]
            GL.glTexImage2D(self.target, level, self.internal, *size, 0, *LAYOUTS[self.internal], None)
            self.write(texels, level=level, rectangle=np.array([(0, 0), size]))
        self._note_memory(mipmaps=True)

    def _note_memory(self, *, mipmaps: bool) -> None:
        """What was asked for. A driver may add padding."""
        (width, height), levels = self.size, int(max(self.size)).bit_length() if mipmaps else 1
        texels = sum(max(width >> level, 1) * max(height >> level, 1) for level in range(levels))
        layout, kind = LAYOUTS[self.internal]
        size = texels * self._sheets * self.samples * _CHANNELS.get(layout, 1) * _CHANNEL_BYTES.get(kind, 4)
        self._device.allocated("Textures", self.name, int(size))


class BufferTexture(GpuTexture):
    """Rows of four float32, which a shader reads by index from a `samplerBuffer`."""

    def __init__(self, device: Device, rows: NDArray[Any]) -> None:
        if (count := rows.size // 4) > (most := device.limit(GL.GL_MAX_TEXTURE_BUFFER_SIZE)):
            raise InputError(
                f"{count:,} instances, posed vertices or line ends is past this driver's limit of {most:,}"
            )
        super().__init__(device, GL.GL_TEXTURE_BUFFER)
        self._buffer = Buffer(device, rows.astype(np.float32, copy=False))
        GL.glTexBuffer(self.target, GL.GL_RGBA32F, self._buffer.name)


def image_of(device: Device, pixels: Any, name: str) -> Image:
    """From (height, width) or (height, width, 3 or 4) numbers, top row first."""
    values = np.asarray(pixels)
    internal = {(): GL.GL_R32F, (3,): GL.GL_RGB32F, (4,): GL.GL_RGBA32F}.get(values.shape[2:])
    if values.dtype.kind not in "biuf" or values.ndim < 2 or not values.size or not internal:
        raise InputError(f"{name} must be a (height, width) or (height, width, 3) array, not {pixels!r:.40}")
    image = Image(device, (values.shape[1], values.shape[0]), internal)
    image.write(values[::-1].astype(np.float32))
    if values.ndim == 2:
        image.show_as_grey()
    return image
