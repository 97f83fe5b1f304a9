"""Built-in scenes by name."""

import copy
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import volumes as sv
from volumes.gallery.lessons import LESSONS
from volumes.view.opening import open_view


def state(scene):
    parts = [scene.camera.eye, scene.camera.target]
    parts += [[*light.homogeneous, *getattr(light, "direction", ())] for light in scene.lights]
    parts += [item.transform.ravel() for item in scene.objects]
    parts += [item.joint_matrices.ravel() for item in scene.objects if item.joint_matrices is not None]
    return np.concatenate(parts)


@pytest.mark.parametrize("name", LESSONS)
def test_a_copy_plays_as_the_original_does_and_moves_only_itself(name):
    original = open_view(LESSONS[name], at_fault=True).scene
    original.pose(0.4)
    twins = copy.deepcopy(original), pickle.loads(pickle.dumps(original))
    start = state(original)
    for twin in twins:
        twin.pose(1.3)
        assert np.array_equal(state(original), start) and not np.allclose(state(twin), start)
    original.pose(1.3)
    played = state(original)
    original.pose(2)
    assert all(np.array_equal(state(twin), played) for twin in twins)


def test_a_copy_keeps_changes_and_can_be_copied_again():
    scene = sv.load_scene("jump")
    scene.objects[0].name = "changed"
    twin = pickle.loads(pickle.dumps(copy.deepcopy(scene)))
    twin.pose(1)
    assert twin.objects[0].name == "changed"
    assert not np.allclose(twin.objects[0].transform, scene.objects[0].transform)


def test_a_file_of_that_name_comes_first_but_a_folder_does_not(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("jump").mkdir()
    Path("disco").write_text("not a mesh")
    assert sv.load_scene(Path("jump")).animations
    with pytest.raises(sv.InputError, match=r"^disco: "):
        sv.load_scene("disco")


@pytest.mark.parametrize(
    ("name", "options", "said"),
    [
        ("Cortyard", {}, "Cortyard: no such file or built-in scene; did you mean courtyard"),
        ("x" * 5000, {}, "volumes demo --list"),
        ("courtyard.obj", {}, "no such file or directory"),
        ("courtyard", {"clip": 0}, "are for files"),
        ("courtyard", {"up": "z"}, "are for files"),
        (3, {}, "path must be"),
    ],
    ids=range(6),
)
def test_refusals(name, options, said):
    with pytest.raises(sv.InputError, match=said):
        sv.load_scene(name, **options)


def test_files_are_read_and_refused_with_no_opengl():
    script = (
        "import sys; sys.modules.update(OpenGL=None, pyglet=None); import volumes as sv; "
        "print(len(sv.load_scene('meshes/knot.obj').objects)); sv.load_scene('missing')"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "2\n" and "InputError: missing: no such file" in done.stderr.splitlines()[-1]
