import io
import json
import socket

import numpy as np
import pytest
from PIL import Image

import volumes as sv
from tests.support.files import saved
from tests.support.gltf import TRIANGLE, Gltf, turn
from volumes.formats.scenes import read_model

pytestmark = pytest.mark.filterwarnings("error")

HIDDEN = {"KHR_node_visibility": {"visible": False}}


@pytest.fixture
def file():
    file = Gltf()
    file.node(mesh=file.mesh(faces=[0, 1, 2]))
    return file


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.gltf"


def paint(file, image, **material):
    texture = file.add(
        "textures", source=file.add("images", **image), sampler=file.add("samplers", wrapS=33071)
    )
    look = {"baseColorTexture": {"index": texture}, "baseColorFactor": [0.1, 0.2, 0.3, 0.4]}
    primitive = file.json["meshes"][0]["primitives"][0]
    primitive["material"] = file.add("materials", pbrMetallicRoughness=look, **material)
    primitive["attributes"]["TEXCOORD_0"] = file.accessor(
        [(0, 0), (255, 0), (0, 255)], "uint8", normalized=True
    )


def test_interleaved_quantised_and_sparse_positions(file, path):
    padded = np.pad(TRIANGLE * 32767, ((0, 0), (1, 2))).astype("<i2")
    sparse = {
        "count": 1,
        "indices": {"bufferView": file.view(b"\2"), "componentType": 5121},
        "values": {"bufferView": file.view(np.array([0, 0, -32768], "<i2").tobytes())},
    }
    view = file.view(padded.tobytes(), byteStride=12)
    file.json["accessors"][0].update(
        bufferView=view, byteOffset=2, componentType=5122, normalized=True, sparse=sparse
    )
    np.testing.assert_array_equal(sv.load_mesh(file.save(path)).vertices, TRIANGLE * (1, 1, -1))


@pytest.mark.parametrize(("mode", "order"), [(5, [0, 1, 3, 2]), (6, [0, 1, 2, 3])])
def test_strips_and_fans(path, mode, order):
    file = Gltf()
    file.node(mesh=file.mesh([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)], order, mode=mode))
    file.node(mesh=file.mesh(mode=1))
    with pytest.warns(sv.InputWarning, match="skipped points and lines"):
        mesh = sv.load_mesh(file.save(path))
    assert mesh.area_faces @ mesh.face_normals == pytest.approx([0, 0, 1])


def test_instances_of_the_chosen_scene_only(file, path):
    attributes = {"TRANSLATION": file.accessor([(1, 0, 0), (2, 0, 0)])}
    many = file.node(
        mesh=0, scale=[3, 3, 3], extensions={"EXT_mesh_gpu_instancing": {"attributes": attributes}}
    )
    one = file.node(mesh=0, matrix=[1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 7, 0, 0, 1])
    file.add("scenes", nodes=[0])
    file.json["scene"] = file.add("scenes", nodes=[many, one])
    (item,) = read_model(file.save(path)).objects
    assert item.transform[:, 0, 3].tolist() == [3, 6, 7]


@pytest.mark.parametrize(
    ("mode", "expected"),
    [("OPAQUE", (1, None, False)), ("MASK", (0.4, 0.3, False)), ("BLEND", (0.4, None, True))],
)
def test_materials(file, path, mode, expected):
    picture = io.BytesIO()
    Image.new("RGB", (2, 1), "red").save(picture, "png")
    paint(file, {"bufferView": file.view(picture.getvalue())}, alphaMode=mode, alphaCutoff=0.3)
    (item,) = read_model(file.save(path)).objects
    material, texture = item.material, item.material.textures[0].texture
    assert (material.alpha, material.alpha_cutoff, material.translucent) == expected
    assert (material.color, texture.repeat, texture.image.shape) == (
        (0.1, 0.2, 0.3),
        (False, True),
        (1, 2, 4),
    )
    assert item.mesh.vertex_attributes["uv0"].tolist() == [[0, 1], [1, 1], [0, 0]]


