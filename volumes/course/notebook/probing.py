"""A probed pixel's explanation, as words and as places in the picture."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from volumes.arrays import Floats
from volumes.frame.view import View
from volumes.render.overlays.pixel import Explanation
from volumes.render.overlays.slice_inset import MINUS, signed
from volumes.techniques.base import Technique
from volumes.view.navigation import place_of
from volumes.view.wording import verdict


def placed(view: View, point: Floats) -> list[float] | None:
    place = place_of(view, point)
    return None if place is None else place.tolist()


def in_words(explanation: Explanation, technique: Technique) -> list[str]:
    method = getattr(technique, "method", "auto")
    heading = verdict(explanation, method if method in explanation.stencil else "auto")
    if math.isinf(explanation.surface):
        return [heading]
    before, behind = ([each.sign for each in part] for part in (explanation.before, explanation.behind))
    zpass = f"{before.count(1)} in {MINUS} {before.count(-1)} out = {signed(explanation.zpass)}"
    zfail = f"{behind.count(-1)} out {MINUS} {behind.count(1)} in = {signed(explanation.zfail)}"
    return [
        heading,
        f"z-pass, crossings before the surface: {zpass}",
        f"z-fail, crossings behind it: {zfail}",
    ]


def ray_of(explanation: Explanation, view: View) -> list[list[float]]:
    """Places along the ray, since part of it may be behind the eye."""
    distances = np.linspace(0, 3 * view.farthest, 40)
    return [place for distance in distances if (place := placed(view, explanation.ray.at(distance)))]


def marks_of(explanation: Explanation, view: View) -> Iterator[dict[str, Any]]:
    """The probed point, and the crossings along its ray."""
    ray, surface = explanation.ray, explanation.surface
    if not (hit := math.isfinite(surface) and placed(view, ray.at(surface))):
        return
    yield {"place": hit, "text": "", "kind": "surface"}
    for crossing in (*explanation.behind, *explanation.before):
        place = math.isfinite(crossing.distance) and placed(view, ray.at(crossing.distance))
        if place and math.dist(place, hit) > 0.01:  # from the pixel's own view, they would all hide it
            kind = "entry" if crossing.sign > 0 else "exit"
            yield {"place": place, "text": signed(crossing.sign), "kind": kind}
