"""The share of a light that arrives at one point: the compiled form of `definition.light_coverage`.

A sample's depth complexity is the number of layers that cover it. The loops over samples have no branches,
so that the processor runs them for many samples at once.
"""

from typing import NamedTuple

import numpy as np

from volumes.arrays import (
    Float32s,
    Float64s,
    Int32s,
    Int64s,
    UInt32s,
    double,
    int32,
    signed,
    single,
    unsigned,
)
from volumes.casting.patterns import through
from volumes.casting.soft.covers import cover_of, covers, in_local
from volumes.casting.soft.emitter import LightPlane, seen_from, to_local
from volumes.casting.soft.lighting import Lighting, trace_to
from volumes.casting.soft.nearby import TOO_MANY, ListLengths, Nearby, list_for_point
from volumes.casting.soft.occluders import LEAST_TRANSMISSION, Occluders
from volumes.casting.soft.samples import Samples, first_above, weight_of
from volumes.casting.soft.segments import add_edges, empty_batch
from volumes.casting.soft.shafts import pyramid_from
from volumes.compiling import borrowing, inlined
from volumes.geometry.bvh import STACK
from volumes.geometry.vectors import Matrix, Vector, corners, scaled, singles, times, triangle_of

NO_HORIZON = (0.0, 0.0, 0.0)
_BLOCKED = single(1e5)  # added to the count of a sample that is surely blocked
_WHOLE = 2**30  # the sum of the samples' weights. Whole numbers add up fastest.


class Tally(NamedTuple):
    """One thread's working memory."""

    layers: Float32s  # (1 or 4, samples): opaque layers, then the red, green and blue absorbance of others
    batch: np.void  # of segments
    weights: Int32s
    weighed_for: Float64s  # (1,): the square of the `sine` that the weights suit
    stack: Int64s


def empty_tally(lighting: Lighting) -> Tally:
    rows, samples = 4 if lighting.occluders.tinted else 1, len(lighting.samples.u)
    return Tally(
        np.empty((rows, samples), np.float32),
        empty_batch(),
        np.empty(samples, np.int32),
        np.empty(1),
        np.empty(STACK, np.int64),
    )


@inlined
def share_at(
    lighting: Lighting,
    tally: Tally,
    nearby: Nearby,
    listed: ListLengths,
    place: Vector,
    horizon: Vector,
    reaches: bool,
) -> Vector:
    """RGB, from what is `listed` for the place's group.

    `horizon` is the place's normal, if that plane cuts the light. `reaches` says that a ray has got through.
    """
    occluders, emitter, samples, edges, touching = lighting
    plane = seen_from(emitter, place)
    matrix, varies, tinted, patterned = to_local(plane), False, False, listed.patterned > 0
    for row in range(len(tally.layers)):
        for sample in range(len(samples.u)):
            tally.layers[row, sample] = 0

    if listed.edges == TOO_MANY:
        _trace_each(lighting, tally, place, plane)
        varies, tinted = True, occluders.tinted
    else:
        if listed.edges:
            around = list_for_point(edges.tree, nearby, listed.edges, place, pyramid_from(place, matrix))
            varies, tinted = add_edges(lighting, tally.layers, tally.batch, nearby, around, place, matrix)
        # Faces that touch the light hide samples where there is no edge.
        for face in touching:
            _add_face(tally, samples, occluders, face, place, matrix, plane.sine)
            varies, tinted = True, tinted | (occluders.tints[face] > 0)
    if horizon != NO_HORIZON:  # and so does the point's own surface
        _block_below_horizon(tally, samples, plane, horizon)
        varies = True

    # One ray to a sample with the least count says whether all those with that count are lit.
    least, red, green, blue = _least_covered(tally) if varies else 0, 0.0, 0.0, 0.0
    if tally.layers[0, least] > _BLOCKED / 2:
        return 0.0, 0.0, 0.0
    if occluders.tinted or not reaches:
        blocker, (red, green, blue) = trace_to(lighting, place, plane, least, tally.stack)
        if blocker >= 0:
            return 0.0, 0.0, 0.0

    # Add up the weights of the lit samples.
    color = (np.exp(-red), np.exp(-green), np.exp(-blue)) if red or green or blue else (1.0, 1.0, 1.0)
    if not (varies or patterned):
        return color
    _weigh(tally, samples, plane.sine)
    count, tinted = tally.layers[0, least], tinted | (patterned & occluders.tinted)
    if tinted:  # the ray has found the absorbance that all samples have in common
        red -= tally.layers[1, least]
        green -= tally.layers[2, least]
        blue -= tally.layers[3, least]
    if patterned:
        _add_patterns(lighting, tally, nearby.patterned[: listed.patterned], place, matrix, plane.sine, count)
    if not tinted:
        return scaled(color, _lit_share(tally, count))
    return (
        _tinted_share(tally, count, signed(1), red),
        _tinted_share(tally, count, signed(2), green),
        _tinted_share(tally, count, signed(3), blue),
    )


@inlined
def of_part_above(lighting: Lighting, tally: Tally, place: Vector, horizon: Vector, share: Vector) -> Vector:
    """A `share` of the whole light, as a share of the part that is above the `horizon`.

    That part is measured with the same samples. So where nothing blocks it, the answer is exactly 1.
    """
    samples, plane = lighting.samples, seen_from(lighting.emitter, place)
    for sample in range(len(samples.u)):
        tally.layers[0, sample] = 0
    _block_below_horizon(tally, samples, plane, horizon)
    _weigh(tally, samples, plane.sine)
    above = _lit_share(tally, 0.0)
    return scaled(share, 1 / above) if above else (1.0, 1.0, 1.0)


