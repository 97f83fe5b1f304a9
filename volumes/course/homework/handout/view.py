"""Draws shadows with your code, for all 12 exercises. You do not need to change this file.

Each class is a technique for the viewer. README.md has a command for each, such as:

    volumes demo silhouette --technique view.py:Closed
"""

from dataclasses import dataclass, replace
from importlib import import_module
from itertools import combinations, product
from pathlib import Path
from time import thread_time
from typing import Annotated

import numpy as np
from OpenGL import GL
from scipy import ndimage

import volumes as sv


class Unreadable:
    """An exercise that could not be loaded. It stops only the pictures that use it."""

    def __init__(self, error):
        self.error = error

    def __getattr__(self, name):
        raise self.error


def load(file):
    path = Path(__file__).with_name(file)
    try:
        return import_module(path.stem) if path.suffix == ".py" else path.read_bytes()
    except Exception as error:
        return Unreadable(error)


ex1 = load("ex1_facing.py")
ex2 = load("ex2_silhouette.py")
ex3 = load("ex3_extrusion.py")
ex4 = load("ex4_caps.py")
ex5 = load("ex5_counting.py")
ex6 = load("ex6_broken_meshes.py")
ex7 = load("ex7_shadow_map.py")
ex8 = load("ex8_light_matrix.py")
ex9 = load("ex9_pcf.py")
ex10 = load("ex10_blocker_search.py")
ex11 = load("ex11_chebyshev.py")
ex12 = load("ex12_shader.glsl")

# Shadow volumes: exercises 1 to 6.

# A tetrahedron at infinity, which covers every view.
SKY = np.array([(1, 1, 1, 0), (1, -1, -1, 0), (-1, 1, -1, 0), (-1, -1, 1, 0)])[[*combinations(range(4), 3)],]
STRIPES = "void main() { if (mod(gl_FragCoord.x + gl_FragCoord.y, 8.0) < 4.0) discard; }"


def closed_volume(vertices, faces, light):
    lit = np.array(list(ex1.facing(vertices, faces, light)), bool)
    edges = table(ex2.silhouette(faces, lit), 2)
    return joined(vertices, faces, lit, edges, light)


def any_volume(vertices, faces, light):
    lit = np.array(list(ex1.facing(vertices, faces, light)), bool)
    turned = table(ex6.turn_to_light(faces, lit), 3)
    edges = table(ex6.boundary(turned), 2)
    # `caps` needs a closed mesh. Giving each face an unlit back makes one.
    both = np.vstack([turned, np.flip(turned, axis=1)])
    return joined(vertices, both, np.repeat([True, False], len(turned)), edges, light)


def joined(vertices, faces, lit, edges, light):
    n = len(vertices)
    near_cap, far_cap = ex4.caps(faces, lit, n)
    parts = [near_cap, ex3.sides(edges, n) if len(edges) else [], far_cap]
    return table(ex3.extrude(vertices, light), 4, float), np.vstack([table(part, 3) for part in parts])


def table(rows, columns, kind=int):
    """Any collection of rows as an array, even an empty one."""
    rows = rows if isinstance(rows, np.ndarray) else [list(row) for row in rows]
    return np.array(rows, kind).reshape(len(rows), columns)


class Volumes(sv.ReferenceStencil):
    """A count below 0 is striped. If it were plain shadow, wrong signs would give the right picture."""

    def shadow(self, frame, light):
        return sv.ShadowTerm(stencil=self.passes(frame, light))

    def count(self, frame, light):
        return super().shadow(frame, light).stencil

    def passes(self, frame, light):
        yield from self.count(frame, light)
        # The stencil holds -1 as 255. Clear the values from 192 up, in stripes all over the view.
        GL.glStencilFunc(GL.GL_EQUAL, 0xC0, 0xC0)
        GL.glStencilOp(GL.GL_KEEP, GL.GL_ZERO, GL.GL_ZERO)
        GL.glDisable(GL.GL_CULL_FACE)
        frame.draw_triangles(SKY, light, STRIPES)
        yield "stripes where the count is below 0"


class Closed(Volumes):
    """Your volumes, from exercises 1 to 4."""

    def __init__(self, build=closed_volume):
        super().__init__(build)


class AnyMesh(Volumes):
    """Your volumes, with exercise 6 in place of exercise 2."""

    def __init__(self, build=any_volume):
        super().__init__(build)


class ZPass(Volumes):
    """Right volumes with no far caps, counted by `z_pass` of exercise 5."""

    def count(self, frame, light):
        return count_by(ex5.z_pass, self.volumes(frame, light), frame, light, far_caps=False)


class ZFail(Volumes):
    """Right volumes, counted by `z_fail` of exercise 5."""

    def count(self, frame, light):
        return count_by(ex5.z_fail, self.volumes(frame, light), frame, light, far_caps=True)


