import os
import signal
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

import volumes as sv
from tests.support.files import saved
from volumes.formats import temporary
from volumes.formats.export.output import replacing, save_picture


@pytest.mark.parametrize("failure", [KeyboardInterrupt, ValueError])
def test_an_interrupted_write_leaves_the_old_file(tmp_path, failure):
    path = saved(tmp_path / "a.txt", "old")
    with pytest.raises(failure), replacing(path) as draft:
        draft.write_text("half")
        raise failure
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


def test_a_picture_is_written_through_a_link_and_keeps_its_permissions(tmp_path):
    target, link = saved(tmp_path / "a.png", "old"), tmp_path / "B.PNG"
    target.chmod(0o640)
    link.symlink_to(target)
    pixels = np.arange(18, dtype=np.uint8).reshape(2, 3, 3)
    save_picture(pixels, link)
    np.testing.assert_array_equal(Image.open(target), pixels)
    assert target.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    ("name", "cause"),
    [("a.txt", "must end in"), ("gone/a.png", "folder does not exist"), ("b.png", "a folder")],
)
def test_refusals(tmp_path, name, cause):
    (tmp_path / "b.png").mkdir()
    with pytest.raises(sv.InputError, match=cause):
        save_picture(np.zeros((1, 1, 3), np.uint8), tmp_path / name)


def test_on_windows_the_draft_lies_in_a_folder_like_any_other(tmp_path, monkeypatch):
    """There a file keeps the permissions of the folder in which it was made."""
    monkeypatch.setattr(temporary, "sys", SimpleNamespace(platform="win32"))
    (plain := tmp_path / "plain").mkdir()
    with replacing(tmp_path / "a.txt") as draft:
        draft.touch()
        assert draft.parent.stat().st_mode == plain.stat().st_mode


SIGNALLED = """
import os, signal, sys
from volumes.formats.export.output import replacing
from volumes.formats.temporary import temporary_folder

signal.signal(number := int(sys.argv[1]), signal.SIG_DFL)
with temporary_folder(), replacing("a.txt") as draft:
    if not (child := os.fork()):
        signal.raise_signal(number)
    os.waitpid(child, 0)
    draft.write_text("half")  # which fails if the child has removed the folder
    signal.raise_signal(number)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="Windows ends a process with no signal")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_process_that_is_told_to_end_leaves_nothing_behind(tmp_path, name):
    path, number = saved(tmp_path / "a.txt", "old"), int(getattr(signal, name))
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", SIGNALLED, str(number)], cwd=tmp_path, env=environment)
    assert (done.returncode, path.read_text(), list(tmp_path.iterdir())) == (-number, "old", [path])


@pytest.mark.skipif(sys.platform == "win32", reason="Windows ends a process with no signal")
def test_handlers_that_are_set_in_c_or_during_a_write_stay(tmp_path):
    program = """
import faulthandler, signal
from volumes.formats.temporary import temporary_folder
faulthandler.register(signal.SIGTERM)
with temporary_folder():
    signal.signal(signal.SIGHUP, print)
signal.raise_signal(signal.SIGTERM)
signal.raise_signal(signal.SIGHUP)
"""
    assert subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True).returncode == 0


@pytest.mark.parametrize("handler", [signal.SIG_DFL, signal.SIG_IGN, print])
def test_a_program_keeps_its_own_way_with_signals(tmp_path, handler):
    before = signal.signal(signal.SIGTERM, handler)
    with replacing(tmp_path / "a.txt") as draft:
        draft.touch()
        during = signal.getsignal(signal.SIGTERM)
    assert signal.signal(signal.SIGTERM, before) is handler and handler in (during, signal.SIG_DFL)
