"""Drawing surfaces under ambient light and one light, each of which becomes shader text and uniforms."""

from volumes.arrays import Bools
from volumes.frame.emission import emission
from volumes.frame.frame import Frame
from volumes.frame.light import FrameLight
from volumes.frame.surfaces.offscreen import with_g_buffer
from volumes.gl.programs import defines, glsl
from volumes.render.canvas import Canvas
from volumes.render.environment import ambience
from volumes.render.shadows import NO_LOOKUP, Lookup


def shade(
    frame: Frame,
    canvas: Canvas,
    rows: Bools,
    *,
    base: bool = False,
    light: FrameLight | None = None,
    lookup: Lookup = NO_LOOKUP,
    stencilled: bool = False,
    second_image: str | None = None,
    g_buffer: bool = False,
    encode: bool = False,
) -> None:
    """`base` adds what needs no light. `stencilled` shades as if in shadow.

    A `second_image` gets the "shadowed" shading, or the "same" one again. A `g_buffer` comes after that.
    """
    if not rows.any():
        return
    parts = [ambience(frame)] if base else []
    if frame.haze_density:
        parts.append((defines(HAZE=True), {"haze_density": frame.haze_density}))
    if light is not None:
        parts += [emission(frame, light), (lookup.text, lookup.uniforms)]
    switches = defines(
        SECOND_IMAGE=second_image and f"{second_image}_shading", STENCILLED=stencilled, ENCODE=encode
    )
    main = glsl(__package__, "transmittance.glsl" if canvas.measures else "shade.glsl")
    catchers = rows & frame.table.catchers
    for some, own in (rows & ~catchers, parts), (catchers, [*parts, frame.catcher_paint]):
        if some.any():
            texts = [switches, glsl(__package__, "encode.glsl"), *(text for text, _ in own)]
            fragment = "\n".join([*texts, glsl(__package__, "reflection.glsl"), main])
            frame.draw(
                some,
                with_g_buffer(fragment, 2 + frame.is_glass) if g_buffer else fragment,
                *(uniforms for _, uniforms in own),
            )
