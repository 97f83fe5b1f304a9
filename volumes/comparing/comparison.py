"""Techniques side by side, each measured against ray tracing."""

from collections.abc import Iterable, Iterator, Mapping
from copy import copy
from statistics import median
from typing import Any, TypeAlias, cast

import numpy as np
from attrs import evolve, frozen

from volumes.arrays import Bools, Floats, Pixels
from volumes.comparing.reports import Result, save_report
from volumes.compiling import Policy, following
from volumes.errors import InputError
from volumes.formats.files import PathLike
from volumes.frame.stats import FrameStats
from volumes.render.haze import DARKEST_LEVEL
from volumes.render.renderer import Renderer
from volumes.render.visibility import TRUTH_SAMPLES, error_picture, graded_marks, mistakes_of
from volumes.scene.lights import Light, has_size
from volumes.scene.scene import Scene
from volumes.scene.surroundings import EnvironmentLight
from volumes.techniques.base import NoShadows, Technique
from volumes.techniques.options import description
from volumes.techniques.raytraced.technique import RayTraced
from volumes.techniques.registry import technique_from
from volumes.techniques.shadow_map.technique import ShadowMap

USUAL = "stencil", "map", "blob"
USUAL_IF_SOFT: dict[str, Technique | str] = {
    "stencil": "stencil",
    "pcss": ShadowMap(filter="pcss"),
    "soft": "soft",
}
TRUTH = "raytraced"
TIMED_FRAMES = 5
HAZE_PIXELS, HAZE_POINTS = 20_000, 512
NUDGE = 1e-9  # too little to see, but enough to spoil every cache
DAZZLING = 1e4  # an intensity that shows wherever any of the light arrives
NIGHT = EnvironmentLight(intensity=0)

Choice: TypeAlias = Technique | str


@frozen(eq=False, kw_only=True)
class Comparison:
    """The `results` of `compare`, the ray tracer's first. `comparison[name]` finds one.

    `time` and `title` are those that `compare` was given.
    """

    results: tuple[Result, ...]
    time: float
    title: str

    def __getitem__(self, name: str) -> Result:
        return {result.name: result for result in self.results}[name]

    def __iter__(self) -> Iterator[Result]:
        return iter(self.results)

    def save(self, path: PathLike) -> None:
        """Writes a sheet (.png, .jpg or .webp), a page with a wipe slider (.html), or the figures (.json)."""
        save_report(self.results, self.title, self.time, path)


