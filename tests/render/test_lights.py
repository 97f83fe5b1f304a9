"""Shading against the lighting equation of X3D, worked out by hand."""

import math

import numpy as np
import pytest
from trimesh import creation

import volumes as sv
from tests.support.meshes import raw
from tests.support.stages import placed
from tests.support.swatch import SIX_COLORS, at, colored_cube, facing, plain, quarters, square

WHITE = sv.Material((1, 1, 1))
SHADOWING = pytest.mark.parametrize(
    "technique", [sv.Stencil(), sv.Stencil("zfail"), sv.ShadowMap(), sv.RayTraced()]
)
AHEAD = (0, 0, -1)


def near(color):
    return pytest.approx(np.broadcast_to(color, 3), abs=0.012)


def blocker(position, half=0.3):
    return sv.Object(square(half), placed(position), visible=False)


def test_coloured_lights_add_by_their_cosines(renderer):
    lights = [
        sv.DirectionalLight(AHEAD, color=(0.5, 0, 0)),
        sv.DirectionalLight((math.sqrt(3), 0, -1), color=(0.2, 1, 0)),
    ]
    scene = facing(
        sv.Material((1, 0.8, 1), emissive=(0, 0, 0.3)), [*lights, sv.DirectionalLight(AHEAD, on=False)]
    )
    assert at(renderer.render(scene, sv.Stencil())) == near((0.6, 0.4, 0.3))


def test_output_is_srgb(renderer):
    scene = facing(WHITE, [sv.DirectionalLight(AHEAD, intensity=0.1)] * 2, srgb=True)
    assert at(renderer.render(scene, sv.Stencil())) == near(1.055 * 0.2 ** (1 / 2.4) - 0.055)


def test_the_highlight_follows_the_half_vector(renderer):
    scene = facing(
        sv.Material((0, 0, 0), specular=(1, 1, 1), shininess=10), [sv.DirectionalLight((1, 0, -1))]
    )
    assert at(renderer.render(scene, sv.Stencil())) == near(math.cos(math.pi / 8) ** 10)


def test_attenuation_and_radius(renderer):
    picture = renderer.render(
        facing(WHITE, [sv.PointLight((0, 0, 2), attenuation=(1, 0.5, 0.25), radius=3)]), sv.Stencil()
    )
    assert at(picture) == near(1 / 3)
    assert at(picture, 1.5) == near(0.8 / (1 + 1.25 + 6.25 / 4))
    assert at(picture, 2.4) == near(0)


@pytest.mark.parametrize(("degrees", "share"), [(10, 1), (30, 0.5), (35, 0.25), (42, 0)])
def test_a_spot_fades_linearly_from_beam_to_cut_off(renderer, degrees, share):
    picture = renderer.render(facing(WHITE, [sv.SpotLight((0, 0, 3), AHEAD, 40, beam=20)]), sv.Stencil())
    angle = math.radians(degrees)
    assert at(picture, 3 * math.tan(angle)) == near(share * math.cos(angle))


def test_a_headlight_turns_with_the_camera(renderer):
    scene = facing(WHITE, [sv.Headlight()])
    scene.camera.eye = (4, 0, 3)
    assert at(renderer.render(scene, sv.Stencil())) == near(0.6)


@SHADOWING
@pytest.mark.parametrize("first", [True, False])
@pytest.mark.parametrize(
    ("options", "left"),
    [({}, 0), ({"shadow_intensity": 0.75}, 0.2), ({"shadows": False}, 0.8), ({"ambient": 0.1}, 0.1)],
)
def test_what_a_shadow_leaves(smaller, technique, first, options, left):
    light = sv.DirectionalLight(AHEAD, intensity=0.8, **options)
    scene = facing(WHITE, [light] if first else [sv.DirectionalLight(AHEAD, intensity=0), light])
    scene.objects.append(blocker((0, 0, 1)))
    picture = smaller.render(scene, technique)
    assert at(picture) == near(left)
    assert at(picture, 1) == near(0.8 + light.ambient)


@SHADOWING
def test_objects_that_do_not_cast_or_receive(smaller, technique):
    scene = facing(WHITE, [sv.DirectionalLight(AHEAD)])
    scene.objects += [blocker((0, 0, 1)), blocker((1, 0, 1))]
    scene.objects[2].casts = False
    picture = smaller.render(scene, technique)
    assert (at(picture), at(picture, 1)) == (near(0), near(1))
    scene.objects[0].receives = False
    assert at(smaller.render(scene, technique)) == near(1)


