"""Seeded scenes with nothing arranged: cameras and lamps land inside meshes and under floors."""

import numpy as np
import pytest

import volumes as sv
from tests.support import oracle
from tests.support.stages import random_scene

# Huge floors, lamps in a floor's plane, and a caster with no silhouette beside one that is off screen.
HARD_SEEDS = 42, 71, 128, 194, 254, 322, 328, 1092


@pytest.mark.parametrize("seed", [*range(20), *HARD_SEEDS])
def test_agrees_with_ray_tracing(renderer, smaller, seed):
    renderer = renderer if seed in HARD_SEEDS else smaller
    scene = random_scene(np.random.default_rng(seed))
    truth = renderer.visibility(scene, sv.RayTraced())[0]
    for method in ("auto", "zfail"):
        oracle.assert_exact(renderer.visibility(scene, sv.Stencil(method))[0], truth, method)
