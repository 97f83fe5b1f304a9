import numpy as np
import pytest

import volumes as sv
from tests.support.lessons import EXACT, seen, set_to, wrong
from volumes.gallery.kit.robot import robot, walk
from volumes.gallery.lessons import LESSONS
from volumes.gallery.stencil.crowd import crowd
from volumes.geometry.mesh.skinning import Skinner
from volumes.view.opening import open_view


def test_the_robot_is_a_closed_mesh_of_5000_triangles_that_bends():
    one = robot()
    assert len(one.mesh.faces) == 5000
    assert one.mesh.is_watertight and one.mesh.is_winding_consistent and one.mesh.volume > 0
    assert one.rig.weights.sum(axis=1) == pytest.approx(1)
    assert (one.rig.weights.min(axis=1) > 0.4).any(), "some vertices follow two joints"


def test_the_walk_keeps_a_foot_on_the_ground_and_is_the_same_in_a_batch():
    one, cycles = robot(), np.linspace(0, 1, 17)
    poses = walk(cycles)
    assert poses[5] == pytest.approx(walk(cycles[5]))
    posed = Skinner(one.mesh.vertices, one.rig.joints, one.rig.weights).pose(poses)
    assert abs(posed.bounds[:, 0, 1]).max() < 0.02


def test_a_hundred_robots_have_a_pose_each():
    robots = open_view(LESSONS["crowd"], at_fault=True).scene.objects[0]
    assert len(robots.transform) == len(np.unique(robots.joint_matrices, axis=0)) == 100


@pytest.mark.parametrize("time", [0, 17.3])
def test_robots_keep_clear_of_each_other(time):
    scene = crowd(LESSONS["crowd"].control.span[1])
    scene.pose(time)
    places = scene.objects[0].transform[:, :3, 3]
    gaps = np.linalg.norm(places[:, None] - places, axis=2)
    assert gaps[np.triu_indices(len(places), 1)].min() > 1.2


def test_the_crowd_is_exact_and_its_work_follows_its_size(renderer):
    edges = []
    for size in (4, 24):
        setup = set_to("crowd", size)
        got = seen(renderer, setup, 3)
        edges.append(renderer.stats.silhouette_edges)
        assert wrong(got, renderer.visibility(setup.scene, sv.RayTraced(), 3)) < EXACT
    assert edges[1] / edges[0] == pytest.approx(6, rel=0.2)
