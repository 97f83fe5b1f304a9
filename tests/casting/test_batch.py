from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from trimesh import creation

import volumes as sv
from tests.support import rays
from tests.support.casters import MESHES, probes
from tests.support.puppets import dumbbell, swung
from tests.support.rays import blocked, stencil_counts
from tests.support.stages import placed

SUN, LAMP = sv.DirectionalLight((0.3, -1, 0.2)), sv.PointLight((0.5, 6, 1))


def crowd():
    puppets = dumbbell(
        creation.icosphere(1, 0.5), transform=[placed((0, 1, -2)), placed((1, 0, 2), (-1, 1, 1))]
    )
    puppets.joint_matrices = [swung(90), swung(180)]
    bowl = MESHES["moebius"]
    return sv.CasterBatch(
        [puppets, (bowl.vertices, bowl.faces), sv.Object(creation.box(), placed((0, 3, 0)))]
    )


def triangles_of(batch):
    parts = [batch.vertices(i)[:, thing.mesh.faces] for i, thing in enumerate(batch.objects)]
    return np.concatenate([part.reshape(-1, 3, 3) for part in parts], dtype=float)


def test_vertices_are_posed_and_placed():
    batch = crowd()
    vertices = batch.vertices(0)
    assert vertices.dtype == np.float32 and vertices.flags.c_contiguous
    centres = vertices.reshape(2, 2, -1, 3).mean(axis=2)  # of each instance's two balls
    assert np.allclose(centres, [[(-1, 1, -2), (0, 1, -3)], [(2, 0, 2), (2, 0, 2)]], atol=1e-6)
    batch.objects[2].transform = placed((1e7, 0, 0))
    assert np.array_equal(batch.vertices(2, origin=(1e7, 0, 0))[0], creation.box().vertices)


@pytest.mark.parametrize("light", [SUN, LAMP], ids=["sun", "lamp"])
def test_volumes_and_blocks_hold_what_rays_say_as_things_move(light):
    batch, rng, origin = crowd(), np.random.default_rng(0), np.array([1.0, 2, 3])
    for step in range(3):
        triangles = triangles_of(batch)
        points = probes(triangles, light.homogeneous, rng, 300)
        truth = rays.blocked(triangles, points, light.homogeneous)
        assert 50 < truth.sum() < 280 and np.array_equal(batch.blocks(light, points), truth)

        made = batch.volumes(light, origin=origin)
        assert made.triangles.dtype == np.float32 and made.triangles.flags.c_contiguous
        assert np.array_equal(made.triangles, np.concatenate([made.sides, made.near_caps, made.far_caps]))
        assert rays.is_closed(made.triangles)
        assert np.array_equal(rays.stencil_counts(made.triangles, points - origin, (3, 50, 7, 1)) > 0, truth)
        assert np.array_equal(batch.volumes(light, caps=False, origin=origin).triangles, made.sides)

        batch.objects[0].joint_matrices[0] = swung(40 * step)
        batch.objects.append(sv.Object(batch.objects[2].mesh, placed((step, 2, 1))))


def test_a_finite_volume_has_its_length():
    made = sv.CasterBatch(creation.box()).volumes(sv.DirectionalLight((0, -1, 0)), length=3)
    assert (
        (made.triangles[..., 3] == 1).all() and made.triangles[..., 1].min() == -3.5 and len(made.edges) == 4
    )


def test_a_lamp_on_a_solid_is_outside_it():
    made = sv.CasterBatch(creation.box()).volumes(sv.PointLight((0.1, 0.5 - 1e-9, 0.2)))
    counts = rays.stencil_counts(made.triangles, np.array([(0.3, 2, 0.1), (0.3, -2, 0.1)]), (3, 50, 7, 1))
    assert counts.tolist() == [0, 1]


def test_nothing_to_cast_and_bad_input():
    for batch in sv.CasterBatch([]), sv.CasterBatch([sv.Object(creation.box(), casts=False)]):
        assert batch.volumes(LAMP).triangles.shape == (0, 3, 4) and not batch.blocks(LAMP, (0, -1, 0))
    for mistake in (
        lambda: sv.CasterBatch("box.obj"),
        lambda: sv.CasterBatch([3]),
        lambda: crowd().volumes((0, 1, 0)),
        lambda: crowd().volumes(SUN, length=0),
        lambda: crowd().volumes(SUN, origin=(1, 2)),
        lambda: crowd().vertices(3),
    ):
        with pytest.raises(sv.InputError):
            mistake()


def test_batches_stages_and_outlines_take_the_same_collections():
    boxes = {x: creation.box(transform=placed((x, 0, 0))) for x in (0, 2)}
    assert len(sv.CasterBatch(boxes.values()).objects) == 2
    assert len(sv.stage(boxes.values(), floor=False).objects) == 2
    assert sv.outline(boxes.values()).area == sv.outline(iter(boxes.values())).area == 2
    for take in sv.CasterBatch, sv.stage, sv.outline:
        with pytest.raises(sv.InputError, match=r"not \{'a': 1\}$"):
            take({"a": 1})
    with pytest.raises(sv.InputError, match="give its objects"):
        sv.CasterBatch(sv.stage(boxes[0]))


def test_an_edited_mesh_that_passes_through_itself_keeps_all_its_shadow():
    mesh, lamp = MESHES["pulled-through"].copy(), sv.PointLight((1, 4, 2))
    batch, points = sv.CasterBatch([mesh]), np.random.default_rng(0).uniform(-1, 1, (600, 3)) * (0.6, 2, 0.6)
    for _ in range(2):
        counts = stencil_counts(batch.volumes(lamp).triangles, points, (1.00001, 4.00002, 2, 1))
        assert np.array_equal(counts > 0, blocked(mesh.triangles, points, lamp.homogeneous))
        mesh.vertices = 1.01 * mesh.vertices


def test_threads_may_share_a_batch():
    meshes, lamp = list(MESHES.values()), sv.PointLight((1, 4, 2))
    expected = sv.CasterBatch(meshes).volumes(lamp).triangles
    with ThreadPoolExecutor(4) as threads:
        for _ in range(10):
            for volumes in threads.map(sv.CasterBatch(meshes).volumes, [lamp] * 4):
                assert np.array_equal(volumes.triangles, expected)