def count_by(change, volumes, frame, light, far_caps):
    operations = {1: GL.GL_INCR_WRAP, -1: GL.GL_DECR_WRAP, 0: GL.GL_KEEP}
    for front, side in (True, GL.GL_FRONT), (False, GL.GL_BACK):
        failed, passed = (operations.get(change(front, depth_passed)) for depth_passed in (False, True))
        if None in (failed, passed):
            raise sv.InputError("exercise 5 must return +1, -1 or 0")
        GL.glStencilOpSeparate(side, GL.GL_KEEP, failed, passed)
    GL.glPolygonOffset(1 / 4, 8)
    for volume in volumes:
        frame.draw_triangles(volume.vertices[volume.sides], light)
        if far_caps:
            frame.draw_triangles(volume.vertices[volume.far_cap], light)
        GL.glEnable(GL.GL_POLYGON_OFFSET_FILL)  # the near cap must count as behind the faces that it lies on
        frame.draw_triangles(volume.vertices[volume.near_cap], light)
        GL.glDisable(GL.GL_POLYGON_OFFSET_FILL)
    yield "your count"


# Shadow maps: exercises 7 to 12. All positions are measured from the eye.

WIDEST = 8  # a filter's radius, in texels
STORE = """
uniform vec3 lamp;
out vec4 stored;
void main() { stored = vec4(gl_FragCoord.z, distance(position, lamp), 0.0, 1.0); }
"""


class Maps:
    """One light's maps, each with its matrix. A lamp that shines all around has six."""

    def __init__(self, frame, light, size, matrices_of):
        points, self.normals = frame.surfaces()
        self.points, self.size, self.source = points - frame.eye, size, light.source
        self.seen = ~np.isnan(points[..., 0])
        casters = np.vstack([vertices for vertices, _ in frame.meshes(light)]) - frame.eye
        everything, self.middle = np.vstack([casters, self.points[self.seen]]), casters.mean(axis=0)
        low, high = everything.min(axis=0), everything.max(axis=0)
        spare = (high - low).max() / 100
        self.corners = np.array([*product(*np.c_[low - spare, high + spare])])  # of a box around it all
        self.is_sun, self.lamp = not light.position[3], light.position[:3] - frame.eye
        if self.is_sun:  # distances are measured from a lamp that is very far away
            self.direction = -light.position[:3]
            self.lamp = self.middle - self.direction * 100 * (high - low).max()
        distances = np.linalg.norm(everything - self.lamp, axis=1)
        self.near, self.far = max(distances.min() / 8, distances.max() / 1000), distances.max() * 1.2

        self.matrices = np.array(matrices_of(frame, light, self), float)
        stored = np.array([self.drawn(frame, light, index) for index in range(len(self.matrices))], float)
        self.depths = np.where(stored[..., 3] > 0, stored[..., 0], 1)
        self.distances = np.where(stored[..., 3] > 0, stored[..., 1], self.far)
        for given in self.points, self.matrices, self.depths, self.distances:
            given.flags.writeable = False

    def drawn(self, frame, light, index):
        frame.draw_into(f"map {index + 1}", (self.size, self.size))
        GL.glEnable(GL.GL_DEPTH_TEST)
        GL.glDepthFunc(GL.GL_LESS)
        GL.glDepthMask(True)
        frame.draw_casters(light, self.matrices[index], STORE, lamp=self.lamp)
        texels = np.empty((self.size, self.size, 4), np.float32)
        GL.glReadPixels(0, 0, self.size, self.size, GL.GL_RGBA, GL.GL_FLOAT, texels)
        return texels


