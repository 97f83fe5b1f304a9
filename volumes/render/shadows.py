"""Asking a technique for one light's shadow term, and making that ready to shade with."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from attrs import field, frozen

from volumes.arrays import Bools, Ints
from volumes.errors import InputError
from volumes.frame.frame import Frame
from volumes.frame.light import FrameLight
from volumes.frame.stats import timing
from volumes.geometry.aabb import intersection
from volumes.gl.api import GL
from volumes.gl.guest_code import PREFIX, function_as_guest
from volumes.gl.programs import glsl
from volumes.gl.state import configure, scissored, undo_guest_state
from volumes.gl.targets import Target
from volumes.gl.textures import Image, image_of
from volumes.techniques.base import TRANSMITTANCE, BoundedTerm, ShadowTerm, Technique
from volumes.techniques.sampled import Mask


@frozen(eq=False)
class Lookup:
    """Shader text that defines `vec3 shadow_term(vec3 position, vec3 normal)`."""

    text: str = "vec3 shadow_term(vec3 position, vec3 normal) { return vec3(1.0); }\n"
    uniforms: dict[str, Any] = field(factory=dict)
    mask: Mask | None = None  # if the function reads that and nothing else


NO_LOOKUP = Lookup()


@frozen(eq=False, kw_only=True)
class Shadows:
    """A light's term applies to the `shadowed` rows. The `plain` ones are simply lit."""

    lookup: Lookup
    stencil: Iterable[str] | None
    shadowed: Bools
    plain: Bools
    lit_rectangle: Ints  # on screen: all that the light can change
    shadow_rectangle: Ints  # the part of that where shadows can fall


def shining_lights(frame: Frame, technique: Technique) -> list[FrameLight]:
    """The lights that reach something in view."""
    return [light for light in frame.lights(stand_ins=technique.uses_stand_ins) if light.lit.any()]


def shadows_of(technique: Technique, frame: Frame, light: FrameLight) -> Shadows:
    term, shadowed = ShadowTerm(), np.zeros_like(light.lit)
    with timing(frame.stats, "cpu_seconds"):
        if light.has_shadows:
            term, shadowed = technique.shadow(frame, light), light.receivers
            undo_guest_state()
        try:
            lookup = lookup_of(term, frame)  # this uploads the term's arrays
        except InputError as error:
            raise InputError(f"{type(technique).__name__}: {error}") from None

    lit_rectangle = frame.view.screen
    if "scissor" in frame.optimisations:
        lit_rectangle = frame.view.scissor_rectangle(light.lit_bounds(frame.table))
    if light.rectangle is not None:
        lit_rectangle = intersection(lit_rectangle, light.rectangle)
    shadow_rectangle = lit_rectangle
    if isinstance(term, BoundedTerm):
        shadowed = shadowed if term.reached is None else shadowed & term.reached
        if term.scissor is not None:
            shadow_rectangle = intersection(lit_rectangle, term.scissor)
    frame.stats.shadowed_receivers += int(np.count_nonzero(shadowed))
    return Shadows(
        lookup=lookup,
        stencil=term.stencil,
        shadowed=shadowed,
        plain=light.lit & ~shadowed,
        lit_rectangle=lit_rectangle,
        shadow_rectangle=shadow_rectangle,
    )


def lookup_of(term: ShadowTerm, frame: Frame) -> Lookup:
    if not isinstance(term, ShadowTerm):
        raise InputError(f"shadow() must return a ShadowTerm, not {term!r:.40}")
    if term.stencil is not None and not isinstance(term.stencil, Iterator):
        raise InputError(f"stencil must be a generator, from a method that yields, not {term.stencil!r:.40}")
    uniforms: dict[str, Any] = {}
    text, factors = "", []
    if term.glsl or term.uniforms:
        text, uniforms = function_as_guest(frame.device, term.glsl, term.uniforms, TRANSMITTANCE)
        factors.append(f"{PREFIX}transmittance(position, normal)")
    if (mask := term.mask) is not None:
        if not isinstance(mask, Image):
            mask = image_of(frame.device, mask, "mask")
            if np.any(np.asarray(term.mask) > 1 + 1e-3) or np.any(np.asarray(term.mask) < -1e-3):
                raise InputError("mask must hold shares from 0 to 1")
        if mask.size != frame.size:
            raise InputError(f"mask must have the frame's {frame.size[1]} rows and {frame.size[0]} columns")
        text, uniforms = text + "\n" + glsl(__package__, "mask.glsl"), uniforms | {"shadow_mask": mask}
        factors.append("masked()")
    if isinstance(term, BoundedTerm) and term.has_horizon:
        text += "\n#define HAS_HORIZON"
    if not factors:
        return NO_LOOKUP
    return Lookup(
        f"{text}\nvec3 shadow_term(vec3 position, vec3 normal) {{ return {' * '.join(factors)}; }}\n",
        uniforms,
        mask if isinstance(mask, Mask) and len(factors) == 1 else None,
    )


def stencil_passes(frame: Frame, passes: Iterable[str], target: Target, rectangle: Ints) -> Iterator[str]:
    """Runs a term's passes on a `target` that holds the scene's depth and a stencil of zeros."""
    frame.stencil_target = target
    target.bind()
    configure(depth=GL.GL_LESS, write_color=False, stencil=GL.GL_ALWAYS)
    try:
        with scissored(rectangle):
            names = map(str, passes)
            while True:
                with timing(frame.stats, "cpu_seconds"):  # a generator works only when it is asked
                    name = next(names, None)
                if name is None:
                    break
                yield name
    finally:
        undo_guest_state()
