"""Checking OpenCV's two matrices, and taking them apart for `Camera.from_opencv`."""

import numpy as np

from volumes.arguments import affine, finite_array
from volumes.arrays import Floats, MatrixLike
from volumes.errors import InputError

_MOST_SKEW = 0.05  # pixels, at the top or bottom of the picture. Taking a 3x4 matrix apart leaves a little.
_MOST_STRETCH = 2e-3  # a rotation that was rounded to three decimals has less


def pinhole(intrinsics: MatrixLike, height: int) -> tuple[list[float], list[float]]:
    """The focal lengths and the principal point, in pixels, for a picture of this `height`."""
    matrix = finite_array(intrinsics, "intrinsics", (3, 3))
    if not matrix[2, 2] or abs(np.tril(matrix, -1)).max() > 1e-4 * abs(matrix[2, 2]):
        raise InputError("intrinsics must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]]: is it transposed?")
    (fx, skew, cx), (_, fy, cy), _ = (matrix / matrix[2, 2]).tolist()
    if min(fx, fy) <= 0:
        raise InputError(f"intrinsics must have focal lengths above 0, not {fx:g} and {fy:g}")
    if abs(skew) * max(cy, height - cy) / fy > _MOST_SKEW:
        raise InputError(f"intrinsics has a skew of {skew:g}, which is not supported: set [0, 1] to 0")
    return [fx, fy], [cx, cy]


def pose(world_to_camera: MatrixLike) -> tuple[Floats, Floats]:
    """The eye, and a rotation whose rows are right, down and ahead."""
    matrix = finite_array(world_to_camera, "world_to_camera", (4, 4), (3, 4))
    if len(matrix) == 4:
        affine(matrix, "world_to_camera")
    rotation, translation = matrix[:3, :3], matrix[:3, 3]
    left, stretches, right = np.linalg.svd(rotation)
    if abs(stretches - 1).max() > _MOST_STRETCH:
        raise InputError(
            "world_to_camera must only rotate and move, "
            f"but it stretches by {stretches.min():.4g} to {stretches.max():.4g}"
        )
    if np.linalg.det(rotation) < 0:
        raise InputError("world_to_camera is mirrored: its x must be right, its y down and its z ahead")
    # Without the stretches, it is the nearest true rotation. The eye comes from the matrix as it was given,
    # or else rounding would move an eye that is far from the origin.
    return np.linalg.solve(rotation, -translation), left @ right
