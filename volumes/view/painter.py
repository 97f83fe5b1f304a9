"""From a session to a picture, in whichever context is current."""

from functools import partial
from time import perf_counter
from typing import NamedTuple

import attrs
import numpy as np
from attrs import define

from volumes.arrays import Floats
from volumes.casting.soft.definition import Sight
from volumes.frame.frame import Frame
from volumes.frame.light import FrameLight
from volumes.frame.stats import FrameStats
from volumes.frame.view import View
from volumes.gl import state
from volumes.gl.api import GL
from volumes.gl.device import Device
from volumes.gl.targets import Target
from volumes.render.canvas import Canvas, most_samples
from volumes.render.overlays import Findings, casting_light, draw_overlays, optimisations_for
from volumes.render.overlays.maps import as_built_for
from volumes.render.overlays.pixel import Explanation, explain, ray_through
from volumes.render.overlays.steps import DEPTH_PASS, draw_depth_pass, draw_up_to, is_count, with_depth_passes
from volumes.render.overlays.texel import Texel, texel_at
from volumes.render.passes import passes
from volumes.scene.lights import has_size
from volumes.techniques.base import Technique, has_volumes
from volumes.techniques.registry import entry_of
from volumes.techniques.shadow_map.technique import ShadowMap
from volumes.techniques.soft.receivers import receivers_of
from volumes.techniques.soft.technique import SoftVolumes, sight_at
from volumes.view.drafts import Drafts
from volumes.view.labels.theme import PAPER
from volumes.view.navigation import fitted
from volumes.viewer.kinds import RAYTRACED
from volumes.viewer.light_sizes import any_has_size
from volumes.viewer.session import Session

# They show the finished frame, so they are left out while it is stepped through.
FINISHED = {"counts", "slice", "fill", "errors", "light-view"}
DRAFT_PIXELS = 120_000  # about as many as rays can be traced for while things move
SETTLING_SECONDS = 0.3  # without a change, before a draft is drawn again in full


@define(eq=False)
class Side:
    """One technique's picture."""

    technique: Technique
    target: Target
    view: View
    stats: FrameStats
    passes: list[str]
    findings: Findings
    counting: bool  # whether it shows the stencil as a pass left it


class SeenLight(NamedTuple):
    sight: Sight
    point: Floats  # that sees it
    light: int


@define(eq=False)
class Picture:
    sides: list[Side]  # the current technique, then its rival if there is one
    stamp: list[object]
    draft: bool
    explanation: Explanation | None  # of a probe, with volumes
    texel: Texel | None = None  # of a probe, with a shadow map
    sight: SeenLight | None = None  # of a probe, with soft volumes
    drafts: Drafts | None = None  # if a light has a size

    @property
    def view(self) -> View:
        return self.sides[0].view


