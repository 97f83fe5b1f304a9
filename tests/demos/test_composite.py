import runpy
from pathlib import Path

import numpy as np
from PIL import Image
from scipy import ndimage

from tests.support.soft import Traced
from tests.support.stages import world_meshes
from volumes.scene.materials import to_srgb


def test_the_photograph_is_darkened_as_rays_say(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    demo = runpy.run_path(Path(__file__).parents[2] / "demos/composite.py")
    (table, ring, marble), sun = world_meshes(demo["scene"]), demo["window"]
    solid, no_glass = (
        Traced(m, demo["camera"], demo["size"]) for m in ([table, ring, marble], [table, ring])
    )
    bare = ndimage.binary_erosion(abs(solid.points[..., 1]) < 1e-6)[::4, ::4]
    for traced in solid, no_glass:
        traced.points, traced.normals = traced.points[::4, ::4], traced.normals[::4, ::4]
    arrives, past_ring = solid.share(sun, 12), no_glass.share(sun, 12)

    photograph = np.array(demo["photograph"](), float)[::4, ::4]
    got = np.array(Image.open("composite.png"), float)[::4, ::4]
    direct = sun.homogeneous[1]
    wanted = photograph * to_srgb((0.3 + direct * past_ring) / (0.3 + direct))[..., None]
    plain = bare & (arrives == past_ring)
    assert (past_ring[plain] < 0.5).sum() > 100 and abs(got - wanted)[plain].max() < 8
    red, _, blue = (got / photograph)[bare & (past_ring == 1) & (arrives == 0)].T
    assert len(red) > 20 and red.max() < 0.9 and (blue > red + 0.05).all()
