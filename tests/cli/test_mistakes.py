import os
import subprocess
import sys
from importlib.metadata import version

import pytest
from trimesh import creation

from volumes.cli import main


@pytest.fixture(autouse=True)
def beside_a_box(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    creation.box().export("box.stl")


def run(line):
    with pytest.raises(SystemExit) as stop:
        main(line.split())
    return stop.value.code


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("render Cortyard -o a.png", "did you mean courtyard?"),
        (f"render {'a' * 300} -o a.png", "no such file or built-in scene"),
        ("render shade -o a.png", "volumes demo shade"),
        ("render jump -o a.png --clip walk", "clip and up are for files"),
        ("render jump -o a.png --up x", "up must be 'y' or 'z'"),
        ("render jump -o a.png --probe 0.5", "--probe must be two numbers"),
        ("render jump -o a.png --move-light left", "not 'left'"),
        ("render missing.stl -o no/a.gif", "its folder does not exist"),
        ("compare missing.stl -o no/a.html", "its folder does not exist"),
        ("silhouette box.stl -o a.stl --length inf", "--length must be"),
    ],
)
def test_a_mistake_gets_one_line_of_advice(line, advice, capsys):
    assert run(line) == 1
    [said] = capsys.readouterr().err.splitlines()
    assert advice in said


def test_other_spellings_give_the_same_picture(tmp_path):
    assert run("render box.stl --size 64x48 -o a.png -t map --set size=16 --up z --light 1,4,2") == 0
    assert run("render box.stl --size 64x48 -o b.png -t Map:size=16 --up Z --light (1,4,2)") == 0
    assert (tmp_path / "a.png").read_bytes() == (tmp_path / "b.png").read_bytes()


def test_version_and_short_help(capsys):
    assert run("--version") == 0 and capsys.readouterr().out == f"volumes {version('shadow-volumes')}\n"
    assert run("render -h") == 0 and "--technique" in capsys.readouterr().out


def test_a_name_that_the_terminal_cannot_encode_is_escaped():
    command = [sys.executable, "-m", "volumes", "silhouette", "box.stl", "-o", "影.svg"]
    done = subprocess.run(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True)
    assert done.returncode == 0 and done.stdout.startswith(b"\\u5f71.svg")
