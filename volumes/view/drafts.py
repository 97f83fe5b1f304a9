"""Quicker soft shadows and haze, to keep the window answering until the true ones are ready."""

from collections.abc import Hashable
from time import perf_counter
from typing import ClassVar

from volumes.arrays import Float32s
from volumes.casting.haze.rays import Rays
from volumes.frame.frame import Frame
from volumes.frame.light import FrameLight
from volumes.render.visibility import TRUTH_SAMPLES
from volumes.scene.lights import has_size
from volumes.techniques.base import ShadowTerm, Technique
from volumes.techniques.haze.jobs import HazeJob
from volumes.techniques.haze.volumes import between_volumes
from volumes.techniques.raytraced.technique import RayTraced, Tracing
from volumes.techniques.soft.technique import SoftVolumes

ROUNDS = 4, 32  # rays from each pixel, on the way to the full number
TRACING_SECONDS = 0.05  # between two looks at the keys and the mouse


class Drafts:
    """The quick techniques for one picture, and the work that is left for its final version."""

    def __init__(self, *, moving: bool) -> None:
        self.moving, self.tracings = moving, dict[Hashable, Tracing]()
        self.haze_jobs: list[dict[Hashable, HazeJob]] = [{}, {}]  # for a technique, and for its rival

    def instead_of(self, technique: Technique) -> Technique:
        if type(technique) is RayTraced:  # a subclass may do more than trace
            return _GradualRays(self, int(technique.samples))
        return technique.quick_draft() if self.moving else technique

    def truth(self) -> Technique:
        """The error overlay's reference. A few rays would show false errors, so soft volumes come first."""
        return _GradualRays(self, TRUTH_SAMPLES, placeholder=self.instead_of(SoftVolumes()))

    @property
    def _haze(self) -> list[HazeJob]:
        return [job for jobs in self.haze_jobs for job in jobs.values()]

    @property
    def lacks_haze(self) -> bool:
        return any(job.rays_done < len(job.scattered) for job in self._haze)

    @property
    def share_done(self) -> float | None:
        """How much of the work is done, or None once all of it is."""
        if self.lacks_haze:
            return sum(job.rays_done for job in self._haze) / sum(len(job.scattered) for job in self._haze)
        jobs = self.tracings.values()
        return None if all(job.done for job in jobs) else sum(job.share_done for job in jobs) / len(jobs)

    def trace_a_little(self) -> bool:
        """Works for a short time. Returns whether there is now a better picture to draw."""
        until = perf_counter() + TRACING_SECONDS
        if self.lacks_haze:
            for haze in self._haze:
                haze.work_until(until)
            return not self.lacks_haze
        while waiting := [job for job in self.tracings.values() if not job.done]:
            job = min(waiting, key=lambda job: job.rounds_done)
            before = job.rounds_done
            job.step()
            if job.rounds_done > before:
                return True
            if perf_counter() > until:
                return False
        return True


class _GradualRays(Technique):
    """Ray tracing that shows a rough result at once, and improves it over later paintings."""

    uses_stand_ins: ClassVar[bool] = False

    def __init__(self, drafts: Drafts, samples: int, placeholder: Technique | None = None) -> None:
        self._drafts, self._samples, self._placeholder = drafts, samples, placeholder

    def scattered(self, frame: Frame, light: FrameLight, rays: Rays) -> Float32s:
        if self._drafts.moving or frame.hidden:
            return between_volumes(frame, light, rays)
        return RayTraced(self._samples).scattered(frame, light, rays)

    def shadow(self, frame: Frame, light: FrameLight) -> ShadowTerm:
        samples, placeholder, tracings = self._samples, self._placeholder, self._drafts.tracings
        if self._drafts.moving or frame.hidden or not has_size(light.source):
            # Mirrors never get more than a draft.
            quick = (
                placeholder if placeholder and has_size(light.source) else RayTraced(min(samples, ROUNDS[0]))
            )
            return quick.shadow(frame, light)
        which_mask = light.key, frame.layer_number, frame.sample.number, light.horizon_blocks
        key = which_mask, samples, placeholder is None
        if key not in tracings:
            rough = [] if placeholder else [count for count in ROUNDS if count < samples]
            tracings[key] = Tracing(frame, light, [*rough, samples])
        job = tracings[key]
        if placeholder and not job.done:
            return placeholder.shadow(frame, light)
        while not job.rounds_done:
            job.step()
        return job.term(frame)
