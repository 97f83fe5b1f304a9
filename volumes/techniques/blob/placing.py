"""Where each blob goes, and how dark it is."""

from typing import NamedTuple

import numpy as np

from volumes.arrays import Floats
from volumes.techniques.blob.bodies import Bodies
from volumes.techniques.blob.ground import Ground

LIFT = 0.005  # of the caster's size, for a sprite to win the depth test against level ground
STEEPEST = 0.4  # the cosine of the steepest face that is ground, and not a wall or a blade of grass
LYING = 0.1, 0.2  # height / radius, over which the blob fades in: a flat caster, such as a rug, has none


class Spots(NamedTuple):
    """Where the ray through each body's centre meets the ground."""

    bodies: Bodies
    directions: Floats
    distances: Floats
    normals: Floats
    strengths: Floats


def find_spots(bodies: Bodies, ground: Ground, source: Floats, up: Floats, fade: float) -> Spots:
    """Casts each body away from the homogeneous `source`. Those that meet no ground are left out."""
    away = source[3] * bodies.centres - source[:3]
    if source[3]:  # a body that holds the lamp, such as a lantern, casts no blob
        clear = np.linalg.norm(bodies.ellipsoids.squeezed(away), axis=1) > 1.05
        bodies, away = bodies.only(clear), away[clear]
    directions = away / np.linalg.norm(away, axis=1, keepdims=True)
    steepest = STEEPEST if np.array_equal(source, (*up, 0)) else 0
    distances, normals = _meet(bodies, ground, directions, steepest)

    # Where the ray runs off the edge of the ground, part of the shadow may not: so extend the ground beneath.
    if not steepest and (missed := np.isinf(distances)).any():
        down = np.tile(-up, (missed.sum(), 1))
        drops, normals[missed] = _meet(bodies.only(missed), ground, down, STEEPEST)
        slants = -np.vecdot(normals[missed], directions[missed])
        heights = drops * (normals[missed] @ up)
        distances[missed] = np.divide(heights, slants, out=np.full(len(drops), np.inf), where=slants > 0)

    met = np.isfinite(distances)
    heights = np.where(met, distances, 0) * -np.vecdot(normals, directions)
    thickness = bodies.ellipsoids.reach(normals)
    strengths = np.clip(1 - (heights - thickness) / (fade * bodies.sizes), 0, 1)
    strengths *= met * np.interp((heights + thickness) / bodies.ellipsoids.radii, LYING, (0, 1))
    seen = strengths > 0
    if source[3]:  # the lamp must be above the sprite
        seen &= heights - np.vecdot(normals, away) > LIFT * bodies.sizes * 2
    return Spots(bodies.only(seen), directions[seen], distances[seen], normals[seen], strengths[seen])


def _meet(bodies: Bodies, ground: Ground, directions: Floats, least_cosine: float) -> tuple[Floats, Floats]:
    """Distances are from the centre. The ray starts before it, since a caster may be half buried."""
    back = 0.7 * bodies.ellipsoids.reach(directions)
    starts = bodies.centres - back[:, None] * directions
    distances, normals = ground.meet(
        starts, directions, bodies.bounds, bodies.diagonals, least_cosine=least_cosine
    )
    return distances - back, normals
