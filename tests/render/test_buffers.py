import numpy as np
import pytest
from attrs import asdict, evolve
from trimesh import Trimesh, creation
from trimesh.transformations import random_rotation_matrix

import volumes as sv
from tests.support import rays as cast
from tests.support.brute_force import Thicket
from tests.support.driver import rounding
from tests.support.labels import assert_labels, cast_labels, triangles_of
from tests.support.soft import rays_to
from tests.support.stages import card, floor, from_above, half_roofed, placed, ramp_panel
from volumes.techniques.registry import TECHNIQUES

SIZE = 120, 90
WHITE = sv.Material((1, 1, 1))
DOWN = sv.DirectionalLight((0, -1, 0))
LAMP, SUN = sv.PointLight((1, 5, -1), intensity=0.7), sv.DirectionalLight((1, -0.4, 0.3), intensity=0.7)
PANEL = sv.RectLight((-3, 2.5, 0), (1, -0.5, 0), size=(1, 1.5), intensity=0.7)


@pytest.fixture(scope="module")
def small():
    with sv.Renderer(SIZE, headless=True) as renderer:
        yield renderer


def pile(seed, light, **camera):
    """Shapes that cut into one another, with instances, and objects that the renderer skips."""
    rng = np.random.default_rng(seed)

    def places(count):
        turns = (random_rotation_matrix(rng.random(3)) for _ in range(count))
        return [placed(rng.uniform((-1.3, 0.3, -1.3), (1.3, 2, 1.3))) @ turn for turn in turns]

    box, ball = creation.box(), creation.icosphere(1, 0.6)
    objects = [
        sv.Object(Trimesh()),
        sv.Object(box, places(1), visible=False, casts=False),
        sv.Object(box, places(3), material=WHITE),
        sv.Object(box, np.empty((0, 4, 4))),
        sv.Object(ball, places(2), material=WHITE, crease=80),
        sv.Object(ball, places(1), visible=False),
        sv.Object(box, places(1), material=WHITE, casts=False),
        sv.Object(card(0.7), places(1), material=WHITE),
        sv.Object(floor(4), material=WHITE),
    ]
    return sv.Scene(objects, [light], sv.Camera((2, 5, 6), (0, 0.5, 0), **camera), srgb=False)


def levels_off(renderer, scene, technique):
    """How far the picture is from what `shadow` makes of the pictures with no shadows; and that shadow."""
    shadow = renderer.buffers(scene, technique).shadow[0]
    unlit = renderer.render(evolve(scene, lights=[evolve(scene.lights[0], intensity=0)]), "none").astype(
        float
    )
    expected = unlit + (renderer.render(scene, "none") - unlit) * (1 - shadow[..., None])
    return abs((renderer.render(scene, technique) - expected).mean(axis=2)), shadow


@pytest.mark.parametrize("technique", ["stencil", "per-triangle", "raytraced"])
@pytest.mark.parametrize(("seed", "light", "camera"), [(0, LAMP, {}), (1, SUN, {}), (2, LAMP, {"height": 6})])
def test_all_are_what_rays_find(small, technique, seed, light, camera):
    scene = pile(seed, light, **camera)
    truth = cast_labels(scene, SIZE)
    assert set(truth["caster"]) >= {2, 4, 5} and (truth["object"] == -1).any()
    assert_labels(asdict(small.buffers(scene, technique)), truth)


def test_shapes_and_types_whatever_the_samples_and_lights(small):
    scene = pile(0, LAMP)
    scene.lights += [evolve(SUN, on=False), SUN]
    with sv.Renderer(SIZE, samples=4, headless=True) as smooth:
        buffers = smooth.buffers(scene)
    assert isinstance(buffers, sv.Buffers)
    assert {name: (image.shape, image.dtype) for name, image in asdict(buffers).items()} == {
        "depth": ((90, 120), "float32"),
        "normal": ((90, 120, 3), "float32"),
        "object": ((90, 120), "int32"),
        "shadow": ((3, 90, 120), "float32"),
        "caster": ((3, 90, 120), "int32"),
    }
    for index, light in enumerate(scene.lights):
        alone = small.buffers(evolve(scene, lights=[light]))
        assert alone.shadow.any() == light.on
        assert (alone.shadow[0] == buffers.shadow[index]).all() and (
            alone.caster[0] == buffers.caster[index]
        ).all()
    empty = small.buffers(sv.Scene([], [], scene.camera))
    assert np.isnan(empty.depth).all() and (empty.object == -1).all() and empty.shadow.shape == (0, 90, 120)


