"""The share of the light that arrives at one point: the compiled form of `definition.sight_from`."""

from typing import Any

import numpy as np

from volumes.casting.soft import counting
from volumes.casting.soft.emitter import ray_length, ray_to, seen_from, solid_angle
from volumes.casting.soft.queries import trace
from volumes.casting.soft.wedges import height_above
from volumes.compiling import inlined
from volumes.geometry.vectors import Vector, minus, point, scaled

WHOLE = 2**30  # the sum of the samples' weights
NO_HORIZON = (0.0, 0.0, 0.0)


@inlined
def share_at(job: Any, scratch: Any, place: Any, horizon: Any, count: Any) -> Vector:
    """RGB, from the first `count` of `scratch.own`. `horizon` is the normal, if its plane cuts the light."""
    wedges, tally, samples = job.wedges, scratch.tally, job.samples
    view = seen_from(job.emitter, place)
    matrix, rows = counting.to_local(view), 1 if job.shares.shape[1] == 1 else 4
    for row in range(rows):
        for sample in range(len(samples.u)):
            tally.layers[row, sample] = 0
    varies, tinted, noted = False, False, np.int64(0)

    for at in range(count):
        wedge = scratch.own[at]
        left, right = height_above(wedges.wings, wedge, 0, place), height_above(wedges.wings, wedge, 1, place)
        layers = int(left > 0) - int(left < 0) - int(right > 0) + int(right < 0)
        if not layers:
            continue
        a = counting.local(matrix, minus(point(wedges.starts, wedge), place))
        b = counting.local(matrix, minus(point(wedges.ends, wedge), place))
        segment = counting.project(a, b, job.emitter.centre[3])
        if segment[0]:
            tint = wedges.tints[wedge]
            varies, tinted = True, tinted | (tint > 0)
            for row in range(1 if tint else 0, 4 if tint else 1):
                amount = layers * (job.occluders.absorbances[tint, row - 1] if tint else 1.0)
                noted = counting.add_edge(tally, samples, segment, row, amount, noted)
    for row in range(rows):
        counting.add_steps(tally, row, noted)
    for face in wedges.touching:
        counting.add_face(tally, samples, job.occluders, face, place, matrix, view[3])
        varies, tinted = True, tinted | (job.occluders.tints[face] > 0)
    if horizon != NO_HORIZON:
        counting.block_below_horizon(tally, samples, view, horizon)
        varies = True

    least = counting.least_covered(tally) if varies else 0
    if tally.layers[0, least] > counting.BLOCKED / 2:
        return 0.0, 0.0, 0.0
    u, v = np.float64(samples.u[least]), np.float64(samples.v[least])
    length = ray_length(job.emitter, view[3], u, v)
    clear, (red, green, blue) = trace(job.occluders, place, ray_to(view, u, v), length, scratch.stack)
    if not clear:
        return 0.0, 0.0, 0.0
    color = (np.exp(-red), np.exp(-green), np.exp(-blue)) if red or green or blue else (1.0, 1.0, 1.0)
    if not varies:
        return color
    _weigh(scratch, samples, view[3])
    if not tinted:
        return scaled(color, counting.lit_weight(tally, scratch.weights, least) / WHOLE)
    return (
        counting.tinted_weight(tally, scratch.weights, least, np.int64(1), red) / WHOLE,
        counting.tinted_weight(tally, scratch.weights, least, np.int64(2), green) / WHOLE,
        counting.tinted_weight(tally, scratch.weights, least, np.int64(3), blue) / WHOLE,
    )


@inlined
def _weigh(scratch: Any, samples: Any, sine: float) -> None:
    """Weights change slowly from point to point, so the last ones are kept while they are within 0.3%."""
    if abs(sine * sine - scratch.weighed_for[0]) <= 0.002 * (1 - sine * sine):
        return
    scratch.weighed_for[0] = sine * sine
    total, given, so_far = 0.0, 0, 0.0
    for sample in range(len(samples.u)):
        total += solid_angle(sine, samples.u[sample], samples.v[sample])
    for sample in range(len(samples.u)):
        so_far += solid_angle(sine, samples.u[sample], samples.v[sample])
        scratch.weights[sample] = int(so_far / total * WHOLE) - given
        given += scratch.weights[sample]
