"""How far each technique is from ray tracing, frame by frame."""

from collections import defaultdict
from functools import cached_property
from statistics import fmean
from typing import Any

import numpy as np
from attrs import astuple

from volumes.arrays import Bools, Floats, Pixels
from volumes.comparing.flicker import Reprojection, SeenPoints
from volumes.frame.frame import Frame
from volumes.gl.api import GL
from volumes.gl.state import text
from volumes.render.buffers import shone_on
from volumes.render.haze import DARKEST_LEVEL
from volumes.render.held_shadows import HeldShadows
from volumes.render.renderer import Renderer
from volumes.render.visibility import error_picture, graded_marks, mistakes_of, visibility
from volumes.scene.camera import Camera
from volumes.scene.scene import Scene
from volumes.techniques.base import NoShadows, Technique
from volumes.techniques.raytraced.technique import RayTraced

HAZE_PIXELS, HAZE_POINTS = 20_000, 512


class MeasuringRenderer(Renderer):
    def surfaces(self, scene: Scene) -> SeenPoints:
        with self._frame(scene, NoShadows(), 0) as frame:
            table, lights = frame.table, frame.lights(stand_ins=False)
            shining = [
                (each.position.tobytes(), each.casters.tobytes(), repr(each.source)) for each in lights
            ]
            stamp = table.stamp(np.ones(len(table), bool)), shining
            return SeenPoints(scene.camera, *frame.with_opaque_parts().surfaces(), stamp)

    def shone_on(self, scene: Scene) -> Bools:
        with self._frame(scene, NoShadows(), 0) as frame:
            return shone_on(frame)

    def visibility_from(self, scene: Scene, technique: Technique, camera: Camera) -> Floats:
        """Through another camera. A torch stays with the scene's own."""
        with self._frame(scene, technique, 0) as frame:
            return visibility(_through(camera, frame), technique)

    def held_visibility(self, scene: Scene, technique: Technique, camera: Camera) -> Floats | None:
        """The same, of the shadows that are made for the scene's camera; or None, if they suit no other."""
        with self._frame(scene, technique, 0) as frame:
            held = HeldShadows(technique, frame.with_opaque_parts(), measuring=True)
            image = visibility(_through(camera, frame), held)
            return None if held.failed else image

    def driver(self) -> dict[str, str]:
        with self._context.current():
            names = {"name": GL.GL_RENDERER, "vendor": GL.GL_VENDOR, "version": GL.GL_VERSION}
            return {key: text(name) for key, name in names.items()}


def _through(camera: Camera, frame: Frame) -> Frame:
    return Frame(frame.device, frame.scene, frame.size, camera=camera, carrier=frame.carrier)


class Truth:
    """One frame, traced once for all the techniques. With `flicker`, it is matched to the frame `before`."""

    def __init__(
        self,
        renderer: MeasuringRenderer,
        scene: Scene,
        tracer: RayTraced,
        before: "Truth | None",
        *,
        flicker: bool,
    ) -> None:
        self.renderer, self.scene, self.tracer = renderer, scene, tracer
        traced, shone = renderer.transmittance(scene, tracer), renderer.shone_on(scene)
        self.arrives = np.where(shone[..., None], traced, np.float32("nan"))
        self.haze = _HazeJudge(renderer, scene, tracer)
        self._surfaces = renderer.surfaces(scene) if flicker else None
        self._visibility, self._reprojection = self.arrives.mean(axis=3), None
        # If the animation has added a light, or taken one away, the others cannot be matched.
        if before and before._surfaces and self._surfaces and len(before.arrives) == len(self.arrives):
            self._reprojection = Reprojection(before._surfaces, self._surfaces)
            self._change = self._reprojection.change(before._visibility, self._visibility)
            self._earlier_visibility, self._earlier_camera = before._visibility, before.scene.camera
            self._shadows_move = before._surfaces.shadows_stamp != self._surfaces.shadows_stamp

    def flicker_of(self, technique: Technique, before: Floats | None, now: Floats) -> float | None:
        """From the technique's visibility in the frame before, and in this one."""
        if (points := self._reprojection) is None or before is None:
            return None
        if not isinstance(technique, RayTraced) and not _same_view(self._earlier_camera, self.scene.camera):
            held = self.renderer.held_visibility(self.scene, technique, self._earlier_camera)
            if held is not None:
                return points.flicker(points.held_change(before, held), self._held_change)
        return points.flicker(points.change(before, now), self._change)

    @cached_property
    def _held_change(self) -> Floats:
        """The true change. It takes more rays only if the camera and the shadows have both moved."""
        assert self._reprojection
        held = earlier = self._earlier_visibility
        if self._shadows_move:
            held = self.renderer.visibility_from(self.scene, self.tracer, self._earlier_camera)
        return self._reprojection.held_change(earlier, held)


def _same_view(first: Camera, second: Camera) -> bool:
    return all(map(np.array_equal, astuple(first), astuple(second)))


class Accuracy:
    """One technique's errors in each frame so far, and its pictures of the first."""

    def __init__(self, technique: Technique) -> None:
        self._technique = technique
        self._visibility: Floats | None = None
        self._pictures: dict[str, Pixels] = {}
        self.by_frame: dict[str, list[float | None]] = defaultdict(list)

    def add_frame(self, truth: Truth, true_picture: Pixels) -> None:
        renderer, scene, technique = truth.renderer, truth.scene, self._technique
        is_truth = technique is truth.tracer
        arrives = truth.arrives if is_truth else renderer.transmittance(scene, technique)
        mistakes = mistakes_of(arrives, truth.arrives)
        haze_error, haze_marks = truth.haze.errors_of(technique)
        if not self._pictures:
            marks = mistakes.marks()
            self._pictures = {
                "picture": true_picture if is_truth else renderer.render(scene, technique),
                "errors": error_picture(true_picture, np.where(marks != 0, marks, haze_marks)),
            }
        images = {
            "wrong": mistakes.false_shadow | mistakes.missed_shadow,
            "false_shadow": mistakes.false_shadow,
            "missed_shadow": mistakes.missed_shadow,
            "partial_shadow": mistakes.partial,
            "too_dark": mistakes.too_dark,
            "too_bright": mistakes.too_bright,
            "mean_error": abs(mistakes.error),
        }
        for name, image in images.items():
            self.by_frame[name].append(float(image.mean()))
        before, self._visibility = self._visibility, arrives.mean(axis=3)
        self.by_frame["haze_error"].append(haze_error)
        self.by_frame["flicker"].append(truth.flicker_of(technique, before, self._visibility))

    def figures(self) -> dict[str, Any]:
        """Fields of a `Result`: the pictures, and the means over the frames."""
        known = {name: [v for v in values if v is not None] for name, values in self.by_frame.items()}
        return {**self._pictures, **{name: fmean(values) for name, values in known.items() if values}}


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
