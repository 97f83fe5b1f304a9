"""One setting that takes a row of values, each for an equal share of a movie."""

from collections.abc import Callable, Iterable
from functools import partial
from numbers import Real
from typing import Any

import numpy as np
from attrs import frozen

from volumes.course.slides.controls import control_of, is_whole, value_for
from volumes.errors import InputError
from volumes.techniques.options import options_of, with_options
from volumes.view.headless import SlideRenderer, pass_index
from volumes.viewer.kinds import in_words
from volumes.viewer.session import Session


@frozen
class Sweep:
    values: list[Any]
    apply: Callable[[Any], None]
    label: str = ""

    def caption(self, value: Any) -> str:
        return self.label and f"{self.label}: {in_words(value)}"


def sweep_of(session: Session, renderer: SlideRenderer, name: str, given: Any, frames: int) -> Sweep:
    """With no values `given`, it takes all that there are. Every value is checked before the movie begins."""
    if given is not None and (isinstance(given, str) or not isinstance(given, Iterable)):
        raise InputError(f"the values of a sweep must be a list, not {given!r:.40}")
    values = (
        [] if given is None else [each.item() if isinstance(each, np.generic) else each for each in given]
    )
    if name == "control":
        return _control(session, values, frames)
    if name == "pass":
        return _passes(session, renderer, values)
    if name == "divider":
        shares = [checked_divider(session, value) for value in values or np.linspace(1, 0, frames).tolist()]
        return Sweep(shares, partial(setattr, session, "divider"))
    return _option(session, name.replace("-", "_"), values, frames)


def checked_divider(session: Session, share: Any) -> float:
    if len(session.techniques) < 2:
        raise InputError("there is no divider: name a second technique with versus")
    if not isinstance(share, Real) or not 0 <= float(share) <= 1:
        raise InputError(f"the divider must be from 0 to 1, not {share!r:.40}")
    return float(share)


def _control(session: Session, values: list[Any], frames: int) -> Sweep:
    control = control_of(session)
    values = values or list(control.choices) or np.linspace(*control.span, frames).tolist()
    if is_whole(control) and not control.choices:
        values = _rounded(values)
    return Sweep([value_for(control, value) for value in values], session.choose, control.label)


def _passes(session: Session, renderer: SlideRenderer, values: list[Any]) -> Sweep:
    passes = renderer.passes(session)
    steps = [pass_index(number, passes) for number in _rounded(values) or range(1, len(passes) + 1)]
    return Sweep(steps, partial(setattr, session, "step"))


def _option(session: Session, name: str, values: list[Any], frames: int) -> Sweep:
    technique = session.setup.technique
    options = options_of(technique)
    if (option := options.get(name)) is None:
        names = ", ".join(["control", "pass", "divider", *options])
        raise InputError(f"cannot sweep {name!r:.40}: choose from {names}")
    values = values or list(option.choices or ([False, True] if option.kind is bool else []))
    if not values:
        if not option.span:
            raise InputError(f"a sweep of {name} needs its values, as in {name}=1:5")
        values = np.linspace(*option.span, frames).tolist()
    values = _rounded(values) if option.kind is int else values
    for value in values:
        with_options(technique, {name: value})

    def apply(value: Any) -> None:
        session.setup.technique = with_options(technique, {name: value})

    return Sweep(values, apply, name.replace("_", " ").capitalize())


def _rounded(values: list[Any]) -> list[Any]:
    return [round(each) if isinstance(each, float) and np.isfinite(each) else each for each in values]
