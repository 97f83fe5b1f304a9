"""A file is called invalid only for a value that was checked. A valid one loads however it is written."""

import json
import random
import warnings

import numpy as np
import pytest
from PIL import Image

import volumes as sv
from tests.formats.gltf.test_compression import DRACO, draco, meshopt
from tests.formats.test_fuzz import ROUNDS, VALUES, assert_loads_or_is_refused, everything, slots
from tests.support.files import saved
from tests.support.gltf import Gltf
from volumes.formats.gltf import materials
from volumes.formats.scenes import read_model
from volumes.formats.staging import bounds

pytestmark = pytest.mark.filterwarnings("error", "ignore:.*skipped the refraction of solid glass")


def with_options():
    """A valid file. Its numbers are all integers, and each key that starts with "?" may be left out."""
    file = Gltf()
    file.add("textures", **{"?source": file.add("images", uri="a.png"), "?sampler": 0})
    file.add("textures", **{"?extensions": {"?EXT_texture_webp": {"?source": 0}}})
    file.add("samplers", **{"?wrapS": 33648, "?wrapT": 33071, "?magFilter": 9728})
    placing = {"?offset": [1, 0], "?rotation": 1, "?scale": [2, 2], "?texCoord": 0}
    picture = {"index": 0, "?texCoord": 0, "?extensions": {"?KHR_texture_transform": placing}}
    metal = {"?baseColorFactor": [1, 0, 1, 1], "?baseColorTexture": picture, "?metallicFactor": 0}
    volume = {"?thicknessFactor": 2, "?attenuationDistance": 1, "?attenuationColor": [1, 0, 1]}
    glass = {
        "?KHR_materials_transmission": {"?transmissionFactor": 1, "?transmissionTexture": picture},
        "?KHR_materials_volume": volume | {"?thicknessTexture": {"index": 1}},
        "?KHR_materials_emissive_strength": {"?emissiveStrength": 2},
    }
    glossy = {"?diffuseFactor": [1, 1, 1, 1], "?diffuseTexture": picture, "?glossinessFactor": 1}
    glossy |= {"?specularFactor": [1, 0, 0], "?specularGlossinessTexture": {"index": 0}}
    metal |= {"?roughnessFactor": 1, "?metallicRoughnessTexture": {"index": 0}}
    others = {"?KHR_materials_pbrSpecularGlossiness": glossy, "?KHR_materials_unlit": {}}
    shared = {"?pbrMetallicRoughness": metal, "?emissiveFactor": [1, 0, 0], "?alphaCutoff": 1}
    shared |= {"?normalTexture": {"index": 0, "?scale": 2}, "?occlusionTexture": {"index": 0, "?strength": 1}}
    shared |= {"?emissiveTexture": {"index": 0}}
    for extensions, mode in (glass, "BLEND"), (glass | others, "MASK"):
        look = file.add("materials", **shared, **{"?extensions": extensions, "?alphaMode": mode})
        attributes = {
            "?TEXCOORD_0": file.accessor(np.eye(3)[:, :2], "uint8", normalized=True),
            "?COLOR_0": file.accessor(np.eye(3)),
            **file.influences([[0] * 4] * 3, [[1, 0, 0, 0]] * 3),
        }
        file.mesh(attributes=attributes, morphs=[np.eye(3)], **{"?material": look, "?mode": 5})
    changed = {"bufferView": file.view(b"\2"), "componentType": 5121}
    view = file.view(bytes(12))
    sparse = {"count": 1, "indices": changed, "values": {"bufferView": view, "?byteOffset": 0}}
    moves = file.add("accessors", type="VEC3", componentType=5126, count=3, **{"?sparse": sparse})
    copies = {"attributes": {"?TRANSLATION": moves, "?SCALE": file.accessor(np.eye(3) + 1)}}
    pose = {"?translation": [0, 1, 5], "?rotation": [0, 0, 0, 1], "?scale": [1, 2, 1], "?name": "a"}
    file.node(mesh=0, **pose, **{"?extensions": {"?EXT_mesh_gpu_instancing": copies}, "?weights": [1]})
    file.node(mesh=1, **{"?skin": file.add("skins", joints=[0])})
    file.add("cameras", type="perspective", perspective={"yfov": 1, "znear": 1})
    file.add("cameras", type="orthographic", orthographic={"xmag": 1, "ymag": 1, "znear": 0, "zfar": 9})
    lamp = {"?color": [1, 1, 0], "?intensity": 3, "?range": 9}
    spot = {"type": "spot", "spot": {"?innerConeAngle": 0, "?outerConeAngle": 1}}
    file.json["extensions"] = {"KHR_lights_punctual": {"lights": [lamp | spot, lamp | {"type": "point"}]}}
    for number in range(2):
        uses = {"?KHR_lights_punctual": {"light": number}, "KHR_node_visibility": {"?visible": True}}
        file.node(**pose, **{"?camera": number, "?extensions": uses})
    file.clip((0, "scale", [0, 1], np.eye(3)[:2] + 1), (1, "weights", [0, 1], [0, 1]), **{"?name": "a"})
    return file.encoded(".gltf")


