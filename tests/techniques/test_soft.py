import attrs
import numpy as np
import pytest
from trimesh import creation, transformations

import volumes as sv
from tests.support.driver import rounding
from tests.support.meshes import raw
from tests.support.puppets import dumbbell, swung
from tests.support.soft import AHEAD, CAMERA, DOWN, Traced, assert_alike, box, hard_case, sheet
from tests.support.stages import floor, placed, world_meshes
from volumes.techniques.soft.technique import coverage_at

SIZE = 90, 60
PANEL = sv.RectLight((0, 4, 0), DOWN, (2, 1), AHEAD)
BALL = sv.PointLight((-2, 5, -1), source_radius=0.7)
ABOVE = sv.Camera((0, 5, 0), (0, 0, 0), up=AHEAD, height=2)
BOTH = pytest.mark.parametrize("kind", [sv.SoftVolumes, sv.RayTraced])


@pytest.fixture(scope="module")
def small():
    with sv.Renderer(SIZE, headless=True) as renderer:
        yield renderer


def assert_traced(renderer, scene, technique, meshes=None):
    truth = Traced(meshes or world_meshes(scene), scene.camera, SIZE).share(scene.lights[0])
    assert_alike(renderer.visibility(scene, technique)[0], truth, strays=0.002)


def hidden(mesh, **material):
    return sv.Object(mesh, visible=False, material=sv.Material(**material))


@BOTH
@pytest.mark.parametrize(
    "name", ["boxes on a grid", "setting sun", "panel in a ceiling", "ball in the floor"]
)
def test_agrees_with_the_independent_tracer(small, kind, name):
    meshes, light = hard_case(name)
    assert_traced(small, sv.Scene([sv.Object(mesh) for mesh in meshes], [light], CAMERA), kind())


@BOTH
def test_a_straight_edge_under_a_panel_gives_a_straight_ramp(small, kind):
    scene = sv.Scene([hidden(sheet(2, (-9, 0), (-9, 9))), sv.Object(floor())], [PANEL], ABOVE)
    x = ABOVE.rays(SIZE)[0][..., 0]
    assert small.visibility(scene, kind())[0] == pytest.approx(np.clip((x + 1) / 2, 0, 1), abs=0.003)


@BOTH
def test_a_floor_just_under_a_huge_ball(small, kind):
    meshes, ball = [sheet(0.1, (-9, 0), (-9, 9)), floor()], sv.PointLight((0, 200.2, 0), source_radius=200)
    scene = sv.Scene([sv.Object(mesh) for mesh in meshes], [ball], attrs.evolve(ABOVE, eye=(0, 0.15, 0)))
    scene.camera.near = 0.01
    truth = Traced(meshes, scene.camera, SIZE).share(ball)
    assert_alike(small.visibility(scene, kind())[0], truth)


@BOTH
def test_panes_multiply_alpha_casts_in_proportion_and_clear_casts_nothing(small, kind):
    panes = [
        hidden(sheet(2, (-9, 0), (-9, 9)), transmission=(0.9, 0.3, 0)),
        hidden(sheet(1, (-9, 9), (-9, 9)), translucent=True, alpha=0.25),
        hidden(box((0, 3, 0)), translucent=True, alpha=0),
    ]
    got = small.transmittance(sv.Scene([*panes, sv.Object(floor())], [PANEL], ABOVE), kind(64))[0]
    bare = np.clip((ABOVE.rays(SIZE)[0][..., :1] + 1) / 2, 0, 1)
    assert got == pytest.approx(0.75 * (bare + (1 - bare) * (0.9, 0.3, 0)), abs=0.01)