@pytest.mark.parametrize("technique", [name for name in TECHNIQUES if name != "none"])
@pytest.mark.parametrize(
    "light", [SUN, evolve(PANEL, shadow_intensity=0.6, ambient=0.1)], ids=["sun", "panel"]
)
def test_the_shadow_is_what_tells_the_two_pictures_apart(small, technique, light):
    scene = pile(3, light)
    technique = sv.RayTraced(8) if technique == "raytraced" else technique
    off, shadow = levels_off(small, scene, technique)
    assert (shadow > 0.1).sum() > 100 and shadow.max() <= np.float32(light.shadow_intensity)
    assert (off > 1.5).sum() <= 2
    assert (small.buffers(scene, technique).caster[0][shadow == 0] == -1).all()


def test_a_coloured_shadow_has_its_mean_and_its_glass(small):
    buffers = small.buffers(half_roofed(DOWN, sv.Material(transmission=(0.9, 0.5, 0.1))))
    assert buffers.shadow[0, :, :60] == pytest.approx(0.5, abs=1e-3) and not buffers.shadow[0, :, 60:].any()
    assert (buffers.caster[0, :, :60] == 1).all()


HALF_BLACK = sv.Texture(np.array([[[255] * 3], [[0] * 3]], np.uint8), smooth=False)


@pytest.mark.parametrize(
    ("light", "shines"),
    [
        (sv.SpotLight((0, 2, 0), (0, -1, 0), 30), lambda x, z: np.hypot(x, z) < 2 * np.tan(np.radians(30))),
        (sv.PointLight((0, 2, 0), radius=2.5), lambda x, z: np.hypot(x, z) < 1.5),
        (sv.RectLight((0, 2, 0), (0, 0, -1), size=(0.1, 0.1)), lambda x, z: z < 0),
        (sv.Projector((0, 2, 0), (0, -1, 0), HALF_BLACK, up=(0, 0, -1), fov=150), lambda x, z: z < 0),
    ],
    ids=["cone", "radius", "behind a panel", "black in a slide"],
)
def test_there_is_no_shadow_where_the_light_does_not_reach(small, light, shines):
    scene = half_roofed(light)
    x, _, z = np.moveaxis(scene.camera.rays(SIZE)[0], -1, 0)
    assert (small.buffers(scene).shadow[0] != (x < 0) & shines(x, z)).sum() <= 2


@pytest.mark.parametrize(
    "change",
    [
        lambda light, ground, roof: setattr(light, "objects", [roof]),
        lambda light, ground, roof: setattr(light, "objects", [ground]),
        lambda light, ground, roof: setattr(light, "shadows", False),
        lambda light, ground, roof: setattr(light, "intensity", 0),
        lambda light, ground, roof: setattr(ground, "receives", False),
        lambda light, ground, roof: setattr(ground, "material", sv.Material(unlit=True)),
    ],
)
def test_there_is_no_shadow_where_the_picture_has_none(small, change):
    scene = half_roofed(evolve(DOWN))
    assert small.buffers(scene).shadow.any()
    change(scene.lights[0], *scene.objects)
    buffers = small.buffers(scene)
    assert not buffers.shadow.any() and (buffers.caster == -1).all()


