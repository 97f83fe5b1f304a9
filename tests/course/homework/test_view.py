"""view.py draws each exercise with the student's code: right answers look right, and wrong ones do not."""

import re
import shlex
from functools import cache

import numpy as np
import pytest

import volumes as sv
from tests.support.painting import headless, session_of
from volumes.techniques import user_files
from volumes.techniques.options import options_of, with_options
from volumes.view import painter


@pytest.fixture(scope="module")
def small():
    with sv.Renderer(size=(160, 108), headless=True) as renderer:
        yield renderer


@pytest.fixture(scope="module")
def traced(small):
    return cache(lambda name: small.visibility(sv.load_scene(name), sv.RayTraced()))


def drawn(renderer, scene, technique):
    if "seconds" in options_of(technique):  # a slow machine must not cut it short
        technique = with_options(technique, {"seconds": 600})
    return renderer.visibility(scene, technique)


# The mean error of a right answer. A map of 256 texels has steps, and a filter blurs.
ALLOWED = {
    "ShadowMap": 0.04,
    "LightMatrix": 0.02,
    "PCF": 0.025,
    "PCSS": 0.06,
    "Variance": 0.025,
    "Shader": 0.04,
}
# The scene, the class, and an edit to a solution.
CASES = [
    ("silhouette", "Closed", "facing", "> 0", "< 0"),
    ("silhouette", "Closed", "silhouette", "not in edges]", "not in edges and a < b]"),
    ("silhouette", "Closed", "extrusion", "(b, a, a + n)", "(a, b, a + n)"),
    ("far-cap", "Closed", "caps", "near, far", "near, []"),
    ("counting", "ZPass", "counting", "1 if front else -1", "-1 if front else 1"),
    ("camera-in-shadow", "ZFail", "counting", "if depth_passed", "if not depth_passed"),
    (
        "broken-meshes",
        "AnyMesh",
        "broken_meshes",
        "range(runs[a, b] - runs[b, a])",
        "range(runs[a, b] > runs[b, a])",
    ),
    ("acne", "ShadowMap", "shadow_map", " + bias", ""),
    ("lights", "ShadowMap", "shadow_map", "len(depth_map)", "16"),
    ("acne", "LightMatrix", "light_matrix", "up, -back]", "up, back]"),
    ("silhouette", "LightMatrix", "light_matrix", "np.radians(angle)", "np.radians(angle / 2)"),
    ("light-bleeding", "PCF", "pcf", "[rows][:, columns]", "[columns][:, rows]"),
    ("soft", "PCSS", "blocker_search", "light_width * (receiver - blocker)", "0 * (receiver - blocker)"),
    ("acne", "Variance", "chebyshev", " - mean**2", ""),
    ("lights", "Shader", "shader", "(seen.xy", "(seen.yx"),
]


@pytest.mark.parametrize(("scene", "name", "exercise", "old", "new"), CASES)
def test_a_wrong_answer_is_further_from_ray_tracing(homework, small, traced, scene, name, exercise, old, new):
    scene, truth = sv.load_scene(scene), traced(scene)

    def error():
        return np.nanmean(abs(drawn(small, scene, homework.technique(name)) - truth))

    right = error()
    homework.edit(exercise, old, new)
    assert right < ALLOWED.get(name, 0.001) and error() > 1.5 * right + 0.02


def test_each_command_of_the_readme_draws_and_needs_only_the_exercises_it_names(
    homework, tmp_path, monkeypatch
):
    monkeypatch.chdir(homework.folder)
    rows = re.findall(r"^\| (.*?) \| `volumes demo (.*?)`", (homework.folder / "README.md").read_text(), re.M)
    solved = {path: path.read_bytes() for path in homework.folder.glob("ex*")}
    shown = set()
    for exercises, command in rows:
        numbers = re.findall(r"\d+", exercises.replace("1 to 4", "1 2 3 4"))
        shown |= set(map(int, numbers))
        for path, text in solved.items():
            path.write_bytes(text if re.findall(r"\d+", path.name)[0] in numbers else b"not code (")
        status, _, err = homework.run(
            "render", *shlex.split(command), "--size", "48x32", "-o", tmp_path / "a.png"
        )
        assert status == 0, err
    assert shown == set(range(1, 13))


def test_with_no_time_the_picture_is_coarse_but_whole(homework, small):
    scene, technique = sv.load_scene("light-bleeding"), homework.technique("ShadowMap")
    fine, coarse = (
        drawn(small, scene, technique),
        small.visibility(scene, with_options(technique, {"seconds": 0})),
    )
    assert not np.array_equal(fine, coarse, equal_nan=True) and (coarse[fine == 0] == 0).mean() > 0.4


@pytest.mark.parametrize(("name", "exercise"), [("Shader", "shader"), ("PCSS", "pcf")])
def test_saving_an_exercise_reloads_the_viewer(homework, monkeypatch, name, exercise):
    monkeypatch.setattr(user_files, "LOOK_SECONDS", 0)
    file = user_files.TechniqueFile(homework.folder / "view.py", name)
    assert not file.was_saved()
    homework.edit(exercise, "\n", "\n\n")
    assert file.was_saved()


@pytest.mark.parametrize(("name", "exercise"), [("Shader", "shader"), ("PCF", "pcf")])
def test_the_last_code_that_worked_can_still_be_drawn(homework, small, monkeypatch, name, exercise):
    monkeypatch.setattr(user_files, "LOOK_SECONDS", 0)
    scene, file = sv.load_scene("cube"), user_files.TechniqueFile(homework.folder / "view.py", name)
    worked = file.technique
    before = drawn(small, scene, worked)
    homework.edit(exercise, "return", "retrun")
    with pytest.raises((SyntaxError, sv.InputError, NameError)):
        drawn(small, scene, file.reloaded(worked))
    assert np.array_equal(drawn(small, scene, worked), before, equal_nan=True)
    file.was_saved()
    homework.edit(exercise, "retrun", "return ")
    assert file.was_saved()


def test_the_window_gives_python_less_time_while_things_move(homework, monkeypatch):
    monkeypatch.setattr(painter, "SETTLING_SECONDS", 0)
    technique, given = homework.technique("PCF"), []
    monkeypatch.setattr(
        type(technique), "shadow", lambda self, *_: given.append(self.seconds) or sv.ShadowTerm()
    )
    view = session_of(sv.load_scene("acne"), technique, size=(48, 32)).view
    with headless():
        window = painter.Painter(gradual=True)
        for time in 0, 1, 1:
            view.time = time
            window.paint(view)
    assert given == [2, 0.1, 2]


def test_a_map_exercise_does_not_flood_a_hazy_room_with_light(homework, small):
    scene = sv.load_scene("chapel")
    assert abs(small.render(scene, homework.technique("Shader")).mean() - small.render(scene).mean()) < 20
