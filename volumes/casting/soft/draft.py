"""Filling in a shadow that was worked out only at every few pixels."""

from typing import Any

import numpy as np

from volumes.compiling import borrowing, inlined
from volumes.geometry.vectors import dot, minus, point

_STEEPEST = 0.4  # where the share changes by more than this across a cell, the edge is too sharp to blend


@borrowing
def blend(points: Any, normals: Any, shares: Any, due: Any, width: int, stride: int, rows: Any) -> None:
    """Gives each `due` pixel in `rows` a blend of the four corners of its cell, unless they differ too much.

    The arrays have a row for each pixel. Pixels that get an answer are no longer `due`.
    """
    height = len(due) // width
    for y in range(rows[0], rows[1]):
        top, down = y - y % stride, y % stride / stride
        for left in range(0, width - stride if top + stride < height else 0, stride):
            a, c = np.uint64(top * width + left), np.uint64((top + stride) * width + left)
            b, d, spread = a + np.uint64(stride), c + np.uint64(stride), 0.0
            for k in range(shares.shape[1]):
                around = shares[a, k], shares[b, k], shares[c, k], shares[d, k]
                spread += (max(around) - min(around)) / shares.shape[1] + 0 * sum(around)  # NaN if any is
            for x in range(stride if spread < _STEEPEST else 0):
                pixel, across = np.uint64(y * width + left + x), x / stride
                if due[pixel] and (spread == 0 or _one_surface(points, normals, pixel, (a, b, c, d))):
                    due[pixel] = False
                    for k in range(shares.shape[1]):
                        above = shares[a, k] + across * (shares[b, k] - shares[a, k])
                        below = shares[c, k] + across * (shares[d, k] - shares[c, k])
                        shares[pixel, k] = above + down * (below - above)


@inlined
def _one_surface(points: Any, normals: Any, pixel: Any, corners: Any) -> bool:
    normal, smooth = point(normals, pixel), True
    for corner in corners:
        offset = minus(point(points, corner), point(points, pixel))
        smooth &= dot(normal, point(normals, corner)) > 0.9
        smooth &= dot(normal, offset) ** 2 <= 0.1 * dot(offset, offset)
    return smooth
