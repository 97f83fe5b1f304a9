"""The kernel's side of the widget, sent the events that its page sends."""

import io
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest
import trimesh
from PIL import Image

import volumes as sv
from volumes.techniques.registry import TECHNIQUES

SIZE = 120, 90


@pytest.fixture
def scene():
    return sv.stage(trimesh.creation.box())


def send(widget, *events):
    """On another thread, as in a kernel."""
    with ThreadPoolExecutor(1) as thread:
        thread.submit(widget._handle_custom_msg, list(events), []).result()
    return widget._labels


def picture(widget):
    return np.asarray(Image.open(io.BytesIO(widget._picture))).astype(int)


def test_it_shows_the_given_time_and_the_slider_changes_it():
    scene = sv.load_scene("meshes/tentacle.glb")
    with sv.Renderer(SIZE, samples=4, headless=True) as renderer:
        early, late = (renderer.render(scene, time=time) for time in (0.3, 0.9))
    with closing(sv.widget(scene, size=SIZE, time=0.3)) as widget:
        assert abs(picture(widget) - early).mean() < 0.1 * abs(picture(widget) - late).mean()
        send(widget, ["time", 0.9])
        assert abs(picture(widget) - late).mean() < abs(picture(widget) - early).mean()


def test_every_button_of_the_registry_works_and_keeps_your_settings(scene):
    mine = sv.ShadowMap(size=16)
    with closing(sv.widget(scene, mine, size=SIZE)) as widget:
        buttons = [each["label"] for each in widget._labels["techniques"]]
        assert buttons == [entry.button for entry in TECHNIQUES.values() if entry.button]
        for index in range(len(buttons)):
            labels = send(widget, ["technique", index], ["overlay", "volumes"], ["probe", 0.5, 0.5])
            assert labels["techniques"][index]["on"] and bool(labels["probe"]) != bool(labels["message"])
        send(widget, ["technique", buttons.index("Map")])
        assert widget._live.session.view.technique is mine


def test_only_a_dragged_light_changes_the_scene_and_reset_puts_it_back(scene):
    eye, direction = scene.camera.eye.copy(), scene.lights[0].direction.copy()
    with closing(sv.widget(scene, size=SIZE)) as widget:
        labels = send(
            widget, ["orbit", 0.1, 0], ["pan", 0.1, 0], ["zoom", 1], ["grab", 0], ["light", 0.3, 0.2]
        )
        assert not labels["message"] and not np.allclose(scene.lights[0].direction, direction)
        send(widget, ["reset"])
    assert np.allclose(scene.lights[0].direction, direction) and np.array_equal(scene.camera.eye, eye)
    assert scene.animations == [] and scene.duration == 0


def test_a_mistake_in_your_code_is_shown_and_the_widget_goes_on(scene):
    class Fragile(sv.Technique):
        def shadow(self, frame, light):
            if frame.eye[1] < 0:
                raise KeyError("below")
            return sv.ShadowTerm()

    with closing(sv.widget(scene, Fragile(), size=SIZE)) as widget:
        assert widget._labels["techniques"][-1] == {"label": "Fragile", "title": "Fragile", "on": True}
        assert send(widget, ["orbit", 0, -0.5])["message"] == "KeyError: 'below'"
        assert send(widget, ["orbit", 0.1, 0])["message"] == ""


@pytest.mark.parametrize(
    "given", [{"scene": "x"}, {"technique": "x"}, {"size": (0, 1)}, {"size": (10**6, 1)}, {"time": "x"}]
)
def test_bad_arguments_are_named(scene, given):
    with pytest.raises(sv.InputError, match=next(iter(given))):
        sv.widget(**{"scene": scene} | given)


def test_the_extra_is_named_when_it_is_missing(scene, monkeypatch):
    monkeypatch.setitem(sys.modules, "anywidget", None)
    with pytest.raises(sv.InputError, match=r"shadow-volumes\[notebook\]"):
        sv.widget(scene)