@pytest.mark.parametrize("technique", [sv.SoftVolumes(64), sv.RayTraced(16)], ids=["soft", "raytraced"])
@pytest.mark.parametrize("mesh", [floor(3), creation.icosphere(2, 1.5)], ids=["floor", "ball"])
def test_a_horizon_is_no_shadow(small, technique, mesh):
    panel = sv.RectLight((-4, 1, 0), (1, 0, 0), size=(6, 6))
    scene = sv.Scene([sv.Object(mesh)], [panel], sv.Camera((0, 2, 5), (0, 0, 0)))
    assert (small.buffers(scene, technique).shadow > 0).sum() <= 2


@pytest.mark.parametrize(
    "light",
    [PANEL, evolve(LAMP, source_radius=0.6), evolve(SUN, source_angle=12)],
    ids=["panel", "ball", "sun"],
)
def test_a_penumbra_names_an_object_that_hides_some_of_the_light(small, light):
    scene = pile(1, light)
    scene.objects[4].transform = placed((0, 1.5, 0))
    buffers, truth = small.buffers(scene, "soft"), cast_labels(scene, SIZE)
    outer = np.flatnonzero((buffers.shadow.ravel() > 0.02) & (truth["caster"] == -1))
    points, named = (truth["point"] + 1e-6 * truth["normal"])[outer], buffers.caster.ravel()[outer]
    triangles, owners = triangles_of(scene, lambda thing: thing.casts)
    right = np.zeros(len(outer), bool)
    for rays, far in rays_to(light, points, (np.arange(144)[:, None] * (1, 89) % 144 + 0.5) / 144):
        right |= ((cast.along(triangles, points, rays) < far[:, None]) & (owners == named[:, None])).any(
            axis=1
        )
    assert len(outer) > 150 and right.mean() > 0.98


def test_a_penumbra_has_its_caster_even_if_no_pixel_is_hidden_from_the_centre(small):
    scene = half_roofed(ramp_panel())
    scene.camera = sv.Camera((0.5, 5, 0), (0.5, 0, 0), up=(0, 0, -1), height=0.5)
    buffers = small.buffers(scene, "soft")
    assert 0 < buffers.shadow.min() < buffers.shadow.max() < 0.5 and (buffers.caster == 1).all()


def test_a_false_shadow_has_the_caster_of_its_patch_or_none(small):
    ball = sv.Object(creation.icosphere(2, 0.5), placed((0, 1, 0)), visible=False)
    scene = sv.Scene([sv.Object(floor(), casts=False), ball], [DOWN], from_above(4))
    exact, blurred = (small.buffers(scene, each) for each in ("stencil", sv.MomentShadowMap(64, blur=8)))
    assert (blurred.shadow > 0).sum() > 1.2 * exact.shadow.sum()
    assert (blurred.caster == np.where(blurred.shadow > 0, 1, -1)).all()

    class Spot(sv.Technique):
        def shadow(self, frame, light):
            return sv.ShadowTerm(mask=np.indices(SIZE[::-1]).sum(axis=0) > 9)

    stray = small.buffers(scene, Spot())
    assert stray.shadow.sum() == 55 and (stray.caster == -1).all()


