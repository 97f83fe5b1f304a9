"""A folder is graded on the exercises that were handed out in it: all twelve, or the seven of version 1."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import volumes as sv
from volumes.course.homework.grading import FILES

pytestmark = pytest.mark.usefixtures("trusted")

SEVEN, LATER = list(FILES)[:7], list(FILES)[7:]


@pytest.fixture
def seven(homework):
    """Solved, with the README.md and view.py that were handed out with seven exercises."""
    for name in LATER:
        homework.path(name).unlink()
    shutil.copytree(Path(__file__).with_name("seven"), homework.folder, dirs_exist_ok=True)
    return homework


def graded(homework):
    status, out, _ = homework.run("check", homework.folder, "--json")
    report = json.loads(out)
    assert report["version"] == 1 and report["total"] == len(report["exercises"])
    return status, {result["name"]: result["status"] for result in report["exercises"]}


def test_a_folder_of_seven_passes_on_its_own_and_its_viewer_draws(seven, renderer):
    assert graded(seven) == (0, dict.fromkeys(SEVEN, "passed"))
    scene = sv.load_scene("silhouette")
    truth = renderer.visibility(scene, sv.RayTraced())
    for name in "Closed", "AnyMesh":
        assert np.nanmean(abs(renderer.visibility(scene, seven.technique(name)) - truth)) < 0.001
    assert "in a new folder" in seven.grade("pcf")["message"]


def test_restoring_files_does_not_add_exercises(seven):
    for path in seven.path("caps"), seven.folder / "README.md", seven.folder / "view.py":
        path.unlink()
    out = seven.run("exercises", seven.folder)[1]
    assert out.count("wrote") == 3 and "keeps its 7 exercises" in out
    assert graded(seven) == (1, dict.fromkeys(SEVEN, "passed") | {"caps": "todo"})


@pytest.mark.parametrize("deleted", [LATER[:1], LATER])
def test_deleting_exercises_does_not_pass_them(homework, deleted):
    for name in deleted:
        homework.path(name).unlink()
    assert graded(homework) == (1, dict.fromkeys(FILES, "passed") | dict.fromkeys(deleted, "todo"))


@pytest.mark.parametrize("kept", ["README.md", "view.py", FILES["caps"], FILES["shader"]])
def test_any_file_of_the_twelve_shows_that_they_were_set(homework, tmp_path, kept):
    homework.run("exercises", tmp_path / "fresh")
    for path in list(homework.folder.iterdir()):
        if path != homework.path("facing"):
            path.unlink()
    shutil.copy(tmp_path / "fresh" / kept, homework.folder)
    assert list(graded(homework)[1]) == list(FILES)
