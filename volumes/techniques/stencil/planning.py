"""Choosing, for all of a light's casters at once, how each volume is built and counted."""

import math
from typing import NamedTuple

import numpy as np

from volumes.arrays import Bools, Floats
from volumes.casting.contact import grazes, may_touch
from volumes.casting.extrusion_kernel import FACES, FAN, NONE
from volumes.casting.plan import Plan, closed_plan, with_spikes
from volumes.casting.spike import LONGEST_SIDE, default_length
from volumes.frame.frame import Frame
from volumes.frame.light import FrameLight
from volumes.frame.view import FLOAT32_REACH
from volumes.geometry.aabb import aabb_around, distances_to, intersection, may_shadow
from volumes.techniques.stencil import culling

ROUNDING = 2e-6  # of the distances involved: some float32 steps


class Options(NamedTuple):
    """Those of `Stencil`."""

    method: str
    length: float | None
    spike: bool
    caps: bool
    rule: str

    @property
    def finite(self) -> bool:
        return self.rule == "exact" and (self.spike or self.length is not None)

    @property
    def closed(self) -> bool:
        """Whether the volumes are sound. If not, their faults can show anywhere."""
        return self.caps and self.rule == "exact"


class Counting(NamedTuple):
    """A `plan` for the casters whose shadows may be seen, and how each is to be drawn."""

    plan: Plan
    zfail: Bools
    opaque: Bools  # whether the caster stops every ray that meets it
    clipped: Bools  # whether its volume is too large for float32, and is cut down to the view first
    shadows: Floats | None  # an AABB around each shadow, if known


def plan_volumes(options: Options, frame: Frame, light: FrameLight) -> Counting:
    table, view, sight, using = frame.table, frame.view, frame.sight, frame.optimisations
    casters, position = light.casters, light.position
    if "cull" in using:
        casters = casters & culling.shadow_in_view(sight.innermost, position, view)
    rows = np.flatnonzero(casters)
    plan, bounds, opaque = closed_plan(rows), table.bounds[rows], sight.stops_rays[rows]

    # z-pass is wrong if the shadow touches the near rectangle, where the rays start.
    centre, radius = view.near_sphere
    zfail = np.full(len(rows), options.method == "zfail")
    if options.method == "auto":
        zfail = may_shadow(bounds, position, centre, radius + 1e-5 * distances_to(centre, bounds)[:, None])

    plan.every_face[:] = table.translucent[rows]
    if "outside" in using:
        plan.outside[:] = opaque & sight.from_outside[rows] & ~may_touch(bounds, position)
    # In z-pass the caster itself closes its volume, unless rays can pass through it. In z-fail an opaque
    # caster's near cap always fails the depth test, so only its outline matters.
    capped = (zfail | ~opaque) & sight.in_view[rows] & options.caps
    plan.near_caps[:] = np.where(capped, np.where(plan.outside & ("fans" in using), FAN, FACES), NONE)
    plan.far_caps[:] = np.where(zfail, options.caps, options.finite)
    # A true near cap must fail the depth test against a surface in its own plane.
    reaches = abs(bounds - view.anchor).max(axis=(1, 2)) + view.anchor_step
    plan.offsets[:] = ROUNDING * reaches * ~opaque

    shadows, ends = None, np.full(len(rows), options.finite)
    if options.finite:
        plan, shadows = _finite(plan, options, frame, position)
    elif options.closed and {"clamp", "tuned"} <= using and light.receivers.any():
        plan, shadows = _stopped(plan, frame, light)
        ends = np.asarray(plan.planes.any(axis=1))

    clipped = reaches > FLOAT32_REACH * view.scale
    if view.orthographic:
        clipped |= ~ends
    elif clipped.any():  # rounding shows only where the shadow passes close to the eye
        clipped &= may_shadow(bounds, position, view.eye, reaches[:, None] / FLOAT32_REACH)
    # From a lamp on a face, that face's far cap covers a hemisphere, and float32 may pick the wrong one.
    for index in np.flatnonzero(plan.far_caps & ~ends & ~clipped & may_touch(bounds, position)):
        clipped[index] = grazes(position, table.placement.placed(rows[index]))
    return Counting(plan, zfail, opaque, clipped, shadows)


def _finite(plan: Plan, options: Options, frame: Frame, light: Floats) -> tuple[Plan, Floats]:
    placement, rows = frame.table.placement, plan.rows
    bounds = placement.bounds[rows]
    # From the mesh at rest, so that a spike does not change with the pose.
    sides = np.linalg.norm(placement.transforms[rows, :3, :3], axis=1) * np.ptp(
        placement.table.rest_bounds[rows], axis=1
    )
    plan.lengths[:] = options.length or default_length(sides, LONGEST_SIDE)
    lengths = plan.lengths + options.spike * np.linalg.norm(bounds[:, 1] - bounds[:, 0], axis=1)
    return with_spikes(plan, placement, light) if options.spike else plan, culling.swept(
        bounds, light, lengths
    )


def _stopped(plan: Plan, frame: Frame, light: FrameLight) -> tuple[Plan, Floats]:
    """Infinite volumes, cut short where they have passed all that they could darken."""
    view, bounds = frame.view, frame.table.bounds
    receivers = aabb_around(bounds[light.receivers])
    if light.reach is not None:
        receivers = intersection(receivers, light.reach)
    # They end behind the receivers by more than the depth buffer's error. A power of two changes seldom.
    room = max(2e-3 * float((receivers[1] - receivers[0]).max()), 32 * view.depth_step(view.farthest))
    room = 2.0 ** math.ceil(math.log2(room))
    receivers = receivers + np.array([[-room], [room]])
    longest = FLOAT32_REACH / 64 * view.anchor_step
    planes, shadows = culling.stopping_planes(
        bounds[plan.rows], light.position, receivers, light.radius + room, longest
    )
    # A ray that starts beyond the end of a volume may enter it there.
    centre, radius = view.near_sphere
    beyond = (planes[:, :3] @ centre + planes[:, 3] < radius) & planes.any(axis=1)
    return plan._replace(planes=planes, far_caps=plan.far_caps | beyond), shadows