@SHADOWING
def test_a_local_light_reaches_and_is_blocked_by_only_its_objects(smaller, technique):
    tile, shade = square(0.9), square(0.2)
    tiles = [sv.Object(tile, placed((x, 0, 0)), material=WHITE) for x in (-2, 0, 2)]
    shades = [sv.Object(shade, placed((x, 0, 1)), visible=False) for x in (-2, 0)]
    scene = facing(WHITE, [sv.DirectionalLight(AHEAD, objects=[*tiles[:2], shades[0]])])
    scene.objects = tiles + shades
    picture = smaller.render(scene, technique)
    assert [at(picture, x) for x in (-2, -2.6, 0, 2)] == [near(0), near(1), near(1), near(0)]


@SHADOWING
def test_twelve_lights_cast_twelve_shadows(smaller, technique):
    ways = [(math.cos(a), math.sin(a)) for a in np.arange(12) * math.tau / 12]
    scene = facing(
        WHITE, [sv.DirectionalLight((*way, -1), intensity=20 / 255 * math.sqrt(2)) for way in ways]
    )
    scene.objects.append(blocker((0, 0, 2)))
    picture = smaller.render(scene, technique)
    assert at(picture) == near(240 / 255)
    assert [at(picture, 2 * x, 2 * y) for x, y in ways] == [near(220 / 255)] * 12


def projectors():
    slide = sv.Texture(quarters(), smooth=False, repeat=(False, False))
    faces = [plain((0, 0, 0))] * 5 + [quarters().repeat(8, 0).repeat(8, 1)]
    return [
        sv.Projector((0, 0, 2), AHEAD, slide, fov=90),
        sv.ParallelProjector((0, 0, 2), AHEAD, slide, window=(-2, -2, 2, 2)),
        sv.PointProjector((0, 0, 2), sv.CubeMap(faces)),
    ]


@SHADOWING
@pytest.mark.parametrize("projector", projectors())
def test_projectors_throw_their_picture_upright_and_are_blocked(smaller, technique, projector):
    parallel = isinstance(projector, sv.ParallelProjector)
    cosine = 1 if parallel else 2 / math.sqrt(6)
    scene = facing(WHITE, [projector])
    behind = blocker((0, 0, 3), 4)
    scene.objects += [blocker((1, -1, 1) if parallel else (0.5, -0.5, 1), 0.15), behind]
    picture = smaller.render(scene, technique)
    corners = [at(picture, x, y) for y in (1, -1) for x in (-1, 1)]
    assert corners == [near(np.multiply(color, cosine / 255)) for color in (*SIX_COLORS[:3], (0, 0, 0))]
    assert at(picture, 1.5, -1.5)[:2].min() > 0.6
    assert at(picture, 2.5, 1) == near(0)


@SHADOWING
def test_a_parallel_projector_inside_a_room_is_blocked_only_by_what_is_ahead(smaller, technique):
    scene = facing(WHITE, projectors()[1:2])
    ramp = raw([(-2, 0.5, 1), (2, 0.5, 3), (2, 1.5, 3), (-2, 1.5, 1)], [(0, 1, 2), (0, 2, 3)])
    scene.objects += [sv.Object(creation.box((9, 9, 9)), visible=False), sv.Object(ramp, visible=False)]
    picture = smaller.render(scene, technique)
    assert [at(picture, -1, 1), at(picture, 1, 1), at(picture, -1, -1)] == [
        near(0),
        near((0, 1, 0)),
        near((0, 0, 1)),
    ]


@pytest.mark.parametrize("which", [0, 1])
@pytest.mark.parametrize("change", [{"direction": (0, 0, 1)}, {"near": 2.1}, {"far": 1.9}])
def test_nothing_is_projected_backwards_or_outside_near_and_far(renderer, which, change):
    projector = projectors()[which]
    for name, value in change.items():
        setattr(projector, name, value)
    assert not renderer.render(facing(WHITE, [projector], half=5), sv.Stencil()).any()


def test_a_wide_slide_widens_the_frustum(renderer):
    slide = sv.Texture(np.full((2, 6), 255, np.uint8))
    picture = renderer.render(facing(WHITE, [sv.Projector((0, 0, 1), AHEAD, slide, fov=90)]), sv.Stencil())
    assert [at(picture, x, y).any() for x, y in ((2.9, 0.9), (3.1, 0), (0, 1.1))] == [True, False, False]


def test_a_point_projector_turns_its_front_face_along_its_direction(renderer):
    scene = facing(WHITE, [sv.PointProjector((0, 0, 1), colored_cube(), direction=(1, 0, 0))])
    assert at(renderer.render(scene, sv.Stencil())) == near((0, 1, 0))  # its left


def test_environment_light_from_sky_and_ground(renderer):
    scene = facing(
        sv.Material((1, 1, 1), ambient=0.5), environment=sv.EnvironmentLight((1, 0, 0), ground=(0, 0, 0.4))
    )
    assert at(renderer.render(scene, sv.Stencil())) == near((0.25, 0, 0.1))


