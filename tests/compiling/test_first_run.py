"""On a new install, small scenes wait for no compiler, and give the very results of the machine code."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
from trimesh import creation

import volumes as sv


def results():
    ring, lamp = creation.torus(1, 0.3), sv.PointLight((2, 4, 3))
    caster, batch = sv.Caster(ring), sv.CasterBatch([ring])
    yield caster.silhouette(lamp).edges
    yield caster.volume(lamp, spike=True).vertices
    yield batch.volumes(lamp).triangles
    yield batch.blocks(lamp, ring.vertices[::20] - (0, 1, 0))
    with sv.Renderer((96, 72), headless=True) as renderer:
        for name in "jump", "lights", "broken-meshes", "glass":
            yield renderer.render(sv.load_scene(name), time=0.4)
        yield renderer.render(sv.load_scene("jump"), sv.Stencil(spike=True), time=0.4)


def test_the_first_results_are_those_of_later_runs(tmp_path):
    program = f"""if True:
        import numpy, {__name__} as test, volumes.compiling.kernels as kernels
        kernels.WORTH_COMPILING = numpy.inf  # or a slow machine would get machine code part way
        numpy.savez({str(tmp_path / "first")!r}, *test.results())
    """
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    root = Path(__file__).parents[2]
    done = subprocess.run(
        [sys.executable, "-c", program], env=environment, cwd=root, capture_output=True, text=True
    )
    assert done.returncode == 0 and "compiling" not in done.stderr, done.stderr
    with np.load(tmp_path / "first.npz") as first:
        for uncompiled, compiled in zip(first.values(), results(), strict=True):
            np.testing.assert_array_equal(uncompiled, compiled, strict=True)
