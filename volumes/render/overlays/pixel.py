"""Why one pixel is dark: the faces that its ray crosses, found on the processor, beside the real stencil."""

from itertools import product
from typing import NamedTuple

import numpy as np
from attrs import frozen

from volumes.arrays import Floats, Ints
from volumes.casting.volume import Volume
from volumes.frame.frame import Frame
from volumes.frame.light import FrameLight
from volumes.geometry.transforms import face_normals, homogeneous, looking_along, unit
from volumes.gl.api import GL
from volumes.render.overlays.brushes import cleared_sheet
from volumes.render.overlays.counts import count
from volumes.render.overlays.subject import PARTS, Part, triangles_of
from volumes.techniques.base import Technique
from volumes.techniques.stencil.optimized import Stencil
from volumes.techniques.stencil.reference import ReferenceStencil

ON_SURFACE = 1e-5  # of the depth: a cap this close is the surface's own, and counts as behind it


@frozen(eq=False)
class Ray:
    """From the near plane through a pixel's centre. `step` goes one unit deeper into the view."""

    start: Floats
    step: Floats

    def at(self, distance: float) -> Floats:
        return self.start + distance * self.step


@frozen
class Crossing:
    distance: float  # in steps of the ray; infinite for a far cap at infinity
    sign: int  # +1 where the ray enters a volume, -1 where it leaves one
    part: Part


@frozen(eq=False, kw_only=True)
class Explanation:
    """z-pass counts what is `before`, and z-fail what is `behind`.

    `stencil` is read back: as the technique leaves it under "own", and for each method that it offers.
    """

    ray: Ray
    surface: float  # its distance, or infinity where there is none
    faces_light: bool
    inside: int  # how many volumes hold the surface, counted with none of the technique's faults
    layers: int  # the same if every face has a volume, so that a closed caster counts twice
    before: list[Crossing]
    behind: list[Crossing]
    stencil: dict[str, int]
    uncounted: bool  # whether the technique has volumes on the ray, but makes no use of the stencil

    @property
    def zpass(self) -> int:
        return sum(crossing.sign for crossing in self.before)

    @property
    def zfail(self) -> int:
        return -sum(crossing.sign for crossing in self.behind)


def explain(frame: Frame, technique: Technique, light: FrameLight, pixel: tuple[int, int]) -> Explanation:
    """`pixel` is (column, row), from the top left."""
    column, row = pixel
    ray = ray_through(frame, column, row)
    surface, normal = surface_at(frame, ray, pixel)
    target = cleared_sheet(frame, GL.GL_R8)
    methods, own_sound = {"own": technique} | technique.by_counting_method(), technique.without_faults()
    stencil, counted = {}, {}
    for method, forced in methods.items():
        counted[method] = count(frame, target, forced, light)
        stencil[method] = int(target.read_stencil().view(np.int8)[row, column])

    def crossings(by: Technique) -> list[Crossing]:
        return crossings_of(ray, by.volumes(frame, light))

    zpass, zfail = crossings(methods.get("zpass", technique)), crossings(methods.get("zfail", technique))
    tie, seen = just_before(frame, surface), bool(np.isfinite(surface))
    held = crossings(own_sound or Stencil("zfail"))
    layers = held if own_sound else crossings(ReferenceStencil())
    return Explanation(
        ray=ray,
        surface=surface,
        faces_light=seen and bool(normal @ light.seen_from(ray.at(surface))[:3] > 0),
        inside=-sum(crossing.sign for crossing in held if crossing.distance >= tie and seen),
        layers=-sum(crossing.sign for crossing in layers if crossing.distance >= tie and seen),
        before=[crossing for crossing in zpass if crossing.distance < tie],
        behind=[crossing for crossing in zfail if crossing.distance >= tie and seen],
        stencil=stencil,
        uncounted=bool(zfail) and not counted["own"],
    )


def just_before(frame: Frame, surface: float) -> float:
    """The distance from which a crossing counts as behind the surface."""
    return surface * (1 - ON_SURFACE) - ON_SURFACE * frame.view.near


def ray_through(frame: Frame, column: int, row: int) -> Ray:
    start, step = frame.view.rays_through(np.array(column), np.array(frame.size[1] - 1 - row))
    return Ray(start + frame.view.near * step, step)


def surface_at(frame: Frame, ray: Ray, pixel: tuple[int, int]) -> tuple[float, Floats]:
    """The distance and the normal of the hit that the depth buffer holds: a nearer one may be a cut-out."""
    depth = float(cleared_sheet(frame, GL.GL_R8).read_depth()[pixel[::-1]])
    if depth == 1:
        return np.inf, np.zeros(3)
    # The point of the ray whose clip z / w is the buffer's.
    plane = frame.view.to_clip[2] - (2 * depth - 1) * frame.view.to_clip[3]
    rough = float(-(plane[:3] @ (ray.start - frame.view.eye) + plane[3]) / (plane[:3] @ ray.step))
    corners = frame.table.triangles(np.flatnonzero(frame.layer))[0] - ray.start
    faces, distances, signs = pierced(homogeneous(corners), ray.step)
    hits = zip(distances.tolist(), signs[:, None] * face_normals(corners[faces]), strict=True)
    return min(hits, key=lambda hit: abs(hit[0] - rough), default=(rough, -ray.step))


class Hit(NamedTuple):
    point: Floats  # in the world
    normal: Floats  # of length 1, on the side that is seen
    faces_light: bool


def hit_at(frame: Frame, light: FrameLight, pixel: tuple[int, int]) -> Hit | None:
    """The surface that a pixel shows, if it shows one."""
    ray = ray_through(frame, *pixel)
    distance, normal = surface_at(frame, ray, pixel)
    if np.isinf(distance):
        return None
    point = ray.at(distance)
    return Hit(point, unit(normal), bool(normal @ light.seen_from(point)[:3] > 0))


def crossings_of(ray: Ray, volumes: list[Volume]) -> list[Crossing]:
    crossings = []
    for volume, part in product(volumes, PARTS):
        triangles = triangles_of(volume, part)
        _, distances, signs = pierced(triangles - triangles[..., 3:] * (*ray.start, 0), ray.step)
        crossings += [Crossing(*hit, part) for hit in zip(distances.tolist(), signs.tolist(), strict=True)]
    return sorted(crossings, key=lambda crossing: crossing.distance)


def pierced(triangles: Floats, step: Floats) -> tuple[Ints, Floats, Ints]:
    """Which homogeneous (n, 3, 4) triangles a ray from the origin hits, how far on, and +1 for a front."""
    right, up, _ = looking_along(step, np.array([0.31, 0.83, 0.47]))
    # Looking down the ray, the weights that mix the corners into a point on it are a cross product.
    weights = np.cross(triangles[..., :3] @ right, triangles[..., :3] @ up)
    hit = np.flatnonzero((weights > 0).all(axis=1) | (weights < 0).all(axis=1))
    points = np.einsum("nc,ncx->nx", abs(weights[hit]), triangles[hit])
    with np.errstate(divide="ignore", invalid="ignore"):  # w = 0 is infinitely far
        distances = points[:, :3] @ step / (step @ step) / points[:, 3]
    ahead = distances > 0
    return hit[ahead], distances[ahead], np.sign(weights[hit[ahead], 0]).astype(int)
