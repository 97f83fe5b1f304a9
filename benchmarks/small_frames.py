"""What a frame costs when fill is cheap: two lessons at 64x36, animated, in a caller's context.

A software driver still spends time on each triangle. With GALLIUM_NOOP=1, Mesa draws nothing, and the time
that remains is ours.
"""

import json
import os

import numpy as np

import volumes as sv
from benchmarks.frame_timing import WARM_UP, seconds_to_finish
from tests.support.guest import Guest
from tests.support.opengl import counted_calls, questions
from tests.support.painting import headless
from volumes.gl import rasteriser

SIZE, FRAMES, LESSONS = (64, 36), 120, ("courtyard", "chapel")


def measure(lesson):
    scene, stencil = sv.load_scene(lesson), sv.Stencil()
    scene.haze = None  # which is no work of the driver's
    with headless(), sv.Renderer(SIZE) as renderer:
        caller = Guest(SIZE)
        caller.target.bind()
        times = [seconds_to_finish(renderer.draw, scene, stencil, n / 60) for n in range(WARM_UP + FRAMES)]
        with counted_calls() as calls:
            renderer.draw(scene, stencil, len(times) / 60)
    return {
        "ms": round(1e3 * float(np.median(times[WARM_UP:])), 2),
        "calls": calls.total(),
        "questions": sum(questions(calls).values()),
        "glGetError": calls["glGetError"],
    }


if __name__ == "__main__":
    if os.environ.get("GALLIUM_NOOP"):  # a driver that draws nothing would fail every trial
        rasteriser._tried_once = lambda *arguments: True
    print(json.dumps({lesson: measure(lesson) for lesson in LESSONS}, indent=2))
