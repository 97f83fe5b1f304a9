"""Depth peeling: the translucent fragments of every pixel, one layer at a time from near to far.

Layer n holds each pixel's nearest fragment that lies behind layer n - 1, whatever object it belongs to.
Most pixels are finished after a layer or two. So the rest are kept as a list, and the work follows that.
"""

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from volumes.arrays import Bools, Float32s, Ints, UInt32s, signed
from volumes.compiling import each, kernel
from volumes.frame.camera_view import CameraView
from volumes.frame.screen_spans import in_bands
from volumes.frame.shown import PixelList
from volumes.frame.surfaces import offscreen
from volumes.frame.surfaces.draw_list import Selection
from volumes.frame.surfaces.drawer import Drawer
from volumes.frame.unpeeled import Unpeeled
from volumes.gl.api import GL
from volumes.gl.device import Device
from volumes.gl.programs import defines, glsl
from volumes.gl.state import configure, scissored
from volumes.gl.targets import FAR_DEPTH, Target
from volumes.gl.textures import Image

# These bound a frame's time and memory. Once it is past both, one last layer takes all that is left.
MANY_LAYERS, MANY_FRAGMENTS = 15, 50_000_000
_PEELING = "out float depth; void main() { depth = gl_FragCoord.z; if (!in_layer()) discard; }"


class LayerTargets:
    """All layers share these. shade.glsl writes the images `light`, `shadowed` and `logarithms`."""

    def __init__(self, device: Device, size: tuple[int, int]) -> None:
        light, shadowed, logarithms = (Image(device, size, GL.GL_RGBA32F) for _ in range(3))
        places, normals = offscreen.g_buffer_images(device, size)
        self.depth = Image(device, size, GL.GL_DEPTH24_STENCIL8)
        # Pixels are read into this, since new memory is slow.
        self.scratch = np.empty(16 * size[0] * size[1], np.uint8)

        def of(*images: Image) -> Target:
            return Target(device, images, self.depth)

        self.peeling = [of(Image(device, size, GL.GL_R32F)) for _ in range(2)]  # the depths of two layers
        self.g_buffer, self.stencil = of(places, normals), of()
        self.light, self.base = of(light), of(light, logarithms)
        self.both_ways = of(light, shadowed)
        self.everything = of(light, shadowed, logarithms, places, normals)


@frozen(eq=False, kw_only=True)
class Peel:
    """One layer. Its `targets` are valid at its `pixels`, until the next layer is peeled."""

    number: int  # from 1
    is_last: bool  # whether it also takes all the fragments behind it
    selection: Selection  # the rows and triangles that may have fragments in it
    pixels: PixelList
    slots: Ints  # the place of each of its pixels among the pixels of the first layer
    depths: Float32s
    limits: UInt32s  # the depths of the opaque surfaces, as `_limits` gives them
    targets: LayerTargets
    uniforms: dict[str, Any]

    @property
    def rectangle(self) -> Ints:
        return self.pixels.rectangle

    def draw(self, drawer: Drawer, rows: Bools, fragment: str, *uniforms: Mapping[str, Any]) -> int:
        """As `Drawer.draw`. The shader may ask `in_layer()`."""
        fragment = _with_layer(fragment, has_end=not self.is_last)
        return drawer.draw(rows, fragment, *uniforms, self.uniforms, only=self.selection)

    def g_buffer(self, draw: Callable[[str], None]) -> Target:
        with scissored(self.rectangle):
            self.targets.g_buffer.bind()
            configure(depth=GL.GL_EQUAL)
            draw(offscreen.with_g_buffer("void main() {}"))
        return self.targets.g_buffer

    def read(self, target: Target, index: int) -> NDArray[Any]:
        """The `rectangle` of one of its images, bottom row first. It holds until the next is read."""
        return target.read(index, self.rectangle, self.targets.scratch)[::-1]


class _Drawn(NamedTuple):
    """A layer whose depths have been drawn into a `target`, and not yet read."""

    selection: Selection
    target: Target
    uniforms: dict[str, Any]


