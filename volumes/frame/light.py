"""A light, as one frame sees it: where it is, and which rows of the table it concerns."""

import math
from collections.abc import Hashable

import numpy as np
from attrs import frozen

from volumes.arrays import Bools, Floats, Ints
from volumes.casting.caster_set import heading_of
from volumes.frame.table import SceneTable
from volumes.geometry.aabb import EVERYWHERE, aabb_around, aabb_corners, distances_to, intersection
from volumes.geometry.transforms import looking_along, measured_from
from volumes.scene.lights import Light, PointLight, RectLight, SpotLight
from volumes.scene.projectors import Projector, half_picture

WIDEST_BOXED_CONE = math.radians(80)  # the box around a wider one is of no use


@frozen(eq=False, kw_only=True)
class FrameLight:
    """`source` is the scene's light, and `position` its centre as (x, y, z, w) in the world.

    For a distant light, w is 0 and (x, y, z) points towards it. For one that follows the camera, `source` is
    a copy with its position and directions in the world. The other attributes are internal.
    """

    source: Light
    position: Floats
    index: int  # among the scene's lights
    key: Hashable  # names it from frame to frame; a light may be added in several passes
    casters: Bools  # none, if its shadows are off
    lit: Bools  # the surfaces in view that it shines on
    receivers: Bools  # the lit surfaces that shadows may fall on
    all_receivers: Bools  # also those out of view, for maps and blobs that must not follow the camera
    radius: float = math.inf
    reach: Floats | None = None  # an AABB outside of which it does not shine
    cone: tuple[Floats, float] | None = None  # an axis and an angle, outside of which it does not shine
    rectangle: Ints | None = None  # the part of the screen that it can change
    in_air: bool = False  # whether its term is asked about the haze, and not about surfaces
    # For a light with a size: whether the part below a surface's horizon counts as blocked, as it does for
    # `visibility`. In a picture that part is left out, since no caster takes it away.
    horizon_blocks: bool = False

    @property
    def has_shadows(self) -> bool:
        return bool(self.casters.any() and self.receivers.any())

    @property
    def shows_in_shadow(self) -> bool:
        """Shadow leaves some of a light that has ambient light of its own, or a shadow intensity under 1."""
        return bool(self.source.shadow_intensity < 1 or self.source.ambient)

    def lit_bounds(self, table: SceneTable) -> Floats:
        """An AABB around all in view that it shines on."""
        lit = aabb_around(table.bounds[self.lit])
        return lit if self.reach is None else intersection(lit, self.reach)

    def reaches(self, point: Floats, row: int) -> bool:
        """Whether it would shine on this point of a row in view, if nothing were in the way."""
        if not (self.lit[row] and isinstance(self.source, PointLight)):
            return bool(self.lit[row])
        offset, cone = point - self.position[:3], _cone(self.source)
        distance = math.hypot(*offset)
        return distance <= self.source.radius and bool(
            not cone or offset @ cone[0] >= distance * math.cos(cone[1])
        )

    def seen_from(self, origin: Floats) -> Floats:
        """The homogeneous position, measured from `origin`."""
        return measured_from(origin, self.position)


def light_of(
    source: Light,
    index: int,
    position: Floats,
    table: SceneTable,
    reached: Bools,
    shown: Bools,
    *,
    cull: bool,
) -> FrameLight:
    """It concerns only the `reached` rows; with `cull`, only those of them inside its radius and cone."""
    reached = reached.copy()
    radius, reach, cone = math.inf, None, None
    if cull and isinstance(source, PointLight):
        radius, cone = source.radius, _cone(source)
        # A caster just outside may still hide the rim of a light that has a size.
        rim = math.hypot(*source.size) / 2 if isinstance(source, RectLight) else source.source_radius
        if radius < math.inf:
            reached &= distances_to(position[:3], table.bounds) <= max(radius, rim) * (1 + 1e-5)
            reach = position[:3] + np.array([[-radius], [radius]]) * (1 + 1e-5)
        if cone:
            reached &= _meets_cone(table.bounds, position[:3], *cone, rim)
        if cone and cone[1] < WIDEST_BOXED_CONE and (lit := reached & shown).any():
            around = _cone_aabb(position[:3], *cone, aabb_around(table.bounds[lit]))
            reach = around if reach is None else intersection(reach, around)
    return FrameLight(
        source=source,
        position=position,
        index=index,
        key=index,
        casters=reached & table.casts & bool(source.shadows),
        lit=reached & shown,
        receivers=reached & shown & table.receives,
        all_receivers=reached & table.visible & table.receives,
        radius=radius,
        reach=reach,
        cone=cone,
    )


def most_overlapping(lights: list[FrameLight]) -> int:
    """An upper bound on the number of lights that shine on one point."""
    boxes = {light.index: EVERYWHERE if light.reach is None else light.reach for light in lights}
    low, high = np.array(list(boxes.values())).swapaxes(0, 1)
    # Seen along y, the fullest place has the least x of one box and the least z of another.
    x, z = ((low[:, None, k] <= low[:, k]) & (low[:, k] <= high[:, None, k]) for k in (0, 2))
    return int((x.T.astype(np.float32) @ z.astype(np.float32)).max())


def _cone(source: PointLight) -> tuple[Floats, float] | None:
    """The axis of a light that shines one way, and the angle from there to its edge."""
    if (axis := heading_of(source)) is None:
        return None
    angle = math.pi / 2
    if isinstance(source, SpotLight):
        angle = math.radians(source.angle)
    elif isinstance(source, Projector):
        angle = math.atan(math.hypot(*half_picture(source)))
    return axis, angle + 1e-3  # the shader finds angles in float32


def _meets_cone(bounds: Floats, apex: Floats, axis: Floats, angle: float, rim: float) -> Bools:
    """Whether the sphere around each box, grown by `rim`, may meet the cone."""
    offsets = (bounds[:, 0] + bounds[:, 1]) / 2 - apex
    along = offsets @ axis
    across = np.linalg.norm(offsets - np.outer(along, axis), axis=1)
    radii = np.linalg.norm(bounds[:, 1] - bounds[:, 0], axis=1) / 2
    return np.asarray(across * math.cos(angle) - along * math.sin(angle) <= radii + rim)


def _cone_aabb(apex: Floats, axis: Floats, angle: float, lit: Floats) -> Floats:
    """An AABB around the cone, which ends where it has passed the AABB `lit`."""
    depth = max(float(((aabb_corners(lit) - apex) @ axis).max()), 0) * (1 + 1e-5)
    half = depth * math.tan(angle) * np.linalg.norm(looking_along(axis)[:2], axis=0)
    base = apex + depth * axis
    return np.array([np.minimum(apex, base - half), np.maximum(apex, base + half)])
