"""The shadows that were made for one camera, seen from another: for a frozen view, and to measure flicker."""

import re

from volumes.arrays import Float32s
from volumes.casting.haze.rays import Rays
from volumes.frame.frame import Frame
from volumes.frame.light import FrameLight
from volumes.techniques.base import BoundedTerm, ShadowTerm, Technique
from volumes.techniques.shadow_map.light_views import MapTerm

# Positions are measured from each camera's own eye.
FROM_OTHER_EYE = """
uniform vec3 eye_shift;
vec3 transmittance(vec3 position, vec3 normal) { return as_built(position + eye_shift, normal); }
"""


class HeldShadows(Technique):
    """Asks a `technique` about the frame `built`, whichever frame is being drawn.

    A mask or a stencil holds only for the pixels of `built`. Then `failed` is set, and a picture gets its
    own shadows. With `measuring` it gets none, and the lights are as `visibility` has them.
    """

    def __init__(self, technique: Technique, built: Frame, *, measuring: bool = False) -> None:
        self._technique, self._built, self._measuring, self.failed = technique, built, measuring, False
        self.uses_stand_ins = technique.uses_stand_ins  # type: ignore[misc]

    def suits_multisampling(self, frame: Frame) -> bool:
        return self._technique.suits_multisampling(frame)

    def scattered(self, frame: Frame, light: FrameLight, rays: Rays) -> Float32s:
        return self._technique.scattered(frame, light, rays)

    def shadow(self, frame: Frame, light: FrameLight) -> ShadowTerm:
        if not self.failed:
            term = self._term_as_built(light)
            reads_pixel = "gl_FragCoord" in term.glsl and not isinstance(term, MapTerm)  # a map's is noise
            self.failed = term.mask is not None or term.stencil is not None or reads_pixel
        if self.failed:
            return ShadowTerm() if self._measuring else self._technique.shadow(frame, light)
        if not term.glsl:
            return term
        return BoundedTerm(
            glsl=re.sub(r"\btransmittance\b", "as_built", term.glsl) + FROM_OTHER_EYE,
            uniforms={**term.uniforms, "eye_shift": frame.eye - self._built.eye},
            has_horizon=isinstance(term, BoundedTerm) and term.has_horizon,
        )

    def _term_as_built(self, light: FrameLight) -> ShadowTerm:
        lights = self._built.lights(
            stand_ins=self.uses_stand_ins, only=light.index if self._measuring else None
        )
        # Glass has a light pass of its own, which `built` lacks. It takes the light's first.
        passes = [each for each in lights if each.index == light.index]
        same = min(passes, key=lambda each: each.key != light.key, default=None)
        return self._technique.shadow(self._built, same) if same and same.has_shadows else ShadowTerm()
