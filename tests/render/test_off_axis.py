"""Pictures from a camera with its principal point off centre and two focal lengths."""

import numpy as np
import pytest
import shapely
from attrs import evolve
from trimesh import creation

import volumes as sv
from tests.support.brute_force import Thicket
from tests.support.driver import rounding
from tests.support.guest import SIZE, Guest
from tests.support.oracle import GRAZING, assert_exact, wrong_shares
from tests.support.painting import headless
from tests.support.pinhole import Pinhole, pinhole
from tests.support.stages import floor, placed, world_meshes
from volumes.techniques.registry import TECHNIQUES

OBJECTS = [
    sv.Object(creation.torus(1, 0.35, 10, 6), placed((0, 1.6, 0))),
    sv.Object(creation.box(), placed((-1.5, 0.5, 1))),
    sv.Object(floor(), casts=False),
]
LIGHTS = sv.PointLight((1, 5, -3)), sv.DirectionalLight((-0.3, -1, 0.6))
EYE, SUBJECT = (2.1, 4.3, 6.2), (0, 0.5, 0)
LENSES = {
    "off centre": pinhole(EYE, SUBJECT, (210, 160), (55.3, 71.8), SIZE),
    "outside the picture": pinhole(EYE, SUBJECT, (230, 390), (330.2, -190.6), SIZE, roll=0.5),
}
EXACT = "stencil", "zfail", "zpass", "reference", "per-triangle", "soft", "raytraced"
# Apart, so that a driver without that stage can run the rest.
each_group = pytest.mark.parametrize("exact", [EXACT, ["geometry-shader"]], ids=["plain", "geometry-shader"])
MAPS = (
    sv.ShadowMap(),
    sv.ShadowMap(stable=False),
    sv.ShadowMap(warp="lispsm"),
    sv.ShadowMap(splits=(3, 4, 6, 20)),
)
each_lens = pytest.mark.parametrize("lens", LENSES.values(), ids=LENSES)


@pytest.fixture(scope="module")
def small():
    with sv.Renderer(SIZE, headless=True) as shared:
        yield shared


@pytest.fixture(scope="module")
def tiny():
    with sv.Renderer((80, 60), headless=True) as shared:
        yield shared


def triangles_of(scene):
    return np.concatenate([mesh.triangles for mesh in world_meshes(scene)])


@each_lens
@pytest.mark.parametrize("light", LIGHTS, ids=["lamp", "sun"])
@each_group
def test_shadows_agree_with_rays(small, lens, light, exact):
    scene = sv.Scene(OBJECTS, [light], lens.camera)
    truth = lens.visibility(triangles_of(scene), light.homogeneous)
    assert (truth == 0).mean() > 0.1
    for technique in exact:
        assert_exact(small.visibility(scene, technique)[0], truth, technique)
    for technique in MAPS if exact is EXACT else ():
        assert wrong_shares(small.visibility(scene, technique)[0], truth)[1] < 2e-3, technique


@pytest.mark.parametrize("light", [sv.PointLight((2, 30, -1)), sv.DirectionalLight((0, -1, 0))])
@each_group
def test_only_the_shifted_near_plane_is_in_shadow(small, light, exact):
    """The near rectangle runs from x = 1.8 to 2.2. The axis, at x = 0, is far from the volume."""
    pose = np.diag([1.0, -1, -1, 1]) @ placed((0, -1, 0))
    lens = Pinhole(np.array([(400, 0, -720.5), (0, 300, 20.3), (0, 0, 1)]), pose, SIZE, near=1)
    roof = sv.Object(creation.box(bounds=[(1.9, 3, -1.4), (2.1, 3.1, -0.6)]))
    scene = sv.Scene([roof, sv.Object(floor(40), casts=False)], [light], lens.camera)
    truth = lens.visibility(triangles_of(scene), light.homogeneous)
    assert wrong_shares(small.visibility(scene, "zpass")[0], truth)[1] > 0.2
    for technique in set(exact) - {"zpass"}:
        assert_exact(small.visibility(scene, technique)[0], truth, technique)


def test_the_near_plane_moves_out_no_farther_than_the_slanting_rays_allow(small):
    lens = pinhole((0, 1, 0), (0, 1, -1), (900, 900), (-2600, 60), SIZE, near=1e-3)
    objects = [sv.Object(creation.icosphere(1, 0.01), placed((0, 1, -0.5))), sv.Object(floor(3000))]
    scene = sv.Scene(objects, LIGHTS[1:], lens.camera)
    truth = lens.visibility(triangles_of(scene), LIGHTS[1].homogeneous)
    assert_exact(small.visibility(scene)[0], truth)


