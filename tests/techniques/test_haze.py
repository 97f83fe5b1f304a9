"""Haze against answers from calculus, and against brute force that shares no code with the product."""

import math
from pathlib import Path

import numpy as np
import pytest
from attrs import evolve
from scipy import integrate, ndimage
from trimesh import creation

import volumes as sv
from tests.support.brute_force import HARD_LIGHTS, Thicket
from tests.support.driver import rounding
from tests.support.grids import INTENSITY, Grid
from tests.support.soft import unit
from tests.support.stages import card, placed

DENSITY, WALL = 0.07, 12.0
EXACT = {"stencil": sv.Stencil(), "per-triangle": sv.PerTriangleVolumes(), "soft": sv.SoftVolumes()}
SUN = sv.DirectionalLight((0, -1, 0))
SIZE = 33, 25


@pytest.fixture(scope="module")
def small():
    with sv.Renderer(SIZE, headless=True) as shared:
        yield shared


def hall(objects=(), lights=(SUN,), height=None, haze=None, wall=(0, 0, 0)):
    """The camera is at the origin, and looks along -z at a glowing wall."""
    end = creation.box(bounds=[(-99, -99, -WALL - 1), (99, 99, -WALL)])
    backdrop = sv.Object(end, casts=False, material=sv.Material(wall, unlit=True))
    camera = sv.Camera((0, 0, 0), (0, 0, -1), fov=20, height=height)
    return sv.Scene([backdrop, *objects], list(lights), camera, haze=haze or sv.Haze(DENSITY), srgb=False)


def roof(near, far, height=8, **options):
    """It shades the hall between two depths."""
    return sv.Object(creation.box(bounds=[(-50, height, -far), (50, height + 0.5, -near)]), **options)


def sheet(near, far, material):
    return sv.Object(card(), placed((0, 8, -(near + far) / 2), (50, 1, (far - near) / 2)), material=material)


def rays_of(camera, size=SIZE):
    """From the plane of the eye, and each with its step for a unit of depth."""
    starts, steps = camera.rays(size)
    return (starts - camera.near * steps).reshape(-1, 3), steps.reshape(-1, 3)


def between(scene, near, far):
    """What a light of 1 adds between two depths."""
    lengths = np.linalg.norm(rays_of(scene.camera)[1], axis=1).reshape(*SIZE[::-1], 1)
    return np.exp(-DENSITY * near * lengths) - np.exp(-DENSITY * far * lengths)


def assert_close(got, truth, share=2e-3):
    assert np.max(truth) > 0 and abs(got - truth).max() <= share * np.max(truth)


@pytest.mark.parametrize("height", [None, 3])
@pytest.mark.parametrize("technique", EXACT)
def test_overlapping_shadows_count_once(small, technique, height):
    scene = hall([roof(2, 5), roof(4, 7, 9), roof(4.5, 4.6, 10), roof(9, 20)], height=height)
    assert_close(small.scattered(scene, EXACT[technique]), between(scene, 0, 2) + between(scene, 7, 9))


@pytest.mark.parametrize("height", [None, 3])
@pytest.mark.parametrize("near", [-3, 0, 0.05])
def test_the_camera_may_be_in_shadow_or_on_its_edge(small, near, height):
    scene = hall([roof(near, 4), roof(-1, 0, 9)], height=height)
    assert_close(small.scattered(scene), between(scene, 0, max(near, 0)) + between(scene, 4, WALL))


def test_the_air_before_the_near_plane_has_its_shadows_too(small):
    scene = hall([sheet(1.8, 2.8, None)], [sv.DirectionalLight((0, -1, 0.1))], height=0.01)
    scene.camera.near = 4
    assert_close(small.scattered(scene), between(scene, 0, 1) + between(scene, 2, WALL))