class Lookups:
    """Where the surfaces at some pixels lie in the maps. Each attribute has one entry for each pixel."""

    @np.errstate(all="ignore")  # W may be 0
    def __init__(self, maps, pixels):
        self.point, normals = maps.points[pixels], maps.normals[pixels]
        clip = self.point @ maps.matrices[..., :3].mT + maps.matrices[:, None, :, 3]
        off_middle = np.where(clip[..., 3] > 0, abs(clip[..., :2]).max(axis=-1) / clip[..., 3], np.inf)
        self.map = off_middle.argmin(axis=0)
        clip, rows = clip[self.map, np.arange(len(self.map))], maps.matrices[self.map, :, :3]
        self.u, self.v, self.depth = (clip[:, :3] / clip[:, 3:]).T / 2 + 0.5
        self.inside = (off_middle.min(axis=0) < 1) & (abs(self.depth - 0.5) < 0.5)

        self.distance = np.linalg.norm(maps.lamp - self.point, axis=1)
        to_light = (maps.lamp - self.point) / self.distance[:, None]
        lengths = np.linalg.norm(rows[:, :2], axis=2)
        sides = 2 * abs(clip[:, 3:]) / maps.size / lengths  # a texel's width and height, in the world
        leaning = abs(np.vecdot(rows[:, :2], normals[:, None])) / lengths
        self.texel = sides.mean(axis=1)
        # How much deeper the surface gets from one texel to the next, along a diagonal.
        self.rise = np.vecdot(sides, leaning) / abs(np.vecdot(normals, to_light)).clip(0.1)
        self._clip, self._to_light = clip, np.vecdot(rows, to_light[:, None])

    def lift(self, radius, i=slice(None)):
        """How far to move towards the light, so that no tap within `radius` texels gives acne."""
        return self.texel[i] + 1.1 * self.rise[i] * (radius + 0.5)

    @np.errstate(all="ignore")
    def bias(self, radius):
        """The `lift` as a depth."""
        lifted = self._clip + self._to_light * self.lift(radius)[:, None]
        return np.nan_to_num(abs(self.depth - (lifted[:, 2] / lifted[:, 3] / 2 + 0.5)))