class Peeler:
    """Peels what is `unpeeled`, in front of the depths of an `opaque` target. It counts its `triangles`."""

    def __init__(
        self, device: Device, view: CameraView, drawer: Drawer, unpeeled: Unpeeled, opaque: Target
    ) -> None:
        self._drawer, self._unpeeled, self._number, self.triangles = drawer, unpeeled, 0, 0
        self._targets = targets = device.keep(("peeled", view.size), lambda: LayerTargets(device, view.size))
        rounding = view.depth_rounding
        self._uniforms = {"opaque_depths": opaque.depth, "depth_rounding": rounding, "snap": device.snap}
        # For each pixel that is waiting, the next layer lies past its start and before its limit.
        rectangle, self._waiting = unpeeled.rectangle, in_bands(unpeeled.rectangle)
        self._limits = self._waiting.taken_from(_limits(opaque, rectangle, rounding, device.snap), rectangle)
        self._starts = np.zeros(len(self._limits), np.float32)
        self._slots: Ints | None = None  # the first layer gives them out
        self._fragments = 0
        with scissored(rectangle):
            for target in targets.peeling:
                target.clear((0, 0, 0, 0))
        self._next = self._draw_next()

    def peel(self) -> Peel | None:
        """The next layer, unless it is empty."""
        if not self._next:
            return None
        (selection, target, uniforms), targets, rectangle = self._next, self._targets, self._waiting.rectangle
        depths = self._waiting.taken_from(target.read(0, rectangle, targets.scratch)[::-1, :, 0], rectangle)
        if not len(filled := np.flatnonzero(depths > self._starts)):
            return None
        pixels, depths = self._waiting.only(filled), depths.take(filled)
        is_last = self._number > MANY_LAYERS and self._fragments > MANY_FRAGMENTS
        self._fragments += len(filled)
        return Peel(
            number=self._number,
            is_last=is_last,
            selection=selection if is_last else self._unpeeled.at(pixels, depths),
            pixels=pixels,
            slots=np.arange(len(filled)) if self._slots is None else self._slots.take(filled),
            depths=depths,
            limits=self._limits.take(filled),
            targets=targets,
            uniforms=uniforms,
        )

    def go_on_at(self, layer: Peel, chosen: Ints) -> None:
        """Only these of the layer's pixels need another. After this, it can be read but not drawn."""
        self._waiting, self._starts = layer.pixels.only(chosen), layer.depths.take(chosen)
        self._limits, self._slots = layer.limits.take(chosen), layer.slots.take(chosen)
        self._next = None if layer.is_last else self._draw_next()

    def _draw_next(self) -> _Drawn | None:
        """Starts to draw the depths of the next layer, unless it must be empty."""
        if not len(self._limits):
            return None
        targets, pixels, rectangle = self._targets, self._waiting, self._waiting.rectangle
        limits = self._limits.astype(np.float32) / np.float32(FAR_DEPTH << 8)
        selection = self._unpeeled.narrowed(pixels, self._starts, limits)
        if not selection.rows.any():
            return None
        self._number += 1
        # A layer starts where the one before it ends, so two images alternate.
        before, target = targets.peeling[self._number % 2], targets.peeling[1 - self._number % 2]
        uniforms = self._uniforms | {"layer_starts": before.colors[0], "layer_ends": target.colors[0]}
        # The depth test spares the finished pixels, whose limit is 0.
        targets.depth.write(pixels.image_of(self._limits, rectangle, 0), rectangle=rectangle)
        with scissored(rectangle):
            target.bind()
            configure(depth=GL.GL_LESS, write_depth=True)
            fragment = _with_layer(_PEELING, has_end=False)
            self.triangles += self._drawer.draw(selection.rows, fragment, uniforms, only=selection)
        GL.glFlush()  # the driver draws them while the caller reads the layer before
        return _Drawn(selection, target, uniforms)


def _with_layer(fragment: str, *, has_end: bool) -> str:
    switches = defines(HAS_END=has_end)
    return switches + glsl(offscreen.__package__, "layer.glsl") + fragment


def _limits(opaque: Target, rectangle: Ints, rounding: float, snap: float) -> UInt32s:
    """The opaque depths, moved back by as much as a sticker may be, as `read_depth_and_stencil` has them."""
    around = (rectangle + np.array([[-1], [1]])).clip(0, opaque.size)
    (left, bottom), (right, top) = (around == rectangle).astype(int).tolist()  # 1 at an edge of the screen
    depths = np.pad(opaque.read_depth_and_stencil(around), [(bottom, top), (left, right)], "reflect")
    limits = np.empty(np.subtract(depths.shape, 2), np.uint32)
    _move_back(depths, math.ceil(rounding * FAR_DEPTH) + 1, snap, limits)
    return limits


@kernel(small=math.inf)
def _move_back(depths: UInt32s, rounding: int, snap: float, limits: UInt32s) -> None:
    """The slope is the lesser of the steps to two neighbours, since one of them may show another surface."""
    for line in range(len(limits)):
        for i in each(limits.shape[1]):
            own, left = signed(depths[line + 1, i + 1] >> 8), signed(depths[line + 1, i] >> 8)
            right = signed(depths[line + 1, i + 2] >> 8)
            below, above = signed(depths[line, i + 1] >> 8), signed(depths[line + 2, i + 1] >> 8)
            slope = np.minimum(abs(own - left), abs(own - right)) + np.minimum(
                abs(own - below), abs(own - above)
            )
            limits[line, i] = np.minimum(own + signed(slope * snap) + rounding, FAR_DEPTH) << 8
