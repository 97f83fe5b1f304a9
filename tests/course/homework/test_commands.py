import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from volumes.cli import main
from volumes.course.homework.drawing import WRONG
from volumes.course.homework.grading import FILES


def test_a_fresh_handout_is_all_to_do_and_needs_no_opengl(homework, tmp_path):
    homework.run("exercises", tmp_path / "new" / "folder")
    script = "import sys; sys.modules.update(OpenGL=None, pyglet=None); from volumes.cli import main; main()"
    command = [sys.executable, "-c", script, "check", tmp_path / "new" / "folder", "--json"]
    done = subprocess.run(command, capture_output=True, text=True)
    report = json.loads(done.stdout)
    assert (done.returncode, report["version"], report["passed"], report["total"]) == (1, 1, 0, 12)
    assert [(result["file"], result["status"]) for result in report["exercises"]] == [
        (file, "todo") for file in FILES.values()
    ]
    fields = ["name", "status", "file", "line", "message", "example", "call", "printed", "picture"]
    assert list(report["exercises"][0]) == fields


def test_handing_out_again_restores_only_what_is_missing(homework):
    homework.path("caps").unlink()
    assert "missing" in homework.grade("caps")["message"]
    before = {path: path.read_bytes() for path in homework.folder.glob("*.*")}
    status, out, _ = homework.run("exercises", homework.folder)
    assert (
        status == 0 and out.count("wrote") == 1 and "NotImplementedError" in homework.path("caps").read_text()
    )
    assert before == {path: path.read_bytes() for path in before}


def test_one_broken_exercise_leaves_the_others_their_own_results(homework):
    homework.edit("facing", "def facing(", "def facing")
    homework.edit("caps", " + n", "")
    status, out, _ = homework.run("check", homework.folder, *(f"--only={name}" for name in list(FILES)[:5]))
    assert status == 1 and "error   ex1_facing.py:4\n" in out and out.endswith("3 of 5 passed\n")
    assert "wrong   ex4_caps.py:1, on a tetrahedron with a lamp" in out


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("faces[99]", "IndexError: index 99"),
        ("import numpy; numpy.cross(1, 2)", "ValueError"),
        ("if lit", "SyntaxError"),
        ("    pass", "IndentationError"),
        ("faces += n", "Copy an argument"),
        ("caps(faces, lit, n)", "RecursionError"),
        ("input()", "EOFError"),
        ("exit(0)", "ends the program"),
        ("import os; os._exit(0)", "ends the program"),
        ("import ctypes; ctypes.string_at(1)", "stopped" if sys.platform != "win32" else "OSError"),
        ("while True: print('again')", "endless loop"),
        ("import itertools; sum(itertools.count())", "endless loop"),
        ("return (0 for _ in iter(int, 1) if False)", "endless loop"),
    ],
)
def test_code_that_gives_no_answer_fails_with_its_line(homework, line, said):
    homework.edit("caps", "    far =", f"    {line}\n    far =")
    result = homework.grade("caps", "--timeout", 0.3 if "endless" in said else 20)
    assert (result["status"], result["file"], result["line"]) == ("error", "ex4_caps.py", 3), result
    assert said in result["message"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits the memory")
def test_code_that_fills_the_memory_fails_with_its_line(homework):
    homework.edit("caps", "    far =", "    kept = [bytes(1 << 28) for _ in range(40)]\n    far =")
    result = homework.grade("caps")
    assert result["line"] == 3 and "out of memory" in result["message"]


def test_a_print_is_shown_with_a_mistake_and_must_go_in_the_end(homework):
    homework.edit("caps", "    far = near[:, ::-1]", "    print('n is', n)\n    far = near")
    assert homework.grade("caps")["printed"] == "n is 4\n"
    homework.edit("caps", "= near", "= near[:, ::-1]")
    result = homework.grade("caps")
    assert (result["status"], result["line"]) == ("wrong", 3) and "prints" in result["message"]


def test_a_renamed_function_is_named(homework):
    homework.edit("counting", "z_fail", "zfail")
    assert "no function called z_fail" in homework.grade("counting")["message"]


def test_a_picture_goes_once_its_mistake_is_mended(homework):
    homework.edit("caps", "near, far", "near, []")
    picture = Path(homework.grade("caps")["picture"])
    assert picture == homework.folder / "feedback" / "ex4_caps.png"
    with Image.open(picture) as saved:
        assert WRONG in {color for _, color in saved.getcolors(1 << 20)}
    homework.edit("caps", "near, []", "near, far")
    assert homework.grade("caps")["status"] == "passed" and not picture.exists()


def test_with_nowhere_to_draw_it_still_grades(homework):
    homework.edit("caps", "near, far", "near, []")
    (homework.folder / "feedback").touch()
    status, out, err = homework.run("check", homework.folder, "--only", "caps")
    assert status == 1 and "far cap is missing" in out and "See" not in out and "--pictures" in err


def test_slips_at_the_command_line_get_one_line(homework, tmp_path):
    for arguments, said in [
        (("check", tmp_path / "nowhere"), "no exercises"),
        (("check", homework.path("caps")), "--only caps"),
        (("check", homework.folder, "--only", "cap"), "choose from facing"),
        (("check", homework.folder, "--timeout", "nan"), "--timeout"),
        (("exercises", homework.path("caps")), "not a folder"),
    ]:
        status, out, err = homework.run(*arguments)
        assert (status, out, err.count("\n")) == (1, "", 1) and said in err


@pytest.mark.parametrize("name", ["Closed", "AnyMesh"])
def test_the_command_line_draws_a_students_volumes(homework, name, tmp_path):
    def drawn(technique):
        output = tmp_path / "out.png"
        with pytest.raises(SystemExit) as stop:
            main(["render", "cube", "--technique", technique, "--size", "96x72", "-o", str(output)])
        assert stop.value.code == 0
        return np.asarray(Image.open(output), int)

    own = drawn(f"{homework.folder / 'view.py'}:{name}")
    assert abs(own - drawn("stencil")).mean() < 0.1 < abs(own - drawn("none")).mean()
