"""A damaged file either loads to finite numbers or is refused in one line. FUZZ_ROUNDS sets the length."""

import os
import random
import re

import numpy as np
import pytest

import volumes as sv
from tests.support import files
from tests.support.files import FILES, saved
from tests.support.gltf import Gltf, turn
from volumes.formats.staging.bounds import instance_boxes

pytestmark = pytest.mark.filterwarnings("error", "ignore::volumes.errors.InputWarning")

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 80))
WORDS = [
    b"",
    b"0",
    b"-1",
    b"1e999",
    b"nan",
    b"9" * 25,
    b"0.5",
    b"/",
    b"\\",
    b"#",
    b"\n",
    b"\0",
    b"\xff",
    b"1-1",
]
VALUES = [None, True, -1, 0, 1, 3, 0.5, 10**12, 1e300, float("nan"), "", "x", [], {}, [0], [0, 0, 0], [[]]]
LIBRARY = b"newmtl a\nKd 1 0 0\nKs 1 1 1\nNs 9\nd 0.5\nmap_Kd -s 1 1 1 -o 0 0 a.png\n"
PAINTED = b"mtllib a.mtl\nvt 0 0\nvn 0 0 1\n" + files.obj() + b"usemtl a\nf 1/1/1 2/1/1 -1/-1/-1\n"
ASSEMBLY = files.threemf_model(
    '<object id="2"><components><component objectid="1" transform="1 0 0 0 1 0 0 0 1 0 0 0"/></components>'
    '</object><colorgroup id="3"><color color="#FF0000"/></colorgroup>',
    '<item objectid="2"/>',
    'pid="3" pindex="0"',
)


def damaged(data, rng):
    for _ in range(rng.randint(1, 2)):
        start, end = rng.choice([word.span() for word in re.finditer(rb"[-\w.]+", data)] or [(0, 0)])
        at = rng.randrange(len(data) + 1)
        data = rng.choice(
            [
                data[:start] + rng.choice(WORDS) + data[end:],
                data[:start] + rng.choice(WORDS) + data[end:],
                data[:at] + rng.randbytes(2) + data[at + 2 :],
                data[:at] + data[rng.randrange(len(data) + 1) :],
            ]
        )
    return data


def assert_loads_or_is_refused(path):
    try:
        mesh, scene = sv.load_mesh(path), sv.load_scene(path)
    except sv.InputError as error:
        assert str(error).startswith(str(path)) and str(error).isprintable()
    else:
        scene.pose(0.3)
        assert np.isfinite(mesh.triangles).all() and np.isfinite(instance_boxes(scene.objects)).all()


@pytest.mark.parametrize("name", FILES)
def test_damaged_bytes(tmp_path, name):
    rng = random.Random(name)
    for _ in range(ROUNDS):
        assert_loads_or_is_refused(saved(tmp_path / name, damaged(FILES[name], rng)))


def test_damaged_materials_and_assemblies(tmp_path):
    rng = random.Random(0)
    for _ in range(ROUNDS):
        saved(tmp_path / "a.mtl", damaged(LIBRARY, rng))
        assert_loads_or_is_refused(saved(tmp_path / "a.obj", damaged(PAINTED, rng)))
        assert_loads_or_is_refused(saved(tmp_path / "a.3mf", files.threemf(damaged(ASSEMBLY, rng))))


def everything():
    file = Gltf()
    joint = file.node(rotation=turn((0, 1, 0), 9), scale=[1, 2, 1])
    texture = file.add("textures", source=file.add("images", uri="a.png"), sampler=file.add("samplers"))
    look = {"baseColorFactor": [1, 1, 1, 1], "baseColorTexture": {"index": texture}, "roughnessFactor": 0.5}
    attributes = file.influences([[0] * 4] * 3, [[0.25] * 4] * 3) | {"NORMAL": file.accessor(np.eye(3))}
    material = file.add("materials", pbrMetallicRoughness=look, alphaMode="MASK", alphaCutoff=0.5)
    mesh = file.mesh(faces=[0, 1, 2], morphs=[np.eye(3)], attributes=attributes, material=material)
    body = file.node(mesh=mesh, skin=file.skin([joint], [(0, 0, 0)]), weights=[0.5])
    camera = file.add("cameras", type="perspective", perspective={"yfov": 1, "znear": 0.1})
    lamp = file.node(camera=camera, translation=[0, 5, 5], extensions={"KHR_lights_punctual": {"light": 0}})
    file.json["extensions"] = {"KHR_lights_punctual": {"lights": [{"type": "spot", "intensity": 2}]}}
    file.add(
        "scenes",
        nodes=[file.node(children=[joint, body, lamp], mesh=mesh, matrix=np.eye(4).ravel().tolist())],
    )
    file.clip((joint, "translation", [0, 1], np.eye(3)[:2]), (body, "weights", [0, 1], [0, 1]))
    return file.encoded(".gltf")


def slots(tree):
    for key, value in tree.items() if isinstance(tree, dict) else enumerate(tree):
        yield tree, key
        if isinstance(value, dict | list):
            yield from slots(value)
