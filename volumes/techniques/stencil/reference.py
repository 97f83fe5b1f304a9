"""Stencil shadow volumes from top to bottom, with nothing done for speed.

A caster's shadow volume is the region that it hides from the light (Crow 1977). A surface is in shadow where
it lies inside a volume, and the stencil buffer can count that for all pixels at once (Heidmann 1991).
"""

from collections.abc import Callable, Iterator

import numpy as np
from attrs import define, field

from volumes import arguments
from volumes.arrays import Floats, Ints
from volumes.casting.volume import Volume, volume_from
from volumes.frame.frame import Frame
from volumes.frame.light import FrameLight
from volumes.gl.api import GL
from volumes.gl.rasteriser import BEHIND
from volumes.techniques.base import ShadowTerm, Technique


def turned_to_light(vertices: Floats, faces: Ints, light: Floats) -> Ints:
    """Every face, wound so that its front is towards the light. Either side of a face blocks light."""
    a, b, c = vertices[faces.T]
    normals = np.cross(b - a, c - a)
    to_light = light[:3] - light[3] * a  # w is 1 for a lamp, and 0 for a sun
    facing = np.vecdot(normals, to_light)
    # A face that the light meets edge on blocks nothing.
    reach = np.linalg.norm(to_light, axis=1) + light[3] * np.linalg.norm(b - a, axis=1)
    edge_on = 1e-9 * np.linalg.norm(normals, axis=1) * reach
    return np.concatenate([faces[facing > edge_on], faces[facing < -edge_on, ::-1]])


def silhouette(faces: Ints) -> Ints:
    """The edges of these faces that do not cancel, as (start, end).

    Two neighbours run their shared edge in opposite directions, so it cancels. What is left is the outline
    of the shadow, even on an open or mis-wound mesh (Kim, Kim and Turk 2008).
    """
    edges = faces[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)
    directions = np.where(edges[:, 0] < edges[:, 1], 1, -1)
    distinct, which = np.unique(np.sort(edges, axis=1), axis=0, return_inverse=True)
    sums: Ints = np.bincount(which.ravel(), directions).astype(int)
    return np.where(sums[:, None] > 0, distinct, distinct[:, ::-1]).repeat(np.abs(sums), axis=0)


def shadow_volume(vertices: Floats, faces: Ints, light: Floats) -> tuple[Floats, Ints]:
    """Homogeneous vertices and faces: a closed surface, wound counter-clockwise seen from outside."""
    n = len(vertices)
    # Vertex v + n is vertex v pushed infinitely far from the light: w = 0 (Everitt and Kilgard 2002).
    near = np.column_stack([vertices, np.ones(n)])
    far = np.column_stack([light[3] * vertices - light[:3], np.zeros(n)])

    near_cap = turned_to_light(vertices, faces, light)
    a, b = silhouette(near_cap).T
    sides = np.column_stack([b, a, a + n, b, a + n, b + n]).reshape(-1, 3)  # a quad for each edge
    far_cap = near_cap[:, ::-1] + n
    return np.concatenate([near, far]), np.concatenate([near_cap, sides, far_cap])


@define
class ReferenceStencil(Technique):
    """Stencil shadow volumes, written to be read. `Stencil` is much faster, and also colours shadows.

    `build(vertices, faces, light)` may replace the function that makes one caster's volume. It takes (n, 3)
    vertices in the world, (m, 3) faces and the light as (x, y, z, w), and returns (k, 4) homogeneous vertices
    and (j, 3) faces.
    """

    build: Callable[[Floats, Ints, Floats], tuple[Floats, Ints]] | None = field(
        default=None, validator=arguments.requiring(callable, "a function")
    )

    def volumes(self, frame: Frame, light: FrameLight) -> list[Volume]:
        build = self.build or shadow_volume
        return [
            volume_from(build(vertices.copy(), faces, light.position.copy()), vertices)
            for vertices, faces in frame.meshes(light)
        ]

    def shadow(self, frame: Frame, light: FrameLight) -> ShadowTerm:
        return ShadowTerm(stencil=self._count(frame, light))

    def suits_multisampling(self, frame: Frame) -> bool:
        return True

    def _count(self, frame: Frame, light: FrameLight) -> Iterator[str]:
        """z-fail, or depth-fail (Bilodeau and Songy 1999; Carmack 2000).

        Follow a pixel's ray from the surface that it shows to infinity. Add 1 where it leaves a volume, and
        subtract 1 where it enters one. The sum is the number of volumes that hold the surface: 0 means lit.
        """
        # The depth buffer already holds the scene. Test against it, but write neither depth nor colour.
        GL.glEnable(GL.GL_DEPTH_TEST)
        GL.glDepthFunc(GL.GL_LESS)
        GL.glDepthMask(False)
        GL.glColorMask(False, False, False, False)

        # Draw every volume twice: first only its back faces, and then only its front faces.
        GL.glEnable(GL.GL_STENCIL_TEST)
        GL.glStencilFunc(GL.GL_ALWAYS, 0, 0xFF)
        GL.glEnable(GL.GL_CULL_FACE)
        volumes = self.volumes(frame, light)
        for faces, culled, change in (
            ("back", GL.GL_FRONT, GL.GL_INCR_WRAP),
            ("front", GL.GL_BACK, GL.GL_DECR_WRAP),
        ):
            GL.glCullFace(culled)
            # What to do where the stencil test fails, where the depth test fails, and where both pass.
            GL.glStencilOp(GL.GL_KEEP, change, GL.GL_KEEP)
            for volume in volumes:
                frame.draw_triangles(volume.vertices[volume.sides], light)
                frame.draw_triangles(volume.vertices[volume.far_cap], light)
                # The near cap lies on the caster. It must count as behind it, or lit faces would turn dark.
                # The driver rounds the corners of both, so the cap is moved back by more than that.
                GL.glEnable(GL.GL_POLYGON_OFFSET_FILL)
                GL.glPolygonOffset(*BEHIND)
                frame.draw_triangles(volume.vertices[volume.near_cap], light)
                GL.glDisable(GL.GL_POLYGON_OFFSET_FILL)
            yield f"z-fail count, {faces} faces"