def test_instances_among_other_meshes(small):
    places = [placed((-1.5, 1, 0), (-1, 1, 0.5)), placed((0, 0.5, 1)), placed((1, 2, 0), 0.7)]
    shiny = sv.Material(specular=(1, 1, 1))  # so the draw list's order is not the table's
    things = [
        sv.Object(box((2, 0.5, 1))),
        sv.Object(creation.box(), places, material=shiny),
        sv.Object(floor()),
    ]
    scene = sv.Scene(things, [BALL], CAMERA)
    assert_traced(small, scene, sv.SoftVolumes())
    things[1].receives = False
    assert small.visibility(scene, sv.SoftVolumes()) == pytest.approx(
        small.visibility(scene, sv.RayTraced()), abs=0.03, nan_ok=True
    )


def test_a_skinned_caster_casts_each_pose(small):
    puppet = dumbbell(transform=placed((0, 1.5, 0)))
    scene, right = sv.Scene([puppet, sv.Object(floor())], [BALL], CAMERA), puppet.mesh.vertices[:, :1] > 0
    for degrees in (0, 70):
        puppet.joint_matrices = swung(degrees)
        rest = puppet.mesh.vertices
        posed = np.where(right, rest @ swung(degrees)[1, :3, :3].T, rest) + np.array([0, 1.5, 0])
        assert_traced(small, scene, sv.SoftVolumes(), [raw(posed, puppet.mesh.faces), floor()])


def test_with_a_light_of_no_size_it_equals_stencil(small):
    lights = [
        sv.PointLight((2, 5, 1)),
        sv.DirectionalLight((1, -2, 0)),
        sv.RectLight((0, 4, 0), DOWN, (0, 0)),
    ]
    scene = sv.Scene([sv.Object(box((0, 1, 0))), sv.Object(floor())], lights, CAMERA)
    assert (small.render(scene, "soft") == small.render(scene, sv.Stencil())).all()


@BOTH
def test_nothing_is_kept_past_a_change(small, kind):
    light, technique = attrs.evolve(PANEL), kind(16)
    scene = sv.Scene([sv.Object(box((0, 1, 0))), sv.Object(floor())], [light], attrs.evolve(CAMERA))
    for owner, name, value in [
        (light, "size", (3, 3)),
        (light, "up", (1, 0, 1)),
        (light, "radius", 4.2),
        (light, "radius", 9),
        (technique, "samples", 4),
        (scene.camera, "eye", (3, 4, 5)),
        (scene.objects[0], "transform", placed((1, 0, 0))),
        (scene.objects[0], "material", sv.Material(transmission=(1, 0, 0))),
        (scene.objects[0], "material", None),
    ]:
        before = small.render(scene, technique)
        setattr(owner, name, value)
        after = small.render(scene, technique)
        small.size = 8, 8  # so that nothing of this size is left
        for _ in range(18):
            small.draw(sv.Scene([], [], CAMERA), "none")
        small.size = SIZE
        assert (after != before).any() and (after == small.render(scene, technique)).all(), name


def test_a_radius_and_a_cone_change_no_shadow_inside_them(small):
    spot = sv.SpotLight((-2, 4, 0), (2, -4, 0), 25, radius=5.5, source_radius=0.6)
    scene = sv.Scene([sv.Object(box((-0.3, 1, 0))), sv.Object(floor())], [spot], CAMERA)
    soft, traced = (small.render(scene, kind()).astype(int) for kind in (sv.SoftVolumes, sv.RayTraced))
    assert (abs(soft - traced) > 8).mean() < 0.002 < (abs(soft - small.render(scene, "stencil")) > 8).mean()


@pytest.mark.parametrize(
    ("half", "shift", "lens"),
    [(6, 0, {}), (1e4, 0, {}), (6, 1e5, {}), (6, 0, {"height": 5}), (6, 0, {"fov": 2})],
)
def test_a_tilted_floor_and_a_ball_do_not_shadow_themselves(renderer, half, shift, lens):
    tilt = transformations.rotation_matrix(0.3, (1, 0.2, 0.7))
    tilt[:3, 3] = shift
    things = [
        sv.Object(floor(half), tilt),
        sv.Object(creation.icosphere(4), placed(np.add((0, 2, 0), shift))),
    ]
    sun = sv.DirectionalLight((-1, -3, -6), source_angle=1)
    scene = sv.Scene(things, [sun], sv.Camera(np.add((1, 3, 6), shift), np.add((0, 2, 0), shift), **lens))
    soft, hard = (renderer.visibility(scene, technique)[0] for technique in ("soft", "stencil"))
    assert (hard == 1).mean() > 0.2 and ((soft == 0) & (hard == 1)).mean() < 1e-4


