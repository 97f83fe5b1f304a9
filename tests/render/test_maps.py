"""Normal, emissive and occlusion maps, against answers worked out by hand."""

import numpy as np
import pytest
from PIL import Image
from trimesh import creation
from trimesh.transformations import rotation_matrix, translation_matrix

import volumes as sv
from tests.support.swatch import at, colored_cube, facing, plain, square
from volumes.gl.programs import Program

TILTED = np.array([0.48, 0.6, 0.64])  # a unit normal that leans right and up
SUNS = np.array([(0.6, 0, 0.8), (0, 0.6, 0.8), (0, 0, 1)])  # the directions towards a red, green and blue sun
WHITE = (1, 1, 1)


def coded(normal):
    return sv.Texture(plain(np.rint(127.5 * (np.asarray(normal) + 1))))


def bumps(seed=0):
    return sv.normal_map_from_heights(np.random.default_rng(seed).random((16, 16)), 3)


def under_three_suns(material, **options):
    suns = [sv.DirectionalLight(-way, color=color) for way, color in zip(SUNS, np.eye(3), strict=True)]
    return facing(material, suns, **options)


def shown_normal(renderer, scene):
    """Each colour is the cosine to one sun, so the three give the normal."""
    return np.linalg.solve(SUNS, at(renderer.render(scene)))


def near(values):
    return pytest.approx(np.asarray(values, float), abs=0.02)


@pytest.mark.parametrize(
    ("transform", "uv", "expected"),
    [
        (np.eye(4), np.eye(2), (1, 1)),
        (np.diag([3, 0.5, 1, 1]), np.diag([0.1, 7]), (1, 1)),
        (np.eye(4), np.diag([-1, 1]), (-1, 1)),
        (np.eye(4), np.diag([1, -1]), (1, -1)),
        (np.diag([-1, 1, 1, 1]), np.eye(2), (-1, 1)),
        (np.diag([-1, 1, 1, 1]), np.diag([-1, 1]), (1, 1)),
        (np.diag([-1, 1, -1, 1]), np.eye(2), (1, -1)),  # from behind, the front's normal is reversed
        (np.diag([1, 1, -1, 1]), np.eye(2), (-1, -1)),
    ],
)
def test_a_normal_map_follows_the_mesh_and_its_texture_coordinates(renderer, transform, uv, expected):
    scene = under_three_suns(sv.Material(WHITE, normal_texture=coded(TILTED)))
    (thing,) = scene.objects
    thing.transform = transform
    thing.mesh.vertex_attributes["uv0"] = thing.mesh.vertex_attributes["uv0"] @ uv
    assert shown_normal(renderer, scene) == near(TILTED * (*expected, 1))


@pytest.mark.parametrize("how", ["transform", "joints", "morph", "stage"])
def test_a_quarter_turn_turns_the_normal(renderer, how):
    scene = under_three_suns(sv.Material(WHITE, normal_texture=coded(TILTED)))
    (thing,), turn = scene.objects, rotation_matrix(np.pi / 2, (0, 0, 1))
    if how == "transform":
        thing.transform = turn
    elif how == "joints":
        thing.rig, thing.joint_matrices = (
            sv.Rig(joints=np.zeros((4, 1), int), weights=np.ones((4, 1))),
            [turn],
        )
    elif how == "morph":
        offsets = thing.mesh.vertices @ turn[:3, :3].T - thing.mesh.vertices
        thing.rig, thing.morph_weights = sv.Rig(morphs=offsets[None]), [1]
    else:
        thing.material.normal_texture = sv.TextureStage(coded(TILTED), transform=turn.T)
    assert shown_normal(renderer, scene) == near(turn[:3, :3] @ TILTED)


@pytest.mark.parametrize("scale", [0, 0.5, -1])
def test_normal_scale(renderer, scale):
    normal = np.array([0.36, 0.48, 0.8])
    scene = under_three_suns(sv.Material(WHITE, normal_texture=coded(normal), normal_scale=scale))
    scaled = normal * (scale, scale, 1)
    assert shown_normal(renderer, scene) == near(scaled / np.linalg.norm(scaled))


@pytest.mark.parametrize("size", [1e-9, 1e9])
def test_a_normal_map_works_at_any_scale(renderer, size):
    scene = under_three_suns(sv.Material(WHITE, normal_texture=coded(TILTED)), half=4 * size)
    scene.camera = sv.Camera((size, -size, 5 * size), (0, 0, 0), near=size / 10)
    assert shown_normal(renderer, scene) == near(TILTED)


