"""Stencil shadow volumes from scratch: the whole algorithm in one file, to be read from the top.

A caster's shadow volume is the space that it hides from a light (Crow 1977). For each light we
  1. find the silhouette of each caster,
  2. extrude it away from the light, and close both ends with caps,
  3. count, in the stencil buffer, how many volumes hold the surface at each pixel,
  4. add the light where that count is 0.

Drag to look around, scroll to come closer, press V to see the volumes and Space to pause.
"""

import argparse
import math

import numpy as np
import pyglet
from OpenGL import GL as gl
from OpenGL.GL.shaders import compileProgram, compileShader
from trimesh import creation  # only to make the shapes
from trimesh.transformations import rotation_matrix, transform_points

# ---- The geometry. A light is (x, y, z, 1) for a lamp, or (x, y, z, 0) for the direction to a sun. ----


class Mesh:
    """Any (n, 3, 3) triangles. They need not be closed, or wound the same way."""

    def __init__(self, triangles, color, casts=True):
        # Weld equal corners, so that two triangles which share an edge use the same two indices for it.
        self.vertices, indices = np.unique(np.reshape(triangles, (-1, 3)), axis=0, return_inverse=True)
        self.faces = indices.reshape(-1, 3)
        self.color, self.casts = color, casts


def turn_to_light(vertices, faces, light):
    """The faces, each wound anticlockwise as the light sees it. Either side of a triangle blocks light."""
    a, b, c = vertices[faces].transpose(1, 0, 2)
    normals = np.cross(b - a, c - a)
    to_light = light[:3] - light[3] * a
    faces_light = (normals * to_light).sum(axis=1) > 0
    return np.where(faces_light[:, None], faces, faces[:, ::-1])


def silhouette(faces):
    """Step 1: the edges that bound the shadow, as (start, end) pairs. `faces` are turned to the light.

    Think of each triangle as having a volume of its own, with one side for each edge. Two triangles that
    run along an edge in opposite directions have opposite sides there, and those cancel. The sides that
    remain form a closed volume, whatever the mesh (Kim, Kim and Turk 2008).
    """
    starts, ends = faces.ravel(), np.roll(faces, -1, axis=1).ravel()
    # Give each edge one number, the same in both directions. Then add +1 for one direction, -1 for the other.
    count = faces.max() + 1
    numbers = np.minimum(starts, ends) * count + np.maximum(starts, ends)
    numbers, edge_of = np.unique(numbers, return_inverse=True)
    sums = np.bincount(edge_of, weights=np.sign(ends - starts)).astype(int)
    edges = np.column_stack(np.divmod(numbers, count))
    edges = np.where(sums[:, None] > 0, edges, edges[:, ::-1])
    # Most sums are 0. The rim of a hole has 1, and a fold where two faces overlap has 2.
    return np.repeat(edges, np.abs(sums), axis=0)


def shadow_volume(mesh, light):
    """Step 2: the near cap, the sides and the far cap, as (n, 3, 4) triangles that face out of the volume."""
    faces = turn_to_light(mesh.vertices, mesh.faces, light)
    start, end = silhouette(faces).T
    # A point with w = 0 is infinitely far away in the direction (x, y, z) (Everitt and Kilgard 2002).
    near = with_w(mesh.vertices, 1)
    far = with_w(light[3] * mesh.vertices - light[:3], 0)
    sides = np.stack([near[end], near[start], far[start], near[end], far[start], far[end]], axis=1)
    return near[faces], sides.reshape(-1, 3, 4), far[faces[:, ::-1]]


def with_w(points, w):
    return np.column_stack([points, np.full(len(points), w)])


def camera_matrix(eye, target, aspect, fov=40, near=0.1):
    """From the world to clip space. There is no far plane, since it would cut the volumes open."""
    forward = np.subtract(target, eye) / math.dist(target, eye)
    right = np.cross(forward, (0, 1, 0))
    right /= np.linalg.norm(right)
    axes = np.array([right, np.cross(right, forward), forward])
    x, y, depth = np.column_stack([axes, -axes @ eye])  # each row gives one coordinate in the camera's frame
    zoom = 1 / math.tan(math.radians(fov) / 2)
    # z / w goes from -1 at the near plane to just under 1 at infinity, which leaves room for rounding.
    z = (1 - 1e-5) * depth - (0, 0, 0, (2 - 1e-5) * near)
    return np.array([zoom / aspect * x, zoom * y, z, depth])


# ---- The drawing. ----

VERTEX_SHADER = """#version 330 core
uniform mat4 camera;
layout(location = 0) in vec4 vertex;
out vec3 point;
void main() {
    point = vertex.xyz;
    gl_Position = camera * vertex;
}"""

