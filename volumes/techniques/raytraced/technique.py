"""One ray from the eye to find the surface, and more from there to the light."""

from collections.abc import Iterator, Sequence
from typing import Annotated, ClassVar

import numpy as np
from attrs import define, field

from volumes import arguments
from volumes.arrays import Bools, Floats
from volumes.casting.soft import emitter as shape
from volumes.casting.soft.emitter import Emitter, emitter_of
from volumes.casting.soft.samples import MOST_SAMPLES, spread_samples
from volumes.frame.frame import Frame
from volumes.frame.light import FrameLight
from volumes.frame.stats import timing
from volumes.geometry.vectors import xyz
from volumes.gl.textures import Image, image_of
from volumes.scene.lights import has_size
from volumes.techniques.base import BoundedTerm, ShadowTerm, Technique
from volumes.techniques.raytraced.tracer import Tracer

LIFT = 1e-7  # of the casters' size: a shadow ray starts this far off its surface
SAMPLES_LIFT = 4e-7  # the same for rays to samples: enough to stay off the surface in float32
BATCH = 8192  # points, so that the arrays stay in the processor's cache
RAYS = 200_000  # in one step of a `Tracing`


@define
class RayTraced(Technique):
    """Shadows traced on the processor by Embree.

    Each pixel sends one ray to a light with no size, and `samples` rays to a light that has one.
    """

    samples: Annotated[int, (1, 1024)] = field(default=256, validator=arguments.whole(1, MOST_SAMPLES))
    uses_stand_ins: ClassVar[bool] = False

    def shadow(self, frame: Frame, light: FrameLight) -> ShadowTerm:
        seen = frame.surfaces_stamp
        emitter = emitter_of(light.source, light.position) if has_size(light.source) else None

        def trace() -> Image:
            key = "surfaces", frame.size, frame.layer_number
            hit, points, normals = frame.device.keep(key, lambda: surfaces_of(frame), stamp=seen)
            tracer, arrives = tracer_of(frame, light.casters), np.ones((len(hit), 3), np.float32)
            if emitter:
                arrives[hit] = sampled_shares(tracer, emitter, points, normals, int(self.samples))
            else:
                starts, w = points + LIFT * tracer.size * normals, light.position[3]
                if w:
                    arrives[hit] = tracer.from_lamp(starts, light.position[:3])
                else:
                    arrives[hit] = tracer.transmittance(starts, light.position[:3] + 0 * starts, w)
            return image_of(frame.device, arrives.reshape(*frame.size[::-1], 3), "mask")

        with timing(frame.stats, "cpu_seconds"):
            stamp = seen, frame.table.stamp(light.casters), light.position.tobytes(), emitter, self.samples
            mask = frame.device.keep(("traced", light.key, frame.size), trace, stamp=stamp)
        return BoundedTerm(mask=mask, has_horizon=emitter is not None)


def tracer_of(frame: Frame, rows: Bools) -> Tracer:
    table = frame.table
    stamp = table.stamp(rows), table.double_sided.tobytes()
    return frame.device.keep(
        ("tracer", rows.tobytes()), lambda: Tracer(table, np.flatnonzero(rows)), stamp=stamp
    )


def surfaces_of(frame: Frame) -> tuple[Bools, Floats, Floats]:
    """Which pixels show a surface, and for those its position and normal."""
    starts, steps = (rays.reshape(-1, 3) for rays in frame.view.camera.rays(frame.size))
    distances, normals = tracer_of(frame, frame.layer).first_seen(starts, steps)
    hit = np.isfinite(distances)
    return hit, starts[hit] + distances[hit, None] * steps[hit], normals[hit]


def sampled_shares(tracer: Tracer, emitter: Emitter, points: Floats, normals: Floats, samples: int) -> Floats:
    """(n, 3): the RGB share of the light that arrives at each point, from above its horizon.

    By brute force: a ray goes from every point to every sample.
    """
    points = points + SAMPLES_LIFT * tracer.size * normals
    place, normal = xyz(points), xyz(normals)
    within = np.asarray(shape.is_within(emitter, place))
    elevations = np.vecdot(normals, np.array(emitter.centre[:3]) - emitter.centre[3] * points)
    facing = np.flatnonzero(
        (elevations > -shape.extent(emitter, normal)) & ~within & ~np.asarray(shape.is_behind(emitter, place))
    )
    shares: Floats = np.zeros((len(points), 3)) + within[:, None]
    for start in range(0, len(facing), BATCH):
        batch = facing[start : start + BATCH]
        shares[batch] = _mean_over_samples(tracer, emitter, points[batch], normals[batch], samples)
    return shares


def _mean_over_samples(
    tracer: Tracer, emitter: Emitter, points: Floats, normals: Floats, samples: int
) -> Floats:
    view = shape.seen_from(emitter, xyz(points))
    arrived, total = np.zeros((len(points), 3)), np.zeros(len(points))
    pattern = spread_samples(samples, emitter.radius > 0)
    for u, v in zip(pattern.u.tolist(), pattern.v.tolist(), strict=True):
        rays, weights = np.array(shape.ray_to(view, u, v)).T, shape.solid_angle(view.sine, u, v)
        if emitter.centre[3]:
            rays *= np.asarray(shape.ray_length(emitter, view.sine, u, v))[:, None]
        above = np.einsum("ij,ij->i", rays, normals) > 0
        arrived += tracer.quick_transmittance(points, rays, emitter.centre[3]) * (weights * above)[:, None]
        total += weights
    return arrived / total[:, None]


class Tracing:
    """One light's shadow, traced a few rays at a time, so that a window can answer in between.

    It is traced once for each count of samples in `rounds`. The last is `RayTraced`'s.
    """

    def __init__(self, frame: Frame, light: FrameLight, rounds: Sequence[int]) -> None:
        self._tracer = tracer_of(frame, light.casters)
        self._emitter = emitter_of(light.source, light.position)
        self._hit, self._points, self._normals = surfaces_of(frame)
        self._arrives = np.ones((len(self._hit), 3), np.float32)
        self._steps = self._trace(rounds)
        self.rounds_done, self.share_done, self.done = 0, 0.0, False

    def step(self) -> None:
        next(self._steps, None)

    def term(self, frame: Frame) -> ShadowTerm:
        """As the last whole round left it."""
        mask = image_of(frame.device, self._arrives.reshape(*frame.size[::-1], 3), "mask")
        return BoundedTerm(mask=mask, has_horizon=True)

    def _trace(self, rounds: Sequence[int]) -> Iterator[None]:
        shares = np.empty_like(self._points)
        for samples in rounds:
            for start in range(0, len(shares), length := RAYS // samples):
                part = slice(start, start + length)
                shares[part] = sampled_shares(
                    self._tracer, self._emitter, self._points[part], self._normals[part], samples
                )
                self.share_done += len(shares[part]) * samples / (len(shares) * sum(rounds))
                yield
            self._arrives[self._hit] = shares
            self.rounds_done += 1
        self.done = True
