import numpy as np
import pytest
from trimesh import creation

import volumes as sv
from tests.support.casters import MESHES, lights, probes
from tests.support.meshes import raw
from tests.support.rays import blocked, hits, is_closed, stencil_counts

LAMP, NOON = sv.PointLight((3, 4, 5)), sv.DirectionalLight((0, 0, -1))


def holds(volume, points, light):
    """Counted from the light, which no volume holds."""
    return stencil_counts(
        volume.vertices[volume.faces], points, np.add(light.homogeneous, (1e-5, 2e-5, -1e-5, 0))
    )


@pytest.mark.parametrize("name", MESHES)
def test_a_volume_is_closed_and_holds_just_the_blocked_points(name):
    mesh, rng = MESHES[name], np.random.default_rng(5)
    caster = sv.Caster(mesh)
    for light in lights(rng):
        volume, points = caster.volume(light), probes(mesh.triangles, light.homogeneous, rng)
        counts = holds(volume, points, light)
        assert is_closed(volume.vertices[volume.faces])
        assert counts.min() >= 0
        assert np.array_equal(counts > 0, blocked(mesh.triangles, points, light.homogeneous))


@pytest.mark.parametrize("name", MESHES)
def test_a_finite_volume_reaches_its_length_from_the_last_blocker(name):
    mesh, rng = MESHES[name], np.random.default_rng(6)
    light = sv.DirectionalLight(rng.normal(size=3))
    volume, points = sv.Caster(mesh).volume(light, 0.8), probes(mesh.triangles, light.homogeneous, rng, 200)
    reached = hits(mesh.triangles, points, light.homogeneous).min(axis=1) < 0.8
    counts = holds(volume, points, light)
    assert is_closed(volume.vertices[volume.faces])
    assert (counts[reached] > 0).all()
    # What it holds beyond that lies within the caster, with more of the mesh still ahead.
    assert blocked(mesh.triangles, points[(counts != 0) & ~reached], -light.homogeneous).all()


@pytest.mark.parametrize("options", [{}, {"length": 2}, {"length": 2, "spike": True}])
def test_tuned_equals_the_definition(options):
    for mesh in MESHES["torus"], MESHES["bowl"], MESHES["overlapping"]:
        tuned, plain = (sv.Caster(mesh, tuned=tuned).volume(LAMP, **options) for tuned in (True, False))
        assert np.array_equal(tuned.vertices, plain.vertices) and np.array_equal(tuned.faces, plain.faces)


@pytest.mark.parametrize("spike", [False, True])
def test_a_clean_mesh_gives_one_watertight_shell(spike):
    rng = np.random.default_rng(7)
    rough = creation.icosphere(3)
    rough.vertices *= rng.uniform(0.9, 1.1, (len(rough.vertices), 1))
    assert np.bincount(sv.Caster(rough).silhouette(LAMP).edges[:, 0]).max() > 1  # loops touch
    for mesh in rough, MESHES["torus"], MESHES["inside-out"], MESHES["doubled"]:
        shell = sv.Caster(mesh).volume(LAMP, 4, spike).to_trimesh()
        assert shell.is_volume
        assert spike or shell.body_count == 1


def test_a_lamp_in_the_hole_of_a_torus_is_outside_it():
    assert sv.Caster(MESHES["torus"]).volume(sv.PointLight((0.1, 0, 0.05)), 2).to_trimesh().is_volume


def test_shapes_have_their_known_size():
    box = sv.Caster(creation.box())
    assert box.volume(NOON, 3).to_trimesh().volume == pytest.approx(1 + 3)
    spike = box.volume(NOON, 3.5, spike=True).to_trimesh()
    assert spike.volume == pytest.approx(1 + 3 / 3)
    assert spike.vertices[spike.vertices[:, 2].argmin()] == pytest.approx([0, 0, -3.5])
    assert box.volume(NOON, spike=True).to_trimesh().bounds[0, 2] == pytest.approx(-3)
    assert box.volume(NOON, 0.1, spike=True).to_trimesh().volume == pytest.approx(1)

    far = box.volume(sv.PointLight((0, 0, 9)), 2)
    ends = np.linalg.norm(far.vertices[far.far_cap, :3] - (0, 0, 9), axis=2)
    assert np.unique(ends.round(9)) == pytest.approx(2 + np.hypot([8.5, 9.5], 0.5**0.5))

    endless = box.volume(NOON)
    assert (len(endless.near_cap), len(endless.sides), len(endless.far_cap)) == (2, 4, 0)


