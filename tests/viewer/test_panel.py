"""The whole panel, laid out by Dear ImGui with no window."""

from collections import Counter, defaultdict
from contextlib import closing

import numpy as np
import pytest
from slimgui import imgui

import volumes as sv
from tests.support.painting import headless, session_of, two_slabs
from volumes.gallery.lessons import LESSONS
from volumes.techniques.options import options_of, with_options
from volumes.techniques.registry import MAP, TECHNIQUES
from volumes.view.labels import theme, widgets
from volumes.view.opening import open_view
from volumes.view.painter import Painter
from volumes.viewer import actions
from volumes.viewer.panel.layout import PANEL_WIDTH, Panel
from volumes.viewer.panel.technique_options import shown_options
from volumes.viewer.session import Session


@pytest.fixture
def lay_out(monkeypatch):
    """Opens a tab, checks that the panel needs no scrolling, and returns the labels of its controls."""
    labels, wanted, overflow = [], [], []

    def spy(module, name, note):
        real = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *given, **more: (note(*given), real(*given, **more))[1])

    for name in "write_on_last", "labelled", "heading":
        spy(widgets, name, lambda label, *rest: labels.append(label))
    spy(imgui, "checkbox", lambda label, on: labels.append(label.partition("##")[0]))
    spy(imgui, "end", lambda: overflow.append(imgui.get_scroll_max_y()))
    tab_item, flags = imgui.begin_tab_item, imgui.TabItemFlags
    monkeypatch.setattr(
        imgui,
        "begin_tab_item",
        lambda name, **unused: tab_item(name, flags=flags.SET_SELECTED if name == wanted[-1] else flags.NONE),
    )
    with headless(), closing(theme.ImGui()) as gui:
        panel, picture = Panel(), Painter().paint(session_of(two_slabs(), sv.NoShadows(), size=(8, 8)).view)

        def lay_out(session, tab="Shadows"):
            wanted.append(tab)
            for _ in range(4):  # a tab opens one frame late, and a scrollbar comes and goes later still
                labels.clear()
                with gui.frame((960, 540), 1, 1 / 60):
                    panel.draw(session, picture, PANEL_WIDTH)
            assert overflow[-1] == 0, (tab, session.view.technique)
            return [label for label in labels if label]

        yield lay_out


def with_each_choice(technique):
    yield technique
    for name, option in options_of(technique).items():
        yield from (with_options(technique, {name: choice}) for choice in option.choices)


@pytest.mark.parametrize("name", LESSONS)
def test_in_every_lesson_each_tab_fits_and_shows_each_control_once(lay_out, name):
    session = Session(open_view(name, at_fault=True))
    session.view.haze_density, session.view.torch = 0.1, True  # which bring more controls
    actions.press_overlay(session, "volumes")
    for tab in "Inside", "Compare", "Scene", "Cost":
        lay_out(session, tab)
    for kind in session.entries:
        actions.switch(session, kind)
        for technique in with_each_choice(session.view.technique):
            session.view.technique = technique
            counts = Counter(lay_out(session))
            assert max(counts.values(), default=1) == 1, counts


@pytest.mark.parametrize(
    ("light", "options", "expected"),
    [
        ("sun", {}, {"cascades", "blend", "warp", "stable", "snap"}),
        ("sun", {"cascades": 1, "warp": "lispsm"}, {"cascades", "warp"}),
        ("lamp", {}, {"stable", "snap"}),
        ("spot", {}, set()),
    ],
)
def test_a_map_offers_what_suits_its_light(light, options, expected):
    view = session_of(two_slabs(LIGHTS[light]()), sv.ShadowMap(filter="hard", **options)).view
    assert shown_options(view).keys() == {"filter", "size", "bias", "slope_bias", "normal_offset", *expected}


def test_a_map_under_a_panel_light_has_one_light_size_and_no_cascades(lay_out):
    session = Session(open_view("soft"))
    assert lay_out(session) == ["Points of the light", "Stride", "Light size"]
    actions.switch(session, MAP)
    assert {"Light size", "Cascades", "Blend", "Haze steps"}.isdisjoint(lay_out(session))
    for light_size in None, 5:
        session.view.technique = sv.ShadowMap(filter="pcss", light_size=light_size)
        assert lay_out(session).count("Light size") == 1


@pytest.mark.parametrize(
    ("name", "left_out", "kept"),
    [
        ("shadow-map", {"Size"}, "Bias"),
        ("acne", {"Bias"}, "Size"),
        ("counting", {"Bits"}, "Method"),
        ("camera-in-shadow", {"Method", "Caps"}, "Rule"),
        ("shimmer", {"Stable", "Snap"}, "Size"),
        ("jump", {"Spike"}, "Length"),
        ("light-bleeding", {"Moments"}, "Cut"),
        ("far-cap", {"Far cap"}, "Far plane"),
    ],
)
def test_an_option_that_the_lessons_control_sets_has_no_second_widget(lay_out, name, left_out, kept):
    labels = lay_out(Session(open_view(name)))
    assert left_out.isdisjoint(labels) and kept in labels


@pytest.mark.parametrize(
    "name", [name for name, each in LESSONS.items() if each.control and each.control.choices]
)
def test_no_buttons_or_checkbox_follow_the_lessons_buttons(name):
    view, seen = open_view(name), defaultdict(set)
    for choice in view.control.choices:
        view.choose(choice)
        for option_name, option in shown_options(view).items():
            if option.choices or option.kind is bool:
                seen[type(view.technique), option_name].add(getattr(view.technique, option_name))
    assert [key for key, values in seen.items() if len(values) > 1] == []


LIGHTS = {
    "sun": lambda: sv.DirectionalLight((1, -2, 0.3)),
    "lamp": lambda: sv.PointLight((-2, 6, 1)),
    "spot": lambda: sv.SpotLight((-2, 6, 1), (2, -6, -1), angle=35),
}


@pytest.mark.parametrize("light", LIGHTS)
@pytest.mark.parametrize("name", ["map", "moments", "stencil", "soft", "raytraced"])
def test_an_option_that_is_hidden_as_having_no_effect_has_none(name, light):
    scene = two_slabs(LIGHTS[light]())
    with sv.Renderer((64, 48), headless=True, samples=1) as renderer:
        for technique in with_each_choice(TECHNIQUES[name].make()):
            shown = shown_options(session_of(scene, technique).view)
            for option_name, option in options_of(technique).items():
                if (option.span or option.kind is bool) and option_name not in {*shown, "spike"}:
                    value = (
                        option.kind(option.span[1]) if option.span else not getattr(technique, option_name)
                    )
                    other = with_options(technique, {option_name: value})
                    pictures = renderer.render(scene, technique), renderer.render(scene, other)
                    assert np.array_equal(*pictures), (technique, option_name)
