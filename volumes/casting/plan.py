"""Choosing, for all of a light's casters at once, how each volume is built and counted."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from volumes.arrays import Bools, Floats, Ints
from volumes.casting.caster_set import CasterSet
from volumes.casting.contact import grazes, may_touch
from volumes.casting.far_ends import Cap, FarEnds, Kind, ReceiverBounds, far_ends
from volumes.casting.frustum import FLOAT32_REACH, Frustum
from volumes.geometry.aabb import distances_to, largest, may_shadow

OFFSET = 2e-6  # of the distances involved: some float32 steps


class Counting(IntEnum):
    ZPASS = 0
    ZFAIL = 1
    ZFAIL_OPAQUE = 2  # no ray passes the caster, so its near cap is known to fail the depth test


class Options(NamedTuple):
    far_end: Kind = Kind.INFINITE
    length: float | None = None
    method: str = "zfail"  # or "zpass", or "auto"
    caps: bool = True
    fans: bool = False  # whether a near cap that is never seen may be a fan
    receivers: ReceiverBounds | None = None  # for a clamped far end


class Surfaces(NamedTuple):
    """What is known of each row of the caster set, as the camera sees it."""

    in_view: Bools
    stops_rays: Bools  # it is in the depth buffer, and hides everything behind its faces
    seen_from_outside: Bools  # no point that is seen lies inside it


class VolumePlan(NamedTuple):
    """How to build and count the volume of each of some `rows` of a caster set."""

    rows: Ints
    outside: Bools  # the light and all that is seen are outside it, so its light-facing faces are enough
    every_face: Bools  # the count must be the number of faces crossed, even in a solid
    near_caps: Ints  # a `Cap`
    far_caps: Bools  # whether it has one. Its far end says what it is made of.
    ends: FarEnds
    offsets: Floats  # how far the whole volume is moved away from the light
    counting: Ints
    in_float64: Bools  # the driver would misplace it, so it must be cut down to the view first

    def only(self, chosen: Bools | Ints) -> "VolumePlan":
        return VolumePlan._make(
            column.only(chosen) if isinstance(column, FarEnds) else column[chosen] for column in self
        )

    def stamp(self) -> object:
        """Equal for plans that give the same triangles."""
        columns = self.rows, self.outside, self.every_face, self.near_caps, self.far_caps, self.offsets
        return [column.tobytes() for column in (*columns, *self.ends[:-1])]


def unknown_surfaces(casters: CasterSet) -> Surfaces:
    """For casters that someone else draws."""
    # Testing each pose of a rig for self-intersection would cost more than its volume. So take it for granted
    # that no point inside a visible one is seen.
    visible = casters.rows_where([thing.visible for thing in casters.objects])
    from_outside = visible & (casters.placement.pose_of >= 0)
    return Surfaces(np.ones(len(casters), bool), np.zeros(len(casters), bool), from_outside)


def needs_zfail(bounds: Floats, light: Floats, view: Frustum) -> Bools:
    """z-pass is wrong if an AABB's shadow touches the near rectangle, where the rays start."""
    centre, radius = view.near_sphere
    return may_shadow(bounds, light, centre, radius + 1e-5 * distances_to(centre, bounds)[:, None])


def plan_volumes(
    casters: CasterSet,
    rows: Ints,
    light: Floats,
    options: Options,
    surfaces: Surfaces,
    view: Frustum | None = None,
) -> VolumePlan:
    """With no `view`, the volumes are exact: they are not prepared for a depth buffer."""
    placement, bounds, opaque = casters.placement, casters.bounds[rows], surfaces.stops_rays[rows]
    ends = far_ends(options.far_end, options.length, placement, rows, light, options.receivers)
    touched = may_touch(bounds, light)
    outside = surfaces.seen_from_outside[rows] & ~touched

    zfail = np.full(len(rows), options.method == "zfail")
    if view and options.method == "auto":
        zfail = needs_zfail(bounds, light, view)
    counting = np.where(zfail, np.where(opaque, Counting.ZFAIL_OPAQUE, Counting.ZFAIL), Counting.ZPASS)

    # In z-pass the caster itself closes its volume, unless rays can pass through it. In z-fail an opaque
    # caster's near cap always fails the depth test, so only its outline matters.
    capped = (zfail | ~opaque) & surfaces.in_view[rows] & options.caps
    near_caps = np.where(capped, np.where(outside & options.fans, Cap.FAN, Cap.FACES), Cap.NONE)

    # z-pass needs a far cap only if a ray can meet it. A clamped volume ends past all that is seen, so there
    # the ray would have to start beyond the end.
    far_caps = np.where(zfail, options.caps, ends.kinds != Kind.INFINITE)
    if view and options.far_end == Kind.CLAMPED:
        centre, radius = view.near_sphere
        far_caps &= zfail | (ends.planes[:, :3] @ centre + ends.planes[:, 3] < radius)

    offsets, in_float64 = np.zeros(len(rows)), np.zeros(len(rows), bool)
    if view:
        # A true near cap must fail the depth test against a surface in its own plane.
        reaches = largest(np.maximum(view.anchor - bounds[:, 0], bounds[:, 1] - view.anchor))
        offsets = OFFSET * (reaches + view.anchor_reach) * ~opaque
        # Rounding shows where the shadow of a far caster passes close to the eye.
        endless, in_float64 = ends.kinds == Kind.INFINITE, reaches > FLOAT32_REACH * view.scale
        if view.orthographic:
            in_float64 |= endless
        elif not view.clips_first:
            in_float64 |= view.may_pass_eye(bounds, light)
        elif in_float64.any():
            in_float64 &= may_shadow(bounds, light, view.eye, reaches[:, None] / FLOAT32_REACH)
        # From a lamp on a face, that face's far cap covers a hemisphere, and float32 may pick the wrong one.
        for i in np.flatnonzero(far_caps & endless & touched & ~in_float64):
            in_float64[i] = grazes(light, placement.placed(rows[i]))

    # Each crossing of glass tints the light again.
    every_face = casters.translucent[rows] & casters.transmittance[rows].any(axis=1)
    return VolumePlan(rows, outside, every_face, near_caps, far_caps, ends, offsets, counting, in_float64)
