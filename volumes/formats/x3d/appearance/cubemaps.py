"""Cube maps from six pictures, or from one file: DDS, a cross or a panorama."""

import struct
from collections.abc import Sequence

import numpy as np
from PIL import Image
from scipy.ndimage import map_coordinates

from volumes.arrays import Pixels
from volumes.errors import InputError
from volumes.formats.pictures import load_image
from volumes.scene.textures import CubeMap, cube_rays

_DDS_ALL_FACES = 0xFE00
_DX10_CUBE = 0x4


def composed(faces: Sequence[Pixels | None]) -> CubeMap | None:
    """Six faces brought to one size. A missing one is clear."""
    side = max((max(face.shape[:2]) for face in faces if face is not None), default=0)
    if not side:
        return None
    clear = np.zeros((1, 1, 4), np.uint8)
    pictures = (Image.fromarray(clear if face is None else face) for face in faces)
    return CubeMap([picture.resize((side, side), Image.Resampling.BILINEAR) for picture in pictures])


def unfold(data: bytes) -> CubeMap:
    """The cube map in the bytes of a picture file. Its proportions tell the layout."""
    if faces := _dds_faces(data):
        # Direct3D's axes are left-handed: its fifth face, +z, is the one in front.
        return CubeMap([load_image(faces[index]) for index in (0, 1, 2, 3, 5, 4)])
    pixels = np.asarray(load_image(data).convert("RGBA"))
    height, width = pixels.shape[:2]
    for across, down in ((4, 3), (3, 4)):
        if abs(width * down / (height * across) - 1) < 0.02:
            return _from_cross(pixels, min(width // across, height // down))
    if abs(width / height - 2) < 0.04:
        return _from_panorama(pixels)
    raise InputError(f"{width}x{height} pixels is neither a 4:3 or 3:4 cross nor a 2:1 panorama")


def _dds_faces(data: bytes) -> list[bytes]:
    """A DDS cube as six flat DDS files, since Pillow decodes only the first face."""
    if not data.startswith(b"DDS ") or len(data) < 140:
        return []
    extended = data[84:88] == b"DX10"
    (caps,), (flags,) = struct.unpack_from("<I", data, 112), struct.unpack_from("<I", data, 136)
    if caps & _DDS_ALL_FACES != _DDS_ALL_FACES and not (extended and flags & _DX10_CUBE):
        return []
    header = 148 if extended else 128
    size = (len(data) - header) // 6
    return [data[:header] + data[header + face * size :][:size] for face in range(6)]


def _from_cross(pixels: Pixels, side: int) -> CubeMap:
    def cell(column: int, row: int) -> Pixels:
        return pixels[row * side : (row + 1) * side, column * side : (column + 1) * side]

    # In an upright cross the back hangs below the bottom, and so is upside down.
    back = cell(3, 1) if pixels.shape[1] > pixels.shape[0] else cell(1, 3)[::-1, ::-1]
    return CubeMap([cell(2, 1), cell(0, 1), cell(1, 0), cell(1, 2), back, cell(1, 1)])


def _from_panorama(pixels: Pixels) -> CubeMap:
    """Longitude runs across and latitude down, with the front in the middle."""
    height, width = pixels.shape[:2]
    x, y, z = np.moveaxis(cube_rays(max(width // 4, 1)), -1, 0)
    column = (np.arctan2(x, -z) / (2 * np.pi) + 0.5) * width - 0.5
    row = np.clip(np.arctan2(np.hypot(x, z), y) / np.pi * height - 0.5, 0, height - 1)
    planes = [map_coordinates(pixels[..., k], [row, column], order=1, mode="grid-wrap") for k in range(4)]
    return CubeMap(np.stack(planes, axis=-1))
