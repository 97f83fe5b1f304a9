"""Techniques side by side, each measured against ray tracing."""

from collections.abc import Callable, Iterable, Iterator
from copy import copy
from functools import partial
from typing import cast

from attrs import frozen

from volumes.comparing.accuracy import Accuracy, MeasuringRenderer, Truth
from volumes.comparing.candidates import (
    Candidate,
    Choices,
    Sweeps,
    candidates_of,
    has_soft_shadows,
    labelled,
    usual_techniques,
    warn_of_idle_options,
)
from volumes.comparing.costs import TIMED_FRAMES, Cost, cost, costs_in_turn, new_renderer
from volumes.comparing.plots import Axis, save_plot
from volumes.comparing.progress import showing_progress
from volumes.comparing.reports import save_report
from volumes.comparing.results import Measurements, Result, Shot
from volumes.comparing.shots import Shots, checked_count, shots_of
from volumes.compiling import Policy, following
from volumes.errors import InputError
from volumes.formats.files import PathLike
from volumes.scene.camera import Camera
from volumes.scene.scene import Scene
from volumes.techniques.base import NoShadows
from volumes.techniques.options import values_of
from volumes.techniques.raytraced.technique import RayTraced


@frozen(eq=False, kw_only=True)
class Comparison(Measurements):
    """The `results` of `compare`, the ray tracer's first. `comparison[name]` finds one.

    `time` and `title` are those that `compare` was given. `driver` has the `name`, `vendor` and `version` of
    OpenGL. Each of the `frames` has its `time`, `camera` and `lights`.
    """

    def __getitem__(self, name: str) -> Result:
        return {result.name: result for result in self.results}[name]

    def __iter__(self) -> Iterator[Result]:
        return iter(self.results)

    def save(self, path: PathLike) -> None:
        """A sheet (.png, .jpg, .webp), a page (.html), figures (.json, .csv) or a plot (.svg, .pdf)."""
        save_report(self, path)

    def plot(self, path: PathLike, y: Axis | None = None) -> None:
        """Error against time, as .svg, .pdf or .png. `y` may name another figure, such as "flicker"."""
        save_plot(self, path, y)


def compare(
    scene: Scene,
    techniques: Choices | None = None,
    *,
    size: tuple[int, int] = (640, 480),
    time: float = 0.0,
    title: str = "",
    sweep: Sweeps | None = None,
    frames: int | None = None,
    seconds: float | None = None,
    path: Iterable[Camera] | None = None,
    repeats: int | None = None,
    progress: bool | None = None,
) -> Comparison:
    """Draws the scene at `time` with each technique, times it, and finds the pixels that it gets wrong.

    `techniques` are instances or names such as "map"; the keys of a mapping label them. By default they are
    stencil volumes, shadow maps and blobs; or, if a light has a size, stencil volumes, PCSS and soft volumes.
    The truth is ray traced from the full meshes, with no stand-ins. It sends 64 rays to a light that has a
    size, unless a `RayTraced` is among the techniques.

    A `sweep` such as {"size": [64, 512]} measures each technique that has the option at each value.

    A number of `frames` share the `seconds` after `time`, which by default are one loop of the animation.
    On a `path` of cameras, they run from its first to its last, and by default no time passes.
    Each frame is timed `repeats` times. `progress` is shown on stderr; by default, if that is a terminal.
    """
    if not isinstance(scene, Scene):
        raise InputError(f"scene must be a Scene, not {scene!r:.40}")
    shots = shots_of(scene, time, frames, seconds, path)
    repeats = -(-TIMED_FRAMES // len(shots)) if repeats is None else checked_count(repeats, "repeats")
    still = next(iter(shots))
    candidates = candidates_of(usual_techniques(still) if techniques is None else labelled(techniques), sweep)
    warn_of_idle_options(candidates, still)
    # Rays to lights with a size, or through haze, take seconds. Then only the truth's picture is timed.
    is_slow = has_soft_shadows(still) or still.haze is not None
    timed = candidates[is_slow:]
    steps = len(shots) * (len(candidates) + len(timed) * (1 + repeats) + 1)

    with showing_progress(steps, wanted=progress) as before_step, following(Policy.ALWAYS_WAIT):
        with MeasuringRenderer(size, headless=True) as renderer:
            accuracies, record, traced = _judge(renderer, shots, candidates, before_step)
            driver = renderer.driver()
        with new_renderer(size) as plain:
            no_shadows = cost(plain, shots, NoShadows(), 0, partial(before_step, "Memory with no shadows"))
        costs = [traced] * is_slow
        costs += costs_in_turn(size, shots, [each.technique for each in timed], repeats, before_step)
    scene.pose(time)
    results = tuple(_result(*each, no_shadows) for each in zip(candidates, accuracies, costs, strict=True))
    return Comparison(results=results, time=float(time), title=title, driver=driver, frames=tuple(record))


def _judge(
    renderer: MeasuringRenderer, shots: Shots, candidates: list[Candidate], before_step: Callable[[str], None]
) -> tuple[list[Accuracy], list[Shot], Cost]:
    """Each candidate's errors, where things were in each frame, and the cost of the truth's picture."""
    tracer = cast(RayTraced, candidates[0].technique)
    accuracies, record, truth = [Accuracy(candidate.technique) for candidate in candidates], [], None
    for number, (time, still) in enumerate(zip(shots.times, shots, strict=True), 1):
        stage = f"Errors in frame {number} of {len(shots)}"
        before_step(stage)
        if truth is None:
            warming = cost(renderer, [still], RayTraced(1), 0)
            picture = renderer.render(still, tracer)
            traced = Cost(warming.first_run, [[renderer.stats]])
        truth = Truth(renderer, still, tracer, truth, flicker=len(shots) > 1)
        for index, accuracy in enumerate(accuracies):
            if index:  # the truth's own step has begun
                before_step(stage)
            accuracy.add_frame(truth, picture)
        record.append(Shot(time, still.camera, [copy(light) for light in still.lights]))
    return accuracies, record, traced


def _result(candidate: Candidate, accuracy: Accuracy, spent: Cost, no_shadows: Cost) -> Result:
    by_frame = {name: accuracy.by_frame[name] for name in ("wrong", "mean_error", "flicker")}
    return Result(
        name=candidate.name,
        technique=type(candidate.technique).__name__,
        options=values_of(candidate.technique),
        label=candidate.label,
        swept=candidate.swept,
        by_frame={**by_frame, "frame_seconds": spent.seconds_by_frame()},
        **accuracy.figures(),
        **spent.figures(no_shadows),
    )
