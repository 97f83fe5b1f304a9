"""Widgets and cards, laid out by Dear ImGui with no window."""

from contextlib import closing
from itertools import combinations, product

import numpy as np
import pytest
import shapely
from attrs import evolve
from slimgui import imgui

import volumes as sv
from tests.support.painting import headless, session_of, two_slabs
from volumes.gallery.lessons import LESSONS
from volumes.render.overlays.subject import GAP, HEADROOM
from volumes.view.description import Probe
from volumes.view.labels import captions, theme
from volumes.view.labels.widgets import Area
from volumes.view.opening import open_view
from volumes.view.painter import Painter
from volumes.view.settings import change
from volumes.viewer import hud
from volumes.viewer.panel.technique_options import edit_options
from volumes.viewer.session import Session

SIZE, HALF = (650, 540), (325, 270)


@pytest.fixture(scope="module")
def painter():
    with headless():
        yield Painter()


@pytest.fixture(autouse=True)
def gui(painter):
    with closing(theme.ImGui()) as gui:
        gui.io.display_size = SIZE
        yield


def test_a_maps_light_size_is_unticked_while_it_follows_the_light(monkeypatch):
    usual, ticked, techniques = sv.ShadowMap(filter="pcss"), [], []
    session = session_of(two_slabs(), usual, size=SIZE)

    def checkbox(label, on):
        clicked = "Light size" in label
        ticked.extend([on] * clicked)
        return clicked, on != clicked

    monkeypatch.setattr(imgui, "checkbox", checkbox)
    for _ in range(2):
        imgui.new_frame()
        edit_options(session)
        imgui.render()
        techniques.append(session.view.technique)
    assert ticked == [False, True]
    assert techniques[0] != usual and techniques[1] == usual


@pytest.fixture
def cards(painter, monkeypatch):
    """Lays out the labels over a session's picture, and returns the box of each card and inset."""
    boxes, names, begin, end = {}, [], imgui.begin, imgui.end

    def measured_end():
        (x, y), (width, height) = imgui.get_window_pos(), imgui.get_window_size()
        boxes[names[-1]] = shapely.box(x, y, x + width, y + height)
        end()

    monkeypatch.setattr(imgui, "begin", lambda name, **flags: (names.append(name), begin(name, **flags)))
    monkeypatch.setattr(imgui, "end", measured_end)

    def lay_out(session):
        session.view.text_scale = session.view.size[0] / SIZE[0]
        picture = painter.paint(session.view)
        for _ in range(3):  # a card finds its size late
            boxes.clear()
            imgui.new_frame()
            hud.draw(session, picture, Area(0, *SIZE))
            imgui.render()
        findings, points = picture.sides[0].findings, 1 / session.view.text_scale
        for index, each in enumerate(findings.insets):
            corners = each.left, each.top, each.left + each.width, each.top + each.side
            boxes[f"inset {index}"] = shapely.box(*np.multiply(corners, points))
        if findings.diagram is not None:  # it is drawn at twice its size
            height, width = np.multiply(findings.diagram.shape[:2], points / 2)
            boxes["slice"] = shapely.box(GAP, HEADROOM, GAP + width, HEADROOM + height)
        return dict(boxes)

    return lay_out


@pytest.mark.parametrize("technique", [sv.Stencil(), sv.ShadowMap()], ids=["volumes", "map"])
def test_an_error_covers_neither_a_pixels_card_nor_the_legend(technique, cards):
    session = session_of(two_slabs(), technique, {"silhouettes"}, size=SIZE)
    session.view.probe = Probe(session.view.camera, SIZE, (325, 400))
    session.mistake = "ex4_caps.py, line 21: NameError: name 'lt' is not defined"
    boxes = cards(session).values()
    assert len(boxes) == 5 and not any(one.intersects(other) for one, other in combinations(boxes, 2))


@pytest.mark.parametrize(
    "technique",
    [
        sv.Stencil(),
        sv.ShadowMap(256),
        sv.ShadowMap(256, filter="pcss"),
        sv.SoftVolumes(16),
        sv.MomentShadowMap(64),
    ],
    ids=["volumes", "pcf", "pcss", "soft", "moments"],
)
def test_a_pixels_card_keeps_clear_of_its_point_wherever_that_is(technique, cards):
    scene = two_slabs(sv.DirectionalLight((0, -1, 0), source_angle=5), sv.Camera((1, 9, 3), (0, 0, 0)))
    session = session_of(scene, technique, {"silhouettes"}, size=HALF)
    for place in product((0.1, 0.5, 0.55, 0.9), (0.1, 0.3, 0.5, 0.8)):
        session.view.click(np.array(place))
        boxes = cards(session)
        assert boxes["pixel"].distance(shapely.Point(np.multiply(place, SIZE))) > 12, place
        assert shapely.box(0, 0, *SIZE).contains(boxes["pixel"])


def test_a_pixels_card_moves_away_when_the_camera_brings_its_point_under_it(cards):
    session = session_of(two_slabs(), sv.Stencil(), size=HALF)
    session.view.own_camera = sv.Camera((4, 9, 4), (4, 0, 3.9), (0, 0, -1), height=8)
    session.view.click(np.array([0.5, 0.5]))
    first = cards(session)["pixel"]
    session.view.own_camera = sv.Camera((2, 9, 6.5), (2, 0, 6.4), (0, 0, -1), height=8)
    point = shapely.Point(np.array(SIZE) / 2 + np.array([2, -2.5]) * SIZE[1] / 8)
    assert first.contains(point) and cards(session)["pixel"].distance(point) > 50


@pytest.mark.parametrize("name", LESSONS)
def test_a_lessons_labels_leave_its_shadows_in_sight(name, painter, cards):
    session = Session(change(open_view(name), size=HALF, samples=1, haze=0))
    view = session.view
    for time in np.arange(3 if view.overlays else 1) / 3 * view.scene.duration:
        view.time = time
        bare, shadowed = (
            painter.paint(evolve(view, overlays=set(), technique=each)).sides[0].target.read().astype(int)
            for each in (sv.NoShadows(), sv.Stencil())
        )
        rows, columns = np.nonzero((bare - shadowed).max(axis=2) > 20)
        covers = shapely.union_all([box for card, box in cards(session).items() if card != "time"])
        # In the valley, the inset stands before the far forest.
        assert shapely.contains_xy(covers, 2 * columns, 2 * rows).mean() < (
            0.15 if name == "cascades" else 0.06
        )


def test_a_card_keeps_clear_of_the_whole_of_a_wide_inset(cards):
    class Wide(sv.Technique):
        def shadow(self, frame, light):
            frame.draw_into("wide", (64, 32))
            frame.draw_casters(light, np.eye(4), "out vec4 color; void main() { color = vec4(1.0); }")
            return sv.ShadowTerm()

    session = session_of(two_slabs(), Wide(), {"light-view"}, size=(500, 415))
    taken = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(captions, "draw_probe", lambda view, picture, area: taken.extend(area.taken))
        session.view.click(np.array([0.5, 0.8]))
        inset = cards(session)["inset 0"]
    assert any(shapely.box(*box).buffer(0.5).contains(inset) for box in taken)
