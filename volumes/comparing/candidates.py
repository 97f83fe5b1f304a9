"""Which techniques a comparison measures, and their names: those that were chosen, at each swept value."""

import math
from collections.abc import Iterable, Mapping
from itertools import count, product
from typing import Any, NamedTuple, TypeAlias

from volumes import limits
from volumes.errors import InputError
from volumes.formats.files import warn
from volumes.render.visibility import TRUTH_SAMPLES
from volumes.scene.lights import has_size
from volumes.scene.scene import Scene
from volumes.techniques.base import Technique
from volumes.techniques.conditions import casting_lights
from volumes.techniques.options import description, options_of, with_options
from volumes.techniques.raytraced.technique import RayTraced
from volumes.techniques.registry import Choice, technique_from
from volumes.techniques.shadow_map.technique import ShadowMap
from volumes.techniques.sweeps import listed, option_values

Choices: TypeAlias = Iterable[Choice] | Mapping[str, Choice]
Sweeps: TypeAlias = Mapping[str, Iterable[object] | None]

USUAL: tuple[Choice, ...] = "stencil", "map", "blob"
USUAL_IF_SOFT: dict[str, Choice] = {"stencil": "stencil", "pcss": ShadowMap(filter="pcss"), "soft": "soft"}
TRUTH = "raytraced"
STEPS = 5  # along an option's slider, if a sweep has no values


class Candidate(NamedTuple):
    label: str  # of the technique that was chosen
    technique: Technique
    swept: dict[str, Any]

    @property
    def name(self) -> str:
        return name_with(self.label, self.swept)


def name_with(label: str, options: Mapping[str, object]) -> str:
    """Such as map:size=64, as `--technique` takes it."""
    kept = [part for part in label.split(":") if "=" not in part or part.partition("=")[0] not in options]
    return ":".join([*kept, *(f"{name}={typed(value)}" for name, value in options.items())])


def typed(value: object) -> str:
    """As it is written on the command line."""
    if isinstance(value, tuple | list):
        return ",".join(map(typed, value)) + "," * (len(value) == 1)
    if isinstance(value, float):
        return f"{value:.10g}"
    return str(value).lower() if isinstance(value, bool | None) else getattr(value, "__name__", str(value))


def has_soft_shadows(scene: Scene) -> bool:
    return any(map(has_size, casting_lights(scene)))


def usual_techniques(scene: Scene) -> dict[str, Technique]:
    return labelled(USUAL_IF_SOFT if has_soft_shadows(scene) else USUAL)


def labelled(techniques: Any) -> dict[str, Technique]:
    """Two techniques that differ never share a label."""
    if isinstance(techniques, str) or not isinstance(techniques, Iterable):
        techniques = [techniques]
    pairs = techniques.items() if isinstance(techniques, Mapping) else [(None, t) for t in techniques]
    chosen: dict[str, Technique] = {}
    for given, choice in pairs:
        technique = technique_from(choice)
        label = wanted = str(given or (choice if isinstance(choice, str) else description(technique)))
        numbers = count(2)
        while label in chosen and not (isinstance(choice, str) or chosen[label] is technique):
            label = f"{wanted} ({next(numbers)})"
        chosen[label] = technique
    return chosen


def candidates_of(chosen: Mapping[str, Technique], sweeps: Sweeps | None) -> list[Candidate]:
    """The truth comes first. A technique takes every mix of the swept options that it has."""
    sweeps = {} if sweeps is None else sweeps
    if not isinstance(sweeps, Mapping):
        raise InputError(f'sweep must be a dict such as {{"size": [64, 512]}}, not {sweeps!r:.40}')
    check_options(chosen.values(), sweeps, "sweep")
    given = {name: listed(values, STEPS) for name, values in sweeps.items()}
    tracer = next((each for each in chosen.values() if isinstance(each, RayTraced)), RayTraced(TRUTH_SAMPLES))
    candidates = {TRUTH: Candidate(TRUTH, tracer, {})}
    for label, technique in chosen.items():
        options = options_of(technique)
        values = {
            name: option_values(name, options[name], given[name], STEPS) for name in given if name in options
        }
        if technique is tracer and not values:
            continue
        if label == TRUTH and not values:
            label += " (2)"
        total = len(candidates) + math.prod(map(len, values.values()))
        limits.check(total, limits.COMPARED_TECHNIQUES, "techniques to compare")
        for mix in product(*values.values()):
            swept = dict(zip(values, mix, strict=True))
            candidate = Candidate(label, with_options(technique, swept) if swept else technique, swept)
            candidates[candidate.name] = candidate  # a value that is repeated is measured once
    return list(candidates.values())


def warn_of_idle_options(candidates: list[Candidate], scene: Scene) -> None:
    """Such as a sweep of cascades under a lamp. Its rows would differ only by the noise in their times."""
    applies: dict[str, bool] = {}
    for _, technique, swept in candidates:
        for name in swept:
            applies[name] = applies.get(name) or options_of(technique)[name].applies(technique, scene)
    for name in (name for name in applies if not applies[name]):
        warn(f"{name} has no effect with these lights and options, so its values will give the same shadows")


def check_options(techniques: Iterable[Technique], names: Iterable[str], verb: str) -> None:
    """At least one of the techniques must have each option."""
    known = {name: None for technique in techniques for name in options_of(technique)}
    for name in names:
        if name not in known:
            raise InputError(
                f"cannot {verb} {name!r:.40}: these techniques have {', '.join(known) or 'no options'}"
            )