def test_the_probe_explains_the_pixel_that_is_drawn(small):
    scene = sv.Scene([sv.Object(box((0, 1.5, 0))), sv.Object(floor())], [BALL], CAMERA)
    shares = small.visibility(scene, "soft")[0]
    y, x = np.unravel_index(np.nanargmin(abs(shares - 0.5)), shares.shape)
    with small._frame(scene, sv.Stencil(), 0) as frame:
        sight, sky = (coverage_at(frame, frame.lights()[0], pixel) for pixel in ((x, y), (0, 0)))
    assert sky is None and sight.disc and len(sight.edges)
    assert sight.share == pytest.approx([shares[y, x]] * 3, abs=1e-3)


@pytest.mark.parametrize("options", [{"samples": 0}, {"samples": 5000}, {"samples": 2.5}, {"stride": 0}])
def test_bad_options_are_named(options):
    with pytest.raises(sv.InputError, match=next(iter(options))):
        sv.SoftVolumes(**options)


def test_slivers_that_the_driver_clips_off_a_floor_are_not_shadowed():
    tilted = sv.Object(floor(100), transformations.rotation_matrix(0.3, (1, 0.2, 0.7)))
    sun = sv.DirectionalLight((-1, -3, -2), source_angle=1)
    with sv.Renderer((960, 540), headless=True) as renderer:
        assert (
            renderer.visibility(sv.Scene([tilted], [sun], sv.Camera((1, 3, 6), (0, 0, 0))), "soft").min() == 1
        )


def test_faces_smaller_than_a_pixel_shadow_one_another(small):
    ball = creation.icosphere(5)
    rough = raw(
        ball.vertices * np.random.default_rng(0).uniform(1.97, 2, (len(ball.vertices), 1)), ball.faces
    )
    scene = sv.Scene([sv.Object(rough)], [sv.DirectionalLight((2, -1, -1), source_angle=5)], CAMERA)
    truth = Traced([rough], CAMERA, SIZE).share(scene.lights[0])
    assert np.nanmean(abs(small.visibility(scene, "soft")[0] - truth)) < 0.003 * rounding()


@pytest.mark.parametrize("stride", [2, 3])
def test_a_draft_is_close_and_keeps_sharp_edges(renderer, stride):
    meshes, light = hard_case("boxes on a grid")
    scene = sv.Scene(list(map(sv.Object, meshes)), [light], CAMERA)
    scene.objects[0].material = sv.Material(transmission=(0.9, 0.3, 0))
    draft, full = (renderer.transmittance(scene, sv.SoftVolumes(stride=each)) for each in (stride, 1))
    assert (np.isnan(draft) == np.isnan(full)).all()
    error = np.nan_to_num(abs(draft - full))
    assert 0 < error.mean() < 0.001 and (error > 0.1).mean() < 0.001


@pytest.mark.parametrize("technique", [sv.SoftVolumes(), sv.RayTraced()])
def test_a_panel_at_map_coordinates_stays_where_it_is(small, technique):
    def shadow(at):
        things = [sv.Object(mesh, placed(at)) for mesh in (floor(), box((0, 0.5, 0), (0.6, 1, 0.6)))]
        panel = sv.RectLight(np.add(at, (0, 2.4, 0)), DOWN, (0.6, 0.6))
        return small.visibility(sv.Scene(things, [panel], sv.Camera(np.add(at, (3, 3, 4)), at)), technique)

    assert shadow((5e5, 300, 5e6)) == pytest.approx(shadow((0, 0, 0)), abs=0.02, nan_ok=True)
