"""The truth about haze: rays to the light from many points along each pixel's ray.

Where two neighbouring points disagree, more points between them find the edge of the shadow. So only a beam
or a shadow that fits between two of the first points can be missed.
"""

from collections.abc import Callable

import numpy as np

from volumes.arrays import Floats, Ints
from volumes.casting.haze.rays import Rays, Spans
from volumes.casting.soft import emitter as shape
from volumes.casting.soft.emitter import Emitter
from volumes.casting.soft.samples import spread_samples
from volumes.geometry.aabb import largest
from volumes.geometry.pool import Ragged
from volumes.geometry.vectors import xyz
from volumes.techniques.raytraced.tracer import Tracer

HALVINGS = 6
EDGE = 0.05  # of the light. Two points that differ by more have an edge between them.
MOST_POINTS = 2**17  # at once, to limit the memory


def traced_spans(
    tracer: Tracer, emitter: Emitter, rays: Rays, eye: Floats, *, points: int, thinning: float
) -> Spans:
    """Each ray starts with so many `points`, spread as `steps_thin_out_at` says."""
    places = (max(points, 2) - 1 << HALVINGS) + 1  # on each ray, where a point may be
    origins, steps = rays.in_space()
    nearest, farthest = (depths / (depths + thinning) for depths in (rays.starts, rays.ends))
    sized = bool(emitter.radius or any(emitter.right))

    def depths_at(own: Ints, along: Floats) -> Floats:
        shares = nearest[own] + along * (farthest[own] - nearest[own])
        return np.asarray(thinning * shares / (1 - shares))

    def trace(keys: Ints) -> Floats:
        own, place = np.divmod(keys, places)
        starts = eye + origins[own] + depths_at(own, (place + 0.5) / places)[:, None] * steps[own]
        if not sized:
            return tracer.along(starts, emitter.centre[:3] - emitter.centre[3] * starts, emitter.centre[3])
        turns = (place >> HALVINGS) * 7919 + rays.columns[own] * 31 + rays.lines[own].astype(np.int64) * 101
        return _to_one_sample(tracer, emitter, starts, turns % points, points)

    # A point's key is its ray's number times `places`, plus its own place.
    firsts, all_keys, all_shares = np.arange(0, places, 1 << HALVINGS), [], []
    for some in np.array_split(
        np.arange(len(steps)), min(-(-len(steps) * points // MOST_POINTS), len(steps))
    ):
        keys: Ints = (places * some[:, None] + firsts).ravel()
        keys, shares = (keys, trace(keys)) if sized else _with_edges(trace, keys, places)
        all_keys.append(keys)
        all_shares.append(shares)
    keys, shares = np.concatenate(all_keys), np.concatenate(all_shares)

    # Each point stands for the ray as far as halfway to its neighbours.
    own, place = np.divmod(keys, places)
    halfway = (place[1:] + place[:-1] + 1) / (2 * places)
    starts = np.append(0, np.where(place[1:] > 0, halfway, 0))
    ends = np.append(np.where(place[1:] > 0, halfway, 1), 1)
    lit = np.flatnonzero(largest(shares) > 0)
    values = np.column_stack([depths_at(own[lit], starts[lit]), depths_at(own[lit], ends[lit]), shares[lit]])
    return Ragged(values, np.searchsorted(own[lit], np.arange(len(steps) + 1)).astype(np.int64))


def _with_edges(trace: Callable[[Ints], Floats], keys: Ints, places: int) -> tuple[Ints, Floats]:
    """The points' keys and shares, in order, with more of them at each edge and none between two like it."""
    shares = trace(keys)
    for _ in range(HALVINGS):
        jumps = largest(abs(np.diff(shares, axis=0))) * (keys[1:] % places > 0)
        kept = np.append(jumps > 0, False) | np.append(False, jumps > 0) | (keys % places % (places - 1) == 0)
        edges = np.flatnonzero(jumps > EDGE)
        between = (keys[edges] + keys[edges + 1]) // 2
        keys, shares = np.append(keys[kept], between), np.concatenate([shares[kept], trace(between)])
        order = np.argsort(keys, kind="stable")
        keys, shares = keys[order], shares[order]
    return keys, shares


def _to_one_sample(tracer: Tracer, emitter: Emitter, starts: Floats, chosen: Ints, samples: int) -> Floats:
    """Each point sends one ray to a light that has a size. Together, those of a pixel cover all of it."""
    pattern, outside = (
        spread_samples(samples, emitter.radius > 0),
        ~np.asarray(shape.is_within(emitter, xyz(starts))),
    )
    u, v, shares = pattern.u[chosen[outside]], pattern.v[chosen[outside]], np.ones_like(starts)
    view = shape.seen_from(emitter, xyz(starts[outside]))
    rays = np.array(shape.ray_to(view, u, v)).T
    if emitter.centre[3]:
        rays *= np.asarray(shape.ray_length(emitter, view.sine, u, v))[:, None]
    shares[outside] = tracer.along(starts[outside], rays, emitter.centre[3])
    return shares
