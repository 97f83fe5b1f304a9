"""Wide kernels and sparse taps, against the ramps that a straight edge must give."""

import numpy as np
import pytest
from trimesh import creation

import volumes as sv
from tests.support.maps import floor_points, from_above, term_for
from tests.support.stages import floor, placed

OVERHEAD = sv.DirectionalLight((0, -1, 0))
WIDE = [{"kernel": 15}, {"kernel": 15, "taps": 16}]


def under_an_edge(camera, half=2):
    """A card covers x < 0. A map that is not `stable` ends there too, so half a ramp is in its border."""
    card = sv.Object(floor(half), placed((-half, 3, 0)), visible=False)
    return sv.Scene([sv.Object(floor(2 * half), casts=False), card], [OVERHEAD], camera)


def texels_from_edge(view, size, x):
    """The map moves the edge at x = 0 to the nearest line between texels."""
    axis = abs(view.axes[:2, 0]).argmax()
    texel, corner = view.texel(size)[axis], view.bordered(size)[0, axis] * view.axes[axis, 0]
    return (x - corner) / texel + np.round(corner / texel)


def under_tent(x):
    x = np.clip(x, -1, 1)
    return np.where(x < 0, (1 + x) ** 2 / 2, 1 - (1 - x) ** 2 / 2)


def of_disc(x):
    x = np.clip(x, -1, 1)
    return 0.5 + (x * np.sqrt(1 - x**2) + np.arcsin(x)) / np.pi


def across_edge(renderer, technique):
    scene = under_an_edge(from_above(2))
    (view,) = term_for(renderer, scene, technique).views
    x = floor_points(scene.camera, renderer.size)[0, :, 0]
    return texels_from_edge(view, technique.size, x), renderer.visibility(scene, technique)[0]


@pytest.mark.parametrize("kernel", [2, 3, 4, 9, 16, 32])
def test_a_kernel_gives_the_ramp_of_its_tent(smaller, kernel):
    x, got = across_edge(smaller, sv.ShadowMap(96, 1, kernel=kernel, stable=False))
    assert abs(got - under_tent(x / ((kernel - 1) / 2))).max() < 2e-3
    assert got.min() == 0 and got.max() == 1


def test_a_kernel_of_one_texel_is_the_hard_filter(smaller):
    one, hard = (
        across_edge(smaller, sv.ShadowMap(96, 1, **told))[1] for told in ({"kernel": 1}, {"filter": "hard"})
    )
    assert np.array_equal(one, hard)


def test_a_kernel_is_at_most_half_a_map_wide(smaller):
    less, half, more = (across_edge(smaller, sv.ShadowMap(16, 1, kernel=wide))[1] for wide in (7, 8, 32))
    assert np.array_equal(half, more) and not np.array_equal(less, half)


def test_taps_give_the_ramp_of_a_disc_and_more_give_less_noise(renderer):
    noise = []
    for taps in 4, 16, 64:
        x, got = across_edge(renderer, sv.ShadowMap(96, 1, kernel=21, taps=taps))
        assert np.unique(got) == pytest.approx(np.arange(taps + 1) / taps, abs=1e-6)
        assert abs(got.mean(axis=0) - of_disc(x / 10)).max() < 0.04
        noise.append((got - of_disc(x / 10)).std())
    assert noise[0] > 2 * noise[1] > 4 * noise[2]


def test_pcss_takes_the_taps_and_no_kernel(smaller):
    def edge(**told):
        return across_edge(smaller, sv.ShadowMap(256, 1, filter="pcss", light_size=10, **told))[1]

    assert np.array_equal(edge(), edge(taps=32, kernel=15))
    assert np.isin(edge(taps=4), np.arange(5) / 4).mean() > 0.98 > np.isin(edge(), np.arange(5) / 4).mean()


def test_each_cascade_gives_the_ramp_of_its_own_texels_up_to_its_split(renderer):
    scene = under_an_edge(sv.Camera((0, 2, 8), (0, 0, 4)), half=20)
    technique = sv.ShadowMap(256, splits=(3, 6, 12), kernel=15)
    views, got = term_for(renderer, scene, technique).views, renderer.visibility(scene, technique)[0]
    points = floor_points(scene.camera, renderer.size)
    depth = (scene.camera.eye - points) @ scene.camera.axes()[2]
    for view, near, far in zip(views, (0, 3, 6), technique.splits, strict=True):
        own = (near + 1e-3 < depth) & (depth < far - 1e-3)
        truth = under_tent(texels_from_edge(view, 256, points[own, 0]) / 7)
        assert abs(got[own] - truth).max() < 5e-3 and ((truth > 0) & (truth < 1)).sum() > 50


