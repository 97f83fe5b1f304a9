"""The reference against an independent ray tracer, and the optimised `Stencil` against the reference."""

import numpy as np
import pytest

import volumes as sv
from tests.support import oracle
from tests.support.meshes import awkward_meshes
from tests.support.stages import SIZE, random_scene, staged_scenes
from volumes.techniques.stencil.reference import shadow_volume

MESHES = awkward_meshes(np.random.default_rng(0))


def lamp_scene(name="torus"):
    return next(staged_scenes(MESHES[name], np.random.default_rng(0)))[1]


@pytest.mark.parametrize("name", ["box", "bowl", "mixed-winding", "double-sided", "degenerate"])
def test_it_is_exact_on_broken_meshes(renderer, name):
    for view, scene, parts, _ in staged_scenes(MESHES[name], np.random.default_rng(1)):
        truth = oracle.truth_for(parts, scene.lights[0], scene.camera, SIZE)
        oracle.assert_exact(renderer.visibility(scene, sv.ReferenceStencil())[0], truth, view)


@pytest.mark.parametrize("seed", range(12))
def test_stencil_draws_the_same_picture(smaller, seed):
    scene = random_scene(np.random.default_rng(seed))
    plain, fast = (smaller.render(scene, t).astype(int) for t in (sv.ReferenceStencil(), sv.Stencil()))
    assert (abs(plain - fast).max(axis=2) > 2).mean() < 1e-3


def test_build_makes_the_volumes(renderer):
    def finite(vertices, faces, light):
        volume = sv.Caster(vertices, faces).volume(sv.PointLight(light[:3]), length=1)
        return volume.vertices, volume.faces

    scene = lamp_scene()
    short = renderer.visibility(scene, sv.ReferenceStencil(build=finite))[0]
    oracle.assert_exact(short, renderer.visibility(scene, sv.Stencil(length=1))[0])
    assert oracle.wrong_shares(short, renderer.visibility(scene, sv.Stencil())[0])[0] > 0.01


def test_a_build_that_changes_its_arguments_harms_nothing(renderer):
    def careless(vertices, faces, light):
        built = shadow_volume(vertices, faces, light)
        vertices[:], faces[:], light[:] = 0, 0, 0
        return built

    scene = lamp_scene()
    got = [renderer.visibility(scene, sv.ReferenceStencil(build)) for build in (careless, None)]
    np.testing.assert_array_equal(*got)


@pytest.mark.parametrize(
    ("built", "cause"),
    [
        (None, "must return"),
        ((np.zeros((3, 3)), [(0, 1, 2)]), r"shape \(n, 4\)"),
        ((np.ones((3, 4)), [(0, 1, 3)]), "vertex 3"),
        ((np.full((3, 4), np.nan), [(0, 1, 2)]), "finite"),
    ],
)
def test_a_wrong_build_is_named(renderer, built, cause):
    with pytest.raises(sv.InputError, match=cause):
        renderer.draw(lamp_scene(), sv.ReferenceStencil(lambda *given: built))
