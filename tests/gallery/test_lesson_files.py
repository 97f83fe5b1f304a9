import re
from pathlib import Path

import numpy as np
import pytest
import trimesh
from PIL import Image

import volumes as sv
from volumes.cli import main
from volumes.gallery.lesson_files import load_lessons
from volumes.gallery.lessons import LESSONS
from volumes.view.opening import open_view
from volumes.viewer.session import Session

EXAMPLE = re.search(r"```toml\n(.*?)```", (Path(__file__).parents[2] / "docs/lessons.md").read_text(), re.S)[
    1
]
HEAD = 'version = 1\n[lessons.a]\nscene = "jump"\n'


@pytest.fixture
def saved(tmp_path):
    trimesh.creation.box().export(tmp_path / "statue.obj")

    def save(text, encoding="utf-8"):
        (tmp_path / "lecture.toml").write_bytes(text.encode(encoding))
        return str(tmp_path / "lecture.toml")

    return save


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_manuals_example_in_order_and_as_any_editor_saves_it(saved, encoding):
    first, own, last = load_lessons(saved(EXAMPLE.replace("\n", "\r\n"), encoding))
    assert (first, last) == (LESSONS["triangle"], LESSONS["acne"])
    start = open_view(own, at_fault=True)
    assert (start.technique, start.overlays) == (sv.ShadowMap(size=64, filter="hard"), {"light-view"})
    assert own.build().technique.size == 1024 and "\n" not in own.text
    assert sum(thing.casts for thing in start.scene.objects) == 1


def test_sliders_switches_and_none(saved):
    text = HEAD + 'control = {option = "length", range = [1, 5], cure = 4}\n'
    text += '[lessons.b]\nscene = "jump"\ncontrol = {option = "caps", values = [false, true], fault = true}\n'
    text += '[lessons.c]\nscene = "jump"\ncontrol = {option = "length", values = [0.5, "none"]}\n'
    a, b, c = (lesson.control for lesson in load_lessons(saved(text)))
    assert (a.fault, a.cure, a.value_of(sv.Stencil(length=2.5))) == (1, 4, 2.5) and isinstance(
        a.span[0], float
    )
    assert (b.choices, b.fault, b.technique("off")) == (("off", "on"), "on", sv.Stencil(caps=False))
    assert c.technique(c.cure) == sv.Stencil()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('order = ["jump"]', "must begin with the line: version = 1"),
        ("version = 2", "reads version = 1, not 2"),
        ("version = 1\norder = [jump]", "not valid TOML.*line 2"),
        ("version = 1", "has no lessons"),
        ('version = 1\norder = ["jumps"]', "order: there is no lesson 'jumps'; did you mean jump"),
        ('version = 1\norder = "jump"', "order must be a list"),
        ('version = 1\n[lesson.a]\nscene = "jump"', "did you mean lessons"),
        ('version = 1\n[lessons]\nscene = "jump"', "needs a table with its name"),
        ("version = 1\n[lessons.a]", "lessons.a: scene is missing"),
        ('version = 1\n[lessons.a]\nscene = "gone.obj"', "no file 'gone.obj'"),
        ('version = 1\n[lessons.a]\nscene = "cortyard"', "did you mean courtyard"),
        (HEAD + 'order = ["a"]', "order must come before the first"),
        (HEAD + 'technique = "mine.py:Mine"', "no technique 'mine.py:Mine'"),
        (HEAD + 'overlay = ["counts"]', "did you mean overlays"),
        (HEAD + 'overlays = ["count"]', "did you mean counts"),
        (HEAD + 'overlays = ["cascades"]', "cannot be shown with the technique stencil"),
        (HEAD + "options = {size = 3}", "has no option 'size'"),
        (HEAD + "options = {length = -1}", "length"),
        (HEAD + 'control = {option = "length"}', "control: give either values"),
        (HEAD + 'control = {option = "length", range = [3, 1]}', r"range must be \[least, most\]"),
        (HEAD + 'control = {option = "length", range = [1, 3], cure = 9}', "within the range"),
        (HEAD + 'control = {option = "caps", range = [0, 1]}', "give values in place of range"),
        (HEAD + 'control = {option = "method", values = ["zpass", "z-fail"]}', "must be one of"),
        (HEAD + 'control = {option = "length", values = [1, 2], cure = 3}', "no value '3'"),
        (HEAD + "camera = {eyes = [1, 2, 3]}", "camera: there is no key 'eyes'; did you mean eye"),
        (HEAD + "camera = {eye = [1, 2]}", "camera: Camera eye must be three finite numbers"),
        (HEAD + 'camera = {eye = "1,2,3"}', "camera: eye must be numbers in"),
        (HEAD + "camera = {eye = [1, 2, 3], target = [1, 2, 3]}", "the same point"),
        (HEAD + "camera = {fov = true}", "fov must be a number"),
        (HEAD + f"camera = {{near = {'9' * 400}}}", "near must be a number"),
        (HEAD + "[lessons.a.lights]", "double brackets"),
        (HEAD + "lights = [[0, 5, 0]]", "light 1: it needs a table with a type"),
        (HEAD + 'lights = [{type = "spots"}]', "did you mean spot"),
        (
            HEAD + 'lights = [{type = "sun", direction = [0, -1, 0]}, {type = "spot"}]',
            "2: position is missing",
        ),
        (HEAD + 'lights = [{type = "sun", position = [0, 5, 0]}]', "no key 'position'"),
        (HEAD + 'lights = [{type = "sun", direction = [0, 0, 0]}]', "non-zero vector"),
        (HEAD + 'lights = [{type = "point", position = [0, 5, 0], shadows = "false"}]', "true or false"),
        (HEAD + 'lights = [{type = "point", position = [0, 5, 0], color = [255, 200, 0]}]', "from 0 to 1"),
        (HEAD + 'walking = "no"', "walking must be true or false"),
        (HEAD + "ambient = -1", "ambient must be a number from 0 to 1"),
        (HEAD + "haze = true", "haze: it must be a density"),
        (HEAD + "haze = nan", "density must be a number, 0 or more"),
        (HEAD + "haze = {color = [1, 1, 1]}", "haze: density is missing"),
        (HEAD + "haze = {density = 1, colour = [1, 1, 1]}", "did you mean color"),
    ],
)
def test_each_slip_is_named(saved, text, cause):
    with pytest.raises(sv.InputError, match="lecture.toml: .*" + cause):
        load_lessons(saved(text))


