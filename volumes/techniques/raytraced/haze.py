"""The truth about haze: rays to the light from many points along each pixel's ray.

Where two neighbouring points disagree, more points between them find the edge of the shadow. So only a beam
or a shadow that fits between two of the first points can be missed.
"""

import numpy as np
from attrs import frozen

from volumes.arrays import Bools, Floats, Ints
from volumes.casting.haze.rays import Rays, Spans
from volumes.casting.soft import emitter as shape
from volumes.casting.soft.emitter import Emitter
from volumes.casting.soft.samples import spread_samples
from volumes.geometry.aabb import largest
from volumes.geometry.pool import Ragged
from volumes.geometry.vectors import xyz
from volumes.techniques.raytraced.tracer import Tracer

HALVINGS = 6
GAP = 2**HALVINGS  # places from one of the first points to the next
EDGE = 0.05  # of the light. Two points that differ by more have an edge between them.
CROWD = 8  # times as many points go into a penumbra
LIGHT_SAMPLES = 1024


@frozen(eq=False)
class _Points:
    """Each ray has so many `places` for a point. Its key is the ray's number times that, plus its place."""

    rays: Rays
    places: int
    eye: Floats
    thinning: float  # from `steps_thin_out_at`

    def depths(self, rays: Ints, places: Floats) -> Floats:
        """The `places` may have fractions. They run from 0 at a ray's start to `self.places` at its end."""
        starts, ends = self.rays.starts[rays], self.rays.ends[rays]
        first, last = (self.thinning / (depths + self.thinning) for depths in (starts, ends))
        along = places / self.places
        return np.asarray(self.thinning / ((1 - along) * first + along * last) - self.thinning)

    def in_world(self, keys: Ints) -> Floats:
        (origins, steps), (rays, places) = self.rays.in_space(), np.divmod(keys, self.places)
        return np.asarray(self.eye + origins[rays] + self.depths(rays, places + 0.5)[:, None] * steps[rays])

    def differences(self, keys: Ints, shares: Floats) -> Floats:
        """From each point to the next, if that is on the same ray."""
        same_ray = np.diff(keys // self.places) == 0
        return np.asarray(largest(abs(np.diff(shares, axis=0))) * same_ray)


def traced_spans(
    tracer: Tracer, emitter: Emitter, rays: Rays, eye: Floats, *, count: int, thinning: float
) -> Spans:
    """Each ray starts with `count` points."""
    points = _Points(rays, (max(count, 2) - 1) * GAP + 1, eye, thinning)
    keys: Ints = np.add.outer(
        points.places * np.arange(len(rays.ends)), np.arange(0, points.places, GAP)
    ).ravel()
    has_size = emitter.radius or any(emitter.right)
    keys, shares = (_soft if has_size else _hard)(tracer, emitter, points, keys)

    # Each point stands for its ray as far as halfway to its neighbours.
    owners, places = np.divmod(keys, points.places)
    halfway, same_ray = (places[1:] + places[:-1] + 1) / 2, np.diff(owners) == 0
    starts = np.append(0, np.where(same_ray, halfway, 0))
    ends = np.append(np.where(same_ray, halfway, points.places), points.places)
    lit = np.flatnonzero(largest(shares) > 0)
    bounds = (points.depths(owners[lit], own[lit]) for own in (starts, ends))
    firsts = np.searchsorted(owners[lit], np.arange(len(rays.ends) + 1)).astype(np.int64)
    return Ragged(np.column_stack([*bounds, shares[lit]]), firsts)


def _hard(tracer: Tracer, emitter: Emitter, points: _Points, keys: Ints) -> tuple[Ints, Floats]:
    """The keys in order, and the share of the light at each. The gap at each edge is halved many times."""

    def trace(keys: Ints) -> Floats:
        starts = points.in_world(keys)
        return tracer.along(starts, emitter.centre[:3] - emitter.centre[3] * starts, emitter.centre[3])

    shares = trace(keys)
    for _ in range(HALVINGS):
        differences, places = points.differences(keys, shares), keys % points.places
        edges = np.flatnonzero(differences > EDGE)
        between = (keys[edges] + keys[edges + 1]) // 2
        # A point that agrees with both of its neighbours says nothing new.
        kept = _either_side(differences > 0) | (places == 0) | (places == points.places - 1)
        keys, shares = np.append(keys[kept], between), np.concatenate([shares[kept], trace(between)])
        order = np.argsort(keys, kind="stable")
        keys, shares = keys[order], shares[order]
    return keys, shares


def _soft(tracer: Tracer, emitter: Emitter, points: _Points, keys: Ints) -> tuple[Ints, Floats]:
    """The same, for a light with a size. Each point sends one ray, to a sample of the light.

    A trial finds the penumbrae, which get more points. Its own answers are not used: to keep those that
    happened to agree would bias the result.
    """
    # Seeded by the pixel, so that a ray gets the same answer in any band.
    rays = points.rays
    seeds = (rays.lines.astype(np.uint64) << 20 | rays.columns.astype(np.uint64)) + 1
    for _ in range(2):
        seeds = seeds * np.uint64(0x9E3779B97F4A7C15)
        seeds ^= seeds >> 32

    def trace(keys: Ints, trial: bool) -> Floats:
        owners = keys // points.places
        turns = np.arange(len(keys)) - np.searchsorted(owners, np.arange(len(seeds)))[owners]
        firsts = (seeds >> (40 if trial else 50)).astype(np.int64)[owners]
        return _to_samples(tracer, emitter, points.in_world(keys), (firsts + 633 * turns) % LIGHT_SAMPLES)

    gaps = points.differences(keys, trace(keys, trial=True)) > 0
    gaps = _either_side(_either_side(gaps))[1:-1] & (np.diff(keys // points.places) == 0)
    keys = np.sort(np.append(keys, keys[:-1][gaps, None] + np.arange(1, CROWD) * (GAP // CROWD)))
    return keys, trace(keys, trial=False)


def _either_side(flags: Bools) -> Bools:
    """From a flag for each gap in a row, to one for each point: whether a gap beside it has one."""
    return np.asarray(np.append(flags, False) | np.append(False, flags))


def _to_samples(tracer: Tracer, emitter: Emitter, starts: Floats, samples: Ints) -> Floats:
    pattern = spread_samples(LIGHT_SAMPLES, emitter.radius > 0)
    outside = ~np.asarray(shape.is_within(emitter, xyz(starts)))
    u, v, shares = pattern.u[samples[outside]], pattern.v[samples[outside]], np.ones_like(starts)
    rays = shape.rays_to_samples(emitter, shape.seen_from(emitter, xyz(starts[outside])), u, v)
    shares[outside] = tracer.along(starts[outside], rays, emitter.centre[3])
    return shares
