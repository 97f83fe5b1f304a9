"""Where the maps lie."""

from itertools import pairwise

import numpy as np
import pytest
from scipy import ndimage
from scipy.spatial import ConvexHull
from trimesh import creation

import volumes as sv
from tests.support.maps import BOX, SUN, assert_close, avenue, floor_points, term_for, yard
from tests.support.pinhole import pinhole
from tests.support.stages import floor, placed
from volumes.gl.api import GL
from volumes.gl.state import configure
from volumes.gl.targets import Target
from volumes.gl.textures import Image
from volumes.render.overlays.images import PREVIEW
from volumes.techniques.shadow_map.frusta import footprints


def holds(view, points):
    planes = ConvexHull(view.corners).equations
    return (points @ planes[:, :3].T + planes[:, 3] <= 1e-9).all(axis=-1)


def evaluated(renderer, scene, technique, expression, glsl=None):
    """The answer, and a GLSL expression's value on the first object."""
    with renderer._frame(scene, sv.Stencil(), 0) as frame:
        answer = technique.shadow(frame, frame.lights()[0])
        target = Target(frame.device, [Image(frame.device, frame.size, GL.GL_R32F)], None)
        target.clear((np.nan, 0, 0, 0))
        configure()
        source = f"{glsl or answer.glsl}\nout float value;\nvoid main() {{ value = {expression}; }}"
        frame.draw(np.arange(len(frame.table)) == 0, source, answer.uniforms)
        return answer, target.read()[..., 0]


def test_a_spot_is_mapped_by_its_outer_cone_out_to_its_radius(renderer):
    spot = sv.SpotLight((0, 6, 0), (0, -1, 0), 25, beam=10, radius=9)
    (view,) = term_for(renderer, yard(spot), sv.ShadowMap()).views
    far = view.corners[1::2]
    assert view.far == 9
    assert far[:, 1] == pytest.approx([-3] * 4)
    assert abs(far[:, ::2]) == pytest.approx(np.full((4, 2), 9 * np.tan(np.radians(25))))


PICTURE = sv.Texture(np.full((2, 4, 3), 255, np.uint8))
BEAMS = {
    "spot": sv.SpotLight((-3, 6, -3), (3, -6, 3), 35),
    "wide spot": sv.SpotLight((-1, 3, -2), (1, -1, 1), 90),
    "projector": sv.Projector((-3, 6, -3), (3, -6, 3), PICTURE, fov=40, up=(1, 1, 0)),
    "parallel projector": sv.ParallelProjector(
        (-3, 5, -2), SUN, PICTURE, window=(-3, -1, 4, 2), up=(1, 1, 0)
    ),
}


@pytest.mark.parametrize("name", BEAMS)
def test_beams_are_shadowed_wherever_they_shine(smaller, name):
    scene = yard(BEAMS[name])
    lit = smaller.render(scene, sv.NoShadows())
    scene.lights[0].intensity = 0
    shines = (lit != smaller.render(scene, sv.NoShadows())).any(axis=-1)
    scene.lights[0].intensity = 1
    got, truth = (smaller.visibility(scene, technique)[0] for technique in (sv.ShadowMap(), sv.RayTraced()))
    assert (truth[shines] == 0).sum() > 500
    assert_close(np.where(shines, got, truth), truth)


def test_a_projector_is_mapped_by_its_own_picture(renderer):
    scene = yard(sv.Projector((0, 6, 0), (0, -1, 0), PICTURE, fov=60, up=(0, 0, -1), far=7))
    (view,) = term_for(renderer, scene, sv.ShadowMap()).views
    assert abs(view.corners[1::2]) == pytest.approx(np.tile((14 / 3**0.5, 1, 7 / 3**0.5), (4, 1)))

    scene.lights = [sv.ParallelProjector((1, 6, 0), (0, -1, 0), PICTURE, window=(0, 0, 2, 1), up=(0, 0, -1))]
    (view,) = term_for(renderer, scene, sv.ShadowMap(stable=False, snap=False)).views
    assert view.corners[[0, 7]][:, ::2] == pytest.approx(np.array([(1, 0), (3, -1)]))


