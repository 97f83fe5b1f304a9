"""Each lesson about blobs or maps shows its fault, and its cure removes it."""

from itertools import pairwise

import numpy as np
import pytest
from scipy import ndimage

import volumes as sv
from tests.support.lessons import EXACT, floor_points, mistakes, sampled, seen, set_to, traced, wrong
from volumes.gallery.lessons import LESSONS
from volumes.view.opening import open_view


def test_better_blobs_overlap_more_of_the_robots_true_shadow(renderer):
    setup = LESSONS["blobs"].build()
    for thing in setup.scene.objects:
        thing.casts = thing.rig is not None
    truths = {
        time: [renderer.visibility(setup.scene, each, time) for each in (sv.RayTraced(), sv.NoShadows())]
        for time in (0, 3, 6, 17)
    }

    def overlap(choice):
        LESSONS["blobs"].control.apply(setup, choice)
        both = either = 0
        for time, (truth, bare) in truths.items():
            blob, true = ((image <= 0.5) & (bare == 1) for image in (seen(renderer, setup, time), truth))
            both, either = both + (blob & true).sum(), either + (blob | true).sum()
        return both / either

    one, stretched, several, projected = map(overlap, LESSONS["blobs"].control.choices)
    assert one < stretched < several < projected
    assert projected > 3 * one


def test_each_doubling_of_the_map_removes_errors(renderer):
    truth = traced(renderer, "shadow-map")
    sizes = LESSONS["shadow-map"].control.choices
    errors = [wrong(seen(renderer, set_to("shadow-map", size)), truth) for size in sizes]
    assert all(finer < 0.8 * coarser for coarser, finer in pairwise(errors))
    assert errors[0] > 0.04 and errors[-1] < 0.01


def test_too_little_bias_adds_shadow_and_too_much_takes_it_away(renderer):
    """These maps are coarse on purpose, so pixels near a true edge are left out."""
    truth = traced(renderer, "acne")
    clear = ndimage.minimum_filter(truth == 1, 9) | ndimage.minimum_filter(truth == 0, 5)

    def faults(setup):
        return mistakes(np.where(clear, seen(renderer, setup), np.nan), truth)

    acne, floating = (faults(open_view(LESSONS[name], at_fault=True)) for name in ("acne", "peter-panning"))
    assert acne[0] > 0.1 and floating[1] > 0.01
    for name in "acne", "peter-panning":
        assert max(faults(LESSONS[name].build())) < 2 * EXACT


def test_every_cascade_has_a_part_of_the_view(renderer):
    for count in range(1, 5):
        setup = set_to("cascades", count)
        with renderer._frame(setup.scene, sv.Stencil(), 0) as frame:
            views = setup.technique.shadow(frame, frame.lights()[0]).views
        assert [view.needed for view in views] == [True] * count


def test_cascades_sharpen_the_shadows_close_by(renderer):
    truth, lesson = traced(renderer, "cascades"), LESSONS["cascades"]
    near = np.s_[:, 2 * renderer.size[1] // 3 :]
    one, several = (
        wrong(seen(renderer, setup)[near], truth[near])
        for setup in (open_view(lesson, at_fault=True), lesson.build())
    )
    assert one > 0.05
    assert several < one / 3


def crawl(renderer, choice):
    """The share of fixed points on the floor that change between light and shadow as the camera drifts.

    A point counts only where its pixel is clear of any edge, so the pixel grid itself adds nothing.
    """
    setup, frames = set_to("shimmer", choice), []
    for thing in setup.scene.objects:
        thing.visible = not thing.casts
    camera = setup.scene.camera
    points = floor_points(camera, renderer.size)[700:950:2, 300:900:2].reshape(-1, 3)
    for time in (0, 0.3, 0.6, 0.9):
        image = ndimage.uniform_filter(np.nan_to_num(seen(renderer, setup, time)[0]), 3)
        frames.append(sampled(image, camera, points))
    return (np.ptp(frames, axis=0) > 0.99).mean()


def test_edges_crawl_until_the_map_is_snapped():
    with sv.Renderer((1200, 1080), headless=True) as fine:  # so that a texel is many pixels wide
        fitted, fixed, snapped = (crawl(fine, choice) for choice in LESSONS["shimmer"].control.choices)
    assert min(fitted, fixed) > 0.002
    assert snapped < min(fitted, fixed) / 10  # rounding may still flip a stray texel


def test_the_drift_leaves_the_camera_where_it_was_put():
    scene = LESSONS["shimmer"].build().scene
    scene.pose(2)
    scene.camera.eye = (9, 4, 1)
    scene.pose(5)
    assert 0 < np.linalg.norm(scene.camera.eye - (9, 4, 1)) < 1
    scene.pose(2)
    assert scene.camera.eye == pytest.approx((9, 4, 1))


def test_warping_helps_under_a_sun_from_the_side_but_not_from_ahead(renderer):
    def error(choice):
        setup = set_to("warping", choice)
        return wrong(seen(renderer, setup), renderer.visibility(setup.scene, sv.RayTraced()))

    plain, warped, plain_ahead, warped_ahead = map(error, LESSONS["warping"].control.choices)
    assert warped < 0.5 * plain and warped_ahead > 0.85 * plain_ahead


def on_the_floor(renderer, name, value, technique=None):
    setup = set_to(name, value)
    for thing in setup.scene.objects:
        thing.visible = not thing.casts
    return np.nan_to_num(renderer.visibility(setup.scene, technique or setup.technique)[0], nan=1)


def test_a_kernel_smooths_the_steps_and_a_wider_one_loses_the_shadow(renderer):
    control = LESSONS["pcf"].control
    hard, cured, wide = (
        on_the_floor(renderer, "pcf", k) for k in (control.fault, control.cure, control.span[1])
    )
    assert abs(np.diff(hard)).max() == 1 and abs(np.diff(cured)).max() < 0.5
    assert (wide < 0.1).sum() < (cured < 0.1).sum() / 3


def test_more_taps_take_the_noise_away(renderer):
    control = LESSONS["pcf-taps"].control
    few, enough, all_there_are = (
        on_the_floor(renderer, "pcf-taps", n) for n in (control.fault, control.cure, 512)
    )
    assert len(np.unique(few)) == 5
    assert (few - all_there_are).std() > 4 * (enough - all_there_are).std()


def test_pcss_is_nearer_to_the_true_penumbrae_than_either_kernel(renderer):
    truth = on_the_floor(renderer, "pcss", "PCSS", sv.RayTraced(64))
    narrow, wide, pcss = (
        (on_the_floor(renderer, "pcss", choice) - truth).std() for choice in LESSONS["pcss"].control.choices
    )
    assert pcss < 0.7 * min(narrow, wide)
