"""Texture stages, generated coordinates and skies, against the formulas of X3D."""

import numpy as np
import pytest
from trimesh import creation
from trimesh.transformations import rotation_matrix

import volumes as sv
from tests.support.stages import placed
from tests.support.swatch import SIX_COLORS, at, colored_cube, facing, plain, quarters, square

TEXEL, DIFFUSE, FACTOR = (
    np.array([0.2, 0.8, 0.4, 0.6]),
    np.array([0.5, 0.25, 0.9, 0.3]),
    np.array([1, 0.2, 0, 0.8]),
)
T, S = TEXEL[:3], DIFFUSE[:3]
MODES = {
    "modulate": T * S, "modulate2x": 2 * T * S, "modulate4x": 4 * T * S, "replace": T, "selectarg1": T,
    "selectarg2": S, "off": S, "add": T + S, "addsigned": T + S - 0.5, "addsigned2x": 2 * (T + S) - 1,
    "addsmooth": T + (1 - T) * S, "subtract": T - S, "blenddiffusealpha": 0.3 * T + 0.7 * S,
    "blendtexturealpha": 0.6 * T + 0.4 * S, "blendfactoralpha": 0.8 * T + 0.2 * S,
    "blendcurrentalpha": 0.3 * T + 0.7 * S, "modulatealpha_addcolor": T + 0.6 * S,
    "modulateinvalpha_addcolor": T + 0.4 * S, "modulateinvcolor_addalpha": (1 - T) * S + 0.6,
    "dotproduct3": 4 * (T - 0.5) @ (S - 0.5),
}  # fmt: skip


def near(color):
    return pytest.approx(np.broadcast_to(np.clip(color, 0, 1), 3), abs=0.015)


def unlit(*stages, color=(1, 1, 1, 1), **options):
    return sv.Material(color[:3], alpha=color[3], textures=stages, unlit=True, **options)


def texel_stage(**options):
    return sv.TextureStage(sv.Texture(plain(np.rint(TEXEL * 255))), factor=FACTOR, **options)


def ramp():
    """Its red and green are its own coordinates."""
    u, v = np.meshgrid(np.arange(256), np.arange(256)[::-1])
    return sv.Texture(np.dstack([u, v, 0 * u]).astype(np.uint8), repeat=(False, False))


@pytest.mark.parametrize("mode", MODES)
def test_modes(renderer, mode):
    scene = facing(unlit(texel_stage(mode=mode), color=DIFFUSE))
    assert at(renderer.render(scene, sv.NoShadows())) == near(MODES[mode])


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, T * T * S),
        ({"source": "diffuse"}, T * S),
        ({"source": "factor"}, T * FACTOR[:3]),
        ({"source": "specular"}, T * 0.5),
        ({"function": "complement"}, 1 - T * T * S),
        ({"function": "alphareplicate", "alpha_mode": "add"}, 0.6 + 0.6 * 0.3),
    ],
)
def test_a_second_stage_s_source_and_function(renderer, options, expected):
    material = unlit(texel_stage(), texel_stage(**options), color=DIFFUSE, specular=(0.5,) * 3)
    assert at(renderer.render(facing(material), sv.NoShadows())) == near(expected)


def test_a_picture_is_upright_and_follows_its_transform(renderer):
    stage = sv.TextureStage(sv.Texture(quarters(), smooth=False))
    scene = facing(unlit(stage), half=2)
    picture = renderer.render(scene, sv.NoShadows())
    assert [tuple(255 * at(picture, x, y)) for y in (1, -1) for x in (-1, 1)] == list(SIX_COLORS[:4])
    stage.transform = placed((0.5, 0, 0))
    assert at(renderer.render(scene, sv.NoShadows()), 1, 1) == near((1, 0, 0))


def test_each_stage_has_its_own_coordinates(renderer):
    scene = facing(
        unlit(sv.TextureStage(ramp(), coordinates=1), sv.TextureStage(colored_cube(), mode="add")), half=2
    )
    scene.objects[0].mesh.vertex_attributes["uv1"] = np.full((4, 2), (0.1, 0.7))
    assert at(renderer.render(scene, sv.NoShadows())) == near((1, 0.7, 1))  # it mirrors the back face