@pytest.mark.parametrize("filter_", ["hard", "pcf", "pcss"])
def test_a_cube_has_no_seams(smaller, filter_):
    """Around a corner of the cube, a room is lit all over, and dark all over once the lamp is in a shell."""
    room = sv.Object(BOX, placed(scale=(8, 9, 10)))
    shell = sv.Object(creation.icosphere(1, 0.5), visible=False)
    technique = sv.ShadowMap(128, filter=filter_)
    for corner in (1, 1, 1), (-1, -1, -1):
        scene = sv.Scene([room], [sv.PointLight((0, 0, 0))], sv.Camera((0.1, 0, 0), corner, fov=110))
        assert smaller.visibility(scene, technique).min() > 0.5
        scene.objects.append(shell)
        assert smaller.visibility(scene, technique).max() == 0


def test_a_sun_is_fitted_to_the_objects_that_it_is_limited_to(smaller):
    scene = yard(sv.DirectionalLight((0, -1, 0)))
    scene.objects.append(sv.Object(creation.icosphere(1, 50), placed((0, 200, 0))))
    scene.lights[0].objects = scene.objects[:3]
    (view,) = term_for(smaller, scene, sv.ShadowMap(cascades=1)).views
    assert np.ptp(view.corners[:, ::2], axis=0).max() < 14
    assert_close(*(smaller.visibility(scene, t)[0] for t in (sv.ShadowMap(cascades=1), sv.RayTraced())))


@pytest.mark.parametrize("stable", [True, False])
def test_explicit_splits_cover_their_slices_and_no_more(renderer, stable):
    scene, splits = avenue(), (10, 50, 200)
    technique = sv.ShadowMap(splits=splits, stable=stable)
    answer, chosen = evaluated(renderer, scene, technique, "cascade_at(position)")
    assert tuple(view.far for view in answer.views) == splits
    seen = np.isfinite(chosen)
    points = floor_points(scene.camera, renderer.size)[seen]
    expected = np.searchsorted(splits, (scene.camera.eye - points) @ scene.camera.axes()[2])
    assert set(expected) == {0, 1, 2, 3}
    assert np.array_equal(chosen[seen], np.where(expected < 3, expected, -1))
    for index, view in enumerate(answer.views):
        assert holds(view, points[expected == index]).all()


@pytest.mark.parametrize("stable", [True, False])
def test_cascades_hold_their_slices_of_a_view_that_is_off_its_axis(renderer, stable):
    scene, splits = avenue(), (6, 15, 40, 90)
    scene.camera = pinhole((0, 1.7, 0), (0, 0, -12), (1500, 900), (-1800, 180), renderer.size).camera
    scene.objects.append(sv.Object(BOX, placed((0, 30, 0), (900, 1, 900))))  # so that all the floor is mapped
    points = floor_points(scene.camera, renderer.size)
    depths = (scene.camera.eye - points) @ scene.camera.axes()[2]
    views = term_for(renderer, scene, sv.ShadowMap(splits=splits, stable=stable, snap=False)).views
    for view, (near, far) in zip(views, pairwise((0, *splits)), strict=True):
        inside = points[(near < depths) & (depths < far)]
        assert len(inside) and holds(view, inside).all()


@pytest.mark.parametrize("count", [1, 2, 8])
def test_automatic_splits_rise_and_reach_the_end(renderer, count):
    fars = [view.far for view in term_for(renderer, avenue(), sv.ShadowMap(64, count)).views]
    assert len(fars) == count and fars[-1] > 700
    assert all(near < far for near, far in pairwise(fars))


def test_the_preview_is_linear_depth(renderer):
    lamp = sv.SpotLight((0, 6, 0), (0, -1, 0), 20, radius=8)
    scene = sv.Scene([sv.Object(floor())], [lamp], sv.Camera((0, 4, 4), (0, 0, 0)))
    _, depth = evaluated(renderer, scene, sv.ShadowMap(), "map_depth(vec2(0.3, 0.8), 0)", PREVIEW)
    assert np.nanmean(depth) == pytest.approx(6 / 8, abs=1e-4)