@pytest.mark.parametrize("technique", ["stencil", "map", "raytraced", "blob"])
def test_the_picture_is_the_dimmed_surface_plus_the_light_of_the_air(small, technique):
    sun = sv.DirectionalLight((0, -1, 0), color=(1, 0.5, 0.8), intensity=0.9)
    scene = hall([], [sun], haze=sv.Haze(DENSITY, (0.5, 1, 1)), wall=(0.2, 0.9, 0.6))
    air = between(scene, 0, WALL)
    truth = (1 - air) * (0.2, 0.9, 0.6) + air * (0.45, 0.45, 0.72)
    assert abs(small.render(scene, technique) - 255 * truth).max() <= 1.01


def test_a_surface_too_bright_for_the_screen_is_dimmed_before_it_is_clipped(small):
    scene = hall([], [sv.DirectionalLight((0, 0, -1), intensity=4)], haze=sv.Haze(0.2, (0, 0, 0)))
    scene.objects[0].material, scene.environment = sv.Material((1, 1, 1)), sv.EnvironmentLight(intensity=0)
    assert small.render(scene)[12, 16] == pytest.approx([255 * 4 * math.exp(-0.2 * WALL)] * 3, abs=1)


def test_a_ray_to_the_sky_fills_with_light(small):
    scene = hall([roof(2, 5)], [sv.DirectionalLight((0, -1, 0), intensity=0.6)])
    del scene.objects[0]
    scene.background = sv.Background([(1, 0, 0), (0, 0, 1)])
    assert abs(small.render(scene) - 255 * 0.6 * (1 - between(scene, 2, 5))).max() <= 1


def test_no_density_is_no_haze(small):
    scene = sv.load_scene("cube")
    clear, scene.haze = small.render(scene), sv.Haze(0)
    assert (small.render(scene) == clear).all() and not small.scattered(scene).any()


def test_glass_colours_its_beam_at_each_crossing(small):
    red, blue = np.array([(0.9, 0.2, 0), (0.5, 0.6, 0.9)])
    panes = roof(2, 6, material=sv.Material(transmission=red)), sheet(5, 8, sv.Material(transmission=blue))
    scene = hall([*panes, roof(7, 20, 9)])
    spans = [(0, 2, 1), (2, 5, red**2), (5, 6, red**2 * blue), (6, 7, blue)]
    assert_close(small.scattered(scene), sum(between(scene, *ends) * share for *ends, share in spans))


