import numpy as np
import pytest

import volumes as sv
from tests.support.casters import MESHES
from volumes.geometry.mesh.skinning import Skinner

TORUS = MESHES["torus"]
COUNT = len(TORUS.vertices)


def rig(rng):
    weights = rng.random((COUNT, 4)) * (rng.random((COUNT, 4)) < 0.7) + (0.1, 0, 0, 0)
    return rng.integers(0, 5, (COUNT, 4)), weights, rng.normal(0, 0.1, (2, COUNT, 3))


def test_poses_match_the_formula():
    rng = np.random.default_rng(0)
    joints, weights, morphs = rig(rng)
    matrices, blend = rng.normal(size=(45, 5, 4, 4)), rng.random((45, 2))  # enough to share among threads
    skinner = Skinner(TORUS.vertices, joints, weights, morphs)
    posed = skinner.pose(matrices, blend)

    morphed = TORUS.vertices + np.einsum("pt,tvk->pvk", blend, morphs)
    blended = np.einsum("vj,pvjab->pvab", weights / weights.sum(1, keepdims=True), matrices[:, joints])
    expected = np.vecdot(blended[..., :3, :3], morphed[:, :, None]) + blended[..., :3, 3]
    assert np.allclose(posed.vertices, expected, atol=1e-5)
    assert np.array_equal(posed.bounds[:, 0], posed.vertices[..., :3].min(axis=1))
    assert np.array_equal(posed.bounds[:, 1], posed.vertices[..., :3].max(axis=1))
    assert np.array_equal(skinner.pose(matrices[3], blend).vertices[3], posed.vertices[3])
    assert np.array_equal(skinner.pose(matrices, blend[3]).vertices[3], posed.vertices[3])
    assert np.allclose(skinner.pose().vertices[0, :, :3], TORUS.vertices)


def test_a_seam_is_welded_only_where_it_moves_as_one():
    rng = np.random.default_rng(1)
    joints, weights, morphs = rig(rng)
    corners, faces = TORUS.faces.ravel(), np.arange(TORUS.faces.size).reshape(-1, 3)
    order = rng.permuted(np.tile(np.arange(4), (len(corners), 1)), axis=1)
    joints, weights = (np.take_along_axis(column[corners], order, 1) for column in (joints, weights))
    joints = np.where(weights > 0, joints, rng.integers(0, 99, joints.shape))
    vertices, morphs = TORUS.vertices[corners], morphs[:, corners]
    skinner, motion = Skinner(vertices, joints, weights, morphs), (rng.normal(size=(5, 4, 4)), rng.random(2))
    apart = skinner.pose(*motion).vertices
    whole = skinner.weld(faces)
    assert whole.vertex_count == COUNT and whole.closed
    assert np.array_equal(skinner.pose(*motion).vertices[:, whole.welded_index], apart)

    joints[0] += 1
    morphs[0, 1] += 1
    assert Skinner(vertices, joints, weights, morphs).weld(faces).vertex_count == COUNT + 2


def test_a_vertex_with_no_weight_stays():
    skinner = Skinner(np.eye(3), np.zeros((3, 1), int), np.array([[1.0], [0], [1]]), None)
    assert np.array_equal(skinner.pose(2 * np.eye(4)[None]).vertices[0, :, :3], np.diag([2, 1, 2]))


def test_a_pose_that_does_not_fit_is_refused():
    joints, weights, morphs = rig(np.random.default_rng(2))
    skinner = Skinner(TORUS.vertices, joints, weights, morphs)
    for matrices, blend, cause in [
        (np.zeros((4, 4, 4)), None, "uses 5 joints"),
        (None, np.zeros(3), "morph_weights"),
        (np.zeros((2, 5, 4, 4)), np.zeros((3, 2)), "2 poses"),
    ]:
        with pytest.raises(sv.InputError, match=cause):
            skinner.pose(matrices, blend)
    for bad in (joints[1:], weights[1:], None), (joints - 1, weights, None), (None, None, morphs[:, 1:]):
        with pytest.raises(sv.InputError):
            Skinner(TORUS.vertices, *bad)
