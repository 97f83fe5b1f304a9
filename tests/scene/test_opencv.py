"""`Camera.from_opencv` as plain data, against OpenCV's formula."""

import pickle

import numpy as np
import pytest

import volumes as sv
from tests.support.pinhole import pinhole
from volumes.scene.camera import standpoint

SIZE = 64, 48
LENS = pinhole((3, 4, 6), (0, 1, 0), (70, 55), (-9.3, 31.7), SIZE, roll=0.4)
K, POSE = LENS.intrinsics, LENS.pose


def assert_rays(camera, lens=LENS, error=1e-9):
    (starts, steps), (eye, true_steps) = camera.rays(lens.size), lens.rays()
    assert abs(steps.reshape(-1, 3) - true_steps).max() < error
    assert abs(starts.reshape(-1, 3) - eye - lens.near * true_steps).max() < 10 * error


def test_each_ray_goes_through_its_pixel():
    assert_rays(LENS.camera)
    assert_rays(pickle.loads(pickle.dumps(LENS.camera)))
    behind = pinhole((3, 4, 6), (9, 9, 9), (70, 70), (31.5, 23.5), SIZE, near=2)
    assert_rays(behind.camera, behind)


@pytest.mark.parametrize(
    ("size", "border"), [((32, 24), 0), ((128, 96), 0), ((128, 140), (0, 22)), ((50, 24), (9, 0))]
)
def test_another_size_shows_the_same_picture_scaled_and_centred(size, border):
    scale = min(np.divide(size, SIZE))
    points = np.add(*LENS.camera.rays(size)).reshape(-1, 3)
    pixels = np.indices(size[::-1]).reshape(2, -1)[::-1].T
    assert (LENS.pixels(points) + 0.5) * scale - 0.5 + border == pytest.approx(pixels)


@pytest.mark.parametrize(
    ("intrinsics", "pose", "error"),
    [
        (K.tolist(), POSE[:3].tolist(), 1e-9),
        (K.astype(np.float32), POSE.astype(np.float32), 1e-6),
        (K, POSE.round(3), 2e-3),
        (0.01 * (K + 1e-3 * np.eye(3, k=1) * (0, 1, 0)), POSE, 1e-9),  # as a 3x4 matrix comes apart
    ],
)
def test_matrices_as_people_have_them(intrinsics, pose, error):
    assert_rays(sv.Camera.from_opencv(intrinsics, pose, np.array(SIZE)), error=error)


def test_the_viewer_stands_in_the_middle_of_the_near_rectangle():
    assert standpoint(LENS.camera) == pytest.approx(LENS.camera.rays(SIZE)[0].mean(axis=(0, 1)))


def test_a_rounded_rotation_does_not_move_an_eye_that_is_far_from_the_origin():
    eye, rotation = np.array([4e5, 30, 5e6]), POSE[:3, :3].round(4)
    assert abs(sv.Camera.from_opencv(K, np.c_[rotation, -rotation @ eye], SIZE).eye - eye).max() < 1e-6


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"intrinsics": K.T}, "transposed"),
        ({"intrinsics": K.ravel()}, r"intrinsics must have shape \(3, 3\)"),
        ({"intrinsics": K * (1, -1, 1)}, "focal lengths above 0"),
        ({"intrinsics": K * [[1e-3], [1e-3], [1]]}, "in pixels"),
        ({"intrinsics": K + np.eye(3, k=1)}, "skew of 1"),
        ({"intrinsics": K * np.nan}, "finite"),
        ({"world_to_camera": POSE.T}, "transpose"),
        ({"world_to_camera": POSE[:3, :3]}, r"\(4, 4\) or \(3, 4\)"),
        ({"world_to_camera": POSE * (2, 2, 2, 1)}, "stretches by 2"),
        ({"world_to_camera": K @ POSE[:3]}, "only rotate and move"),
        ({"world_to_camera": np.diag([1, -1, 1, 1]) @ POSE}, "mirrored"),
        ({"size": (48, 64, 3)}, "size"),
        ({"near": "close"}, "near"),
    ],
)
def test_mistakes_are_named(changes, cause):
    with pytest.raises(sv.InputError, match=cause):
        sv.Camera.from_opencv(**{"intrinsics": K, "world_to_camera": POSE, "size": SIZE} | changes)
