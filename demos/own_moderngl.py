"""Shadow volumes in a moderngl renderer of your own (pip install moderngl). Writes own_moderngl.png.

moderngl's framebuffers have no stencil, so this counts the volumes in a float image, by blending.
"""

import sys

import moderngl
import numpy as np
import trimesh
from PIL import Image
from trimesh.transformations import rotation_matrix, translation_matrix

import volumes as sv

SIZE = 640, 400
VERTEX = """#version 330 core
in vec4 point;  // w is 1 for a surface, and 0 where a volume reaches infinity
uniform mat4 to_clip;
out vec3 position;
void main() { position = point.xyz; gl_Position = to_clip * point; }"""
COUNT = """#version 330 core
out float count;
void main() { count = gl_FrontFacing ? -1.0 : 1.0; }"""
SHADE = """#version 330 core
uniform sampler2D counts;
uniform vec3 lamp;
in vec3 position;
out vec4 color;
void main() {
    bool lit = texelFetch(counts, ivec2(gl_FragCoord.xy), 0).r == 0.0;
    vec3 normal = normalize(cross(dFdx(position), dFdy(position)));
    float cosine = lit ? max(dot(normal, normalize(lamp - position)), 0.0) : 0.0;
    color = vec4(vec3(0.1, 0.12, 0.2) + cosine * vec3(0.9, 0.8, 0.6), 1.0);
}"""

places = [translation_matrix((2.4 * i, 1.4, 0)) @ rotation_matrix(i + 0.5, (1, 1, 0)) for i in (-1, 0, 1)]
rings = sv.Object(trimesh.creation.torus(0.8, 0.25), places)
floor = sv.Object(trimesh.creation.box((10, 0.1, 8)), casts=False)
batch, lamp = sv.CasterBatch([rings, floor]), sv.PointLight((3, 7, 2))

# Your own camera: at (0, 4, 8), looking at the origin. z-fail needs a projection with no far plane.
focal, near = 1 / np.tan(np.radians(45) / 2), 0.5
projection = [
    (focal * SIZE[1] / SIZE[0], 0, 0, 0),
    (0, focal, 0, 0),
    (0, 0, -1 + 1e-6, -2 * near),
    (0, 0, -1, 0),
]
to_clip = projection @ rotation_matrix(np.arctan2(4, 8), (1, 0, 0)) @ translation_matrix((0, -4, -8))

context = moderngl.create_context(standalone=True, **{"backend": "egl"} if sys.platform == "linux" else {})
counting, shading = (context.program(VERTEX, fragment) for fragment in (COUNT, SHADE))
depth, counts = context.depth_renderbuffer(SIZE), context.texture(SIZE, 1, dtype="f4")
picture, counter = context.framebuffer(context.renderbuffer(SIZE), depth), context.framebuffer(counts, depth)


def draw(program, triangles):
    program["to_clip"].write(to_clip.T.astype("f4").tobytes())  # GLSL is column-major
    layout = context.buffer(triangles), f"{triangles.shape[-1]}f", "point"
    context.vertex_array(program, [layout]).render()


parts = [batch.vertices(i)[:, thing.mesh.faces].reshape(-1, 3, 3) for i, thing in enumerate(batch.objects)]
surfaces, volumes = np.concatenate(parts), batch.volumes(lamp)

# 1. Fill the depth buffer.
counter.clear()
picture.use()
picture.clear()
context.enable(moderngl.DEPTH_TEST)
draw(shading, surfaces)

# 2. z-fail: behind each surface, add 1 for leaving a volume and subtract 1 for entering one.
counter.depth_mask = False
counter.use()
context.enable(moderngl.BLEND)
context.blend_func, context.depth_func = (moderngl.ONE, moderngl.ONE), ">="
draw(counting, np.concatenate([volumes.sides, volumes.far_caps]))
context.polygon_offset = 1 / 4, 8  # a near cap lies on its caster, and must count as behind it
draw(counting, volumes.near_caps)
context.polygon_offset = 0, 0

# 3. Shade, with the lamp only where the count is 0.
picture.use()
context.disable(moderngl.BLEND)
context.depth_func = "<="
counts.use()
shading["lamp"] = tuple(lamp.position)
draw(shading, surfaces)

upside_down = Image.frombytes("RGB", SIZE, picture.read())  # OpenGL's first row is the bottom one
upside_down.transpose(Image.Transpose.FLIP_TOP_BOTTOM).save("own_moderngl.png")
context.release()
