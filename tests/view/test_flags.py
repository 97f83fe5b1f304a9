"""The command that the viewer copies draws the picture that the viewer shows."""

import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import trimesh
from attrs import evolve
from PIL import Image

import volumes as sv
from tests.support.display import virtual_display
from tests.support.painting import session_of, two_slabs
from tests.viewer.test_window import PATIENCE, differing, running
from volumes.cli import main, options
from volumes.techniques.options import with_options
from volumes.techniques.registry import MAP, TECHNIQUES
from volumes.view import navigation
from volumes.view.description import LAST_STEP, Probe
from volumes.view.flags import FLAGS, command_for, read_technique
from volumes.view.headless import view_renderer
from volumes.viewer import actions, launch, light_sizes
from volumes.viewer.panel.layout import PANEL_WIDTH

SIZE, SCALE = (200, 170), 0.4
LESSON_FILE = """
version = 1
order = ["silhouette", "mine"]
lessons.mine = { scene = "a ring.stl", technique = "map", control = { option = "size", values = [16, 64] } }
"""
PASTE = "import pyglet; print(pyglet.window.Window(visible=False).get_clipboard_text())"
OWN_TECHNIQUE = "import volumes as sv\nclass Mine(sv.Stencil): pass\nshort = Mine(length=0.4)\n"


def run(words):
    with pytest.raises(SystemExit) as stop:
        main(words)
    assert stop.value.code == 0


def orbit(session, right=0.6, down=0.2):
    session.view.own_camera = navigation.panned(navigation.orbited(session.view.camera, right, down), 0.05, 0)


def click(session, size=SIZE):
    session.view.probe = Probe(navigation.fitted(session.view.camera), size, (90, 120))


def untouched(session):
    pass


def looks_inside(session):
    session.view.time, session.view.parts = 3.21, frozenset({"sides", "far caps"})
    actions.press_overlay(session, "volumes")
    session.choose(2)
    session.view.hold_light(0, {"direction": np.array([0.3, -1, 0.2])})
    orbit(session, down=9)  # to straight above, where "up" needs saying


def resizes_and_probes(session):
    actions.switch(session, TECHNIQUES["soft"])
    light_sizes.resize(session, 3)
    actions.press_overlay(session, "wedges")
    click(session)


def fault_beside_cure(session):
    actions.fault_beside_cure(session)
    session.view.divider, session.view.step = 0.37, LAST_STEP


def probes_then_orbits(session):
    click(session, (150, 170))
    actions.press_overlay(session, "slice")
    orbit(session)


def freezes_a_map(session):
    session.switch(MAP)
    session.view.technique = with_options(
        session.view.technique, {"size": 64, "splits": (9.5,), "snap": False}
    )
    session.view.time, session.view.overlays = 5.0, {"cascades", "cascade-boxes"}
    session.view.pose()
    orbit(session)
    session.toggle_frozen()
    click(session)


def measures_fill(session):
    session.view.time, session.view.overlays = 2.5, {"fill"}
    session.view.optimisations -= {"clamp", "scissor"}
    orbit(session)


def lights_a_torch_in_haze(session):
    view = session.view
    actions.toggle_torch(view)
    view.ambient, view.haze_density, view.haze_color = 0.03, 0.02, (1, 0.5, 0.25)
    view.own_camera = evolve(navigation.zoomed(view.camera, 0.4), near=navigation.distance(view.camera) / 3)
    actions.next_light(view)
    actions.switch(session, TECHNIQUES["soft"])
    click(session)


def turns_the_page(session):
    session.turn_page(1)


def compares_own_technique(session):
    session.view.rival = session.view.technique
    session.view.technique = sv.Blob(scale=2)


def leaves_the_fault_on_the_right(session):
    session.view.rival = session.view.technique
    session.view.technique, session.view.divider = sv.ReferenceStencil(), 0.45