@pytest.mark.parametrize("seed", range(4))
def test_the_caster_is_the_first_leaf_or_glass_that_takes_any_light(small, seed):
    thicket = Thicket(seed, ["lamp" if seed % 2 else "sun"])
    scene, light = thicket.scene, thicket.scene.lights[0].homogeneous
    for thing in scene.objects[1:]:
        thing.visible = False
    counts = [len(thing.mesh.faces) * thing.transform.size // 16 for thing in scene.objects]
    points = cast_labels(scene, SIZE)["point"] + (0, 1e-6, 0)
    rays = light[:3] - light[3] * points
    nearest, truth = np.full(len(points), np.inf), np.full(len(points), -1)
    for face, owner in zip(thicket.faces, np.repeat(range(len(counts)), counts), strict=True):
        met, far, weights = face.hit(points, rays)
        nearer = (far < nearest[met]) & (face.look(weights)[1].min(axis=1) < 1)
        nearest[met[nearer]], truth[met[nearer]] = far[nearer], owner
    assert len(set(truth)) >= 4 and (small.buffers(scene).caster.ravel() != truth).sum() <= 5 * rounding()


def test_blended_leaves_are_seen_where_they_are_solid_and_glass_is_not(small):
    image = np.full((1, 4, 4), 255, np.uint8)
    image[0, :, 3] = 0, 100, 200, 255
    leaf = sv.Material(textures=[sv.Texture(image, smooth=False)], translucent=True)
    objects = [
        sv.Object(floor()),
        sv.Object(card(2, 1), material=leaf),
        sv.Object(card(2, 2), material=sv.Material(translucent=True, alpha=0.75)),
    ]
    scene = sv.Scene(objects, [DOWN], from_above(3, eye=5))
    buffers = small.buffers(scene)
    assert buffers.object[45, 15::30].tolist() == [0, 0, 1, 1]
    assert buffers.depth[45, 15::30] == pytest.approx([5, 5, 4, 4])
    assert buffers.caster[0, 45, 15::30].tolist() == [2, 1, 2, 2]
    arrives = [0.25, 0.25 * 155 / 255, 0.25, 0.25]
    assert 1 - buffers.shadow[0, 45, 15::30] == pytest.approx(arrives, abs=1e-3)
    assert small.visibility(scene)[0, 45, 15::30] == pytest.approx(arrives, abs=1e-3)


def test_a_stand_in_has_the_index_of_its_object(small):
    ball = creation.icosphere(2, 0.5)
    low, high = (sv.Object(ball, placed((x, y, 0)), stand_in="boxes") for x, y in ((0, 1), (0.5, 3)))
    high.visible = False
    scene = sv.Scene([low, high, sv.Object(floor())], [DOWN], from_above(3, eye=5))
    buffers = small.buffers(scene)
    x, _, z = np.moveaxis(scene.camera.rays(SIZE)[0], -1, 0)
    on_floor, under_high = buffers.object == 2, (abs(x - 0.5) < 0.5) & (abs(z) < 0.5)
    truth = np.where(on_floor & (abs(x) < 0.5) & (abs(z) < 0.5), 0, np.where(under_high, 1, -1))
    assert set(buffers.object.ravel()) == {0, 2} and (buffers.caster[0] == truth).all()


def test_a_slice_has_the_index_of_its_object(small):
    white = sv.Texture(np.full((1, 1, 3), 255, np.uint8))
    projector = sv.ParallelProjector((0, 2, 0), (0, -1, 0), white, up=(0, 0, -1), window=(-9, -9, 9, 9))
    behind, cut = (sv.Object(creation.box(), placed(place)) for place in ((-1, 3, 0), (1, 2, 0)))
    buffers = small.buffers(sv.Scene([behind, cut, sv.Object(floor())], [projector], from_above(3)))
    assert buffers.shadow.sum() == 30 * 30 and (buffers.caster == np.where(buffers.shadow, 1, -1)).all()


def test_each_call_follows_the_scene_and_has_arrays_of_its_own(small):
    scene = half_roofed(DOWN)
    lower = evolve(scene.objects[1])
    scene.objects.append(lower)
    scene.animations.append(lambda time: setattr(lower, "transform", placed((0, time - 0.5, 0))))
    first = small.buffers(scene)
    first.caster[:] = 7
    assert small.buffers(scene).caster.max() == 2
    assert small.buffers(scene, time=1).caster.max() == 1  # the shadow itself is the same
    scene.objects.reverse()
    assert small.buffers(scene).caster.max() == 0 and (small.buffers(scene).object == 2).all()


def test_a_catcher_is_an_ordinary_surface_to_a_camera_from_opencv(small):
    scene = pile(0, LAMP)
    scene.objects[-1].catcher = True
    pose = np.array([(1, 0, 0, 0), (0, -0.8, 0.6, 0.5), (0, -0.6, -0.8, 7)])
    scene.camera = sv.Camera.from_opencv([(130, 0, 50), (0, 100, 55), (0, 0, 1)], pose, SIZE)
    assert_labels(asdict(small.buffers(scene)), cast_labels(scene, SIZE))
