"""Saving pictures under names that are not taken."""

import ctypes
import os
from itertools import count
from pathlib import Path

import numpy as np

from volumes.arrays import Pixels
from volumes.formats.export.output import save_picture
from volumes.gl.api import GL


def save_as_new(pixels: Pixels, stem: str) -> Path:
    """As stem.png, or else as the first of stem-2.png, stem-3.png and so on that does not exist."""
    names = (f"{stem}-{number}.png" if number > 1 else f"{stem}.png" for number in count(1))
    path = Path(next(name for name in names if not os.path.lexists(name)))
    save_picture(pixels, path)
    return path.resolve()


def window_pixels(size: tuple[int, int]) -> Pixels:
    """What has been drawn in the window and not yet shown, top row first."""
    pixels = np.empty((size[1], size[0], 3), np.uint8)
    GL.glReadPixels(0, 0, *size, GL.GL_RGB, GL.GL_UNSIGNED_BYTE, ctypes.c_void_p(pixels.ctypes.data))
    return pixels[::-1]
