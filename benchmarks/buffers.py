"""What `Renderer.buffers` costs, in frames of `render` with the same technique."""

import argparse
import json
import time
import warnings
from statistics import median

from attrs import evolve
from trimesh import creation
from trimesh.transformations import translation_matrix

import volumes as sv
from benchmarks import subjects
from volumes.comparing.costs import nudged
from volumes.compiling import Policy, following

SIZE, WARM_UP, FRAMES = (1280, 720), 3, 7
PLACES = (-0.5, 0.8, 0.4), (0.6, 0.7, 0.2), (0.1, 0.9, -0.6)  # of the lamps, in distances of the camera


def under_lamps(scene, count):
    eye, target = scene.camera.eye, scene.camera.target
    distance = float((eye - target) @ (eye - target)) ** 0.5
    lamps = [sv.PointLight(target + [0.6 * distance * x for x in place]) for place in PLACES[:count]]
    return evolve(scene, lights=lamps, animations=[])


def roof():
    """The worst kind: a frame is quick, and nearly every pixel needs its caster."""
    slabs = sv.Object(creation.box((30, 0.1, 30)), [translation_matrix((0, y, 0)) for y in (0, 1.5)])
    return sv.Scene([slabs], [], sv.Camera((0, 1.2, 8), (0, -1.5, 0), fov=30))


def cost(scene, technique, *, moving, clock=time.perf_counter):
    """Milliseconds for `render`, and frames for `buffers`. Each has its own renderer, and they take turns."""
    times = [], []
    with sv.Renderer(SIZE, headless=True) as one, sv.Renderer(SIZE, headless=True) as other:
        for frame in range(WARM_UP + FRAMES):
            shown = nudged(scene, frame + 1) if moving else scene
            for call, own in zip((one.render, other.buffers), times, strict=True):
                start = clock()
                call(shown, technique)
                own.append(clock() - start)
    picture, buffers = (median(own[WARM_UP:]) for own in times)
    return round(1000 * picture), round(buffers / picture, 1)


def measure(scene, technique, **options):
    return {
        f"{count} {'moving' if moving else 'still'}": cost(
            under_lamps(scene, count), technique, moving=moving, **options
        )
        for count in (1, 3)
        for moving in (False, True)
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "files", nargs="*", default=["cube", "meshes/knot.obj", "roof", *subjects.GENERATED], metavar="FILE"
    )
    parser.add_argument("-t", "--technique", default="stencil")
    arguments = parser.parse_args()
    with following(Policy.ALWAYS_WAIT), warnings.catch_warnings(action="ignore", category=sv.InputWarning):
        made = subjects.GENERATED | {"roof": roof}
        scenes = {name: made[name]() if name in made else sv.load_scene(name) for name in arguments.files}
        print(json.dumps({name: measure(scene, arguments.technique) for name, scene in scenes.items()}))
