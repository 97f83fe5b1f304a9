"""The parts of a mesh, and simple shapes that cast in their place.

A part is what one joint of the mesh's rig moves, or else one of its connected pieces.
"""

from collections.abc import Callable

import numpy as np
from trimesh import Trimesh, bounds, convex, creation

from volumes.arrays import Floats, Ints
from volumes.geometry.mesh.adjacency import linked_groups
from volumes.geometry.mesh.ellipsoids import Ellipsoids, fit_ellipsoid, outermost
from volumes.geometry.mesh.welding import distinct_rows

MOST_PIECES = 64  # past this, as in a bush of loose leaves, neighbours share a part
NO_JOINT = -1
_BALL = creation.icosphere(subdivisions=1)  # 42 corners and 80 faces


def split_into_parts(
    vertices: Floats, faces: Ints, joints: Ints | None = None, weights: Floats | None = None
) -> list[tuple[int, Ints]]:
    """Each part's joint, or NO_JOINT, and its faces."""
    if joints is None or weights is None:
        return [(NO_JOINT, part) for _, part in _grouped(faces, _pieces(vertices, faces))]
    # A face goes with the joint that pulls hardest on any of its corners.
    pulls = np.asarray(weights)[faces].reshape(len(faces), -1)
    strongest = np.asarray(joints)[faces].reshape(pulls.shape)[np.arange(len(faces)), pulls.argmax(axis=1)]
    return _grouped(faces, np.where(pulls.any(axis=1), strongest.astype(np.int64), NO_JOINT))


def _grouped(faces: Ints, labels: Ints) -> list[tuple[int, Ints]]:
    return [(int(label), faces[labels == label]) for label in np.unique(labels)]


def _pieces(vertices: Floats, faces: Ints) -> Ints:
    """A label for each face, the same for faces that hang together."""
    welded = distinct_rows(vertices)[1][faces]
    labels = linked_groups(np.vstack([welded[:, :2], welded[:, 1:]]), len(vertices))[welded[:, 0]]
    _, firsts, pieces = np.unique(labels, return_index=True, return_inverse=True)
    if len(firsts) <= MOST_PIECES:
        return pieces
    return _neighbourhoods(vertices[faces[firsts]].mean(axis=1))[pieces]


def _neighbourhoods(points: Floats) -> Ints:
    """Labels from halving the widest group, until there are MOST_PIECES."""
    labels = np.zeros(len(points), np.int64)
    widths = np.zeros((MOST_PIECES, 3))
    widths[0] = np.ptp(points, axis=0)
    for fresh in range(1, MOST_PIECES):
        widest, axis = np.unravel_index(widths.argmax(), widths.shape)
        members = np.flatnonzero(labels == widest)
        along = points[members, axis]
        beyond = along > (along.min() + along.max()) / 2
        if not beyond.any():
            break
        labels[members[beyond]] = fresh
        widths[widest], widths[fresh] = (np.ptp(points[members[side]], axis=0) for side in (~beyond, beyond))
    return labels


def stand_in_for(vertices: Floats, faces: Ints, kind: str) -> tuple[Floats, Ints]:
    """The vertices and faces of one closed shape for these faces. It has none if they have no area."""
    ellipsoid, area = fit_ellipsoid(vertices[faces])
    if area == 0:
        return np.zeros((0, 3)), np.zeros((0, 3), int)
    # At unit size about the origin, where fixed tolerances suit every scene.
    centre, radius = ellipsoid.centres, ellipsoid.radii
    points = (vertices[np.unique(faces)] - centre) / radius
    shape = SHAPES[kind](points, Ellipsoids(np.zeros(3), ellipsoid.spreads / radius**2))
    return centre + radius * shape.vertices, shape.faces


def _ellipsoid(points: Floats, ellipsoid: Ellipsoids) -> Trimesh:
    # The mean area of a convex shape's shadow is a quarter of its own area, so match that of the round ball.
    corners = _BALL.vertices * np.sqrt(4 * np.pi / _BALL.area)
    return Trimesh(corners @ ellipsoid.axes.T, _BALL.faces, process=False)


def _hull(points: Floats, ellipsoid: Ellipsoids) -> Trimesh:
    if len(points) > len(_BALL.vertices):
        points = points[outermost(points, ellipsoid, _BALL.vertices)]
    core = 0.1 * ellipsoid.axes.T  # gives a flat part some thickness
    return convex.convex_hull(np.concatenate([points, core, -core]))


def _box(points: Floats, ellipsoid: Ellipsoids) -> Trimesh:
    hull = _hull(points, ellipsoid)
    points = np.concatenate([points, hull.vertices])
    boxes = []
    for axes in np.eye(3), bounds.oriented_bounds(hull)[0][:3, :3]:
        turned = points @ axes.T
        box = creation.box(bounds=[turned.min(axis=0), turned.max(axis=0)])
        boxes.append(Trimesh(box.vertices @ axes, box.faces, process=False))
    # A modeller's own axes are kept unless others are clearly better.
    return boxes[int(boxes[1].area < 0.9 * boxes[0].area)]


SHAPES: dict[str, Callable[[Floats, Ellipsoids], Trimesh]] = {
    "boxes": _box,
    "ellipsoids": _ellipsoid,
    "hulls": _hull,
}
