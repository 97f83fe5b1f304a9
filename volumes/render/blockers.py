"""Which caster each shadowed pixel owes its shadow to. Per-triangle volumes say so, under any technique."""

import math

import numpy as np

from volumes.arrays import Bools, Float32s, Floats, Int32s, Int64s, Ints
from volumes.casting.fragments import drawn_point, picked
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


def blockers_in(frame: Frame, light: FrameLight, shadow: Float32s) -> Int32s:
    """For each pixel that has `shadow`, bottom row first: the row of the table that casts it, or -1."""
    dark, is_sized = shadow > 0, has_size(light.source)
    penumbra = shadow[dark] < light.source.shadow_intensity if is_sized else np.zeros(0, bool)
    source = emitter_of(light.source, light.position) if is_sized else light.position.tobytes()
    images = np.packbits(dark).tobytes(), np.packbits(penumbra).tobytes()
    stamp = frame.surfaces_stamp, frame.table.stamp(light.casters), light.casters.tobytes(), source, images
    return frame.device.keep(
        ("blockers", light.key, frame.size),
        lambda: _blockers_in(frame, light, dark, penumbra),
        stamp=stamp if "reuse" in frame.optimisations else object(),
    )


def _blockers_in(frame: Frame, light: FrameLight, dark: Bools, penumbra: Bools) -> Int32s:
    fragments, pixels = frame.fragments, np.flatnonzero(dark)

    def nearest(some: Ints, place: Floats) -> Int32s:
        receivers = receivers_among(picked(fragments, some), frame, light)
        return nearest_blockers(frame.table, np.flatnonzero(light.casters), place, receivers)

    rows = nearest(pixels, light.position) if len(pixels) else np.empty(0, np.int32)
    # In the outer half of a penumbra, the light's centre is in sight. A part of its rim is hidden.
    for way in RIM if penumbra.any() else ():
        if len(some := pixels[unknown := penumbra & (rows == UNKNOWN)]):
            point = plus(fragments.eye, drawn_point(fragments, some[len(some) // 2]))
            rows[unknown] = nearest(some, _on_rim(emitter_of(light.source, light.position), point, way))
    if (rows == UNKNOWN).any():
        image = np.full(np.add(dark.shape, 2), LIT, np.int32)  # with a border
        image[1:-1, 1:-1][dark] = rows
        _spread(image.ravel(), len(image[0]), np.flatnonzero(image == UNKNOWN))
        rows = image[1:-1, 1:-1][dark]
    return rows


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