def test_an_animated_camera_and_lights(file, path):
    lamps = [
        {"type": "spot", "intensity": 5000, "range": 30, "spot": {"outerConeAngle": 0.5}},
        {"type": "point"},
    ]
    file.json["extensions"] = {"KHR_lights_punctual": {"lights": lamps}}
    camera = file.add("cameras", type="perspective", perspective={"yfov": 0.6, "znear": 0.2})
    rider = file.node(camera=camera, translation=[0, 0, 9], extensions={"KHR_lights_punctual": {"light": 0}})
    file.node(translation=[0, 4, 0], extensions={"KHR_lights_punctual": {"light": 1}})
    file.clip((file.node(children=[rider]), "rotation", [0, 2], [turn((0, 1, 0), 0), turn((0, 1, 0), 180)]))
    scene = sv.load_scene(file.save(path))
    spot, point = scene.lights
    lux = [light.intensity / light.attenuation[2] for light in scene.lights]  # at a distance of 1
    assert lux[0] / lux[1] == pytest.approx(5000)
    assert lux[0] / 8.5**2 == pytest.approx(1, abs=0.02)
    scene.pose(1)
    assert (scene.camera.fov, scene.camera.near) == pytest.approx((np.degrees(0.6), 0.2))
    assert (spot.angle, spot.radius, *point.position) == pytest.approx((np.degrees(0.5), 30, 0, 4, 0))
    assert [*scene.camera.eye, *-scene.camera.axes()[2]] == pytest.approx([9, 0, 0, -1, 0, 0], abs=1e-5)
    assert spot.follows_camera and not point.follows_camera
    assert [*spot.position, *spot.direction] == pytest.approx([0, 0, 0, 0, 0, -1], abs=1e-6)


@pytest.mark.parametrize(("given", "expected"), [({}, False), ({"doubleSided": True}, True)])
def test_sides(path, given, expected):
    file = Gltf()
    file.node(mesh=file.mesh(material=file.add("materials", **given)))
    assert sv.load_scene(file.save(path)).objects[0].material.double_sided is expected


def material_of_kind(path, color, transmission=None, metallic=0, **fields):
    file = Gltf()
    if transmission is not None:
        fields["extensions"] = {"KHR_materials_transmission": {"transmissionFactor": transmission}}
        file.json["extensionsRequired"] = ["KHR_materials_transmission"]
    look = {"baseColorFactor": color, "metallicFactor": metallic}
    file.node(mesh=file.mesh(material=file.add("materials", pbrMetallicRoughness=look, **fields)))
    return read_model(file.save(path)).objects[0]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"transmission": 1}, (0.96, 0.48, 0)),
        ({"transmission": 0.5, "metallic": 0.5}, (0.24, 0.12, 0)),
        ({"transmission": 1, "alphaMode": "BLEND"}, (0.96, 0.48, 0)),
        ({"transmission": 1, "metallic": 1}, None),
        ({"transmission": 0}, None),
        ({"alphaMode": "BLEND"}, None),
    ],
)
def test_transmission(path, options, expected):
    assert material_of_kind(path, [1, 0.5, 0, 0.25], **options).material.transmission == pytest.approx(
        expected
    )


def test_mirrored_repeat(file, path):
    Image.new("RGB", (2, 2)).save(path.with_suffix(".png"))
    paint(file, {"uri": "a.png"})
    file.json["samplers"] = [{"wrapT": 33648}]
    texture = read_model(file.save(path)).objects[0].material.textures[0].texture
    assert (texture.repeat, texture.mirror) == ((True, True), (False, True))


def test_alpha_zero_hides_a_surface_unless_it_is_opaque(path):
    opaque, blend, mask = (
        material_of_kind(path, [1, 1, 1, 0], alphaMode=m) for m in ("OPAQUE", "BLEND", "MASK")
    )
    assert opaque.casts and opaque.material.alpha == 1
    assert blend.material.translucent and blend.material.alpha == 0
    assert not mask.casts


