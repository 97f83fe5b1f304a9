"""Shadows texel by texel, against analytic answers."""

import numpy as np
import pytest

import volumes as sv
from tests.support.stages import card, floor, from_above, placed
from volumes.scene.textures import MODES

NOON = sv.DirectionalLight((0, -1, 0))
EXACT = pytest.mark.parametrize("technique", ["stencil", "per-triangle", "raytraced", "soft"])
SOLID, CLEAR = (255, 255, 255, 255), (255, 255, 255, 0)
HALF = sv.Material(textures=[sv.Texture(np.uint8([[SOLID, CLEAR]]), smooth=False)], alpha_cutoff=0.5)


@pytest.fixture(scope="module")
def square():
    with sv.Renderer((128, 128), headless=True) as renderer:
        yield renderer


def under(renderer, technique, *casters, light=NOON, **options):
    """What arrives on the floor from -1 to 1."""
    scene = sv.Scene([*casters, sv.Object(floor(3), casts=False)], [light], from_above(), **options)
    return renderer.transmittance(scene, technique)[0]


@EXACT
@pytest.mark.parametrize(("srgb", "grey"), [(True, 0.2159), (False, 0.502)])
def test_stained_glass_casts_each_of_its_colours(square, technique, srgb, grey):
    image = np.uint8([[(255, 0, 0), (0, 0, 255)], [(128, 128, 128), (255, 255, 255)]])
    glass = sv.Material(textures=[sv.Texture(image, smooth=False)], transmission=(0.9, 0.8, 0.7))
    got = under(square, technique, sv.Object(card(1, 1), material=glass), srgb=srgb)
    expected = np.array([[(1, 0, 0), (0, 0, 1)], [(grey,) * 3, (1, 1, 1)]]) * glass.transmission
    assert abs(got - expected.repeat(64, axis=0).repeat(64, axis=1)).max() <= 1e-3


@EXACT
@pytest.mark.parametrize(
    ("wrap", "lit"),
    [
        ({}, [0, 1, 0, 1]),
        ({"mirror": (True, False)}, [0, 1, 1, 0]),
        ({"repeat": (False, True)}, [0, 1, 1, 1]),
    ],
)
def test_a_texture_wraps_in_its_shadow_as_the_camera_sees_it(square, technique, wrap, lit):
    texture = sv.Texture(np.uint8([[SOLID, CLEAR]]), smooth=False, **wrap)
    leaf = sv.Object(
        card(1, 1, tiles=2), material=sv.Material((0, 0, 0), textures=[texture], alpha_cutoff=0.5)
    )
    assert (under(square, technique, leaf)[..., 0] == np.repeat(lit, 32)).all()
    seen = square.render(sv.Scene([leaf], [], from_above(eye=3), background=sv.Background((1, 1, 1))))
    assert (seen[..., 0] == 255 * np.repeat(lit, 32)).all()


@pytest.mark.parametrize("mode", MODES)
def test_every_way_to_combine_textures_casts_what_the_camera_sees_through_it(square, mode):
    rng = np.random.default_rng(MODES.index(mode))
    first, second = (sv.Texture(rng.integers(30, 230, (4, 4, 4), np.uint8), smooth=False) for _ in range(2))
    stage = sv.TextureStage(
        second,
        mode=mode,
        source=rng.choice(["previous", "diffuse", "specular", "factor"]),
        function=rng.choice([None, None, "complement", "alphareplicate"]),
        factor=rng.random(4),
        transform=placed((0.25, 0.5, 0), (2, -1, 1)),
    )
    options = {"translucent": True, "alpha": 0.8, "transmission": (1, 0.7, 0.4), "specular": (0.2, 0.5, 0.3)}
    pane = sv.Object(card(1, 1), material=sv.Material((1, 1, 1), textures=[first, stage], **options))
    seen = square.render(
        sv.Scene([pane], [], from_above(eye=3), background=sv.Background((1, 1, 1)), srgb=False)
    )
    assert abs(under(square, "stencil", pane, srgb=False) - seen / 255).max() <= 0.01


