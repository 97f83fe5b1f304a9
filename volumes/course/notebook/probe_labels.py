"""A clicked pixel's explanation, as the widget's page shows it: a line, marks, and a few sentences."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from volumes.arrays import Floats
from volumes.frame.camera_view import CameraView
from volumes.render.overlays.pixel import Explanation
from volumes.render.overlays.slices import MINUS, signed
from volumes.render.overlays.texel import Texel
from volumes.techniques.base import Technique
from volumes.view.description import View
from volumes.view.navigation import place_of
from volumes.view.painter import Picture
from volumes.view.probing import Probed, can_probe, ray_length, ray_marks
from volumes.view.verdicts import (
    count_remark,
    count_verdict,
    figures_of,
    path_verdict,
    penumbra_verdict,
    term_verdict,
    texel_verdict,
)

SPACING = 28  # pixels from one mark to the next; widget.css makes them 22 wide


def probe_labels(view: View, picture: Picture) -> dict[str, Any]:
    probed, frustum = picture.probed, picture.frustum
    crossings = None if probed.seen_light else probed.crossings
    marks = [*_marks_of(crossings, frustum, view.size)] if crossings else []
    words = [*_in_words(probed, view.technique)] if view.probe and can_probe(view.technique) else []
    if any(mark["kind"] == "sum" for mark in marks):
        words.append("A grey mark is the sum of crossings that lie close together.")
    if probed.other_light is not None:
        words.append(f"This is light {probed.other_light + 1}. An earlier one does not reach here.")
    if probed.point is not None and (place := json_place(frustum, probed.point)):
        marks.append({"place": place, "text": "", "kind": "surface"})
    return {
        "ray": [place for each in _line_of(probed, frustum) if (place := json_place(frustum, each))],
        "marks": marks,
        "probe": words,
    }


def json_place(frustum: CameraView, point: Floats) -> list[float] | None:
    place = place_of(frustum, point)
    return None if place is None else place.tolist()


def _line_of(probed: Probed, frustum: CameraView) -> list[Floats]:
    """The way to a blocking triangle, a texel's outline, or the pixel's ray."""
    if path := probed.path:
        return [path.point, path.culprit.crossing] if path.culprit and path.faces_light else []
    if texel := probed.texel:
        return [*texel.corners, texel.corners[0]]
    if probed.crossings and not probed.seen_light:
        # Many points, since part of the ray may be behind the eye.
        return [probed.crossings.ray.at(distance) for distance in np.linspace(0, ray_length(frustum), 40)]
    return []


def _marks_of(crossings: Explanation, frustum: CameraView, size: tuple[int, int]) -> Iterator[dict[str, Any]]:
    for place, crossing in ray_marks(crossings, frustum, size, SPACING):
        if isinstance(crossing, int):
            yield {"place": place.tolist(), "text": signed(crossing), "kind": "sum"}
        else:
            kind = "entry" if crossing.sign > 0 else "exit"
            yield {"place": place.tolist(), "text": signed(crossing.sign), "kind": kind}


def _in_words(probed: Probed, technique: Technique) -> tuple[str, ...]:
    """The explanation as lines of text. The first is a heading."""
    if probed.seen_light:
        return penumbra_verdict(probed.seen_light.coverage)
    if probed.path:
        return path_verdict(probed.path)
    if probed.texel:
        return *texel_verdict(probed.texel), *_figures(probed.texel)
    if probed.term:
        figures = (f"{name}: {number}" for _, name, number in figures_of(probed.term))
        return *term_verdict(probed.term), *figures
    if probed.crossings:
        return (
            count_verdict(probed.crossings),
            *_sums(probed.crossings),
            count_remark(probed.crossings, technique),
        )
    if probed.no_shadow:
        return probed.no_shadow
    return "Nothing to explain", "This pixel shows no surface that a shadow could fall on."


def _sums(crossings: Explanation) -> Iterator[str]:
    if math.isinf(crossings.surface):
        return
    before, behind = ([each.sign for each in part] for part in (crossings.before, crossings.behind))
    zpass = f"{before.count(1)} in {MINUS} {before.count(-1)} out = {signed(crossings.zpass)}"
    zfail = f"{behind.count(-1)} out {MINUS} {behind.count(1)} in = {signed(crossings.zfail)}"
    yield f"z-pass, crossings before the surface: {zpass}"
    yield f"z-fail, crossings behind it: {zfail}"


def _figures(texel: Texel) -> Iterator[str]:
    stored = "is empty" if math.isinf(texel.stored) else f"holds the depth {texel.stored:.4g}"
    own = f"This point's depth is {texel.own:.4g}, less a bias of {texel.bias:.2g}."
    yield f"Texel {texel.column}, {texel.row} {stored}. {own}"
    if not (filtering := texel.filtering):
        return
    if (penumbra := filtering.penumbra) and (blockers := penumbra.search.taps.blocked.sum()):
        yield f"Blockers found: {blockers}. The penumbra is {penumbra.width:.2g} wide."
    blocked = filtering.taps.blocked
    yield f"Taps blocked: {blocked.sum()} of {len(blocked)}."