def test_a_new_principal_point_is_drawn_afresh(small):
    first = LENSES["off centre"]
    second = first._replace(intrinsics=first.intrinsics + np.array([(40, 0, 50), (0, 0, 0), (0, 0, 0)]))
    scene = sv.Scene(OBJECTS, LIGHTS[:1], first.camera)
    truth = second.visibility(triangles_of(scene), LIGHTS[0].homogeneous)
    for technique in "stencil", "per-triangle":
        scene.camera = first.camera
        small.visibility(scene, technique)
        scene.camera.shift[:], scene.camera.pixel_aspect = second.camera.shift, second.camera.pixel_aspect
        assert_exact(small.visibility(scene, technique)[0], truth, technique)


@pytest.mark.parametrize("samples", [1, 4])
def test_leaves_and_glass_agree_with_brute_force(samples):
    thicket, size = Thicket(3, ["lamp", "sun"]), (60, 45)
    thicket.scene.camera = pinhole(EYE, (0, 1, 0), (110, 85), (-20.2, 70.4), size).camera
    truth = 255 * thicket.picture(size, samples)
    with sv.Renderer(size, samples=samples, headless=True) as renderer:
        assert (abs(renderer.render(thicket.scene) - truth).max(axis=2) > 4).mean() < 0.01 * rounding()


@pytest.mark.parametrize(
    ("technique", "haze"),
    [*((name, None) for name in TECHNIQUES), *((name, sv.Haze(0.05)) for name in ("stencil", "map"))],
)
def test_the_picture_is_a_corner_of_one_that_is_centred(tiny, smaller, technique, haze):
    lens = pinhole((2.1, 2.3, 6.2), (0, 1, 0), (165, 165), (119.5, -30.5), tiny.size)
    lights = [sv.PointLight((1, 5, -3), source_radius=0.3), sv.SpotLight((-3, 4, 2), (3, -4, -2), radius=9)]
    sky = sv.Background([(0, 0, 1), (1, 0, 0), (0, 1, 0)])
    scene = sv.Scene(OBJECTS, lights, lens.camera, background=sky, haze=haze)
    centred = evolve(lens.camera, shift=(0, 0), fov=np.degrees(2 * np.arctan(90 / 165)))
    corner = smaller.render(evolve(scene, camera=centred), technique)[120:, :80]
    errors = abs(tiny.render(scene, technique).astype(int) - corner).max(axis=2)
    assert errors.mean() < 0.5 and (errors > 16).mean() < 0.005


@each_lens
def test_outlines_lie_on_the_picture(small, lens):
    scene = sv.Scene(OBJECTS[:2], LIGHTS[:1], lens.camera)
    region = sv.outline(scene, camera=scene.camera, size=SIZE)
    lines, columns = np.indices(SIZE[::-1]) + 0.5
    covered = np.isfinite(small.visibility(scene)[0])
    assert (
        covered.mean() > 0.1
        and (shapely.contains_xy(region, columns, lines) != covered).sum() < 4 * rounding()
    )
    visible, _ = sv.silhouette_lines(scene, camera=scene.camera, size=SIZE)
    rim = region.boundary & shapely.box(1, 1, SIZE[0] - 1, SIZE[1] - 1)
    assert visible.buffer(1e-6).covers(rim)


@each_lens
def test_the_matrices_the_depth_and_the_marker_suit_a_callers_renderer(lens):
    scene = sv.Scene(OBJECTS, LIGHTS[:1], lens.camera)
    triangles, theirs = triangles_of(scene), creation.box((1, 4, 1)).triangles
    with headless():
        host = Guest()
        with sv.Renderer(SIZE) as renderer, sv.StencilMarker() as marker:
            view, projection = renderer.matrices(scene.camera)
            host.clear()
            host.draw(triangles, view, projection)
            marker.mark(sv.CasterBatch(OBJECTS), LIGHTS[0], view, projection)
            truth = lens.visibility(triangles, LIGHTS[0].homogeneous)
            _, points, normals = lens.surfaces(triangles)
            truth[np.vecdot(normals, LIGHTS[0].position - points).reshape(truth.shape) < 0] = GRAZING
            assert_exact(host.lit(), truth)
            host.clear()
            renderer.draw(scene, depth=True)
        host.draw(theirs, view, projection)
        shown = (host.target.read()[..., :3] == (255, 0, 255)).all(axis=2)
    in_front = lens.surfaces(theirs)[0] < np.nan_to_num(lens.surfaces(triangles)[0], nan=np.inf)
    assert in_front.mean() > 0.02 and (shown.ravel() != in_front).mean() < 1e-3
