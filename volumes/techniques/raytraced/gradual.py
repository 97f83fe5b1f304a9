"""Rays to a light with a size, traced a few at a time, so that a window can answer in between."""

from collections.abc import Iterator, Sequence

import numpy as np

from volumes.casting.soft.emitter import emitter_of
from volumes.frame.frame import Frame
from volumes.frame.light import FrameLight
from volumes.gl.textures import image_of
from volumes.techniques.base import BoundedTerm, ShadowTerm
from volumes.techniques.raytraced.sampling import sampled_shares
from volumes.techniques.raytraced.technique import surfaces_of, tracer_of

RAYS = 200_000  # in one step


class Tracing:
    """One light's shadow, traced once for each count of samples in `rounds`. The last is `RayTraced`'s."""

    def __init__(self, frame: Frame, light: FrameLight, rounds: Sequence[int]) -> None:
        self._tracer, self._emitter = (
            tracer_of(frame, light.casters),
            emitter_of(light.source, light.position),
        )
        self._hit, self._points, self._normals = surfaces_of(frame)
        self._arrives = np.ones((len(self._hit), 3), np.float32)
        self._steps = self._trace(rounds)
        self.rounds_done, self.share_done, self.done = 0, 0.0, False

    def step(self) -> None:
        next(self._steps, None)

    def term(self, frame: Frame) -> ShadowTerm:
        """As the last whole round left it."""
        mask = image_of(frame.device, self._arrives.reshape(*frame.size[::-1], 3), "mask")
        return BoundedTerm(mask=mask, has_horizon=True)

    def _trace(self, rounds: Sequence[int]) -> Iterator[None]:
        shares = np.empty_like(self._points)
        for samples in rounds:
            for start in range(0, len(shares), length := RAYS // samples):
                part = slice(start, start + length)
                shares[part] = sampled_shares(
                    self._tracer, self._emitter, self._points[part], self._normals[part], samples
                )
                self.share_done += len(shares[part]) * samples / (len(shares) * sum(rounds))
                yield
            self._arrives[self._hit] = shares
            self.rounds_done += 1
        self.done = True