@pytest.mark.parametrize("kind", ["vertex_colors", "face_colors"])
def test_the_mesh_s_own_colours_come_out_as_they_went_in(renderer, kind):
    scene = facing(None, [sv.Headlight()], srgb=True)
    setattr(scene.objects[0].mesh.visual, kind, (200, 100, 30))
    assert at(renderer.render(scene, sv.Stencil())) == near(np.divide((200, 100, 30), 255))


# A ball of radius 2, turned a quarter about z and seen at (0.6, 0.8) in the camera's frame.
BALL = creation.icosphere(4, 2)
NORMAL = np.array([0.3, 0.4, 0.75**0.5])
LOCAL_NORMAL = np.array([0.4, -0.3, 0.75**0.5])
REFLECTED = 2 * NORMAL[2] * NORMAL - (0, 0, 1)
TO_POINT = (2 * LOCAL_NORMAL - (1, 0, 9)) / np.linalg.norm(2 * LOCAL_NORMAL - (1, 0, 9))
GENERATED = [
    ("sphere", (), NORMAL / 2 + 0.5),
    ("sphere-local", (), LOCAL_NORMAL / 2 + 0.5),
    ("cameraspacenormal", (), NORMAL),
    ("worldspacenormal", (), NORMAL),
    ("cameraspaceposition", (), 2 * NORMAL),
    ("coord-eye", (), 2 * NORMAL),
    ("coord", (), 2 * LOCAL_NORMAL),
    ("cameraspacereflectionvector", (), REFLECTED),
    ("worldspacereflectionvector", (), REFLECTED),
    ("sphere-reflect", (), REFLECTED),
    ("sphere-reflect", (2,), (0.75**0.5 / 2 - (1 - 0.25 / 4) ** 0.5) * NORMAL),  # Snell's law
    ("sphere-reflect-local", (0, 1, 0, 9), TO_POINT - 2 * (TO_POINT @ LOCAL_NORMAL) * LOCAL_NORMAL),
    ("noise", (0, 0, 0, 3, -2, 7), np.zeros(3)),  # a lattice point
    ("noise-eye", (0, 0, 0, 3, -2, 7), np.zeros(3)),
]


@pytest.mark.parametrize(("name", "parameters", "expected"), GENERATED)
def test_generated_coordinates(renderer, name, parameters, expected):
    stage = sv.TextureStage(
        ramp(), coordinates=name, parameters=parameters, transform=placed((0.5, 0.5, 0), 0.5)
    )
    turned = np.array([(0, -1, 0, 0), (1, 0, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1)])
    scene = facing(None)
    scene.objects = [sv.Object(BALL, turned, material=unlit(stage))]
    assert at(renderer.render(scene, sv.NoShadows()), 0.6, 0.8) == near((*(expected[:2] / 2 + 0.5), 0))


def test_noise_varies_smoothly_about_zero(renderer):
    stage = sv.TextureStage(ramp(), coordinates="noise", transform=placed((0.5, 0.5, 0), 0.5))
    red = renderer.render(facing(unlit(stage)), sv.NoShadows())[..., 0].astype(float)
    assert abs(red.mean() - 128) < 8 < red.std()
    assert abs(np.diff(red)).max() < 8


WAYS = [(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0), (0, 0, 1), (0, 0, -1)]


@pytest.mark.parametrize("face", range(6))
def test_each_face_of_a_sky_is_upright_and_unmirrored(renderer, face):
    marked = quarters().repeat(8, 0).repeat(8, 1)
    sky = sv.CubeMap([marked if index == face else plain((0, 0, 0)) for index in range(6)])
    scene = sv.Scene([], [], sv.Camera((0, 0, 0), WAYS[face], fov=60), background=sv.Background(sky=sky))
    picture = renderer.render(scene, sv.NoShadows())
    assert [at(picture, x, y) for y in (2, -2) for x in (-2, 2)] == [
        near(np.divide(c, 255)) for c in SIX_COLORS[:4]
    ]


def test_a_gradient_blends_between_its_angles(renderer):
    background = sv.Background([(1, 0, 0), (0, 0, 1)], [60, 100])
    scene = sv.Scene([], [], sv.Camera((0, 0, 0), (1, 0, 0), fov=90), background=background, srgb=False)
    picture = renderer.render(scene, sv.NoShadows())
    assert [at(picture, 0, y) for y in (2.5, 0, -2)] == [
        near((1, 0, 0)),
        near((0.25, 0, 0.75)),
        near((0, 0, 1)),
    ]


