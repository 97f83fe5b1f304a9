"""glTF's reflection model, against the formulas of its appendix B and against sums over the sphere."""

import numpy as np
import pytest
from trimesh import creation

import volumes as sv
from tests.support.swatch import SIX_COLORS, at, colored_cube, facing, plain
from volumes.scene.materials import to_linear

COLOR = np.array([0.9, 0.5, 0.1])


def direction(from_normal, around=0):
    tilt, turn = np.radians([from_normal, around])
    return np.array([np.sin(tilt) * np.cos(turn), np.sin(tilt) * np.sin(turn), np.cos(tilt)])


def ggx(cosine, alpha):
    return alpha**2 / (np.pi * (cosine**2 * (alpha**2 - 1) + 1) ** 2)


def appendix_b(color, metallic, roughness, light, view):
    """The BRDF of a surface that faces +z."""
    alpha, half = roughness**2, (light + view) / np.linalg.norm(light + view)
    lambdas = [(np.sqrt(1 + alpha**2 * (1 / cosine**2 - 1)) - 1) / 2 for cosine in (light[2], view[2])]
    masking = 1 / (1 + sum(lambdas))  # the height-correlated form, written with Smith's lambda
    specular = ggx(half[2], alpha) * masking / (4 * light[2] * view[2])

    def fresnel(head_on):
        return head_on + (1 - head_on) * (1 - view @ half) ** 5

    dielectric = (1 - fresnel(0.04)) * color / np.pi + fresnel(0.04) * specular
    return (1 - metallic) * dielectric + metallic * fresnel(color) * specular


def seen_from(view, material, lights=(), **options):
    scene = facing(material, lights, half=40, **options)
    scene.camera = sv.Camera(50 * view, (0, 0, 0), height=6)
    return scene


@pytest.mark.parametrize("seed", range(12))
def test_one_light(renderer, seed):
    rng = np.random.default_rng(seed)
    metallic, roughness, angle = (0, 1, rng.random())[seed % 3], rng.uniform(0.15, 1), rng.uniform(0, 80)
    view, light = direction(angle), direction(angle * rng.uniform(0.7, 1.05), 180 + rng.uniform(-20, 20))
    expected = np.pi * light[2] * appendix_b(COLOR, metallic, roughness, light, view)
    sun = sv.DirectionalLight(-light, intensity=0.9 / expected.max())
    scene = seen_from(view, sv.Material(COLOR, metallic=metallic, roughness=roughness), [sun])
    assert at(renderer.render(scene)) == pytest.approx(sun.intensity * expected, abs=0.005)


def test_the_map_holds_plain_numbers_and_multiplies_the_factors(renderer):
    light, view = direction(30, 180), direction(20)
    texture = sv.Texture(plain((7, 153, 204)))
    for factors, metallic, roughness in (({}, 0.8, 0.6), ({"metallic": 0.5, "roughness": 0.9}, 0.4, 0.54)):
        material = sv.Material(COLOR, metallic_roughness_texture=texture, **factors)
        scene = seen_from(view, material, [sv.DirectionalLight(-light, intensity=0.4)], srgb=True)
        expected = 0.4 * np.pi * light[2] * appendix_b(COLOR, metallic, roughness, light, view)
        assert to_linear(at(renderer.render(scene))) == pytest.approx(expected, abs=0.01)


def test_a_normal_map_turns_the_highlight(renderer):
    """A wall whose normals lean 30 degrees looks like a smooth wall that is seen and lit 30 degrees off."""
    leaning = sv.Texture(plain(np.rint(127.5 * (direction(30) + 1))))
    material = sv.Material(COLOR, metallic=1, roughness=0.6, normal_texture=leaning)
    scene = seen_from(direction(0), material, [sv.DirectionalLight(-direction(50), intensity=0.5)])
    expected = 0.5 * np.pi * direction(20)[2] * appendix_b(COLOR, 1, 0.6, direction(20), direction(-30))
    assert at(renderer.render(scene)) == pytest.approx(expected, abs=0.015)