def chosen(text, keep):
    def pairs(items):
        return {key.removeprefix("?"): value for key, value in items if key[0] != "?" or keep()}

    return json.loads(text, object_pairs_hook=pairs)


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setattr(bounds, "_TIMES", 3)  # staging poses each of these hundreds of files so often
    Image.new("RGBA", (2, 2), "red").save(tmp_path / "a.png")
    return tmp_path / "a.gltf"


def test_integers_for_floats_and_any_option_left_out(path):
    rng, text = random.Random(0), with_options()
    for _ in range(ROUNDS):
        saved(path, json.dumps(chosen(text, lambda: rng.random() < 0.8)))
        sv.load_scene(path).pose(0.5)
        assert len(sv.load_mesh(path).faces) in (2, 4)


@pytest.mark.parametrize(
    "make",
    [with_options, everything, lambda: draco().encoded(".gltf"), lambda: meshopt().encoded(".gltf")],
    ids=["options", "everything", "draco", "meshopt"],
)
def test_any_value_changed_or_removed(path, make):
    rng, text = random.Random(0), make()
    for _ in range(2 * ROUNDS):
        tree = chosen(text, lambda: True)
        owner, key = rng.choice(list(slots(tree)))
        owner[key] = rng.choice([*VALUES, *range(9)])
        if rng.random() < 0.2:
            del owner[key]
        with warnings.catch_warnings(action="ignore", category=sv.InputWarning):
            assert_loads_or_is_refused(saved(path, json.dumps(tree)))


@pytest.mark.parametrize("kind", [TypeError, ValueError, KeyError, IndexError, AttributeError])
def test_a_fault_of_ours_is_not_blamed_on_the_file(path, monkeypatch, kind):
    def broken(*arguments):
        raise kind("ours")

    monkeypatch.setattr(materials, "_uv_transform", broken)
    with pytest.raises(kind) as caught:
        sv.load_mesh(saved(path, with_options().replace(b'"?', b'"')))
    assert not isinstance(caught.value, sv.InputError)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"metallicFactor":0', '"metallicFactor":"0"', r"materials\[0\].pbr\w+.metallicFactor must be a"),
        ('"yfov":1,', "", r"'yfov' is missing from cameras\[0\].perspective"),
        ('"perspective":', '"other":', "'perspective' is missing"),
        ('"type":"point"', '"type":"area"', "must be one of directional, point, spot, not 'area'"),
        ('"WEIGHTS_0"', '"OTHER"', "'WEIGHTS_0' is missing"),
        ('"count":3,"sparse"', '"count":2,"sparse"', "sparse index is out of range"),
        ('"count":3,"sparse"', '"count":4,"sparse"', "differ in length"),
        ('"mesh":0', '"mesh":' + "9" * 5000, "must be a whole number"),
    ],
    ids=range(8),
)
def test_the_wrong_value_is_named(path, old, new, cause):
    text = with_options().decode().replace('"?', '"').replace(old, new)
    with pytest.raises(sv.InputError, match=cause):
        sv.load_mesh(saved(path, text))


def test_draco_data_must_match_its_accessors(path):
    file = draco()
    file.json["meshes"][0]["primitives"][0]["extensions"][DRACO]["attributes"]["POSITION"] = 99
    with pytest.raises(sv.InputError, match="does not match accessor 0"):
        sv.load_mesh(file.save(path))


def test_null_and_faults_in_unused_parts_do_no_harm(path):
    file = Gltf()
    file.node(mesh=file.mesh(), name=None, extensions=None, children=None)
    file.add("materials", alphaCutoff="none")
    assert len(sv.load_mesh(file.save(path)).faces) == 1


def test_a_field_of_view_just_under_a_half_turn(path):
    file = Gltf()
    lens = {"yfov": 3.14, "znear": 1}
    file.node(mesh=file.mesh(), camera=file.add("cameras", type="perspective", perspective=lens))
    assert read_model(file.save(path)).camera.fov == 179