class Painter:
    """While things move, pictures are drafts: with `draft_samples` a pixel, and few pixels if ray traced.

    If it is `gradual`, lights with a size get drafts too, and their rays are spread over many paintings.
    """

    def __init__(self, samples: int, draft_samples: int, *, gradual: bool = False) -> None:
        self._gradual = gradual
        most = most_samples()
        self.samples, self._draft_samples = min(samples, most), min(draft_samples, most)
        self._device = Device()
        self._picture: Picture | None = None
        self._painted_at = 0.0
        state.reset()

    def is_current(self, session: Session, size: tuple[int, int]) -> bool:
        last = self._picture
        if last is None or last.stamp != [*session.picture_stamp(), size]:
            return False
        if last.drafts and last.drafts.share_done is not None:
            return False
        return not last.draft or perf_counter() < self._painted_at + SETTLING_SECONDS

    def paint(self, session: Session, size: tuple[int, int], scale: float = 1) -> Picture:
        """The last picture again, if it is current."""
        last = self._picture
        if last is not None and self.is_current(session, size):
            return last
        moving = last is not None and last.stamp != [*session.picture_stamp(), size]
        self._picture = None  # a failure below leaves its images half drawn
        drafts = Drafts(moving=moving) if self._gradual and any_has_size(session.setup.scene) else None
        if last and last.drafts and not (moving or last.drafts.moving):
            drafts = last.drafts
            if drafts.share_done is not None and not drafts.trace_a_little():
                self._picture = last
                return last
        with self._device.frame():
            picture = self._drawn(session, size, scale, drafts, moving=moving)
        if last is not None and not moving:  # a frame that is drawn again has reused all its work
            for side, drafted in zip(picture.sides, last.sides, strict=True):
                side.stats = drafted.stats
        self._picture, self._painted_at = picture, perf_counter()
        return picture

    def _drawn(
        self, session: Session, size: tuple[int, int], scale: float, drafts: Drafts | None, *, moving: bool
    ) -> Picture:
        traced = RAYTRACED in map(entry_of, session.techniques) or "errors" in session.setup.overlays
        shrink = min((DRAFT_PIXELS / (size[0] * size[1])) ** 0.5, 1) if moving and traced else 1
        pixels = max(round(size[0] * shrink), 1), max(round(size[1] * shrink), 1)
        samples, srgb = self._draft_samples if moving else self.samples, session.setup.scene.srgb
        sides = []
        for index, technique in enumerate(session.techniques):
            make = partial(Canvas, self._device, pixels, samples=samples, srgb=srgb)
            canvas = self._device.keep(("viewer canvas", index, moving), make, stamp=(pixels, srgb))
            # Insets lie at the left, where a rival's would not be seen.
            names = session.setup.overlays - ({"light-view", "cascade-boxes", "slice"} if index else set())
            names -= set() if session.step is None else FINISHED
            sides.append(self._side(session, technique, names, canvas, scale * shrink, drafts))
        draft = bool(drafts and moving) or pixels != size or samples != self.samples
        stamp = [*session.picture_stamp(), size]
        return Picture(sides, stamp, draft, *self._probed(session), drafts)

    def _side(
        self,
        session: Session,
        technique: Technique,
        names: set[str],
        canvas: Canvas,
        scale: float,
        drafts: Drafts | None,
    ) -> Side:
        start, device, scene, size = perf_counter(), self._device, session.setup.scene, canvas.size
        session.pose()
        optimisations = optimisations_for(names) & session.optimisations
        if session.step is not None:
            optimisations -= {"single-pass", "clamp", "scissor"}  # so that the counts hold everywhere
        seen_by = partial(Frame, device, scene, size, optimisations=optimisations)
        frame = seen_by(camera=fitted(session.camera, size))
        frame.stepping = session.step is not None
        built = seen_by(camera=fitted(session.frozen, size)) if session.frozen else None
        drafted = drafts.instead_of(technique) if drafts else technique
        shown = as_built_for(drafted, built) if built else drafted
        drawn = list(passes(frame, canvas, shown))
        GL.glFinish()  # or the time would be that of giving the orders
        stats = attrs.evolve(frame.stats, frame_seconds=perf_counter() - start)

        last_pass, probe = "", session.probe
        if session.step is not None:
            drawn = with_depth_passes(built or frame, drafted, drawn)
            steps = drawn[: session.step + 1]
            draw_up_to(frame, canvas, shown, steps)
            last_pass = steps[-1]
        ray = None
        if probe and "slice" in names:
            ray = ray_through(Frame(device, scene, probe.size, camera=probe.camera), *probe.pixel)
        findings = draw_overlays(
            frame,
            canvas,
            drafted,
            names,
            light=session.light,
            parts=session.parts,
            built=built,
            scale=scale,
            ray=ray,
            truth=drafts.truth() if drafts else None,
        )
        if last_pass.startswith(DEPTH_PASS):
            findings.insets = draw_depth_pass(built or frame, canvas, technique, last_pass, scale)
        counting = bool(last_pass) and is_count(last_pass)
        return Side(technique, canvas.resolved(), frame.view, stats, drawn, findings, counting)

    def _probed(self, session: Session) -> tuple[Explanation | None, Texel | None, SeenLight | None]:
        probe, technique = session.probe, session.setup.technique
        if probe is None or not can_probe(technique):
            return None, None, None

        def find() -> tuple[Explanation | None, Texel | None, SeenLight | None]:
            optimisations = optimisations_for({"volumes"})
            frame = Frame(
                self._device,
                session.setup.scene,
                probe.size,
                camera=probe.camera,
                optimisations=optimisations,
            )
            light = casting_light(frame, technique, session.light)
            if light and isinstance(technique, ShadowMap):
                return None, texel_at(frame, technique, light, probe.pixel), None
            if not light:
                return None, None, None
            return (
                explain(frame, technique, light, probe.pixel),
                None,
                _seen(frame, technique, light, probe.pixel),
            )

        return self._device.keep("explanation", find, stamp=(probe, session.scene_stamp()))


def _seen(frame: Frame, technique: Technique, light: FrameLight, pixel: tuple[int, int]) -> SeenLight | None:
    if not (isinstance(technique, SoftVolumes) and has_size(light.source)):
        return None
    sight = sight_at(frame, light, pixel, int(technique.samples))
    point = receivers_of(frame).points[::-1][pixel[::-1]].copy()
    return SeenLight(sight, point, light.index) if sight else None


def can_probe(technique: Technique) -> bool:
    return has_volumes(technique) or isinstance(technique, ShadowMap)


def show(picture: Picture, divider: float, box: tuple[int, int, int, int]) -> None:
    """Copies it to (left, bottom, width, height) of the window, with a rival right of the divider."""
    left, bottom, width, height = box
    GL.glBindFramebuffer(GL.GL_DRAW_FRAMEBUFFER, 0)
    GL.glEnable(GL.GL_SCISSOR_TEST)
    GL.glScissor(0, bottom, left, height)
    GL.glColorMask(True, True, True, True)
    GL.glClearBufferfv(GL.GL_COLOR, 0, np.array(PAPER, np.float32))  # quicker than the panel's blending
    for side, start in zip(picture.sides, (0, round(divider * width)), strict=False):
        GL.glBindFramebuffer(GL.GL_READ_FRAMEBUFFER, side.target.name)
        GL.glScissor(left + start, bottom, width - start, height)
        place = left, bottom, left + width, bottom + height
        smoothing = GL.GL_NEAREST if side.target.size == (width, height) else GL.GL_LINEAR
        GL.glBlitFramebuffer(0, 0, *side.target.size, *place, GL.GL_COLOR_BUFFER_BIT, smoothing)
    GL.glDisable(GL.GL_SCISSOR_TEST)
    GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, 0)
