"""Meshes as flat shapes: what a viewer sees of them, as a region or as lines."""

import math
from collections.abc import Iterable
from functools import cached_property
from numbers import Real
from typing import Literal

import numpy as np
import shapely
from shapely import MultiLineString, MultiPolygon, Polygon, affinity

from volumes import limits
from volumes.arguments import finite_array
from volumes.arrays import Floats, Ints, MatrixLike, VectorLike
from volumes.drawing.line_drawing import LineDrawer
from volumes.drawing.projection import Crop, Projection
from volumes.drawing.regions import covered_region, parallel_area, parallel_region
from volumes.drawing.surface import Surface
from volumes.errors import InputError
from volumes.geometry.clipping import clip
from volumes.geometry.mesh.intake import Meshes, joined, one_or_many, triangles_of
from volumes.geometry.mesh.welding import distinct_rows
from volumes.geometry.transforms import looking_along
from volumes.scene.camera import Camera
from volumes.scene.objects import Object, StagedFloor
from volumes.scene.scene import Scene


def outline(
    mesh: Meshes | Scene,
    *,
    direction: VectorLike | None = None,
    up: VectorLike = (0, 1, 0),
    camera: Camera | None = None,
    size: tuple[int, int] | None = None,
) -> Polygon | MultiPolygon:
    """The region that `mesh` covers, looking along `direction` (by default -z) or through `camera`.

    `mesh` is a mesh of any kind that `Caster` takes, a list of them, or a Scene.
    x runs right and y up, in the mesh's units; through a camera, on the plane of its target, with the target
    at (0, 0). With a picture's `size` too, the region is cropped to the picture and measured in its pixels,
    from the top left.
    """
    return Outliner(mesh).outline(direction=direction, up=up, camera=camera, size=size)


def silhouette_lines(
    mesh: Meshes | Scene,
    *,
    direction: VectorLike | None = None,
    up: VectorLike = (0, 1, 0),
    camera: Camera | None = None,
    size: tuple[int, int] | None = None,
    crease: float | None = None,
    smooth: bool = False,
) -> tuple[MultiLineString, MultiLineString]:
    """The silhouette edges, drawn where `outline` draws: those that can be seen, and the hidden ones.

    With a `camera` and a picture's `size`, they are cropped to the picture and measured in its pixels.
    `crease` adds the edges where the surface bends by more than that many degrees, and the lines where parts
    pass through each other. `smooth`, which suits scans, draws contours across the faces in place of their
    edges, and leaves out specks. No line is drawn twice, and no hidden line lies under a visible one.
    """
    return Outliner(mesh).lines(
        direction=direction, up=up, camera=camera, size=size, crease=crease, smooth=smooth
    )


def drawing_sheet(
    mesh: Meshes | Scene,
    *,
    crease: float | None = 30,
    smooth: bool = False,
    angle: Literal["first", "third"] = "third",
) -> tuple[MultiLineString, MultiLineString]:
    """The visible and the hidden lines of the front, top, side and isometric views of `mesh`, laid out.

    In third-`angle` projection, the top view is above the front view and the view from the right is to its
    right. In first-angle, the top view is below, and the view from the left is to the right. All four have
    the mesh's scale, and the isometric has no hidden lines. The rest is as in `silhouette_lines`.
    """
    if angle not in ("first", "third"):
        raise InputError(f"angle must be first or third, not {angle!r:.40}")
    outliner, third = Outliner(mesh), angle == "third"
    directions = (0, 0, -1), (0, -1, 0), (-1 if third else 1, 0, 0), (-1, -1, -1)
    views = [outliner.lines(direction=direction, crease=crease, smooth=smooth) for direction in directions]
    views[3] = views[3][0], MultiLineString()

    bounds = np.nan_to_num(shapely.bounds([visible for visible, _ in views]))  # a view may be empty
    front, top, side, isometric = bounds
    gap = 0.15 * (bounds[:, 2:] - bounds[:, :2]).max()
    # The front view stays where it is. The others move along one axis only, which keeps them in line with it.
    column = max(front[2], top[2]) + gap
    if third:
        rises = max(front[3], side[3]) + gap - np.array([top[1], isometric[1]])
    else:
        rises = min(front[1], side[1]) - gap - np.array([top[3], isometric[3]])
    shifts = (0, 0), (0, rises[0]), (column - side[0], 0), (column - isometric[0], rises[1])

    def placed(kind: int) -> MultiLineString:
        moved = (affinity.translate(view[kind], *shift) for view, shift in zip(views, shifts, strict=True))
        return MultiLineString([line for lines in moved for line in lines.geoms])

    return placed(0), placed(1)