def compare(
    scene: Scene,
    techniques: Iterable[Choice] | Mapping[str, Choice] | None = None,
    *,
    size: tuple[int, int] = (640, 480),
    time: float = 0.0,
    title: str = "",
) -> Comparison:
    """Draws the scene at `time` with each technique, times it, and finds the pixels that it gets wrong.

    `techniques` are instances or names such as "map"; the keys of a mapping label them. By default they are
    stencil volumes, shadow maps and blobs; or, if a light has a size, stencil volumes, PCSS and soft volumes.
    The truth is ray traced from the full meshes, with no stand-ins. It sends 64 rays to a light that has a
    size, unless a `RayTraced` is among the techniques.
    """
    if not isinstance(scene, Scene):
        raise InputError(f"scene must be a Scene, not {scene!r:.40}")
    scene.pose(time)
    still = evolve(scene, animations=[])
    soft = any(light.on and light.shadows and has_size(light) for light in still.lights)
    rivals = _labelled((USUAL_IF_SOFT if soft else USUAL) if techniques is None else techniques)
    tracers = [rivals.pop(name) for name in list(rivals) if isinstance(rivals[name], RayTraced)]
    tracer = cast(RayTraced, tracers[0]) if tracers else RayTraced(TRUTH_SAMPLES)
    with Renderer(size, headless=True) as renderer:
        shone, haze = shone_on(renderer, evolve(still, haze=None)), _HazeJudge(renderer, still, tracer)
        # Rays to lights with a size, or through haze, take seconds. Then this frame is also the timed one.
        renderer.draw(still, RayTraced(1))
        backdrop, traced_stats = renderer.render(still, tracer), renderer.stats
        truth = np.where(shone[..., None], renderer.transmittance(still, tracer), np.float32("nan"))

        def result(
            name: str, technique: Technique, picture: Pixels, arrives: Floats, stats: FrameStats
        ) -> Result:
            mistakes, (haze_error, haze_marks) = mistakes_of(arrives, truth), haze.errors_of(technique)
            marks = mistakes.marks()
            return Result(
                name=name,
                picture=picture,
                errors=error_picture(backdrop, np.where(marks != 0, marks, haze_marks)),
                wrong=float((mistakes.false_shadow | mistakes.missed_shadow).mean()),
                false_shadow=float(mistakes.false_shadow.mean()),
                missed_shadow=float(mistakes.missed_shadow.mean()),
                cpu_seconds=stats.cpu_seconds,
                frame_seconds=stats.frame_seconds,
                triangles=int(stats.triangles),
                shadow_triangles=int(stats.shadow_triangles),
                partial_shadow=float(mistakes.partial.mean()),
                too_dark=float(mistakes.too_dark.mean()),
                too_bright=float(mistakes.too_bright.mean()),
                mean_error=float(abs(mistakes.error).mean()),
                haze_error=haze_error,
            )

        traced_stats = traced_stats if soft or still.haze else cost(renderer, still, tracer)
        results = [result(TRUTH, tracer, backdrop, truth, traced_stats)]
        for name, technique in rivals.items():
            picture, arrives = renderer.render(still, technique), renderer.transmittance(still, technique)
            results.append(result(name, technique, picture, arrives, cost(renderer, still, technique)))
    return Comparison(results=tuple(results), time=float(time), title=title)


class _HazeJudge:
    """The truth about haze takes many rays from each pixel. So it is found for a smaller picture."""

    def __init__(self, renderer: Renderer, scene: Scene, tracer: RayTraced) -> None:
        self._renderer, self._scene, self._tracer = renderer, scene, tracer
        self._truth = self._scattered(RayTraced(max(tracer.samples, HAZE_POINTS))) if scene.haze else None

    def errors_of(self, technique: Technique) -> tuple[float | None, Floats]:
        """`Result.haze_error`, and marks at full size."""
        (width, height), truth = self._renderer.size, self._truth
        if truth is None:
            return None, np.zeros(1)
        errors = (truth if technique is self._tracer else self._scattered(technique)) - truth
        # With no light in the air at all, a leak is measured against one level of the picture.
        usual = max(float(truth[truth > 0].mean()) if truth.any() else 0, DARKEST_LEVEL)
        worst = np.take_along_axis(errors, abs(errors).argmax(axis=2)[..., None], axis=2)[..., 0]
        rows, columns = np.arange(height) * len(truth) // height, np.arange(width) * truth.shape[1] // width
        share = float(abs(errors).mean() / max(truth.mean(), DARKEST_LEVEL))
        return share, graded_marks(worst / usual)[rows[:, None], columns]

    def _scattered(self, technique: Technique) -> Floats:
        size = self._renderer.size
        shrink = min((HAZE_PIXELS / (size[0] * size[1])) ** 0.5, 1)
        self._renderer.size = tuple(max(round(side * shrink), 1) for side in size)
        scattered, self._renderer.size = self._renderer.scattered(self._scene, technique), size
        return scattered


def _labelled(techniques: Any) -> dict[str, Technique]:
    if isinstance(techniques, str) or not isinstance(techniques, Iterable):
        techniques = [techniques]
    pairs = techniques.items() if isinstance(techniques, Mapping) else [(None, t) for t in techniques]
    labelled = {}
    for label, choice in pairs:
        technique = technique_from(choice)
        name = label or (choice if isinstance(choice, str) else description(technique))
        labelled[str(name)] = technique
    return labelled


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
    with following(Policy.ALWAYS_WAIT):
        for step in range(1 + TIMED_FRAMES):  # the first may compile shaders and kernels
            renderer.draw(
                evolve(scene, lights=[_nudged(light, step + 1) for light in scene.lights]), technique
            )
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
