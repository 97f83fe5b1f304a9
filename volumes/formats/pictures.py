"""Pictures as textures: decoding them, their wrap modes, and what their alpha means."""

import io
import warnings
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from PIL import Image
from scipy import ndimage

from volumes import limits
from volumes.arrays import Pixels
from volumes.errors import InputError
from volumes.formats.files import PathLike, library_failure, naming, read_asset, warn
from volumes.scene.textures import Texture, in_8_bits

_CLEAR, _SOLID = 8, 247  # a little off 0 and 255, which compression does not keep
# Pillow reads other formats too, but runs Ghostscript for some.
_PICTURE_FORMATS = ["PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF", "DDS", "PPM", "SGI", "AVIF", "TGA"]


def alpha_use(alpha: Pixels) -> str:
    """OPAQUE; MASK for a cut-out such as a leaf; or BLEND if over a tenth of what shows is partly clear."""
    if alpha.min() == 255:
        return "OPAQUE"
    partial, most = (alpha > _CLEAR) & (alpha < _SOLID), 0.1 * np.count_nonzero(alpha > _CLEAR)
    if np.count_nonzero(partial) > most:
        # The smoothed rim of a cut-out does not count. It has both clear and solid texels close by.
        side = 1 + 2 * min(max(alpha.shape) // 16, 3)
        near_clear = ndimage.minimum_filter(alpha, side) <= _CLEAR
        partial &= ~(near_clear & (ndimage.maximum_filter(alpha, side) >= _SOLID))
    return "BLEND" if np.count_nonzero(partial) > most else "MASK"


def read_texture(base_folder: PathLike, reference: str) -> Texture | None:
    """The picture that a model refers to, or None with a warning."""
    try:
        path, data = read_asset(base_folder, reference)
        with naming(path):
            picture = Texture(load_image(data))
    except InputError as error:
        warn(f"skipped a texture: {error}")
        return None
    # Some programs fill an alpha channel that they do not use with zeros.
    return picture if picture.image[..., 3].any() else Texture(picture.image[..., :3])


def sampled(picture: Texture, wraps: Sequence[str], *, smooth: bool = True) -> Texture:
    """`picture`, or a copy if it must change. Across and up, `wraps` are "repeat", "mirror" or "clamp"."""
    across, up = wraps
    repeat, mirror = (across != "clamp", up != "clamp"), (across == "mirror", up == "mirror")
    if (repeat, mirror, smooth) == (picture.repeat, picture.mirror, picture.smooth):
        return picture
    return Texture(picture.image, repeat=repeat, mirror=mirror, smooth=smooth)


def load_image(data: bytes) -> Image.Image:
    """The picture in the bytes of a file, decoded, at 8 bits a channel."""
    # Naming a format that this Pillow lacks, such as AVIF in 11.0, would fail every format listed after it.
    Image.init()
    formats = [name for name in _PICTURE_FORMATS if name in Image.OPEN]
    image, damaged = None, "the picture is damaged, or in a format that cannot be read"
    with warnings.catch_warnings(action="ignore"):
        with library_failure(damaged), suppress(Image.DecompressionBombError):
            image = Image.open(io.BytesIO(data), formats=formats)
        if image is None:
            raise InputError("the picture has too many pixels")
        limits.check(max(image.size), limits.IMAGE_SIDE, "pixels a side")
        with library_failure(damaged):
            image.load()
    return in_8_bits(image)
