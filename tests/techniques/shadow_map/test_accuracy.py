"""Default maps against ray tracing."""

import numpy as np
import pytest
from trimesh import creation

import volumes as sv
from tests.support.maps import BOX, SUN, assert_close, assert_matches_rays, avenue, yard
from tests.support.meshes import awkward_meshes
from tests.support.oracle import truth_for
from tests.support.stages import floor, placed, staged_scenes, world_meshes

MESHES = awkward_meshes(np.random.default_rng(0))
each_light = pytest.mark.parametrize("kind", ["sun", "lamp"])


def light_of(kind):
    return sv.DirectionalLight(SUN) if kind == "sun" else sv.PointLight((-2, 4, -2))


@pytest.mark.parametrize("name", ["box", "bowl", "holed", "mixed-winding", "fins", "double-sided"])
def test_awkward_meshes_on_every_stage(smaller, name):
    for view, scene, parts, _ in staged_scenes(MESHES[name], np.random.default_rng(len(name))):
        truth = truth_for(parts, scene.lights[0], scene.camera, smaller.size)
        assert_close(smaller.visibility(scene, sv.ShadowMap())[0], truth, view)


@each_light
@pytest.mark.parametrize("scale, shift", [(1e-4, 0), (1e5, 0), (1, 1e7)])
def test_any_scale_and_place(smaller, kind, scale, shift):
    scene = yard(light_of(kind))
    truth = truth_for(world_meshes(scene), scene.lights[0], scene.camera, smaller.size)
    for thing in scene.objects:
        thing.transform = placed([shift] * 3, scale) @ thing.transform
    if kind == "lamp":
        scene.lights[0].position = scene.lights[0].position * scale + shift
    camera = scene.camera
    scene.camera = sv.Camera(camera.eye * scale + shift, camera.target * scale + shift, near=0.1 * scale)
    assert_close(smaller.visibility(scene, sv.ShadowMap())[0], truth)


@each_light
@pytest.mark.parametrize("slab", [False, True])
def test_ground_that_goes_on_for_ever(renderer, kind, slab):
    scene = yard(light_of(kind), half=2000)
    if slab:
        scene.objects[0] = sv.Object(BOX, placed((0, -0.5, 0), (4000, 1, 4000)))
    assert_matches_rays(renderer, scene)


def test_the_inside_of_a_box_is_not_taken_for_ground(renderer):
    room, pebble = sv.Object(BOX, placed(scale=20)), sv.Object(BOX, placed(scale=0.1))
    scene = sv.Scene([room, pebble], [sv.DirectionalLight(SUN)], sv.Camera((0, 5, 8), (0, -10, 0)))
    assert renderer.visibility(scene, sv.ShadowMap()).mean() < 2e-3


@pytest.mark.parametrize("options", [{}, {"splits": (10, 50, 800)}, {"stable": False}, {"blend": 0.3}])
def test_a_landscape(renderer, options):
    assert_matches_rays(renderer, avenue(), sv.ShadowMap(**options))


def test_a_blocker_very_near_the_lamp(renderer):
    speck = sv.Object(creation.icosphere(1, 2e-4), placed((0, 4 - 1e-3, 0)))
    scene = sv.Scene([sv.Object(floor()), speck], [sv.PointLight((0, 4, 0))], sv.Camera((0, 3, 3), (0, 0, 0)))
    assert_matches_rays(renderer, scene)


def test_a_distant_lamp(renderer):
    assert_matches_rays(renderer, yard(sv.PointLight(-1000 * np.array(SUN))))


@pytest.mark.parametrize("light", [sv.DirectionalLight((0, -1, -1)), sv.PointLight((0, 60, 60))])
def test_a_caster_behind_the_camera(renderer, light):
    things = [sv.Object(floor()), sv.Object(BOX, placed((0, 30, 30)))]
    assert_matches_rays(renderer, sv.Scene(things, [light], sv.Camera((0, 3, 4), (0, 0, 0))))


@each_light
@pytest.mark.parametrize("options", [{}, {"stable": False, "cascades": 4}])
@pytest.mark.parametrize("eye", [(100, 400, 600), (0, 20, 0)])
def test_an_orthographic_camera(smaller, kind, options, eye):
    scene = yard(light_of(kind))
    scene.camera = sv.Camera(eye, (0, 0, 0), height=6)
    truth = smaller.visibility(scene, sv.RayTraced())[0]
    assert (truth == 0).mean() > 0.02
    assert_close(smaller.visibility(scene, sv.ShadowMap(**options))[0], truth)


def test_a_crowd_of_instances(renderer):
    places = np.random.default_rng(1).uniform((-20, 0.3, -20), (20, 1, 20), (300, 3))
    things = [sv.Object(floor(22)), sv.Object(BOX, [placed(place, 0.6) for place in places])]
    for light in sv.DirectionalLight(SUN), sv.PointLight((1, 4, -2)):
        assert_matches_rays(renderer, sv.Scene(things, [light], sv.Camera((0, 5, 6), (0, 0, 0))))


def test_lights_that_take_turns_with_one_set_of_maps(smaller, monkeypatch):
    monkeypatch.setattr("volumes.techniques.shadow_map.depth_maps.KEPT_TEXELS", 0)
    scene = yard(sv.DirectionalLight(SUN))
    scene.lights.append(sv.DirectionalLight((-1, -1, -0.5)))
    got, truth = (smaller.visibility(scene, technique) for technique in (sv.ShadowMap(), sv.RayTraced()))
    for index in range(2):
        assert_close(got[index], truth[index])


@each_light
@pytest.mark.parametrize("stable", [True, False])
@pytest.mark.filterwarnings("error")
def test_scenes_with_nothing_to_fit(smaller, kind, stable):
    technique = sv.ShadowMap(stable=stable)
    away = yard(light_of(kind))
    away.camera = sv.Camera((0, 5, 0), (0, 9, 1))
    assert np.isnan(smaller.visibility(away, technique)).all()

    ground = sv.Object(floor(), casts=False)
    for scale in 0, 1:  # a point, and a card that is edge-on to the light
        card = sv.Object(floor(1), placed((0, 1, 0), (0, scale, scale)))
        overhead = sv.DirectionalLight((0, -1, 0)) if kind == "sun" else sv.PointLight((0, 5, 0))
        scene = sv.Scene([ground, card], [overhead], sv.Camera((0, 5, 3), (0, 0, 0)))
        assert np.nanmin(smaller.visibility(scene, technique)) == 1
