"""Quicker soft shadows and haze, to keep the window answering until the true ones are ready."""

from collections.abc import Hashable
from time import perf_counter
from typing import ClassVar

import numpy as np

from volumes.arrays import Float32s
from volumes.casting.haze.rays import Rays
from volumes.frame.frame import Frame
from volumes.frame.light import FrameLight
from volumes.frame.stats import timing
from volumes.render.visibility import TRUTH_SAMPLES
from volumes.scene.lights import has_size
from volumes.techniques.base import ShadowTerm, Technique
from volumes.techniques.haze.volumes import between_volumes
from volumes.techniques.raytraced.technique import RAYS, RayTraced, Tracing
from volumes.techniques.soft.technique import SoftVolumes

ROUNDS = 4, 32  # rays from each pixel, on the way to the full number
TRACING_SECONDS = 0.05  # between two looks at the keys and the mouse


class Drafts:
    """What stands in for the techniques of one picture, and the rays that it still waits for."""

    def __init__(self, *, moving: bool) -> None:
        self.moving, self.tracings = moving, dict[Hashable, Tracing | _HazeTracing]()

    def instead_of(self, technique: Technique) -> Technique:
        if type(technique) is RayTraced:  # a subclass may do more than trace
            return _GradualRays(self, int(technique.samples))
        return technique.quick_draft() if self.moving else technique

    def truth(self) -> Technique:
        """For the error view. A few rays would show false errors, so soft volumes stand in for them."""
        return _GradualRays(self, TRUTH_SAMPLES, meanwhile=self.instead_of(SoftVolumes()))

    @property
    def share_done(self) -> float | None:
        """None once no rays are left."""
        jobs = self.tracings.values()
        return None if all(job.done for job in jobs) else sum(job.share_done for job in jobs) / len(jobs)

    def trace_a_little(self) -> bool:
        """Returns whether there is a better picture to draw."""
        until = perf_counter() + TRACING_SECONDS
        while waiting := [job for job in self.tracings.values() if not job.done]:
            job = min(waiting, key=lambda job: job.rounds_done)
            before = job.rounds_done
            job.step()
            if job.rounds_done > before:
                return True
            if perf_counter() > until:
                return False
        return True


class _HazeTracing:
    """As `Tracing` is for surfaces. It has one round."""

    def __init__(self, technique: RayTraced, frame: Frame, light: FrameLight, rays: Rays) -> None:
        self._trace, self._rays = technique.through_haze(frame, light, rays), rays
        self._at_once, self._traced = max(RAYS // int(technique.samples), 1), 0
        self.scattered = np.empty((len(rays.ends), 3), np.float32)
        self.rounds_done, self.share_done, self.done = 0, 0.0, False

    def step(self) -> None:
        part = slice(self._traced, self._traced + self._at_once)
        self.scattered[part], self._traced = self._trace(self._rays.only(part)), part.stop
        self.share_done = min(self._traced / len(self.scattered), 1)
        self.done = self.share_done == 1
        self.rounds_done = int(self.done)


class _GradualRays(Technique):
    uses_stand_ins: ClassVar[bool] = False

    def __init__(self, drafts: Drafts, samples: int, meanwhile: Technique | None = None) -> None:
        self._drafts, self._samples, self._meanwhile = drafts, samples, meanwhile

    def scattered(self, frame: Frame, light: FrameLight, rays: Rays) -> Float32s:
        """Volumes stand in until all the rays are traced."""
        if not (self._drafts.moving or frame.hidden is not None):
            key = light.key, "haze", frame.sample.number, len(rays.ends), self._samples
            if key not in self._drafts.tracings:
                self._drafts.tracings[key] = _HazeTracing(RayTraced(self._samples), frame, light, rays)
            job = self._drafts.tracings[key]
            if isinstance(job, _HazeTracing) and job.done:
                return job.scattered
        return between_volumes(frame, light, rays)

    def shadow(self, frame: Frame, light: FrameLight) -> ShadowTerm:
        samples, meanwhile, tracings = self._samples, self._meanwhile, self._drafts.tracings
        if self._drafts.moving or frame.hidden is not None or not has_size(light.source):
            # Mirrors never get more than a draft.
            quick = meanwhile if meanwhile and has_size(light.source) else RayTraced(min(samples, ROUNDS[0]))
            return quick.shadow(frame, light)
        key = light.key, frame.layer_number, frame.sample.number, samples, meanwhile is None
        if key not in tracings:
            rough = [] if meanwhile else [count for count in ROUNDS if count < samples]
            tracings[key] = Tracing(frame, light, [*rough, samples])
        job = tracings[key]
        assert isinstance(job, Tracing)
        if meanwhile and not job.done:
            return meanwhile.shadow(frame, light)
        with timing(frame.stats, "cpu_seconds"):
            while not job.rounds_done:
                job.step()
        return job.term(frame)