def sets_the_scene_and_picks_a_light(session):
    actions.flip_control(session)
    actions.next_light(session.view)
    actions.press_overlay(session, "counts")


@pytest.mark.parametrize(
    ("arguments", "act"),
    [
        (["camera-in-shadow", "-t", "zfail", "--set", "length=3"], untouched),
        (["counting"], looks_inside),
        (["counting"], fault_beside_cure),
        (["cube"], leaves_the_fault_on_the_right),
        (["silhouette"], probes_then_orbits),
        (["soft"], resizes_and_probes),
        (["wedges"], resizes_and_probes),
        (["silhouette"], resizes_and_probes),
        (["jump"], freezes_a_map),
        (["lights"], sets_the_scene_and_picks_a_light),
        (["a ring.stl", "--up", "z"], measures_fill),
        (["a ring.stl"], lights_a_torch_in_haze),
        (["cube", "--torch", "--ambient", "0.6", "--haze", "0.03"], untouched),
        (["week.toml"], turns_the_page),
        (["a ring.stl", "-t", "own/mine.py:short"], compares_own_technique),
    ],
)
def test_the_command_gives_the_same_picture(arguments, act, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    trimesh.creation.torus(1, 0.35, 16, 8).export("a ring.stl")
    Path("week.toml").write_text(LESSON_FILE)
    Path("own").mkdir()
    Path("own/mine.py").write_text(OWN_TECHNIQUE)
    opened = []
    monkeypatch.setattr(launch, "launch", lambda session, thrifty: opened.append(session))
    run(["demo", *arguments])
    act(session := opened[0])

    view = evolve(session.view, size=SIZE, text_scale=SCALE, samples=1)
    with view_renderer() as renderer:
        view.step = view.step and len(renderer.passes(view)) - 1
        shown = renderer.render(view)
    words = command_for(view)
    monkeypatch.chdir("own")
    run(words[1:])
    # Rounded numbers may move an edge across the centre of a pixel or two.
    assert (abs(np.asarray(Image.open("slide.png"), int) - shown).max(axis=2) > 8).sum() <= 3, words


@pytest.mark.parametrize("name", TECHNIQUES)
def test_every_technique_is_named_so_that_it_is_read_back(name):
    session = session_of(two_slabs(), sv.NoShadows(), size=SIZE)
    session.view.rival = technique = TECHNIQUES[name].make()
    words = command_for(session.view)
    assert repr(read_technique(words[words.index("--versus") + 1]).make()) == repr(technique)


def test_the_help_lists_every_flag_that_is_read():
    assert {*options.TECHNIQUE, *options.SHOT, *options.SLIDE, "--size", "--samples"} == set(FLAGS)


@pytest.mark.skipif(not shutil.which("xdotool"), reason="xdotool is not installed")
def test_another_program_can_paste_the_command_of_a_real_window(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    arguments = "silhouette", "--paused", "--size", "700x400", "--samples", "1"
    with virtual_display() as screen, running(screen, tmp_path, *arguments) as user:
        before = user.sees_scene("a picture", lambda scene: scene.std() > 10)
        user.drag((400, 200), (470, 230))
        user.xdotool("key", "3")
        user.sees_title("Shadow map")
        user.sees_scene("the camera to orbit", lambda scene: differing(scene, before) > 0.5)
        user.xdotool("key", "ctrl+c")
        printed = user.until("the command", lambda: capfd.readouterr().out)
        paste = [sys.executable, "-c", PASTE]
        pasted = subprocess.check_output(paste, env=screen, text=True, timeout=PATIENCE)
        assert pasted.split() == printed.split() and "--eye" in pasted
        run(shlex.split(pasted)[1:])
        slide = np.asarray(Image.open("slide.png"), int)
        assert slide.shape == (400, 700 - PANEL_WIDTH, 3)
        # Above the legend, which in the window is lifted by the time bar.
        user.sees_scene("the slide's picture", lambda scene: differing(slide[50:280], scene[:230]) < 0.001)
