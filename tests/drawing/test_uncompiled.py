"""On a new install, small work runs as Python. It must give the very same answers as machine code."""

import numpy as np
import pytest
import shapely
from trimesh import creation

import volumes as sv
from tests.support.meshes import raw
from volumes import flat
from volumes.compiling.kernels import Kernel

# Parts that touch and pass through each other, and a face with no area.
MESH = creation.box() + creation.box().apply_translation((1, 0.5, 0)) + creation.icosphere(1, 0.7)
MESH += raw([(0, 0, 1), (1, 0, 1), (2, 0, 1)], [(0, 1, 2)])
GRID = np.indices((9, 9, 3)).reshape(3, -1).T / 2 - 1


def drawings():
    camera, lamp = sv.Camera((2, 1, 3), (0, 0, 0)), sv.PointLight((1.5, 0.5, 0))
    shapes = [*sv.silhouette_lines(MESH, crease=30), *sv.silhouette_lines(MESH, camera=camera)]
    shapes += [sv.shadow_on_plane(MESH, lamp, origin=(0, -1, 0), within=shapely.box(-3, -3, 3, 3))]
    return [*shapely.to_wkb(shapes), *sv.Outliner(MESH).areas([(0, 0, 1), (1, 2, 3)])]


def point_queries():
    lights = sv.PointLight((1.5, 0.5, 0)), sv.DirectionalLight((1, -1, 0))
    return [sv.Caster(MESH).blocks(light, GRID.astype(np.float32)).tolist() for light in lights]


def top_down():
    blocks = [flat.Block.box((x, 1), (1, 1), 1 + x, base=x / 2) for x in range(3)]
    lamps = [flat.Lamp((0.5, 0.5), 3), flat.Lamp((2, 2), 2, height=2)]
    scape = flat.Shadowscape(blocks, (1, 0), lamps=lamps)
    return [scape.region.wkb, scape.contains(GRID[:, :2], height=GRID[:, 2] + 1).tolist()]


@pytest.mark.parametrize("work", [drawings, point_queries, top_down])
def test_python_and_machine_code_agree_to_the_bit(work, monkeypatch):
    compiled = work()
    monkeypatch.setattr(Kernel, "__call__", Kernel.in_python)
    assert work() == compiled
