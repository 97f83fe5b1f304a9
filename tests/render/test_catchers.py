"""A shadow catcher shows the background times the share of the light that reaches it."""

import numpy as np
import pytest
from trimesh import creation

import volumes as sv
from tests.support import oracle
from tests.support.stages import floor, half_roofed, placed, ramp_panel, world_meshes
from volumes.frame.optimisations import ALL
from volumes.scene.materials import to_linear
from volumes.techniques.registry import TECHNIQUES

SIZE = 96, 64
BACKDROP = np.array([0.8, 0.5, 0.3])
NOON = sv.DirectionalLight((0, -1, 0), intensity=0.6)  # with the usual ambient light, a shadow leaves 1/4


@pytest.fixture(scope="module")
def small():
    with sv.Renderer(SIZE, headless=True) as renderer:
        yield renderer


def share_shown(renderer, scene, technique="stencil"):
    scene.objects[0].catcher, scene.background = True, sv.Background(BACKDROP)
    return to_linear(renderer.render(scene, technique) / 255) / BACKDROP


def still_life(*lights):
    ball = sv.Object(creation.icosphere(2, 0.7), placed((0, 1, 0)))
    ground = sv.Object(floor(3), casts=False, material=sv.Material((1, 1, 1)))
    return sv.Scene([ground, ball], lights, sv.Camera((1, 3, 5), (0, 0.3, 0)))


def test_it_is_dark_exactly_where_rays_are_blocked(small):
    scene = still_life(sv.PointLight((-2, 5, 1)))
    truth = oracle.truth_for(world_meshes(scene), scene.lights[0], scene.camera, SIZE)
    on_ball = ~np.isnan(oracle.truth_for(world_meshes(scene)[1:], scene.lights[0], scene.camera, SIZE))
    shown = share_shown(small, scene)[~on_ball]
    dark = truth[~on_ball] == 0
    assert dark.sum() > 100 and ((shown[:, 0] < 0.5) != dark).sum() <= 3
    assert (abs(shown[~dark] - 1).max(axis=1) > 0.02).sum() <= 3


@pytest.mark.parametrize("name", TECHNIQUES)
def test_every_technique_shades_it_as_it_would_a_white_floor(small, name):
    sun = sv.DirectionalLight((1, -2, 0.3), intensity=0.4, source_angle=12)
    scene = still_life(sun, sv.PointLight((2, 5, 1), intensity=0.3))
    scene.objects[1].visible = False
    with_shadows, without = (to_linear(small.render(scene, each) / 255) for each in (name, "none"))
    assert name == "none" or (with_shadows < 0.8 * without).any()
    assert abs(share_shown(small, scene, name) - with_shadows / without).max() <= 0.04


@pytest.mark.parametrize(
    ("samples", "ambient", "disable"), [(1, 0.2, ()), (4, 0, ()), (1, 0, ALL), (4, 0.2, ALL)]
)
def test_with_no_shadow_it_cannot_be_seen(samples, ambient, disable):
    lights = [
        sv.SpotLight((0, 4, 0), (0, -1, 0), 20, color=(1, 0, 0), intensity=30),
        sv.PointLight((2, 1, 0), radius=2, ambient=0.3),
        sv.DirectionalLight((0, 1, 0)),
    ]
    paint = sv.Material(metallic=1, emissive=(1, 0, 0), translucent=True, alpha=0.5)
    rock = creation.icosphere(2, 1.5)
    rock.visual.vertex_colors = np.random.default_rng(0).integers(0, 2, (len(rock.vertices), 3)) * 255
    things = [sv.Object(mesh, casts=False, catcher=True, material=paint) for mesh in (floor(3), rock)]
    scene = sv.Scene(things, lights, sv.Camera((1, 3, 5), (0, 0, 0)))
    scene.background, scene.environment = (
        sv.Background([(0, 0, 1), (1, 0.5, 0)]),
        sv.EnvironmentLight([ambient] * 3),
    )
    with sv.Renderer(SIZE, samples=samples, headless=True, disable=disable) as renderer:
        assert not renderer.render(scene, alpha=True)[..., 3].any()
        caught, scene.objects = renderer.render(scene).astype(int), []
        assert abs(caught - renderer.render(scene)).max() <= 1


