"""Cut-outs, glass, antialiasing, instances and skins together, judged from `render` by brute force.

`python -m tests.techniques.test_leaves_and_glass_at_random FIRST STOP` runs any range of seeds.
"""

import sys

import numpy as np
import pytest
from scipy import ndimage

import volumes as sv
from tests.support.brute_force import HARD_LIGHTS, SOFT_LIGHTS, Thicket

HARD = {"stencil": sv.Stencil(), "per-triangle": sv.PerTriangleVolumes(), "raytraced": sv.RayTraced()}
SOFT = {"soft": sv.SoftVolumes(), "raytraced": sv.RayTraced(128)}


def wrong_pixels(thicket, techniques, size, samples, tolerance, **options):
    """For each technique that has any: how many lie in a wrong region that is wider than a pixel."""
    truth = thicket.picture(size, samples)
    assert np.isnan(truth).mean() < 0.25
    with sv.Renderer(size, samples=samples, headless=True, **options) as renderer:
        errors = {
            name: abs(renderer.render(thicket.scene, each) / 255 - truth) for name, each in techniques.items()
        }
    wide = {
        name: ndimage.binary_opening(e.max(axis=2) > tolerance, np.ones((2, 2))) for name, e in errors.items()
    }
    return {name: int(wrong.sum()) for name, wrong in wide.items() if wrong.any()}


def hard_faults(seed):
    lights = [HARD_LIGHTS[(seed + 3 * number) % len(HARD_LIGHTS)] for number in range(1 + seed % 3 // 2)]
    return wrong_pixels(Thicket(seed, lights), HARD, (120, 90), 4 if seed % 2 else 1, 0.03)


def soft_faults(seed):
    return wrong_pixels(
        Thicket(seed, [SOFT_LIGHTS[seed % 3]]), SOFT, (48, 36), 4 if seed % 4 == 3 else 1, 0.05
    )


@pytest.mark.parametrize("seed", range(len(HARD_LIGHTS)))
def test_hard_shadows(seed):
    assert hard_faults(seed) == {}


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_soft_shadows(seed):
    assert soft_faults(seed) == {}


@pytest.mark.parametrize("seed", range(len(HARD_LIGHTS)))
def test_the_definition_of_per_triangle_volumes(seed):
    thicket, technique = Thicket(seed, [HARD_LIGHTS[seed]]), {"definition": sv.PerTriangleVolumes()}
    assert wrong_pixels(thicket, technique, (64, 48), 1, 0.03, disable="tuned") == {}


@pytest.mark.parametrize("seed", range(8))
def test_points_are_blocked_where_one_texel_stops_all_light(seed):
    thicket = Thicket(seed, ["lamp among them"])
    lamp, points = thicket.scene.lights[0], np.random.default_rng(seed).uniform((-3, 0.1, -3), 3, (3000, 3))
    faces, stopped = thicket.faces, np.zeros(len(points), bool)
    for face in faces:
        thicket.faces = [face]
        stopped |= ~(thicket.through(points, lamp.position - points, np.ones(len(points))) > 1e-12).any(
            axis=1
        )
    assert stopped.any() and (thicket.scene.blocks(lamp, points) == stopped).all()


if __name__ == "__main__":
    seeds = range(int(sys.argv[1]), int(sys.argv[2]))
    found = ((seed, hard_faults(seed) | (soft_faults(seed) if seed % 5 == 0 else {})) for seed in seeds)
    wrong = [seed for seed, faults in found if faults and not print(seed, faults, flush=True)]
    print(f"{len(seeds) - len(wrong)} of {len(seeds)} scenes are right")
    sys.exit(bool(wrong))
