"""Light through glass: each crossing multiplies it."""

import numpy as np
import pytest
from trimesh import creation

import volumes as sv
from tests.support import oracle
from tests.support.lessons import sampled
from tests.support.meshes import awkward_meshes
from tests.support.stages import floor, placed
from volumes.techniques.registry import TECHNIQUES

RED, BLUE = np.array([0.9, 0.3, 0.2]), np.array([0.4, 0.7, 0.0])
CAMERA = sv.Camera((0, 0.8, 7), (0, 0, 0))  # it looks under the panes
SUN = sv.DirectionalLight((0, -1, 0))
EXACT = "stencil", "zfail", "zpass", "raytraced"


def pane(place, **looks):
    return sv.Object(floor(1), placed(place), material=sv.Material(**looks))


def on_floor(renderer, things, technique, xs):
    shares = renderer.transmittance(sv.Scene([*things, sv.Object(floor())], [SUN], CAMERA), technique)[0]
    return np.stack([sampled(shares[..., k], CAMERA, np.outer(xs, (1, 0, 0))) for k in range(3)], axis=1)


@pytest.mark.parametrize("technique", EXACT)
def test_stacked_panes_give_the_product_of_their_colours(renderer, technique):
    things = [pane((-0.5, 1, 0), transmission=RED), pane((0.5, 2, 0), transmission=BLUE), pane((2.2, 3, 0))]
    got = on_floor(renderer, things, technique, [-2, -1, 0, 1, 1.35])
    assert got == pytest.approx(np.array([(1, 1, 1), RED, RED * BLUE, BLUE, (0, 0, 0)]), abs=1e-4)


@pytest.mark.parametrize("technique", EXACT)
def test_a_solid_is_crossed_twice_and_alpha_casts_in_proportion(renderer, technique):
    block = sv.Object(creation.box(), placed((-2, 2, 0)), material=sv.Material(transmission=RED))
    things = [block, pane((0, 2, 0), alpha=0.3, translucent=True)]
    things.append(pane((2.2, 2, 0), alpha=0.5, translucent=True, transmission=RED))
    got = on_floor(renderer, things, technique, [-2, 0, 2])
    assert got == pytest.approx(np.array([RED**2, [0.7] * 3, 0.5 + 0.5 * RED]), abs=1e-4)


@pytest.mark.parametrize("technique", TECHNIQUES)
def test_alpha_zero_casts_nothing(renderer, technique):
    clear = sv.Object(creation.box(), placed((0, 1, 0)), material=sv.Material(alpha=0, translucent=True))
    assert on_floor(renderer, [clear], technique, [0]) == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize("name", ["bowl", "mixed-winding", "double-sided", "overlapping"])
@pytest.mark.parametrize("eye", [(0, 4, 7), (-0.6, 0.3, -0.1)], ids=["outside", "in shadow"])
def test_broken_glass_agrees_with_ray_tracing(smaller, name, eye):
    mesh = awkward_meshes(np.random.default_rng(0))[name]
    things = [
        sv.Object(mesh, placed((0, 1.8, 0)), material=sv.Material(transmission=RED)),
        sv.Object(floor()),
    ]
    scene = sv.Scene(things, [sv.PointLight((2, 6, 1))], sv.Camera(eye, (-1, 0, -1)))
    got, truth = (smaller.transmittance(scene, technique)[0] for technique in ("stencil", "raytraced"))
    assert (truth[..., 2] < 0.5).mean() > 0.01 and (abs(got - truth) > 0.01).any(axis=2).mean() < 2e-3


def test_glass_tints_what_is_seen_through_it(renderer):
    wall = sv.Object(floor(), material=sv.Material((1, 1, 1), unlit=True))
    things = [
        wall,
        pane((0, 1, 0), color=(0, 0, 0), transmission=RED),
        pane((0, 2, 0), color=(0, 0, 0), transmission=BLUE),
    ]
    scene = sv.Scene(things, [], sv.Camera((0, 9, 0.1), (0, 0, 0)), srgb=False)
    assert renderer.render(scene)[180, 240] / 255 == pytest.approx(RED * BLUE, abs=0.01)


@pytest.mark.parametrize("technique", ["stencil", "zfail", "reference", "map", "raytraced"])
def test_a_translucent_surface_receives_shadows(renderer, technique):
    veil = sv.Object(
        floor(3), placed((0, 1, 0)), material=sv.Material((1, 1, 1), alpha=0.5, translucent=True)
    )
    blocker = sv.Object(floor(1), placed((0, 3, 0)), visible=False)
    night = {"background": sv.Background((0, 0, 0)), "environment": sv.EnvironmentLight(intensity=0)}
    camera = sv.Camera((0, 6, 5), (0, 1, 0))
    picture = renderer.render(sv.Scene([veil, blocker], [SUN], camera, srgb=False, **night), technique)
    assert sampled(picture[..., 0] / 255, camera, np.array([(0, 1, 0), (2, 1, 0)])) == pytest.approx(
        [0, 0.5], abs=0.01
    )


