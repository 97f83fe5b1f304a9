import random
import re
import sys
import warnings
from zipfile import ZipFile

import numpy as np
import pytest
import trimesh
from PIL import Image

import volumes as sv
from tests.formats.test_fuzz import ROUNDS, assert_loads_or_is_refused, damaged
from tests.formats.test_loading import HABITS, assert_is_the_model, refusal
from tests.support.files import AREA, VERTICES, collada, saved
from volumes.formats.scenes import read_model

pytestmark = pytest.mark.filterwarnings("error::volumes.errors.InputWarning")

BINDING = (
    '<node><instance_geometry url="#g"><bind_material><technique_common>'
    '<instance_material symbol="paint" target="#m"/></technique_common></bind_material>'
    "</instance_geometry></node>"
)


def painted(diffuse):
    libraries = (
        '<library_images><image id="i"><init_from>my%20wood.png</init_from></image></library_images>'
        '<library_effects><effect id="e"><profile_COMMON>'
        '<newparam sid="a"><surface type="2D"><init_from>i</init_from></surface></newparam>'
        '<newparam sid="b"><sampler2D><source>a</source></sampler2D></newparam>'
        f'<technique sid="t"><lambert><diffuse>{diffuse}</diffuse></lambert></technique>'
        "</profile_COMMON></effect></library_effects>"
        '<library_materials><material id="m"><instance_effect url="#e"/></material></library_materials>'
    )
    return collada(nodes=BINDING, libraries=libraries)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.dae"


@pytest.mark.parametrize("habit", HABITS)
def test_concave_polygons_however_the_text_is_saved(path, habit):
    assert_is_the_model(sv.load_mesh(saved(path, HABITS[habit](collada().decode()))))


def test_what_trimesh_writes_also_zipped(path):
    ball = trimesh.creation.icosphere(1)
    ball.export(path)
    with ZipFile(path.with_suffix(".zae"), "w") as archive:
        archive.write(path, "ball.dae")
    for name in path, path.with_suffix(".zae"):
        np.testing.assert_allclose(sv.load_mesh(name).triangles, ball.triangles, atol=1e-6)


@pytest.mark.parametrize(
    ("axis", "up", "top"),
    [("Y_UP", "y", 2), ("Y_UP", "z", 0), ("Z_UP", "y", 0), ("Z_UP", "z", 0), ("X_UP", "y", 3)],
)
def test_the_up_axis_is_applied_once(path, axis, up, top):
    mesh = sv.load_mesh(saved(path, collada(axis)), up=up)
    assert mesh.bounds[:, 1].tolist() == [-1.5 if top == 0 else 0, top]


def test_nested_nodes_become_instances(path):
    use = '<instance_geometry url="#g"/>'
    nodes = f"<node><scale>2 2 2</scale>{use}<node><translate>5 0 0</translate>{use}</node></node>"
    (item,) = read_model(saved(path, collada(nodes=nodes))).objects
    assert item.transform[:, 0].tolist() == [[2, 0, 0, 0], [2, 0, 0, 10]]
    assert len(item.mesh.vertices) == len(VERTICES)


def test_colour_and_texture(path):
    assert read_model(saved(path, painted("<color>1 0.5 0 1</color>"))).objects[0].material.color == (
        1,
        0.5,
        0,
    )
    Image.new("RGB", (1, 1), (9, 8, 7)).save(path.parent / "my wood.png")
    (item,) = read_model(saved(path, painted('<texture texture="b" texcoord="uv"/>'))).objects
    assert item.material.textures[0].texture.image[0, 0].tolist() == [9, 8, 7, 255]


@pytest.mark.parametrize(
    ("mode", "color", "factor", "alpha"),
    [
        ("A_ONE", "1 1 1 0.5", 0.5, 0.25),
        ("A_ONE", "0 0 0 1", 1, 1),
        ("RGB_ZERO", "0.8 0.8 0.8 1", 0.5, 0.6),
        ("RGB_ZERO", "0 0 0 1", 1, 1),
        ("A_ONE", "1 1 1 1", 0, 1),  # from an exporter that has it the wrong way round
        ("RGB_ZERO", "1 1 1 1", 1, 1),
        ("RGB_ZERO", "0.999999 0.999999 0.999999 1", 1, 1),
        ("A_ZERO", "1 1 1 0.25", 1, 0.75),
        ("RGB_ONE", "0.25 0.25 0.25 1", 1, 0.25),
    ],
)
def test_transparency(path, mode, color, factor, alpha):
    fields = f'<transparent opaque="{mode}"><color>{color}</color></transparent>'
    fields += f"<transparency><float>{factor}</float></transparency></lambert>"
    text = painted("<color>1 1 1 1</color>").replace(b"</lambert>", fields.encode())
    material = read_model(saved(path, text)).objects[0].material
    assert (material.alpha, material.translucent) == (pytest.approx(alpha), alpha < 1)


