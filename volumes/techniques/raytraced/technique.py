"""One ray from the eye to find the surface, and more from there to the light."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Annotated, ClassVar

import numpy as np
from attrs import define, field

from volumes import arguments
from volumes.arrays import Bools, Float32s, Floats
from volumes.casting.fragments import LEAST_STEP, MOST_LIFT, POINT_ERROR
from volumes.casting.haze.rays import Rays
from volumes.casting.soft import emitter as shape
from volumes.casting.soft.emitter import Emitter, emitter_of
from volumes.casting.soft.samples import (
    MOST_SAMPLES,
    Samples,
    closer,
    is_too_close,
    spread_samples,
    weight_of,
)
from volumes.frame.frame import Frame
from volumes.frame.light import FrameLight
from volumes.frame.shown import Shown
from volumes.geometry.aabb import aabb_around
from volumes.geometry.transforms import unit_rows
from volumes.geometry.vectors import SKEW, xyz
from volumes.scene.lights import has_size
from volumes.techniques.base import BoundedTerm, ShadowTerm, Technique
from volumes.techniques.conditions import either, in_haze, only_if, under_a_sized_light
from volumes.techniques.haze.jobs import OverBand, run_job
from volumes.techniques.haze.marching import steps_thin_out_at
from volumes.techniques.haze.spans import integrator
from volumes.techniques.raytraced.haze import traced_spans
from volumes.techniques.raytraced.tracer import Embree, Tracer
from volumes.techniques.sampled import mask_of, pixels_of, sampled_mask, shadowed_samples

CLEARANCE = 1e-7  # of the casters' size: a shadow ray starts this far off its surface
SOFT_CLEARANCE = 4e-7  # the same for rays to samples: enough to stay off the surface in float32
LEAST_COSINE = 0.02  # the least cosine between a pixel's ray and its surface that is allowed for
BATCH = 8192  # points, so that the arrays stay in the processor's cache
RAYS = 200_000  # at once, in a `Tracing` and in haze


@define
class RayTraced(Technique):
    """Shadows traced on the processor by Embree.

    Each pixel sends one ray to a light with no size, and `samples` rays to a light that has one. In haze,
    it also sends one from each of at least `samples` points along its own ray.
    """

    samples: Annotated[int, (1, 1024)] = field(
        default=256,
        validator=arguments.whole(1, MOST_SAMPLES),
        metadata=only_if(either(under_a_sized_light, in_haze)),
    )
    uses_stand_ins: ClassVar[bool] = False

    def shadow(self, frame: Frame, light: FrameLight) -> ShadowTerm:
        emitter = emitter_of(light.source, light.position) if has_size(light.source) else None

        def trace(shown: Shown) -> Floats:
            tracer = tracer_of(frame, light.casters)
            starts, normals = ray_starts(
                frame, shown, tracer.size * (SOFT_CLEARANCE if emitter else CLEARANCE)
            )
            if emitter:
                return sampled_shares(
                    tracer, emitter, starts, normals, int(self.samples), light.horizon_blocks
                )
            return tracer.from_light(starts, light.position)

        stamp = frame.table.stamp(light.casters), emitter, self.samples
        mask = sampled_mask(frame, light, "traced", stamp, trace)
        return BoundedTerm(mask=mask, has_horizon=emitter is not None)

    def scattered(self, frame: Frame, light: FrameLight, rays: Rays) -> Float32s:
        return run_job(frame, light, rays, partial(self._through_haze, frame, light, rays))

    def _through_haze(self, frame: Frame, light: FrameLight, rays: Rays) -> OverBand:
        tracer, emitter = tracer_of(frame, light.casters), Emitter(tuple(light.position.tolist()))
        if has_size(light.source):
            emitter = emitter_of(light.source, light.position)
        spans_of = partial(
            traced_spans,
            tracer,
            emitter,
            eye=frame.eye,
            count=int(self.samples),
            thinning=steps_thin_out_at(frame),
        )
        over_band, at_once = integrator(frame, light, rays, spans_of), max(RAYS // int(self.samples), 1)

        def in_parts(band: Rays) -> Float32s:  # which limits the memory
            firsts = range(0, len(band.ends), at_once)
            return np.concatenate([over_band(band.only(slice(first, first + at_once))) for first in firsts])

        return in_parts


def tracer_of(frame: Frame, rows: Bools) -> Tracer:
    table = frame.table
    see_through = rows & (table.patterned | table.transmittance.any(axis=1))

    def make() -> Tracer:
        size = math.dist(*aabb_around(table.bounds[rows])) if rows.any() else 1.0
        return Tracer(_embree_of(frame, rows & ~see_through), table.soup(np.flatnonzero(see_through)), size)

    return frame.device.keep(("tracer", rows.tobytes()), make, stamp=table.stamp(rows))


def _embree_of(frame: Frame, rows: Bools) -> Embree:
    table, chosen = frame.table, np.flatnonzero(rows)
    return frame.device.keep(
        ("embree", rows.tobytes()),
        lambda: Embree(table.triangles(chosen).values),
        stamp=table.placement.stamp(chosen),
    )


def ray_starts(frame: Frame, shown: Shown, lift: float) -> tuple[Floats, Floats]:
    """Where each sample's rays start, `lift` off its surface, and the normal there."""
    if not (frame.keeps_shown and shown is frame.shown):
        return _exact_points(frame, shown, lift)
    stamp = frame.surfaces_stamp, frame.draw_list, lift
    return frame.device.keep(
        ("ray starts", frame.size), lambda: _exact_points(frame, shown, lift), stamp=stamp
    )


