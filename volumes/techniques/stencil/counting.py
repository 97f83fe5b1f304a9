"""The two ways to count, at each pixel, how many shadow volumes hold the surface seen there.

Follow the pixel's ray. It enters a volume through a front face and leaves through a back face, and the
depth test tells the faces before the surface from those behind it. The stencil buffer keeps the sum, and a
sum of zero means lit. Sums wrap around, so the order of the faces does not matter.
"""

from collections.abc import Iterator, Sequence

from volumes.gl.api import GL
from volumes.gl.device import Device
from volumes.gl.programs import cover_screen
from volumes.gl.state import configure
from volumes.techniques.stencil.volumes import VolumeSet

KEEP, UP, DOWN = GL.GL_KEEP, GL.GL_INCR_WRAP, GL.GL_DECR_WRAP
# How a pass's name ends, and the faces that it leaves out.
BOTH, FRONT, BACK = ("", None), (", front faces", GL.GL_BACK), (", back faces", GL.GL_FRONT)


def count_in_stencil(sets: Sequence[VolumeSet], *, apart: bool = False) -> Iterator[str]:
    """One draw counts both front and back faces. With `apart`, each kind has a pass of its own."""
    # z-pass, or depth-pass (Heidmann 1991), counts from the eye to the surface: entries minus exits.
    # It needs no caps, but takes for granted that the ray starts outside the volume.
    if any(volumes.has_zpass for volumes in sets):
        for faces, culled in (FRONT, BACK) if apart else (BOTH,):
            _begin(culled)
            # What to do where the stencil test fails, where the depth test fails, and where both pass.
            GL.glStencilOpSeparate(GL.GL_FRONT, KEEP, KEEP, UP)
            GL.glStencilOpSeparate(GL.GL_BACK, KEEP, KEEP, DOWN)
            for volumes in sets:
                volumes.draw_zpass()
            yield "z-pass count" + faces

    # z-fail, or depth-fail (Carmack 2000), counts from the surface to infinity: exits minus entries. It holds
    # wherever the eye is, if the volume has its caps and no far plane cuts it (Everitt and Kilgard 2002).
    if any(volumes.has_zfail for volumes in sets):
        for faces, culled in (BACK, FRONT) if apart else (BOTH,):
            _begin(culled)
            GL.glStencilOpSeparate(GL.GL_FRONT, KEEP, DOWN, KEEP)
            GL.glStencilOpSeparate(GL.GL_BACK, KEEP, UP, KEEP)
            for volumes in sets:
                volumes.draw_zfail()
            yield "z-fail count" + faces


def make_counts_one(device: Device) -> None:
    """Sets each count above 1 to 1, which leaves room in the stencil's eight bits."""
    configure(write_color=False, stencil=GL.GL_ALWAYS)
    GL.glStencilFunc(GL.GL_LESS, 1, 0xFF)
    GL.glStencilOp(GL.GL_KEEP, GL.GL_KEEP, GL.GL_REPLACE)
    cover_screen(device, "void main() {}")


def _begin(culled: int | None) -> None:
    configure(depth=GL.GL_LESS, write_color=False, stencil=GL.GL_ALWAYS)
    if culled:
        GL.glEnable(GL.GL_CULL_FACE)
        GL.glCullFace(culled)