@pytest.mark.parametrize(("face", "share"), [(4, 0.5541), (0, 0.1115), (5, 0)])
def test_environment_light_from_a_cube_map_is_its_form_factor(renderer, face, share):
    sky = sv.CubeMap([plain((255,) * 3 if index == face else (0, 0, 0)) for index in range(6)])
    scene = facing(WHITE, environment=sv.EnvironmentLight((1, 1, 1), texture=sky))
    assert at(renderer.render(scene, sv.Stencil())) == near(share)


def test_a_translucent_surface_blends_over_what_is_behind(renderer):
    scene = facing(sv.Material((1, 0, 0)), [sv.DirectionalLight(AHEAD)])
    glass = sv.Material((0, 0, 1), alpha=0.25, translucent=True)
    scene.objects.insert(0, sv.Object(square(), placed((0, 0, 1)), casts=False, material=glass))
    assert at(renderer.render(scene, sv.Stencil())) == near((0.75, 0, 0.25))


@pytest.mark.parametrize("scale", [1, (1, 0.4, 1.5), (-1, 1, 1)])
@pytest.mark.parametrize("miswound", [False, True])
def test_smooth_shading_meets_the_shadow_without_a_sawtooth(renderer, scale, miswound):
    ball = creation.icosphere(2, 2)
    flipped = miswound & (np.random.default_rng(0).random((len(ball.faces), 1)) < 0.5)
    scene = facing(WHITE, [sv.DirectionalLight((1, -0.3, -0.2))])
    scene.objects = [
        sv.Object(
            raw(ball.vertices, np.where(flipped, ball.faces[:, ::-1], ball.faces)),
            placed(scale=scale),
            material=WHITE,
        )
    ]
    shadowed, unshadowed = (renderer.render(scene, t).astype(int) for t in (sv.Stencil(), sv.NoShadows()))
    assert abs(shadowed - unshadowed).max() <= 2
    if scale == 1:  # and it is as smooth as a true sphere
        x = np.linspace(-1.8, -0.8, 20)
        cosines = (np.sqrt(4 - x**2) * 0.2 - x) / 2 / math.hypot(1, 0.3, 0.2)
        assert [at(shadowed, place)[0] for place in x] == pytest.approx(cosines, abs=0.03)


@pytest.mark.parametrize(("crease", "shades"), [(20, range(1, 8)), (60, range(50, 256))])
def test_edges_sharper_than_the_crease_angle_stay_sharp(renderer, crease, shades):
    prism = creation.cylinder(2, 4, sections=8).apply_transform(np.eye(4)[[0, 2, 1, 3]])
    scene = facing(WHITE, [sv.Headlight()])
    scene.objects = [sv.Object(prism, material=WHITE, crease=crease)]
    assert len(np.unique(renderer.render(scene, sv.Stencil())[180, 130:350, 0])) in shades


def test_a_scan_is_smoothed_more_than_a_machined_part(renderer):
    def picture(mesh, crease):
        scene = facing(WHITE, [sv.Headlight()])
        scene.objects = [sv.Object(mesh, material=WHITE, crease=crease)]
        return renderer.render(scene, sv.Stencil())

    scan = creation.icosphere(4, 2)
    scan.vertices += np.random.default_rng(0).normal(0, 0.03, scan.vertices.shape)
    part = creation.cylinder(2, 4, sections=8).apply_transform(np.eye(4)[[0, 2, 1, 3]])
    for _ in range(4):
        part = part.subdivide()
    for mesh, suited, other in ((scan, 80, 40), (part, 40, 80)):
        assert (picture(mesh, None) == picture(mesh, suited)).all()
        assert (picture(mesh, None) != picture(mesh, other)).any()


@SHADOWING
@pytest.mark.parametrize("receives", [True, False])
@pytest.mark.parametrize("alpha", [1, 0.5])
def test_faces_that_coincide_are_lit_once(smaller, technique, receives, alpha):
    material = sv.Material((1, 1, 1), alpha=alpha, translucent=alpha < 1)
    lights = [sv.DirectionalLight(AHEAD, intensity=0.2, shadow_intensity=0.5) for _ in range(3)]
    scene = facing(material, lights, background=sv.Background((0, 0, 0)))
    sheet = scene.objects[0]
    sheet.mesh = raw(sheet.mesh.vertices, [*sheet.mesh.faces, *sheet.mesh.faces[:, ::-1]])
    sheet.receives = receives
    scene.objects.append(blocker((0, 0, 1)))
    picture = smaller.render(scene, technique)
    assert at(picture, 1) == near(0.6 * alpha)
    assert at(picture) == near((0.3 if receives else 0.6) * alpha)
