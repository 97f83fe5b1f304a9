"""A scene that is changed between frames looks like a twin that was never drawn in its old state."""

from itertools import product

import numpy as np
import pytest
from trimesh import creation

import volumes as sv
from tests.support.stages import floor, placed
from volumes.geometry.mesh.topology import Topology

TECHNIQUES = sv.Stencil(), sv.ShadowMap(size=128), sv.Blob(), sv.RayTraced()
CHECKS = sv.Texture(np.uint8([[(255, 0), (255, 255)], [(255, 255), (255, 0)]]), smooth=False)
WHITE = sv.Texture(np.full((1, 1), 255, np.uint8))


def leafy_scene():
    """A ball over a tilted leaf, which the window of the second light cuts through."""
    card = floor(1)
    card.vertices[:, 1] = card.vertices[:, 0] / 2
    card.vertex_attributes["uv0"] = card.vertices[:, ::2] / 2 + 0.5
    card.vertex_attributes["uv1"] = card.vertices[:, ::2] * 2
    leaf = sv.Object(card, placed((0, 1, 0)), material=sv.Material(textures=[CHECKS], alpha_cutoff=0.5))
    ball = sv.Object(creation.icosphere(1, 0.3), placed((0, 2.2, 0)))
    slide = sv.ParallelProjector((0, 1.2, 0), (0, -1, 0), WHITE, window=(-2, -2, 2, 2), intensity=0.4)
    lights = [sv.PointLight((1, 6, 1), intensity=0.4), slide]
    return sv.Scene([leaf, ball, sv.Object(floor(4))], lights, sv.Camera((1, 3, 5), (0, 0.5, 0)))


def setting(find, name, value):
    return lambda scene: setattr(find(scene), name, value)


def leaf_material(scene):
    return scene.objects[0].material


def leaf_stage(scene):
    return leaf_material(scene).textures[0]


def replace_coordinates_twice(scene):
    attributes = scene.objects[0].mesh.vertex_attributes
    for _ in range(2):
        attributes["uv0"] = np.add(attributes["uv0"], (0.125, 0))


CHANGES = {
    "no cutoff": setting(leaf_material, "alpha_cutoff", None),
    "another material": setting(lambda scene: scene.objects[0], "material", sv.Material()),
    "other coordinates": setting(leaf_stage, "coordinates", 1),
    "alpha mode": setting(leaf_stage, "alpha_mode", "off"),
    "a mirror": setting(leaf_stage, "texture", sv.GeneratedCubeMap(size=8)),
    "new coordinates": replace_coordinates_twice,
    "stand-in": setting(lambda scene: scene.objects[1], "stand_in", "boxes"),
    "unseen": setting(lambda scene: scene.objects[1], "visible", False),
    "no receiver": setting(lambda scene: scene.objects[2], "receives", False),
    "local light": lambda scene: setattr(scene.lights[0], "objects", scene.objects[1:]),
    "lights swapped": lambda scene: scene.lights.reverse(),
}


@pytest.fixture(scope="module")
def pictures():
    with sv.Renderer((96, 72), headless=True) as renderer:
        yield lambda scene: np.array([renderer.render(scene, technique) for technique in TECHNIQUES])


@pytest.mark.parametrize("change", CHANGES)
def test_nothing_stale_is_drawn(pictures, change):
    scene, twin = leafy_scene(), leafy_scene()
    before = pictures(scene)
    CHANGES[change](scene)
    CHANGES[change](twin)
    after = pictures(scene)
    assert (after != before).any() or change == "lights swapped"  # which changes only how the sum is rounded
    assert (after == pictures(twin)).all()


def sheet(size=12):
    u, v = np.meshgrid(*[np.linspace(-1, 1, size)] * 2)
    index = np.arange(u.size).reshape(u.shape)
    quads = np.stack([index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]], -1).reshape(-1, 4)
    return np.stack([u, 0 * u, v], -1).reshape(-1, 3), quads


def soup(mesh):
    return mesh.triangles.reshape(-1, 3), np.arange(3 * len(mesh.faces)).reshape(-1, 3)


BALL = creation.icosphere(2, 0.8)
EDITS = {
    "waves": (sheet(), lambda p: p + 0.1 * np.sin(3 * p[:, [1, 0, 1]])),
    "a large sheet": (sheet(70), lambda p: 1.5 * p + 0.1 * np.sin(3 * p[:, [1, 0, 1]])),
    "a new crease": (sheet(13), lambda p: p + abs(p[:, :1]) * (0, 1, 0)),
    "a seam opens": (soup(BALL), lambda p: p + np.repeat(BALL.face_normals, 3, axis=0) / 3),
    "a seam closes": (
        (soup(BALL)[0] + np.repeat(BALL.face_normals, 3, axis=0) / 3, soup(BALL)[1]),
        lambda p: soup(BALL)[0],
    ),
    "inside out": ((BALL.vertices, BALL.faces), lambda p: p * (-1.2, 1, 1)),
    "through itself": ((BALL.vertices, BALL.faces), lambda p: p * np.where(p[:, 1:2] > 0.6, (1, -1.3, 1), 1)),
}


@pytest.mark.parametrize(
    ("edit", "variant"),
    [
        *product(EDITS, ["double-sided", "one-sided"]),
        *product(["waves", "a seam closes"], ["given normals", "edited normals"]),
    ],
)
def test_new_vertices_look_like_a_new_mesh(pictures, edit, variant):
    (vertices, faces), move = EDITS[edit]
    normals = vertices + np.array([0, 0.5, 0])

    def scene_with(points):
        material = sv.Material(double_sided=variant != "one-sided")
        thing = sv.Object((points, faces), placed((0, 1.3, 0)), material=material)
        if "normals" in variant:
            thing.mesh.vertex_attributes["normal"] = normals
        return sv.Scene(
            [thing, sv.Object(floor(4))], [sv.PointLight((1, 6, 1))], sv.Camera((1, 3, 5), (0, 0.5, 0))
        )

    scene = scene_with(vertices)
    before = pictures(scene)
    scene.objects[0].mesh.vertices = 0.9 * vertices
    assert np.array_equal(pictures(scene), pictures(scene_with(0.9 * vertices)))
    scene.objects[0].mesh.vertices = move(vertices)
    normals[:, 0] += variant == "edited normals"
    after, fresh = pictures(scene), pictures(scene_with(move(vertices)))
    assert (before != fresh).any()
    assert abs(after.astype(int) - fresh).max() <= 3  # a mesh that keeps deforming keeps its normals' weights


def test_a_pose_is_not_prepared_again_until_it_has_come_to_rest(monkeypatch):
    prepared, prepare = [], Topology.__init__
    monkeypatch.setattr(Topology, "__init__", lambda *given: prepared.append(prepare(*given)))
    water = sv.Object(sheet())
    scene = sv.Scene([water], [sv.PointLight((1, 6, 1))], sv.Camera((1, 3, 5), (0, 0, 0)))
    with sv.Renderer((16, 16), headless=True) as renderer:
        for step in range(40):
            water.mesh.vertices = water.mesh.vertices + np.array([0, step / 100, 0])
            renderer.draw(scene)
        assert len(prepared) == 1
        for _ in range(80):
            renderer.draw(scene)
    assert len(prepared) == 2