def test_the_viewer_follows_the_files_order_and_passes_over_a_broken_scene(saved, tmp_path):
    (tmp_path / "bad.stl").write_bytes(b"")
    session = Session(open_view("jump"))
    session.open_file(saved('version = 1\norder = ["cube", "a", "triangle"]\nlessons.a.scene = "bad.stl"'))
    assert session.view.lesson.name == "cube"
    session.turn_page(1)
    assert session.view.lesson.name == "triangle" and "bad.stl" in session.message
    session.open_file(saved("version = 1"))
    assert len(session.lessons) == 3 and "no lessons" in session.message


LOOK = """
camera = { eye = [3, 4, 5], target = [0, 0.5, 0], fov = 30 }
ambient = [0.05, 0.05, 0.05]
haze = { density = 0.02, color = [1, 0.9, 0.8] }
lights = [
    { type = "spot", position = [-2, 5, 1], angle = 20, color = [1, 0.5, 0.2] },
    { type = "sun", direction = [1, -2, 0], intensity = 0.3, shadows = false },
]
"""


def test_the_site_shows_the_camera_lights_and_haze_that_a_program_would_set(saved, tmp_path):
    path = saved('version = 1\n[lessons.a]\nscene = "statue.obj"' + LOOK)
    scene = sv.load_scene(tmp_path / "statue.obj")
    scene.camera = sv.Camera((3, 4, 5), (0, 0.5, 0), fov=30, near=scene.camera.near)
    scene.environment, scene.haze = sv.EnvironmentLight((0.05,) * 3), sv.Haze(0.02, (1, 0.9, 0.8))
    scene.lights = [
        sv.SpotLight((-2, 5, 1), (2, -4.5, -1), 20, color=(1, 0.5, 0.2)),
        sv.DirectionalLight((1, -2, 0), intensity=0.3, shadows=False),
    ]
    expected = sv.Slide(scene, size=(80, 60), legend=False).render()
    assert np.array_equal(sv.Slide(path, size=(80, 60), legend=False).render(), expected)
    with pytest.raises(SystemExit, match="0"):
        main(["course", path, "-o", str(tmp_path / "site"), "--size", "80x60"])
    with Image.open(tmp_path / "site/course-files/a/1.webp") as cover:
        assert abs(np.asarray(cover.convert("RGB"), int) - expected).mean() < 0.15 * expected.std()


@pytest.mark.parametrize("name", ["shimmer", "disco", "courtyard", "lights", "jump"])
def test_they_stay_put_while_the_rest_of_the_scene_plays(saved, name):
    [lesson] = load_lessons(saved(f'version = 1\n[lessons.a]\nscene = "{name}"' + LOOK))
    scene, plain = lesson.build().scene, LESSONS[name].build().scene
    for each in scene, plain:
        each.pose(1.3)
    assert scene.camera.eye.tolist() == [3, 4, 5] and scene.haze.density == 0.02
    assert [scene.lights[0].position.tolist(), scene.lights[1].direction.tolist()] == [[-2, 5, 1], [1, -2, 0]]
    assert all(
        np.array_equal(a.transform, b.transform) for a, b in zip(scene.objects, plain.objects, strict=True)
    )


def test_a_number_for_the_ambient_light_means_what_the_flag_does(saved):
    def picture(source, **settings):
        return sv.Slide(source, size=(48, 32), legend=False, **settings).render()

    plain = saved('version = 1\n[lessons.a]\nscene = "statue.obj"')
    usual, flagged = picture(plain), picture(plain, ambient=0.9)
    written = picture(saved('version = 1\n[lessons.a]\nscene = "statue.obj"\nambient = 0.9'))
    assert np.array_equal(written, flagged) and written.mean() > usual.mean() + 5


def test_what_a_lesson_leaves_out_is_the_scenes_own_and_still_moves(saved):
    [lesson] = load_lessons(
        saved('version = 1\n[lessons.a]\nscene = "shimmer"\nhaze = 0\nlights = []\nwalking = true')
    )
    assert lesson.build().walking
    scene, plain = lesson.build().scene, LESSONS["shimmer"].build().scene
    for each in scene, plain:
        each.pose(1.3)
    assert np.array_equal(scene.camera.eye, plain.camera.eye) and (scene.lights, scene.haze) == ([], None)
    assert scene.environment.color == plain.environment.color


def test_the_command_lists_a_files_lessons(saved, capsys):
    with pytest.raises(SystemExit):
        main(["demo", saved(EXAMPLE), "--list"])
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines()] == [
        "triangle",
        "statue",
        "acne",
    ]