def test_wearers_of_stand_ins_receive_every_shadow_but_their_own(renderer):
    ball, cube, sun = creation.icosphere(2, 0.5), creation.box(), sv.DirectionalLight((-1, -2, 0.5))
    places = [placed((0, 1, 0), 2), placed((1.4, 3.2, 0)), placed((-2.5, 1, 1))]
    roof = sv.Object(floor(0.4), placed((-1.5, 2.5, 0.8)))
    camera = sv.Camera((2, 6, 7), (0, 1, 0))
    got = renderer.visibility(sv.Scene([sv.Object(ball, places, stand_in="boxes"), roof], [sun], camera))[0]
    for index in 0, 2:
        others = sv.Object(
            cube, [place for other, place in enumerate(places) if other != index], visible=False
        )
        wearer = sv.Object(ball, places[index], casts=False)
        alone, truth = (
            renderer.visibility(sv.Scene([wearer, *things], [sun], camera), "raytraced")[0]
            for things in ([], [others, roof])
        )
        own = ~np.isnan(alone)
        assert (truth[own] < alone[own]).mean() > 0.05
        oracle.assert_exact(np.where(own, got, np.nan), np.where(own, truth, np.nan), index)


def test_a_transmission_above_one_is_refused():
    with pytest.raises(sv.InputError, match="transmission"):
        sv.Material(transmission=(1, 2, 0))


def test_instances_and_glass_inside_glass_are_all_seen(renderer):
    def through(*things):
        wall = sv.Object(floor(), material=sv.Material((1, 1, 1), unlit=True))
        scene = sv.Scene([wall, *things], [], sv.Camera((0, 9, 0.1), (0, 0, 0)), srgb=False)
        return renderer.render(scene)[180, 240] / 255

    glass = sv.Material((0, 0, 0), transmission=RED)
    panes = sv.Object(floor(1), [placed((0, 2, 0)), placed((0, 1, 0))], material=glass)
    case = sv.Object(creation.box(), [placed((0, 2, 0), 3), placed((0, 3, 0), 0.5)], material=glass)
    assert through(panes) == pytest.approx(RED**2, abs=0.01)
    assert through(case) == pytest.approx(RED**4, abs=0.01)  # both walls of both boxes


def test_a_caster_that_parallel_projectors_cut_keeps_its_alpha(renderer):
    box = creation.box()
    box.visual.vertex_colors = (255, 255, 255, 64)
    things = [sv.Object(box, placed((0, 2, 0)), material=sv.Material(translucent=True)), sv.Object(floor())]
    white = sv.Texture(np.full((1, 1), 255, np.uint8))
    lights = [sv.ParallelProjector((0, 2, 0), (0, -1, 0), white) for _ in range(2)]
    for shares in renderer.visibility(sv.Scene(things, lights, CAMERA)):
        assert sampled(shares, CAMERA, np.zeros((1, 3))) == pytest.approx(0.75, abs=0.01)


@pytest.mark.parametrize("technique", ["stencil", "per-triangle", "raytraced"])
@pytest.mark.parametrize("pattern", ["generated coordinates", "vertex colours"])
def test_a_pane_that_a_parallel_projector_cuts_keeps_its_pattern(renderer, technique, pattern):
    mesh, glass = floor(1), sv.Material(transmission=(1, 1, 1))
    xs = np.array([-0.9, -0.7, -0.4, -0.1])  # on the pane; the window cuts it at 0
    if pattern == "vertex colours":
        mesh.visual.vertex_colors = np.where(mesh.vertices[:, :1] > 0, 255, (0, 0, 0, 255))
        expected = (xs + 1) / 2
    else:
        stripes = sv.Texture(np.array([[255, 0]], np.uint8), smooth=False)
        glass.textures, expected = [sv.TextureStage(stripes, coordinates="coord")], xs % 1 < 0.5
    tilted = placed((0.5, 2, 0))
    tilted[1, 0] = 0.5
    white = sv.Texture(np.full((1, 1), 255, np.uint8))
    light = sv.ParallelProjector((0, 2, 0), (0, -1, 0), white, window=(-3, -3, 3, 3))
    scene = sv.Scene([sv.Object(mesh, tilted, material=glass), sv.Object(floor())], [light], CAMERA)
    shares = renderer.transmittance(scene, technique)[0][..., 0]
    assert sampled(shares, CAMERA, np.outer(xs + 0.5, (1, 0, 0))) == pytest.approx(1.0 * expected, abs=0.02)


@pytest.mark.parametrize("technique", ["stencil", "per-triangle", "raytraced"])
def test_generated_coordinates_follow_each_pose_in_the_shadow_as_they_do_in_the_picture(renderer, technique):
    stripes = sv.TextureStage(sv.Texture(np.array([[255, 0]], np.uint8), smooth=False), coordinates="coord")
    panes = sv.Object(floor(1), [placed((-2, 2, 0)), placed((2, 2, 0))])
    panes.material = sv.Material((0, 0, 0), transmission=(1, 1, 1), textures=[stripes])
    panes.rig = sv.Rig(morphs=np.tile((1.0, 0, 0), (1, len(panes.mesh.vertices), 1)))
    ground = sv.Object(floor(), material=sv.Material((1, 1, 1), unlit=True))
    above = sv.Camera((0, 9, 0), (0, 0, 0), (0, 0, -1))
    xs = np.array([-2.25, -1.75, 1.75, 2.25])
    on_panes = np.outer(xs, (1, 0, 0)) + np.array([0, 2, 0])
    for slides in [(0.0, 0.5), (0.5, 0.25)]:  # the panes slide, and the stripes stay where they are
        panes.morph_weights = np.array(slides)[:, None]
        seen = renderer.render(sv.Scene([panes, ground], [], above))[..., 0] / 255
        assert sampled(seen, above, on_panes) == pytest.approx([0, 1, 0, 1], abs=0.01)
        assert on_floor(renderer, [panes], technique, xs)[:, 0] == pytest.approx([0, 1, 0, 1], abs=0.01)
