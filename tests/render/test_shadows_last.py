"""Per-triangle shadows are applied after the shading. That must give the picture of the plain order."""

import numpy as np
import pytest
from attrs import evolve
from trimesh import creation

import volumes as sv
from tests.support.painting import headless
from tests.support.stages import card, floor, from_above, placed
from volumes.gl.device import Device
from volumes.render import glass
from volumes.techniques.sampled import TILE, Mask
from volumes.techniques.stencil import optimized

SIZE = 160, 120
STRIPES = np.uint8([[(90, 160, 60, alpha) for alpha in (255, 0, 128, 255)]])
CUT_OUT = sv.Material(textures=[sv.Texture(STRIPES, smooth=False)], alpha_cutoff=0.4)
BLENDED = sv.Material(textures=[sv.Texture(STRIPES, smooth=False)], translucent=True)
RED_GLASS = sv.Material((0.8, 0.8, 0.8), translucent=True, alpha=0.6, transmission=(0.9, 0.2, 0.1))
CASTERS = {
    "cut-out": lambda: [sv.Object(card(1, 1.5, 2), material=CUT_OUT)],
    "blended": lambda: [
        sv.Object(card(1, 0.5 + i / 3, 2), placed((i / 7, 0, 0)), material=BLENDED) for i in range(4)
    ],
    "blended, unseen": lambda: [sv.Object(card(1, 1.5, 2), material=BLENDED, visible=False)],
    "coloured": lambda: [
        sv.Object(creation.box(), placed((x, 1 + x, 0)), material=RED_GLASS) for x in (0, 0.6)
    ],
    "glass that takes no shadow": lambda: [
        sv.Object(card(1, 1), material=BLENDED, receives=False),
        sv.Object(card(1, 0.6), material=evolve(RED_GLASS, transmission=None)),
    ],
}


def scene_with(things):
    ball = sv.Object(creation.icosphere(2, 0.4), placed((-0.4, 2.4, 0.3)))
    lights = [
        sv.PointLight((-1, 5, 1), intensity=2.5, shadow_intensity=0.8, ambient=0.1),  # brighter than white
        sv.SpotLight((2, 4, 0), (-0.5, -1, 0), angle=15, color=(0.2, 0.3, 0.9), radius=4),
        sv.DirectionalLight((0, -1, -1), intensity=0.2, shadows=False),
    ]
    rug = sv.Object(card(0.4, 0.01), receives=False)
    return sv.Scene([*things, ball, rug, sv.Object(floor())], lights, sv.Camera((1, 5, 5), (0, 0.5, 0)))


def picture(scene, technique, disable=()):
    with sv.Renderer(SIZE, disable=disable) as renderer:
        return renderer.render(scene, technique).astype(int), renderer.stats


@pytest.mark.parametrize(("casters", "order"), [*((name, 1) for name in CASTERS), ("blended", -1)])
def test_the_picture_is_that_of_the_plain_order_and_of_rays(casters, order):
    scene = scene_with(CASTERS[casters]())
    scene.lights = scene.lights[::order]  # reversed, the first has no shadows
    with sv.Renderer(SIZE) as usual, sv.Renderer(SIZE, disable="single-pass") as plain:
        truth = usual.render(scene, "raytraced")
        for technique in "stencil", "per-triangle":
            got = usual.render(scene, technique).astype(int)
            assert abs(got - plain.render(scene, technique)).max() <= 2, technique
            assert (abs(got - truth).max(axis=2) > 2).mean() < 2e-3, technique


def test_the_surfaces_are_drawn_once():
    scene = scene_with(CASTERS["cut-out"]())
    scene.lights = scene.lights[:1]
    assert picture(scene, "per-triangle")[1].triangles == picture(scene, "none")[1].triangles


def test_layers_that_are_shadowed_in_several_batches(monkeypatch):
    scene = scene_with(CASTERS["blended"]())
    together = picture(scene, "stencil")[0]
    monkeypatch.setattr(glass, "BATCH_FRAGMENTS", 1500)
    assert np.array_equal(picture(scene, "stencil")[0], together)


