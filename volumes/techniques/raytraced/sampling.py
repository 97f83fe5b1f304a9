"""Lights with a size, by brute force: a ray from every point to every sample."""

import numpy as np

from volumes.arrays import Floats
from volumes.casting.soft import emitter as shape
from volumes.casting.soft.emitter import Emitter
from volumes.casting.soft.samples import spread_samples
from volumes.geometry.vectors import xyz
from volumes.techniques.raytraced.tracer import Tracer

LIFT = 4e-7  # of the casters' size: enough to stay off the surface in float32
BATCH = 8192  # points, so that the arrays stay in the processor's cache


def sampled_shares(tracer: Tracer, emitter: Emitter, points: Floats, normals: Floats, samples: int) -> Floats:
    """(n, 3): the RGB share of the light that arrives at each point, from above its horizon."""
    points = points + LIFT * tracer.size * normals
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