def each_pixel(maps, shares_of, seconds):
    """Python is too slow to ask about every pixel. So this asks about a coarse grid of them, and then about
    finer grids where neighbours differ, until the time is up. `shares_of(lookups)` yields the answers.
    """
    deadline, (height, width) = thread_time() + seconds, maps.seen.shape
    shares, step = np.full((-(-height // 32), -(-width // 32)), -1.0), 32  # -1 stands for no surface
    new = np.ones(shares.shape, bool)
    while True:
        rows, columns = np.nonzero(new & maps.seen[::step, ::step])
        for row, column, share in zip(
            rows, columns, shares_of(Lookups(maps, (rows * step, columns * step))), strict=True
        ):
            if share is None:
                raise sv.InputError("your function returned None")
            shares[row, column] = max(float(share), 0)
            if step < 32 and thread_time() > deadline:
                break
        if step == 1:
            return np.where(shares < 0, 1, shares.clip(0, 1))
        differ = ndimage.maximum_filter(shares, 3) - ndimage.minimum_filter(shares, 3) > 0.01
        differ |= shares.size < 4000  # a grid this coarse could miss a whole shadow
        step //= 2
        shape = maps.seen[::step, ::step].shape
        shares, new = (
            a.repeat(2, axis=0).repeat(2, axis=1)[: shape[0], : shape[1]] for a in (shares, differ)
        )
        new[::2, ::2] = False  # these have been asked
        new &= thread_time() < deadline


@dataclass
class MapExercise(sv.Technique):
    """Maps of `size` texels a side."""

    size: Annotated[int, (64, 1024)] = 256

    def matrices(self, frame, light, maps):
        """Right ones. The library's views place the maps, and Z is made to hold everything."""
        matrices = sv.LightViews(frame, light, self.size, filter_radius=WIDEST).to_clip
        for matrix in matrices:
            ahead = np.append(maps.direction, 0) if maps.is_sun else matrix[3]
            along = maps.corners @ ahead[:3]
            near, far = (along.min(), along.max()) if maps.is_sun else (maps.near, maps.far)
            a, b = np.polyfit([near, far], [-1, 1] if maps.is_sun else [-near, far], 1)
            matrix[2] = a * ahead + (0, 0, 0, b)
        return matrices

    def suits_multisampling(self, frame):
        """One answer for each pixel is enough."""
        return True


@dataclass
class InPython(MapExercise):
    """Your code gets about `seconds` for each light in each picture."""

    seconds: Annotated[float, (0.1, 10)] = 2

    def shadow(self, frame, light):
        maps = Maps(frame, light, self.size, self.matrices)
        return sv.ShadowTerm(mask=each_pixel(maps, lambda at: self.shares(maps, at), self.seconds))

    def quick_draft(self):
        """For as long as something moves."""
        return replace(self, seconds=0.1)


@dataclass
class ShadowMap(InPython):
    """`in_shadow` of exercise 7. The `bias` is in multiples of what the surface needs."""

    bias: Annotated[float, (0, 10)] = 1

    def shares(self, maps, at):
        for point, index, bias in zip(at.point, at.map, self.bias * at.bias(0), strict=True):
            dark = ex7.in_shadow(point, maps.matrices[index], maps.depths[index], bias)
            yield dark if dark is None else not dark


@dataclass
class LightMatrix(ShadowMap):
    """Maps drawn through the matrices of exercise 8, and read by exercise 7. What they miss turns red."""

    def shadow(self, frame, light):
        maps = Maps(frame, light, self.size, self.matrices)
        shares = each_pixel(maps, lambda at: self.shares(maps, at), self.seconds)[..., None].repeat(3, axis=2)
        shares[maps.seen] *= np.where(Lookups(maps, maps.seen).inside[:, None], 1, (1, 0, 0))
        return sv.ShadowTerm(mask=shares)

    def matrices(self, frame, light, maps):
        if maps.is_sun:
            return [ex8.sun_matrix(maps.direction, maps.corners)]
        cones = [(axis, 47) for axis in (*np.eye(3), *-np.eye(3))]
        if isinstance(maps.source, sv.SpotLight) and maps.source.angle < 70:
            cones = [(np.array(maps.source.direction), maps.source.angle)]
        return [ex8.spot_matrix(maps.lamp, axis, angle, maps.near, maps.far) for axis, angle in cones]


@dataclass
class PCF(InPython):
    """`pcf` of exercise 9."""

    radius: Annotated[int, (0, WIDEST)] = 2

    def shares(self, maps, at):
        for i, depth in enumerate(at.depth - at.bias(self.radius)):
            yield ex9.pcf(maps.depths[at.map[i]], at.u[i], at.v[i], depth, self.radius) if at.inside[i] else 1


@dataclass
class PCSS(InPython):
    """The blocker search and the penumbra of exercise 10, filtered by exercise 9."""

    def shares(self, maps, at):
        # A light with no size of its own is made 6 degrees wide.
        angle = np.radians(getattr(maps.source, "source_angle", 0) or 6)
        width = max([2 * getattr(maps.source, "source_radius", 0), *getattr(maps.source, "size", ())])
        width = width or angle * np.linalg.norm(maps.middle - maps.lamp)
        for i, distance in enumerate(at.distance):
            if not at.inside[i]:
                yield 1
                continue
            place, receiver = (maps.distances[at.map[i]], at.u[i], at.v[i]), distance - at.lift(WIDEST, i)
            blocker = ex10.blocker_depth(*place, receiver, WIDEST)
            penumbra = ex10.penumbra_width(width, blocker, receiver) if blocker else 0
            radius = round(min(max(penumbra / at.texel[i] / 2, 0), WIDEST))
            yield ex9.pcf(*place, distance - at.lift(radius, i), radius)


@dataclass
class Variance(InPython):
    """`moments` and `chebyshev` of exercise 11."""

    radius: Annotated[int, (0, WIDEST)] = 2

    def shares(self, maps, at):
        padded, side = (
            np.pad(maps.distances, [(0, 0), *[(self.radius,) * 2] * 2], "edge"),
            2 * self.radius + 1,
        )
        for i, depth in enumerate(at.distance - at.lift(0)):
            if not at.inside[i]:
                yield 1
                continue
            row, column = int(at.v[i] * self.size), int(at.u[i] * self.size)
            taps = padded[at.map[i], row : row + side, column : column + side].ravel()
            taps = np.where(taps == maps.far, depth, taps)  # the method needs the receiver in the map
            yield ex11.chebyshev(*ex11.moments(taps), depth, at.texel[i] ** 2)


@dataclass
class Shader(MapExercise):
    """`lit_share` of exercise 12, which the graphics driver runs for every pixel."""

    bias: Annotated[float, (0, 10)] = 1

    def shadow(self, frame, light):
        maps = Maps(frame, light, self.size, self.matrices)
        at, given = Lookups(maps, maps.seen), np.zeros(maps.points.shape)
        given[maps.seen, :2] = np.c_[at.map, self.bias * at.bias(1)]
        # Your text comes first, so that a mistake in it is quoted with your line.
        is_utf16 = ex12.startswith((b"\xff\xfe", b"\xfe\xff"))
        glsl = ex12.decode("utf-16" if is_utf16 else "utf-8-sig", "replace").replace("\r\n", "\n")
        uniforms, calls = {"given_pixels": given}, ""
        for i, (matrix, depths) in enumerate(zip(maps.matrices, maps.depths, strict=True)):
            uniforms |= {f"given_matrix{i}": matrix, f"given_map{i}": depths[::-1]}
            glsl += f"\nuniform mat4 given_matrix{i}; uniform sampler2D given_map{i};"
            calls += f"if (pixel.x == {i}.0) share = lit_share(p, given_matrix{i}, given_map{i}, pixel.y);\n"
        glsl += f"""
        uniform sampler2D given_pixels;
        vec3 transmittance(vec3 p, vec3 normal) {{
            vec2 pixel = texelFetch(given_pixels, ivec2(gl_FragCoord.xy), 0).xy;  // its map and its bias
            float share = 1.0;
            {calls}
            return vec3(clamp(share, 0.0, 1.0));
        }}"""
        return sv.ShadowTerm(glsl=glsl, uniforms=uniforms)