@pytest.mark.parametrize("live", [True, False])
def test_a_generated_cube_map_mirrors_the_scene(renderer, live):
    scene = facing(unlit(sv.GeneratedCubeMap(size=32, live=live)), half=1)
    wall = sv.Object(square(3), placed((0, 0, 6)), material=unlit(color=(0, 1, 0, 1)))  # behind the camera
    scene.objects.append(wall)
    assert at(renderer.render(scene, sv.Stencil())) == near((0, 1, 0))
    wall.material.color = (1, 0, 0)
    assert at(renderer.render(scene, sv.Stencil())) == near((1, 0, 0) if live else (0, 1, 0))


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("live", [True, False])
def test_a_mirror_shows_what_another_mirror_shows(renderer, live, order):
    """The ray goes back past the camera, and a tilted mirror there sends it to a green wall at the side."""
    scene = facing(unlit(sv.GeneratedCubeMap(size=32, live=live)), half=1)
    tilted = placed((0, 0, 8)) @ rotation_matrix(np.pi / 4, (0, 1, 0))
    walls = [placed((x, 0, 8)) @ rotation_matrix(np.pi / 2, (0, 1, 0)) for x in (-6, 6)]
    scene.objects += [
        sv.Object(square(2), tilted, material=unlit(sv.GeneratedCubeMap(size=32, live=live))),
        sv.Object(square(2), walls[0], material=unlit(color=(0, 1, 0, 1))),
        sv.Object(square(2), walls[1], material=unlit(color=(1, 0, 0, 1))),
    ]
    scene.objects = scene.objects[::order]
    assert at(renderer.render(scene, sv.Stencil())) == near((0, 1, 0))


@pytest.mark.parametrize("live", [True, False])
def test_each_instance_of_a_mirror_shows_its_own_surroundings(renderer, live):
    """Straight behind the camera's plane, each has a small card of its own."""
    places, colors = (-1.2, 0, 1.2), np.eye(3)
    material = unlit(sv.GeneratedCubeMap(size=32, live=live))
    mirrors = sv.Object(square(0.5), [placed((x, 0, 0)) for x in places], material=material)
    cards = [
        sv.Object(square(0.5), placed((x, 0, 4)), material=unlit(color=(*color, 1)))
        for x, color in zip(places, colors, strict=True)
    ]
    scene = sv.Scene([cards[0], mirrors, *cards[1:]], [], sv.Camera((0, 0, 3), (0, 0, 0), height=3))
    picture = renderer.render(scene) / 255
    height, width, _ = picture.shape
    for x, color in zip(places, colors, strict=True):
        assert picture[height // 2, round(width / 2 + x * height / 3)] == near(color)


@pytest.mark.parametrize("trilinear", [True, False])
def test_a_shrunk_picture_is_blended_only_if_it_is_trilinear(renderer, trilinear):
    def shown(stripes, texels):
        row = np.tile(np.uint8([0, 255]).repeat(texels), stripes)
        material = sv.Material((1, 1, 1), textures=[sv.Texture(row[None], trilinear=trilinear)], unlit=True)
        return renderer.render(facing(material, half=1.1), "none")[180, 190:290, 0]

    assert np.isin(shown(4, 32), (0, 255)).all() != trilinear
    assert np.ptp(shown(512, 1)) < 3  # either way, it has mipmaps
    assert len(np.unique(shown(1, 1))) > 20  # and it is smooth from close up


@pytest.mark.parametrize("rows", [3, 128], ids=["averaged by us", "averaged by the driver"])
def test_fine_stripes_shrink_to_half_of_the_light(renderer, rows):
    stripes = sv.Texture(np.tile(np.uint8([0, 255]), (rows, 512)))
    scene = facing(sv.Material((1, 1, 1), textures=[stripes], unlit=True), half=1.1)
    for scene.srgb, grey in (True, 188), (False, 128):
        assert renderer.render(scene, "none")[180, 190:290] == pytest.approx(grey, abs=2)