@pytest.mark.parametrize("technique", ["soft", "raytraced"])
def test_the_edge_of_a_hole_has_a_true_penumbra(square, technique):
    panel = sv.RectLight((0, 4, 0), (0, -1, 0), size=(1, 1), up=(0, 0, -1))
    got = under(square, technique, sv.Object(card(4, 2), material=HALF), light=panel)
    assert got[64, :, 0] == pytest.approx(np.clip((np.arange(128) + 0.5) / 64 - 0.5, 0, 1), abs=0.01)


@pytest.mark.parametrize(("tiles", "map_size"), [(16, 256), (23.3, 256), (23.3, 2048)])
def test_a_fine_fence_keeps_its_coverage(square, tiles, map_size):
    image = np.zeros((512, 512, 4), np.uint8)
    image[..., 3] = 255 * (np.arange(512) % 16 < 4)
    fence = sv.Object(card(1, 1, tiles), material=sv.Material(textures=[sv.Texture(image)], alpha_cutoff=0.5))
    seen = square.render(sv.Scene([fence], [], from_above(eye=3), background=sv.Background((1, 1, 1))))
    assert seen.mean() / 255 == pytest.approx(0.75, abs=0.02)
    assert under(square, sv.ShadowMap(map_size), fence).mean() == pytest.approx(0.75, abs=0.04)


@pytest.mark.parametrize(("length", "darkest"), [(0.9, 1), (1.1, 0)])
def test_a_finite_volume_of_a_cut_out_ends_at_its_length(square, length, darkest):
    got = under(square, sv.Stencil(length=length), sv.Object(card(1, 1), material=HALF))
    assert (got[:, :64] == darkest).all() and (got[:, 64:] == 1).all()


@EXACT
def test_an_edited_material_changes_the_shadow(square, technique):
    leaf = sv.Object(card(1, 1), material=sv.Material(textures=[HALF.textures[0].texture], alpha_cutoff=0.5))
    before = under(square, technique, leaf)
    leaf.material.textures[0].transform = placed((0.5, 0, 0))
    assert before.mean() == 0.5 and (under(square, technique, leaf) == 1 - before).all()


def test_a_scene_with_no_patterns_is_only_counted(square, monkeypatch):
    monkeypatch.setattr("volumes.frame.frame.Frame.shown", None)
    dim = sv.Texture(np.uint8([[SOLID, (255, 255, 255, 200)]]))  # masked, but with no hole
    casters = [sv.Object(card(1, 1), material=sv.Material(textures=[dim], alpha_cutoff=0.5))]
    assert not under(square, "stencil", *casters).any() and square.stats.silhouette_edges == 4


@pytest.mark.parametrize("technique", ["stencil", "per-triangle", "soft", "map"])
def test_the_stand_in_of_a_cut_out_is_solid(square, technique):
    clear_corner = sv.Material(
        textures=[sv.Texture(np.uint8([[CLEAR, SOLID]]), smooth=False)], alpha_cutoff=0.5
    )
    assert not under(
        square,
        technique,
        sv.Object(card(2, 1), material=clear_corner, stand_in=floor(2).apply_translation((0, 1, 0))),
    ).any()


@pytest.mark.parametrize("how", [{"alpha_cutoff": 0.5}, {"translucent": True}])
def test_a_distant_fence_keeps_its_colour(square, how):
    image = np.zeros((500, 512, 4), np.uint8)
    image[:, np.arange(512) % 16 < 4] = 255  # white bars, and black holes
    fence = sv.Object(
        card(1, 1, 23.3), material=sv.Material((1, 1, 1), textures=[sv.Texture(image)], unlit=True, **how)
    )
    scene = sv.Scene([fence], [], from_above(eye=3), background=sv.Background((0, 0, 0)), srgb=False)
    assert square.render(scene).mean() / 255 == pytest.approx(0.25, abs=0.02)


@EXACT
def test_a_texture_that_is_placed_by_the_vertices_casts_its_holes(square, technique):
    stage = sv.TextureStage(HALF.textures[0].texture, coordinates="coord")
    leaf = sv.Object(card(1, 1), material=sv.Material(textures=[stage], alpha_cutoff=0.5))
    assert (under(square, technique, leaf)[..., 0] == np.repeat([0, 1, 0, 1], 32)).all()
