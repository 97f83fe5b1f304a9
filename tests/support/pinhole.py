"""OpenCV's pinhole camera, written from its formula: s (u, v, 1) = K (R X + t)."""

from typing import NamedTuple

import numpy as np

import volumes as sv
from tests.support import oracle, rays


class Pinhole(NamedTuple):
    intrinsics: np.ndarray
    pose: np.ndarray
    size: tuple[int, int]
    near: float = 0.1

    @property
    def camera(self):
        return sv.Camera.from_opencv(self.intrinsics, self.pose, self.size, near=self.near)

    def pixels(self, points):
        """(n, 2): u to the right and v down. The centre of the top left pixel is (0, 0)."""
        seen = (points @ self.pose[:3, :3].T + self.pose[:3, 3]) @ self.intrinsics.T
        return seen[:, :2] / seen[:, 2:]

    def rays(self):
        """The eye, and (pixels, 3) steps for a unit of depth."""
        v, u = np.indices(self.size[::-1]).reshape(2, -1)
        steps = np.linalg.solve(self.intrinsics @ self.pose[:3, :3], [u, v, np.ones(len(u))]).T
        return np.linalg.inv(self.pose)[:3, 3], steps

    def surfaces(self, triangles):
        """For each pixel: the depth, the point and its normal, all NaN where nothing is seen."""
        eye, steps = self.rays()
        t, faces = rays.first_met(triangles, eye + self.near * steps, steps)
        depths = np.where(np.isfinite(t), t + self.near, np.nan)
        a, b, c = triangles[faces].swapaxes(0, 1)
        normals = oracle.unit(np.cross(b - a, c - a))
        return depths, eye + depths[:, None] * steps, normals * -np.sign(np.vecdot(normals, steps))[:, None]

    def visibility(self, triangles, light):
        """As `oracle.visibility`."""
        _, points, normals = self.surfaces(triangles)
        cosines = np.vecdot(normals, oracle.unit(light[:3] - light[3] * points))
        lit = (cosines > 0) & ~rays.blocked(triangles, points + 1e-6 * normals, light)
        image = np.where(abs(cosines) < 0.02, oracle.GRAZING, lit + 0 * cosines)
        return image.reshape(self.size[::-1])


def pinhole(eye, subject, focal, principal, size, roll=0.0, near=0.1):
    """It is turned so that the `subject` is in the middle of the picture, wherever the principal point is."""
    intrinsics = np.array([(focal[0], 0, principal[0]), (0, focal[1], principal[1]), (0, 0, 1)], float)
    middle = np.linalg.solve(intrinsics, (*(np.array(size) - 1) / 2, 1))
    pose = np.eye(4)
    pose[:3, :3] = _frame(middle, (np.sin(roll), np.cos(roll), 0)).T @ _frame(
        np.subtract(subject, eye), (0, -1, 0)
    )
    pose[:3, 3] = -pose[:3, :3] @ eye
    return Pinhole(intrinsics, pose, size, near)


def _frame(ahead, down):
    right = oracle.unit(np.cross(down, ahead))
    return np.array([right, np.cross(oracle.unit(ahead), right), oracle.unit(ahead)])