class Outliner:
    """A `mesh` prepared once for any number of outlines, projected areas and line drawings.

    It takes what `outline` takes, and copies it in its present pose.
    """

    def __init__(self, mesh: Meshes | Scene) -> None:
        self._vertices, self._faces, _ = placed_triangles(parts_of(mesh, "visible"))

    @cached_property
    def _surface(self) -> Surface | None:
        surface = Surface(self._vertices, self._faces) if len(self._faces) else None
        return surface if surface and len(surface.faces) else None

    @cached_property
    def _drawer(self) -> LineDrawer | None:
        return LineDrawer(self._surface) if self._surface else None

    def outline(
        self,
        *,
        direction: VectorLike | None = None,
        up: VectorLike = (0, 1, 0),
        camera: Camera | None = None,
        size: tuple[int, int] | None = None,
    ) -> Polygon | MultiPolygon:
        """The region that the mesh covers, as the function `outline` gives it."""
        view = _view(direction, up, camera)
        crop = _crop(view, camera, size)
        if camera is None:
            return parallel_region(self._surface, view.axes) if self._surface else Polygon()
        points = view.seen(self._vertices)
        points, faces = clip(points, self._faces, view.beyond_near(points))
        drawn = np.column_stack([points[:, :2], view.w(points)])
        if crop is None:
            return covered_region(drawn, faces)
        drawn[:, :2] = crop.pixels(drawn[:, :2], drawn[:, 2:])
        return covered_region(drawn, faces, crop.border)

    def areas(self, directions: MatrixLike) -> Floats:
        """The area of the outline along each of (n, 3) `directions`. Parts that overlap count once."""
        checked = finite_array(directions, "directions", (None, 3))
        views = [_view(direction, (0, 1, 0), None) for direction in checked]
        return np.array([parallel_area(self._surface, view.axes) if self._surface else 0.0 for view in views])

    def lines(
        self,
        *,
        direction: VectorLike | None = None,
        up: VectorLike = (0, 1, 0),
        camera: Camera | None = None,
        size: tuple[int, int] | None = None,
        crease: float | None = None,
        smooth: bool = False,
    ) -> tuple[MultiLineString, MultiLineString]:
        """The visible and the hidden lines, as `silhouette_lines` gives them."""
        view = _view(direction, up, camera)
        crop = _crop(view, camera, size)
        is_angle = isinstance(crease, Real) and not isinstance(crease, bool) and 0 <= float(crease) <= 180
        if crease is not None and not is_angle:
            raise InputError(f"crease must be an angle from 0 to 180 degrees, or None, not {crease!r:.40}")
        if not isinstance(smooth, bool | np.bool_):
            raise InputError(f"smooth must be True or False, not {smooth!r:.40}")
        seen, hidden = self._drawer.draw(view, crease, smooth) if self._drawer else (MultiLineString(),) * 2
        return (crop.lines(seen), crop.lines(hidden)) if crop else (seen, hidden)


def _view(direction: VectorLike | None, up: VectorLike, camera: Camera | None) -> Projection:
    if camera is None:
        ahead = checked_direction((0, 0, -1) if direction is None else direction, "direction")
        return Projection(looking_along(ahead, checked_direction(up, "up")))
    if direction is not None:
        raise InputError("give a direction or a camera, not both")
    if not isinstance(camera, Camera):
        raise InputError(f"camera must be a Camera, not {camera!r:.40}")
    distance = math.dist(camera.eye, camera.target) if camera.height is None else None
    return Projection(camera.axes(), camera.eye, camera.near, distance)


def _crop(view: Projection, camera: Camera | None, size: tuple[int, int] | None) -> Crop | None:
    if size is None:
        return None
    if camera is None:
        raise InputError("size needs a camera")
    sides = finite_array(size, "size", (2,))
    if sides.min() <= 0:
        raise InputError(f"size must be above 0, not {size}")
    plane = camera.image_plane(tuple(sides))
    zoom = sides / 2 / plane.half * (1, -1)
    # The image plane lies at depth 1, and the paper at the view's distance.
    return Crop(zoom / (view.distance or 1), sides / 2 - zoom * plane.middle, shapely.box(0, 0, *sides))


def checked_direction(value: VectorLike, name: str) -> Floats:
    vector = finite_array(value, name, (3,))
    if not vector.any():
        raise InputError(f"{name} must not be zero")
    return vector


def parts_of(mesh: Meshes | Scene, flag: Literal["visible", "casts"]) -> list[object]:
    """The meshes and objects that `mesh` stands for, less those whose `flag` is off.

    A shadow catcher is not visible. The floor that staging adds is left out, as it is no part of the model.
    """

    def counts(item: Object) -> bool:
        has_faces = len(item.mesh.faces) > 0 and item.transform.size > 0
        wanted = item.casts if flag == "casts" else item.visible and not item.catcher
        return has_faces and wanted and not isinstance(item, StagedFloor)

    parts = mesh.objects if isinstance(mesh, Scene) else one_or_many(mesh)
    return [part for part in parts if not isinstance(part, Object) or counts(part)]


def placed_triangles(parts: Iterable[object]) -> tuple[Floats, Ints, Ints]:
    """The vertices and faces of all the `parts`, posed and placed; and how many faces each part has."""
    meshes, counts, total = [], [], 0
    for points, corners in map(triangles_of, parts):
        # Welding comes before the view's arithmetic, which might round two copies of a vertex apart.
        originals, welded = distinct_rows(points)
        meshes.append((points[originals], welded[corners]))
        counts.append(len(corners))
        limits.check(total := total + len(corners), limits.TRIANGLES, "triangles")
    return *joined(meshes), np.array(counts, int)
