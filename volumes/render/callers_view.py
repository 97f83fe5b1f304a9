"""Someone else's view and projection matrices, and the ones that we offer them."""

import math
from numbers import Real
from typing import Any

import numpy as np

from volumes.arguments import affine, finite_array
from volumes.arrays import Floats
from volumes.casting.frustum import Frustum
from volumes.errors import InputError
from volumes.scene.camera import Camera

_ORTHOGRAPHIC_DEPTH = 1000  # in heights of the view: 24 bits then resolve a small part of a pixel


def matrices_of(camera: Camera, size: tuple[int, int], far: float | None) -> tuple[Floats, Floats]:
    """The usual OpenGL view and projection, where z / w runs from -1 at `camera.near` to 1 at `far`."""
    near, view = camera.near, np.eye(4)
    if far is not None and not (isinstance(far, Real) and near < float(far) < math.inf):
        raise InputError(f"far must be a finite number above the camera's near, or None, not {far!r:.40}")
    view[:3, :3] = axes = camera.axes()
    view[:3, 3] = -axes @ camera.eye
    projection = camera.image_plane(size).projection()
    if camera.height is None:
        stretch = far / (far - near) if far else 1
        projection[2, 2:] = 1 - 2 * stretch, -2 * near * stretch
    else:
        far = far or near + 2 * math.dist(camera.eye, camera.target) + _ORTHOGRAPHIC_DEPTH * camera.height
        projection[2, 2:] = -2 / (far - near), -(far + near) / (far - near)
    return view, projection


def checked_matrix(matrix: Any, name: str) -> Floats:
    checked = finite_array(matrix, name, (4, 4))
    if not np.linalg.det(checked):
        raise InputError(f"{name} must be a matrix that has an inverse")
    return checked


class CallersView(Frustum):
    """`to_clip` takes points that are measured from the `eye`.

    In `reversed` depth, nearer surfaces have greater values. A perspective matrix shows whether it is, but
    for an orthographic one only the depth test can tell: `greater_wins`.
    """

    def __init__(self, view: Any, projection: Any, *, greater_wins: bool) -> None:
        view = checked_matrix(affine(view, "view"), "view")
        projection = checked_matrix(projection, "projection")
        self.eye = self.anchor = np.linalg.solve(view[:3, :3], -view[:3, 3])
        self.axes, to_camera = view[:3, :3], np.eye(4)
        to_camera[:3, :3] = self.axes
        self.to_clip: Floats = projection @ to_camera
        from_clip = np.linalg.inv(self.to_clip)

        self.orthographic = not projection[3, :3].any()
        # The eye is the point that lands on (0, 0, z, 0). That z is negative, unless depth is reversed.
        self.reversed = greater_wins if self.orthographic else bool(from_clip[3, 2] > 0)
        self.mirrored = bool(np.linalg.det(self.to_clip) > 0) != self.reversed
        sign = -1 if self.reversed else 1
        self.near_plane, self.far_plane = np.array([(0.0, 0, sign, 1), (0, 0, -sign, 1)])  # in clip space
        corners = np.array([(x, y, -sign, 1) for x in (-1, 1) for y in (-1, 1)]) @ from_clip.T
        self.scale = float(np.linalg.norm(corners[:, :3] / corners[:, 3:], axis=1).max())
        self.near_sphere, self.extent = (self.eye, self.scale), float(abs(from_clip[:3]).sum())
        self.anchor_reach = float(abs(self.eye).max())  # the caller may have drawn from the world's origin
        inner = 1 - 1e-5
        sides = [(1, 0, 0, inner), (-1, 0, 0, inner), (0, 1, 0, inner), (0, -1, 0, inner)]
        self.inner_planes = np.array([*sides, self.near_plane * (1, 1, 1, 1 - 1e-6)]) @ self.to_clip

    def turned(self, triangles: Floats) -> Floats:
        """Into clip space. Not by a matrix product, which might round a shared corner in two ways."""
        return np.asarray(sum(triangles[..., k, None] * self.to_clip[:, k] for k in range(4)))