@pytest.mark.parametrize("card", [(-0.72, 4, 0), (2, 4, -2.6)], ids=["along", "across"])
def test_a_wide_kernel_shows_no_seam_between_cube_faces(renderer, card):
    """The seam meets the floor at x = 8. The view holds much less of one face than of the other."""
    blocker = sv.Object(floor(1), placed(card, (4.55, 1, 2.6)), visible=False)
    camera = sv.Camera((6.2, 20, 0), (6.2, 0, 0), up=(0, 0, -1), height=3.6)
    scene = sv.Scene([sv.Object(floor(20)), blocker], [sv.PointLight((0, 8, 0))], camera)
    got = renderer.visibility(scene, sv.ShadowMap(256, kernel=21))[0]
    seam = np.searchsorted(floor_points(camera, renderer.size)[0, :, 0], 8)
    steepest = max(abs(np.diff(got[:, :seam], axis=axis)).max() for axis in (0, 1))
    assert ((got[:, seam] > 0.02) & (got[:, seam] < 0.98)).any()
    assert abs(got[:, seam] - got[:, seam - 1]).max() < 1.2 * steepest


@pytest.mark.parametrize("told", [*WIDE, {"kernel": 15, "warp": "lispsm"}], ids=str)
@pytest.mark.parametrize(
    "light",
    [sv.DirectionalLight((1, -0.6, 0.3)), sv.DirectionalLight((1, -0.05, 0.8)), sv.PointLight((-7, 1, 1))],
)
def test_a_wide_kernel_leaves_no_acne_on_a_slope(smaller, light, told):
    scene = sv.Scene([sv.Object(floor())], [light], sv.Camera((0, 5, 3), (0, 0, 0)))
    assert np.nanmin(smaller.visibility(scene, sv.ShadowMap(128, **told))) == 1


@pytest.mark.parametrize("told", WIDE, ids=str)
def test_a_wide_kernel_leaves_no_acne_in_a_bowl_or_on_a_ball(smaller, told):
    radii = np.linspace(0, 3, 30)
    bowl = creation.revolve(np.c_[radii, 0.08 * radii**2][::-1], sections=64)
    bowl.vertices = bowl.vertices[:, [1, 2, 0]]
    for mesh in bowl, creation.icosphere(3, 3):
        scene = sv.Scene([sv.Object(mesh)], [sv.DirectionalLight((0.3, -1, 0))], from_above(3))
        assert np.nanmin(smaller.visibility(scene, sv.ShadowMap(64, 1, **told))) == 1


def test_taps_past_the_edge_of_a_map_leave_no_acne(smaller):
    """The floor goes on past the one cascade's window."""
    things = [sv.Object(floor(60)), sv.Object(creation.box(), placed((0, -1, 0)))]
    scene = sv.Scene(things, [sv.DirectionalLight((1, -0.5, 0.3))], from_above(30))
    for told in (*WIDE, {"filter": "pcss", "light_size": 20}):
        assert np.nanmin(smaller.visibility(scene, sv.ShadowMap(128, 1, **told))) == 1


@pytest.mark.parametrize("told", WIDE, ids=str)
def test_glass_and_antialiased_pictures_get_the_same_ramp(smaller, told):
    scene, technique = under_an_edge(from_above(2)), sv.ShadowMap(96, 1, **told)

    def ramp(by):
        return (by.render(scene, technique)[..., 1] / 255).mean(axis=0)

    scene.objects[0].material = sv.Material()
    plain = ramp(smaller)
    with sv.Renderer(smaller.size, headless=True, samples=4) as smooth:
        assert abs(ramp(smooth) - plain).max() < 0.01
    scene.objects[0] = sv.Object(floor(4), material=sv.Material(alpha=0.99, translucent=True), casts=False)
    assert abs(ramp(smaller) - plain).max() < 0.02 and np.ptp(plain) > 0.3


def test_haze_is_the_same_under_any_kernel(smaller):
    scene = under_an_edge(sv.Camera((0, 1, 5), (0, 1, 0)))
    scene.objects[0].material, scene.haze = sv.Material((0, 0, 0)), sv.Haze(0.1)
    usual, wide = (smaller.render(scene, sv.ShadowMap(96, 1, **told)) for told in ({}, WIDE[1]))
    assert np.array_equal(usual, wide) and not np.array_equal(usual, smaller.render(scene, sv.NoShadows()))


def test_haze_is_the_same_under_pcss(smaller):
    scene = under_an_edge(sv.Camera((0, 1, 5), (0, 1, 0)))
    scene.haze = sv.Haze(0.1)
    usual, soft = (sv.ShadowMap(96, 1, filter=name, light_size=20) for name in ("pcf", "pcss"))
    assert np.array_equal(smaller.scattered(scene, usual), smaller.scattered(scene, soft))
