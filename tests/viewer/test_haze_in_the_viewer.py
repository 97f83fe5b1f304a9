"""The lesson on shafts, drafts of haze, gradual rays through it, and `compare`."""

import json

import numpy as np
import pytest

import volumes as sv
from tests.support.lessons import set_to
from tests.support.painting import headless
from volumes.gallery.lessons import LESSONS
from volumes.view import drafts
from volumes.view import painter as painting
from volumes.view.description import LAST_STEP
from volumes.view.opening import open_view

SIZE = 160, 120


@pytest.fixture(autouse=True)
def small_drafts(monkeypatch):
    monkeypatch.setattr(painting, "SETTLING_SECONDS", 0)
    monkeypatch.setattr(painting, "DRAFT_RAYS", SIZE[0] * SIZE[1] // 9 + 1)
    monkeypatch.setattr(painting, "HAZE_SECONDS", 1e9)


def pixels(picture):
    return picture.sides[0].target.read()[..., :3].astype(int)


def shafts(**fields):
    view = open_view("shafts")
    for name, value in ({"size": SIZE, "samples": 1} | fields).items():
        setattr(view, name, value)
    return view


def test_compare_finds_the_signed_sum_and_marching_wrong_and_crossings_in_order_right(tmp_path):
    techniques = {name: set_to("shafts", name).technique for name in LESSONS["shafts"].control.choices}
    comparison = sv.compare(sv.load_scene("shafts"), techniques, size=(80, 60), repeats=1)
    summed, ordered, marched = (comparison[name] for name in techniques)
    assert summed.haze_error > 0.05 and marched.haze_error > 0.01 and ordered.haze_error < 5e-4
    assert (summed.picture <= ordered.picture).all()
    marked = [(np.ptp(result.errors, axis=2) > 40).mean() for result in (summed, ordered)]
    assert marked[0] > 0.01 and marked[1] < 1e-3
    for name in "figures.json", "sheet.png", "page.html":
        comparison.save(tmp_path / name)
    assert (
        json.loads((tmp_path / "figures.json").read_text())["techniques"][1]["haze_error"]
        == summed.haze_error
    )
    assert f"{summed.haze_error:.2%}" in (tmp_path / "page.html").read_text()


@pytest.mark.parametrize("height", [None, 9])
def test_haze_is_a_draft_while_things_move_and_sharpens_when_they_stop(height):
    view = shafts()
    view.scene.camera.height = height
    with headless():
        painter = painting.Painter(gradual=True)
        painter.paint(view)
        view.time = 2
        moving = painter.paint(view)
        assert moving.draft
        draft, still = pixels(moving), painter.paint(view)
        assert not still.draft and painter.is_current(view)
        sharp = pixels(still)
    with sv.Renderer(SIZE, headless=True) as renderer:
        assert (sharp == renderer.render(view.scene, time=2)).all()
    assert 0 < abs(draft - sharp).mean() < 1.5


def test_a_draft_keeps_the_haze_off_a_near_object():
    view = shafts()
    post = sv.Object(([(0, -9, 0), (0, 9, 0), (9, 0, 0)], [(0, 1, 2)]), casts=False)
    post.transform[:3, 3], post.material = view.camera.eye - (0, 0, 1), sv.Material((0, 0, 0), unlit=True)
    view.scene.objects.append(post)
    with headless():
        painter = painting.Painter()
        painter.paint(view)
        view.time = 2
        draft = pixels(painter.paint(view))
    assert draft[40:80, 78].min() > 10 and draft[40:80, 80:].max() <= 1


@pytest.mark.parametrize("technique", [sv.Stencil(), sv.RayTraced(64)])
def test_slow_haze_is_finished_a_few_rays_at_a_time_behind_a_draft(monkeypatch, technique):
    monkeypatch.setattr(painting, "HAZE_SECONDS", 0)
    monkeypatch.setattr(drafts, "TRACING_SECONDS", 1e-3)
    view = shafts(technique=technique, rival=set_to("shafts", "signed sum").technique, samples=4)
    with headless():
        painter, shown = painting.Painter(gradual=True), []
        while not painter.is_current(view):
            shown.append(pixels(painter.paint(view)))
        rival = painter.paint(view).sides[1].target.read()[..., :3]
    with sv.Renderer(SIZE, samples=4, headless=True) as renderer:
        assert (shown[-1] == renderer.render(view.scene, technique)).all()
        assert (rival == renderer.render(view.scene, view.rival)).all()
    assert len(shown) > 2 and all(0 < abs(each - shown[-1]).mean() < 1.5 for each in shown[:-1])


def test_haze_is_the_last_pass_to_step_through():
    with headless():
        painter = painting.Painter()
        whole = pixels(painter.paint(shafts()))
        side = (last := painter.paint_afresh(shafts(step=LAST_STEP))).sides[0]
        assert side.passes[-1] == "haze" and not side.counting and abs(pixels(last) - whole).mean() < 0.5
        before = pixels(painter.paint_afresh(shafts(step=len(side.passes) - 2)))
    assert not before[25, 70].any() and whole[25, 70].min() > 50
