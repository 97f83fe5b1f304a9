import re

import pytest

import volumes as sv
from volumes.cli import doctor, main
from volumes.comparing.checkup import CASES
from volumes.gl.contexts import opening
from volumes.techniques import registry
from volumes.techniques.registry import TECHNIQUES, Entry


def report(capsys):
    with pytest.raises(SystemExit) as stop:
        main(["doctor"])
    return stop.value.code, capsys.readouterr().out


def test_every_technique_passes_here(capsys):
    status, text = report(capsys)
    assert status == 0 and text.endswith("All is well.\n"), text
    assert f"volumes {sv.__version__}" in text and re.search(r"^OpenGL \d", text, re.MULTILINE)
    rows = {line.split()[0]: re.findall(r"([\d.]+)%", line) for line in text.splitlines() if " ms " in line}
    assert list(rows) == list(TECHNIQUES) and set(doctor._MOST_WRONG) <= set(rows)
    # So the cases do test something, and no technique is excused without need.
    assert min(map(float, rows["none"])) > 1
    for name, cases in doctor._CANNOT.items():
        assert all(float(rows[name][list(CASES).index(case)]) > 2 for case in cases)


def test_faults_are_reported_without_the_users_name_or_home(capsys, monkeypatch, tmp_path):
    home = tmp_path / "Ada L"
    for name, value in {"HOME": home, "USERPROFILE": home, "LOGNAME": "adal"}.items():
        monkeypatch.setenv(name, str(value))

    class Broken(sv.Technique):
        def shadow(self, frame, light):
            raise OSError(13, "AdaL may not read", str(home / "cache"))

    entries = Entry("stencil", sv.NoShadows, ""), Entry("broken", Broken, ""), TECHNIQUES["zfail"]
    monkeypatch.setattr(registry, "TECHNIQUES", {entry.name: entry for entry in entries})
    status, text = report(capsys)
    assert status == 1 and "FAILED: stencil, broken." in text and re.search(r"zfail .* ok\n", text)
    assert "USER may not read: '~" in text and "ada" not in text.lower()


def test_with_no_driver_it_says_what_to_install(capsys, monkeypatch):
    def refuse(headless):
        raise opening.no_opengl("EGL found no driver")

    monkeypatch.setattr(opening, "open_context", refuse)
    status, text = report(capsys)
    assert status == 1 and "update the graphics driver" in text and "numpy" in text