@pytest.mark.parametrize("technique", [sv.Stencil(length=0.7), sv.Stencil(spike=True, length=0.2)])
def test_short_volumes_of_leaves_do_not_reach_glass(technique):
    pane = sv.Object(card(2, 0.1), material=RED_GLASS, casts=False)
    scene = scene_with([])
    scene.objects = [sv.Object(card(1, 3, 2), material=CUT_OUT, visible=False), pane]
    assert abs(picture(scene, technique)[0] - picture(scene, "none")[0]).max() <= 1
    assert abs(picture(scene, "stencil")[0] - picture(scene, "none")[0]).max() > 20


def test_a_pane_keeps_its_shadow_where_it_meets_one_that_takes_none():
    def scene(*receives):
        panes = [sv.Object(card(2, 0.1), material=RED_GLASS, casts=False, receives=one) for one in receives]
        return scene_with(panes)

    first, second, neither = (
        picture(scene(*flags), "stencil")[0] for flags in ((True, False), (False, True), (False, False))
    )
    assert abs(first - second).max() <= 1 and abs(first - neither).max() > 10


@pytest.mark.parametrize("as_mixin", [False, True])
def test_a_subclass_may_return_any_term(as_mixin):
    def shadow(self, frame, light):
        return sv.ShadowTerm(glsl="vec3 transmittance(vec3 p, vec3 n) { return vec3(0.5, 0.25, 1.0); }")

    mixin = type("Mixin", (), {"shadow": shadow} if as_mixin else {})
    own = type("Own", (mixin, sv.PerTriangleVolumes), {} if as_mixin else {"shadow": shadow})
    things = [sv.Object(floor(), material=sv.Material((1, 1, 1))), sv.Object(card(0.1, 9), material=CUT_OUT)]
    scene = sv.Scene(things, [sv.DirectionalLight((0, -1, 0), intensity=0.8)], from_above(), srgb=False)
    scene.environment = sv.EnvironmentLight(intensity=0)
    assert picture(scene, own())[0][60, 80] == pytest.approx([102, 51, 204], abs=1)


def test_a_heavy_scene_with_leaves_is_handed_over_whole(monkeypatch):
    monkeypatch.setattr(optimized, "MANY_TRIANGLES", 100)
    monkeypatch.setattr(Device, "is_software", True)
    scene = scene_with(CASTERS["cut-out"]())
    scene.lights = scene.lights[:1]
    (handed, stats), (counted, plain) = picture(scene, "stencil"), picture(scene, "stencil", "handover")
    assert (abs(handed - counted).max(axis=2) > 2).mean() < 1e-3
    assert stats.shadow_triangles == 0 < plain.shadow_triangles
    # A scene with no leaves keeps its volumes, and so do those that end early.
    assert picture(scene_with([]), "stencil")[1].shadow_triangles
    assert picture(scene, sv.Stencil(length=1))[1].shadow_triangles


@pytest.mark.parametrize("channels", [1, 3])
def test_the_patches_of_a_mask_hold_each_shadowed_pixel_once_and_little_else(channels):
    random, (width, height) = np.random.default_rng(channels), SIZE
    with headless():
        mask = Mask(Device(), SIZE, channels)
        for _ in range(40):
            shares = np.where(random.random((height, width, channels)) < 1e-3, 0.999, 1).astype(np.float32)
            mask.fill(shares.reshape(-1, channels), np.array([(0, 0), SIZE]))
            (left, bottom), (right, top) = rectangle = np.sort(
                random.integers(0, SIZE, (2, 2), endpoint=True), 0
            )
            wanted, covered = np.zeros((2, height, width), int)
            wanted[bottom:top, left:right] = (shares < 1).any(axis=2)[bottom:top, left:right]
            for (x0, y0), (x1, y1) in mask.shadowed_patches(rectangle):
                covered[y0:y1, x0:x1] += 1
            assert (wanted <= covered).all() and covered.max() <= 1
            assert covered.sum() == covered[bottom:top, left:right].sum() <= TILE**2 * wanted.sum()
