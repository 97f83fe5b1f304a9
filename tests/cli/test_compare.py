import json

import pytest
from lxml import html
from trimesh import creation

from volumes.cli import main


def run(*arguments):
    with pytest.raises(SystemExit) as ended:
        main(["compare", *map(str, arguments)])
    return ended.value.code


def test_one_run_writes_every_report_and_prints_a_table(tmp_path, capsys):
    source = tmp_path / "<img src=x onerror=alert(1)>&.obj"
    creation.box().export(source)
    outputs = [word for name in ("r.png", "r.html", "r.json") for word in ("-o", tmp_path / name)]
    assert run(source, "--size", "96x72", "--sun", "1,-2,0", *outputs) == 0
    report = json.loads((tmp_path / "r.json").read_text())
    wrong = {entry["name"]: entry["wrong"] for entry in report["techniques"]}
    assert list(wrong) == ["raytraced", "stencil", "map", "blob"] and wrong["stencil"] < wrong["blob"]
    assert f"{wrong['blob']:.2%}" in capsys.readouterr().out
    assert html.parse(tmp_path / "r.html").findtext(".//h1") == source.name
    assert (tmp_path / "r.png").read_bytes().startswith(b"\x89PNG")


def test_techniques_take_options(tmp_path):
    creation.icosphere(2).export(tmp_path / "ball.stl")
    chosen = "-t", "blob", "-t", "blob:shape=stretched:projected=true"
    assert run(tmp_path / "ball.stl", "--size", "96x72", *chosen, "-o", tmp_path / "r.json") == 0
    _, plain, better = json.loads((tmp_path / "r.json").read_text())["techniques"]
    assert better["name"] == chosen[-1] and better["wrong"] < plain["wrong"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["-o", "report.txt"], "report.txt: its name must end in"),
        (["-t", "maps"], "no technique 'maps'"),
        (["-t", "map:colour=1"], "no option 'colour'"),
        (["-t", "map:256"], "NAME:OPTION=VALUE"),
        ([], "missing.obj"),
    ],
)
def test_bad_input_gets_one_line(arguments, cause, capsys):
    assert run("missing.obj", *arguments) == 1
    message = capsys.readouterr().err
    assert cause in message and message.count("\n") == 1


def test_compare_refuses_too_wide_a_webp_before_it_reads_the_scene(tmp_path, capsys):
    with pytest.raises(SystemExit):
        main(["compare", "missing.obj", "--size", "5000x100", "-o", str(tmp_path / "sheet.webp")])
    assert "a WebP has at most" in capsys.readouterr().err