@pytest.mark.parametrize(("metallic", "roughness"), [(0, 0), (0, 1), (1, 0), (1, 1), (0.5, 0.4)])
def test_a_white_ball_vanishes_in_an_even_environment(renderer, metallic, roughness):
    material = sv.Material((1, 1, 1), metallic=metallic, roughness=roughness)
    scene = facing(None, environment=sv.EnvironmentLight((0.6,) * 3), background=sv.Background((0.6,) * 3))
    scene.objects = [sv.Object(creation.icosphere(2, 2), material=material)]
    assert abs(renderer.render(scene) / 255 - 0.6).max() < 0.005


def mirror_towards(way, roughness, environment, color=(1, 1, 1)):
    """A metal wall, seen head on, in an environment that is turned so that the wall faces its `way`."""
    side = np.cross(way, (0.3, 0.5, 0.7))
    side /= np.linalg.norm(side)
    environment.rotation = np.array([side, np.cross(way, side), way])
    return facing(sv.Material(color, metallic=1, roughness=roughness), environment=environment)


def gathered(way, roughness, light_from):
    """The mean of the light over GGX's lobe, by a sum over many directions."""
    steps = np.arange(200_000) + 0.5
    y, turn = 1 - 2 * steps / len(steps), steps * np.pi * (3 - 5**0.5)
    rays = np.column_stack([np.sqrt(1 - y**2) * np.cos(turn), y, np.sqrt(1 - y**2) * np.sin(turn)])
    halves = (rays + way) / np.linalg.norm(rays + way, axis=1, keepdims=True)
    weights = ggx(halves @ way, roughness**2) * np.maximum(rays @ way, 0)
    return weights @ light_from(rays) / weights.sum()


@pytest.mark.parametrize("roughness", [0.1, 0.3, 0.6, 1])
@pytest.mark.parametrize("height", [-25, 8, 60])
def test_metal_mirrors_the_sky_and_the_ground(renderer, roughness, height):
    way, sky, ground = direction(height, 90), np.array([0.2, 0.5, 1]), np.array([1, 0.5, 0])
    scene = mirror_towards(way, roughness, sv.EnvironmentLight(sky, ground=ground), (1, 0.5, 1))
    expected = (1, 0.5, 1) * gathered(way, roughness, lambda rays: np.where(rays[:, 1:2] > 0, sky, ground))
    assert at(renderer.render(scene)) == pytest.approx(expected, abs=0.05)


@pytest.mark.parametrize("roughness", [0.05, 0.25, 0.5, 0.6, 1])
def test_metal_mirrors_a_cube_map(renderer, roughness):
    def cube_color(rays):
        ahead = [(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0), (0, 0, 1), (0, 0, -1)]
        return np.array(SIX_COLORS)[(rays @ np.transpose(ahead)).argmax(axis=1)] / 255

    environment = sv.EnvironmentLight((1, 1, 1), texture=colored_cube())
    for way in direction(10), direction(55, 10), direction(125, 250):
        shown = at(renderer.render(mirror_towards(way, roughness, environment)))
        assert shown == pytest.approx(gathered(way, roughness, cube_color), abs=0.03)


def test_a_mirror_shows_what_lies_in_the_mirror_direction(renderer):
    environment = sv.EnvironmentLight((1, 1, 1), texture=colored_cube())
    mirror = sv.Material((1, 1, 1), metallic=1, roughness=0)
    picture = renderer.render(seen_from(direction(60), mirror, environment=environment))
    assert 255 * at(picture) == pytest.approx(SIX_COLORS[1], abs=2)  # from the right, it shows the left


def test_glass_and_blended_metal_reflect_only_their_share(renderer):
    options = {"environment": sv.EnvironmentLight((1, 1, 1)), "background": sv.Background((0, 0, 0))}
    glass = sv.Material((1, 1, 1), roughness=0, transmission=(1, 1, 1))
    assert at(renderer.render(facing(glass, **options))) == pytest.approx([0.04] * 3, abs=0.005)
    veil = sv.Material(COLOR, metallic=1, translucent=True, alpha=0.5)
    assert at(renderer.render(facing(veil, **options))) == pytest.approx(COLOR / 2, abs=0.005)
