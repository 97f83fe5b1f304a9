"""Stencil shadow volumes with no silhouette work on the processor: a geometry shader does it all."""

from collections.abc import Iterator
from typing import Literal

from attrs import define, field

from volumes import arguments
from volumes.frame.frame import Frame
from volumes.frame.light import FrameLight
from volumes.geometry.transforms import measured_from
from volumes.gl.api import GL
from volumes.gl.programs import defines, glsl
from volumes.gl.rasteriser import BEHIND
from volumes.techniques.base import ShadowTerm, Technique


@define
class GeometryShaderStencil(Technique):
    """Shadow volumes that a geometry shader extrudes, from each triangle and its three neighbours.

    The "exact" `rule` gives every triangle a volume, less the sides that its neighbours cancel. It is right
    on any mesh. The "textbook" rule uses only triangles that face the light, and needs closed, well-wound
    meshes.
    """

    rule: Literal["exact", "textbook"] = field(default="exact", kw_only=True, validator=arguments.in_literal)

    def suits_multisampling(self, frame: Frame) -> bool:
        return True

    def shadow(self, frame: Frame, light: FrameLight) -> ShadowTerm:
        return ShadowTerm(stencil=self._count(frame, light))

    def _count(self, frame: Frame, light: FrameLight) -> Iterator[str]:
        """By z-fail, as in stencil/reference.py."""
        source = defines(TEXTBOOK=self.rule == "textbook") + glsl(__package__, "geometry_shader.glsl")
        position = measured_from(frame.eye, light.position)
        GL.glStencilOpSeparate(GL.GL_BACK, GL.GL_KEEP, GL.GL_INCR_WRAP, GL.GL_KEEP)
        GL.glStencilOpSeparate(GL.GL_FRONT, GL.GL_KEEP, GL.GL_DECR_WRAP, GL.GL_KEEP)
        frame.draw_adjacency(light, source, light=position)
        yield "sides and far caps"

        # A near cap lies on its caster, and must count as behind it. So it needs a draw with a depth offset.
        GL.glEnable(GL.GL_POLYGON_OFFSET_FILL)
        GL.glPolygonOffset(*BEHIND)
        frame.draw_adjacency(light, defines(NEAR_CAP=True) + source, light=position)
        GL.glDisable(GL.GL_POLYGON_OFFSET_FILL)
        yield "near caps"
