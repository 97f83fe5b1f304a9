"""Which caster each shadowed pixel owes its shadow to. Per-triangle volumes say so, under any technique."""

import math

import numpy as np

from volumes.arrays import Float32s, Floats, Int32s, Int64s, Ints
from volumes.casting.fragments import picked, place_of
from volumes.casting.per_triangle.kernel import nearest_blockers
from volumes.casting.soft.emitter import Emitter, emitter_of, is_within, ray_to, seen_from
from volumes.compiling import kernel
from volumes.frame.frame import Frame
from volumes.frame.light import FrameLight
from volumes.geometry.vectors import Vector, plus
from volumes.scene.lights import has_size
from volumes.techniques.per_triangle import receivers_among

# Places (u, v) around a light with a size: the corners of a panel, and then the middles of its sides.
RIM = np.array([(1, 1), (-1, -1), (1, -1), (-1, 1), (1, 0), (-1, 0), (0, 1), (0, -1)])
INSIDE = 0.999  # of the way to the rim
LIT, UNKNOWN = -2, -1  # in place of a row


def blockers_in(frame: Frame, light: FrameLight, shadow: Float32s, rectangle: Ints) -> tuple[Ints, Int32s]:
    """From the `shadow` in a `rectangle`, bottom row first: its pixels, and each one's blocking row or -1.

    The pixels are counted from the top left of the frame. They are kept while nothing moves.
    """
    source = emitter_of(light.source, light.position) if has_size(light.source) else light.position.tobytes()
    stamp = frame.surfaces_stamp, frame.table.stamp(light.casters), light.casters.tobytes(), source
    return frame.device.keep(
        ("blockers", light.key, frame.size),
        lambda: _blockers_in(frame, light, shadow, rectangle),
        stamp=(stamp, rectangle.tobytes(), shadow.tobytes()) if "reuse" in frame.optimisations else object(),
    )


def _blockers_in(frame: Frame, light: FrameLight, shadow: Float32s, rectangle: Ints) -> tuple[Ints, Int32s]:
    (left, bottom), (width, height) = rectangle[0], frame.size
    dark = np.flatnonzero(shadow > 0)
    lines = dark // shadow.shape[1]
    columns = dark - lines * shadow.shape[1]
    numbers = (lines + bottom) * width + columns + left

    def nearest(numbers: Ints, place: Floats) -> Int32s:
        receivers = receivers_among(picked(frame.fragments, numbers), frame, light)
        return nearest_blockers(frame.table, np.flatnonzero(light.casters), place, receivers)

    rows = nearest(numbers, light.position) if len(dark) else np.empty(0, np.int32)
    if has_size(light.source):
        # In the outer half of a penumbra, the light's centre is in sight. A part of its rim is hidden.
        emitter, partial = (
            emitter_of(light.source, light.position),
            shadow.take(dark) < light.source.shadow_intensity,
        )
        for way in RIM:
            if len(unknown := np.flatnonzero(partial & (rows == UNKNOWN))):
                middle = plus(
                    frame.fragments.eye, place_of(frame.fragments, numbers[unknown[len(unknown) // 2]])
                )
                rows[unknown] = nearest(numbers[unknown], _on_rim(emitter, middle, way))
    if (rows == UNKNOWN).any():
        stride = shadow.shape[1] + 2  # with a lit border
        image, places = np.full((len(shadow) + 2) * stride, LIT, np.int32), (lines + 1) * stride + columns + 1
        image[places] = rows
        _spread(image, stride, places[rows == UNKNOWN])
        rows = image[places]
    return (height - 1 - lines - bottom) * width + columns + left, rows


def _on_rim(emitter: Emitter, point: Vector, way: Ints) -> Floats:
    """A homogeneous place on the light's outline, as a `point` sees it."""
    if is_within(emitter, point):
        return np.array(emitter.centre)
    u, v = INSIDE * way / (np.hypot(*way) if emitter.radius else 1)
    ray, w = ray_to(seen_from(emitter, point), u, v), emitter.centre[3]
    return np.append(np.add(ray, w * np.array(point)), w)


@kernel(small=math.inf)
def _spread(image: Int32s, stride: int, unknown: Int64s) -> None:
    """A flood fill: each `unknown` pixel takes the row of the nearest known one in its patch of shadow."""
    steps = -1, 1, -stride, stride, -stride - 1, -stride + 1, stride - 1, stride + 1
    queue, first, end = np.empty(2 * len(unknown), np.int64), 0, 0
    for pixel in unknown:
        for step in steps:
            if image[pixel + step] >= 0:
                queue[end], end = pixel + step, end + 1
                break
    while first < end:
        pixel, first = queue[first], first + 1
        for step in steps:
            if image[pixel + step] == UNKNOWN:
                image[pixel + step], queue[end], end = image[pixel], pixel + step, end + 1