@inlined
def _trace_each(lighting: Lighting, tally: Tally, place: Vector, plane: LightPlane) -> None:
    """Finds each sample's layers with a ray of its own."""
    for sample in range(len(lighting.samples.u)):
        blocker, absorbance = trace_to(lighting, place, plane, sample, tally.stack)
        tally.layers[0, sample] = _BLOCKED if blocker >= 0 else single(0)
        for row in range(1, len(tally.layers)):
            tally.layers[row, sample] = absorbance[row - 1]


@inlined
def _add_face(
    tally: Tally,
    samples: Samples,
    occluders: Occluders,
    face: int,
    place: Vector,
    matrix: Matrix,
    sine: float,
) -> None:
    """Counts a face that touches the light for each sample that it covers."""
    cover = cover_of(in_local(corners(occluders.points, occluders.faces, face), place, matrix))
    tint = occluders.tints[face]
    for row in range(1 if tint else 0, 4 if tint else 1):
        amount = single(occluders.absorbances[tint, row - 1]) if tint else _BLOCKED
        for sample in range(len(samples.u) if cover.may_cover else 0):
            hidden, _ = covers(cover, double(samples.u[sample]), double(samples.v[sample]), sine, False)
            tally.layers[row, sample] += amount if hidden else single(0)


@borrowing
def _add_patterns(
    lighting: Lighting,
    tally: Tally,
    faces: UInt32s,
    place: Vector,
    matrix: Matrix,
    sine: float,
    count: float,
) -> None:
    """For each sample that is still lit, reads the texel of each patterned face that covers it."""
    soup, samples, layers = lighting.occluders.patterned, lighting.samples, tally.layers
    for face in faces:
        a, b, c = triangle = in_local(triangle_of(soup.corners, face), place, matrix)
        cover, first, end = cover_of(triangle), unsigned(0), unsigned(len(samples.u))
        if not cover.may_cover:
            continue
        if min(a[2], b[2], c[2]) > 0:  # only the samples that are level with it
            heights = a[1] / a[2], b[1] / b[2], c[1] / c[2]
            first, end = (
                first_above(samples, max(min(heights), -2.0)),
                first_above(samples, min(max(heights), 2.0)),
            )
        for sample in range(first, end):
            if layers[0, sample] != count:
                continue
            u, v = double(samples.u[sample]), double(samples.v[sample])
            hidden, sides = covers(cover, u, v, sine, lighting.emitter.centre[3] == 0)
            if hidden:
                weights = scaled(sides, 1 / (sides[0] + sides[1] + sides[2]))
                share = through(soup.transmittances, soup.rows[face], soup.faces[face], weights)
                if max(share) == 0:
                    layers[0, sample] += _BLOCKED
                elif min(share) < 1:
                    for k in range(3):
                        layers[k + 1, sample] -= np.log(max(share[k], LEAST_TRANSMISSION))


@inlined
def _block_below_horizon(tally: Tally, samples: Samples, plane: LightPlane, normal: Vector) -> None:
    a, b, c = singles(times((plane.right, plane.up, plane.ahead), normal))
    for sample in range(len(samples.u)):
        above = a * samples.u[sample] + b * samples.v[sample] + c > 0
        tally.layers[0, sample] += single(0) if above else _BLOCKED


@inlined
def _least_covered(tally: Tally) -> int:
    """The first sample with the least count. Counts and places are packed, so one minimum finds both."""
    least = int32(2**31 - 1)
    for sample in range(tally.layers.shape[1]):
        count = int32(min(tally.layers[0, sample], _BLOCKED))
        least = min(least, int32(int32(count << 12) | int32(sample)))
    return least & 4095


@inlined
def _weigh(tally: Tally, samples: Samples, sine: float) -> None:
    """Weights change slowly from point to point, so the last ones are kept while they are within 0.3%."""
    if abs(sine * sine - tally.weighed_for[0]) <= 0.002 * (1 - sine * sine):
        return
    tally.weighed_for[0] = sine * sine
    total, so_far, handed_out = 0.0, 0.0, 0
    for sample in range(len(samples.u)):
        total += weight_of(samples, sine, samples.u[sample], samples.v[sample])
    for sample in range(len(samples.u)):  # the running sum is rounded, so the weights add up to the whole
        so_far += weight_of(samples, sine, samples.u[sample], samples.v[sample])
        tally.weights[sample] = int(so_far / total * _WHOLE) - handed_out
        handed_out += tally.weights[sample]


@inlined
def _lit_share(tally: Tally, count: float) -> float:
    """The weight of the samples that have this count."""
    total = int32(0)
    for sample in range(len(tally.weights)):
        total = int32(total + tally.weights[sample] * (tally.layers[0, sample] == count))
    return total / _WHOLE


@inlined
def _tinted_share(tally: Tally, count: float, row: int, absorbance: float) -> float:
    """The same, with each sample dimmed by its own absorbance and by this one."""
    total, constant = int32(0), single(absorbance)
    for sample in range(len(tally.weights)):
        weight = int32(single(tally.weights[sample]) * _decay(tally.layers[row, sample] + constant))
        total = int32(total + weight * (tally.layers[0, sample] == count))
    return total / _WHOLE


@inlined
def _decay(absorbance: float) -> float:
    """exp(-absorbance) to within 0.0001: three terms of the series for a 64th of it, squared six times."""
    x = min(absorbance, single(32)) * single(1 / 64)
    through = single(1) - x + single(0.5) * x * x
    for _ in range(6):
        through *= through
    return through
