"""Maps for parallel light: the view is sliced by depth, and each slice gets a map (Zhang et al. 2006)."""

import math

import numpy as np
from attrs import evolve, frozen

from volumes.arrays import Floats
from volumes.frame.camera_view import CameraView
from volumes.frame.light import FrameLight
from volumes.frame.shape import Shape
from volumes.frame.table import SceneTable
from volumes.geometry.aabb import aabb_diagonals
from volumes.geometry.transforms import UP
from volumes.scene.projectors import ParallelProjector
from volumes.techniques.shadow_map.settings import MapSettings, width_of
from volumes.techniques.shadow_map.views import (
    PENUMBRAE_ACROSS,
    MapView,
    axes_along,
    nonzero_width,
    rounded_up,
    seen_parts,
)
from volumes.techniques.shadow_map.warping import warped

ROOM = 2  # the ground that is mapped, in diagonals of what stands on it: enough to move about in
BOX_FACES = 12
WORLD_AXES = np.eye(3)
FIRST_SPLIT = 4  # caster sizes
STEEPEST = 12  # the most that one automatic split may be of the one before
OVERLAP = 1e-5  # of a depth: the shader, in float32, may put a point on either side of a split


@frozen(eq=False)
class Extent:
    """The part of the scene in which shadows can fall."""

    window: Floats  # (2, 2), in the maps' space
    depths: tuple[float, float]  # that hold the casters
    size: float
    caster_size: float  # the lower quartile of the casters' diagonals


def cascades(
    options: MapSettings, view: CameraView, table: SceneTable, light: FrameLight, around: Floats | None
) -> tuple[list[MapView], Floats]:
    """The maps, and (n, 2): the depths from the camera at which each starts to fade and ends.

    `around` may hold the casters' vertices. Then texels are square, and the last cascade holds every shadow,
    wherever the camera is.
    """
    projector = light.source if isinstance(light.source, ParallelProjector) else None
    # A tight fit or a warp suits the surfaces in view, and would miss the air around them.
    warp = options.warp == "lispsm" and not projector and not light.in_air
    stable = (options.stable and not warp) or light.in_air
    spread = 0.0 if light.in_air else width_of(options, light.source).spread  # the air has no penumbrae
    axes = axes_along(-light.position[:3], projector.up if projector else -view.axes[2] if warp else UP)
    extent = _extent_of(table, light, axes, view.eye, spread, around)
    seen = view.depths(seen_parts(view, table.bounds[light.receivers], view.near, view.farthest))
    first, last = (float(seen.min()), float(seen.max())) if seen.size else (view.near, view.farthest)
    first, last = first * (1 - OVERLAP), last * (1 + OVERLAP)
    if projector:
        window = np.sort(projector.window.reshape(2, 2), axis=0) + axes[:2] @ projector.position
        shadowed, splits = np.clip(extent.window, *window), np.array([math.inf])
    else:
        shadowed, splits = extent.window, _splits(options, view, extent, first, last, stable=stable)
    start = min(first, splits[0]) if view.orthographic else 0.0
    # The last automatic cascade has no end, and so nothing to fade into.
    fades = splits - options.blend * np.where(np.isinf(splits), 0, np.diff(splits, prepend=start))

    def cascade(near: float, far: float) -> MapView:
        if stable:
            end = min(far, last) if view.orthographic and around is None else far
            window = _around_sphere(view, near, end, axes, shadowed)
        else:
            points = seen_parts(
                view, table.bounds[light.receivers], near * (1 - OVERLAP), min(far * (1 + OVERLAP), last)
            )
            penumbra = spread * float((points @ axes[2] - extent.depths[0]).max(initial=0))
            window = _around_points(points, axes, shadowed, penumbra)
        if around is not None and not warp:
            window = window.mean(axis=0) + np.array([[-0.5], [0.5]]) * np.ptp(window, axis=0).max()
        plain = MapView(
            origin=np.zeros(3),
            axes=axes,
            perspective=False,
            window=window,
            depths=extent.depths,
            far=float(far if far < math.inf else max([view.farthest, *2 * splits[:-1]])),
            needed=bool(seen.size and near <= last and first <= far),
        )
        return warped(plain, view, points, penumbra) if warp and points.size else plain

    views = list(map(cascade, [start, *fades], splits))
    if stable and options.splits is None:
        # In a small scene a near cascade may hold every shadow. Those after it would be the same map again.
        count = next(n for n, each in enumerate(views, 1) if np.array_equal(each.window, views[-1].window))
        kept = [*range(count - 1), -1]
        views[-1] = evolve(views[-1], needed=any(each.needed for each in views[count - 1 :]))
        views, fades, splits = [views[index] for index in kept], fades[kept], splits[kept]
    return views, np.c_[fades, splits]


def _splits(
    options: MapSettings, view: CameraView, extent: Extent, first: float, last: float, *, stable: bool
) -> Floats:
    """The depth at which each cascade ends. `first` and `last` are those of the receivers in view."""
    if options.splits is not None:
        return np.array(options.splits)
    count = options.cascades
    splits: Floats
    if view.orthographic:  # pixels are the same size at any depth
        splits = np.linspace(first, last, count + 1)[1:]
    elif stable:  # splits that followed the camera would make shadows shimmer
        nearest = min(FIRST_SPLIT * extent.caster_size, extent.size / count**2)
        nearest = max(nearest, extent.size / STEEPEST ** (count - 1))
        splits = np.geomspace(rounded_up(nearest, 2), rounded_up(extent.size, 2), count)
    else:
        splits = np.geomspace(max(first, last / STEEPEST**count), last, count + 1)[1:]
    return np.append(splits[:-1], math.inf)