@pytest.mark.parametrize("texels", [4, 400])
def test_the_holes_of_a_cut_out_let_beams_through(small, texels):
    image = np.full((texels, texels, 4), 255, np.uint8)
    image[texels // 4 : -texels // 4, :, 3] = 0
    holed = sv.Material(textures=[sv.Texture(image, smooth=texels > 4)], alpha_cutoff=0.5)
    scene = hall([sheet(2, 10, holed), roof(5, 6, 9)])
    lit = [(0, 2), (4, 5), (6, 8), (10, WALL)]
    assert_close(small.scattered(scene), sum(between(scene, *ends) for ends in lit), 4e-3)


def test_glass_in_view_hides_only_the_haze_behind_it(small):
    tints = np.array([(0.9, 0.3, 0.5), (0.4, 0.8, 0.5)])
    panes = [
        sv.Object(creation.box(bounds=[(-9, -9, -depth - 1), (9, 9, -depth)]), casts=False, material=material)
        for depth, tint in zip((3, 8), tints, strict=True)
        for material in [sv.Material((0, 0, 0), transmission=tint, double_sided=False)]
    ]
    scene = hall([*panes, roof(2, 5)], wall=(0.5, 0.5, 0.5))
    far = between(scene, 8, WALL) + 0.5 * between(scene, WALL, np.inf)
    truth = between(scene, 0, 2) + tints[0] * (between(scene, 5, 8) + tints[1] * far)
    assert abs(small.render(scene) - 255 * truth).max() <= 1.5


def test_shadow_intensity_and_lights_without_shadows(small):
    weak, free = (
        sv.DirectionalLight((0, -1, 0), shadow_intensity=0.7),
        sv.PointLight((0, 20, 0), shadows=False),
    )
    scene = hall([roof(2, 5)], [weak, free, sv.PointLight((0, 0, -3), on=False)])
    assert_close(small.scattered(scene), 2 * between(scene, 0, WALL) - 0.7 * between(scene, 2, 5))
    weak.haze_intensity, free.haze_intensity = 0, 3
    assert_close(small.scattered(scene), 3 * between(scene, 0, WALL))


def test_a_light_for_some_objects_shines_in_the_air_among_them(small):
    own = [roof(3, 4), roof(3, 9, -9)]
    scene = hall([*own, roof(5, 6, 9)], [sv.DirectionalLight((0, -1, 0), objects=own)])
    assert_close(small.scattered(scene), between(scene, 4, 9))
    scene.lights[0].objects = []
    assert not small.scattered(scene).any()


def test_volumes_that_end_leave_the_air_below_them_lit(small):
    holed = sv.Material(textures=[sv.Texture(np.uint8([[(0, 0, 0, 255), (0, 0, 0, 200)]]))], translucent=True)
    scene = hall([roof(2, 5), sheet(6, 7, holed)], height=3)
    assert_close(small.scattered(scene, sv.Stencil(length=4)), between(scene, 0, WALL))
    assert_close(small.scattered(scene, sv.Stencil(length=11)), small.scattered(scene))


def emitted(light, points):
    """As the manual says."""
    away = points - light.position
    distances = np.linalg.norm(away, axis=-1)
    share = (distances < light.radius) / np.polyval(light.attenuation[::-1], distances).clip(1)
    if isinstance(light, sv.SpotLight):
        angles = np.degrees(np.arccos((unit(away) @ unit(light.direction)).clip(-1, 1)))
        share *= ((light.angle - angles) / max(light.angle - light.beam, 1e-9)).clip(0, 1)
    return share * (away @ light.direction > 0) if isinstance(light, sv.RectLight) else share


LAMPS = {
    "inverse square": sv.PointLight((0.1, 0, -5), attenuation=(0, 0, 9)),
    "linear, with a radius": sv.PointLight((1, 0.5, -5), attenuation=(2, 1, 0), radius=1.7),
    "at the eye": sv.PointLight((0, 0, 0), attenuation=(1, 0, 1)),
    "spot from the side": sv.SpotLight((3, 3, -6), (-1, -1, 0.2), 15, beam=12, attenuation=(1, 0, 0.1)),
    "spot with no beam": sv.SpotLight((0, 1, -6), (0, -1, 0), 40, beam=0),
    "spot with a hard edge": sv.SpotLight((0, 1, -6), (0, -1, 0), 40, beam=40),
    "spot at the camera": sv.SpotLight((0.2, 0, -9), (0, 0, 1), 25, beam=20),
    "half space": sv.SpotLight((0, 1, -6), (0, -1, 1), 90, beam=60),
    "torch": sv.SpotLight((0.2, -0.2, 0), (0, 0, -1), 8, beam=4, attenuation=(1, 0, 0.1)),
    "panel": sv.RectLight((0, 1, -6), (0, -1, 1), attenuation=(1, 0, 0.3)),
}


@pytest.mark.parametrize("lamp", LAMPS)
def test_cones_and_falloff(small, lamp):
    scene, depths = hall([], [LAMPS[lamp]]), np.linspace(1e-9, WALL, 8001)
    steps = rays_of(scene.camera)[1][2::5]
    density = DENSITY * np.linalg.norm(steps, axis=1)[:, None]
    light = emitted(LAMPS[lamp], depths[:, None] * steps[:, None])
    truth = integrate.trapezoid(density * np.exp(-density * depths) * light, depths)
    assert_close(small.scattered(scene).reshape(-1, 3)[2::5], truth[:, None], 3e-3)


def slide(seed, **options):
    return sv.Texture(np.random.default_rng(seed).integers(0, 256, (3, 4, 4), np.uint8), **options)


CUBE = sv.CubeMap([slide(face).image[:, :3].repeat(100, 0).repeat(100, 1) for face in range(6)])
PROJECTORS = {
    "flat": sv.Projector((1, 2, -6), (-0.4, -1, 0.3), slide(0, smooth=False), fov=60, near=1, far=2.8),
    "smooth": sv.Projector((0, 0.5, -11), (0, 0, 1), slide(1), fov=30, attenuation=(1, 0.2, 0)),
    "parallel": sv.ParallelProjector((0, 0.7, -6), (0.2, -1, 0), slide(2), window=(2, -1, -3, 2)),
    "cube": sv.PointProjector((0.3, 0.2, -6), CUBE, direction=(1, 0.3, -1)),
}


@pytest.mark.parametrize(("projector", "srgb"), [*((name, True) for name in PROJECTORS), ("smooth", False)])
def test_a_projector_throws_its_picture_on_the_air_as_on_surfaces(small, projector, srgb):
    """Marching asks the surfaces' own shader what the light sends."""
    scene = hall([roof(0, 1, 50)], [PROJECTORS[projector]])
    scene.srgb, scene.objects[1].mesh = srgb, creation.box(bounds=[(-9, -9, -13), (9, 9, -12.5)])
    scene.objects[1].transform = placed((0, 0, -9)) if projector != "parallel" else placed((0, -40, 0))
    scene.objects.append(sv.Object(creation.box((0.01,) * 3), placed((0, -30, -6))))
    marched, exact = small.scattered(scene, sv.ShadowMap(haze_steps=4096)), small.scattered(scene)
    assert (marched != exact).any()
    assert_close(exact, marched, 0.015)


def by_brute_force(scene, size, ends, light, points=1500):
    """`light(points)` is (n, 3). The `ends` are depths."""
    origins, steps = rays_of(scene.camera, size)
    density = scene.haze.density * np.linalg.norm(steps, axis=1)
    shares = 1 - np.exp(-density * ends)
    depths = -np.log1p(-np.outer(shares, (np.arange(points) + 0.5) / points)) / density[:, None]
    lit = light((origins[:, None] + depths[..., None] * steps[:, None]).reshape(-1, 3))
    return (shares[:, None] * lit.reshape(len(steps), points, -1).mean(axis=1)).reshape(*size[::-1], -1)


def thicket_truth(thicket, size):
    """The haze in front of the surfaces, and how much of it a light with no shadow would give."""
    scene, (light,) = thicket.scene, thicket.scene.lights
    (origins, steps), ends = rays_of(scene.camera, size), np.full(size[0] * size[1], np.inf)
    for face in thicket.faces:
        rays, far, weights = face.hit(origins, steps)
        if not (face.material.translucent or face.material.transmission):
            solid = ~face.look(weights)[1].any(axis=1)
            ends[rays[solid]] = np.minimum(ends[rays[solid]], far[solid])
    x, y, z, w = light.homogeneous
    centre = (x, y, z) @ scene.camera.axes() if isinstance(light, sv.Headlight) else np.array((x, y, z))

    def arriving(points):
        lit = thicket._lit(light, points, unit(centre - w * points))
        if isinstance(light, sv.Projector):
            return lit * (unit(points - light.position) @ unit(light.direction) > 0.015)[:, None]
        if isinstance(light, sv.ParallelProjector):
            across = (points - light.position) @ sv.Camera((0, 0, 0), light.direction).axes()[:2].T
            return lit * (abs(across) < 30).all(axis=1)[:, None]
        return lit

    return by_brute_force(scene, size, ends, arriving, 600), by_brute_force(
        scene, size, ends, np.ones_like, 1
    )


@pytest.mark.parametrize("seed", range(len(HARD_LIGHTS)))
def test_leaves_glass_skins_and_mirrored_instances_at_random(seed):
    thicket, size = Thicket(seed, [HARD_LIGHTS[seed % len(HARD_LIGHTS)]]), (20, 15)
    thicket.scene.haze = sv.Haze(0.15)
    truth, unshadowed = thicket_truth(thicket, size)
    with sv.Renderer(size, headless=True) as renderer:
        # At the outline of a cut-out, the camera may filter the texture, and so show another surface.
        plain = renderer.scattered(evolve(thicket.scene, lights=[SUN]), "none")
        same_surface = abs(plain - unshadowed).max(axis=2) < 1e-3 * rounding()
        assert same_surface.mean() > 0.95
        for technique in sv.Stencil(), sv.RayTraced():
            errors = abs(renderer.scattered(thicket.scene, technique) - truth)[same_surface]
            assert errors.max() < 0.006 * rounding() and errors.mean() < 0.0005 * rounding(), technique


def grid_errors(seed, size=(21, 15)):
    grid = Grid(seed)
    scene, camera = grid.scene(), sv.Camera(grid.eye, grid.target, grid.up, 60, grid.near, height=grid.height)
    scene.haze = sv.Haze(0.2 / grid.scale)
    with sv.Renderer(size, headless=True) as renderer:
        got = renderer.scattered(scene)[..., :1]
    # A ray may lie in a face or in a side of a shadow. Then its neighbour on either side is as right as it.
    errors = np.inf
    for aside in (1e-5, 2e-5, 3e-5) * np.array([(1, 1, 1), (-1, -1, -1), (1, -1, 1), (-1, 1, -1)]):
        camera.eye, camera.target = grid.eye + aside, grid.target + aside
        ends, plain = grid.depths(camera, size), sv.Scene([], [], camera, haze=sv.Haze(0.2))
        for light in grid.lights():
            lit = lambda points, light=light: INTENSITY * ~grid.blocked(points, light)  # noqa: E731
            errors = np.minimum(errors, abs(got - by_brute_force(plain, size, ends, lit, 200))[..., 0])
            if errors.max() < 0.015:
                return errors
    return errors


@pytest.mark.parametrize("seed", range(16))
def test_boxes_lamps_and_cameras_that_touch_and_align(seed):
    wrong = grid_errors(seed) > 0.015
    assert not ndimage.binary_opening(wrong, np.ones((2, 2))).any() and wrong.mean() < 0.03


def test_marching_has_bands_which_more_steps_remove(small):
    scene = hall([roof(depth, depth + 0.3) for depth in (1.5, 3, 4.2, 7, 9.5)])
    exact = small.scattered(scene)
    few, many = (abs(small.scattered(scene, sv.ShadowMap(haze_steps=n)) - exact).max() for n in (8, 1024))
    assert few > 0.02 and many < 0.004


@pytest.mark.parametrize("technique", [sv.ShadowMap(haze_steps=256), sv.MomentShadowMap()], ids=repr)
@pytest.mark.parametrize(
    "light", [SUN, sv.PointLight((0, 9.5, -4)), sv.SpotLight((0, 20, -4), (0, -1, 0), 40)]
)
def test_maps_shadow_air_in_front_of_surfaces_that_get_no_shadow(small, technique, light):
    scene = hall([sv.Object(creation.box(bounds=[(-3, 8, -4.3), (3, 8.2, -3.7)]))], [light])
    exact, free = small.scattered(scene), small.scattered(scene, "none")
    assert abs(small.scattered(scene, technique) - exact).mean() < 0.3 * (free - exact).mean()


@pytest.mark.parametrize(
    "technique", ["reference", "geometry-shader", "wedges", "zpass", "blob", "planar", "none"]
)
def test_what_the_other_techniques_do(small, technique):
    scene = hall([roof(-1, 5)])
    assert_close(small.scattered(scene, technique), between(scene, 0 if technique == "none" else 5, WALL))


@pytest.mark.parametrize("haze_intensity", [0.5, 3])
@pytest.mark.parametrize("shadow_intensity", [0.4, 1])
def test_with_no_shadows_all_the_air_is_lit(small, haze_intensity, shadow_intensity):
    sun = sv.DirectionalLight((0, -1, 0), haze_intensity=haze_intensity, shadow_intensity=shadow_intensity)
    scene = hall([roof(-1, 5)], [sun])
    assert_close(small.scattered(scene, "none"), haze_intensity * between(scene, 0, WALL))


def test_rays_to_a_light_with_a_size_soften_its_beams():
    """Half a plane hides half of a wide sun from every point below its edge."""
    half = sv.Object(creation.box(bounds=[(-90, 8, -90), (0, 8.01, 90)]))
    scene = hall([half], [sv.DirectionalLight((0, -1, 0), source_angle=40)], height=0.1)
    with sv.Renderer((11, 9), headless=True) as tiny:  # all its rays are parallel
        assert_close(tiny.scattered(scene, sv.RayTraced(1024)), between(scene, 0, WALL)[0, 0] / 2, 0.06)


def test_each_antialiasing_sample_gets_the_haze_up_to_its_own_surface():
    post = sv.Object(creation.box(bounds=[(0, -9, -2), (9, 9, -1)]), casts=False)
    post.material = sv.Material((0, 0, 0), unlit=True)
    scene = hall([post, roof(3, 5)], height=3)
    with sv.Renderer(SIZE, samples=4, headless=True) as renderer:
        left, middle, right = renderer.render(scene)[12, 15:18, 0]
    near, far = between(scene, 0, 1)[0, 0, 0], (between(scene, 0, 3) + between(scene, 5, WALL))[0, 0, 0]
    assert [left, middle, right] == pytest.approx(255 * np.array([far, (near + far) / 2, near]), abs=1.1)


def test_the_edge_of_a_beam_is_antialiased():
    scene = hall([sv.Object(creation.box(bounds=[(0, 8, -50), (50, 9, 50)]))], height=3)
    with sv.Renderer(SIZE, samples=4, headless=True) as renderer:
        row = renderer.render(scene)[12, 15:18, 0]
    assert row == pytest.approx(255 * between(scene, 0, WALL)[0, 0, 0] * np.array([1, 0.5, 0]), abs=1.1)


@pytest.mark.parametrize("technique", ["stencil", "map", "raytraced"])
@pytest.mark.parametrize("density", [1e-300, 1e-12, 1e3, 1e300])
def test_the_sky_is_full_of_light_at_any_density(small, technique, density):
    scene = hall([roof(2, 5)], haze=sv.Haze(density))
    del scene.objects[0]
    assert_close(small.scattered(scene, technique), 1)


def test_a_mirror_that_is_drawn_once_is_drawn_again_for_haze():
    scene = sv.load_scene(Path(__file__).parents[2] / "meshes/mirror.x3dv")
    with sv.Renderer(SIZE, headless=True) as used, sv.Renderer(SIZE, headless=True) as fresh:
        used.render(scene)
        scene.haze = sv.Haze(0.02)
        assert (used.render(scene) == fresh.render(scene)).all()


@pytest.mark.parametrize(("scale", "shift"), [(1e-6, 0), (1e6, 0), (1, 1e6)])
def test_any_scale_and_place(small, scale, shift):
    def scene_at(scale, shift):
        picture = sv.Texture(np.uint8([[0, 255], [255, 90]]), smooth=False)
        lamp = sv.Projector(scale * np.array((0.3, 9.5, -4)) + shift, (0, -1, 0), picture, fov=80)
        scene = hall([roof(3.8, 4.1)], [lamp], haze=sv.Haze(DENSITY / scale))
        for thing in scene.objects:
            thing.transform = placed((shift,) * 3, scale)
        scene.camera = sv.Camera((shift,) * 3, (shift, shift, shift - scale), fov=20, near=0.1 * scale)
        return scene

    assert_close(small.scattered(scene_at(scale, shift)), small.scattered(scene_at(1, 0)))


@pytest.mark.parametrize("arguments", [(-1,), (math.inf,), ("thick",), (0.1, (1, 1)), (0.1, (1, -1, 1))])
def test_bad_haze_is_refused(arguments):
    with pytest.raises(sv.InputError, match="Haze"):
        sv.Haze(*arguments)
