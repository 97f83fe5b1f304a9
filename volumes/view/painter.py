"""From a view to a picture, in whichever context is current."""

import math
from contextlib import nullcontext
from functools import partial
from time import perf_counter

import attrs
import numpy as np
from attrs import define

from volumes.frame.camera_view import CameraView
from volumes.frame.frame import Frame, HazeEffort
from volumes.frame.stats import FrameStats
from volumes.frame.table import SceneTable
from volumes.gl import state
from volumes.gl.api import GL, checking
from volumes.gl.device import Device
from volumes.gl.targets import Target
from volumes.render.canvas import Canvas, most_samples
from volumes.render.overlays import OVERLAYS, draw_overlays, optimisations_for
from volumes.render.overlays.maps import as_built_for
from volumes.render.overlays.steps import draw_image_pass, draw_up_to, is_count, is_image, with_image_passes
from volumes.render.overlays.subject import Findings, Subject
from volumes.render.passes import draw_frame
from volumes.scene.camera import Camera
from volumes.scene.scene import Scene
from volumes.scene.surroundings import Haze
from volumes.techniques.base import NoShadows, Technique
from volumes.techniques.registry import RAYTRACED, entry_of, is_users
from volumes.view.description import Probe, View
from volumes.view.drafts import Drafts
from volumes.view.probing import Probed, can_probe, probe

DRAFT_PIXELS = 120_000  # about as many as rays can be traced for while things move
DRAFT_RAYS = 33_000  # through the haze
HAZE_SECONDS = 0.3  # for the haze of a still picture. The rest is spread over later paintings.
SETTLING_SECONDS = 0.3  # without a change, before a draft is drawn again in full


@define(eq=False)
class Side:
    """One technique's picture."""

    technique: Technique
    target: Target
    frustum: CameraView
    table: SceneTable
    stats: FrameStats
    passes: list[str]
    findings: Findings
    counting: bool  # whether it shows the stencil as a pass left it


@define(eq=False)
class Picture:
    sides: list[Side]  # the technique, then its rival if there is one
    scene: Scene
    stamp: list[object]
    draft: bool
    probed: Probed
    drafts: Drafts | None  # if a light has a size, or there is haze
    timed: bool
    stepped: bool  # whether it was drawn pass by pass. A whole frame merges some passes.

    @property
    def frustum(self) -> CameraView:
        return self.sides[0].frustum

    def copy_to(self, framebuffer: int, view: View, left: int = 0) -> None:
        """Copies it at the view's size, from column `left` on. A rival goes to the right of the divider."""
        width, height = view.size
        for side, start in zip(self.sides, (0, round(view.divider * width)), strict=False):
            with state.scissored(np.array([(left + start, 0), (left + width, height)])):
                side.target.copy_to(framebuffer, left, view.size)