@pytest.mark.parametrize("name", ["torus", "bowl", "leaves", "overlapping", "crumpled"])
@pytest.mark.parametrize("length", [0.2, 3])
def test_a_spike_shades_its_own_caster_truly(name, length):
    mesh, rng = MESHES[name], np.random.default_rng(8)
    for light in lights(rng)[:2]:
        source, volume = light.homogeneous, sv.Caster(mesh).volume(light, length, spike=True)
        points = rng.permutation(mesh.triangles_center)[:150]
        points += 1e-4 * (source[:3] - source[3] * points)
        assert is_closed(volume.vertices[volume.faces])
        assert np.array_equal(holds(volume, points, light) != 0, blocked(mesh.triangles, points, source))


def test_a_spikes_shadow_shrinks_as_its_caster_rises():
    ball, floor = creation.icosphere(2), np.c_[np.linspace(0, 1, 100), np.full(100, 0.003), np.zeros(100)]
    spikes = [
        sv.Caster(np.add(ball.vertices, (0, 0, z)), ball.faces).volume(NOON, 5, True) for z in (2, 3, 4, 5.1)
    ]
    assert [holds(spike, floor, NOON).mean() for spike in spikes] == pytest.approx(
        [0.75, 0.5, 0.25, 0], abs=0.02
    )


def test_a_caster_round_the_lamp_does_not_taper():
    caster, lamp = sv.Caster(MESHES["torus"]), sv.PointLight((0.2, 0.1, 0))
    assert np.array_equal(caster.volume(lamp, 2, spike=True).vertices, caster.volume(lamp, 2).vertices)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize(
    "place", [(0.1, 0.2, 0.5), (0.1, 0.5, 0.5), (0.5, 0.5, 0.5)], ids=["face", "edge", "corner"]
)
def test_a_lamp_on_a_solid_is_just_outside_it(place, dtype):
    for seed in range(10):
        turn = np.linalg.qr(np.random.default_rng(seed).normal(size=(3, 3)))[0]
        caster = sv.Caster((creation.box().vertices @ turn + 3).astype(dtype), creation.box().faces)
        lamp = sv.PointLight(np.array(place) @ turn + 3)
        eye, *points = np.array([(2, 3, 4), (0.1, 0.1, 3), (0.1, 0.1, 0), (0.1, 0.1, -1)]) @ turn + 3
        volume = caster.volume(lamp)
        assert stencil_counts(volume.vertices[volume.faces], np.array(points), (*eye, 1)).tolist() == [
            0,
            1,
            1,
        ]
        assert len(caster.silhouette(lamp).edges) >= 4


def test_a_lamp_on_the_wall_of_a_hollow_lights_the_hollow():
    outer, inner = creation.box((4, 4, 4)), creation.box((2, 2, 2))
    hollow = raw(
        np.vstack([outer.vertices, inner.vertices]), np.vstack([outer.faces, inner.faces[:, ::-1] + 8])
    )
    volume = sv.Caster(hollow).volume(sv.PointLight((0.1, 1, 0.3)))
    near_lamp, points = (0.13, 0.9, 0.32, 1), np.array([(0.2, -0.5, 0.1), (0.2, 1.5, 0.1)])
    assert stencil_counts(volume.vertices[volume.faces], points, near_lamp).tolist() == [0, 1]


def test_a_mesh_with_no_area_casts_nothing():
    caster = sv.Caster(np.eye(3), [(0, 0, 1)])
    assert caster.silhouette(LAMP).edges.shape == (0, 2)
    assert caster.volume(LAMP, 1, spike=True).to_trimesh().is_empty


@pytest.mark.parametrize("length", [0, -1, np.nan, np.inf, "far"])
def test_a_bad_length_is_refused(length):
    with pytest.raises(sv.InputError, match="length"):
        sv.Caster(creation.box()).volume(LAMP, length)


def test_an_infinite_volume_has_no_trimesh():
    with pytest.raises(sv.InputError, match="length"):
        sv.Caster(creation.box()).volume(LAMP).to_trimesh()


def test_a_lamp_on_welded_voxels_is_just_outside_them():
    voxels = (
        creation.box()
        + creation.box().apply_translation((1, 0, 0))
        + creation.box().apply_translation((0, 0, 1))
    )
    for place in (0.5, 0.5, 0), (0.2, 0.5, 0.1), (0.5, 0.5, 0.5):
        points = [(0.1, 0.5, 0.2), (1.2, 0.5, 0.1), (0.3, 2, 0.1), (0.3, 0.2, 0.1), (0.8, 0.2, 0.1)]
        assert sv.Caster(voxels).blocks(sv.PointLight(place), points).tolist() == [False] * 3 + [True] * 2
