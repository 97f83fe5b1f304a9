import io
import json
from zipfile import ZipFile

import ezdxf
import pytest
import shapely
import trimesh
from trimesh import creation

from tests.support.drawings import paths_of
from volumes.cli import main

ISOMETRIC = (2 / 3) ** 0.5  # how much it shortens an edge along an axis


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    part = creation.box((40, 20, 10))
    part.export("part.stl")
    part.export("part.glb")
    with ZipFile(io.BytesIO(part.export(file_type="3mf"))) as source, ZipFile("inches.3mf", "w") as inches:
        for name in source.namelist():
            inches.writestr(name, source.read(name).replace(b"millimeter", b"inch"))
    for name in "part.glb", "inches.3mf":
        with ZipFile(f"{name}.zip", "w") as archive:
            archive.write(name)
    collada = part.export(file_type="dae")
    (tmp_path / "plain.dae").write_bytes(collada)
    (tmp_path / "feet.dae").write_bytes(
        collada.replace(b"<up_axis", b'<unit name="ft" meter="0.3048"/><up_axis')
    )
    with ZipFile("inches.3mf") as source, ZipFile("ells.3mf", "w") as ells:
        for name in source.namelist():
            ells.writestr(name, source.read(name).replace(b'"inch"', b'"ell"'))
    (part + creation.box(bounds=[(10, 0, -20), (30, 5, -15)])).export("two.obj")
    trimesh.Trimesh([(0, 0, 0), (1, 0, 0), (0, 0, 1)], [(0, 1, 2)]).export("sheet.stl")

    def run(line):
        with pytest.raises(SystemExit) as stop:
            main(["silhouette", *line.split()])
        return stop.value.code

    return run


@pytest.mark.parametrize(
    ("line", "size"),
    [
        ("part.stl", (40, 20)),
        ("part.stl --view top", (40, 10)),
        ("part.stl --view -1,0,0", (10, 20)),
        ("part.stl --up z", (40, 10)),
        ("part.stl --unit in --scale 0.5", (508, 254)),
        ("inches.3mf", (1016, 508)),
        ("part.glb", (40_000, 20_000)),
        ("part.glb.zip", (40_000, 20_000)),
        ("inches.3mf.zip", (1016, 508)),
        ("plain.dae", (40_000, 20_000)),
        ("feet.dae", (12_192, 6096)),
        ("ells.3mf --unit cm", (400, 200)),
    ],
)
def test_an_orthographic_drawing_is_at_true_scale(run, line, size):
    assert run(f"{line} -o out.svg") == 0
    [(_, [ring])] = paths_of("out.svg")
    left, top, right, bottom = ring.bounds
    assert (right - left, bottom - top) == pytest.approx(size)


@pytest.mark.parametrize(
    ("draw", "lengths"), [("lines", {"visible": 145}), ("dashed", {"visible": 145, "hidden": 25})]
)
def test_hidden_lines_are_removed_or_dashed(run, draw, lengths):
    assert run(f"two.obj -o out.svg --draw {draw}") == 0
    drawn = {style["class"]: sum(line.length for line in lines) for style, lines in paths_of("out.svg")}
    assert drawn == pytest.approx(lengths)


@pytest.mark.parametrize(
    ("options", "lengths"),
    [
        ("--view iso --draw dashed --crease 30", {"visible": 210 * ISOMETRIC, "hidden": 70 * ISOMETRIC}),
        ("--view iso --draw lines --smooth", {"visible": 140 * ISOMETRIC}),
        ("--draw sheet", {"visible": 120 + 100 + 60 + 210 * ISOMETRIC}),
        ("--draw sheet --first-angle --scale 2", {"visible": 2 * (280 + 210 * ISOMETRIC)}),
        ("--hairline --unit cm", {"outline": 1200}),
    ],
)
def test_svg_and_dxf_hold_the_same_lines_in_millimetres(run, options, lengths):
    assert run(f"part.stl -o out.svg {options}") == run(f"part.stl -o out.dxf {options}") == 0
    drawn = {style["class"]: sum(line.length for line in lines) for style, lines in paths_of("out.svg")}
    document, layers = ezdxf.readfile("out.dxf"), dict.fromkeys(lengths, 0)
    for line in document.modelspace():
        shape = shapely.LinearRing if line.closed else shapely.LineString
        layers[line.dxf.layer.lower()] += shape(line.get_points("xy")).length
    assert drawn == pytest.approx(lengths, rel=1e-5) == layers and document.units == ezdxf.units.MM
    assert all(style["fill"] == "none" for style, _ in paths_of("out.svg"))


def test_json_holds_closed_loops_and_the_outline(run, tmp_path):
    assert run("part.stl -o out.json --eye 0,0,10") == 0
    data = json.loads((tmp_path / "out.json").read_text())
    [loop] = data["loops"]
    assert loop[0] == loop[-1]
    assert set(map(tuple, loop)) == {(x, y, 5) for x in (-20, 20) for y in (-10, 10)}
    assert shapely.geometry.shape(data["outline"]).area == pytest.approx(data["area"]) == 80 * 40


@pytest.mark.parametrize("suffix", ["obj", "ply", "STL", "off", "glb"])
def test_the_volume_is_a_closed_mesh(run, suffix):
    assert run(f"part.stl -o out.{suffix} --length 30") == 0
    volume = trimesh.load_mesh(f"out.{suffix}")
    assert volume.is_watertight and volume.bounds[:, :2].tolist() == [[-20, -10], [20, 10]]
    assert volume.volume == pytest.approx(800 * volume.extents[2]) and volume.extents[2] >= 30


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("missing.stl -o out.svg", "missing.stl"),
        ("part.stl -o out.png", ".svg"),
        ("ells.3mf -o out.svg", "--unit"),
        ("part.stl -o part.stl", "being read"),
        ("part.stl -o nowhere/out.svg", "folder"),
        ("part.stl -o out.svg --view side", "--view"),
        ("part.stl -o out.svg --view 0,0,0", "--view"),
        ("part.stl -o out.svg --view top --eye 1,2,3", "not both"),
        ("part.stl -o out.svg --scale 0", "--scale"),
        ("part.stl -o out.obj --length -1", "length"),
        ("part.stl -o out.svg --crease 30", "--draw lines"),
        ("part.stl -o out.json --draw lines --smooth", "SVG or DXF"),
        ("part.stl -o out.svg --draw lines --crease 200", "--crease"),
        ("part.stl -o out.svg --draw sheet --view top", "four views"),
        ("part.stl -o out.svg --first-angle", "--draw sheet"),
        ("part.stl -o out.json --hairline", "--hairline"),
        ("part.stl -o out.stl --draw dashed", "--draw dashed needs"),
        ("part.stl -o out.svg --length 3", "--length needs"),
        ("part.stl -o out.json --scale 2", "--scale need"),
        ("part.stl -o out.svg --eye 0,0,10 --unit cm", "no --eye"),
        ("sheet.stl -o out.svg", "edge-on"),
        ("sheet.stl -o out.obj", "edge-on"),
    ],
)
def test_a_refusal_is_one_line_and_writes_nothing(run, tmp_path, capsys, line, cause):
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    assert run(line) == 1
    [message] = capsys.readouterr().err.splitlines()
    assert cause in message
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before