class Painter:
    """While things move, pictures are drafts: they have few pixels if they are ray traced, and so has haze.

    If it is `thrifty`, a driver that draws in software gives drafts only one sample a pixel.
    If it is `gradual`, lights with a size get drafts too, and their rays are spread over many paintings.
    While it is `timed`, it waits for the driver, so that the stats include the time of drawing.
    """

    def __init__(self, *, thrifty: bool = False, gradual: bool = False) -> None:
        self._gradual, self._most_samples = gradual, most_samples()
        self.timed = True
        self._device = Device()
        self._rough_drafts = thrifty and self._device.is_software
        self._picture: Picture | None = None
        self._painted_at = 0.0
        state.reset()

    def is_current(self, view: View) -> bool:
        last = self._picture
        if last is None or last.stamp != view.picture_stamp() or (self.timed and not last.timed):
            return False
        if last.drafts and last.drafts.share_done is not None:
            return False
        return not last.draft or perf_counter() < self._painted_at + SETTLING_SECONDS

    def paint(self, view: View) -> Picture:
        """Draws the view, or returns the last picture if that is still right."""
        last = self._picture
        if last is not None and self.is_current(view):
            return last
        moving = last is not None and last.stamp != view.picture_stamp()
        self._picture = None  # a failure below leaves its images half drawn
        offers_draft = any(is_users(each) and each.quick_draft() is not each for each in view.techniques)
        is_slow = view.has_sized_light or view.haze or offers_draft
        drafts = Drafts(moving=moving) if self._gradual and is_slow else None
        if last and last.drafts and not (moving or last.drafts.moving):
            drafts = last.drafts
            if drafts.share_done is not None and not drafts.trace_a_little():
                self._picture = last
                return last
        picture = self.paint_afresh(view, drafts, moving=moving)
        if drafts and drafts.lacks_haze:  # a draft shows until the haze is whole
            shown = last if last and last.draft else self.paint_afresh(view, Drafts(moving=True), moving=True)
            picture = attrs.evolve(shown, drafts=drafts)
        elif last is not None and last.timed and not moving:  # keep the times of the first drawing
            for side, drafted in zip(picture.sides, last.sides, strict=True):
                side.stats = drafted.stats
        self._picture, self._painted_at = picture, perf_counter()
        return picture

    def paint_afresh(self, view: View, drafts: Drafts | None = None, *, moving: bool = False) -> Picture:
        """Draws the view, whatever was drawn before. By default it is drawn in full, not as a draft."""
        size, srgb, full_samples = view.size, view.scene.srgb, min(view.samples, self._most_samples)
        traced = RAYTRACED in map(entry_of, view.techniques) or "errors" in view.overlays
        shrink = min((DRAFT_PIXELS / (size[0] * size[1])) ** 0.5, 1) if moving and traced else 1
        pixels = max(round(size[0] * shrink), 1), max(round(size[1] * shrink), 1)
        samples = 1 if moving and self._rough_drafts else full_samples
        stride = math.ceil((pixels[0] * pixels[1] / DRAFT_RAYS) ** 0.5) if moving and view.haze else 1
        deadline = perf_counter() + HAZE_SECONDS
        make_canvas, sides = partial(Canvas, self._device, pixels, samples=samples, srgb=srgb), []
        with checking() if any(map(is_users, view.techniques)) else nullcontext(), self._device.frame():
            for index, technique in enumerate(view.techniques):
                canvas = self._device.keep(
                    ("side", index, moving), make_canvas, stamp=(pixels, samples, srgb)
                )
                names = {
                    name
                    for name in view.overlays
                    if not (index and OVERLAYS[name].is_inset)  # insets show on the left side only
                    and not (view.step is not None and OVERLAYS[name].needs_whole_frame)
                }
                haze = HazeEffort(
                    stride, drafts.haze_jobs[index] if drafts and not moving else None, deadline
                )
                sides.append(self._side(view, technique, names, canvas, view.scale * shrink, drafts, haze))
            probed = self._probed(view, view.probe) if view.probe and can_probe(view.technique) else Probed()
        draft = bool(drafts and moving) or pixels != size or samples != full_samples or stride > 1
        return Picture(
            sides, view.scene, view.picture_stamp(), draft, probed, drafts, self.timed, view.step is not None
        )

    def _side(
        self,
        view: View,
        technique: Technique,
        names: set[str],
        canvas: Canvas,
        scale: float,
        drafts: Drafts | None,
        haze: HazeEffort,
    ) -> Side:
        start = perf_counter()
        view.pose()
        enabled = optimisations_for(names) & view.optimisations
        if view.step is not None:
            # The counts must hold everywhere.
            enabled -= {"single-pass", "clamp", "components", "handover", "scissor"}
        frame = self._frame(view, view.fitted(view.camera), canvas.size, enabled)
        frame.background = view.backdrop or frame.background
        frame.stepping = view.step is not None
        frame.haze_effort = haze
        if isinstance(technique, NoShadows):
            frame.scene.haze = _without_beams(frame.scene)
        built = self._frame(view, view.fitted(view.frozen), canvas.size, enabled) if view.frozen else frame
        drafted = drafts.instead_of(technique) if drafts else technique
        shown = as_built_for(drafted, built) if view.frozen else drafted
        drawn = draw_frame(frame, canvas, shown)
        if self.timed:
            GL.glFinish()  # or we would time only the calls, and not the drawing
        stats = attrs.evolve(frame.stats, frame_seconds=perf_counter() - start)

        last_pass = ""
        if view.step is not None:
            drawn = with_image_passes(built, drafted, drawn)
            steps = drawn[: view.step + 1]
            draw_up_to(frame, canvas, shown, steps)
            last_pass = steps[-1]
        subject = Subject(frame, canvas, drafted, built, view.light, view.parts, scale)
        subject.truth = drafts.truth() if drafts else None
        if view.probe and "slice" in names:
            subject.clicked = self._clicked_frame(view, view.probe), view.probe.pixel
        findings = draw_overlays(subject, names)
        if is_image(last_pass):
            draw_image_pass(subject, drawn, len(steps) - 1)
        counting = bool(last_pass) and is_count(last_pass)
        return Side(technique, canvas.resolved(), frame.view, frame.table, stats, drawn, findings, counting)

    def _probed(self, view: View, click: Probe) -> Probed:
        return self._device.keep(
            "probed",
            lambda: probe(self._clicked_frame(view, click), view.technique, view.light, click.pixel),
            stamp=(click, view.scene_stamp()),
        )

    def _clicked_frame(self, view: View, click: Probe) -> Frame:
        """The frame that was clicked, with no optimisation that would hide a part of a volume."""
        return self._frame(view, click.camera, click.size, optimisations_for({"volumes"}))

    def _frame(self, view: View, camera: Camera, size: tuple[int, int], enabled: frozenset[str]) -> Frame:
        scene, carrier = view.shown_scene, view.carrier
        return Frame(self._device, scene, size, camera=camera, optimisations=enabled, carrier=carrier)


def _without_beams(scene: Scene) -> Haze | None:
    """A `haze_intensity` above 1 brings out beams. With no shadows, it would turn the whole view white."""
    most = max([1, *(light.haze_intensity for light in scene.lights if light.on)])
    return scene.haze and Haze(scene.haze.density, [share / most for share in scene.haze.color])
