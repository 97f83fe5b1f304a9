"""Pictures and volumes where things touch, align and coincide.

`python -m tests.techniques.test_on_a_grid FIRST STOP` runs any range of seeds.
"""

import sys

import numpy as np
import pytest
from scipy import ndimage
from trimesh import util

import volumes as sv
from tests.support.grids import Grid
from tests.support.rays import stencil_counts

SIZE = 64, 48
TECHNIQUES = {
    "auto": sv.Stencil(),
    "zfail": sv.Stencil("zfail"),
    "reference": sv.ReferenceStencil(),
    "per-triangle": sv.PerTriangleVolumes(),
    "raytraced": sv.RayTraced(),
}


def wrong_pixels(got, truth):
    """How many lie in a wrong region that is wider than a pixel."""
    return ndimage.binary_opening(abs(got - truth) > 0.03, np.ones((2, 2))).sum()


def wrong_techniques(renderer, grid):
    scene, truths = grid.scene(), grid.pictures(SIZE)
    left = {name: renderer.render(scene, technique)[..., 0] / 255 for name, technique in TECHNIQUES.items()}
    while left and (truth := next(truths, None)) is not None:
        left = {name: got for name, got in left.items() if wrong_pixels(got, truth)}
    return list(left)


def volumes_are_right(grid):
    """They are counted from a point close to the light, at points that lie on nothing."""
    rng, source = np.random.default_rng(0), grid.source()
    points = rng.uniform((-4, -1, -4), 5, (60, 3))
    start = rng.uniform((-4, 20, -4), 25)
    if grid.light[3] and not grid.merged:  # each caster settles a tie by itself, so take them one at a time
        grid.boxes = grid.boxes[:1]
    meshes = grid.meshes()
    volume = sv.Caster(util.concatenate(meshes)).volume(source)
    counts = stencil_counts(volume.vertices[volume.faces], grid.in_world(points), (*grid.in_world(start), 1))
    for light in grid.lights(seen=False):
        blocked = grid.blocked(points, light)
        if blocked.all() or np.array_equal(counts > counts.min(), blocked):
            return True
    return False


def faults(renderer, seed):
    return wrong_techniques(renderer, Grid(seed)) + ["Caster.volume"] * (not volumes_are_right(Grid(seed)))


HARD_SEEDS = 212, 731, 762, 1929, 4418, 4879, 4984, 8591, 8680, 8953, 12311, 17561  # each once showed a fault


@pytest.mark.parametrize("seeds", [range(75), HARD_SEEDS])
def test_no_wrong_region_is_wider_than_a_pixel(seeds):
    with sv.Renderer(SIZE, headless=True) as renderer:
        assert {seed: found for seed in seeds if (found := faults(renderer, seed))} == {}


if __name__ == "__main__":
    seeds = range(int(sys.argv[1]), int(sys.argv[2]))
    with sv.Renderer(SIZE, headless=True) as renderer:
        wrong = [seed for seed in seeds if (found := faults(renderer, seed)) and not print(seed, *found)]
    print(f"{len(seeds) - len(wrong)} of {len(seeds)} scenes are right")
    sys.exit(bool(wrong))
