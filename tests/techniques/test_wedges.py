"""Penumbra wedges are exact where their assumptions hold, and wrong in the known ways where they do not."""

import numpy as np
import pytest
from trimesh import Trimesh, creation

import volumes as sv
from tests.support.lessons import floor_points
from tests.support.meshes import awkward_meshes
from tests.support.oracle import assert_exact, truth_for
from tests.support.soft import AHEAD, CAMERA, DOWN, HARD_CASES, Traced, box, hard_case, rays_to, sheet
from tests.support.stages import floor, staged_scenes
from volumes.casting.soft.emitter import emitter_of
from volumes.techniques.penumbra_wedges import WEDGE_FACES, wedge_corners, wedges_of

PANEL = sv.RectLight((0, 4, 0), DOWN, (2, 1), AHEAD)
LIGHTS = {
    "panel": PANEL,
    "tilted panel": sv.RectLight((-2, 4, 1), (0.5, -1, 0.2), (1.5, 0.7)),
    "strip": sv.RectLight((0.1, 4, 0), DOWN, (2, 0), (1, 0, -2)),
    "ball": sv.PointLight((1, 4, -1), source_radius=0.8),
    "sun": sv.DirectionalLight((0.4, -1, 0.3), source_angle=20),
}
ABOVE = sv.Camera((0, 8, 0), (0, 0, 0), up=AHEAD, height=4)


@pytest.fixture(scope="module")
def small():
    with sv.Renderer((121, 91), headless=True) as renderer:  # odd, so that pixels lie on the middle lines
        yield renderer


def wedged(renderer, meshes, light, camera, visible=True):
    objects = [*(sv.Object(mesh, visible=visible) for mesh in meshes), sv.Object(floor())]
    return renderer.visibility(sv.Scene(objects, [light], camera), sv.PenumbraWedges())[0]


@pytest.mark.parametrize("light", LIGHTS)
@pytest.mark.parametrize(
    "camera",
    [CAMERA, sv.Camera((3, 4, 5), (0, 0, 0), height=6), sv.Camera((0.9, 0.5, 0.7), (-1, 0, -1), fov=80)],
    ids=["outside", "orthographic", "inside a wedge"],
)
def test_one_flat_caster_is_exact(small, light, camera):
    caster = sheet(1.3, (-1, 0.8), (-0.3, 0.7))
    truth = Traced([caster, floor()], camera, small.size).share(LIGHTS[light], 10)
    error = abs(wedged(small, [caster], LIGHTS[light], camera) - truth)
    assert np.nanmean(error[(truth > 0) & (truth < 1)]) < 0.02
    assert (error > 0.12).sum() <= 3


def test_a_straight_edge_gives_the_analytic_ramp_and_a_second_edge_behind_it_counts_twice(small):
    x = floor_points(ABOVE, small.size)[45, :, 0]

    def hidden(height):
        return np.clip(0.5 - x / (2 * height / (4 - height)), 0, 1)

    one, two = sheet(2, (-9, 0), (-9, 9)), sheet(1, (-9, 0), (-9, 9))
    assert wedged(small, [one], PANEL, ABOVE, False)[45] == pytest.approx(1 - hidden(2), abs=2e-3)
    twice = (1 - hidden(2) - hidden(1)).clip(0)
    assert wedged(small, [one, two], PANEL, ABOVE, False)[45] == pytest.approx(twice, abs=4e-3)  # 1/20 pixel


def test_a_solid_casts_only_the_silhouette_seen_from_the_centre(small):
    tower, top = box((0, 1.25, 0), (0.6, 1.5, 0.6)), sheet(2, (-0.3, 0.3), (-0.3, 0.3))
    got = wedged(small, [tower], PANEL, ABOVE, False)
    assert got == pytest.approx(wedged(small, [top], PANEL, ABOVE, False), abs=2e-3)


def test_a_small_ball_over_a_round_caster_is_nearly_exact(small):
    caster, light = (
        creation.icosphere(2).apply_translation((0, 1.5, 0)),
        sv.PointLight((1, 6, -1), source_radius=0.5),
    )
    traced = Traced([caster, floor()], CAMERA, small.size)
    error = abs(wedged(small, [caster], light, CAMERA) - traced.share(light, 10))[
        traced.points[..., 1] < 0.01
    ]
    assert np.nanmean(error) < 0.005 and (error > 0.2).sum() <= 3


@pytest.mark.parametrize("name", HARD_CASES)
def test_lights_that_touch_things_give_shares_from_0_to_1(small, name):
    (*meshes, _), light = hard_case(name)
    got = wedged(small, meshes, light, CAMERA)
    seen = got[np.isfinite(Traced([*meshes, floor()], CAMERA, small.size).points[..., 0])]
    assert ((seen >= 0) & (seen <= 1)).mean() > 0.995


def test_a_light_of_no_size_gives_exact_hard_shadows(renderer):
    rng = np.random.default_rng(0)
    for mesh in list(awkward_meshes(rng).values())[2::6]:
        for name, scene, parts, _ in staged_scenes(mesh, rng):
            truth = truth_for(parts, scene.lights[0], scene.camera, renderer.size)
            assert_exact(renderer.visibility(scene, sv.PenumbraWedges())[0], truth, name)


@pytest.mark.parametrize("light", LIGHTS)
def test_a_wedge_is_convex_and_holds_all_of_its_edges_penumbra(light):
    rng, bounds = np.random.default_rng(0), np.array([(-6.0, 0, -6), (6, 2, 6)])
    edges = rng.uniform((-1, 0.2, -1), (1, 2, 1), (20, 2, 3))
    for edge, corners in zip(edges, wedge_corners(edges, emitter_of(LIGHTS[light]), bounds), strict=True):
        on_edge = edge[0] + rng.random((50, 1)).round(1) * (edge[1] - edge[0])
        ((rays, _),) = rays_to(LIGHTS[light], on_edge, [rng.random(2).round(1)])
        behind = on_edge - rays * on_edge[:, 1:2] / rays[:, 1:2]
        wedge = Trimesh(corners, WEDGE_FACES, process=False)
        points = np.vstack([corners, behind[abs(behind).max(axis=1) < 6]])
        assert np.vecdot(points[:, None] - wedge.triangles[:, 0], wedge.face_normals).max() < 1e-5


def test_an_overlay_gets_a_wedge_for_each_silhouette_edge(small):
    for light, count in (PANEL, 4), (sv.PointLight((0, 4, 0)), 0):
        scene = sv.Scene([sv.Object(box((0, 1, 0))), sv.Object(floor(), casts=False)], [light], CAMERA)
        with small._frame(scene, sv.Stencil(), 0) as frame:
            wedges = wedges_of(frame, frame.lights()[0])
        assert wedges.shape == (count, 6, 3)
        assert wedges[:, :2, 1] == pytest.approx(1.5) and wedges[:, 2:, 1] == pytest.approx(0, abs=0.02)