def _exact_points(frame: Frame, shown: Shown, lift: float) -> tuple[Floats, Floats]:
    """The picture says which surface a pixel shows. The pixel's own ray then finds the exact point.

    At an outline the ray may miss that surface, and then the driver's point is used.
    """
    view, samples = frame.view, shown.samples
    origins, steps = view.rays_through(shown.columns, shown.lines)
    depths = view.depths(samples.points)
    # The ray searches only as far as the driver's point may be off. Any farther, it may find another pane.
    pixel_widths = view.pixel_width * (1 if view.orthographic else depths)
    slopes = np.maximum(abs(np.vecdot(steps, samples.normals)), LEAST_COSINE)
    margins = (MOST_LIFT + LEAST_STEP / slopes) * pixel_widths + 2 * POINT_ERROR * depths / slopes
    starts = origins + (depths - margins)[:, None] * steps
    distances, normals = _embree_of(frame, frame.layer).first_hits(starts, steps)
    found = (distances < 2 * margins) & (np.vecdot(normals, samples.normals) > 0.9)
    # In a corner, the way to the eye also leads off the other wall.
    off = lift * (normals - unit_rows(steps) + np.divide(SKEW, 16))
    exact = starts + np.where(found, distances, 0)[:, None] * steps + off
    rough = samples.lifted() + lift * samples.normals
    return np.where(found[:, None], exact, rough), np.where(found[:, None], normals, samples.normals)


def sampled_shares(
    tracer: Tracer, emitter: Emitter, points: Floats, normals: Floats, samples: int, horizon_blocks: bool
) -> Floats:
    """(n, 3): the RGB share of the light that arrives at each point. `FrameLight` explains `horizon_blocks`.

    By brute force: a ray goes from every point to every sample.
    """
    place, normal = xyz(points), xyz(normals)
    within = np.asarray(shape.is_within(emitter, place))
    elevations = np.vecdot(normals, np.array(emitter.centre[:3]) - emitter.centre[3] * points)
    facing = np.flatnonzero(
        (elevations > -shape.extent(emitter, normal)) & ~within & ~np.asarray(shape.is_behind(emitter, place))
    )
    shares: Floats = np.zeros((len(points), 3)) + within[:, None]
    pattern = spread_samples(samples, emitter.radius > 0)
    while len(facing):
        close = np.asarray(is_too_close(pattern, emitter, xyz(points[facing])))
        served = facing[~close]
        for start in range(0, len(served), BATCH):
            batch = served[start : start + BATCH]
            shares[batch] = _mean_over_samples(
                tracer, emitter, points[batch], normals[batch], pattern, horizon_blocks
            )
        facing, pattern = facing[close], closer(pattern)
    return shares


def _mean_over_samples(
    tracer: Tracer, emitter: Emitter, points: Floats, normals: Floats, pattern: Samples, horizon_blocks: bool
) -> Floats:
    view = shape.seen_from(emitter, xyz(points))
    arrived, total = np.zeros((len(points), 3)), np.zeros(len(points))
    for u, v in zip(pattern.u.tolist(), pattern.v.tolist(), strict=True):
        rays, weights = shape.rays_to_samples(emitter, view, u, v), weight_of(pattern, view.sine, u, v)
        above = np.einsum("ij,ij->i", rays, normals) > 0
        arrived += tracer.along(points, rays, emitter.centre[3]) * (weights * above)[:, None]
        total += weights * (above | horizon_blocks)
    return np.asarray(np.divide(arrived, total[:, None], np.ones_like(arrived), where=total[:, None] > 0))


class Tracing:
    """One light's shadow, traced a few rays at a time, so that a window can answer in between.

    It is traced once for each count of samples in `rounds`. The last is `RayTraced`'s.
    """

    def __init__(self, frame: Frame, light: FrameLight, rounds: Sequence[int]) -> None:
        self._tracer = tracer_of(frame, light.casters)
        self._emitter = emitter_of(light.source, light.position)
        self._horizon_blocks = light.horizon_blocks
        shown = shadowed_samples(frame, light)
        self._pixels = shown.pixels
        self._points, self._normals = ray_starts(frame, shown, SOFT_CLEARANCE * self._tracer.size)
        self._shares = np.ones((len(shown.rows), 3), np.float32)
        self._steps = self._trace(rounds)
        self.rounds_done, self.share_done, self.done = 0, 0.0, False

    def step(self) -> None:
        next(self._steps, None)

    def term(self, frame: Frame) -> ShadowTerm:
        """As the last whole round left it."""
        return BoundedTerm(
            mask=mask_of(frame, pixels_of(frame, self._pixels, self._shares)), has_horizon=True
        )

    def _trace(self, rounds: Sequence[int]) -> Iterator[None]:
        shares = np.empty_like(self._points)
        for samples in rounds:
            for start in range(0, len(shares), length := RAYS // samples):
                part = slice(start, start + length)
                shares[part] = sampled_shares(
                    self._tracer,
                    self._emitter,
                    self._points[part],
                    self._normals[part],
                    samples,
                    self._horizon_blocks,
                )
                self.share_done += len(shares[part]) * samples / (len(shares) * sum(rounds))
                yield
            self._shares[:] = shares
            self.rounds_done += 1
        self.done = True
