"""Flicker: how much more a technique's shadow changes from one frame to the next than the true shadow does.

When the camera moves, a shadow that stands still on the ground moves across the picture. That is not flicker.
So both frames are compared at the same points of the scene: those that the earlier camera saw.

A shadow map answers for any point, so `HeldShadows` asks it about exactly those. A stencil or a mask answers
only for its own pixels, so `Reprojection` looks for each point between them.
"""

from typing import NamedTuple

import numpy as np

from volumes.arrays import Floats
from volumes.render.callers_view import matrices_of
from volumes.scene.camera import Camera

ON_CENTRE = 0.05  # pixels. A point this near a pixel's centre was seen by that pixel alone.
OFF_PLANE = 2  # in widths of a pixel. A surface that is further from a point's plane is another surface.
LEAST_COSINE = 0.7  # between two normals of one surface


class SeenPoints(NamedTuple):
    """What a camera saw, as `Frame.surfaces` gives it."""

    camera: Camera
    points: Floats
    normals: Floats
    shadows_stamp: object  # equal for as long as the true shadows stand still


class Reprojection:
    """For each pixel of the frame `before` whose point is still seen: the four pixels around it `now`."""

    def __init__(self, before: SeenPoints, now: SeenPoints) -> None:
        height, width = before.points.shape[:2]
        pixels = np.flatnonzero(~np.isnan(before.points[..., 0]))
        points, normals = before.points.reshape(-1, 3)[pixels], before.normals.reshape(-1, 3)[pixels]

        view, projection = matrices_of(now.camera, (width, height), None)
        x, y, _, w = projection @ view @ np.column_stack([points, np.ones(len(points))]).T
        ahead, w = w > 0, np.where(w > 0, w, 1)
        columns, lines = (1 + x / w) * width / 2 - 0.5, (1 - y / w) * height / 2 - 0.5
        left, top = np.floor(np.array([columns, lines]) + ON_CENTRE)
        right, bottom = np.ceil(np.array([columns, lines]) - ON_CENTRE)
        seen = ahead & (left >= 0) & (top >= 0) & (right < width) & (bottom < height)
        corners = [line * width + column for line in (top, bottom) for column in (left, right)]
        around = np.where(seen, corners, 0).astype(int)

        # Leave out the points that are hidden, or at an outline.
        pixel_widths = 2 * w / min(projection[0, 0] * width, projection[1, 1] * height)
        for others in around:
            distances = np.vecdot(now.points.reshape(-1, 3)[others] - points, normals)
            cosines = np.vecdot(now.normals.reshape(-1, 3)[others], normals)
            seen &= (abs(distances) < OFF_PLANE * pixel_widths) & (cosines > LEAST_COSINE)
        self._pixels, self._around, self._total = pixels[seen], around[:, seen], width * height

    def change(self, before: Floats, now: Floats) -> Floats:
        """(lights, n), from two (lights, height, width) images: how far each point's value has surely moved.

        The point lies between four pixels, so any value within their range may be its own.
        """
        values, later = self._at_points(before), now.reshape(-1, self._total)[:, self._around]
        return np.asarray(abs(values - values.clip(later.min(axis=1), later.max(axis=1))))

    def held_change(self, before: Floats, held: Floats) -> Floats:
        """The same, but exact. `held` shows the later shadows from the earlier camera."""
        return np.asarray(abs(self._at_points(held) - self._at_points(before)))

    def flicker(self, change: Floats, true_change: Floats) -> float:
        """The mean over all pixels. Each takes the worst of its lights, and NaN is not judged."""
        return float(np.fmax.reduce(change - true_change, axis=0, initial=0).sum(dtype=float) / self._total)

    def _at_points(self, images: Floats) -> Floats:
        return images.reshape(-1, self._total)[:, self._pixels]
