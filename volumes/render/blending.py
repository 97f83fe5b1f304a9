"""Laying each layer of glass under the nearer ones.

A layer adds its light times the share that they let through. What they all let through shows the opaque
surfaces.
"""

import math
from typing import NamedTuple

import numpy as np

from volumes.arrays import Float32s, Ints, single, unsigned
from volumes.compiling import each, in_threads, kernel, shares

TIED_SLOPE = 1 / 32  # fragments are tied if their depths differ by this share of their slope, or by rounding
PIXELS_PER_THREAD = 20_000


class Blended(NamedTuple):
    """Some of each pixel's fragments, blended. Both arrays are (pixels, 4), and only RGB is used."""

    light: Float32s  # what they send to the eye
    passed: Float32s  # the share of what is behind them that they let through


class _Pixels(NamedTuple):
    """What has been blended so far, at each pixel of the first layer.

    Fragments that are tied have no order, and are mixed evenly. A fragment by itself is a tie of one.
    """

    whole: Blended  # all so far
    nearer: Blended  # those in front of the last tie
    tied: Blended  # the plain sum of the tie's light, and the product of what it lets through
    stopped: Float32s  # the sum of the mean shares that the tie's fragments stop
    tie_end: Float32s  # a depth


class Layer(NamedTuple):
    """One peeled layer. `light` and `logarithms` are (n, 4), as shade.glsl writes them."""

    light: Float32s  # alpha is the share of what lies behind that it stops
    logarithms: Float32s  # of the RGB share that it lets through; alpha is the slope of its depth
    depths: Float32s  # (n,)
    slots: Ints  # (n,): each one's place among the pixels of the first layer


class Blender:
    """`blended` holds all the layers so far, for each of so many pixels. A depth may be off by `rounding`."""

    def __init__(self, count: int, rounding: float) -> None:
        images = np.zeros((6, count, 4), np.float32)
        images[1] = 1
        self.blended, nearer, tied = (Blended(*pair) for pair in (images[:2], images[2:4], images[4:]))
        self._pixels = _Pixels(self.blended, nearer, tied, *np.zeros((2, count), np.float32))
        self._rounding = rounding

    def lay_under(self, layer: Layer) -> None:
        in_threads(
            lambda part: _lay_under(self._pixels, layer, self._rounding, part.start, part.stop),
            shares(len(layer.slots), least=PIXELS_PER_THREAD),
        )


@kernel(small=math.inf)
def _lay_under(pixels: _Pixels, layer: Layer, rounding: float, first: int, end: int) -> None:
    """It multiplies by 0 or 1 in place of an `if`, so that NumPy can run it too."""
    whole, nearer, tied, stopped, tie_end = pixels
    for number in each(end - first):
        i = unsigned(first + number)
        p, depth = unsigned(layer.slots[i]), layer.depths[i]
        joins = single(depth <= tie_end[p])  # 1 if the fragment joins the last tie
        starts = single(1) - joins  # and 1 if it starts a new one
        tie_end[p] = depth + TIED_SLOPE * layer.logarithms[i, 3] + 2 * rounding
        stopped[p] = joins * stopped[p] + layer.light[i, 3]
        for k in range(3):
            nearer.light[p, k] = joins * nearer.light[p, k] + starts * whole.light[p, k]
            nearer.passed[p, k] = joins * nearer.passed[p, k] + starts * whole.passed[p, k]
            tied.light[p, k] = joins * tied.light[p, k] + layer.light[i, k]
            tied.passed[p, k] = (joins * tied.passed[p, k] + starts) * np.exp(layer.logarithms[i, k])

        # Tied fragments hide parts of one another, so together they stop less than the sum of their shares.
        together = 1 - (tied.passed[p, 0] + tied.passed[p, 1] + tied.passed[p, 2]) / 3
        seen = (together + 1e-4) / (stopped[p] + 1e-4)
        for k in range(3):
            whole.light[p, k] = nearer.light[p, k] + nearer.passed[p, k] * seen * tied.light[p, k]
            whole.passed[p, k] = nearer.passed[p, k] * tied.passed[p, k]
