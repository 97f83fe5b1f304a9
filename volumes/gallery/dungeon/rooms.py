"""The level's shell: rooms that are boxes, and passages that join them. In metres, with north along -z."""

from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import shapely
from shapely import affinity
from trimesh import Trimesh

from volumes.arrays import Floats
from volumes.gallery.kit.architecture import archway
from volumes.gallery.kit.glazing import disc, pointed_arch, sheet
from volumes.gallery.kit.modelling import X, Y, Z, copies, grid_faces, painted

UNTINTED = 255  # as a vertex colour
SILL = 0.04  # under each door, so that the wall's lower edge is whole and meets the floor with no crack
LANDING = 0.72  # the height of the hall's landing, and of the corridor's south end


class Room(NamedTuple):
    low: tuple[float, float, float]
    high: tuple[float, float, float]


class Passage(NamedTuple):
    """An `outline` that runs along an `axis` from `start` to `end`. Its x is the other level axis."""

    outline: Any
    axis: int
    start: float
    end: float


HALL = Room((-4, 0, -4.5), (4, 5.8, 4.5))
CORRIDOR = Room((4.6, 0, -7), (7, 3.7, 4.5))
CRYPT = Room((0.3, 0, -13.6), (7.5, 3.1, -7.6))
BOILER_ROOM = Room((-5.3, 0, -11.6), (-0.3, 3.6, -5))
DUCT = Room((-0.1, 2, -6), (2.8, 5, -4.75))

HALL_DOOR = Passage(archway(1.5, LANDING + 2.4, 3.3, LANDING + SILL), X, 4, 4.6)
CRYPT_DOOR = Passage(archway(1.5, 2.4, 5.8, SILL), Z, -7.6, -7)
BOILER_DOOR = Passage(archway(1.5, 2.4, -9.4, SILL), X, -0.3, 0.3)
GATEWAY = Passage(archway(2, 2.9, -2.2, SILL), Z, -5, -4.5)
FAN_HOLE = Passage(disc(1.15, 1.3, 3.4, 20), Z, -4.75, -4.5)
WINDOW = Passage(affinity.translate(pointed_arch(1.7, 1.9, 3.8), -1.5), X, -4.1, -4)
PASSAGES = HALL_DOOR, CRYPT_DOOR, BOILER_DOOR, GATEWAY, FAN_HOLE, WINDOW


def upright(axis: int, place: float) -> Floats:
    """The transform from a drawing at z = 0 to the wall that crosses `axis` at `place`."""
    matrix = np.eye(4)
    if axis == X:
        matrix[:3, :3] = (0, 0, -1), (0, 1, 0), (1, 0, 0)
    matrix[axis, 3] = place
    return matrix


def walls(room: Room) -> Iterator[tuple[str, Trimesh, bool]]:
    """Each wall's name and mesh, and whether a passage opens in it."""
    for name, (axis, corner) in zip(("west", "east", "north", "south"), product((X, Z), room), strict=True):
        across = X + Z - axis
        whole = shapely.box(room.low[across], room.low[Y], room.high[across], room.high[Y])
        holes = [
            passage.outline
            for passage in PASSAGES
            if passage.axis == axis
            and corner[axis] in (passage.start, passage.end)
            and whole.contains(passage.outline)
        ]
        wall = sheet([shapely.Polygon(whole.exterior, [hole.exterior for hole in holes])], UNTINTED)
        yield name, copies(wall, upright(axis, corner[axis])), bool(holes)


def horizontal_sheet(room: Room, height: float) -> Trimesh:
    """The room's floor or its ceiling."""
    (west, _, north), (east, _, south) = room
    corners = np.array(
        [(west, height, north), (west, height, south), (east, height, south), (east, height, north)]
    )
    return painted(corners, [(0, 1, 2), (0, 2, 3)], UNTINTED)


def lining(passage: Passage) -> Trimesh:
    """The inner surface of a passage."""
    ring = np.pad(np.array(passage.outline.exterior.coords), ((0, 0), (0, 1)))
    ends = [copies(painted(ring, [(0, 1, 2)], 0), upright(passage.axis, end)).vertices for end in passage[2:]]
    return painted(np.concatenate(ends), grid_faces(np.arange(2 * len(ring)).reshape(2, -1)), UNTINTED)
