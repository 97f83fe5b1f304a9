"""Versions of one moment of a scene, for measuring techniques fairly. The scene itself is never changed."""

from copy import copy
from statistics import median

import numpy as np
from attrs import evolve

from volumes.arrays import Bools, Pixels
from volumes.frame.stats import FrameStats
from volumes.render.renderer import Renderer
from volumes.scene.lights import Light
from volumes.scene.scene import Scene
from volumes.scene.surroundings import EnvironmentLight
from volumes.techniques.base import NoShadows, Technique

TIMED_FRAMES = 5
NUDGE = 1e-9  # too little to see, but enough to spoil every cache
DAZZLING = 1e4
NIGHT = EnvironmentLight(intensity=0)


def shone_on(renderer: Renderer, scene: Scene) -> Bools:
    """(lights, height, width): where each light would show if nothing blocked it.

    Outside a spot's cone or a lamp's radius, it does not matter what a technique answers.
    """

    def picture(light: Light, intensity: float) -> Pixels:
        alone = evolve(light, intensity=intensity, ambient=0, shadows=False)
        return renderer.render(evolve(scene, lights=[alone], environment=NIGHT), NoShadows())

    shone = np.zeros((len(scene.lights), *renderer.size[::-1]), bool)
    for index, light in enumerate(scene.lights):
        if light.intensity and light.shadow_intensity:
            # Dimmed and not removed, since other passes would round glowing surfaces differently.
            shone[index] = (picture(light, DAZZLING) != picture(light, 0)).any(axis=2)
    return shone


def cost(renderer: Renderer, scene: Scene, technique: Technique) -> FrameStats:
    """A typical frame in which every light has moved. Still lights would let a technique reuse its work."""
    frames: list[FrameStats] = []
    for step in range(1 + TIMED_FRAMES):  # the first may compile shaders
        renderer.draw(evolve(scene, lights=[_nudged(light, step + 1) for light in scene.lights]), technique)
        frames.append(renderer.stats)
    return evolve(
        frames[-1],
        frame_seconds=median(stats.frame_seconds for stats in frames[1:]),
        cpu_seconds=median(stats.cpu_seconds for stats in frames[1:]),
    )


def _nudged(light: Light, steps: int) -> Light:
    moved = copy(light)
    for name in "position", "direction":
        if (vector := getattr(light, name, None)) is not None:
            setattr(moved, name, vector + steps * NUDGE * (abs(vector).max() or NUDGE) * np.array([1, 2, 3]))
    return moved