FRAGMENT_SHADER = """#version 330 core
uniform vec3 color;
uniform vec4 light;  // all zeros for ambient light
in vec3 point;
out vec4 result;
void main() {
    vec3 normal = normalize(cross(dFdx(point), dFdy(point)));  // the triangle's, on the side that we see
    float brightness = 0.8 + 0.2 * normal.y;
    if (light != vec4(0)) brightness = max(dot(normal, normalize(light.xyz - light.w * point)), 0.0);
    result = vec4(color * brightness, 1);
}"""

SKY, AMBIENT, NO_LIGHT = (0.07, 0.08, 0.13), np.array([0.2, 0.22, 0.33]), (0, 0, 0, 0)


class Renderer:
    def __init__(self):
        gl.glBindVertexArray(gl.glGenVertexArrays(1))
        self.buffer = gl.glGenBuffers(1)
        gl.glBindBuffer(gl.GL_ARRAY_BUFFER, self.buffer)
        gl.glVertexAttribPointer(0, 4, gl.GL_FLOAT, False, 0, None)
        gl.glEnableVertexAttribArray(0)
        vertex_shader = compileShader(VERTEX_SHADER, gl.GL_VERTEX_SHADER)
        self.program = compileProgram(vertex_shader, compileShader(FRAGMENT_SHADER, gl.GL_FRAGMENT_SHADER))
        gl.glUseProgram(self.program)
        for feature in gl.GL_DEPTH_TEST, gl.GL_STENCIL_TEST, gl.GL_BLEND:
            gl.glEnable(feature)

    def draw_frame(self, meshes, lights, camera, show_volumes=False):
        """`lights` holds (position, colour) pairs."""
        gl.glUniformMatrix4fv(gl.glGetUniformLocation(self.program, "camera"), 1, True, camera.astype("f4"))
        # Draw with ambient light. The depth buffer then says which surface each pixel shows.
        gl.glDepthMask(True)
        gl.glClearColor(*SKY, 1)
        gl.glClear(gl.GL_COLOR_BUFFER_BIT | gl.GL_DEPTH_BUFFER_BIT)
        gl.glDepthFunc(gl.GL_LESS)
        gl.glStencilFunc(gl.GL_ALWAYS, 0, 0xFF)
        gl.glBlendFunc(gl.GL_ONE, gl.GL_ZERO)
        self.draw_meshes(meshes, NO_LIGHT, AMBIENT)

        gl.glDepthMask(False)
        gl.glBlendFunc(gl.GL_ONE, gl.GL_ONE)  # from here on, colours add up
        for light, color in lights:
            volumes = [shadow_volume(mesh, light) for mesh in meshes if mesh.casts]
            self.count_volumes(volumes)
            # Step 4: add this light to the surfaces that are seen, where they are inside no volume.
            gl.glDepthFunc(gl.GL_LEQUAL)
            gl.glStencilFunc(gl.GL_EQUAL, 0, 0xFF)
            gl.glStencilOp(gl.GL_KEEP, gl.GL_KEEP, gl.GL_KEEP)
            self.draw_meshes(meshes, light, color)
            if show_volumes:
                gl.glStencilFunc(gl.GL_ALWAYS, 0, 0xFF)
                for _, sides, _ in volumes:
                    self.draw_triangles(sides, NO_LIGHT, np.multiply(color, 0.04))

    def count_volumes(self, volumes):
        """Step 3, by z-fail: follow each pixel's ray on from its surface, to infinity.

        The ray leaves a volume through a back face, and enters one through a front face. It ends outside
        them all, so exits minus entries is the number of volumes that hold the surface. The faces on this
        part of the ray are those that fail the depth test. It does not matter if the camera is in shadow.
        """
        gl.glClear(gl.GL_STENCIL_BUFFER_BIT)
        gl.glColorMask(False, False, False, False)
        gl.glStencilFunc(gl.GL_ALWAYS, 0, 0xFF)
        # The three actions are for: stencil test fails, depth test fails, both pass.
        # The count wraps around, so the order of the faces does not matter. 8 bits hold up to 255 layers.
        gl.glStencilOpSeparate(gl.GL_BACK, gl.GL_KEEP, gl.GL_INCR_WRAP, gl.GL_KEEP)
        gl.glStencilOpSeparate(gl.GL_FRONT, gl.GL_KEEP, gl.GL_DECR_WRAP, gl.GL_KEEP)
        for near_cap, sides, far_cap in volumes:
            # The near cap is the caster itself, so it is never in front of what is seen. We make it always
            # fail the depth test. Comparing two equal depths would leave the answer to rounding.
            gl.glDepthFunc(gl.GL_NEVER)
            self.draw_triangles(near_cap)
            gl.glDepthFunc(gl.GL_LESS)
            self.draw_triangles(np.concatenate([sides, far_cap]))
        gl.glColorMask(True, True, True, True)

    def draw_meshes(self, meshes, light, color):
        for mesh in meshes:
            self.draw_triangles(with_w(mesh.vertices, 1)[mesh.faces], light, np.multiply(color, mesh.color))

    def draw_triangles(self, triangles, light=NO_LIGHT, color=(0, 0, 0)):
        gl.glUniform4f(gl.glGetUniformLocation(self.program, "light"), *light)
        gl.glUniform3f(gl.glGetUniformLocation(self.program, "color"), *color)
        gl.glBindBuffer(gl.GL_ARRAY_BUFFER, self.buffer)
        gl.glBufferData(gl.GL_ARRAY_BUFFER, np.ascontiguousarray(triangles, "f4"), gl.GL_STREAM_DRAW)
        gl.glDrawArrays(gl.GL_TRIANGLES, 0, 3 * len(triangles))


