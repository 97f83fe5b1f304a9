"""Variance and moment shadow maps.

Depths cannot be averaged, but their moments can: the means of z, z^2, and so on. So these maps are blurred
once, like pictures, and a pixel then needs only one sample for a smooth edge.
"""

import math
from typing import Annotated

import numpy as np
from attrs import define, field

from volumes import arguments
from volumes.arrays import Float32s, Floats
from volumes.casting.haze.rays import Rays
from volumes.frame.frame import Frame
from volumes.frame.light import FrameLight
from volumes.geometry.transforms import looking_along, unit_rows
from volumes.gl.api import GL
from volumes.gl.programs import defines, glsl
from volumes.scene.lights import Light, SpotLight
from volumes.techniques.base import ShadowTerm, Technique
from volumes.techniques.haze.marching import marched

WIDEST = math.radians(60)  # from its axis: past this, one frustum has too few texels in its middle

DEPTH = """
uniform vec4 light;   // homogeneous
uniform vec2 depths;  // of the near and far planes
float depth_of(vec3 position) {  // from -1 to 1
    float depth = light.w > 0.0 ? distance(position, light.xyz) : -dot(position, light.xyz);
    return 2.0 * (depth - depths.x) / (depths.y - depths.x) - 1.0;
}
"""
# It stores 1 - z, so that a texel with no caster, which holds 0, is at the far plane.
DRAW = """
out float nearness;
void main() {
    nearness = 1.0 - depth_of(position);
    gl_FragDepth = 1.0 - 0.5 * nearness;
}
"""
BLUR = """
uniform sampler2D image;
out vec4 mean;
void main() {
    mean = vec4(0.0);
    for (int i = -RADIUS; i <= RADIUS; i++) {
#ifdef ACROSS
        ivec2 texel = clamp(ivec2(gl_FragCoord.xy) + ivec2(i, 0), ivec2(0), textureSize(image, 0) - 1);
        float z = 1.0 - texelFetch(image, texel, 0).r;
        mean += MOMENTS == 2 ? vec4(z, z * z, z == 1.0, 0.0) : vec4(z, z * z, z * z * z, z * z * z * z);
#else
        ivec2 texel = clamp(ivec2(gl_FragCoord.xy) + ivec2(0, i), ivec2(0), textureSize(image, 0) - 1);
        mean += texelFetch(image, texel, 0);
#endif
    }
    mean /= float(2 * RADIUS + 1);
}
"""


@define
class MomentShadowMap(Technique):
    """A shadow map of `size` texels a side, blurred over `blur` texels each way.

    With 2 `moments` it is a variance shadow map. Where shadows from different depths overlap, light bleeds
    into them. With 4 it bleeds far less. A `cut` turns any share of light below it to black, which hides
    bleeding but widens shadows.
    """

    size: Annotated[int, (64, 2048)] = field(default=512, validator=arguments.whole(64, 2048))
    moments: int = field(default=4, kw_only=True, validator=arguments.one_of(2, 4))
    blur: Annotated[int, (0, 12)] = field(default=2, kw_only=True, validator=arguments.whole(0, 12))
    cut: Annotated[float, (0, 0.9)] = field(default=0.0, kw_only=True, validator=arguments.between(0, 0.9))

    def scattered(self, frame: Frame, light: FrameLight, rays: Rays) -> Float32s:
        term = self.shadow(frame, light)
        return marched(frame, light, rays, term.glsl, term.uniforms)

    def suits_multisampling(self, frame: Frame) -> bool:
        return True

    def shadow(self, frame: Frame, light: FrameLight) -> ShadowTerm:
        points = np.concatenate([vertices for vertices, _ in frame.meshes(light)]) - frame.eye
        position = light.position - light.position[3] * np.append(frame.eye, 0)
        size, blur = int(self.size), int(self.blur)
        views = projections(light.source, position, points, margin=size / (size - 2 * (blur + 2)))
        near, far = depth_range(position, points)
        room = max(far - near, np.ptp(points, axis=0).max() / 4)  # behind the casters, for what they shadow
        placing = {"light": position, "depths": (near - room / 16, far + room / 2)}

        atlas = len(views) * size, size
        image = frame.draw_into("moments", atlas)
        GL.glEnable(GL.GL_DEPTH_TEST)
        GL.glDepthFunc(GL.GL_LESS)
        GL.glDepthMask(True)
        for index, to_clip in enumerate(views):
            GL.glViewport(index * size, 0, size, size)
            frame.draw_casters(light, to_clip, DEPTH + DRAW, **placing)
        switches = defines(VIEWS=len(views), MOMENTS=int(self.moments), RADIUS=blur)
        image = frame.draw_into("half blurred", atlas, defines(ACROSS=True) + switches + BLUR, image=image)
        image = frame.draw_into("moments", atlas, switches + BLUR, image=image)

        lookup = switches + DEPTH + glsl(__package__, "moments.glsl")
        uniforms = {"moments": image, "to_clip": views, "size": size, "cut": self.cut}
        return ShadowTerm(glsl=lookup, uniforms=uniforms | placing)


def projections(source: Light, light: Floats, points: Floats, margin: float) -> Floats:
    """(n, 4, 4) `to_clip` matrices: one, or six for a cube. Each is `margin` times as wide as it must be.

    They keep depth 0 in clip space, so nothing is cut at a near or far plane.
    """
    if not light[3]:
        axes = looking_along(-light[:3])[:2]
        least, most = (points @ axes.T).min(axis=0), (points @ axes.T).max(axis=0)
        half = max(margin * (most - least).max() / 2, 1e-30)
        return np.array([[*np.c_[axes, -(least + most) / 2] / half, (0, 0, 0, 0), (0, 0, 0, 1)]])

    rays = unit_rows(points - light[:3])
    middle = unit_rows(rays.min(axis=0) + rays.max(axis=0))
    cones = [(math.acos(np.clip((rays @ middle).min(), -1, 1)), middle)]
    if isinstance(source, SpotLight):
        cones.append((math.radians(source.angle), source.direction))
    angle, axis = min(cones, key=lambda cone: cone[0])
    if angle <= WIDEST:
        return np.array([_frustum(light[:3], axis, margin * max(math.tan(angle), 1e-4))])
    return np.array([_frustum(light[:3], axis, margin) for axis in (*np.eye(3), *-np.eye(3))])


def depth_range(light: Floats, points: Floats) -> tuple[float, float]:
    """The casters' least and greatest distance from a lamp, or along a sun's light."""
    if not light[3]:
        depths = points @ -light[:3]
        return float(depths.min()), float(depths.max())
    nearest = np.clip(light[:3], points.min(axis=0), points.max(axis=0))
    return math.dist(nearest, light[:3]), float(np.linalg.norm(points - light[:3], axis=1).max())


def _frustum(origin: Floats, direction: Floats, half: float) -> Floats:
    axes = looking_along(direction)
    x, y, back = np.c_[axes, -axes @ origin]
    return np.array([x / half, y / half, np.zeros(4), -back])
