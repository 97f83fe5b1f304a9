"""A picture with alpha, laid over a colour as an editor would, is the picture with that background."""

import numpy as np
import pytest
from PIL import Image
from trimesh import creation

import volumes as sv
from tests.support.stages import card, floor, from_above, half_roofed, placed
from volumes.render.matting import with_alpha
from volumes.scene.materials import to_linear, to_srgb

SIZE = 96, 64
BLACK, WHITE = (0, 0, 0), (255, 255, 255)


@pytest.fixture(scope="module")
def small():
    with sv.Renderer(SIZE, samples=4, headless=True) as renderer:
        yield renderer


def errors(renderer, scene, *colors, technique="stencil"):
    shot, found = Image.fromarray(renderer.render(scene, technique, alpha=True)), []
    for color in colors:
        laid = np.array(Image.alpha_composite(Image.new("RGBA", SIZE, color), shot), int)[..., :3]
        shares = np.array(color) / 255
        scene.background = sv.Background(to_linear(shares) if scene.srgb else shares)
        found.append(abs(laid - renderer.render(scene, technique)))
    return np.array(found)


def grey_things(srgb):
    grey, holes = (0.3, 0.3, 0.3), np.kron([[255, 0], [0, 255]], np.ones((4, 4)))[..., None].repeat(4, 2)
    leaves = sv.Material(grey, textures=[sv.Texture(holes.astype(np.uint8))], alpha_cutoff=0.5)
    things = [
        sv.Object(floor(3), catcher=True),
        sv.Object(creation.icosphere(2, 0.6), placed((-1.5, 0.6, 0)), material=sv.Material(grey)),
        sv.Object(
            creation.box(), placed((0, 0.6, 0)), material=sv.Material(grey, alpha=0.3, translucent=True)
        ),
        sv.Object(card(0.6, 1, tiles=2), placed((1.5, 0, 0)), material=leaves),
    ]
    sun = sv.DirectionalLight((0.3, -1, 0.6), source_angle=10)
    return sv.Scene(things, [sun], sv.Camera((0, 3, 5), (0, 0.4, 0)), srgb=srgb)


@pytest.mark.parametrize("technique", ["stencil", "soft", "map", "raytraced"])
def test_edges_leaves_glass_and_shadows_are_right_on_black_and_on_white(small, technique):
    assert errors(small, grey_things(srgb=True), BLACK, WHITE, technique=technique).max() <= 1


@pytest.mark.parametrize("color", [(128, 128, 128), (200, 60, 10)])
def test_they_are_right_on_any_colour_if_light_is_summed_as_editors_do(small, color):
    assert errors(small, grey_things(srgb=False), color).max() <= 2


@pytest.mark.parametrize("color", [(128, 128, 128), (200, 60, 10), (20, 40, 20)])
def test_a_shadow_is_close_on_any_colour(small, color):
    scene = half_roofed(sv.DirectionalLight((0, -1, 0), intensity=0.6))
    scene.objects[0].catcher = True
    assert small.render(scene, alpha=True)[32, 10].tolist() == [0, 0, 0, round(255 - 255 * to_srgb(0.25))]
    assert errors(small, scene, color).max() <= 7  # sRGB is nearly a power, so a product stays one


def test_solid_pixels_keep_their_colour_and_edges_have_no_bright_fringe(small):
    red = sv.Material((1, 0, 0), unlit=True)
    ball = sv.Object(creation.icosphere(3), material=red)
    scene = sv.Scene([ball], [], from_above(3, eye=5), background=sv.Background((0, 1, 0)))
    shot = small.render(scene, alpha=True)
    alpha = shot[..., 3] / 255
    assert shot.shape == (64, 96, 4) and shot.dtype == np.uint8 and len(np.unique(alpha)) == 5
    assert np.array_equal(shot[alpha == 1, :3], small.render(scene)[alpha == 1])
    assert alpha.sum() == pytest.approx(np.pi * (64 / 3) ** 2, rel=0.02)
    scene.background = sv.Background((0, 0, 0))
    on_black = to_linear(shot[..., :3] / 255 * alpha[..., None]).sum(axis=2)
    assert (on_black <= to_linear(small.render(scene) / 255).sum(axis=2) + 0.01).all()


def test_where_no_pixel_is_right_on_both_black_and_white_none_is_nearer():
    rng = np.random.default_rng(0)
    black, white = np.sort(rng.integers(0, 256, (2, 1, 200, 3), np.uint8), axis=0)
    shot = with_alpha(lambda background: white if background.colors.any() else black)[0] / 255

    def error(color, alpha):
        return np.maximum(
            abs(color * alpha - black[0] / 255), abs(color * alpha + 1 - alpha - white[0] / 255)
        )

    steps = np.linspace(0, 1, 101)
    best = error(steps[:, None, None, None], steps[:, None, None]).min(axis=0).max(axis=2).min(axis=0)
    assert (error(shot[:, :3], shot[:, 3:]).max(axis=1) <= best + 1.5 / 255).all()


@pytest.mark.parametrize(
    ("kind", "on_black_or_white", "on_any"),
    [("shadow", 0, 8), ("grey", 0, 28), ("coloured", 40, 40), ("stained", 85, 85)],
)
def test_the_errors_that_the_manual_states(kind, on_black_or_white, on_any):
    first, second, any_color = to_linear(np.random.default_rng(0).random((3, 1, 100_000, 3)))
    covered = first[..., :1].repeat(3, axis=2)
    light, passed = {
        "shadow": (0, covered),
        "grey": (covered * second[..., :1], 1 - covered),
        "coloured": (covered * second, 1 - covered),
        "stained": (0, first),
    }[kind]

    def drawn(color):
        return np.rint(255 * to_srgb(light + passed * color)).astype(np.uint8)

    shot = with_alpha(lambda background: drawn(background.colors)) / 255
    for color, limit in (0.0, on_black_or_white), (1.0, on_black_or_white), (any_color, on_any):
        laid = shot[..., :3] * shot[..., 3:] + to_srgb(np.array(color)) * (1 - shot[..., 3:])
        assert abs(np.rint(255 * laid) - drawn(color)).max() <= limit + 1  # for rounding


def test_a_tinted_shadow_keeps_its_hue(small):
    scene = half_roofed(sv.DirectionalLight((0, -1, 0)), sv.Material(transmission=(0.1, 0.9, 0.1)))
    scene.objects[0].catcher = True
    red, green, blue, alpha = small.render(scene, alpha=True)[32, 10].tolist()
    assert red == blue == 0 and green > 80 and 50 < alpha < 128


def test_a_mirror_is_solid_and_still_shows_the_sky(small):
    mirror = sv.Material((1, 1, 1), textures=[sv.GeneratedCubeMap(size=16)], unlit=True)
    ball = sv.Object(creation.icosphere(2), material=mirror)
    scene = sv.Scene([ball], [], from_above(3, eye=5), background=sv.Background((0, 1, 0)))
    assert small.render(scene, alpha=True)[32, 48].tolist() == [0, 255, 0, 255]
