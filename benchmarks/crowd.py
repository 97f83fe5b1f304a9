"""Skinning, silhouettes and extrusion for a crowd in which every character has a pose of its own."""

import json
import time

import numpy as np

import volumes as sv
from volumes.casting.extrusion_kernel import NONE
from volumes.casting.plan import closed_plan, extrude_compiled
from volumes.casting.table import CasterTable, Placement, Prepared
from volumes.compiling import THREADS
from volumes.gallery.stencil.crowd import crowd
from volumes.geometry.mesh.skinning import Skinner

SIZE, FRAMES, TARGET_MS = 100, 60, 16


def frame_times(light, *, caps=False):
    """Median milliseconds a frame: by stage inside the renderer, and in all through the public `CasterBatch`.

    Animating the joints is the scene's job, and is left out.
    """
    scene = crowd(SIZE)
    robots = scene.objects[0]
    mesh, rig = robots.mesh, robots.rig
    skinner = Skinner(mesh.vertices, mesh.faces, rig.joints, rig.weights, rig.morphs)
    table, plan = CasterTable([Prepared(skinner)], [SIZE]), closed_plan(np.arange(SIZE))
    plan.outside[:] = True
    if not caps:
        plan.near_caps[:], plan.far_caps[:] = NONE, False
    batch, rows = sv.CasterBatch([robots]), []
    for frame in range(-3, FRAMES):
        scene.pose(frame / 30)
        start, cpu = time.perf_counter(), time.process_time()
        placement = Placement(table, robots.transform, [skinner.motion(robots.joint_matrices)])
        skinned = time.perf_counter()
        made = extrude_compiled(placement, plan, light.homogeneous, np.zeros(3))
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
