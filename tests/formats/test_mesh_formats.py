"""What is particular to STL, PLY, OFF and 3MF."""

import numpy as np
import pytest
import trimesh
from PIL import Image

import volumes as sv
from tests.support import files
from tests.support.files import AREA, saved
from volumes.formats.scenes import read_model

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize(
    "contents",
    [
        files.binary_stl() + b"\r\n",
        files.binary_stl()[:80] + bytes(4) + files.binary_stl()[84:],
        files.text_stl().upper(),
        files.text_stl().replace(b"model", b"vertex normal"),
        files.text_stl().replace(b"endfacet\nfacet", b"endfacet\nendsolid\nsolid\nfacet"),
    ],
    ids=["padded", "uncounted", "upper case", "keywords as a name", "several solids"],
)
def test_stl_habits(tmp_path, contents):
    mesh = sv.load_mesh(saved(tmp_path / "a.stl", contents))
    assert (len(mesh.vertices), mesh.area) == (len(files.VERTICES), AREA)


@pytest.mark.parametrize("encoding", ["ascii", "binary"])
@pytest.mark.parametrize("kind", ["vertex_colors", "face_colors"])
def test_ply_colours(tmp_path, encoding, kind):
    box = trimesh.creation.box()
    setattr(box.visual, kind, np.arange(36, dtype=np.uint8).reshape(12, 3)[: len(getattr(box.visual, kind))])
    box.export(tmp_path / "a.ply", encoding=encoding)
    np.testing.assert_array_equal(
        getattr(sv.load_mesh(tmp_path / "a.ply").visual, kind), getattr(box.visual, kind)
    )


def test_ply_with_coordinates_on_its_faces(tmp_path):
    Image.new("RGB", (1, 1)).save(tmp_path / "scan 1.png")
    text = files.ply(polygons=[(0, 5, 8), (5, 4, 6, 7)]).decode()
    text = text.replace("comment model", "comment TextureFile scan 1.png")
    text = text.replace("end_header", "property list uchar float texcoord\nend_header")
    text = text.replace("0 5 8", "0 5 8 6 0 0 0 0 0 0").replace("4 6 7", "4 6 7 8" + " 1" * 8)
    mesh = sv.load_mesh(saved(tmp_path / "a.ply", text))
    assert mesh.visual.uv[mesh.faces].mean(axis=(1, 2)).tolist() == [0, 1, 1]


