"""A closed room with lamps of its own gets no light from the sky."""

import pytest
from trimesh.creation import box, icosphere

import volumes as sv
from tests.formats.test_enclosures import inverted, some_faces
from tests.support.gltf import Gltf
from volumes.view.opening import open_view

ROOM = box(bounds=[(-4, 0, -6), (4, 3, 6)])
CRATE = box(bounds=[(-1, 0, -1), (0, 2, 0)])
LAMP, EYE = sv.PointLight((1, 2.5, 1)), sv.Camera((2, 1.6, 4), (0, 1.6, 0))
WINDOW = ROOM.subdivide().subdivide()
WINDOW = some_faces(WINDOW, abs(WINDOW.triangles_center - (4, 1.9, 1.5)).max(axis=1) > 0.9)


def is_dark(scene):
    return max(scene.environment.color) < 0.05


@pytest.mark.parametrize("camera", [EYE, None])
@pytest.mark.parametrize("walls", [ROOM, inverted(ROOM), WINDOW])
def test_a_closed_room_is_seen_from_inside_by_its_lamp_alone(walls, camera):
    scene = sv.stage([walls, CRATE], lights=[LAMP], camera=camera)
    assert is_dark(scene) and ROOM.contains([scene.camera.eye])[0]


@pytest.mark.parametrize(
    ("walls", "lights", "camera"),
    [
        (some_faces(ROOM, ROOM.face_normals[:, 1] < 1), [LAMP], EYE),  # no roof
        (sv.Object(ROOM, material=sv.Material(transmission=(0.9, 0.9, 0.9))), [LAMP], EYE),
        (sv.Object(inverted(icosphere(2, 30)), material=sv.Material(unlit=True)), [LAMP], EYE),
        (ROOM, None, EYE),
        (ROOM, [LAMP, sv.DirectionalLight((1, -1, 0))], None),
        (icosphere(1, 0.05).apply_translation(LAMP.position), [LAMP], None),  # its bulb
    ],
)
def test_anything_else_keeps_the_sky(walls, lights, camera):
    assert not is_dark(sv.stage([walls, CRATE], lights=lights, camera=camera))


def test_the_lamps_of_a_level_do_not_circle(tmp_path):
    file = Gltf()
    file.node(mesh=file.mesh(ROOM.vertices, ROOM.faces))
    file.json["extensions"] = {"KHR_lights_punctual": {"lights": [{"type": "point"}]}}
    file.node(translation=[1, 2.5, 1], extensions={"KHR_lights_punctual": {"light": 0}})
    view = open_view(file.save(tmp_path / "level.glb"))
    assert is_dark(view.scene) and not view.scene.animations
