"""Python files as scenes: from the command line, reloaded in the viewer, and refused everywhere else."""

import os
import zipfile
from pathlib import Path

import numpy as np
import pytest
import trimesh
from PIL import Image

import volumes as sv
from volumes.cli import main
from volumes.gallery.scene_files import from_command_line
from volumes.techniques.registry import MAP, entry_of
from volumes.view.flags import command_for, read_technique
from volumes.view.opening import open_view
from volumes.view.settings import change
from volumes.viewer.session import Session

HEAD = "import sys, trimesh, volumes as sv\n"
STILL = HEAD + "scene = sv.stage(trimesh.creation.box((%s, 1, 1)), lights=[sv.PointLight((%s, 5, 2))])\n"
BOX = STILL % (1, 1)
LATE = BOX + "def move(time):\n    if time > 1:\n        %s\nscene.animations.append(move)\n"


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("volumes.techniques.user_files.LOOK_SECONDS", 0)


def save(name, text, encoding="utf-8"):
    """By rename, and with a clock that never moves."""
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path("draft").write_text(text, encoding)
    os.utime("draft", (0, 0))
    Path("draft").replace(name)


def run(line):
    with pytest.raises(SystemExit) as stop:
        main(line.split())
    return stop.value.code


def viewing(text):
    save("own.py", text)
    return Session(open_view(from_command_line("own.py")))


def width(session):
    session.reload()
    return session.view.scene.objects[0].mesh.extents[0]


def test_a_script_as_people_write_it_gives_the_picture_of_its_scene(tmp_path):
    save("week 1/sizes.py", "EYE = 3, 2, 4")
    trimesh.creation.torus(1, 0.3).export("week 1/ring.stl")
    script = (
        "import argparse, sizes, volumes as sv\r\n"
        "argparse.ArgumentParser().parse_args()  # é\r\n"
        "scene = sv.load_scene('ring.stl')\r\n"
        "scene.camera.eye = sizes.EYE\r\n"
        "if __name__ == '__main__':\r\n    raise RuntimeError\r\n"
    )
    save("week 1/my.scene.py", script, "utf-8-sig")
    for line in ["week 1/my.scene.py", "-o", "a.png"], ["week 1/ring.stl", "-o", "b.png", "--eye", "3,2,4"]:
        with pytest.raises(SystemExit, match="0"):
            main(["render", *line, "--size", "64x48"])
    assert Path.cwd() == tmp_path and not Path("week 1/__pycache__").exists()
    assert Path("a.png").read_bytes() == Path("b.png").read_bytes()
    assert np.asarray(Image.open("a.png")).std() > 10


def test_compare_and_course_take_them_and_each_file_gets_its_own_neighbours(capsys):
    for folder in "ab":
        save(f"{folder}/words.py", f"TITLE = 'Room {folder}'")
        save(f"{folder}/room.py", BOX + "import words\n__doc__ = words.TITLE + '.\\n\\nOne\\nbox.'")
    assert run("compare a/room.py --size 32x24 -t stencil") == 0 and "stencil" in capsys.readouterr().out
    assert run("course a/room.py b/room.py -o site --size 32x24") == 0
    assert "<h1>Room a</h1>" in Path("site/room.html").read_text()
    assert all(text in Path("site/room-2.html").read_text() for text in ("<h1>Room b</h1>", "One box."))


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (HEAD + "scene = (", "own.py, line 2: SyntaxError"),
        (HEAD + "\n1 / 0", "own.py, line 3: ZeroDivisionError"),
        (HEAD + "sys.exit(0)", "own.py, line 2: it calls sys.exit(0)"),
        (HEAD + "sv.load_scene('gone.obj')", "own.py, line 2: gone.obj: no such file"),
        (HEAD + "import kit.broken", "broken.py, line 2: NameError"),
        ("", "own.py has no variable `scene`"),
        (HEAD + "if __name__ == '__main__':\n    scene = 1", "line 3: `scene` must be set at the top level"),
        (HEAD + "scene = trimesh.Scene()", "line 2: `scene` must be a volumes.Scene, not trimesh.Scene"),
        (HEAD + "def scene():\n    pass", "line 2: `scene` must be a volumes.Scene, not function; call it"),
        (BOX + "scene.objects.append(7)", "own.py: Scene objects"),
        (BOX + "scene.objects[0].mesh.vertices[0] = float('nan')", "own.py: scene.objects[0]"),
        (BOX + "scene.camera.eye = scene.camera.target", "own.py: Camera eye and target are the same"),
        (BOX + "scene.animations.append(lambda: 0)", "own.py, line 3: TypeError"),
        (LATE % "[][0]", "own.py, line 5: IndexError: list index out of range (at 2 s)"),
        (LATE % "sys.exit()", "own.py, line 5: it calls sys.exit() (at 2 s)"),
        (BOX.encode("utf-16").decode("latin-1"), "save it as UTF-8"),
    ],
)
def test_a_mistake_gets_one_line_with_its_place(text, said, capsys):
    save("kit/broken.py", "\nnothing")
    save("own.py", text, "latin-1")
    assert run("render own.py -o a.png --time 2 --size 32x24") == 1
    [line] = capsys.readouterr().err.splitlines()
    assert said in line and not Path("a.png").exists()


@pytest.mark.parametrize(
    ("line", "said"),
    [("no/own.py", "there is no file"), ("own.py --up z", "sv.load_scene"), ("own.py --lesson a", ".toml")],
)
def test_a_mistake_in_the_command(line, said, capsys):
    save("own.py", BOX)
    assert run(f"render -o a.png {line}") == 1 and said in capsys.readouterr().err


