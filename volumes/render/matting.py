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
    picture = np.dstack([black, np.full(black.shape[:2], 255, np.uint8)])
    see_through = (black != white).any(axis=2)
    black, white = black[see_through] / np.float32(255), white[see_through] / np.float32(255)

    through = _share_through(black.T, white.T)[:, None]
    premultiplied = (black + white - through) / 2  # what error is left, black and white share
    color = (premultiplied / np.maximum(1 - through, 1e-6)).clip(0, 1)
    picture[see_through] = np.rint(255 * np.hstack([color, 1 - through]))
    return picture


def _share_through(black: Floats, white: Floats) -> Floats:
    """1 - alpha, from (3, n) colours. One share must serve all three, so it makes the worst error least."""
    least, most = (white - black).min(axis=0), (white - black).max(axis=0)
    # With more than this, the rest of the pixel could not be bright enough on black, or dark enough on white.
    limit = np.minimum(1 - black, white).min(axis=0)
    # An error from passing that limit cannot be shared by black and white, so it counts twice.
    return np.asarray(np.minimum((most + least) / 2, (most + 2 * limit) / 3).clip(0, 1))
