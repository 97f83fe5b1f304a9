"""Drawing depth first changes no picture, and spares the lamps that cannot be seen."""

import numpy as np
import pytest
from trimesh import creation

import volumes as sv
from tests.support.stages import placed
from volumes.gallery.kit.modelling import X, turned

SIZE = 203, 131  # no whole number of tiles


def random_room(seed):
    random = np.random.default_rng(seed)
    boxes = [
        sv.Object(creation.box(random.uniform(0.03, 2, 3)), placed(random.uniform(-4, 4, 3)))
        for _ in range(12)
    ]
    # The same face twice, and no roof.
    ground = [
        sv.Object(creation.box((12, 1, 12)), placed((0, -4, 0)), material=sv.Material(color))
        for color in ((1, 0, 0), (0, 1, 0))
    ]
    wall = sv.Object(creation.annulus(7, 7.5, 8, sections=5), turned(X, 90), casts=False)
    slide = sv.Texture(np.full((4, 9), 255, np.uint8))
    places, ways = random.uniform(-3, 3, (2, 4, 3))
    lights = [
        sv.PointLight(places[0], radius=random.uniform(3, 5), ambient=0.2),
        sv.SpotLight(places[1], ways[1], random.uniform(10, 89), beam=89),
        sv.SpotLight((0.2, -0.2, 0), (0, 0, -1), 15, beam=15, radius=9, follows_camera=True),
        sv.Projector(places[2], ways[2], slide, fov=25),
        sv.DirectionalLight(ways[3], intensity=0.3, objects=boxes[:3]),
    ]
    camera = sv.Camera(places[3], (0, -2, 0), fov=random.uniform(40, 110))
    return sv.Scene([*boxes, *ground, wall], lights, camera, background=sv.Background([(0, 0, 1), (1, 1, 0)]))


@pytest.mark.parametrize("technique", ["stencil", "map"])
def test_the_picture_is_the_same_without(technique):
    with (
        sv.Renderer(SIZE, disable="single-pass") as usual,
        sv.Renderer(SIZE, disable=["depth-first", "single-pass"]) as plain,
    ):
        for seed in range(4):
            scene = random_room(seed)
            assert np.array_equal(usual.render(scene, technique), plain.render(scene, technique))
            assert usual.stats.triangles != plain.stats.triangles  # so it was used


@pytest.mark.parametrize("technique", ["stencil", "per-triangle"])
def test_the_first_light_is_shaded_with_the_ambient_light_and_only_rounds_differently(technique):
    with sv.Renderer(SIZE) as merged, sv.Renderer(SIZE, disable="single-pass") as apart:
        for seed in range(5):
            scene = random_room(seed)
            scene.lights = scene.lights[seed:] + scene.lights[:seed]
            assert (
                abs(merged.render(scene, technique).astype(int) - apart.render(scene, technique)).max() <= 2
            )


@pytest.mark.parametrize(("disable", "counted"), [((), False), ("depth-first", True)])
def test_a_lamp_behind_a_wall_is_skipped(disable, counted):
    wall = sv.Object(creation.box((20, 20, 0.2)), casts=False)
    hidden = [sv.Object(creation.box(), placed((0, y, -4))) for y in (0, -1.5)]
    lamps = [sv.PointLight((0, 2, -4), radius=3.5), sv.PointLight((0, 0, 1), radius=3, shadows=False)]
    with sv.Renderer(SIZE, disable=disable) as renderer:
        renderer.draw(sv.Scene([wall, *hidden], lamps, sv.Camera((0, 0, 0.3), (0, 0, 0))))
        assert bool(renderer.stats.shadow_triangles) == counted