@pytest.mark.parametrize(
    ("alpha", "cutoff", "blends"), [(255, None, False), (0, 0.5, False), (99, None, True)]
)
def test_the_alpha_of_a_texture(path, alpha, cutoff, blends):
    Image.fromarray(np.uint8([[(9, 8, 7, 255), (9, 8, 7, alpha)]])).save(path.parent / "my wood.png")
    material = read_model(saved(path, painted('<texture texture="b" texcoord="uv"/>'))).objects[0].material
    assert (material.alpha_cutoff, material.translucent) == (cutoff, blends)


def test_a_texture_whose_alpha_is_unused_hides_nothing(path):
    Image.new("RGBA", (2, 2), (9, 8, 7, 0)).save(path.parent / "my wood.png")
    material = read_model(saved(path, painted('<texture texture="b" texcoord="uv"/>'))).objects[0].material
    assert material.alpha_cutoff is None and not material.translucent


@pytest.mark.parametrize(
    ("mode", "name", "texels", "alphas"),
    [
        ("A_ONE", "mask", [(0, 0, 0, 255), (9, 9, 9, 0)], [255, 0]),
        ("RGB_ZERO", "mask", [(0, 0, 0, 255), (9, 9, 9, 0)], [255, 0]),
        ("A_ONE", "mask", [(0, 0, 0), (255, 255, 255)], [0, 255]),
        ("RGB_ZERO", "mask", [(0, 0, 0), (255, 255, 255)], [255, 0]),
        ("RGB_ZERO", "mask", [(255, 255, 255)] * 2, [255, 255]),  # nothing would show
        ("RGB_ZERO", "my wood", [(0, 0, 0), (255, 255, 255)], [255, 255]),  # these are only its colours
    ],
)
def test_a_texture_for_transparency(path, mode, name, texels, alphas):
    Image.new("RGB", (2, 1)).save(path.parent / "my wood.png")
    Image.fromarray(np.uint8([texels])).save(path.parent / f"{name}.png")
    image = f'<image id="j"><init_from>{name.replace(" ", "%20")}.png</init_from></image></library_images>'
    field = f'<transparent opaque="{mode}"><texture texture="j" texcoord="uv"/></transparent></lambert>'
    text = painted('<texture texture="b" texcoord="uv"/>').decode()
    text = text.replace("</library_images>", image).replace("</lambert>", field)
    material = read_model(saved(path, text)).objects[0].material
    assert np.min([stage.texture.image[0, :, 3] for stage in material.textures], axis=0).tolist() == alphas
    assert (material.alpha, material.alpha_cutoff) == (1, 0.5 if 0 in alphas else None)


def with_polygons(points, polygons):
    text = re.sub(r"(<float_array.*?>).*?<", rf"\g<1>{points}<", collada().decode(), flags=re.S)
    polygons = f'<polygons><input semantic="VERTEX" source="#v" offset="0"/>{polygons}</polygons>'
    return re.sub("<polylist.*</polylist>", polygons, text, flags=re.S)


@pytest.mark.parametrize(("outline", "facing"), [("0 1 2 3", 1), ("3 2 1 0", -1)])
@pytest.mark.parametrize("plain", [0, 1])
def test_holes_in_polygons(path, outline, facing, plain):
    points = "0 0 0 5 0 0 5 5 0 0 5 0  1 1 0 2 1 0 2 2 0 1 2 0  3 3 0 3 4 0 4 3 0"
    pierced = f"<ph><p>{outline}</p><h>4 5 6 7</h><h>8 9 10</h><h>0</h></ph>"
    mesh = sv.load_mesh(saved(path, with_polygons(points, pierced + plain * f"<p>{outline}</p>")))
    assert mesh.area == pytest.approx(25 - 1 - 0.5 + 25 * plain)
    assert (mesh.face_normals[:, 2] == facing).all()


