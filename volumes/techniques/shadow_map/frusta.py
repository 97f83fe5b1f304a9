"""Maps for lamps: one frustum for a beam, or the six faces of a cube."""

import math

import numpy as np

from volumes.arrays import Floats
from volumes.frame.camera_view import CameraView
from volumes.frame.light import FrameLight
from volumes.frame.table import SceneTable
from volumes.geometry.aabb import distances_to
from volumes.scene.lights import PointLight, SpotLight
from volumes.scene.projectors import Projector, half_picture
from volumes.techniques.shadow_map.settings import WIDEST_ANGLE, MapSettings, width_of
from volumes.techniques.shadow_map.views import MapView, axes_along, rounded_up, seen_parts

WIDEST_BEAM = math.tan(math.radians(WIDEST_ANGLE))
NEAR = 1e-6  # of the scene's reach. Depth is stored linearly, so a close near plane costs no precision.
NARROWEST = 2.0**-12  # window of a face: float32 cannot tell smaller texels apart
MOST_SPREAD = 0.5  # how far past its own square a face may look, for the penumbra of a large lamp
WHOLE_FACE = np.array([(-1.0, -1.0), (1.0, 1.0)])
X, Y, Z = np.eye(3)
# The axes of each face, as `turned` in views.glsl has them.
FACES = np.array([(-Z, Y, X), (Z, Y, -X), (X, -Z, Y), (X, Z, -Y), (X, Y, Z), (-X, Y, -Z)])
CUBE_AXES = np.array([X, Y, -Z])


def frusta(
    options: MapSettings,
    view: CameraView,
    table: SceneTable,
    light: FrameLight,
    around: Floats | None,
    *,
    wide_filter: bool,
) -> list[MapView]:
    """They cover what the `view` shows, or else all the points in `around`, wherever the camera is."""
    lamp, origin = light.source, light.position[:3]
    assert isinstance(lamp, PointLight)
    bounds = table.bounds[light.casters | light.receivers]
    reach = float(rounded_up(max(2 * abs(bounds - origin).max(), 1e-20), 2))  # 2 covers a cube's diagonal
    limit = min(lamp.radius, lamp.far if isinstance(lamp, Projector) else math.inf)
    far = max(limit, NEAR * reach) if limit < 1e6 * reach else reach

    def frustum(axes: Floats, window: Floats, *, needed: bool = True) -> MapView:
        depths = NEAR * min(reach, far), far
        return MapView(
            origin=origin, axes=axes, perspective=True, window=window, depths=depths, far=far, needed=needed
        )

    beams = _beam(lamp), None if around is None else _beam_around(around - origin)
    if narrow := [beam for beam in beams if beam and beam[1].max() <= WIDEST_BEAM]:
        axes, half = min(narrow, key=lambda beam: beam[1].max())
        return [frustum(axes, WHOLE_FACE * half)]
    if around is not None:
        return [frustum(axes, WHOLE_FACE) for axes in FACES @ CUBE_AXES]
    seen = seen_parts(view, table.bounds[light.receivers], view.near, view.farthest) - origin
    spread, radius = width_of(options, lamp)
    if radius:  # the nearest caster has the widest penumbra
        nearest = max(float(distances_to(origin, table.bounds[light.casters]).min()), radius / MOST_SPREAD)
        spread = min(float(rounded_up(radius / nearest, 1)), MOST_SPREAD)
    faces = []
    for axes in FACES @ CUBE_AXES:
        covered = footprints(seen @ axes.T)
        faces.append((axes, covered[((covered[:, 0] <= 1) & (covered[:, 1] >= -1)).all(axis=1)].clip(-1, 1)))
    # A wide filter would show a seam between faces whose texels differ in size.
    widths = [np.ptp(covered, axis=(0, 1)).max() for _, covered in faces if len(covered)]
    narrowest = max([NARROWEST, *widths]) if wide_filter else NARROWEST
    return [
        frustum(axes, _face_window(covered, options, spread, narrowest), needed=len(covered) > 0)
        for axes, covered in faces
    ]


def _beam(light: PointLight) -> tuple[Floats, Floats] | None:
    """The axes of a light that shines one way, and half its width and height at depth 1."""
    if isinstance(light, SpotLight):
        return axes_along(light.direction), np.full(2, math.tan(math.radians(light.angle)))
    if isinstance(light, Projector):
        return axes_along(light.direction, light.up), half_picture(light)
    return None


def _beam_around(points: Floats) -> tuple[Floats, Floats] | None:
    """The same for a beam that holds these points, which are measured from the lamp."""
    rays = points.reshape(-1, 3).T.copy()  # NumPy is much faster along rows
    rays /= np.sqrt((rays * rays).sum(axis=0)).clip(1e-300)
    if not (middle := rays.min(axis=1) + rays.max(axis=1)).any():
        return None
    axes = axes_along(middle)
    across, depths = axes[:2] @ rays, axes[2] @ rays
    return (axes, np.full(2, max(abs(across / depths).max(), NARROWEST))) if depths.min() > 0 else None


def footprints(points: Floats) -> Floats:
    """(n, 2, 2) windows that hold the hull of each of (n, k, 3) sets of points in a map's space."""
    across, depth = points[..., :2], points[..., 2:]
    ahead = depth > 0
    slopes = across / np.where(ahead, depth, 1)
    least = np.where(ahead, slopes, 1e30).min(axis=1, keepdims=True)
    most = np.where(ahead, slopes, -1e30).max(axis=1, keepdims=True)
    # A bound is a plane through the lamp. If a point behind the lamp is outside it, the hull has no bound.
    straddles = ~ahead & ahead.any(axis=1, keepdims=True)
    least[(straddles & (across < least * depth)).any(axis=1, keepdims=True)] = -np.inf
    most[(straddles & (across > most * depth)).any(axis=1, keepdims=True)] = np.inf
    return np.concatenate([least, most], axis=1)


def _face_window(covered: Floats, options: MapSettings, spread: float, narrowest: float) -> Floats:
    """The part of a face that holds the `covered` windows: texels are spent only where the camera looks."""
    whole: Floats = WHOLE_FACE * (1 + spread)
    if not len(covered):
        return whole
    least, most = covered[:, 0].min(axis=0) - spread, covered[:, 1].max(axis=0) + spread
    width = np.maximum(most - least, narrowest)
    if options.stable:
        # Sizes halve and places go by eighths, so most moves of the camera leave the window as it was.
        width = np.minimum(rounded_up(width * 8 / 7, 1), 2 * whole[1])
        least = np.clip(np.floor(least / width * 8) * width / 8, whole[0], whole[1] - width)
    return np.array([least, least + width])
