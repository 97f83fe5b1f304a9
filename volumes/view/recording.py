"""A view as a picture file, as arrays, or as a movie in which time passes or one setting changes."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from attrs import asdict, evolve

from volumes.arrays import Pixels
from volumes.errors import InputError
from volumes.formats.export.movies import MOVIE_SUFFIXES, STILL_SECONDS, is_movie, save_movie, timing_of
from volumes.formats.export.output import replacing, save_picture
from volumes.formats.files import PathLike
from volumes.render.renderer import Renderer
from volumes.techniques.options import options_of
from volumes.techniques.sweeps import Span, listed, option_values, rounded
from volumes.view.description import Caption, View
from volumes.view.headless import ViewRenderer, check_pass, view_renderer
from volumes.view.settings import change, control_of, value_for
from volumes.view.wording import captions_in_sweep, in_words, label_of


class Sweep(NamedTuple):
    """The values that a movie goes through. Each has an equal share of its time."""

    values: list[Any]
    apply: Callable[[View, Any], object]
    label: str = ""
    captions: Sequence[Caption] = ()  # the part that stays the same


def save(
    view: View,
    path: PathLike,
    seconds: float | None = None,
    fps: float | None = None,
    swept: str | None = None,
    values: Iterable[object] | Span | None = None,
) -> None:
    """Writes a picture or a movie. In a movie the scene plays, or stands still while `swept` changes."""
    movie = is_movie(path, view.size, seconds)
    if swept is not None and not movie:
        raise InputError(f"a sweep needs a movie, whose name ends in {' or '.join(MOVIE_SUFFIXES)}")
    with view_renderer() as renderer:
        if not movie:
            save_picture(renderer.render(view), path)
            return
        plays = swept is None and not view.lights_circle
        usual = (plays and view.scene.duration) or STILL_SECONDS
        timing = timing_of(path, view.size, usual if seconds is None else seconds, fps)
        if swept is not None:
            sweep = _sweep(view, renderer, swept, listed(values, timing.frames), timing.frames)
        else:
            if view.lights_circle:  # once in the movie, so that it loops
                view.pose()
                view.circle_lights(timing.seconds)
            sweep = Sweep(timing.times(view.time), lambda view, time: setattr(view, "time", time))
        save_movie(_frames(view, renderer, sweep, timing.frames), timing, path)


def save_buffers(view: View, path: PathLike) -> None:
    """An .npz file, with one array for each field of `Buffers`."""
    view.pose()
    scene = evolve(view.shown_scene, camera=view.fitted(view.camera), animations=[])
    with Renderer(view.size, headless=True, disable=view.disabled) as renderer:
        arrays = asdict(renderer.buffers(scene, view.technique))
    with replacing(path) as draft, draft.open("wb") as file:
        np.savez_compressed(file, **arrays)


def _frames(view: View, renderer: ViewRenderer, sweep: Sweep, count: int) -> Iterator[Pixels]:
    """The movie's frames, from the first value to the last. A value is drawn once, however long it lasts."""
    values, shown, view.captions = sweep.values, None, sweep.captions
    for frame in range(count):
        index = frame * len(values) // count if frame < count - 1 or not frame else len(values) - 1
        if shown is None or values[index] != values[shown]:
            sweep.apply(view, values[index])
            view.swept = sweep.label and f"{sweep.label}: {in_words(values[index])}"
            pixels = renderer.render(view)
            shown = index
        yield pixels


def _sweep(view: View, renderer: ViewRenderer, name: str, values: list[Any], frames: int) -> Sweep:
    """A sweep of the setting `name`, by default over all its values. They are checked before drawing."""
    if name == "control":
        control = control_of(view)
        values = values or list(control.choices) or listed(Span(*control.span), frames)
        values = rounded(values) if control.is_whole else values
        values = [value_for(control, value) for value in values]
        return Sweep(values, View.choose, control.label, captions_in_sweep(view, name, values))
    passes = renderer.passes(view) if name == "pass" else []
    if name == "pass":
        numbers = rounded(values) or list(range(1, len(passes) + 1))
        sweep = Sweep(numbers, lambda view, number: change(view, step=number))
    elif name == "divider":
        sweep = Sweep(values or listed(Span(1, 0), frames), lambda view, share: change(view, divider=share))
    else:
        sweep = _option_sweep(view, name.replace("-", "_"), values, frames)
    for value in sweep.values:
        sweep.apply(trial := view.copy(), value)
        if passes:
            check_pass(trial.step or 0, passes)
    return sweep


def _option_sweep(view: View, name: str, values: list[Any], frames: int) -> Sweep:
    options = options_of(view.technique)
    if (option := options.get(name)) is None:
        names = ", ".join(["control", "pass", "divider", *options])
        raise InputError(f"cannot sweep {name!r:.40}: choose from {names}")
    values = option_values(name, option, values, frames)
    captions = captions_in_sweep(view, name, values)
    return Sweep(values, lambda view, value: change(view, options={name: value}), label_of(name), captions)