def test_a_penumbra_is_the_ramp_that_geometry_gives(small):
    scene = half_roofed(ramp_panel())
    scene.environment = sv.EnvironmentLight((0, 0, 0))
    x = (np.arange(SIZE[0]) + 0.5 - SIZE[0] / 2) * 4 / SIZE[1]
    assert share_shown(small, scene, "soft")[32, :, 0] == pytest.approx(((x + 1) / 2).clip(0, 1), abs=0.03)


@pytest.mark.parametrize("technique", ["stencil", "per-triangle", "soft", "raytraced"])
def test_stained_glass_tints_it(small, technique):
    tint = np.array([0.9, 0.4, 0.1])
    shown = share_shown(small, half_roofed(NOON, sv.Material(transmission=tint)), technique)
    assert shown[32, 10] == pytest.approx(0.25 + 0.75 * tint, abs=0.015)
    assert shown[32, 80] == pytest.approx(1, abs=0.015)


@pytest.mark.parametrize("color", [(1, 0.8, 0.6), (1.5, 0.9, 0), (2.4, 0, 0)])
def test_a_lone_light_casts_grey_whatever_its_colour_and_the_sky(small, color):
    scene = half_roofed(sv.DirectionalLight((0, -1, 0), color=color))
    scene.environment = sv.EnvironmentLight((0.1, 0.2, 0.3))
    assert share_shown(small, scene)[32, 10] == pytest.approx(0.2, abs=0.01)


def test_a_lone_projector_casts_grey_and_lights_that_are_elsewhere_change_nothing(small):
    orange = sv.Texture(np.full((2, 2, 3), (255, 120, 30), np.uint8))
    scene = half_roofed(sv.Projector((0, 3, 0), (0, -1, 0), orange, fov=120))
    alone = share_shown(small, scene)
    assert alone[32, 30].max() < 0.6 and np.ptp(alone[32, 30]) < 0.01
    scene.lights += [sv.PointLight((3, 0.5, 0), radius=1, color=(1, 0, 0))]
    scene.lights += [sv.PointLight((0, 0.5, 0), objects=scene.objects[1:], color=(0, 0, 1))]
    assert share_shown(small, scene) == pytest.approx(alone, abs=0.01)


def test_errors_on_it_count_as_on_any_floor():
    scene = still_life(NOON)
    plain = sv.compare(scene, ["none"], size=SIZE, repeats=1).results[-1].wrong
    scene.objects[0].catcher = True
    assert sv.compare(scene, ["none"], size=SIZE, repeats=1).results[-1].wrong == plain > 0.01


def test_it_casts_as_an_opaque_thing_whatever_its_material():
    box = sv.Object(
        creation.box(), placed((0, 1, 0)), catcher=True, material=sv.Material(transmission=(1, 1, 1))
    )
    assert sv.shadow_on_plane(box, NOON).area == pytest.approx(1)
    assert sv.Scene([box], [NOON], still_life().camera).blocks(NOON, (0, 0, 0))


def test_the_shadow_of_one_coloured_light_has_the_colour_of_the_other(small):
    scene = half_roofed(sv.DirectionalLight((0, -1, 0), color=(0.6, 0.3, 0)))
    scene.lights.append(sv.DirectionalLight((0, -1, 0), color=(0, 0.3, 0.6), shadows=False))
    assert share_shown(small, scene)[32, 10] == pytest.approx([0.25, 0.625, 1], abs=0.015)


def test_it_hides_what_is_behind_it_but_not_what_lies_on_it(small):
    scene = half_roofed(NOON)
    red = sv.Material((1, 0, 0), unlit=True)
    scene.objects.append(sv.Object(creation.box(), placed((1, -1, 0)), material=red))
    assert share_shown(small, scene)[32, 64] == pytest.approx(1, abs=0.015)
    scene.objects.append(sv.Object(floor(), material=red, casts=False))
    assert (small.render(scene) == (255, 0, 0)).all()


def test_haze_dims_it_like_any_surface(small):
    scene = half_roofed(NOON)
    scene.haze = sv.Haze(0.1, (0, 0, 0))
    assert share_shown(small, scene)[32, [10, 80], 0] == pytest.approx(
        np.exp(-0.5) * np.array([0.25, 1]), abs=0.01
    )


def test_it_has_no_outline():
    scene = still_life(NOON)
    scene.objects[0].catcher = True
    assert sv.outline(scene, camera=scene.camera).equals(sv.outline(scene.objects[1], camera=scene.camera))
