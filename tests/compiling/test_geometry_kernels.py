"""Preparing a mesh, and soft shadows, give the very same numbers in Python as in machine code."""

import numpy as np
import pytest
from trimesh import creation

import volumes as sv
from tests.support.brute_force import Thicket
from tests.support.meshes import awkward_meshes, raw
from tests.support.soft import CAMERA, Traced, hard_case, soft_shadow
from volumes.casting.silhouettes.plane_tree import build_plane_tree
from volumes.casting.soft.emitter import emitter_of
from volumes.casting.soft.occluders import Part, gather_occluders
from volumes.casting.solids import find_solids
from volumes.compiling.kernels import Kernel
from volumes.geometry.mesh.normals import smooth_below
from volumes.geometry.mesh.topology import Topology
from volumes.geometry.rays import TriangleTree

MESHES = awkward_meshes(np.random.default_rng(3))
BALL = creation.icosphere(2)
# One vertex is pushed out through the far side.
MESHES["pierced"] = raw(np.vstack([-1.5 * BALL.vertices[:1] + 0.05, BALL.vertices[1:]]), BALL.faces)


def assert_same_uncompiled(work, monkeypatch):
    compiled = work()
    monkeypatch.setattr(Kernel, "__call__", Kernel.in_python)
    for in_python, in_machine_code in zip(work(), compiled, strict=True):
        np.testing.assert_array_equal(in_python, in_machine_code, strict=True)
    return compiled


@pytest.mark.parametrize("name", MESHES)
def test_preparing_a_mesh(name, monkeypatch):
    vertices, faces = np.array(MESHES[name].vertices), np.array(MESHES[name].faces)
    rays = np.random.default_rng(0).uniform(-1, 1, (2, 20, 3))

    def prepare():
        topology = Topology(vertices, faces)
        points = vertices[topology.originals]
        bounds = np.array([points.min(axis=0), points.max(axis=0)])
        return [
            *find_solids(points, topology, bounds),
            *topology.mesh,
            *build_plane_tree(points, topology, bounds),
            smooth_below(None, points, topology.faces).normals(points),
            *TriangleTree(vertices[faces]).hits(*rays),
        ]

    solids, *_ = assert_same_uncompiled(prepare, monkeypatch)
    assert solids.all() if name == "torus" else name != "pierced" or not solids.any()


@pytest.mark.parametrize("name", ["setting sun", "wall through a panel", "ball in a wall"])
def test_a_soft_shadow_with_glass(name, monkeypatch):
    meshes, light = hard_case(name)
    seen, tints = Traced(meshes, CAMERA, (24, 16)), [(0.9, 0.3, 0.0), *[(0.0, 0.0, 0.0)] * 5]

    def shade():
        topologies = [Topology(mesh.vertices, mesh.faces) for mesh in meshes]
        points = [mesh.vertices[None, own.originals] for mesh, own in zip(meshes, topologies, strict=True)]
        occluders = gather_occluders(map(Part, topologies, points, tints))
        return [soft_shadow(occluders, emitter_of(light), seen.points, seen.normals, 16)]

    (shares,) = assert_same_uncompiled(shade, monkeypatch)
    assert ((shares > 0) & (shares < 1)).any()


def test_a_soft_picture(monkeypatch):
    meshes, _ = hard_case("boxes on a grid")
    scene = sv.Scene(list(map(sv.Object, meshes)), [sv.PointLight((1, 4, 2), source_radius=0.5)], CAMERA)

    def look():
        with sv.Renderer((32, 24), headless=True) as renderer:
            return [renderer.visibility(scene, sv.SoftVolumes(samples=16))]

    assert_same_uncompiled(look, monkeypatch)


@pytest.mark.parametrize(
    ("light", "technique"),
    [
        ("lamp among them", sv.Stencil()),
        ("sun", sv.PerTriangleVolumes()),
        ("lamp", sv.RayTraced()),
        ("ball", sv.SoftVolumes(samples=8, stride=2)),
    ],
)
def test_leaves_and_glass(light, technique, monkeypatch):
    scene = Thicket(3, [light]).scene
    with sv.Renderer((32, 24), headless=True, disable="reuse") as renderer:
        compiled = renderer.render(scene, technique).astype(int)
        monkeypatch.setattr(Kernel, "__call__", Kernel.in_python)
        assert abs(renderer.render(scene, technique) - compiled).max() <= 1
