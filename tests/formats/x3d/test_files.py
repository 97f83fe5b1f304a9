"""Files as people save them, broken files, and files past the limits."""

import codecs
import gzip
import random
import re
import warnings

import numpy as np
import pytest

import volumes as sv
from volumes import limits

BOX = "Shape { geometry Box {} }"
CLASSIC = """#VRML V2.0 utf8
# Modèle à l'échelle {
DEF Café Transform { translation +1, .2e1, 3. # déplacé
  children DEF 3DS.001 Shape { geometry IndexedFaceSet { coordIndex [0, 1, # un
    0x2, -1,] coord Coordinate { point [0 0 0,1 0 0,0 1 0]}}}}
WorldInfo { title "a \\"quoted\\" # word ]" info [] }
Viewpoint {}
"""
XML = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE X3D PUBLIC "ISO//Web3D//DTD X3D 4.0//EN" "x3d-4.0.dtd">
<X3D version="4.0" xmlns="urn:x3d"><Scene><!-- Modèle à l'échelle -->
<Transform DEF="Café" translation="1, 2, 3"><Shape DEF="3DS.001"><IndexedFaceSet solid="FALSE" coordIndex="0 1
2"><Coordinate point="0 0 0,1 0 0,0 1 0"/></IndexedFaceSet></Shape></Transform><Viewpoint/></Scene></X3D>
"""
SAVES = {
    "clean": str.encode,
    "bom": lambda text: codecs.BOM_UTF8 + text.encode(),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "latin-1": lambda text: text.encode("latin-1"),
    "utf-16": lambda text: text.encode("utf-16"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "padded": lambda text: f"\n \n{text}\n\x1a".encode(),
}


@pytest.mark.filterwarnings("error::volumes.errors.InputWarning")
@pytest.mark.parametrize("save", SAVES)
@pytest.mark.parametrize(
    ("name", "text"), [("MY SCÈNE.WRL", CLASSIC), ("MY SCÈNE.X3D", XML)], ids=["wrl", "x3d"]
)
def test_every_way_of_saving_gives_the_same_scene(tmp_path, name, text, save):
    (tmp_path / name).write_bytes(SAVES[save](text))
    (item,) = sv.load_scene(tmp_path / name).objects
    assert item.name == "3DS.001"
    assert (item.mesh.triangles + item.transform[:3, 3]).tolist() == [[[1, 2, 3], [2, 2, 3], [1, 3, 3]]]


def test_all_that_is_skipped_comes_in_one_warning(read):
    with pytest.warns(sv.InputWarning) as caught:
        scene = read(f"""{BOX} Shape {{ geometry Text {{ string "hi" }} glow 3 }}
            TouchSensor {{}} TouchSensor {{}}
            Script {{ url "javascript: function f() {{}}"
                      eventIn SFTime go field SFNode it DEF Kept {BOX} }}
            USE Kept Shape {{ geometry Material {{}} }}""")
    assert len(scene.objects) == 2
    (warning,) = caught
    names = "Text, Shape.glow, TouchSensor, Script, Material in Shape.geometry"
    assert str(warning.message) == f"skipped {names} (not supported)"


FACE = "Shape {{ geometry IndexedFaceSet {{ coord Coordinate {{ point [{}] }} coordIndex [{}] }} }}".format


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("\nShape { geometry Box {", "line 3: expected '}', but found the end of the file"),
        ("Shape {\n\ngeometry }", "line 4: expected a value, but found '}'"),
        ("Group { children [ Group {} } }", r"line 2: expected '\]', but found '}'"),
        ('\nWorldInfo { title "open }', "line 3: a string is never closed"),
        (
            "\n\nPointLight { location 1 2 }",
            "line 4: PointLight.location needs numbers in groups of 3, but has 2",
        ),
        ("PointLight { on 1 }", "line 2: PointLight.on must be true or false"),
        ("Shape { geometry 1 }", "line 2: Shape.geometry must hold a node"),
        (f"{BOX} SpotLight {{ direction 0 0 0 }}", "line 2: SpotLight direction must be a non-zero vector"),
        (FACE("0 0 0 1 0 0 0 1 0", "0 1 3"), "line 2: IndexedFaceSet uses point 3, but has only 3"),
        (FACE("0 0 0 1 0 0 0 1 0", "0 1 1.5"), "line 2: IndexedFaceSet.coordIndex must hold whole numbers"),
        (
            FACE("0 0 0 1 0 0 0 1 1e999", "0 1 2"),
            "line 2: Coordinate.point holds '1e999', which is not a finite",
        ),
        (FACE("0 0 0 1 0 0 0 1 nan", "0 1 2"), "line 2: .*'nan'"),
        (
            "Shape { geometry ElevationGrid { xDimension 9 zDimension 9 height [0 1] } }",
            "line 2: ElevationGrid needs 81 heights",
        ),
        ("USE Nobody", "line 2: USE Nobody has no DEF"),
        ("Transform { scale IS size }", "line 2: IS size names no field"),
        ("Shape { geometry PointSet {} }", "it has no faces to draw; .*PointSet"),
        ("<Shape>\n<Box></Shape>", "line 3: Opening and ending tag mismatch"),
        ("<Shape>\n<Sphere radius='NaN'/></Shape>", "line 3: Sphere.radius holds 'NaN'"),
        ("<Shape><Sphere radius='1,5'/></Shape>", "line 2: Sphere.radius needs one value, not 2"),
        ("<ROUTE fromNode='A'/>", "line 2: <ROUTE> has no fromField"),
        ("DEF A Group { children USE A }", "line 2: USE A is inside its own DEF, a cycle"),
        ("PROTO P [] { Group { children P {} } } P {}", "line 2: PROTO P uses itself, a cycle"),
        ('Inline { url "scene.x3dv" }', "line 2: Inline of scene.x3dv includes itself, a cycle"),
        ('EXTERNPROTO P [] "scene.x3dv" P {}', "EXTERNPROTO P leads back to scene.x3dv, a cycle"),
    ],
)
def test_a_refusal_names_file_line_and_cause(write, body, message):
    path = write(body)
    with pytest.raises(sv.InputError, match=f"^{re.escape(str(path))}: {message}"):
        sv.load_scene(path)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("#VRML V1.0 ascii\nSeparator {}", "VRML 1.0"),
        ("solid cube", "starts with"),
        ("<html/>", "expected <X3D>"),
        ('<!DOCTYPE X3D [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><X3D version="&b;"/>', "entity declarations"),
    ],
)
def test_what_is_not_x3d(tmp_path, text, cause):
    (tmp_path / "a.x3d").write_text(text)
    with pytest.raises(sv.InputError, match=cause):
        sv.load_scene(tmp_path / "a.x3d")


def test_an_error_in_an_inline_names_both_files(write):
    write("\nPointLight { on 1 }", "inner.x3dv")
    with pytest.raises(sv.InputError, match=r"scene\.x3dv: inner\.x3dv: line 3"):
        sv.load_scene(write('Inline { url "inner.x3dv" }'))


def _chain(first, step, count=40):
    return first + "".join(step.replace("THIS", f"N{n + 1}").replace("LAST", f"N{n}") for n in range(count))


RUNAWAYS = {
    "use": _chain(f"DEF N0 {BOX}", "DEF THIS Group { children [USE LAST USE LAST] }"),
    "proto": _chain(f"PROTO N0 [] {{ {BOX} }}", "PROTO THIS [] { DEF A LAST {} DEF B LAST {} }") + "N40 {}",
    "classic nesting": "Group { children " * 5000 + BOX + "}" * 5000,
    "proto nesting": "PROTO P [ field MFNode n [" * 2000 + "]] {}" * 2000,
    "xml nesting": "<Group>" * 1000 + "</Group>" * 1000,
    "deeper xml nesting": "<Group>" * 5000 + "</Group>" * 5000,
    "use nesting": _chain(f"DEF N0 {BOX}", "DEF THIS Group { children USE LAST }", 300),
    "nodes": "Group{}" * (limits.NODES + 1),
    "grid": "Shape { geometry ElevationGrid { xDimension 99999 zDimension 99999 } }",
    "flat grid": "Shape { geometry ElevationGrid { xDimension 4000 zDimension 4000 } }",
    "stages": "Shape { geometry Box {} appearance Appearance { texture MultiTexture { texture ["
    + "PixelTexture {} " * (limits.TEXTURE_STAGES + 1)
    + "] } } }",
    "pixels": "PixelTexture { image 99999 99999 3 }",
    "triangles": "DEF S Shape { geometry ElevationGrid { xDimension 200 zDimension 200 height ["
    + "0 " * 200**2
    + "] } }"
    + " USE S" * 1000,
}


@pytest.mark.parametrize("name", RUNAWAYS)
def test_runaway_files_are_refused(write, name):
    with pytest.raises(sv.InputError, match="past the limit"):
        sv.load_scene(write(RUNAWAYS[name]))


@pytest.mark.parametrize(
    ("before", "shape", "after"),
    [
        ("<Transform translation='1 0 0'>", "<Shape><Box/></Shape>", "</Transform>"),
        ("Transform { translation 1 0 0 children ", BOX, "}"),
    ],
)
def test_nesting_up_to_the_limit_is_read(read, places, before, shape, after):
    depth = limits.NESTING - 2
    assert places(read(before * depth + shape + after * depth)).tolist() == [[depth, 0, 0]]


def test_an_attribute_may_be_longer_than_the_xml_parser_usually_allows(read):
    points = "0 0 0 1 0 0" + " " * 11_000_000 + "0 1 0"
    assert (
        read(f"<Shape><TriangleSet><Coordinate point='{points}'/></TriangleSet></Shape>").objects[0].mesh.area
        == 0.5
    )


WORDS = re.compile(r"[\w.+-]+|\S")
ODD = [
    "0",
    "-1",
    "1e38",
    "1e-320",
    "99999999",
    "[]",
    "NULL",
    '""',
    "TRUE",
    "{",
    "}",
    "]",
    "USE",
    "IS",
    "\0",
    "é",
]


def mutated(text, chance):
    """`text` with a few words dropped or swapped, often for one of the same sort, so that it still parses."""
    for _ in range(chance.randint(1, 3)):
        words = list(WORDS.finditer(text))
        word = chance.choice(words)
        alike = [
            w[0]
            for w in words
            if (w[0][0].isupper(), w[0][0].islower()) == (word[0][0].isupper(), word[0][0].islower())
        ]
        new = chance.choice(chance.choice([ODD[:5], ODD, alike, alike, [""]]))
        text = text[: word.start()] + new + text[word.end() :]
    return text


@pytest.mark.parametrize("name", ["room.x3d", "carousel.x3dv", "mirror.x3dv"])
def test_a_damaged_file_is_read_or_refused_in_one_line(tmp_path, pytestconfig, name):
    text = (pytestconfig.rootpath / "meshes" / name).read_text(encoding="utf-8")
    chance, refused = random.Random(name), 0
    for _ in range(40):
        (tmp_path / name).write_text(mutated(text, chance), encoding="utf-8")
        try:
            with warnings.catch_warnings(action="ignore", category=sv.InputWarning):
                scene = sv.load_scene(tmp_path / name)
        except sv.InputError as error:
            assert name in str(error) and str(error).isprintable()
            refused += 1
        else:
            scene.pose(1.3)
            assert all(np.isfinite(item.mesh.vertices).all() for item in scene.objects)
    assert 0 < refused < 40
