"""The classic blob: a flat sprite, just above the ground and tilted to it.

A sprite is (3, 4): its centre and two axes, homogeneous and measured from an anchor.
"""

import numpy as np

from volumes.arrays import Floats
from volumes.geometry.mesh.ellipsoids import Ellipsoids
from volumes.geometry.transforms import measured_from, unit_rows
from volumes.techniques.blob.placing import LIFT, Spots


def round_sprites(spots: Spots, source: Floats, anchor: Floats) -> Floats:
    radii = _round_radii(spots, up=source[:3])
    return _discs(_feet(spots) - anchor, _planes(spots.normals) * radii[:, None, None])


def stretched_sprites(spots: Spots, source: Floats, anchor: Floats) -> Floats:
    """Each ellipsoid's outline as the light sees it, projected from the light onto the ground's plane."""
    ellipsoids, normals = spots.bodies.ellipsoids, spots.normals
    # Squeezed to the unit ball, the outline is a circle; a lamp that is close makes it larger.
    away = ellipsoids.squeezed(source[3] * ellipsoids.centres - source[:3])
    apart = np.linalg.norm(away, axis=1)[:, None]
    circles = _planes(away / apart) / np.sqrt(1 - (source[3] / apart[..., None]) ** 2)
    outlines = _discs(ellipsoids.centres - anchor, circles @ ellipsoids.axes.mT)

    light = measured_from(anchor, source)
    planes = np.column_stack([normals, -np.vecdot(normals, _feet(spots) - anchor)])
    heights = outlines @ planes[..., None] / (planes @ light)[:, None, None]
    sprites: Floats = outlines - heights * light
    return sprites


def round_bodies(spots: Spots, up: Floats) -> Ellipsoids:
    """Upright ellipsoids whose outline from above is the round blob."""
    upright = np.outer(up, up)
    level, tall = _round_radii(spots, up), spots.bodies.ellipsoids.reach(up)
    spreads = np.multiply.outer(level**2, np.eye(3) - upright) + np.multiply.outer(tall**2, upright)
    return Ellipsoids(spots.bodies.centres, spreads)


def _round_radii(spots: Spots, up: Floats) -> Floats:
    """A disc with the area of the caster's outline from above. It shrinks to half as the blob fades."""
    ellipsoids, plane = spots.bodies.ellipsoids, _planes(up[None])
    level = abs(np.linalg.det(plane @ ellipsoids.spreads @ plane.mT)) ** 0.25
    level = np.maximum(level, ellipsoids.radii / 4)
    # A tall caster gets up to twice that, or its own foot would hide it.
    radii: Floats = (0.6 * ellipsoids.reach(up)).clip(level, 2 * level) * (1 + spots.strengths) / 2
    return radii


def _feet(spots: Spots) -> Floats:
    bodies, directions, distances, normals, _ = spots
    feet: Floats = bodies.centres + distances[:, None] * directions + LIFT * bodies.sizes[:, None] * normals
    return feet


def _discs(centres: Floats, axes: Floats) -> Floats:
    discs = np.zeros((len(centres), 3, 4))
    discs[:, 0, :3], discs[:, 0, 3], discs[:, 1:, :3] = centres, 1, axes
    return discs


def _planes(normals: Floats) -> Floats:
    """(n, 2, 3): two unit vectors across each normal."""
    across = unit_rows(np.cross(normals, np.eye(3)[abs(normals).argmin(axis=1)]))
    return np.stack([across, np.cross(normals, across)], axis=1)
