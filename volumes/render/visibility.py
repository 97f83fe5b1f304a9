"""Where each light arrives, as numbers from the passes that draw the picture, and where that is wrong."""

import numpy as np
from attrs import evolve, frozen

from volumes.arrays import Bools, Floats, Pixels
from volumes.frame.frame import Frame
from volumes.render.canvas import Canvas
from volumes.render.haze import haze_image
from volumes.render.passes import opaque_passes
from volumes.techniques.base import Technique

# sRGB. Orange and blue stay apart for the colour-blind.
FALSE_SHADOW = 255, 110, 20
MISSED_SHADOW = 30, 160, 255
TRUTH_SAMPLES = 64  # rays from each pixel to a light that has a size
TOLERANCE = 0.1  # of a light. So few rays are themselves off by up to about half of this.
FULL_MARK = 0.5  # an error this large gets the full colour


def transmittance(frame: Frame, technique: Technique) -> Floats:
    """(lights, height, width, 3), with NaN where there is no opaque surface."""
    frame = frame.with_opaque_parts()
    images = np.empty((len(frame.scene.lights), *frame.size[::-1], 3), np.float32)
    for index, image in enumerate(images):
        pixels = term_of_light(frame, technique, index)
        np.multiply(pixels[..., :3], np.where(pixels[..., 3:] > 0, 1, np.float32("nan")), out=image)
    return images


def visibility(frame: Frame, technique: Technique) -> Floats:
    """(lights, height, width): the mean of red, green and blue."""
    frame = frame.with_opaque_parts()
    images = np.empty((len(frame.scene.lights), *frame.size[::-1]), np.float32)
    for index, image in enumerate(images):
        pixels = term_of_light(frame, technique, index)
        image[:] = _grey(pixels)
        image[pixels[..., 3] == 0] = np.nan
    return images


def scattered(frame: Frame, technique: Technique) -> Floats:
    """(height, width, 3): the light of the haze in front of the opaque surfaces."""
    if not frame.haze_density:
        return np.zeros((*frame.size[::-1], 3), np.float32)
    canvas = _measuring_canvas(frame)
    list(opaque_passes(frame, canvas, technique, []))
    return haze_image(frame, canvas, technique)[::-1, :, :3].copy()


def _measuring_canvas(frame: Frame) -> Canvas:
    device, size = frame.device, frame.size
    return device.keep(("measuring canvas", size), lambda: Canvas(device, size, srgb=False, measures=True))


def term_of_light(frame: Frame, technique: Technique, index: int) -> Floats:
    """(height, width, 4): one light's RGB shadow term, with an alpha of 0 where there is no surface."""
    canvas = _measuring_canvas(frame)
    passes = frame.lights(stand_ins=technique.uses_stand_ins, only=index)
    list(opaque_passes(frame, canvas, technique, [evolve(light, horizon_blocks=True) for light in passes]))
    return canvas.target.read()


@frozen(eq=False, kw_only=True)
class Mistakes:
    """(height, width) images. Each pixel takes the worst of its lights."""

    false_shadow: Bools
    missed_shadow: Bools
    error: Floats  # the share of a light that arrives, less the true share, in the colour that is most off
    partial: Bools  # where the truth is a penumbra, or the shadow of glass

    @property
    def too_dark(self) -> Bools:
        return self.error < -TOLERANCE

    @property
    def too_bright(self) -> Bools:
        return self.error > TOLERANCE

    def marks(self) -> Floats:
        """From -1, for the full colour of false shadow, to 1 for that of missed shadow.

        Against hard shadows a pixel is right or wrong. Against partial ones, its mark grows with its error.
        """
        if not self.partial.any():
            return self.missed_shadow.astype(np.float32) - self.false_shadow
        return graded_marks(self.error)


def graded_marks(errors: Floats) -> Floats:
    return np.asarray((errors / FULL_MARK).clip(-1, 1) * (abs(errors) > TOLERANCE))


def mistakes_of(got: Floats, truth: Floats) -> Mistakes:
    """From two (lights, height, width, 3) transmittances. Where either is NaN, nothing is judged."""
    grey_got, grey_truth = _grey(got), _grey(truth)
    false_shadow, missed_shadow = (np.asarray(mask.any(axis=0)) for mask in error_masks(grey_got, grey_truth))
    over, under = np.zeros((2, *truth.shape[1:3]), np.float32)
    for difference in got - truth:
        for channel in range(3):
            over, under = np.fmax(over, difference[..., channel]), np.fmin(under, difference[..., channel])
    return Mistakes(
        false_shadow=false_shadow & ~missed_shadow,  # lights may err both ways in one pixel; it counts once
        missed_shadow=missed_shadow,
        error=np.where(over >= -under, over, under),
        partial=np.asarray(((grey_truth > 1e-3) & (grey_truth < 1 - 1e-3)).any(axis=0)),
    )


def error_masks(got: Floats, truth: Floats) -> tuple[Bools, Bools]:
    """False and missed shadow, in the shape of the two visibility arrays.

    A soft edge counts as shadow where at most half of the light arrives. NaN, for no surface, is neither.
    """
    return (got <= 0.5) & (truth > 0.5), (got > 0.5) & (truth <= 0.5)


def error_picture(picture: Pixels, marks: Floats) -> Pixels:
    """`Mistakes.marks` in their colours, over the picture in a few dim greys."""
    greys, marks = 24 + 8 * (picture.sum(axis=2, keepdims=True) // 64), marks[..., None]
    colors = np.where(marks < 0, FALSE_SHADOW, MISSED_SHADOW)
    return np.asarray(np.rint(greys * (1 - abs(marks)) + colors * abs(marks)), np.uint8)


def _grey(colors: Floats) -> Floats:
    red, green, blue = np.moveaxis(colors[..., :3], -1, 0)
    return np.asarray(red + (green - red + (blue - red)) / 3)  # so that grey keeps its value exactly
