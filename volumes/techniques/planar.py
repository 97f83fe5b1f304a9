"""Planar projected shadows (Blinn 1988): flatten each caster onto the floor, and draw it there in black."""

from typing import Annotated, ClassVar

import numpy as np
from attrs import define, field
from attrs.validators import optional

from volumes import arguments
from volumes.arguments import TripleField
from volumes.arrays import Floats
from volumes.frame.frame import Frame
from volumes.frame.light import FrameLight
from volumes.geometry.clipping import clip_triangles
from volumes.geometry.transforms import homogeneous, unit
from volumes.gl.api import GL
from volumes.techniques.base import ShadowTerm, Technique, Workings

THICKNESS = 1e-5  # of the plane, as a share of the distance from the eye
PAINT = "uniform float opacity; out vec4 paint; void main() { paint = vec4(opacity); }"
ON_THE_PLANE = f"""
uniform sampler2D darkness;
uniform vec4 plane;
vec3 transmittance(vec3 position, vec3 normal) {{
    bool on_plane = abs(dot(plane, vec4(position, 1.0))) < {10 * THICKNESS} * length(position);
    return vec3(on_plane ? 1.0 - texelFetch(darkness, ivec2(gl_FragCoord.xy), 0).r : 1.0);
}}
"""


def shadow_matrix(plane: Floats, light: Floats) -> Floats:
    """Moves a homogeneous point along its ray from the `light`, until it lies in the `plane`."""
    matrix: Floats = (plane @ light) * np.eye(4) - np.outer(light, plane)
    return matrix


@define
class PlanarShadows(Technique):
    """Casters flattened onto one plane, and blended over it with some `opacity`. Nothing else gets a shadow.

    The plane is `height` from the origin, along its `normal`. By default it is the one that fills most of the
    picture. With `stencil` off, a pixel is darkened again by each triangle that covers it: double blending.
    """

    height: float | None = field(
        default=None, validator=optional(arguments.requiring(np.isfinite, "a finite number"))
    )
    normal: TripleField = field(
        default=(0.0, 1.0, 0.0), kw_only=True, converter=arguments.triple, validator=arguments.DIRECTION
    )
    opacity: Annotated[float, (0, 1)] = field(default=0.75, kw_only=True, validator=arguments.FRACTION)
    stencil: bool = field(default=True, kw_only=True, validator=arguments.SWITCH)

    can_show: ClassVar[Workings] = Workings.IMAGES

    def shadow(self, frame: Frame, light: FrameLight) -> ShadowTerm:
        normal = unit(np.array(self.normal))
        height = _commonest_height(frame, normal) if self.height is None else self.height
        if height is None:
            return ShadowTerm()
        plane = np.append(normal, -height)
        plane *= np.sign(plane @ light.position)  # the light's side is positive
        matrix = shadow_matrix(plane, light.position)

        corners = np.concatenate([vertices[faces] for vertices, faces in frame.meshes(light)])
        # The matrix would also flatten what is under the plane, or above a lamp. Neither casts onto it.
        above_plane = plane - (0, 0, 0, THICKNESS * np.linalg.norm(frame.eye - corners.mean(axis=(0, 1))))
        below_lamp = matrix[3] - (0, 0, 0, 1e-9 * (plane @ light.position))
        triangles = clip_triangles(homogeneous(corners), np.array([above_plane, below_lamp]))[0]

        darkness = frame.draw_into("planar shadow", frame.size)
        GL.glEnable(GL.GL_BLEND)
        GL.glBlendEquation(GL.GL_FUNC_ADD)
        GL.glBlendFunc(GL.GL_ONE, GL.GL_ONE_MINUS_SRC_ALPHA)
        if self.stencil:
            # Draw only where the stencil is 0, and raise it there. So each pixel is blended once.
            GL.glEnable(GL.GL_STENCIL_TEST)
            GL.glStencilFunc(GL.GL_EQUAL, 0, 0xFF)
            GL.glStencilOp(GL.GL_KEEP, GL.GL_KEEP, GL.GL_INCR)
        frame.draw_triangles(triangles @ matrix.T, light, PAINT, opacity=self.opacity)
        from_eye = np.append(normal, normal @ frame.eye - height)
        return ShadowTerm(glsl=ON_THE_PLANE, uniforms={"darkness": darkness, "plane": from_eye})


def _commonest_height(frame: Frame, normal: Floats) -> float | None:
    """Of the surfaces in view that are perpendicular to the `normal`."""
    points, normals = (image[::2, ::2] for image in frame.surfaces())
    points = points[abs(normals @ normal) > 0.999]
    if not len(points):
        return None
    heights, step = np.sort(points @ normal), THICKNESS * np.linalg.norm(points - frame.eye, axis=1).min()
    alike = np.searchsorted(heights, heights + step, "right") - np.arange(len(heights))
    return float(heights[alike.argmax() + alike.max() // 2])
