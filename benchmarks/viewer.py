"""Frames a second of the real window at 960x540, under an Xvfb of its own, with soft shadows and haze too."""

import json
import os
import time
from statistics import median
from time import perf_counter, process_time

from attrs import evolve

from tests.support.display import virtual_display
from volumes.gallery.lessons import LESSONS
from volumes.gl.contexts.windows import open_window
from volumes.techniques.registry import RAYTRACED
from volumes.view.opening import open_view
from volumes.view.painter import SETTLING_SECONDS
from volumes.viewer import actions
from volumes.viewer.launch import viewer_in
from volumes.viewer.session import Session

SIZE = 960, 540
WARM_UP, FRAMES = 5, 100
ROOMS = {
    "corridor": ((5.8, 1.6, -6), (5.6, 1.8, 4)),
    "crypt": ((5.8, 1.6, -8.1), (3.6, 1.2, -12)),
    "boiler room": ((-1.2, 1.6, -10.6), (-2.4, 1.5, -4)),
}


def measure() -> dict:
    with virtual_display() as environment:
        os.environ.pop("WAYLAND_DISPLAY", None)
        os.environ["DISPLAY"] = environment["DISPLAY"]
        session = Session(open_view(next(iter(LESSONS)), at_fault=True))
        with viewer_in(open_window(SIZE), session) as viewer:
            with_panel = _timed(viewer)
            session.panel_shown = False
            return {"with panel": with_panel, "scene alone": _timed(viewer), **_soft(viewer), **_hazy(viewer)}


def _soft(viewer) -> dict:
    session = viewer.session
    session.open(LESSONS["soft"])
    actions.flip_control(session)
    results = {"soft alone": _timed(viewer)}
    session.panel_shown = True
    results["soft"] = _timed(viewer) | _sharpening(viewer)
    session.view.overlays = {"errors"}
    results["soft, errors"] = _timed(viewer, FRAMES // 4) | _sharpening(viewer)
    session.view.overlays = set()
    session.switch(RAYTRACED)
    return results | {"soft, rays": _timed(viewer, FRAMES // 4) | _sharpening(viewer)}


def _hazy(viewer) -> dict:
    results = {}
    for name in "shafts", "dungeon":
        viewer.session.open(LESSONS[name])
        viewer.session.view.choose(LESSONS[name].control.cure)
        results[name] = _timed(viewer) | _sharpening(viewer)
    for room, (eye, target) in ROOMS.items():
        viewer.session.view.own_camera = evolve(viewer.session.view.camera, eye=eye, target=target)
        results[room] = _timed(viewer, FRAMES // 2)
    return results


def _sharpening(viewer) -> dict:
    """From the end of the wait that follows a pause, until the picture is final."""
    viewer.session.paused, seconds = True, []
    time.sleep(SETTLING_SECONDS)
    while not seconds or not viewer.is_current():
        start = perf_counter()
        viewer.tick(0)
        seconds.append(perf_counter() - start)
    viewer.session.paused = False
    return {"sharp_after_ms": round(1000 * sum(seconds)), "longest_wait_ms": round(1000 * max(seconds))}


def _timed(viewer, frames: int = FRAMES) -> dict:
    """The frames are spread over the whole animation, since their cost changes with the sun."""
    session, seconds, cpu_seconds = viewer.session, [], []
    for frame in range(-WARM_UP, frames):
        session.view.time = session.view.scene.duration * (frame % frames) / frames
        start, cpu_start = perf_counter(), process_time()
        viewer.window.dispatch_events()
        viewer.tick(1 / 30)
        seconds.append(perf_counter() - start)
        cpu_seconds.append(process_time() - cpu_start)
    return {
        "fps": round(frames / sum(seconds[WARM_UP:]), 1),
        "slowest_ms": round(1000 * max(seconds[WARM_UP:]), 1),
        "median_cpu_ms": round(1000 * median(cpu_seconds[WARM_UP:]), 1),
    }


if __name__ == "__main__":
    print(json.dumps(measure()))