def _around_sphere(view: CameraView, near: float, far: float, axes: Floats, shadowed: Floats) -> Floats:
    """A window around the slice's bounding sphere, which is the same size whichever way the camera faces."""
    width, centre = rounded_up(nonzero_width(shadowed), 8), shadowed.mean(axis=0)
    if far < math.inf:
        corner = math.hypot(*view.image_plane.half)
        if view.orthographic:
            depth, radius = (near + far) / 2, float(rounded_up(math.hypot(corner, (far - near) / 2), 2))
        else:
            depth = min((near + far) / 2 * (1 + corner**2), far)  # as far from the near corners as the far
            # Off the axis, the slice leans: each of its ends lies to one side of the sphere's centre.
            lean = math.hypot(*view.image_plane.middle)
            radius = max(
                math.hypot(corner * end + lean * abs(end - depth), end - depth) for end in (near, far)
            )
        slack = np.maximum(width / 2 - radius, 0)
        centre = np.clip(axes[:2] @ view.middle(depth), centre - slack, centre + slack)
        width = np.minimum(width, 2 * radius)
    return np.array([centre - width / 2, centre + width / 2])


def _around_points(points: Floats, axes: Floats, shadowed: Floats, penumbra: float) -> Floats:
    """The tightest window with room for a `penumbra`. Its texels change size as the camera moves."""
    if points.size:
        across = points.reshape(-1, 3) @ axes[:2].T
        shadowed = np.clip([across.min(axis=0) - penumbra, across.max(axis=0) + penumbra], *shadowed)
    width = nonzero_width(shadowed).clip(PENUMBRAE_ACROSS * penumbra)
    window: Floats = shadowed.mean(axis=0) + np.array([-width, width]) / 2
    return window


def _extent_of(
    table: SceneTable, light: FrameLight, axes: Floats, eye: Floats, spread: float, around: Floats | None
) -> Extent:
    """`spread` is how far a penumbra reaches for each unit of depth."""
    casters, receivers = table.placement.corners[light.casters], table.placement.corners[light.all_receivers]
    casting, receiving = _bounds(casters if around is None else around, axes), _bounds(receivers, axes)
    size = math.dist(*_bounds(receivers))
    penumbra = np.array([[-1], [1]]) * spread * max(receiving[1, 2] - casting[0, 2], 0)
    window = np.clip(casting[:, :2] + penumbra, *(receiving[:, :2] + penumbra))
    if len(standing := _all_but_ground(table, light, eye)):
        least, most = _bounds(standing)
        room = float(rounded_up(max(ROOM * math.dist(least, most), 1e-30), 1))
        centre = axes[:2] @ (least + most) / 2
        window, size = np.clip(window, *(centre + penumbra + [[-room / 2], [room / 2]])), min(size, 2 * room)

    # Coarse depths stay the same while casters move about, so maps that do not see them can be kept.
    step = float(rounded_up(max(math.dist(*casting) / 8, 1e-9 * abs(casting).max(), 1e-20), 1))
    depths = step * (math.ceil(casting[0, 2] / step) - 2), step * (math.floor(casting[1, 2] / step) + 2)
    sizes = np.sort(aabb_diagonals(casters))
    return Extent(window, depths, max(size, 1e-30), float(sizes[len(sizes) // 4]))


def _all_but_ground(table: SceneTable, light: FrameLight, eye: Floats) -> Floats:
    """The corners of all but the largest thing, if that cannot shadow itself. Otherwise none.

    Any shadow is then cast by one of the others, or falls on one, however far the ground goes on.
    """
    rows = np.flatnonzero(light.casters | light.all_receivers)
    corners = table.placement.corners[rows]
    ground = aabb_diagonals(corners).argmax()
    if not _never_shadows_itself(table.shape(rows[ground]), table.bounds[rows[ground]], eye):
        return corners[:0]
    return np.delete(corners, ground, axis=0)


def _never_shadows_itself(shape: Shape, bounds: Floats, eye: Floats) -> bool:
    """True of anything flat, and of a plain box that is seen from outside."""
    if shape.rig is not None:
        return False
    if np.ptp(shape.bounds, axis=0).min() <= 1e-7 * math.dist(*shape.bounds):
        return True
    inside = ((bounds[0] <= eye) & (eye <= bounds[1])).all()
    return len(shape.faces) == BOX_FACES and not inside and _is_box(shape)


def _is_box(shape: Shape) -> bool:
    """Whether each triangle lies in a side of the bounds, and together they have the sides' area."""
    in_sides = (shape.vertices[shape.faces][:, None] == shape.bounds[:, None]).all(axis=2).any(axis=(1, 2))
    x, y, z = shape.bounds[1] - shape.bounds[0]
    return bool(in_sides.all() and math.isclose(shape.mesh.area, 2 * (x * y + y * z + z * x), rel_tol=1e-6))


def _bounds(corners: Floats, axes: Floats = WORLD_AXES) -> Floats:
    points = axes @ corners.reshape(-1, 3).T
    return np.array([points.min(axis=1), points.max(axis=1)])
