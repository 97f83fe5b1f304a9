"""Picking the fragments that may be in a shadow, and finding where the light sees them."""

from typing import NamedTuple, TypeAlias

import numpy as np

from volumes.arrays import Bools, Float32s, Float64s, Floats, Int32s, Int64s, unsigned
from volumes.casting.fragments import Fragments, instance_of, most_lift, normal_of, sample_point
from volumes.casting.light_space import LightSpace, cube_face, in_light_space, projected
from volumes.compiling import inlined, kernel
from volumes.geometry.vectors import Homogeneous, dot, in_column, plus, point, times, towards

Rectangle: TypeAlias = tuple[int, int, int, int]  # left, bottom, right and top

BLOCK = 512  # fragments, so that the working memory stays in the fastest cache
FACES_AWAY, OUT_OF_REACH = -1, -2  # in place of a cube face
MOST_LIFT_ROW, FACE_ROW = 3, 4  # rows of a block; rows 0 to 2 hold the position


class Receivers(NamedTuple):
    """The fragments that a shadow can show on: of some `instances`, in a `rectangle` and the AABB `reach`."""

    fragments: Fragments
    instances: Bools
    rectangle: Rectangle
    reach: Floats


class Listed(NamedTuple):
    """Some receivers, as the light sees them."""

    places: Float64s  # (3, n), as `projected` gives them
    faces: Int32s  # the cube face that each is seen through
    samples: Int32s  # the number of each among the fragments


@kernel
def list_receivers(
    receivers: Receivers,
    light: Homogeneous,
    space: LightSpace,
    windows: Float64s,
    out: Listed,
    arriving: Float32s,
) -> tuple[Int64s, float]:
    """Lists those that lie in the window of their cube face. Those that face away get no light `arriving`.

    Returns how many each face has, and their greatest lift. For a lamp, that is multiplied by q.
    """
    fragments, (left, bottom, right, top) = receivers.fragments, receivers.rectangle
    counts, count, lift, block = np.zeros(6, np.int64), unsigned(0), 0.0, np.empty((5, BLOCK))
    for line in range(bottom, top):
        first, end = line * fragments.size[0] + left, line * fragments.size[0] + right
        while first < end and not instance_of(fragments, first):
            first += 1
        while first < end and not instance_of(fragments, end - 1):
            end -= 1
        for start in range(first, end, BLOCK):
            size = min(BLOCK, end - start)
            _fill_block(receivers, light, space, start, size, block)
            for i in range(size):
                (u, v, q), face, sample = in_column(block, 0, i), int(block[FACE_ROW, i]), start + i
                if face == OUT_OF_REACH or not receivers.instances[unsigned(instance_of(fragments, sample))]:
                    continue
                if face == FACES_AWAY:
                    for k in range(arriving.shape[1]):
                        arriving[unsigned(sample), k] = 0
                elif windows[face, 0] <= u <= windows[face, 1] and windows[face, 2] <= v <= windows[face, 3]:
                    out.places[0, count], out.places[1, count], out.places[2, count] = u, v, q
                    out.faces[count], out.samples[count] = face, sample
                    lift, count = max(lift, block[MOST_LIFT_ROW, i]), count + unsigned(1)
                    counts[face] += 1
    return counts, lift


@inlined
def _fill_block(
    receivers: Receivers, light: Homogeneous, space: LightSpace, start: int, size: int, block: Float64s
) -> None:
    """The loops are short and have no branches, so the processor runs each on several fragments at once."""
    fragments, low, high = receivers.fragments, point(receivers.reach, 0), point(receivers.reach, 1)
    for i in range(size):
        block[0, i], block[1, i], block[2, i] = sample_point(fragments, start + i)
        block[MOST_LIFT_ROW, i] = most_lift(fragments, start + i)
    for i in range(size):
        x, y, z = world = plus(fragments.eye, in_column(block, 0, i))
        beyond = (x < low[0]) | (y < low[1]) | (z < low[2]) | (x > high[0]) | (y > high[1]) | (z > high[2])
        facing = dot(normal_of(fragments, start + i), towards(light, world)) > 0
        block[FACE_ROW, i] = OUT_OF_REACH if beyond else 0 if facing else FACES_AWAY
    eye = in_light_space(space, fragments.eye)
    for i in range(size):
        face, seen = cube_face(space, plus(eye, times(space.axes, in_column(block, 0, i))))
        u, v, q = projected(space, seen)
        block[0, i], block[1, i], block[2, i] = u, v, q
        block[MOST_LIFT_ROW, i] *= q if space.is_lamp else 1.0
        block[FACE_ROW, i] = block[FACE_ROW, i] if block[FACE_ROW, i] < 0 else face
