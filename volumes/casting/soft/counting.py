"""Adding up the layers over each sample, in loops that the processor runs for many samples at once."""

from typing import Any, NamedTuple

import numpy as np

from volumes.arrays import Floats, Ints
from volumes.casting.soft.samples import OFF_GRID, ROWS
from volumes.compiling import inlined
from volumes.geometry.vectors import Vector, corners, cross, dot, minus, plus, scaled

BLOCKED = np.float32(1e5)  # added to the count of a sample that is surely blocked


class Tally(NamedTuple):
    """Row 0 counts opaque layers. Rows 1 to 3 sum the red, green and blue absorbance of the others."""

    layers: Floats  # (4, samples) float32
    steps: Floats  # (4, samples + 1): what is still to be added to a sample and to all above it
    stepped: Ints  # where those may be


@inlined
def to_local(view: Any) -> tuple[Vector, Vector, Vector]:
    """The matrix that turns the ray to sample (u, v) into (u, v, 1)."""
    right, up, ahead, _ = view
    scale = 1 / dot(cross(right, up), ahead)
    return (
        scaled(cross(up, ahead), scale),
        scaled(cross(ahead, right), scale),
        scaled(cross(right, up), scale),
    )


@inlined
def local(matrix: Any, offset: Vector) -> Vector:
    return dot(matrix[0], offset), dot(matrix[1], offset), dot(matrix[2], offset)


@inlined
def project(a: Vector, b: Vector, far: float) -> tuple[bool, float, float, float, float]:
    """Whether any of an edge lies between the point and the light, and u and v of that part's two ends."""
    starts = a[2] + a[0], a[2] - a[0], a[2] + a[1], a[2] - a[1], 1 - far * a[2]
    ends = b[2] + b[0], b[2] - b[0], b[2] + b[1], b[2] - b[1], 1 - far * b[2]
    outside, clipped = False, False
    for side in range(5):
        outside |= max(starts[side], ends[side]) < 0
        clipped |= min(starts[side], ends[side]) < 0
    if outside:
        return False, 0.0, 0.0, 0.0, 0.0
    enters, leaves = 0.0, 1.0
    if clipped:
        for side in range(5):
            crossing = starts[side] / (starts[side] - ends[side])
            enters = max(enters, crossing if starts[side] < 0 else 0.0)
            leaves = min(leaves, crossing if ends[side] < 0 else 1.0)
        a, b = plus(scaled(a, 1 - enters), scaled(b, enters)), plus(scaled(a, 1 - leaves), scaled(b, leaves))
    per_a, per_b = 1 / a[2], 1 / b[2]
    return (enters < leaves) & (min(a[2], b[2]) > 0), a[0] * per_a, a[1] * per_a, b[0] * per_b, b[1] * per_b


@inlined
def _first_above(samples: Any, v: float) -> Any:
    line = int((v + 1) * (ROWS / 2) + (1 - OFF_GRID))
    return samples.below[np.uint64(max(0, min(line, ROWS)))]


@inlined
def add_edge(tally: Any, samples: Any, segment: Any, row: Any, amount: float, noted: Any) -> Any:
    """Adds `amount` to the left of a segment. Returns how many places of steps are `noted` now."""
    _, u0, v0, u1, v1 = segment
    start, end = _first_above(samples, v0), _first_above(samples, v1)
    rise, run = abs(v1 - v0), (u1 - u0 if v1 > v0 else u0 - u1)
    a, b, c = np.float32(rise), np.float32(run), np.float32(rise * u0 - run * v0)
    change = np.float32(-amount if v1 > v0 else amount)
    for sample in range(min(start, end), max(start, end)):
        beyond = a * samples.u[sample] - b * samples.v[sample] > c
        tally.layers[row, sample] += change if beyond else np.float32(0)
    # The steps at the two sides of a shared corner cancel, so they are collected first and added later.
    tally.steps[row, start] += amount * (u0 < 0)
    tally.steps[row, end] -= amount * (u1 < 0)
    tally.stepped[noted] = start
    noted += u0 < 0
    tally.stepped[noted] = end
    return noted + (u1 < 0)