def test_wrap_modes(path):
    Image.new("RGB", (1, 1)).save(path.parent / "my wood.png")
    modes = b"<wrap_s>CLAMP</wrap_s><wrap_t>MIRROR</wrap_t></sampler2D>"
    text = painted('<texture texture="b" texcoord="uv"/>').replace(b"</sampler2D>", modes)
    texture = read_model(saved(path, text)).objects[0].material.textures[0].texture
    assert (texture.repeat, texture.mirror) == ((False, True), (False, True))


@pytest.mark.parametrize(
    ("unit", "millimetres"),
    [
        ("", 1000),
        ('<unit name="meter"/>', 1000),
        ('<unit meter="0.0254"/>', 25.4),
        ('<unit meter="0,010000"/>', 10),
        ('<unit meter="long"/>', None),
    ],
)
def test_the_unit_is_a_metre_unless_stated(path, unit, millimetres):
    text = collada().replace(b"<asset>", f"<asset>{unit}".encode())
    assert read_model(saved(path, text)).millimetres == pytest.approx(millimetres)


def test_decimal_commas(path):
    text = painted("<color>1.0 0.5 0.0 1.0</color>")
    text = text.replace(b"<node>", b"<node><translate>-2.5e-1 .5 0</translate>")
    text = re.sub(rb">[-\d\s.e]+<", lambda numbers: numbers[0].replace(b".", b","), text)
    (item,) = read_model(saved(path, text)).objects
    assert_is_the_model(item.mesh)
    assert (item.material.color, item.transform[:3, 3].tolist()) == ((1, 0.5, 0), [-0.25, 0.5, 0])


@pytest.mark.parametrize("link", [b'target="#m"', b'url="#e"', b"<init_from>i<"])
def test_geometry_is_kept_when_its_material_is_missing(path, link):
    text = painted('<texture texture="b" texcoord="uv"/>').replace(link, link[:-1] + b"_lost" + link[-1:])
    with pytest.warns(sv.InputWarning, match="_lost"):
        assert_is_the_model(sv.load_mesh(saved(path, text)))


def test_a_broken_camera_or_light_does_not_matter(path):
    libraries = '<library_cameras><camera id="c"><optics/></camera></library_cameras>'
    nodes = '<node><instance_camera url="#c"/><instance_light url="#l"/><instance_geometry url="#g"/></node>'
    assert_is_the_model(sv.load_mesh(saved(path, collada(nodes=nodes, libraries=libraries))))


def test_a_fault_of_ours_is_not_blamed_on_the_file(path, monkeypatch):
    monkeypatch.setattr("volumes.formats.mesh_files.collada.surface", None)
    with pytest.raises(TypeError):
        sv.load_mesh(saved(path, collada()))


def test_faults_are_named(path):
    assert "XML" in refusal(saved(path, collada()[:-30]))
    assert "lost" in refusal(saved(path, collada().replace(b"#g", b"#lost")))
    assert "vcount" in refusal(saved(path, collada().replace(b"<vcount>", b"<vcount>3 ")))
    assert "out of range" in refusal(saved(path, collada().replace(b"<p>", b"<p>-99 ")))
    assert "entity" in refusal(saved(path, b'<!DOCTYPE a [<!ENTITY b "c">]><COLLADA/>'))
    nodes = '<node><instance_geometry url="#g"/></node><node><instance_geometry url="#lost"/></node>'
    with pytest.warns(sv.InputWarning, match="lost"):
        assert sv.load_mesh(saved(path, collada(nodes=nodes))).area == AREA


def test_without_pycollada_the_extra_is_named(path, monkeypatch):
    monkeypatch.setitem(sys.modules, "collada", None)
    assert 'pip install "shadow-volumes[collada]"' in refusal(saved(path, collada()))


def test_damaged_bytes(path):
    rng = random.Random(0)
    for _ in range(ROUNDS):
        with warnings.catch_warnings(action="ignore"):
            assert_loads_or_is_refused(
                saved(path, damaged(painted('<texture texture="b" texcoord="uv"/>'), rng))
            )