def test_a_mesh_with_no_texture_coordinates_keeps_its_normal(renderer):
    scene = under_three_suns(sv.Material(WHITE, normal_texture=coded(TILTED)))
    del scene.objects[0].mesh.vertex_attributes["uv0"]
    assert shown_normal(renderer, scene) == near((0, 0, 1))


def test_heights_become_the_normals_of_their_relief(renderer):
    rows, columns = np.mgrid[:8, :8]
    ramp = sv.normal_map_from_heights(0.1 * columns - 0.05 * rows, 5, repeat=False)  # it rises right and up
    normal = np.array([-0.5, -0.25, 1]) / np.linalg.norm([0.5, 0.25, 1])
    assert shown_normal(renderer, under_three_suns(sv.Material(WHITE, normal_texture=ramp))) == near(normal)
    assert np.ptp(ramp.image, axis=(0, 1)).max() <= 1
    heights = np.random.default_rng(0).integers(0, 256, (6, 6), np.uint8)
    rolled = sv.normal_map_from_heights(np.roll(heights, 3, (0, 1)) / 255)
    assert np.array_equal(rolled.image, np.roll(sv.normal_map_from_heights(heights).image, 3, (0, 1)))


def test_a_grey_picture_of_16_bits_is_scaled_and_not_clipped():
    values = np.random.default_rng(0).integers(0, 2**16, (6, 6), np.uint16)
    picture = Image.fromarray(values)
    assert np.array_equal(sv.Texture(picture).image[..., 0], values // 256)
    from_numbers = sv.normal_map_from_heights(values / 65535, 4)
    assert np.array_equal(sv.normal_map_from_heights(picture, 4).image, from_numbers.image)


@pytest.mark.parametrize("model", [{"specular": WHITE}, {"roughness": 0.5}])
@pytest.mark.parametrize("shadows", [True, False])
def test_a_bump_that_faces_a_light_behind_the_surface_stays_dark(renderer, model, shadows):
    sun = sv.DirectionalLight((-1, 0, 0.02), shadows=shadows)
    scene = facing(sv.Material(WHITE, normal_texture=coded((0.8, 0, 0.6)), **model), [sun])
    assert not at(renderer.render(scene, "none")).any()
    sun.direction = (-1, 0, -0.2)
    assert at(renderer.render(scene, "none")).min() > 0.8


def ball_over_a_wall(material):
    ball = creation.icosphere(2)
    ball.vertex_attributes["uv0"] = ball.vertices[:, :2]
    scene = facing(material, [sv.PointLight((3, 2, 5))], srgb=True, environment=sv.EnvironmentLight())
    scene.objects.append(sv.Object(ball, translation_matrix((0.5, 0.5, 1.5)), material=material))
    return scene


@pytest.mark.parametrize("technique", ["stencil", "map", "per-triangle", "raytraced"])
def test_a_normal_map_moves_no_shadow(smaller, technique):
    smooth, bumpy = ball_over_a_wall(sv.Material()), ball_over_a_wall(sv.Material(normal_texture=bumps()))
    lit = smaller.visibility(smooth, technique)[0]
    assert np.array_equal(lit, smaller.visibility(bumpy, technique)[0], equal_nan=True)
    changed = abs(smaller.render(smooth, technique).astype(int) - smaller.render(bumpy, technique)).max(2) > 1
    assert (lit == 0).mean() > 0.05
    assert changed[lit == 1].mean() > 0.8
    assert not changed[lit == 0].any()


def test_a_flat_normal_map_changes_nothing(renderer):
    flat = sv.Material(specular=WHITE, normal_texture=coded((0, 0, 1)), normal_scale=0)
    mapped, unmapped = (renderer.render(ball_over_a_wall(m)) for m in (flat, sv.Material(specular=WHITE)))
    assert abs(mapped.astype(int) - unmapped).max() <= 1


def test_an_emissive_map_is_a_colour_that_glows_once_whatever_the_lights(renderer):
    glowing = sv.Material((0, 0, 0), emissive_texture=sv.Texture(plain((230, 120, 30))))
    scene = under_three_suns(glowing, srgb=True)
    assert 255 * at(renderer.render(scene)) == pytest.approx((230, 120, 30), abs=1)
    glowing.emissive = (1, 0, 1)
    assert 255 * at(renderer.render(scene)) == pytest.approx((230, 0, 30), abs=1)
    assert sv.Material(emissive=(0, 0, 0), emissive_texture=glowing.emissive_texture).emissive == (0, 0, 0)


@pytest.mark.parametrize("strength", [1, 0.5])
def test_an_occlusion_map_dims_only_ambient_light(renderer, strength):
    dimmed = sv.Material(
        WHITE, occlusion_texture=sv.Texture(plain((102, 0, 255))), occlusion_strength=strength
    )
    lights = [sv.DirectionalLight((0, 0, -1), color=(1, 0, 0), intensity=0.5)]
    scene = facing(dimmed, lights, environment=sv.EnvironmentLight((0, 1, 0)), srgb=True)
    linear = ((at(renderer.render(scene)) + 0.055) / 1.055) ** 2.4
    assert linear == near((0.5, 1 - 0.6 * strength, 0))


def test_objects_that_share_maps_keep_their_own_factors(renderer):
    stage = sv.TextureStage(coded(TILTED))
    scene = facing(None, [sv.DirectionalLight((0, 0, -1))])
    scene.objects = [
        sv.Object(square(), translation_matrix((x, 0, 0)), material=sv.Material(WHITE, **options))
        for x, options in (
            (-2, {"normal_texture": stage}),
            (0, {"normal_texture": stage, "normal_scale": 0}),
            (2, {"occlusion_texture": stage}),
        )
    ]
    picture = renderer.render(scene)
    assert [at(picture, x)[0] for x in (-2, 0, 2)] == near((TILTED[2], 1, 1))


@pytest.mark.parametrize(
    "options",
    [{"normal_texture": "bricks.png"}, {"metallic": 2}, {"roughness": -1}, {"normal_scale": np.nan}],
)
def test_a_wrong_value_is_named(options):
    with pytest.raises(sv.InputError, match=f"Material {next(iter(options))} must be"):
        sv.Material(**options)


def mapped(**options):
    """With every map. Its bumps are all alike, so that no filter can change them."""
    return sv.Material(
        normal_texture=coded(TILTED),
        emissive_texture=sv.Texture(plain((60, 0, 0))),
        occlusion_texture=sv.Texture(plain((150, 0, 0))),
        metallic_roughness_texture=sv.Texture(plain((0, 140, 100))),
        **options,
    )


def test_maps_look_the_same_in_every_kind_of_pass():
    """Opaque, cut out or blended; under any technique; with as many textures as a material may have."""
    white = sv.Texture(plain((255, 255, 255)))
    holed = sv.Texture(np.uint8([[(255, 255, 255, 255)] * 7 + [(255, 255, 255, 0)]]), smooth=False)
    lights = [
        sv.Projector((1, 1, 6), (-1, -1, -6), white, intensity=0.5),
        sv.PointLight((0, 3, 5), intensity=0.5),
    ]
    sky = sv.EnvironmentLight(texture=colored_cube())
    scene = facing(mapped(), lights, half=2, srgb=True, environment=sky)
    with sv.Renderer((40, 30), samples=4, headless=True) as renderer:
        expected = renderer.render(scene, "none")[12:18, 17:23].astype(int)
        for options, techniques in (
            ({}, ["stencil", "map", "soft", "raytraced"]),
            ({"alpha_cutoff": 0.5}, ["stencil", "per-triangle"]),
            ({"translucent": True}, ["stencil", "map"]),
        ):
            scene.objects[0].material = mapped(textures=[white, white, white, holed], **options)
            for technique in techniques:
                assert abs(renderer.render(scene, technique)[12:18, 17:23] - expected).max() <= 2, technique


def test_maps_count_among_a_materials_textures(renderer):
    with pytest.raises(sv.InputError, match="9 textures on one material"):
        renderer.render(facing(mapped(textures=[coded(TILTED)] * 5)))


def test_a_map_is_read_only_by_the_passes_that_need_it():
    scene = ball_over_a_wall(mapped())
    scene.lights.append(sv.PointLight((-3, 2, 5)))
    with sv.Renderer((40, 30), headless=True) as renderer:
        renderer.render(scene, "map")
        programs = [each for each in renderer._device.programs.values() if isinstance(each, Program)]
    read = {frozenset(name for name in program.kinds if name.startswith("picture_")) for program in programs}
    lit = {"picture_normal", "picture_metallic_roughness"}
    assert read == set(map(frozenset, [(), lit, lit | {"picture_emissive", "picture_occlusion"}]))
