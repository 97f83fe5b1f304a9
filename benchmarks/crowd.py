"""Skinning, silhouettes and extrusion for a crowd in which every character has a pose of its own."""

import json
import time

import numpy as np

import volumes as sv
from volumes.cache import Cache
from volumes.casting.caster_set import caster_set_of
from volumes.casting.extrusion.triangles import extrude_all
from volumes.casting.plan import Options, plan_volumes, unknown_surfaces
from volumes.compiling import THREADS
from volumes.gallery.stencil.crowd import crowd

SIZE, FRAMES, TARGET_MS = 100, 60, 16


def frame_times(light, *, caps=False):
    """Median milliseconds a frame: by stage inside the renderer, and in all through the public `CasterBatch`.

    Animating the joints is the scene's job, and is left out.
    """
    scene = crowd(SIZE)
    robots = scene.objects[0]
    mesh, cache, position = robots.mesh, Cache(), light.homogeneous
    batch, rows = sv.CasterBatch([robots]), []
    for frame in range(-3, FRAMES):
        scene.pose(frame / 30)
        start, cpu = time.perf_counter(), time.process_time()
        casters = caster_set_of(cache, [robots])
        skinned = time.perf_counter()
        plan = plan_volumes(casters, np.arange(SIZE), position, Options(caps=caps), unknown_surfaces(casters))
        made = extrude_all(casters.placement, plan, position, np.zeros(3))
        wall, cpu = time.perf_counter() - start, time.process_time() - cpu
        stages = skinned - start, made.silhouette_seconds, made.extrusion_seconds
        start = time.perf_counter()
        arrays = batch.volumes(light, caps=caps)
        rows.append((wall, cpu, *stages, time.perf_counter() - start))
        assert np.array_equal(arrays.triangles, made.triangles)
    names = "wall_ms", "cpu_ms", "skinning_ms", "silhouettes_ms", "extrusion_ms", "public_ms"
    medians = dict(zip(names, (1e3 * np.median(rows[3:], axis=0)).round(2).tolist(), strict=True))
    return medians | {"triangles": SIZE * len(mesh.faces), "shadow_triangles": len(made.triangles)}


def measure():
    sun, lamp = sv.DirectionalLight((-0.48, -0.64, -0.6)), sv.PointLight((3, 9, 4))
    return {
        "characters": SIZE,
        "threads": THREADS,
        "target_ms": TARGET_MS,
        "sun": frame_times(sun),
        "lamp": frame_times(lamp),
        "lamp_with_caps": frame_times(lamp, caps=True),
    }


if __name__ == "__main__":
    print(json.dumps(measure(), indent=2))