def test_nothing_but_the_command_line_runs_one():
    save("own.py", "open('ran', 'w').close()\n" + BOX)
    save("week.toml", 'version = 1\n[lessons.a]\nscene = "own.py"')
    save("world.x3dv", '#X3D V3.3 utf8\nShape { geometry Box {} }\nInline { url "own.py" }')
    with zipfile.ZipFile("pack.zip", "w") as archive:
        archive.writestr("own.py", Path("own.py").read_text())
    refusal = "only when you name it on the command line"

    for opening in sv.load_scene, sv.load_mesh, lambda path: sv.Slide(path).render():
        with pytest.raises(sv.InputError, match=refusal):
            opening("own.py")
    with pytest.raises(sv.InputError, match="holds no model"):
        sv.load_scene("pack.zip")
    with pytest.raises(sv.InputError, match=refusal):
        sv.load_scene("world.x3dv")
    session = Session(open_view("cube"))
    for dropped in "own.py", "week.toml":
        session.say("")
        session.open_file(dropped)
        assert refusal in session.message and session.view.lesson.name == "cube"
    assert run("render week.toml -o a.png") == run("course week.toml -o site") == run("inspect own.py") == 1
    assert not Path("ran").exists()
    assert run("render own.py -o a.png --size 8x8") == 0 and Path("ran").exists()


def test_a_save_changes_the_scene_and_keeps_the_view():
    session = viewing(BOX)
    session.switch(MAP)
    change(session.view, show="light-view", time=3, camera={"eye": (9, 9, 9), "target": (1, 0, 0)})
    first, light = session.view.scene, session.view.scene.lights[0].position
    assert width(session) == 1 and session.view.scene is first
    save("own.py", STILL % (1, 1) + "scene.objects[0].mesh.vertices *= 2")
    assert width(session) == 2 and "Reloaded own.py" in session.message
    view = session.view
    view.pose()
    assert (entry_of(view.technique), view.overlays, view.time) == (MAP, {"light-view"}, 3)
    assert view.camera.eye.tolist() == [9, 9, 9] and view.scene.lights[0].position == pytest.approx(light)
    assert command_for(view)[2] == str(Path("own.py").absolute())


def test_a_light_that_was_dragged_stays_until_the_file_moves_it():
    session = viewing(BOX)
    session.view.hold_light(0, {"position": np.array([0.0, 9, 0])})
    for size, x, expected in (2, 1, [0, 9, 0]), (3, 4, [4, 5, 2]):
        save("own.py", STILL % (size, x))
        assert width(session) == size
        session.view.pose()
        assert session.view.scene.lights[0].position == pytest.approx(expected)


def test_a_broken_or_half_saved_file_leaves_the_last_good_scene():
    session = viewing(BOX)
    session.view.time = 2
    for text, said in (BOX[:60], "line 2: SyntaxError"), ("", "no variable"), (LATE % "1 / 0", "line 5"):
        first = session.view.scene
        Path("own.py").write_text(text)
        session.reload()
        assert said in session.mistake and session.view.scene is first
    Path("own.py").unlink()
    assert width(session) == 1 and "no file" in session.mistake
    save("own.py", STILL % (2, 1))
    assert width(session) == 2 and not session.mistake


def test_an_animation_that_fails_in_the_viewer_is_named_and_the_rest_plays_on():
    session = viewing(
        LATE % "1 / 0" + "scene.animations.append(lambda t: setattr(scene.camera, 'fov', 9 + t))"
    )
    change(session.view, time=2)
    session.reload()
    assert "line 5: ZeroDivisionError" in session.mistake and session.view.camera.fov == 11
    save("own.py", LATE % "pass")
    session.reload()
    assert not session.mistake


def test_only_the_neighbours_that_it_imports_are_watched():
    save("kit/sizes.py", "WIDTH = 2")
    save("mine.py", "import volumes as sv\nclass Mine(sv.Stencil): pass")
    session = viewing("from kit import sizes\n" + STILL % ("sizes.WIDTH", 1))
    session = Session(change(session.view, technique=read_technique("mine.py:Mine")))
    session.switch(MAP)
    save("kit/sizes.py", "WIDTH = (")
    assert width(session) == 2 and "sizes.py, line 1" in session.mistake
    save("kit/sizes.py", "WIDTH = 3")
    assert width(session) == 3 and entry_of(session.view.technique) == MAP
    scene = session.view.scene
    save("mine.py", "oops")
    session.reload()
    assert session.view.scene is scene and "mine.py, line 1" in session.mistake
    save("kit/sizes.py", "WIDTH = 4")
    assert width(session) == 4 and "mine.py, line 1" in session.mistake


def test_a_neighbour_that_an_animation_imports_later_is_watched_too():
    save("lens.py", "FOV = 20")
    session = viewing(LATE % "import lens; scene.camera.fov = lens.FOV")
    assert change(session.view, time=2).camera.fov == 20
    save("lens.py", "FOV = 30")
    session.reload()
    assert session.view.camera.fov == 30


def test_a_save_brings_it_back_from_a_lesson():
    session = viewing(BOX)
    session.turn_page(1)
    session.reload()
    assert session.view.lesson
    save("own.py", STILL % (2, 1))
    assert width(session) == 2 and session.view.title == "own.py"
