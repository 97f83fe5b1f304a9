"""From the world to the paper: the projection, and the cutting of meshes at planes that comes before it."""

from typing import NamedTuple

import numpy as np

from volumes.arrays import Bools, Floats, Ints
from volumes.casting.contact import tolerance
from volumes.geometry.transforms import unit_rows
from volumes.geometry.vectors import Homogeneous


class Projection(NamedTuple):
    """In view space the eye is at the origin and looks along -z. A point is drawn at (x, y) / w."""

    axes: Floats  # rows: right, up and back
    eye: Floats = np.zeros(3)
    near: float = -np.inf  # nothing at less depth than this is seen
    distance: float | None = None  # the depth that is drawn at true size; None if the view is orthographic

    @property
    def viewer(self) -> Homogeneous:
        """The eye as a homogeneous point in view space."""
        return (0.0, 0.0, 1.0, 0.0) if self.distance is None else (0.0, 0.0, 0.0, 1.0)

    def seen(self, vertices: Floats) -> Floats:
        """(..., 3) `vertices` in view space. Those within rounding of the near plane are put in it."""
        points: Floats = (vertices - self.eye) @ self.axes.T
        if self.near > 0:
            largest = abs(vertices).max(axis=-1, initial=abs(self.eye).max())
            margins = tolerance(largest, largest, self.near, np.inf)
            points[abs(self.beyond_near(points)) <= margins, 2] = -self.near
        return points

    def beyond_near(self, points: Floats) -> Floats:
        return -points[..., 2] - self.near

    def w(self, points: Floats) -> Floats:
        return np.ones(points.shape[:-1]) if self.distance is None else points[..., 2] / -self.distance

    def drawn(self, points: Floats) -> Floats:
        return points[..., :2] / self.w(points)[..., None]

    def towards_eye(self, vertices: Floats) -> Floats:
        """Unit vectors from `vertices` to the eye, all in world space."""
        if self.distance is None:
            return np.broadcast_to(self.axes[2], vertices.shape)
        return unit_rows(self.eye - vertices)


def clip(vertices: Floats, faces: Ints, distances: Floats) -> tuple[Floats, Ints]:
    """The part of a mesh where `distances`, one for each vertex, are not negative."""
    inside = (distances >= 0)[faces]
    if inside.all():
        return vertices, faces
    kept = inside.sum(axis=1)

    def led_by(corners_kept: int, lone: Bools) -> Ints:
        """The corners of the faces that keep so many, starting from the one that is alone on its side."""
        chosen = kept == corners_kept
        turns = (lone[chosen].argmax(axis=1)[:, None] + np.arange(3)) % 3
        return np.take_along_axis(faces[chosen], turns, axis=1).T

    (a, b, c), (d, e, f) = led_by(1, inside), led_by(2, ~inside)
    # Always cut from the inside out, so that the two faces of an edge get the very same point.
    start, end = np.concatenate([a, a, e, f]), np.concatenate([b, c, d, d])
    share = distances[start] / (distances[start] - distances[end])
    cuts = vertices[start] + share[:, None] * (vertices[end] - vertices[start])
    ab, ac, ed, fd = np.split(len(vertices) + np.arange(len(cuts)), np.cumsum([len(a), len(a), len(e)]))
    pieces = [np.column_stack(corners) for corners in ((a, ab, ac), (ed, e, f), (ed, f, fd))]
    return np.concatenate([vertices, cuts]), np.concatenate([faces[kept == 3], *pieces])


def zero_lines(corners: Floats, values: Floats) -> Floats:
    """The (k, 2, d) segments between the negative (m, 3) `values` and the rest, in the order of the faces.

    `corners` (m, 3, d) is whatever should be interpolated. Faces that share an edge get the very same point,
    and if they are wound alike, one segment ends there and the other starts.
    """
    negative = values < 0
    faces, sides = np.nonzero(negative != np.roll(negative, -1, axis=1))
    ends = np.stack([sides, (sides + 1) % 3])
    start, end = np.where(negative[faces, sides], ends[::-1], ends)
    share = values[faces, start] / (values[faces, start] - values[faces, end])
    cuts: Floats = corners[faces, start] + share[:, None] * (corners[faces, end] - corners[faces, start])
    cuts = cuts.reshape(-1, 2, corners.shape[2])
    return np.where(negative[faces, sides][::2, None, None], cuts, cuts[:, ::-1])
