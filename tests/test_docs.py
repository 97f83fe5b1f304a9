"""The manual's code runs, its links lead somewhere, and the public names are all in it."""

import inspect
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from importlib import metadata
from operator import attrgetter

import pytest

import volumes as sv
from tests.support.display import virtual_display
from tests.support.manual import DEMOS, PAGES, ROOT, code
from volumes.cli import main


def commands(page):
    lines = re.findall(r"^\$ volumes (.*)", code(page, "console"), re.MULTILINE)
    # `demo` needs a window, and tests/cli runs `doctor`.
    return [shlex.split(line, comments=True) for line in lines if not re.match("demo|doctor$", line)]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    for name in "meshes", "demos":
        shutil.copytree(ROOT / name, tmp_path / name)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    "page", [page for page in PAGES if code(page, "python") or commands(page)], ids=lambda p: p.name
)
def test_code_runs(page, folder, monkeypatch):
    monkeypatch.setattr("volumes.comparing.comparison.TIMED_FRAMES", 1)  # nobody reads these times
    exec(compile(code(page, "python"), page, "exec"), {"__name__": "__main__"})
    for arguments in commands(page):
        with pytest.raises(SystemExit) as stop:
            main(arguments)
        assert stop.value.code == 0, arguments


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\(([^)#:]+)(?:#[^)]*)?\)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
    links = re.findall(r"\]\(([^)#:]*)#([^)]*)\)", page.read_text(encoding="utf-8"))
    assert [(file, to) for file, to in links if to not in anchors(page.parent / (file or page.name))] == []


def test_every_public_name_has_a_docstring_and_is_in_the_reference():
    reference = (ROOT / "docs/api.md").read_text(encoding="utf-8")
    # A name counts only as a whole word, at the start of a piece of code.
    listed = {match[1] for match in re.finditer(r"`(\w*)[^`]*`", re.sub(r"(?s)```.*?```", "", reference))}
    assert [name for name in sv.__all__ if not getattr(sv, name).__doc__ or name not in listed] == []


# tests/demos runs each of these from start to end, and checks what it makes.
CHECKED = {"composite", "own_moderngl", "own_pyopengl", "shadow_data_set"}


@pytest.mark.parametrize(
    "script", [each for each in DEMOS if each.stem not in CHECKED], ids=lambda script: script.name
)
def test_demos_run(script, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if "--frames" in script.read_text(encoding="utf-8"):
        with virtual_display() as environment:
            subprocess.run(
                [sys.executable, script, "--frames", "3"], env=environment, check=True, timeout=120
            )
    else:
        monkeypatch.setattr(sys, "argv", [str(script)])
        runpy.run_path(str(script), run_name="__main__")


def documented_signatures():
    """(text, function) for each signature in the reference's tables. A method follows its class's heading."""
    owner = None
    for line in (ROOT / "docs/api.md").read_text(encoding="utf-8").splitlines():
        owner = owner if line.startswith("|") else None
        for name, text in re.findall(r"`([\w.]+)\(([^`]*)\)`", line if line.startswith("|") else ""):
            function = attrgetter(name)(owner if hasattr(owner, name) else sv)
            owner = function if isinstance(function, type) and line.endswith("| |") and not owner else owner
            yield pytest.param(text, function, id=name)


@pytest.mark.parametrize(("text", "function"), list(documented_signatures()))
def test_documented_signatures_are_the_real_ones(text, function):
    """A final ... stands for more keyword-only arguments."""
    shown = inspect.signature(eval(f"lambda {text.removesuffix('...')}: 0")).parameters
    real = {name: each for name, each in inspect.signature(function).parameters.items() if name != "self"}
    if text.endswith("..."):
        real = {name: each for name, each in real.items() if name in shown or each.kind != each.KEYWORD_ONLY}
    assert [(name, each.kind) for name, each in shown.items()] == [
        (name, each.kind) for name, each in real.items()
    ]
    assert [name for name, each in real.items() if each.default != shown[name].default] == []


def test_the_version_is_the_installed_one():
    assert sv.__version__ == metadata.version("shadow-volumes")
