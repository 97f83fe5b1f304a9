import numpy as np
import pytest
import trimesh
from trimesh.transformations import translation_matrix

import volumes as sv
from volumes.geometry.mesh.intake import posed
from volumes.scene.objects import StagedFloor
from volumes.scene.surroundings import brightness


def assert_framed(scene, size=(400, 300)):
    """The first object and its shadow are in the picture. Returns how near they come to its edge."""
    points, floor = posed(scene.objects[0])[0], posed(scene.objects[-1])[0]
    direction, camera = scene.lights[0].direction, scene.camera
    shadow = points + np.outer((floor[0, 1] - points[:, 1]) / direction[1], direction)
    assert floor[0, 1] < points[:, 1].min()
    assert (abs(shadow - floor.mean(axis=0))[:, ::2] < np.ptp(floor, axis=0)[::2] / 2).all()
    x, y, z = camera.axes() @ (np.vstack([points, shadow]) - camera.eye).T
    corner = camera.rays(size)[1][0, -1] @ camera.axes()[:2].T
    reached = (abs(np.array([x, y]) / z).T / corner).max()
    assert reached < 1 and -z.max() > camera.near
    return reached


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-4, 0), (1e4, 0), (1, 3e6)])
@pytest.mark.parametrize("shape", [(1, 1, 1), (0.02, 5, 0.02), (1, 0, 1), (0.2, 0.2, 9)])
def test_any_size_and_shape_fills_the_picture(scale, offset, shape):
    ball = trimesh.creation.icosphere(2)
    scene = sv.stage(trimesh.Trimesh(ball.vertices * shape * scale + offset, ball.faces, process=False))
    for size in (400, 300), (300, 300), (200, 400), (100, 900):
        assert assert_framed(scene, size) > 0.7
    top = scene.camera.rays((400, 300))[1][0, 0] @ scene.camera.axes()[1]
    assert top == pytest.approx(np.tan(np.radians(scene.camera.fov / 2)) * 299 / 300)
    assert [item.casts for item in scene.objects] == [True, False]
    assert [isinstance(item, StagedFloor) for item in scene.objects] == [False, True]


def margins(picture):
    """The numbers of empty columns on the left and on the right."""
    filled = (picture != picture[0, 0]).any(axis=(0, 2))
    return filled.argmax(), filled[::-1].argmax()


@pytest.mark.parametrize("size", [(96, 96), (60, 120)])
def test_a_narrow_picture_shows_the_whole_model_unless_its_fov_is_chosen(size):
    scene = sv.stage(trimesh.creation.box((4, 1, 1)), floor=False)
    usual = scene.camera
    with sv.Renderer(size, headless=True) as renderer:
        assert all(0 < margin < 0.12 * size[0] for margin in margins(renderer.render(scene)))
        scene.camera = sv.Camera(usual.eye, usual.target, fov=usual.fov, near=usual.near)
        cropped = renderer.render(scene)
        assert margins(cropped) == (0, 0)
        scene.camera, usual.fov = usual, usual.fov
        assert (renderer.render(scene) == cropped).all()


@pytest.mark.parametrize("clip", ["sway", "curl"])
def test_the_whole_animation_is_framed(pytestconfig, clip):
    scene = sv.load_scene(pytestconfig.rootpath / "meshes/tentacle.glb", clip=clip)
    reached = []
    for time in np.linspace(0, scene.duration, 37):
        scene.pose(time)
        reached.append(assert_framed(scene))
    assert max(reached) > 0.7


def test_only_what_is_missing_is_added():
    box, lamp, camera = trimesh.creation.box(), sv.PointLight((0, 3, 0)), sv.Camera((0, 0, 5), (0, 0, 0))
    scene = sv.stage(box, lights=[lamp], camera=camera, floor=False)
    assert (len(scene.objects), scene.lights, scene.camera) == (1, [lamp], camera)
    slab = trimesh.creation.box((20, 0.2, 20))
    assert len(sv.stage([box, sv.Object(slab, translation_matrix((0, -0.6, 0)))]).objects) == 2
    assert len(sv.stage([box, sv.Object(slab, translation_matrix((0, 0.6, 0)))]).objects) == 3


def test_the_shadow_is_framed_where_it_lands_on_the_models_own_ground():
    box = trimesh.creation.box(bounds=[(0, 1, 0), (1, 2, 1)])
    ground = trimesh.Trimesh([(-20, 0, -20), (-20, 0, 20), (20, 0, 20), (20, 0, -20)], [(0, 1, 2), (0, 2, 3)])
    scene = sv.stage([box, ground])
    assert len(scene.objects) == 2 and assert_framed(scene) > 0.7


def test_z_up_turns_copies_of_all_that_is_given():
    post = sv.Object(trimesh.creation.box(bounds=[(0, 0, 0), (1, 2, 9)]))
    lights = [sv.SpotLight((1, 2, 30), (0, 0, -1), objects=[post]), sv.Headlight()]
    camera = sv.Camera((0, -20, 5), (0, 0, 5), up=(0, 0, 1))
    scene = sv.stage(post, lights=lights, camera=camera, up="z")
    (spot, headlight), (turned, floor) = scene.lights, scene.objects
    assert np.ptp(posed(turned)[0], axis=0).tolist() == [1, 9, 2] and -0.1 < floor.transform[1, 3] < 0
    assert [*spot.position, *spot.direction, *headlight.direction] == [1, 30, -2, 0, -1, 0, 0, 0, -1]
    assert [*scene.camera.eye, *scene.camera.up] == [0, 5, 20, 0, 1, 0]
    assert spot.objects == [turned] and turned.mesh is post.mesh
    assert (post.transform == np.eye(4)).all() and lights[0].position[2] == 30 and camera.eye[1] == -20
    assert assert_framed(sv.stage(post, up="z")) > 0.7
    with pytest.raises(sv.InputError, match="up must be"):
        sv.stage(post, up="x")


@pytest.mark.parametrize("objects", [[], trimesh.Trimesh(), "knot.obj", None])
def test_nothing_to_stage(objects):
    with pytest.raises(sv.InputError):
        sv.stage(objects)


@pytest.mark.parametrize("strays", [0, 1])
def test_a_stray_vertex_does_not_hide_the_opening_of_a_shell(strays):
    ball = trimesh.creation.icosphere(3, 20)
    faces = ball.faces[ball.triangles_center[:, 1] > 2, ::-1]
    dome = sv.Object((np.vstack([ball.vertices, np.full((strays, 3), 1e5)]), faces))
    sv.stage([dome, sv.Object(trimesh.creation.box())], lights=[sv.DirectionalLight((0, -1, 0))])
    assert dome.casts


def test_only_metal_is_given_a_studio_to_mirror(renderer):
    def staged(**options):
        return sv.stage(sv.Object(trimesh.creation.icosphere(3), material=sv.Material((1, 1, 1), **options)))

    paint = sv.Texture(np.uint8([[(0, 50, 0)]]))
    assert (
        staged().environment.texture is staged(metallic_roughness_texture=paint).environment.texture is None
    )
    chrome = staged(metallic=1, roughness=0)
    chrome.lights, chrome.objects = [], chrome.objects[:1]
    picture = renderer.render(chrome)
    ball = picture[(picture != picture[0, 0]).any(axis=2)].min(axis=1)
    assert 0.03 < (ball > 240).mean() < 0.3  # the panels
    assert np.median(ball) < 150
    assert 0.2 < brightness(chrome.environment) < 0.7  # so that --ambient means much the same as elsewhere
