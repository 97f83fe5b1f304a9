"""Where a light's shadows can fall, in the world and on screen."""

import math

import numpy as np

from volumes.arrays import Bools, Ints
from volumes.casting.far_ends import FarEnd, Kind, ReceiverBounds, far_ends, swept
from volumes.casting.frustum import FLOAT32_REACH
from volumes.frame.frame import Frame
from volumes.frame.light import FrameLight
from volumes.geometry.aabb import aabb_around, intersection
from volumes.geometry.vectors import xyz

FEW_TRIANGLES = 5000  # for more, a rectangle is found from boxes alone


def receivers_of(frame: Frame, light: FrameLight) -> ReceiverBounds:
    view, bounds = frame.view, aabb_around(frame.table.bounds[light.receivers])
    if light.reach is not None:
        bounds = intersection(bounds, light.reach)
    # Volumes end behind them by more than the depth buffer's error. A power of two changes seldom.
    room = max(2e-3 * float((bounds[1] - bounds[0]).max()), 32 * view.depth_step(view.farthest))
    room = 2.0 ** math.ceil(math.log2(room))
    return ReceiverBounds(
        bounds + np.array([[-room], [room]]), light.radius + room, FLOAT32_REACH / 64 * view.anchor_reach
    )


def shadow_rectangle(frame: Frame, light: FrameLight, casters: Bools) -> Ints:
    """The scissor rectangle around the shadows of some casters."""
    if "scissor" not in frame.optimisations or not light.receivers.any():
        return frame.view.screen
    receivers, rows = receivers_of(frame, light), np.flatnonzero(casters)
    placement = frame.table.placement
    ends = far_ends(Kind.CLAMPED, None, placement, rows, light.position, receivers)
    rectangle = frame.view.scissor_rectangle(intersection(aabb_around(ends.shadows), receivers.bounds))
    if placement.table.face_counts[rows].sum() > FEW_TRIANGLES or (ends.kinds != Kind.CLAMPED).any():
        return rectangle
    # A box around a slanted shadow is mostly empty. The vertices and the ends of their rays fit more closely.
    points, starts = placement.world_points(rows)
    x, y, z, w = ends.planes.repeat(np.diff(starts), axis=0).T
    end = FarEnd(Kind.CLAMPED, 0, (x, y, z, w), (0, 0, 0))
    with np.errstate(all="ignore"):  # a vertex that no face uses may lie anywhere
        far = np.column_stack(swept(end, xyz(points), tuple(light.position.tolist()))[:3])
        return intersection(rectangle, frame.view.rectangle_around(np.vstack([points, far])))
