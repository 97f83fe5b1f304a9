"""What holds for every format."""

import gzip

import numpy as np
import pytest
import trimesh

import volumes as sv
from tests.support import files
from tests.support.files import AREA, FILES, TEXT, saved

pytestmark = pytest.mark.filterwarnings("error")

HABITS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "latin-1": lambda text: text.replace("model", "modèle ©").encode("latin-1"),
    "utf-16": lambda text: text.encode("utf-16"),
    "tabs": lambda text: text.replace(" ", "\t").encode(),
    "spaces": lambda text: text.replace("\n", "  \n\n ").encode(),
    "no last newline": lambda text: text.rstrip().encode(),
}


def assert_is_the_model(mesh):
    assert len(mesh.faces) == len(files.TRIANGLES)
    assert mesh.area == pytest.approx(AREA)
    assert mesh.area_faces @ mesh.face_normals == pytest.approx([0, -3, 3.5])


def refusal(path, **options):
    with pytest.raises(sv.InputError) as caught:
        sv.load_mesh(path, **options)
    message = str(caught.value)
    assert message.startswith(f"{path}: ") and message.count(str(path)) == 1 and message.isprintable()
    return message.removeprefix(f"{path}: ")


@pytest.mark.parametrize("name", FILES)
def test_any_name_and_gzip(tmp_path, name):
    folder = tmp_path / "mes modèles"
    assert_is_the_model(sv.load_mesh(str(saved(folder / f"é {name.upper()}", FILES[name]))))
    assert_is_the_model(sv.load_mesh(saved(folder / f"{name}.gz", gzip.compress(FILES[name]))))


@pytest.mark.parametrize("habit", HABITS)
@pytest.mark.parametrize("name", TEXT)
def test_text_as_people_save_it(tmp_path, name, habit):
    assert_is_the_model(sv.load_mesh(saved(tmp_path / name, HABITS[habit](TEXT[name].decode()))))


@pytest.mark.parametrize("kind", ["obj", "stl", "ply", "off", "3mf", "glb"])
def test_what_trimesh_writes(tmp_path, kind):
    ball = trimesh.creation.icosphere(1)
    ball.export(tmp_path / f"ball.{kind}")
    mesh = sv.load_mesh(tmp_path / f"ball.{kind}")
    assert mesh.is_volume
    np.testing.assert_allclose(mesh.triangles, ball.triangles, atol=1e-6)


@pytest.mark.parametrize("name", FILES)
def test_empty_and_truncated(tmp_path, name):
    assert refusal(saved(tmp_path / name, b"")) == "the file is empty"
    for kept in (42, -12):
        assert "truncated" in refusal(saved(tmp_path / name, FILES[name][:kept]))


@pytest.mark.parametrize(
    ("name", "contents", "cause"),
    [
        ("a.obj", "v 0 0 0\nv 1 0 0\nl 1 2\n", "no faces"),
        ("a.ply", files.ply(polygons=[]), "no faces"),
        ("a.off", "OFF\n1 0 0\n0 0 0", "no faces"),
        ("a.stl", "solid a\nendsolid a", "no faces"),
        ("a.stl", bytes(84), "no faces"),
        ("a.gltf", "{}", "no faces"),
        ("a.3mf", files.threemf(files.threemf_model(build="")), "no faces"),
        ("a.obj", files.obj() + b"f 1 2 10", "out of range"),
        ("a.obj", files.obj() + b"f 0 1 2", "out of range"),
        ("a.obj", files.obj() + b"f 1 2 -10", "out of range"),
        ("a.obj", files.obj() + b"f 1 2 2.5", "2.5 cannot be an index"),
        ("a.ply", files.ply("<", [(0, 1, -1)]), "out of range"),
        ("a.off", files.off().replace(b"5 8", b"5 9"), "out of range"),
        ("a.3mf", files.threemf(files.threemf_model().replace(b'"8"', b'"9"')), "out of range"),
        *(
            (name, TEXT[name].replace(b"-1.5", b"nan"), "NaN")
            for name in ("a.obj", "a.off", "a.ply", "a.stl")
        ),
        ("a.obj", files.obj().replace(b"-1.5", b"1e300"), "vertex 7 of 9 is past the limit"),
        ("a.obj", files.obj().replace(b"-1.5", b"-1.#IND"), "'-1.#IND' is not a number"),
        ("a.obj", files.obj().replace(b"-1.5", b"-1,5"), "write decimals with a point"),
        ("a.glb", "version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
        ("a.stl", "\n<!DOCTYPE html>", "web page"),
        ("a.fbx", "Kaydara", "cannot read .fbx files: open it in a program such as Blender"),
        ("a.sldprt", "solid", "open it in a CAD program"),
        ("a.txt", "words", "cannot read .txt files: use OBJ"),
        ("a.ply", files.ply(polygons=[]).replace(b"vertex 9", b"vertex 99"), "no faces"),
        ("a.off", "OFF\n99 0 0\n0 0 0", "no faces"),
        ("a.xaml", "<", "cannot read it as xaml"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_refusals(tmp_path, name, contents, cause):
    assert cause in refusal(saved(tmp_path / name, contents))


def test_what_is_not_a_file(tmp_path):
    assert "no such file" in refusal(tmp_path / "a.obj")
    assert "folder" in refusal(tmp_path)
    for load in (sv.load_mesh, sv.load_scene):
        with pytest.raises(sv.InputError, match="path must be"):
            load(None)


def test_a_name_cannot_act_on_the_terminal(tmp_path):
    with pytest.raises(sv.InputError, match=r"\\x1b\[2J\\n\.obj: no such file"):
        sv.load_scene(tmp_path / "\x1b[2J\n.obj")


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        *((text, text) for text in ("a\xa0b\u202fc\u3000d", "\U0001f469\u200d\U0001f3eb", "\u2600\ufe0f")),
        *((text, text) for text in ("\u0645\u06cc\u200c\u0631\u200f", "\U0001fae9")),  # Persian; a new emoji
        ("\x9b\x7f\u2028\u202e\u2067\uffff", r"\x9b\x7f\u2028\u202e\u2067\uffff"),
    ],
)
def test_only_controls_in_a_name_are_escaped(tmp_path, written, shown):
    with pytest.raises(sv.InputError) as error:
        sv.load_scene(tmp_path / f"{written}.obj")
    assert f"{shown}.obj: no such file" in str(error.value)


def test_z_up(tmp_path):
    path = saved(tmp_path / "a.obj", files.obj())
    x, y, z = np.transpose(files.VERTICES)
    np.testing.assert_array_equal(sv.load_mesh(path, up="z").vertices, np.column_stack([x, z, -y]))
    assert sv.load_scene(path, up="z").objects[0].transform @ (0, 0, 1, 0) == pytest.approx([0, 1, 0, 0])
    with pytest.raises(sv.InputError, match="up must be 'y' or 'z'"):
        sv.load_scene(path, up="x")


def test_only_gltf_has_clips(tmp_path):
    with pytest.raises(sv.InputError, match="no clip 'walk': it has none"):
        sv.load_scene(saved(tmp_path / "a.obj", files.obj()), clip="walk")


def test_x3d_as_one_mesh(tmp_path):
    text = "#X3D V3.3 utf8\nPROFILE Full\nTransform { translation 0 0 5 children Shape { geometry Box {} } }"
    path = saved(tmp_path / "a.X3DV", text)
    assert sv.load_mesh(path).bounds.tolist() == [[-1, -1, 4], [1, 1, 6]]
    assert sv.load_mesh(path, up="z").bounds.tolist() == [[-1, 4, -1], [1, 6, 1]]
