"""The pictures on a lesson's page."""

from collections.abc import Callable
from typing import Any

import numpy as np
from attrs import evolve, frozen

from volumes.arrays import Pixels
from volumes.formats.export.movies import Timing
from volumes.gallery.lesson import Control
from volumes.render.overlays.steps import describe
from volumes.techniques.registry import TECHNIQUES, entry_of
from volumes.view.description import View
from volumes.view.headless import ViewRenderer
from volumes.view.settings import is_whole
from volumes.view.wording import in_words

STOPS = 5  # along a slider, besides its fault and its cure
MOST_PASSES = 12
MOVIE = Timing(seconds=2, fps=8)
COMPARED = "stencil", "map", "blob"


@frozen
class Figure:
    file: str
    label: str
    caption: str = ""
    movie: str | None = None


@frozen
class Figures:
    cover: Figure
    heading: str  # of the states
    states: list[Figure]
    first: int  # the state that the page opens at
    wipe: list[Figure]  # the fault and the cure, or neither
    passes: list[Figure]


def figures_of(view: View, renderer: ViewRenderer, store: Callable[[list[Pixels]], str]) -> Figures:
    """`store` saves one picture or a movie's frames, and returns its address."""
    control = view.control
    start, moving = view.time, _camera_moves(view)

    def figure(label: str, caption: str = "", *, legend: bool = True, moving: bool = False) -> Figure:
        times = MOVIE.times(start) if moving else [start]
        frames = [renderer.render(evolve(view, time=time, legend=legend)) for time in times]
        return Figure(store(frames[:1]), label, caption, store(frames) if moving else None)

    cover = figure(view.title, legend=False)
    heading, states, first, wipe = "", [], 0, []
    if control:
        heading, first = control.label, stops(control).index(control.fault)
        for value in stops(control):
            view.choose(value)
            states.append(figure(in_words(value), _described(control, value), moving=moving))
        if control.has_fault:
            view.choose(control.fault)
            wipe = [figure(in_words(control.fault), legend=False), Figure(cover.file, in_words(control.cure))]
        view.choose(control.cure)
    elif view.overlays:
        states = [figure(view.title)]
    else:  # there is nothing to set, so the page does what the viewer's number keys do
        heading, own = "Technique", view.technique
        for entry in (TECHNIQUES[name] for name in COMPARED):
            view.technique = own if entry == entry_of(own) else entry.make()
            states.append(figure(entry.title))
        view.technique = own
    return Figures(cover, heading, states, first, wipe, _passes(view, renderer, figure))


def _camera_moves(view: View) -> bool:
    """Then the fault may be one that only a movie shows, such as shimmer."""
    scene, shots = view.scene, []
    for time in (view.time + MOVIE.seconds, view.time):
        scene.pose(time)
        shots.append(np.array([scene.camera.eye, scene.camera.target]))
    return not np.array_equal(shots[0], shots[1])


def stops(control: Control) -> list[Any]:
    if control.choices:
        return list(control.choices)
    least, most = control.span
    if is_whole(control):
        count = int(most - least + 1) if most - least < 2 * STOPS else STOPS
        spread = [round(each) for each in np.linspace(least, most, count)]
    else:
        spread = [min(max(float(f"{each:.2g}"), least), most) for each in np.linspace(least, most, STOPS)]
    return sorted({control.fault, control.cure, *spread})


def _described(control: Control, value: Any) -> str:
    roles = {control.fault: " (the fault)", control.cure: " (the cure)"} if control.has_fault else {}
    return f"{control.label}: {in_words(value)}{roles.get(value, '')}"


def _passes(view: View, renderer: ViewRenderer, figure: Callable[[str, str], Figure]) -> list[Figure]:
    """Without overlays, which would hide them. Of very many, the first ones and the last."""
    view.overlays = set()
    names, figures = renderer.passes(view), []
    for step, name in enumerate(names):
        if step < MOST_PASSES - 1 or step == len(names) - 1:
            view.step = step
            caption = f"Pass {step + 1} of {len(names)}: {name}. {describe(name)}"
            figures.append(figure(str(step + 1), caption))
    return figures
