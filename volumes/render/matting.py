"""A picture with alpha, from the same frame drawn over black and over white.

Where the two differ, the background shows through. This is the triangulation of Smith and Blinn, "Blue Screen
Matting" (1996). It holds for all that a frame may show: edges, cut-outs, glass and caught shadows.
"""

from collections.abc import Callable

import numpy as np

from volumes.arrays import Floats, Pixels
from volumes.scene.surroundings import Background


def with_alpha(draw_over: Callable[[Background], Pixels]) -> Pixels:
    """(height, width, 4), not premultiplied.

    It works on display values, since those are what browsers, slides and picture editors blend.
    """
    black, white = draw_over(Background((0, 0, 0))), draw_over(Background((1, 1, 1)))
    red, green, blue = np.moveaxis(np.maximum(white, black) - black, 2, 0)
    picture = np.dstack([black, 255 - red])  # this is right already for most pixels: the solid and the empty
    partial = np.nonzero(((red | green | blue) > 0) & ((red & green & blue) < 255))
    dark, light = (np.ascontiguousarray(each[partial].T) / np.float32(255) for each in (black, white))

    through = _share_through(dark, light)
    premultiplied = (dark + light - through) / 2  # black and white share the error that is left
    color = (premultiplied / np.maximum(1 - through, 1e-6)).clip(0, 1)
    picture[partial] = np.rint(255 * np.vstack([color, 1 - through])).T
    return picture


def _share_through(black: Floats, white: Floats) -> Floats:
    """1 - alpha, from (3, n) colours. One share must serve all three, so it makes the worst error least."""
    least, most = (white - black).min(axis=0), (white - black).max(axis=0)
    # With more than this, the rest of the pixel could not be bright enough on black, or dark enough on white.
    limit = np.minimum(1 - black, white).min(axis=0)
    # An error from passing that limit cannot be shared by black and white, so it counts twice.
    return np.asarray(np.minimum((most + least) / 2, (most + 2 * limit) / 3).clip(0, 1))