# ---- A scene, and a window to show it in. ----


def scene_at(time) -> tuple[list, list]:
    """A ring that turns around a broken ball, among pillars, under a warm lamp and a cool sun."""
    upright, spin = rotation_matrix(math.pi / 2, (1, 0, 0)), rotation_matrix(0.5 * time + 1, (1, 1, 0))
    ring = transform_points(creation.torus(1.45, 0.17, 28, 8).triangles.reshape(-1, 3), spin)
    ball = creation.icosphere(1, 0.95).triangles[np.arange(80) % 4 > 0]  # a quarter of its faces are missing,
    ball[::2] = ball[::2, ::-1]  # and half of the rest are wound backwards
    pillar = creation.cylinder(0.25, 1.5, 8, transform=upright).triangles
    pillars = [pillar + np.array([3.6 * math.cos(a), 0.75, 3.6 * math.sin(a)]) for a in np.arange(9) * 0.698]
    floor = creation.cylinder(5.5, 0.3, 64, transform=upright).triangles
    meshes = [
        Mesh(np.add(ring, (0, 1.9, 0)), (1, 0.74, 0.25)),
        Mesh(np.add(ball, (0, 1.9, 0)), (0.95, 0.36, 0.3)),
        Mesh(pillars, (0.45, 0.8, 0.8)),
        Mesh(np.add(floor, (0, -0.15, 0)), (0.9, 0.88, 0.84), casts=False),
    ]
    lamp = np.array([3 * math.cos(0.3 * time + 3.6), 6, 3 * math.sin(0.3 * time + 3.6) + 2, 1])
    return meshes, [(lamp, (0.75, 0.6, 0.4)), (np.array([0.6, 0.6, 0.5, 0]), (0.25, 0.33, 0.45))]


class Window(pyglet.window.Window):
    CONFIG = pyglet.gl.Config(double_buffer=True, depth_size=24, stencil_size=8, sample_buffers=1, samples=4)
    time, heading, rise, distance, paused, show_volumes = 0.0, 0.2, 0.6, 11.5, False, False

    def __init__(self, frames):
        super().__init__(960, 600, "Shadow volumes from scratch", resizable=True, config=self.CONFIG)
        self.renderer, self.frames_left = Renderer(), frames
        pyglet.clock.schedule_interval(self.advance, 1 / 60)

    def advance(self, seconds):
        self.time += 0 if self.paused else seconds

    def on_draw(self):
        eye = self.distance * np.array([math.sin(self.heading), self.rise, math.cos(self.heading)])
        camera = camera_matrix(eye, (0, 0.2, 0), self.width / max(self.height, 1))
        self.renderer.draw_frame(*scene_at(self.time), camera, self.show_volumes)
        self.frames_left -= 1
        if self.frames_left <= 0:
            pyglet.app.exit()

    def on_mouse_drag(self, x, y, dx, dy, buttons, modifiers):
        self.heading, self.rise = self.heading - dx / 200, np.clip(self.rise - dy / 200, 0.02, 3)

    def on_mouse_scroll(self, x, y, dx, dy):
        steps = -dy if pyglet.compat_platform == "darwin" else dy  # pyglet negates the wheel on macOS
        self.distance = np.clip(self.distance * 0.9**steps, 2, 40)

    def on_text(self, text):
        self.show_volumes ^= text.lower() == "v"
        self.paused ^= text == " "


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--frames", type=int, default=math.inf, help="exit after this many")
    Window(parser.parse_args().frames)
    pyglet.app.run()
