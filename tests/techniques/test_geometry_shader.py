"""Volumes from a geometry shader are exact on any mesh. By the textbook's rule, only on sound ones."""

import numpy as np
import pytest
from trimesh import creation

import volumes as sv
from tests.support.casters import MESHES
from tests.support.meshes import raw
from tests.support.oracle import assert_exact, truth_for, wrong_shares
from tests.support.soft import CAMERA, box
from tests.support.stages import floor, placed, staged_scenes, world_meshes
from volumes.gallery.lessons import LESSONS
from volumes.geometry.mesh.adjacency import with_adjacency

EXACT, TEXTBOOK = sv.GeometryShaderStencil(), sv.GeometryShaderStencil(rule="textbook")


@pytest.mark.parametrize("name", MESHES)
def test_exact_on_any_mesh(smaller, name):
    """Each mesh takes two of the five stages, in turn."""
    index = list(MESHES).index(name)
    stages = list(staged_scenes(MESHES[name], np.random.default_rng(index)))
    for stage, scene, parts, _ in stages[index % 3], stages[3 + index % 2]:
        truth = truth_for(parts, scene.lights[0], scene.camera, smaller.size)
        assert_exact(smaller.visibility(scene, EXACT)[0], truth, stage)


def test_the_textbook_rule_is_exact_only_on_a_sound_mesh(renderer):
    ring = creation.torus(1, 0.35, 12, 8)
    flipped = raw(ring.vertices, [*ring.faces[::2], *ring.faces[1::2, ::-1]])
    wrong = []
    for mesh in ring, flipped:
        _, scene, parts, _ = next(staged_scenes(mesh, np.random.default_rng(0)))
        truth = truth_for(parts, scene.lights[0], scene.camera, renderer.size)
        wrong.append(wrong_shares(renderer.visibility(scene, TEXTBOOK)[0], truth)[0])
    assert wrong[0] < 1e-3 and wrong[1] > 1e-2


@pytest.mark.parametrize("light", [sv.PointLight((0.5, 4, 0.5)), sv.DirectionalLight((1, -1, 0))])
@pytest.mark.parametrize("camera", [CAMERA, sv.Camera((3, 4, 5), (0, 0, 0), height=6)])
def test_touching_and_mirrored_instances_follow_their_moves(smaller, light, camera):
    boxes = sv.Object(box((0, 0.5, 0)))
    scene = sv.Scene([boxes, sv.Object(floor())], [light], camera)
    for x in 1, -1:
        boxes.transform = [placed(), placed((x, 0, 0), (-1, 1, 1)), placed((0, 1, 0))]
        truth = smaller.visibility(scene, sv.RayTraced())[0]
        if camera.height is None:  # the oracle also knows the faces that the light only grazes
            truth = truth_for(world_meshes(scene), light, camera, smaller.size)
        assert_exact(smaller.visibility(scene, EXACT)[0], truth)


def test_a_skinned_caster_casts_its_pose(renderer):
    scene = LESSONS["blobs"].build().scene
    for time in 0, 3:
        assert_exact(*(renderer.visibility(scene, each, time)[0] for each in (EXACT, sv.RayTraced())))


def test_a_moving_light_uploads_nothing(renderer):
    light = sv.PointLight((0, 4, 0))
    scene = sv.Scene([sv.Object(box((0, 1, 0))), sv.Object(floor())], [light], CAMERA)
    renderer.draw(scene, EXACT)
    assert renderer.stats.uploaded_bytes > 0
    light.position = (1, 4, 0)
    renderer.draw(scene, EXACT)
    assert renderer.stats.uploaded_bytes == 0


def test_three_faces_at_an_edge_make_one_pair_and_one_left_over():
    sixes = with_adjacency(np.array([(0, 1, 2), (1, 0, 3), (0, 1, 4)]))
    assert sixes.tolist() == [[0, 3, 1, 0, 2, 1], [1, 2, 0, 1, 3, 0], [0, 4, 1, 0, 4, 1]]
