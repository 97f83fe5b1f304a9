"""The pictures on a lesson's page."""

from collections.abc import Callable
from typing import Any

import numpy as np
from attrs import frozen

from volumes.arrays import Pixels
from volumes.course.slides.controls import is_whole
from volumes.formats.export.movies import Timing
from volumes.gallery.lesson import Control, Lesson
from volumes.render.overlays.steps import describe
from volumes.techniques.registry import TECHNIQUES
from volumes.view.headless import SlideRenderer
from volumes.view.slide import Slide, session_of
from volumes.viewer.kinds import in_words
from volumes.viewer.session import Session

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


def figures_of(lesson: Lesson, renderer: SlideRenderer, store: Callable[[list[Pixels]], str]) -> Figures:
    """`store` saves one picture or a movie's frames, and returns its address."""
    session, control = session_of(Slide(lesson)), lesson.control
    start, moving = session.time, _camera_moves(session)

    def figure(label: str, caption: str = "", *, legend: bool = True, moving: bool = False) -> Figure:
        frames = []
        for session.time in MOVIE.times(start) if moving else [start]:
            frames.append(renderer.render(session, legend=legend))
        session.time = start
        return Figure(store(frames[:1]), label, caption, store(frames) if moving else None)

    cover = figure(lesson.title, legend=False)
    heading, states, first, wipe = "", [], 0, []
    if control:
        heading, first = control.label, stops(control).index(control.fault)
        for value in stops(control):
            session.choose(value)
            states.append(figure(in_words(value), _described(control, value), moving=moving))
        if control.has_fault:
            session.choose(control.fault)
            wipe = [figure(in_words(control.fault), legend=False), Figure(cover.file, in_words(control.cure))]
        session.choose(control.cure)
    elif session.setup.overlays or len(session.techniques) > 1:
        states = [figure(lesson.title)]
    else:  # there is nothing to set, so the page does what the viewer's number keys do
        heading, own = "Technique", session.setup.technique
        for entry in (TECHNIQUES[name] for name in COMPARED):
            session.setup.technique = session.technique(entry)
            states.append(figure(entry.title))
        session.setup.technique = own
    return Figures(cover, heading, states, first, wipe, _passes(session, renderer, figure))


def _camera_moves(session: Session) -> bool:
    """Then the fault may be one that only a movie shows, such as shimmer."""
    scene, shots = session.setup.scene, []
    for time in (session.time + MOVIE.seconds, session.time):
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


def _passes(session: Session, renderer: SlideRenderer, figure: Callable[[str, str], Figure]) -> list[Figure]:
    """Without overlays, which would hide them. Of very many, the first ones and the last."""
    session.setup.overlays, session.rival, session.probe = set(), None, None
    names, found = renderer.passes(session), []
    for step, name in enumerate(names):
        if step < MOST_PASSES - 1 or step == len(names) - 1:
            session.step = step
            caption = f"Pass {step + 1} of {len(names)}: {name}. {describe(name)}"
            found.append(figure(str(step + 1), caption))
    return found
