"""A small renderer that stands for someone else's: its own framebuffer, matrices and float32 arithmetic."""

import numpy as np

from tests.support import oracle, rays
from volumes.gl.api import GL
from volumes.gl.buffers import Buffer, VertexArray
from volumes.gl.device import Device
from volumes.gl.programs import Program
from volumes.gl.targets import Target
from volumes.gl.textures import Image

SIZE = 160, 120
SHADER = """
#ifdef VERTEX
layout(location = 0) in vec4 point;
uniform mat4 view, projection;
void main() { gl_Position = projection * (view * point); }
#else
out vec4 color;
void main() { color = vec4(1.0, 0.0, 1.0, 1.0); }
#endif
"""


def look_at(eye, target):
    back = oracle.unit(np.subtract(eye, target, dtype=float))
    right = oracle.unit(np.cross((0, 1, 0), back))
    view = np.eye(4)
    view[:3, :3] = right, np.cross(back, right), back
    view[:3, 3] = -view[:3, :3] @ eye
    return view


def perspective(near, far, fov=50):
    focal = 1 / np.tan(np.radians(fov) / 2)
    depth = (-1, -2 * near) if far == np.inf else ((far + near) / (near - far), 2 * far * near / (near - far))
    return np.array([(focal * SIZE[1] / SIZE[0], 0, 0, 0), (0, focal, 0, 0), (0, 0, *depth), (0, 0, -1, 0)])


def orthographic(near, far, height=6):
    projection = np.diag([2 / height * SIZE[1] / SIZE[0], 2 / height, 2 / (near - far), 1])
    projection[2, 3] = (far + near) / (near - far)
    return projection


def surfaces(triangles, view, projection):
    """By ray casts: the point that each pixel shows and its normal, both NaN where there is none."""
    x, y = ((np.arange(side) + 0.5) / side * 2 - 1 for side in SIZE)
    x, y = (grid.ravel() for grid in np.meshgrid(x, -y))
    to_world = np.linalg.inv(projection @ view)
    ends = [np.column_stack([x, y, np.full_like(x, z), np.ones_like(x)]) @ to_world.T for z in (-1, 1 - 1e-9)]
    starts, stops = (end[:, :3] / end[:, 3:] for end in ends)
    steps = oracle.unit(stops - starts)
    t, faces = rays.first_met(triangles, starts, steps)
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    seen = np.where(t < np.linalg.norm(stops - starts, axis=1), t, np.nan)[:, None]
    normal = oracle.unit(normals[faces])
    return starts + seen * steps, normal * -np.sign(np.vecdot(normal, steps))[:, None] + 0 * seen


def truth(triangles, light, view, projection, casters=None):
    """As `oracle.visibility`, for any matrices. A surface that faces away from the light is undecided."""
    points, normals = surfaces(triangles, view, projection)
    lit = ~rays.blocked(triangles if casters is None else casters, points + 1e-6 * normals, light)
    cosines = np.vecdot(normals, oracle.unit(light[:3] - light[3] * points))
    return np.where(np.isnan(cosines), np.nan, np.where(cosines < 0.02, oracle.GRAZING, lit)).reshape(
        SIZE[::-1]
    )


class Guest:
    def __init__(self, size=SIZE, depth=GL.GL_DEPTH24_STENCIL8):
        self.device = device = Device()
        self.target = Target(device, [Image(device, size, GL.GL_RGBA8)], depth and Image(device, size, depth))
        self._program, self._array = Program(device, SHADER), VertexArray(device)

    def clear(self, depth=1):
        self.target.clear((0, 0, 0, 1), depth=True)
        GL.glClearBufferfi(GL.GL_DEPTH_STENCIL, 0, depth, 77)

    def draw(self, triangles, view, projection, test=GL.GL_LESS):
        self._array.attach(Buffer(self.device, np.asarray(triangles, np.float32)), {0: 3})
        self._program.use({"view": view, "projection": projection})
        GL.glEnable(GL.GL_DEPTH_TEST)
        GL.glDepthFunc(test)
        GL.glDrawArrays(GL.GL_TRIANGLES, 0, 3 * len(triangles))

    def lit(self):
        """1 where the stencil is 0, and NaN where nothing was drawn."""
        return np.where(self.target.read()[..., 0] > 0, self.target.read_stencil() == 0, np.nan)
