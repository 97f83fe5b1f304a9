"""A copy of a loaded scene plays as the original does, and moves only itself."""

import copy
import pickle

import numpy as np
import pytest

import volumes as sv
from tests.support.files import saved
from tests.support.gltf import Gltf, turn
from volumes.formats.staging.stage import circling
from volumes.geometry.mesh.intake import posed

# One timer drives a transform, the camera, a light, a textured material, points, the sky and an inlined clip.
EVERY_ROUTE = """#X3D V4.0 utf8
DEF Clock TimeSensor { loop TRUE cycleInterval 2 }
DEF Move PositionInterpolator { key [0 1] keyValue [0 0 5, 1 2 9] }
DEF Tint ColorInterpolator { key [0 1] keyValue [1 0 0, 0 0 1] }
DEF Bend CoordinateInterpolator { key [0 1] keyValue [0 0 0, 1 0 0, 0 1 0,  0 0 3, 1 0 0, 0 1 0] }
DEF Carrier Transform { children [
    DEF Lamp PointLight { global FALSE } Background {} EnvironmentLight {} Inline { url "rider.glb" }
    Shape {
        appearance Appearance { material DEF Paint Material {} texture PixelTexture { image 1 1 1 255 } }
        geometry TriangleSet { coord DEF Points Coordinate { point [0 0 0, 1 0 0, 0 1 0] } } } ] }
DEF View Viewpoint {} Shape { geometry Box {} }
ROUTE Clock.fraction_changed TO Move.set_fraction ROUTE Clock.fraction_changed TO Tint.set_fraction
ROUTE Clock.fraction_changed TO Bend.set_fraction ROUTE Bend.value_changed TO Points.point
ROUTE Move.value_changed TO Carrier.translation ROUTE Move.value_changed TO View.position
ROUTE Tint.value_changed TO Paint.diffuseColor ROUTE Tint.value_changed TO Lamp.color
"""


@pytest.fixture
def folder(tmp_path, pytestconfig):
    file = Gltf()
    file.json["extensions"] = {"KHR_lights_punctual": {"lights": [{"type": "point"}]}}
    camera = file.add("cameras", type="perspective", perspective={"yfov": 0.6, "znear": 0.2})
    rider = file.node(camera=camera, translation=[0, 0, 9], extensions={"KHR_lights_punctual": {"light": 0}})
    arm = file.node(mesh=file.mesh(), children=[rider])
    file.clip((arm, "rotation", [0, 2], [turn((0, 1, 0), 0), turn((0, 1, 0), 120)]))
    file.save(tmp_path / "rider.glb")
    saved(tmp_path / "routes.x3dv", EVERY_ROUTE)
    for name in ("tentacle.glb", "carousel.x3dv", "knot.obj"):
        saved(tmp_path / name, (pytestconfig.rootpath / "meshes" / name).read_bytes())
    return tmp_path


def state(scene):
    parts = [scene.camera.eye, scene.camera.target]
    parts += [[*light.homogeneous, *light.color] for light in scene.lights]
    parts += [
        [*posed(item).ravel(), *(item.material.color if item.material else ())] for item in scene.objects
    ]
    return np.concatenate(parts)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda scene: pickle.loads(pickle.dumps(scene))])
@pytest.mark.parametrize("up", "yz")
@pytest.mark.parametrize("name", ["tentacle.glb", "rider.glb", "carousel.x3dv", "routes.x3dv", "knot.obj"])
def test_a_copy_animates_itself(folder, name, up, duplicate):
    original = sv.load_scene(folder / name, up=up)
    if not original.animations:
        original.animations.append(circling(original, 5))
    start, twin = state(original), duplicate(original)
    twin.pose(0.7)
    assert np.array_equal(state(original), start) and not np.allclose(state(twin), start)
    original.pose(0.7)
    np.testing.assert_array_equal(state(twin), state(original))
    assert list(map(type, twin.objects)) == list(map(type, original.objects))
    assert all(item in twin.objects for light in twin.lights for item in light.objects or ())