@inlined
def add_steps(tally: Any, row: Any, noted: Any) -> None:
    for start in tally.stepped[:noted]:
        step = np.float32(tally.steps[row, start])
        if step:
            tally.steps[row, start] = 0
            for sample in range(np.uint64(start), np.uint64(tally.layers.shape[1])):
                tally.layers[row, sample] += step


@inlined
def block_below_horizon(tally: Any, samples: Any, view: Any, normal: Vector) -> None:
    a, b, c = (
        np.float32(dot(normal, view[0])),
        np.float32(dot(normal, view[1])),
        np.float32(dot(normal, view[2])),
    )
    for sample in range(len(samples.u)):
        above = a * samples.u[sample] + b * samples.v[sample] + c > 0
        tally.layers[0, sample] += np.float32(0) if above else BLOCKED


@inlined
def add_face(
    tally: Any, samples: Any, occluders: Any, face: int, place: Any, matrix: Any, sine: float
) -> None:
    """Tests a face that touches the light against the ray to every sample."""
    a, b, c = corners(occluders.points, occluders.faces, face)
    a, b, c = local(matrix, minus(a, place)), local(matrix, minus(b, place)), local(matrix, minus(c, place))
    volume = dot(cross(a, b), c)
    ab, bc, ca = scaled(cross(a, b), volume), scaled(cross(b, c), volume), scaled(cross(c, a), volume)
    for side in (ab, bc, ca):
        if abs(side[0]) + abs(side[1]) + side[2] <= 0:
            return
    tint = occluders.tints[face]
    for row in range(1 if tint else 0, 4 if tint else 1):
        amount = np.float32(occluders.absorbances[tint, row - 1]) if tint else BLOCKED
        for sample in range(len(samples.u)):
            u, v = samples.u[sample], samples.v[sample]
            x, y, z = dot(ab, (u, v, 1.0)), dot(bc, (u, v, 1.0)), dot(ca, (u, v, 1.0))
            # This is "nearer than `ray_length`", rearranged so that it needs no root.
            gap = (x + y + z) - volume * volume
            hit = (
                (min(x, y, z) > 0)
                & (gap > 0)
                & (gap * gap > (volume * volume * sine) ** 2 * (1 - u * u - v * v))
            )
            tally.layers[row, sample] += amount if hit else np.float32(0)


@inlined
def least_covered(tally: Any) -> Any:
    """The first sample with the least count. Counts and places are packed, so one minimum finds both."""
    least = np.int32(2**31 - 1)
    for sample in range(tally.layers.shape[1]):
        count = np.int32(min(tally.layers[0, sample], BLOCKED))
        least = min(least, np.int32(np.int32(count << 12) | np.int32(sample)))
    return least & 4095


@inlined
def _decay(absorbance: Any) -> Any:
    """exp(-absorbance) to within 0.0001, in a form that the processor can work out for many at once."""
    x = min(absorbance, np.float32(32)) * np.float32(1 / 64)
    through = np.float32(1) - x + np.float32(0.5) * x * x
    for _ in range(6):
        through *= through
    return through


@inlined
def lit_weight(tally: Any, weights: Any, least: int) -> Any:
    """The weight of the samples that have the same count as `least`. Whole numbers add up fastest."""
    total, count = np.int32(0), tally.layers[0, least]
    for sample in range(len(weights)):
        total = np.int32(total + weights[sample] * (tally.layers[0, sample] == count))
    return total


@inlined
def tinted_weight(tally: Any, weights: Any, least: int, row: Any, absorbance: float) -> Any:
    """The same, with each sample dimmed. `absorbance` is the true one at `least`."""
    total, count = np.int32(0), tally.layers[0, least]
    constant = np.float32(absorbance - tally.layers[row, least])
    for sample in range(len(weights)):
        weight = np.int32(np.float32(weights[sample]) * _decay(tally.layers[row, sample] + constant))
        total = np.int32(total + weight * (tally.layers[0, sample] == count))
    return total
