"""Compressed files give the triangles that went into the encoders."""

import random
import sys
from contextlib import suppress

import DracoPy
import numpy as np
import pytest
import trimesh

import volumes as sv
from tests.formats.gltf.meshopt_streams import stored
from tests.support.gltf import Gltf
from volumes.formats.gltf.meshopt import decode_meshopt
from volumes.formats.scenes import read_model

pytestmark = pytest.mark.filterwarnings("error")

BALL = trimesh.creation.icosphere(2)
COUNT = len(BALL.vertices)
DRACO, MESHOPT = "KHR_draco_mesh_compression", "EXT_meshopt_compression"
STREAMS = dict(stored())


def assert_is_the_ball(mesh):
    assert len(mesh.faces) == len(BALL.faces)
    assert (mesh.volume, mesh.area) == pytest.approx((BALL.volume, BALL.area), rel=1e-3)


def draco(cut=0):
    weights = np.tile(np.uint8([51, 204, 0, 0]), (len(BALL.vertices), 1))
    others = {0: np.uint8(weights > 100), 1: weights}
    uv = np.array(BALL.vertices[:, :2])
    data = DracoPy.encode(
        BALL.vertices, BALL.faces, quantization_bits=16, tex_coord=uv, generic_attributes=others
    )
    ids = {each["attribute_type"]: each["unique_id"] for each in DracoPy.decode(data).attributes}
    file = Gltf()
    file.json["extensionsRequired"] = [DRACO]

    def accessor(kind, component=5126, count=COUNT, **fields):
        return file.add("accessors", type=kind, componentType=component, count=count, **fields)

    attributes = {
        "POSITION": accessor("VEC3"),
        "TEXCOORD_0": accessor("VEC2"),
        "JOINTS_0": accessor("VEC4", 5121),
        "WEIGHTS_0": accessor("VEC4", 5121, normalized=True),
    }
    packed = {
        "bufferView": file.view(data[: len(data) - cut]),
        "attributes": dict(zip(attributes, [ids[0], ids[3], 0, 1], strict=True)),
    }
    indices = accessor("SCALAR", 5123, BALL.faces.size)
    primitive = {"attributes": attributes, "indices": indices, "extensions": {DRACO: packed}}
    skin = file.skin([file.node(), file.node()], np.zeros((2, 3)))
    file.node(mesh=file.add("meshes", primitives=[primitive]), skin=skin)
    return file


def meshopt(cut=0, mode="TRIANGLES", index_bytes=2):
    file = Gltf()
    file.json["extensionsRequired"] = [MESHOPT]

    def accessor(data, count, stride, kind, component, **how):
        file.view(data[: len(data) - cut])
        source = file.json["bufferViews"][-1]
        packed = {**source, "count": count, "byteStride": stride, "mode": "ATTRIBUTES", **how}
        view = file.add("bufferViews", buffer=1, byteLength=count * stride, extensions={MESHOPT: packed})
        return file.add("accessors", bufferView=view, type=kind, componentType=component, count=count)

    points, normals, corners = (STREAMS[name][0] for name in ("points", "normals", f"ball-{mode}"))
    attributes = {
        "POSITION": accessor(points, COUNT, 12, "VEC3", 5126, filter="EXPONENTIAL"),
        "NORMAL": accessor(normals, COUNT, 4, "VEC3", 5120, filter="OCTAHEDRAL"),
    }
    file.json["bufferViews"][-1]["byteStride"] = 4
    component = {2: 5123, 4: 5125}[index_bytes]
    indices = accessor(corners, BALL.faces.size, index_bytes, "SCALAR", component, mode=mode)
    file.node(mesh=file.add("meshes", primitives=[{"attributes": attributes, "indices": indices}]))
    file.json["buffers"] = [{"byteLength": len(file.binary)}, {"extensions": {MESHOPT: {"fallback": True}}}]
    return file


def test_draco(tmp_path):
    (item,) = read_model(draco().save(tmp_path / "a.glb")).objects
    assert_is_the_ball(item.mesh)
    uv = item.mesh.vertex_attributes["uv0"]
    np.testing.assert_allclose(uv * (1, -1) + (0, 1), item.mesh.vertices[:, :2], atol=1e-3)
    assert [*item.rig.joints[0], *item.rig.weights[0]] == pytest.approx([0, 1, 0, 0, 0.2, 0.8, 0, 0])


@pytest.mark.parametrize("index_bytes", [2, 4])
@pytest.mark.parametrize("mode", ["TRIANGLES", "INDICES"])
def test_meshopt(tmp_path, mode, index_bytes):
    mesh = sv.load_mesh(meshopt(mode=mode, index_bytes=index_bytes).save(tmp_path / "a.glb"))
    assert_is_the_ball(mesh)
    normals = trimesh.util.unitize(mesh.vertex_attributes["normal"])
    np.testing.assert_allclose(normals, mesh.vertices, atol=0.02)


@pytest.mark.parametrize("name", STREAMS)
def test_meshopt_streams_give_what_meshoptimizer_gives(name):
    stream, how, expected = STREAMS[name]
    assert decode_meshopt(stream, *how) == expected


@pytest.mark.parametrize("count", [1, 2, 16, 17])
def test_a_short_meshopt_stream_may_have_a_filter(count):
    item = bytes([3, 0, 0, 1, 5, 0, 0, 255])  # 3 times 2, and 5 halves
    stream = b"\xa0" + bytes(8) + item.rjust(32, b"\0")  # no item differs from the one in the tail
    decoded = decode_meshopt(stream, count, 8, "ATTRIBUTES", "EXPONENTIAL")
    assert np.frombuffer(decoded, "<f4").tolist() == [6, 2.5] * count


@pytest.mark.parametrize("name", STREAMS)
def test_a_damaged_meshopt_stream_is_refused_or_keeps_its_size(name):
    (stream, how, expected), rng = STREAMS[name], random.Random(0)
    for wrong in b"", stream[:1], stream[:-1], stream + b"\0", b"\x55" + stream[1:]:
        with pytest.raises(sv.InputError, match="damaged or truncated"):
            decode_meshopt(wrong, *how)
    for _ in range(30):
        changed = bytearray(stream)
        changed[rng.randrange(len(stream))] = rng.randrange(256)
        with suppress(sv.InputError):
            assert len(decode_meshopt(bytes(changed), *how)) == len(expected)


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"byteStride": 6}, "stride"), ({"filter": "QUATERNION"}, "stride"), ({"filter": "X"}, "filter")],
)
def test_meshopt_settings_are_checked_before_decoding(tmp_path, change, cause):
    file = meshopt()
    file.json["bufferViews"][1]["extensions"][MESHOPT].update(change)
    with pytest.raises(sv.InputError, match=cause):
        sv.load_mesh(file.save(tmp_path / "a.glb"))


@pytest.mark.parametrize("make", [draco, meshopt])
def test_damage_is_named(tmp_path, make):
    with pytest.raises(sv.InputError, match="damaged or truncated"):
        sv.load_mesh(make(cut=30).save(tmp_path / "a.glb"))


def test_a_missing_package_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "DracoPy", None)
    with pytest.raises(sv.InputError, match=r"shadow-volumes\[draco\]"):
        sv.load_mesh(draco().save(tmp_path / "a.glb"))


def test_an_uncompressed_copy_needs_no_package(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "DracoPy", None)
    file = Gltf()
    file.node(
        mesh=file.mesh(BALL.vertices, BALL.faces, extensions={DRACO: {"bufferView": 0, "attributes": {}}})
    )
    assert_is_the_ball(sv.load_mesh(file.save(tmp_path / "a.glb")))
