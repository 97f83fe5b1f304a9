import json
import pickle
import shutil
import sys
import warnings
from pathlib import Path

import pytest

from volumes.cli import main
from volumes.course.homework import grading, worker
from volumes.course.homework.grading import FILES
from volumes.course.homework.student import Student
from volumes.techniques.user_files import TechniqueFile


class Homework:
    """A folder that was handed out, and then solved."""

    def __init__(self, folder, capfd):
        self.folder, self._capfd = folder, capfd
        assert self.run("exercises", folder)[0] == 0
        shutil.copytree(Path(__file__).with_name("solutions"), folder, dirs_exist_ok=True)

    def run(self, *arguments):
        with pytest.raises(SystemExit) as stop:
            main(list(map(str, arguments)))
        return stop.value.code, *self._capfd.readouterr()

    def path(self, name):
        return self.folder / FILES[name]

    def edit(self, name, old, new):
        text = self.path(name).read_text()
        assert old in text
        self.path(name).write_text(text.replace(old, new, 1))

    def technique(self, name):
        return TechniqueFile(self.folder / "view.py", name).technique

    def grade(self, name, *options):
        status, out, err = self.run("check", self.folder, "--json", "--only", name, *options)
        (result,) = json.loads(out)["exercises"]
        assert status == (result["status"] != "passed") and not err
        return result


@pytest.fixture
def homework(tmp_path, capfd, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())  # loading view.py adds its folder
    return Homework(tmp_path / "Zoë's work", capfd)


class TrustedStudent(Student):
    """Answers as the worker does, but in this process. For code that ends, and neither prints nor imports."""

    def __enter__(self):
        sys.modules.pop(self._path.stem, None)  # view.py may have imported another folder's
        return self

    def __exit__(self, *error):
        sys.modules.pop(self._path.stem, None)

    def _exchange(self, request):
        answer = worker.answer_in_glsl if self._path.suffix == ".glsl" else worker.answer
        try:
            with warnings.catch_warnings(action="ignore"):
                reply = answer(self._path, *pickle.loads(pickle.dumps(request)))
        except Exception as error:
            reply = worker.describe(error, self._path.parent)
        return json.loads(json.dumps(reply | {"printed": "", "printed_at": None}))


@pytest.fixture
def trusted(monkeypatch):
    """For tests of what the checks say. To start a worker takes far longer than to grade."""
    monkeypatch.setattr(grading, "Student", TrustedStudent)
