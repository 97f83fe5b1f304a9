"""The shape of a penumbra wedge: a convex solid that holds all the penumbra of one silhouette edge.

It is like a roof. Its ridge is the edge, and its base lies just past the receivers.
"""

import numpy as np

from volumes.arrays import Floats
from volumes.casting.soft.emitter import Emitter
from volumes.geometry.aabb import aabb_corners
from volumes.geometry.transforms import unit_rows

# Corners 0 and 1 are the ridge, and 2 to 5 the base. The faces are counter-clockwise seen from outside.
WEDGE_FACES = np.array(
    [(0, 1, 3), (0, 3, 2), (1, 0, 5), (1, 5, 4), (0, 2, 5), (1, 4, 3), (2, 3, 4), (2, 4, 5)]
)
WEDGE_EDGES = np.array([(0, 1), (0, 2), (0, 5), (1, 3), (1, 4), (2, 3), (3, 4), (4, 5), (5, 2)])
STEEPEST = 100  # slope of a wedge's sides. An edge that would need more is almost inside the light.
_ENDS = [0, 1, 1, 0]  # the end of the ridge that each corner of the base comes from
_SIGNS = np.array([(1, -1), (1, 1), (-1, 1), (-1, -1)])  # and its side, across the edge and along it


def wedge_corners(edges: Floats, emitter: Emitter, receivers: Floats) -> Floats:
    """(n, 6, 3): a wedge for each of (n, 2, 3) edges, long enough to pass the AABB `receivers`.

    No edge may point straight at the centre of the light.
    """
    centre, is_lamp = np.array(emitter.centre[:3]), emitter.centre[3]
    rays = is_lamp * edges - centre
    # A wedge's own axes: z runs away from the light, y along the edge, and x across it.
    z = unit_rows(unit_rows(rays).sum(axis=1))
    x = unit_rows(np.cross(edges[:, 1] - edges[:, 0], z))
    y = np.cross(z, x)

    # Move the farther end towards the light until both are equally far. That only makes the penumbra larger,
    # and it makes the wedge's faces flat.
    depths = np.vecdot(rays if is_lamp else edges, z[:, None])
    nearest = depths.min(axis=1, keepdims=True)
    ridge = edges - rays * ((depths - nearest) / np.vecdot(rays, z[:, None]).clip(1e-300))[..., None]

    # The faces are planes that touch the ridge and the far side of the light.
    if is_lamp:
        across, along, ahead = (_extent(emitter, axis) for axis in (x, y, z))
        half_length = np.vecdot(ridge[:, 1] - ridge[:, 0], y) / 2
        slopes = np.c_[across, along + half_length] / (nearest - ahead[:, None]).clip(1e-30)
    else:
        slopes = np.full((len(edges), 2), emitter.radius / np.sqrt(1 - emitter.radius**2))
    slopes = slopes.clip(max=STEEPEST)[:, None] * _SIGNS
    steps = z[:, None] + slopes[..., :1] * x[:, None] + slopes[..., 1:] * y[:, None]
    starts = ridge[:, _ENDS]
    return np.concatenate([ridge, starts + _lengths(starts, steps, z, receivers)[..., None] * steps], axis=1)


def _lengths(starts: Floats, steps: Floats, z: Floats, receivers: Floats) -> Floats:
    """(n, 4) counts of steps that end on a plane behind the receivers. A short wedge fills fewer pixels.

    The plane is one of the six sides of their box, or else it is square to the wedge's axis `z`.
    """
    sides = np.broadcast_to(np.vstack([np.eye(3), -np.eye(3)]), (len(z), 6, 3))
    normals = np.concatenate([sides, z[:, None]], axis=1)
    heights, rises = normals @ starts.mT, normals @ steps.mT
    ends = np.maximum((normals @ aabb_corners(receivers).T).max(axis=2), heights.max(axis=2))
    lengths = np.where(rises > 1e-6, (ends[..., None] - heights) / rises.clip(1e-6), np.inf)
    shortest: Floats = lengths[np.arange(len(z)), lengths.max(axis=2).argmin(axis=1)]
    return shortest


def _extent(emitter: Emitter, axes: Floats) -> Floats:
    """How far the light reaches from its centre along each of (n, 3) unit vectors."""
    extents: Floats = abs(axes @ emitter.right) + abs(axes @ emitter.up) + emitter.radius
    return extents
