"""For techniques that work on the processor: from an answer for each view sample, to a mask."""

import math
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from volumes.arrays import Bools, Float32s, Floats, Ints
from volumes.compiling import each, kernel
from volumes.frame.frame import Frame
from volumes.frame.light import FrameLight
from volumes.frame.shown import PixelList, Shown
from volumes.gl.api import GL
from volumes.gl.device import Device
from volumes.gl.textures import Image
from volumes.scene.lights import has_size

KEPT_SAMPLES = 2**25  # over all lights
TILE = 16  # pixels

Shadow: TypeAlias = Callable[[Shown], Floats]  # gives the share that arrives at each sample: (n, 1) or (n, 3)


class Mask(Image):
    """An image of the share of a light that arrives at each pixel."""

    def __init__(self, device: Device, size: tuple[int, int], channels: int) -> None:
        super().__init__(device, size, GL.GL_R32F if channels == 1 else GL.GL_RGB32F)
        if channels == 1:
            self.show_as_grey()

    def fill(self, pixels: Float32s, rectangle: Ints) -> None:
        self._pixels = pixels
        self.write(pixels, rectangle=rectangle)

    def shadowed_patches(self, rectangle: Ints) -> Ints:
        """For a mask that was filled whole: (n, 2, 2) runs of tiles that hold the `rectangle`'s shadows."""
        (left, bottom), (right, top) = rectangle.tolist()
        if right <= left or top <= bottom:
            return np.empty((0, 2, 2), int)
        lines = self._pixels.reshape(*self.size[::-1], -1)[bottom:top, left:right]
        bands = np.array([lines[line : line + TILE].min(axis=0) for line in range(0, len(lines), TILE)])
        darkest = np.minimum.reduceat(bands, np.arange(0, right - left, TILE), axis=1).min(axis=2)
        # These are the start and the end of each run, in turn.
        ups, acrosses = np.diff(darkest < 1, prepend=False, append=False).nonzero()
        tiles = np.c_[acrosses, ups].reshape(-1, 2, 2) + np.array([(0, 0), (0, 1)])
        patches: Ints = np.minimum(rectangle[0] + TILE * tiles, rectangle[1])
        return patches


def kept_mask(
    frame: Frame, light: FrameLight, name: str, stamp: object, work_out: Callable[[], Float32s]
) -> Image:
    """`work_out` gives the pixels for `mask_of`. They depend on the view, the light and the `stamp`."""
    # The answers for the opaque surfaces are kept while nothing moves, if they are not too many.
    all_samples = len(frame.scene.lights) * frame.sample.total * frame.size[0] * frame.size[1]
    if frame.peel or all_samples > KEPT_SAMPLES or "reuse" not in frame.optimisations:
        return mask_of(frame, work_out())
    key = name, light.key, frame.size, frame.sample.number, light.horizon_blocks and has_size(light.source)
    reach = None if light.reach is None else light.reach.tobytes()
    stamp = stamp, frame.surfaces_stamp, light.receivers.tobytes(), light.position.tobytes(), reach
    return mask_of(frame, frame.device.keep(key, work_out, stamp=stamp))


def sampled_mask(frame: Frame, light: FrameLight, name: str, stamp: object, shadow: Shadow) -> Image:
    """The same, from a `shadow` that takes a list of view samples."""
    return kept_mask(frame, light, name, stamp, lambda: sampled_pixels(frame, light, shadow))


def sampled_pixels(frame: Frame, light: FrameLight, shadow: Shadow) -> Float32s:
    shown = shadowed_samples(frame, light)
    return pixels_of(frame, shown.pixels, shadow(shown))


def shadowed_samples(frame: Frame, light: FrameLight) -> Shown:
    """The view samples on which the light's shadows can show."""
    shown = frame.shown
    if light.reach is None and (light.receivers == frame.layer).all():
        return shown
    wanted: Bools = light.receivers.take(shown.rows)
    if light.reach is not None:
        _keep_within(light.reach, shown.samples.points, wanted)
    return shown.only(wanted)


def pixels_of(frame: Frame, pixels: PixelList, shares: Floats) -> Float32s:
    """Puts each share at its pixel, and 1 at all others."""
    return pixels.image_of(np.asarray(shares, np.float32), frame.rectangle, 1).reshape(-1, shares.shape[1])


def mask_of(frame: Frame, pixels: Float32s) -> Image:
    """From (n, 1 or 3) shares: one for each pixel of the frame's `rectangle`, bottom row first.

    All masks of one size share an image, since each is used before the next is made.
    """
    channels = pixels.shape[1]
    mask = frame.device.keep(("mask", frame.size, channels), lambda: Mask(frame.device, frame.size, channels))
    mask.fill(pixels, frame.rectangle)
    return mask


@kernel(small=math.inf)
def _keep_within(box: Floats, points: Floats, kept: Bools) -> None:
    for i in each(len(kept)):
        for k in range(3):
            kept[i] &= (box[0, k] <= points[i, k]) & (points[i, k] <= box[1, k])