def test_no_normals_means_flat_faces(file, path):
    file.node(mesh=file.mesh(attributes={"NORMAL": file.accessor(np.eye(3))}))
    assert [item.crease for item in read_model(file.save(path)).objects] == [0, None]


def test_a_hidden_node_hides_the_meshes_and_lights_below_it_but_not_the_camera(file, path):
    file.json["extensions"] = {"KHR_lights_punctual": {"lights": [{"type": "point"}]}}
    file.json["extensionsRequired"] = ["KHR_node_visibility"]
    camera = file.add("cameras", type="perspective", perspective={"yfov": 0.6, "znear": 0.2})
    extensions = {"KHR_lights_punctual": {"light": 0}, "KHR_node_visibility": {"visible": True}}
    child = file.node(mesh=0, camera=camera, extensions=extensions)
    file.node(translation=[0, 0, 9], children=[child], extensions=HIDDEN)
    model = read_model(file.save(path))
    np.testing.assert_array_equal([item.transform for item in model.objects], [np.eye(4)])
    assert (model.lights, model.camera.eye.tolist()) == ([], [0, 0, 9])


def test_an_animated_pointer_is_named_as_skipped(file, path):
    file.clip((None, "pointer", [0, 1], [0, 1]))
    with pytest.warns(sv.InputWarning, match="skipped the animation"):
        sv.load_scene(file.save(path))


def test_whole_numbers_written_with_a_point(file, path):
    tree = json.loads(file.encoded(".gltf"), parse_int=float)
    np.testing.assert_array_equal(sv.load_mesh(saved(path, json.dumps(tree))).vertices, TRIANGLE)


def test_a_buffer_beside_the_file(file, path):
    file.json["buffers"] = [{"uri": "my%20donn%C3%A9es.bin", "byteLength": len(file.binary)}]
    with pytest.raises(sv.InputError, match=r"es\.bin is missing"):
        sv.load_mesh(file.save(path))
    saved(path.parent / "my données.bin", file.binary[:-8])
    with pytest.raises(sv.InputError, match="truncated"):
        sv.load_mesh(path)
    saved(path.parent / "my données.bin", file.binary)
    np.testing.assert_array_equal(sv.load_mesh(path).vertices, TRIANGLE)


def test_nothing_is_fetched(file, path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        url = f"http://127.0.0.1:{server.getsockname()[1]}/a"
        paint(file, {"uri": url})
        with pytest.warns(sv.InputWarning, match="is remote"):
            assert read_model(file.save(path)).objects[0].material.textures == ()
        with pytest.warns(sv.InputWarning, match="is remote"):
            read_model(saved(path.with_suffix(".obj"), f"mtllib {url}\nv 0 0 0\nf 1 1 1"))
        file.json["buffers"] = [{"uri": url}]
        with pytest.raises(sv.InputError, match="is remote"):
            read_model(file.save(path))
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda tree: tree["nodes"][0].update(children=[0]), "its own ancestor"),
        (lambda tree: tree["nodes"][0].update(mesh=-1), "index -1 is out of range: there are 1 meshes"),
        (lambda tree: tree["nodes"][0].update(scale=[1, 1]), r"nodes\[0\].scale must be a list of 3 numbers"),
        (lambda tree: tree["accessors"][0].update(count=2), "a face's index is out of range"),
        (lambda tree: tree["accessors"][0].update(count=4), "runs past the end"),
        (lambda tree: tree["accessors"][0].pop("count"), "'count' is missing"),
        (lambda tree: tree["asset"].update(version="1.0"), "only version 2"),
        (lambda tree: tree["nodes"][0].update(extensions=HIDDEN), "KHR_node_visibility hides"),
    ],
)
def test_refusals(file, path, change, cause):
    tree = json.loads(file.encoded(".gltf"))
    change(tree)
    with pytest.raises(sv.InputError, match=cause):
        sv.load_scene(saved(path, json.dumps(tree)))
