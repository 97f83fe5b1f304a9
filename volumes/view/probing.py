"""Why a clicked pixel is dark: what each technique can show of it, and where to mark its ray's crossings."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from volumes.arrays import Floats
from volumes.casting.soft.definition import LightCoverage
from volumes.frame.camera_view import CameraView
from volumes.frame.frame import Frame
from volumes.frame.light import FrameLight
from volumes.render.overlays.pixel import Crossing, Explanation, explain
from volumes.render.overlays.subject import casting_light
from volumes.render.overlays.term import TermValue, term_at
from volumes.render.overlays.texel import Texel, texel_at
from volumes.render.overlays.triangle import LightPath, light_path
from volumes.scene.lights import has_size
from volumes.techniques.base import Technique, Workings
from volumes.techniques.options import values_of
from volumes.techniques.registry import is_users
from volumes.techniques.shadow_map.technique import ShadowMap
from volumes.techniques.soft.technique import coverage_at
from volumes.view.navigation import place_of
from volumes.view.verdicts import OUT_OF_REACH, UNSHADOWED

END_ON = 3  # pixels: if every crossing is this near the surface's mark, the ray is seen along its length


class SeenLight(NamedTuple):
    coverage: LightCoverage
    point: Floats  # that sees it
    light: int


class Probed(NamedTuple):
    """What was found at a clicked pixel. Each field is None unless the technique can show it."""

    crossings: Explanation | None = None  # of volumes
    texel: Texel | None = None  # of a depth map
    term: TermValue | None = None  # of a technique that has none of the others
    seen_light: SeenLight | None = None  # with its samples
    path: LightPath | None = None  # past per-triangle volumes
    other_light: int | None = None  # which these are about, if the chosen one does not reach the pixel
    no_shadow: tuple[str, str] | None = None  # why no technique is asked about the pixel
    point: Floats | None = None  # on the surface that was clicked


def can_probe(technique: Technique) -> bool:
    inside = technique.can_show & (Workings.VOLUMES | Workings.DEPTH_MAPS | Workings.TRIANGLES)
    return bool(inside) or is_users(technique)


def probe(frame: Frame, technique: Technique, light_index: int, pixel: tuple[int, int]) -> Probed:
    """Explains the light of that index if it reaches the pixel, or else the first that does."""
    chosen, shown = casting_light(frame, technique, light_index), frame.shown_at(pixel)
    if chosen is None:
        return Probed()
    if not len(shown.rows):
        return _explained(frame, technique, chosen, pixel)
    point = shown.samples.points[0]
    row, lights = shown.rows[0], frame.lights(stand_ins=technique.uses_stand_ins)
    reaching = [light for light in lights if light.source.shadows and light.reaches(point, row)]
    for light in sorted(reaching, key=lambda light: light.index != chosen.index):
        if light.casters.any() and light.receivers[row]:
            other = None if light.index == chosen.index else light.index
            return _explained(frame, technique, light, pixel)._replace(other_light=other, point=point)
    return Probed(no_shadow=UNSHADOWED if reaching else OUT_OF_REACH, point=point)


def _explained(frame: Frame, technique: Technique, light: FrameLight, pixel: tuple[int, int]) -> Probed:
    if isinstance(technique, ShadowMap) and (texel := texel_at(frame, technique, light, pixel)):
        return Probed(texel=texel)
    if not technique.can_show & (Workings.VOLUMES | Workings.TRIANGLES):
        return Probed(term=term_at(frame, technique, light, pixel))
    tested = technique.tested_triangles(frame, light)
    path = light_path(frame, light, tested, pixel) if tested.any() else None
    if Workings.VOLUMES not in technique.can_show:
        return Probed(path=path)
    crossings, coverage = explain(frame, technique, light, pixel), None
    if Workings.LIGHT_SAMPLES in technique.can_show and has_size(light.source):
        coverage = coverage_at(frame, light, pixel, int(values_of(technique)["samples"]))
    if coverage is None:
        decides = path and path.culprit and not crossings.stencil["own"]  # or else the count does
        return Probed(path=path) if decides else Probed(crossings)
    point = frame.shown_at(pixel).samples.points[0]
    return Probed(crossings, seen_light=SeenLight(coverage, point, light.index))


def ray_length(frustum: CameraView) -> float:
    """How much of a probed ray is drawn: enough to run well past the scene."""
    return 3 * frustum.farthest


def ray_marks(
    explanation: Explanation, frustum: CameraView, size: tuple[float, float], spacing: float
) -> Iterator[tuple[Floats, Crossing | int]]:
    """Where to mark the crossings, at least `spacing` pixels apart. Close ones become their sum.

    Those before the surface never join those behind it, so each side still adds up to its own count.
    """
    ray = explanation.ray

    def pixel_of(distance: float) -> Floats | None:
        place = place_of(frustum, ray.at(distance)) if math.isfinite(distance) else None
        return None if place is None else place * size

    if (hit := pixel_of(min(explanation.surface, ray_length(frustum)))) is None:  # it may meet no surface
        return
    for outwards in explanation.before[::-1], explanation.behind:
        seen = [(each, pixel - hit) for each in outwards if (pixel := pixel_of(each.distance)) is not None]
        if not seen or math.hypot(*seen[-1][1]) < END_ON:
            continue
        way = seen[-1][1] / np.linalg.norm(seen[-1][1])
        groups: dict[float, list[Crossing]] = {}  # by the mark's distance from the surface's mark
        last = 0.0
        for crossing, offset in seen:
            if not groups or offset @ way > last + spacing / 2:
                last = max(float(offset @ way), last + spacing)
            groups.setdefault(last, []).append(crossing)
        for along, group in groups.items():
            yield (hit + along * way) / size, group[0] if len(group) == 1 else sum(c.sign for c in group)
