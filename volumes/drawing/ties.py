"""When a face counts as touching a plane or a lamp.

Models are built on grids and then turned, scaled and saved as 32-bit floats. What was meant to touch then
misses by a little, to either side, and the answer must not depend on which.
"""

import numpy as np

from volumes.arrays import Bools, Floats

ROUNDING = 1e-6  # of a coordinate: several times the error of a 32-bit float


def rounding(coordinates: Floats | float, sizes: Floats | float) -> Floats:
    """How far things of these `sizes` may be misplaced, where their greatest `coordinates` are these.

    The limit by size lets a 64-bit model far from the origin, such as a surveyed site, keep its details.
    """
    distances: Floats = np.minimum(ROUNDING * coordinates, 1e-3 * sizes)
    return distances


def face_rounding(triangles: Floats, reference: Floats) -> Floats:
    """The rounding of each of (m, 3, 3) `triangles`, when it is measured from the point `reference`."""
    coordinates = abs(triangles).max(axis=(1, 2), initial=abs(reference).max())
    return rounding(coordinates, np.ptp(triangles, axis=1).max(axis=1))


def in_plane_of(triangles: Floats, lamp: Floats) -> Bools:
    """Which `triangles` have the point `lamp` in their plane, within rounding."""
    a, b, c = triangles.swapaxes(0, 1)
    normals = np.cross(b - a, c - a)
    margins = face_rounding(triangles, np.zeros(3)) * np.linalg.norm(normals, axis=1)
    flush: Bools = abs(np.vecdot(normals, lamp - a)) <= margins
    return flush


def touching(triangles: Floats, lamp: Floats) -> Bools:
    """Which `triangles` have the point `lamp` on them, within rounding."""
    found = in_plane_of(triangles, lamp)
    flush = triangles[found]
    sides = np.roll(flush, -1, axis=1) - flush
    inwards = np.cross(np.cross(sides[:, 0], sides[:, 1])[:, None], sides)
    margins = face_rounding(flush, np.zeros(3))[:, None] * np.linalg.norm(inwards, axis=2)
    found[found] = (np.vecdot(inwards, lamp - flush) > -margins).all(axis=1)
    return found
