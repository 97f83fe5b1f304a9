"""Where a drawing is seen from."""

from typing import NamedTuple

import numpy as np

from volumes.arrays import Floats
from volumes.drawing.ties import rounding


class View(NamedTuple):
    """In view space the eye is at the origin and looks along -z. A point is drawn at (x, y) / w."""

    axes: Floats  # rows: right, up and back
    eye: Floats = np.zeros(3)
    near: float = -np.inf  # nothing at less depth than this is seen
    distance: float | None = None  # the depth that is drawn at true size; None if the view is orthographic

    @property
    def viewer(self) -> Floats:
        """The eye as a homogeneous point in view space."""
        return np.array([0.0, 0, 1, 0] if self.distance is None else [0.0, 0, 0, 1])

    def seen(self, vertices: Floats) -> Floats:
        """(..., 3) `vertices` in view space. Those within rounding of the near plane are put in it."""
        points: Floats = (vertices - self.eye) @ self.axes.T
        if self.near > 0:
            margins = rounding(abs(vertices).max(axis=-1, initial=abs(self.eye).max()), self.near)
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
        return normalized(self.eye - vertices)


def normalized(vectors: Floats) -> Floats:
    """Each vector at length 1, unless it is zero."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    units: Floats = vectors / np.where(lengths > 0, lengths, 1)
    return units
