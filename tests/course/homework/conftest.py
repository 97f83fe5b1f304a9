import json
import shutil
import sys
from pathlib import Path

import pytest

from volumes.cli import main
from volumes.course.homework.grading import FILES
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
