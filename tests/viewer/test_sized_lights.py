"""Lights with a size in the viewer: resizing, drafts, gradual rays, the probe and the wedges."""

import math

import numpy as np
import pytest

import volumes as sv
from tests.support.painting import headless, session_of
from tests.support.stages import half_roofed, ramp_panel
from volumes.frame.camera_view import CameraView
from volumes.techniques.registry import TECHNIQUES
from volumes.view import drafts
from volumes.view import painter as painting
from volumes.view.description import Probe
from volumes.view.light_handles import handles
from volumes.view.verdicts import penumbra_verdict
from volumes.view.wording import legends_of, note_on
from volumes.viewer import actions, light_sizes

SIZE = 80, 60  # the floor from x = -2.67 to 2.67


@pytest.fixture(scope="module")
def painters():
    """One as the window has, and one that finishes each picture at once."""
    with headless():
        yield painting.Painter(gradual=True), painting.Painter()


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(painting, "SETTLING_SECONDS", 0)
    monkeypatch.setattr(drafts, "TRACING_SECONDS", 0)


def showing(light, technique, *overlays, material=None):
    return session_of(half_roofed(light, material), technique, set(overlays), size=SIZE)


def pixels(picture):
    return picture.sides[0].target.read()[..., :3].astype(int)


def probed(painter, session, column):
    session.view.probe = Probe(session.view.camera, SIZE, (column, 30))
    return painter.paint(session.view).probed.seen_light.coverage


@pytest.mark.parametrize(
    "light",
    [
        sv.PointLight((0, 2, 0)),
        sv.SpotLight((0, 2, 0), (0, -1, 0), 60),
        sv.DirectionalLight((0, -1, 0)),
        sv.RectLight((0, 2, 0), (0, -1, 0), size=(0, 0)),
    ],
)
def test_asking_for_soft_shadows_gives_any_light_a_size_until_the_view_is_reset(painters, light):
    session = showing(light, sv.SoftVolumes())
    [light] = session.view.scene.lights
    hard = pixels(picture := painters[1].paint(session.view))
    assert "no size" in note_on(session.view, picture, 0)
    actions.switch(session, TECHNIQUES["soft"])
    assert "now has one" in session.message
    light_sizes.resize(session, 5)
    assert light_sizes.angle_of(session.view.scene, light) == pytest.approx(light_sizes.USUAL * 1.25**5)
    assert (pixels(picture := painters[1].paint(session.view)) > hard + 20).any()
    assert not note_on(session.view, picture, 0)
    session.view.reset()
    assert (pixels(painters[1].paint(session.view)) == hard).all()


def test_a_panel_keeps_its_proportions_and_shrinks_to_a_point_and_back():
    session = showing(sv.RectLight((0, 2, 0), (0, -1, 0), size=(1, 0.5)), sv.SoftVolumes())
    [light] = session.view.scene.lights
    light_sizes.resize(session, 100)
    assert light.size == pytest.approx(np.array([4, 2]) * math.tan(math.radians(30)))
    light_sizes.resize(session, -100)
    assert light_sizes.size_in_words(light) == "a point"
    light_sizes.resize(session, 1)
    assert min(light.size) > 0


@pytest.mark.parametrize(
    ("light", "spans"),
    [
        (sv.RectLight((0, 1, 0), (0, -1, 0), size=(2, 1), up=(0, 0, -1)), (2, 1)),
        (sv.PointLight((0, 1, 0), source_radius=0.5), (1, 1)),
    ],
)
def test_a_light_is_drawn_at_its_true_size(light, spans):
    scene = half_roofed(light)
    view = CameraView(scene.camera, (100, 100))
    assert 4 * np.ptp(handles(scene, view)[0].outline_on(view), axis=0) == pytest.approx(spans)


def test_the_probe_shows_the_ramp_under_a_straight_edge(painters):
    session = showing(ramp_panel(), sv.SoftVolumes())
    coverage = probed(painters[1], session, 47)  # x = 0.5
    assert coverage.share == pytest.approx([0.75] * 3, abs=0.01) and coverage.blocked.sum() == 64
    [edge] = coverage.edges
    assert abs(edge[:, 0]) == pytest.approx([0.5, 0.5], abs=0.01)
    assert (coverage.blocked == (coverage.samples[:, 0] / edge[0, 0] > 1)).all()
    headings = [penumbra_verdict(probed(painters[1], session, column))[0] for column in (5, 47, 75)]
    assert headings == ["Umbra: no light arrives", "Penumbra: 75% arrives", "Lit: all the light arrives"]
    glazed = showing(ramp_panel(), sv.SoftVolumes(), material=sv.Material(transmission=(0.8, 0.4, 0)))
    assert penumbra_verdict(probed(painters[1], glazed, 47))[0] == "Tinted: 95%, 85%, 75% arrive"


def test_the_wedges_cover_the_penumbra_and_no_more(painters):
    session = showing(ramp_panel(), sv.SoftVolumes())
    session.view.scene.objects[1].visible = True  # it hides the half of the wedge where x < 0
    plain = pixels(painters[1].paint(session.view))
    actions.press_overlay(session, "wedges")
    picture = painters[1].paint(session.view)
    tinted = np.flatnonzero((pixels(picture) != plain).any(axis=2)[30])
    assert set(range(40, 54)) <= set(tinted) <= set(range(38, 57))
    assert legends_of(picture)[0].swatches[0][1] == "4 penumbra wedges"


@pytest.mark.parametrize(
    ("technique", "overlays"), [(sv.SoftVolumes(), ()), (sv.RayTraced(64), ()), (sv.Stencil(), ("errors",))]
)
def test_a_draft_sharpens_into_the_true_picture(painters, technique, overlays):
    gradual, direct = painters
    session = showing(sv.PointLight((0.3, 2, 0), source_radius=0.6), technique, *overlays)
    gradual.paint(session.view)
    session.view.time = 1
    draft = pixels(picture := gradual.paint(session.view))
    assert picture.draft and not any(picture.drafts.tracings)
    notes = []
    while not gradual.is_current(session.view):
        notes.append(note_on(session.view, picture := gradual.paint(session.view), 0))
        assert len(notes) < 50
    final = pixels(picture)
    assert (final != draft).any() and (final == pixels(direct.paint(session.view))).all()
    assert notes[-1] == "" and (isinstance(technique, sv.SoftVolumes) or notes[0].startswith("Tracing rays"))


def test_the_error_view_measures_partial_shadow(painters):
    picture = painters[1].paint(showing(ramp_panel(), sv.Stencil(), "errors").view)
    assert picture.sides[0].findings.figure == pytest.approx(1.6 / (16 / 3), abs=0.02)
    assert [label for _, label in legends_of(picture)[0].swatches] == ["too dark", "too bright"]
