"""A picture with alpha, from the same frame drawn over black and over white.

Where the two differ, the background shows through. This is the triangulation of Smith and Blinn, "Blue Screen
Matting" (1996). It holds for all that a frame may show: edges, cut-outs, glass and caught shadows.
"""

from collections.abc import Callable

import numpy as np

from volumes.arrays import Pixels
from volumes.scene.surroundings import Background


def with_alpha(draw_over: Callable[[Background], Pixels]) -> Pixels:
    """(height, width, 4), not premultiplied.

    It works on display values, since those are what browsers, slides and picture editors blend.
    """
    black, white = draw_over(Background((0, 0, 0))), draw_over(Background((1, 1, 1)))
    picture = np.dstack([black, np.full(black.shape[:2], 255, np.uint8)])
    see_through = (black != white).any(axis=2)
    black, white = black[see_through] / np.float32(255), white[see_through] / np.float32(255)

    # One alpha must serve all three colours. Where they disagree, black and white share the error.
    through = (white - black).mean(axis=1, keepdims=True).clip(0, 1)
    premultiplied = (black + white - through) / 2
    color = (premultiplied / np.maximum(1 - through, 1e-6)).clip(0, 1)
    picture[see_through] = np.rint(255 * np.hstack([color, 1 - through]))
    return picture
