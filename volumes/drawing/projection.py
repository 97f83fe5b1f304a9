"""From the world to the paper."""

from typing import NamedTuple

import numpy as np
import shapely
from shapely import MultiLineString, Polygon

from volumes.arrays import Floats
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


class Crop(NamedTuple):
    """The part of the paper that a camera shows. A drawn point is `zoom * point + origin` in its pixels."""

    zoom: Floats  # pixels count downwards, so its y is negative
    origin: Floats
    border: Polygon

    def pixels(self, points: Floats, w: Floats | float = 1) -> Floats:
        """(n, 2) `points` on the paper, in pixels. If they are multiplied by `w`, so is the result."""
        return self.zoom * points + w * self.origin

    def lines(self, drawn: MultiLineString) -> MultiLineString:
        """In pixels, and cropped. Unlike an intersection, this does not cut lines where they cross."""
        inside = shapely.clip_by_rect(shapely.transform(drawn, self.pixels), *self.border.bounds)
        return MultiLineString(list(shapely.get_parts(inside)))
