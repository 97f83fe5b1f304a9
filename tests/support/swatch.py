"""A flat square that fills a small picture, so that each pixel's colour can be worked out by hand."""

import numpy as np

import volumes as sv
from tests.support.meshes import raw

RED, GREEN, BLUE, YELLOW, MAGENTA, CYAN = (
    (255, 0, 0),
    (0, 255, 0),
    (0, 0, 255),
    (255, 255, 0),
    (255, 0, 255),
    (0, 255, 255),
)
SIX_COLORS = RED, GREEN, BLUE, YELLOW, MAGENTA, CYAN


def square(half=1):
    """In the plane z = 0, with texture coordinates from 0 to 1."""
    corners = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)])
    mesh = raw(half * corners, [(0, 1, 2), (0, 2, 3)])
    mesh.vertex_attributes["uv0"] = corners[:, :2] / 2 + 0.5
    return mesh


def facing(material, lights=(), *, half=4, **options):
    """Seen squarely from z = 5, with 60 pixels to a unit in a picture 360 high. No ambient light."""
    options = {"srgb": False, "environment": sv.EnvironmentLight((0, 0, 0)), **options}
    camera = sv.Camera((0, 0, 5), (0, 0, 0), height=6)
    return sv.Scene([sv.Object(square(half), material=material)], list(lights), camera, **options)


def at(picture, x=0.0, y=0.0):
    """The colour, from 0 to 1, that `facing` shows at (x, y)."""
    row, column = (round(len(picture) / 6 * units) for units in (3 - y, 4 + x))
    return picture[row - 1 : row + 1, column - 1 : column + 1].mean(axis=(0, 1)) / 255


def plain(color):
    return np.full((1, 1, len(color)), color, np.uint8)


def quarters():
    return np.uint8([[RED, GREEN], [BLUE, YELLOW]])


def colored_cube():
    return sv.CubeMap([plain(color) for color in SIX_COLORS])
