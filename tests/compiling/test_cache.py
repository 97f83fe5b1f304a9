"""A small package of kernels is edited between imports, as an upgrade would edit ours."""

import errno
import importlib
import sys
from pathlib import Path

import pytest

import volumes
from volumes.compiling.cache import _contents
from volumes.compiling.kernels import Kernel

FILES = {
    "__init__": "",
    "deep": """
from typing import NamedTuple
import numpy as np
from volumes.compiling import inlined

SCALE = 2
TABLE = np.arange(2000)
UNUSED = 1

class Pair(NamedTuple):
    low: int; high: int

@inlined
def scaled(x, extra=0):
    return x * SCALE + extra
""",
    "middle": """
from upgraded import deep
from volumes.compiling import kernel

@kernel
def helper(x):
    return deep.scaled(x) + deep.TABLE[x]
""",
    "top": """
from upgraded.middle import helper
from volumes.compiling import kernel

@kernel
def answer(pair):
    return helper(pair.high)
""",
}


class Package:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()
        for name, text in FILES.items():
            (folder / f"{name}.py").write_text(text)

    def edit(self, old, new):
        path = self.folder / "deep.py"
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    def forget(self):
        for name in [name for name in sys.modules if name.startswith("upgraded")]:
            del sys.modules[name]

    def run(self):
        """The answer after a fresh import, and whether it came from the disk."""
        self.forget()
        answer = importlib.import_module("upgraded.top").answer
        value = answer(sys.modules["upgraded.deep"].Pair(low=1, high=1000))
        return value, bool(answer.dispatcher.stats.cache_hits)

    def kept(self):
        return list(Path(sys.modules["upgraded.top"].answer.dispatcher.stats.cache_path).iterdir())


@pytest.fixture
def package(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    package = Package(tmp_path / "upgraded")
    assert package.run() == (3000, False)
    yield package
    package.forget()


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("x * SCALE", "x + SCALE", 2002),
        ("SCALE = 2", "SCALE = 3", 4000),
        ("extra=0", "extra=5", 3005),
        ("np.arange(2000)", "np.arange(2000); TABLE[1000] = 7", 2007),
        ("low: int; high: int", "high: int; low: int", 3000),
    ],
    ids=["helper", "constant", "default", "array", "order of fields"],
)
def test_a_change_two_files_away_is_noticed(package, old, new, expected):
    package.edit(old, new)
    assert package.run() == (expected, False)
    assert package.run() == (expected, True)


def test_a_change_that_the_kernel_does_not_use_compiles_nothing(package):
    package.edit("UNUSED = 1", "# A comment moves the lines below.\nUNUSED = 2")
    assert package.run() == (3000, True)


def test_a_disk_that_fills_is_no_error_and_leaves_no_old_answer(package, monkeypatch):
    def half(path, data):
        with path.open("wb") as file:
            file.write(data[: len(data) // 2])
        raise OSError(errno.ENOSPC, "No space left on device")

    before = package.kept()
    package.edit("SCALE = 2", "SCALE = 3")
    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", half)
        assert package.run() == (4000, False)
    assert package.kept() == before
    assert package.run() == (4000, False)


def test_damaged_files_are_replaced(package):
    for path in package.kept():
        path.write_bytes(path.read_bytes()[:100])
    assert package.run() == (3000, False)
    assert package.run() == (3000, True)


def test_no_kernel_of_ours_has_a_fingerprint_that_changes_from_run_to_run():
    root = Path(volumes.__file__).parent
    sources = [path for path in root.rglob("*.py") if "\n@kernel" in path.read_text(encoding="utf-8")]
    assert sources
    for path in sources:
        module = importlib.import_module(".".join(path.relative_to(root.parent).with_suffix("").parts))
        kernels = [value for value in vars(module).values() if isinstance(value, Kernel)]
        assert " at 0x" not in repr(list(_contents(kernels, "volumes", set()))), path
