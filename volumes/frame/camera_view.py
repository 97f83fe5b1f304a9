"""The camera as matrices and planes."""

import math
from copy import copy
from typing import Self

import numpy as np

from volumes.arrays import Float64s, Floats, Ints
from volumes.casting.frustum import Frustum
from volumes.compiling import kernel
from volumes.frame.table import SceneTable
from volumes.geometry.aabb import aabb_corners, aabb_of, distances_to
from volumes.geometry.clipping import side_planes
from volumes.geometry.transforms import transformed
from volumes.geometry.vectors import dot, point
from volumes.gl.rasteriser import clips_first
from volumes.scene.camera import Camera

# With 24 depth bits, a near plane at this share of the farthest depth resolves 1/8,000 of it there.
AMPLE_NEAR = 1e-3


class CameraView(Frustum):
    """`near` is the camera's, moved out through empty space for the sake of depth precision.

    `farthest` is the depth past which there is nothing to see. A perspective view has no far plane.
    """

    def __init__(self, camera: Camera, size: tuple[int, int], table: SceneTable | None = None) -> None:
        self.camera, self.size = camera, size
        self.eye, self.axes = camera.eye.copy(), camera.axes()
        self.orthographic = camera.height is not None
        # Homogeneous, like a light: an orthographic view looks from infinity.
        self.viewer = (*self.axes[2], 0) if self.orthographic else (0, 0, 0, 1)
        self.image_plane = plane = camera.image_plane(size)
        # On that plane: a pixel's longer side, and the way from the axis to the farthest corner.
        self.pixel_width = float((2 * plane.half / size).max())
        self._corner = math.hypot(*abs(plane.middle) + plane.half)
        self.screen: Ints = np.array([(0, 0), size])
        self.shift = 0.0, 0.0

        self.near, self.farthest = camera.near, 2 * camera.near
        if table is not None and table.visible.any():
            self._fit_depths(table)
            self.clips_first = clips_first(table.device)
        self.projection = self._projection()  # from the camera's axes
        self.to_clip = np.c_[self.projection[:, :3] @ self.axes, self.projection[:, 3]]  # from the world's

        # How large the nearest things that can fill the view are.
        self.scale = float(plane.half[1]) if self.orthographic else self.near
        # Uploaded positions are measured from a point close to the eye, which most moves leave where it is.
        self.anchor_reach = 2.0 ** math.ceil(math.log2(32 * self.scale))
        self.anchor = np.round(self.eye / self.anchor_reach) * self.anchor_reach + 0.0
        self.extent = self.farthest + self._corner
        self.near_sphere = (
            self.middle(self.near),
            math.hypot(*plane.half) * (1 if self.orthographic else self.near),
        )
        # The sides and the near plane, positive inside, for points measured from the eye.
        (z, w), inner = self.to_clip[2:], 1 - 1 / 16 / np.array(self.size)
        self.planes = np.vstack([side_planes(self.to_clip), w + z])
        self.inner_planes = np.vstack([side_planes(self.to_clip, *inner), (1 - 1e-6) * w + z])

    def shifted(self, shift: tuple[float, float]) -> Self:
        """The view whose pixel centres see what lies this many pixels right of ours, and up.

        They stay within our pixels, so all that was culled or cut for this view holds for that one.
        """
        view, slide = copy(self), np.eye(4)
        slide[:2, 3] = -2 * np.divide(shift, self.size)
        view.projection, view.to_clip, view.shift = slide @ self.projection, slide @ self.to_clip, shift
        return view

    def rays_through(self, columns: Ints | Floats, lines: Ints | Floats) -> tuple[Floats, Floats]:
        """For pixels from the lower left: where each one's ray has depth 0, and its step per unit depth."""
        places = (
            np.stack([columns, lines], axis=-1, dtype=np.float64) + 0.5 + self.shift
        ) * 2 / self.size - 1
        across = self.image_plane.points(places) @ self.axes[:2]
        if self.orthographic:
            return self.eye + across, 0 * across - self.axes[2]
        return self.eye + 0 * across, across - self.axes[2]

    def turned(self, triangles: Floats) -> Floats:
        """Into the camera's axes, for `projection`."""
        return np.concatenate([np.vecdot(triangles[..., None, :3], self.axes), triangles[..., 3:]], axis=2)

    def depths(self, points: Floats) -> Floats:
        depths: Floats = (self.eye - points) @ self.axes[2]
        return depths

    def depth_ranges(self, centres: Floats, axes: Floats) -> tuple[Floats, Floats]:
        """The least and greatest depth of each oriented box."""
        middles, halves = self.depths(centres), abs(axes @ self.axes[2]).sum(axis=1)
        return middles - halves, middles + halves

    def depths_stored_as(self, values: Floats) -> Float64s:
        """From values of the depth buffer. Where nothing was drawn, the depth is infinite."""
        values = np.asarray(values, float)
        if self.orthographic:
            return np.where(values < 1, self.near + values * (self.farthest - self.near), np.inf)
        return np.where(values < 0.5, self.near / np.maximum(1 - 2 * values, 1e-300), np.inf)

    def depth_step(self, depth: float) -> float:
        """The least difference that the depth buffer can tell at this depth."""
        return (self.farthest if self.orthographic else 2 * depth**2 / self.near) / 2**24

    @property
    def depth_rounding(self) -> float:
        """How far float32 may move a value of the depth buffer, which runs from 0 to 1."""
        stretch = (self.anchor_reach + self.extent) / (self.farthest - self.near) if self.orthographic else 0
        return 2.0**-23 * (1 + stretch)

    def middle(self, depth: float) -> Floats:
        """The point that the middle of the picture shows at `depth`."""
        return self._points(np.zeros(2), depth)

    def section(self, depth: float) -> Floats:
        """The four corners of what is seen at `depth`, in the world, anticlockwise from the lower left."""
        return self._points(np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]), depth)

    def scissor_rectangle(self, bounds: Floats) -> Ints:
        """The least and greatest (x, y) of the pixels that show whatever lies in an AABB."""
        return _rectangle(bounds - self.eye, self.to_clip, *self.size)

    def rectangle_around(self, points: Floats) -> Ints:
        """The same for the hull of some points. If it reaches the near plane, that is the whole screen."""
        x, y, z, w = self.to_clip[:, :3] @ (points - self.eye).T + self.to_clip[:, 3:]
        pixels = (np.array([x, y]) / w + 1) / 2 * np.array(self.size)[:, None]
        if not ((z + w > 0).all() and np.isfinite(pixels).all()):
            return self.screen
        return np.array([pixels.min(axis=1), pixels.max(axis=1) + 1]).clip(0, self.size).astype(np.int64)

    def _points(self, places: Floats, depth: float) -> Floats:
        across = self.image_plane.points(places) * (1 if self.orthographic else depth)
        points: Floats = self.eye + across @ self.axes[:2] - depth * self.axes[2]
        return points

    def _projection(self) -> Floats:
        matrix = self.image_plane.projection()
        if self.orthographic:
            span = self.farthest - self.near
            matrix[2, 2:] = -2 / span, -2 * self.near / span - 1
        else:
            # No far plane, after Everitt and Kilgard (2002). Here z is the same for all points, and z / w
            # runs from -1 at the near plane to 0 at infinity. Clipping a huge triangle cannot round such a z.
            matrix[2, 3] = -self.near
        return matrix

    def _fit_depths(self, table: SceneTable) -> None:
        placement, rows = table.placement, np.flatnonzero(table.visible)
        first, last = self.depth_ranges(placement.centres[rows], placement.axes[rows])
        self.farthest = max(float(last.max()), self.farthest)
        if self.orthographic:
            room = 0.01 * float(abs(table.bounds[rows] - self.eye).max())  # even if all is at one depth
            self.near = max(self.near, float(first.min()) - room)
            self.farthest += room
        elif AMPLE_NEAR * self.farthest > self.near:
            slant = 1.1 * math.hypot(1, self._corner)  # a ray is up to this much longer than its depth
            self.near = max(
                self.near, self._clearance(table, rows, AMPLE_NEAR * self.farthest * slant) / slant
            )

    def _clearance(self, table: SceneTable, rows: Ints, wanted: float) -> float:
        """How much of the `wanted` distance from the eye is surely empty."""
        distances = distances_to(self.eye, table.bounds[rows])
        for close in np.flatnonzero(distances < wanted):
            if (shape := table.shape(rows[close])).rig is None:
                transform = table.placement.transforms[rows[close]]
                chunks = aabb_of(transformed(transform, aabb_corners(shape.chunks.bounds)))
                distances[close] = distances_to(self.eye, chunks).min()
        return min(wanted, float(distances.min()))


@kernel
def _rectangle(box: Floats, to_clip: Floats, width: int, height: int) -> Ints:
    clip = np.empty((8, 4))
    for corner in range(8):
        place = box[corner & 1, 0], box[corner >> 1 & 1, 1], box[corner >> 2, 2]
        for k in range(4):
            clip[corner, k] = dot(point(to_clip, k), place) + to_clip[k, 3]
    rectangle = np.zeros((2, 2), np.int64)
    for k, size in enumerate((width, height)):
        low, high = np.inf, -np.inf
        for a in range(8):
            for b in range(8):
                # Take each corner past the near plane, and where its line to one behind meets that plane.
                ahead, behind = clip[a, 2] + clip[a, 3], clip[b, 2] + clip[b, 3]
                if ahead > 0:
                    share = ahead / (ahead - behind) if behind <= 0 else 0.0
                    w = clip[a, 3] + share * (clip[b, 3] - clip[a, 3])
                    pixel = ((clip[a, k] + share * (clip[b, k] - clip[a, k])) / w + 1) / 2 * size
                    low, high = min(low, pixel), max(high, pixel + 1)
        if low < high:
            rectangle[0, k], rectangle[1, k] = min(max(low, 0), size), min(max(high, 0), size)
    return rectangle
