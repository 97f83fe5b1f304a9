"""Many different meshes and many lights, through one table."""

import numpy as np
import pytest
from trimesh import creation

import volumes as sv
from tests.support import oracle
from tests.support.driver import rounding
from tests.support.meshes import raw
from tests.support.stages import SIZE, floor, placed, world_meshes
from volumes.gl.api import GL

CAMERA = sv.Camera((0, 7, 8), (0, 0, 0.5))
ROCK = creation.icosphere(1, 0.3)
PLACES = [(x, 0.5, z) for x in range(-4, 5, 2) for z in range(-4, 5, 2)]


def rocks(*, deforming=False):
    """Each has its own mesh and colour. Some are mirrored, open or inside out."""
    rng, things = np.random.default_rng(0), []
    for index, place in enumerate(PLACES):
        faces = (ROCK.faces, ROCK.faces[:, ::-1], ROCK.faces[index:])[index % 3]
        mesh = raw(ROCK.vertices * rng.uniform(0.8, 1.4, (len(ROCK.vertices), 1)), faces)
        rig = sv.Rig(morphs=[mesh.vertices * (0.5, 0, 0)]) if deforming and index % 2 else None
        material = sv.Material(tuple(rng.random(3)), emissive=(0.1 * (index % 2), 0, 0))
        things.append(
            sv.Object(mesh, placed(place, (1 - 2 * (index % 4 == 0), 1, 1)), material=material, rig=rig)
        )
    return sv.Scene([*things, sv.Object(floor())], [sv.PointLight((3, 6, 0))], CAMERA)


def draw_calls(renderer, scene, technique, monkeypatch):
    calls = []
    renderer.draw(scene, technique)
    with monkeypatch.context() as patch:
        for name in "glDrawArrays", "glDrawElementsInstanced", "glMultiDrawElements":
            real = getattr(GL, name)
            patch.setattr(GL, name, lambda *given, real=real: calls.append(real(*given)))
        scene.lights = [sv.PointLight((3, 6, 0.1))]
        renderer.draw(scene, technique)
    return len(calls)


@pytest.mark.parametrize("technique", [sv.Stencil(), sv.ShadowMap(size=64)], ids=["stencil", "map"])
def test_draw_calls_do_not_grow_with_the_number_of_meshes(renderer, technique, monkeypatch):
    few, many = rocks(deforming=True), rocks(deforming=True)
    many.objects += [thing for _ in range(5) for thing in rocks(deforming=True).objects[:-1]]
    assert (
        draw_calls(renderer, many, technique, monkeypatch)
        <= draw_calls(renderer, few, technique, monkeypatch) + 2
    )


def test_shadows_follow_meshes_that_move_deform_come_and_go(renderer):
    scene = rocks(deforming=True)
    for step in range(4):
        scene.objects[step].transform[1, 3] += 0.4
        scene.objects[10 + step].mesh.vertices[:, 1] *= 2
        scene.objects[5].morph_weights = [step]
        scene.objects.append(sv.Object(creation.box((0.4, 1, 0.4)), placed((step - 1, 1, 1))))
        del scene.objects[20]
        meshes = world_meshes(scene)
        meshes[5].vertices[:, 0] += scene.objects[5].rig.morphs[0][:, 0] * step
        truth = oracle.truth_for(meshes, scene.lights[0], CAMERA, SIZE)
        oracle.assert_exact(renderer.visibility(scene, sv.Stencil())[0], truth, step)


def test_each_keeps_its_own_material(renderer):
    scene = rocks(deforming=True)
    with sv.Renderer(SIZE, headless=True, disable="instancing") as one_by_one:
        for _ in range(2):
            assert abs(renderer.render(scene).astype(int) - one_by_one.render(scene)).max() <= 1
            scene.objects[7].material.color = 1, 0, 1


def test_one_moving_caster_does_not_rebuild_the_still_ones(renderer):
    scene, uploaded = rocks(), []
    for _ in range(3):
        renderer.draw(scene)
        uploaded.append(renderer.stats.uploaded_bytes)
        scene.objects[0].transform[1, 3] += 0.1
    assert uploaded[2] < uploaded[1] / 8


LIGHTS = {
    "radius": sv.PointLight((1, 1.5, 1), radius=2.5),
    "cone": sv.SpotLight((-3, 3, 0), (1, -2, 0.5), 25),
    "both": sv.SpotLight((-3, 1, -1), (1, -0.3, 0), 60, radius=3, ambient=0.2),
    "projector": sv.Projector((3, 3, 0), (-1, -2, 0), sv.Texture(np.full((2, 4), 255, np.uint8)), fov=25),
    "around the camera": sv.PointLight((0, 4, 4.5), radius=5.5),
}


@pytest.mark.parametrize(("name", "samples"), [*((name, 1) for name in LIGHTS), ("radius", 4), ("cone", 4)])
def test_culling_by_radius_and_cone_saves_work_and_changes_nothing(name, samples):
    scene, drawn = rocks(), []
    scene.lights = [LIGHTS[name], LIGHTS[name]]  # the first light is shaded in another way
    for disable in (), ("cull", "scissor", "clamp"):
        with sv.Renderer((160, 120), samples=samples, headless=True, disable=disable) as renderer:
            drawn.append((renderer.render(scene).astype(int), renderer.stats))
            unshadowed = renderer.render(scene, sv.NoShadows())
    (culled, less), (whole, more) = drawn
    changed, shadowed = (
        (abs(culled - whole).max(axis=2) > 2).mean(),
        (abs(whole - unshadowed).max(axis=2) > 8).mean(),
    )
    assert changed < 5e-4 * rounding() and shadowed > max(changed, 5e-4)
    assert less.shadow_triangles < more.shadow_triangles / 1.5 and less.triangles < more.triangles


def test_visibility_is_measured_beyond_the_radius(renderer):
    scene = rocks()
    everywhere = renderer.visibility(scene)
    scene.lights[0].radius = 1
    np.testing.assert_array_equal(renderer.visibility(scene), everywhere)


@pytest.mark.parametrize("technique", ["stencil", "reference", "map", "blob", "raytraced"])
@pytest.mark.parametrize(
    "light", [sv.PointLight((3, 6, 0)), sv.DirectionalLight((1, -2, 0))], ids=["lamp", "sun"]
)
@pytest.mark.parametrize("alone", [False, True])
@pytest.mark.filterwarnings("error")
def test_an_object_scaled_to_nothing_is_not_there(renderer, technique, light, alone):
    others = [] if alone else [sv.Object(floor(), casts=False)]
    scenes = (
        sv.Scene([*things, *others], [light], CAMERA) for things in ([sv.Object(ROCK, placed(scale=0))], [])
    )
    np.testing.assert_array_equal(*(renderer.render(scene, technique) for scene in scenes))


@pytest.mark.parametrize("mirror", [1, -1])
def test_a_single_sided_sheet_is_unseen_from_behind_but_still_casts(renderer, mirror):
    sheet = raw(floor(1).vertices, floor(1).faces[:, ::-1])
    things = [sv.Object(sheet, placed((0, 2, 0), (mirror, 1, 1))), sv.Object(floor())]
    scene = sv.Scene(things, [sv.PointLight((1, 6, 0))], CAMERA)
    things[0].visible = False
    truth = renderer.visibility(scene, sv.RayTraced())[0]
    things[0].visible, things[0].material = True, sv.Material(double_sided=False)
    for technique in "zpass", "zfail", "reference", "raytraced":
        oracle.assert_exact(renderer.visibility(scene, technique)[0], truth, technique)