def strips(rows, order="", face=""):
    """Vertex 2n is at (n, 1) and vertex 2n + 1 at (n, 0), so a strip that counts up faces +z."""
    kind = {"": "ascii", "<": "binary_little_endian", ">": "binary_big_endian"}[order]
    header = (
        f"ply\nformat {kind} 1.0\nelement vertex 10\nproperty int x\nproperty int y\nproperty int z\n"
        f"element tristrips {len(rows) - bool(face)}\nproperty list int int vertex_indices\n"
        f"{face}end_header\n"
    )
    lines = [(n // 2, 1 - n % 2, 0) for n in range(10)] + [(len(row), *row) for row in rows]
    if order:
        return header.encode() + np.concatenate(lines).astype(order + "i4").tobytes()
    return header + "".join(" ".join(map(str, line)) + "\n" for line in lines)


@pytest.mark.parametrize("order", ["", "<", ">"])
@pytest.mark.parametrize(
    "rows",
    [
        [[0, 1, 2, 3, 4, -1, 6, 7, 8, 9]],
        [[-1, 0, 1, 2, 3, 4, -1, -1, 5, 6, -1, 6, 7, 8, 9, -1]],
        [[0, 1, 2, 3, 4], [], [6, 7, 8, 9]],
        [[0, 1, 2, 3, 4, 4, 4, 6, 6, 7, 8, 9]],
    ],
    ids=["a restart", "short strips", "rows", "degenerate joins"],
)
def test_ply_triangle_strips(tmp_path, rows, order):
    mesh = sv.load_mesh(saved(tmp_path / "a.ply", strips(rows, order)))
    assert np.sort(mesh.faces).tolist() == [[n, n + 1, n + 2] for n in (0, 1, 2, 6, 7)]
    assert mesh.face_normals.tolist() == [[0, 0, 1]] * 5


def test_ply_strips_keep_their_colours_and_texture_coordinates(tmp_path):
    rows, colors = [[0, 1, 2, -1, 2, 2, 3, 4], [6, 7, 8, 9]], ["255 0 9", "0 255 9"]
    fields = "".join(f"property uchar {name}\n" for name in ("red", "green", "blue"))
    text = strips(rows).replace("end_header", fields + "property list int float texcoord\nend_header")
    *lines, first, second = text.splitlines()
    for line, row, color in zip((first, second), rows, colors, strict=True):
        lines.append(f"{line} {color} {2 * len(row)} " + " ".join(f"{n // 2} {1 - n % 2}" for n in row))
    mesh = sv.load_mesh(saved(tmp_path / "a.ply", "\n".join(lines)))
    assert mesh.visual.face_colors[:, 0].tolist() == [255, 255, 0, 0]
    assert np.array_equal(mesh.vertex_attributes["uv0"], mesh.vertices[:, :2])
    lines[-1] = f"{second} {colors[1]} 2 0 0"
    with pytest.warns(sv.InputWarning, match="skipped texcoord"):
        sv.load_mesh(saved(tmp_path / "a.ply", "\n".join(lines)))


def test_ply_strips_beside_faces_and_bad_strips(tmp_path):
    face = "element face 1\nproperty list int int vertex_indices\n"
    assert sv.load_mesh(saved(tmp_path / "a.ply", strips([[0, 1, 2], [6, 7, 9, 8]], face=face))).area == 1.5
    for row, cause in ([0, 1, 10], "out of range"), ([0, 1, -1], "no faces"), ([], "no faces"):
        with pytest.raises(sv.InputError, match=cause):
            sv.load_mesh(saved(tmp_path / "a.ply", strips([row])))


@pytest.mark.parametrize("name", ["scan.1.ply", "scan.1.PLY.gz"])
def test_this_in_a_ply_texture_is_the_name_of_the_model(tmp_path, name):
    Image.new("RGB", (1, 1), "red").save(tmp_path / "scan.1_A.png")
    text = (
        files.ply(polygons=[(0, 5, 8)]).decode().replace("comment model", "comment TextureFile <This>_A.png")
    )
    text = text.replace("end_header", "property list uchar float texcoord\nend_header")
    (item,) = read_model(saved(tmp_path / name, text.replace("0 5 8", "0 5 8 6 0 0 0 0 0 0"))).objects
    assert item.material.textures[0].texture.image.tolist() == [[[255, 0, 0, 255]]]


def test_ply_with_a_texture_for_each_face(tmp_path):
    for name in ("red", "blue"):
        Image.new("RGB", (1, 1), name).save(tmp_path / f"{name}.png")
    text = files.ply(polygons=[(0, 5, 8), (5, 4, 6, 7)]).decode()
    text = text.replace("comment model", "comment TextureFile red.png\ncomment TextureFile blue.png")
    text = text.replace(
        "end_header", "property list uchar float texcoord\nproperty int texnumber\nend_header"
    )
    text = text.replace("0 5 8", "0 5 8 6 0 0 0 0 0 0 1").replace("4 6 7", "4 6 7 8" + " 1" * 8 + " 0")
    found = [
        (
            *item.material.textures[0].texture.image[0, 0],
            item.mesh.area,
            item.mesh.vertex_attributes["uv0"].mean(),
        )
        for item in read_model(saved(tmp_path / "a.ply", text)).objects
    ]
    assert found == [(255, 0, 0, 255, 3, 1), (0, 0, 255, 255, 0.5, 0)]


def with_columns(text, vertex, face=""):
    """A text PLY of the test model, with more words on each row."""
    header, body = text.split("end_header\n")
    rows = [
        row + (vertex if number < len(files.VERTICES) else face)
        for number, row in enumerate(body.splitlines())
    ]
    return header + "end_header\n" + "\n".join(rows)


@pytest.mark.parametrize("written", [" 65535 2570 0", " 255 10 0"])
def test_ply_colours_in_16_bit_columns(tmp_path, written):
    columns = "".join(f"property ushort {name}\n" for name in ("red", "green", "blue"))
    text = with_columns(files.ply().decode().replace("element face", columns + "element face"), written)
    assert sv.load_mesh(saved(tmp_path / "a.ply", text)).visual.vertex_colors[0].tolist() == [255, 10, 0, 255]


@pytest.mark.parametrize(("vertex", "face"), [(" 0 0 1", ""), ("", " 255 0 0"), (" 3", " 0.5")])
def test_ply_with_columns_that_its_header_lacks(tmp_path, vertex, face):
    with pytest.warns(sv.InputWarning, match="columns"):
        mesh = sv.load_mesh(saved(tmp_path / "a.ply", with_columns(files.ply().decode(), vertex, face)))
    np.testing.assert_array_equal(
        mesh.triangles, sv.load_mesh(saved(tmp_path / "b.ply", files.ply())).triangles
    )


def test_ply_with_rows_that_its_header_lacks(tmp_path):
    with pytest.warns(sv.InputWarning, match="numbers at the end"):
        assert sv.load_mesh(saved(tmp_path / "a.ply", files.ply() + b"3 0 1 2\n")).area == AREA


def test_ply_rows_may_be_wrapped(tmp_path):
    assert sv.load_mesh(saved(tmp_path / "a.ply", files.ply().replace(b" -1.5", b"\n-1.5"))).area == AREA


def test_off_with_one_face_coloured(tmp_path):
    mesh = sv.load_mesh(saved(tmp_path / "a.off", "OFF 3 2 0\n0 0 0\n1 0 0\n1 1 0\n3 0 1 2 9 8 7\n3 2 1 0"))
    assert mesh.visual.face_colors[:, :3].tolist() == [[9, 8, 7], [255, 255, 255]]


def prusa(kind):
    volume = '<volume firstid="{}" lastid="{}"><metadata key="volume_type" value="{}"/></volume>'.format
    settings = f'<config><object id="1">{volume(0, 3, "ModelPart")}{volume(4, 6, kind)}</object></config>'
    return files.threemf(others={"Metadata/Slic3r_PE_model.config": settings})


def bambu(kind):
    helper = '<object id="2"><components><component objectid="1"/></components></object>'
    whole = (
        '<object id="3"><components><component objectid="1"/><component objectid="2"/></components></object>'
    )
    settings = f'<config><object id="3"><part id="1"/><part id="2" subtype="{kind}"/></object></config>'
    model = files.threemf_model(helper + whole, '<item objectid="3"/>')
    return files.threemf(model, {"Metadata/model_settings.config": settings})


def test_3mf_leaves_out_a_slicers_helper_shapes(tmp_path):
    def read(contents):
        return sv.load_mesh(saved(tmp_path / "a.3mf", contents))

    assert (read(prusa("ModelPart")).area, read(bambu("normal_part")).area) == (AREA, 2 * AREA)
    assert (read(prusa("SupportBlocker")).area, read(bambu("modifier_part")).area) == (3, AREA)
    assert read(prusa("SupportBlocker")).extents.tolist() == [2, 2, 0]
    for contents, area in (prusa("NegativeVolume"), 3), (bambu("negative_part"), AREA):
        with pytest.warns(sv.InputWarning, match="negative volume"):
            assert read(contents).area == area


def test_3mf_names_an_object_of_a_kind_that_is_not_read(tmp_path):
    model = files.threemf_model(
        '<object id="2"><booleanshape/></object>', '<item objectid="1"/><item objectid="2"/>'
    )
    with pytest.warns(sv.InputWarning, match="object 2"):
        assert sv.load_mesh(saved(tmp_path / "a.3mf", files.threemf(model))).area == AREA


def test_off_with_counts_on_its_first_line_and_coloured_faces(tmp_path):
    mesh = sv.load_mesh(saved(tmp_path / "a.off", "OFF4 1 0\n0 0 0\n1 0 0\n1 1 0\n0 1 0\n4 0 1 2 3 1 0 0.2"))
    assert mesh.visual.face_colors.tolist() == [[255, 0, 51, 255]] * 2


def test_3mf_components_in_another_part_share_their_mesh(tmp_path):
    uses = "".join(
        f'<component p:path="/3D/Objects/a.model" objectid="1" transform="{scale} 0 0 0 1 0 0 0 1 0 {y} 0"/>'
        for scale, y in [(1, 0), (-1, 10)]
    )
    root = files.threemf_model(
        f'<object id="2"><components>{uses}</components></object>',
        '<item objectid="2" transform="2 0 0 0 2 0 0 0 2 0 0 0"/>',
    )
    palette = (
        '<basematerials id="5"><base displaycolor="#000000"/><base displaycolor="#FF8000FF"/></basematerials>'
    )
    part = files.threemf_model(palette, attributes='pid="5" pindex="1"')
    path = saved(tmp_path / "a.3mf", files.threemf(root, {"3D/Objects/a.model": part}))
    (item,) = read_model(path).objects
    assert item.transform.shape == (2, 4, 4)
    mesh = sv.load_mesh(path)
    assert mesh.bounds.tolist() == [[-6, 0, -3], [6, 24, 0]]
    assert mesh.area_faces @ mesh.face_normals == pytest.approx([0, -24, 28])  # the mirror image is rewound
    assert mesh.visual.face_colors.tolist() == [[255, 128, 0, 255]] * 14