MOVES = {
    "slide": [sv.Camera((x, 3, 3 + x), (x, 0, x)) for x in (0, 0.13, 0.31, 0.42)],
    "turn": [sv.Camera((0, 3, 3), (x, 0, x / 2)) for x in (0, 0.23, -0.37, 0.51)],
}


def moved_edge_share(renderer, cameras, technique):
    """Of floor points two pixels or more from an edge, the share that some camera shades otherwise."""
    places = np.random.default_rng(2).uniform((-30, 1, -30), (30, 2, 30), (1500, 3))
    things = [sv.Object(floor(40)), sv.Object(BOX, [placed(p, 0.5) for p in places], visible=False)]
    scene = sv.Scene(things, [sv.DirectionalLight(SUN)], cameras[0])
    first = renderer.visibility(scene, technique)[0]
    points = floor_points(cameras[0], renderer.size)
    judged = (ndimage.minimum_filter(first, 5) == ndimage.maximum_filter(first, 5)) & (
        np.linalg.norm(points, axis=-1) < 1.3
    )
    assert 0.05 < first[judged].mean() < 0.95
    changed = False
    for scene.camera in cameras[1:]:
        x, y, z = scene.camera.axes() @ (points[judged] - scene.camera.eye).T
        focal = 180 / np.tan(np.radians(22.5))
        rows, columns = (180 + focal * y / z).astype(int), (240 - focal * x / z).astype(int)
        changed |= renderer.visibility(scene, technique)[0][rows, columns] != first[judged]
    return changed.mean()


@pytest.mark.parametrize("move", MOVES)
@pytest.mark.parametrize("splits", [None, (8, 50)])
def test_snapped_edges_stay_fixed_in_the_world_and_others_shimmer(renderer, move, splits):
    def share(**options):
        technique = sv.ShadowMap(64, 2, splits=splits, filter="hard", **options)
        return moved_edge_share(renderer, MOVES[move], technique)

    assert share() == 0
    assert share(snap=False) > 0.02


def test_cascades_that_change_size_shimmer_though_snapped(renderer):
    technique = sv.ShadowMap(32, splits=(8, 50), filter="hard", stable=False)
    assert moved_edge_share(renderer, MOVES["turn"], technique) > 0.02


def test_a_stable_cascade_keeps_its_size_whatever_the_camera_does(renderer):
    scene, rng, sizes = avenue(), np.random.default_rng(3), []
    for _ in range(6):
        scene.camera = sv.Camera(rng.uniform(1, 90, 3), rng.uniform(-90, 90, 3))
        sizes.append([np.ptp(v.window, axis=0) for v in term_for(renderer, scene, sv.ShadowMap(64)).views])
    assert np.allclose(sizes, sizes[0], rtol=1e-9)


def test_footprints_hold_hulls_that_pass_behind_the_lamp():
    rng = np.random.default_rng(4)
    corners = rng.normal(size=(300, 1, 3)) + 0.6 * rng.normal(size=(300, 4, 3))
    windows = footprints(corners)
    inside = rng.dirichlet([0.3] * 4, 200) @ corners
    slopes = inside[..., :2] / inside[..., 2:]
    held = ((windows[:, :1] - 1e-9 <= slopes) & (slopes <= windows[:, 1:] + 1e-9)).all(axis=-1)
    assert held[inside[..., 2] > 0].all()


@pytest.mark.parametrize("half", [2, 6, 40, 1000])
@pytest.mark.parametrize("count", [3, 8])
def test_no_two_automatic_cascades_are_the_same_map(smaller, half, count):
    scene = yard(sv.DirectionalLight(SUN), half=half)
    windows = [view.window.tobytes() for view in term_for(smaller, scene, sv.ShadowMap(64, count)).views]
    assert len(set(windows)) == len(windows)
    assert_close(*(smaller.visibility(scene, t)[0] for t in (sv.ShadowMap(cascades=count), sv.RayTraced())))
