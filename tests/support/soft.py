"""Lights with a size, traced ray by ray with no code of the product's, and scenes that are hard on them."""

import time

import numpy as np
import trimesh
from embreex import mesh_construction, rtcore_scene
from trimesh import creation

import volumes as sv
from tests.support.meshes import raw
from tests.support.stages import floor
from volumes.casting.soft import shadow
from volumes.casting.soft.lighting import lighting_of
from volumes.casting.soft.occluders import Part
from volumes.casting.view_samples import ViewSamples
from volumes.geometry.mesh.topology import Topology

LIFT = 1e-9


def unit(vectors):
    return vectors / np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None]


def rays_to(light, points, spots):
    """For each spot (a, b) in [0, 1]^2 of an even spread over the light: unit rays, and their lengths."""
    if isinstance(light, sv.RectLight):
        right = unit(np.cross(light.direction, light.up))
        up, to_centre = unit(np.cross(right, light.direction)), light.position - points
        ahead = np.where(to_centre @ light.direction < 0, 1, np.nan)
        for a, b in spots:
            rays = to_centre + ((a - 0.5) * light.size[0] * right + (b - 0.5) * light.size[1] * up)
            lengths = np.sqrt(np.einsum("ij,ij->i", rays, rays))
            yield rays / lengths[:, None], ahead * (lengths - 1e-4)
        return
    sun = isinstance(light, sv.DirectionalLight)
    ahead = -unit(light.direction) + 0 * points if sun else light.position - points
    radius = np.sin(np.radians(light.source_angle / 2)) if sun else light.source_radius
    distance = np.linalg.norm(ahead, axis=1)
    cap = 1 - np.sqrt(np.maximum(1 - (radius / distance) ** 2, 0))
    x = unit(np.cross(ahead, (0.3, 0.1, 0.9)))
    ahead, x, y = (np.ascontiguousarray(axis.T) for axis in (unit(ahead), x, np.cross(unit(ahead), x)))
    for a, b in spots:
        z, around = 1 - a * cap, np.cos(2 * np.pi * b) * x + np.sin(2 * np.pi * b) * y
        length = distance * z - np.sqrt(np.maximum(radius**2 - distance**2 * (1 - z * z), 0))
        yield (z * ahead + np.sqrt(1 - z * z) * around).T, np.where(sun, 1e9, length)


class Traced:
    """What a camera sees of some meshes, as (h, w, 3) `points` and `normals`."""

    def __init__(self, meshes, camera, size):
        self._world, self._tracer = trimesh.util.concatenate(meshes), rtcore_scene.EmbreeScene(robust=True)
        vertices, faces = self._world.vertices.astype("f4"), self._world.faces.astype("i4")
        mesh_construction.TriangleMesh(self._tracer, vertices, faces)
        self.embree_seconds = 0.0  # spent on rays to lights
        starts, steps = (rays.reshape(-1, 3) for rays in camera.rays(size))
        face = self._tracer.run(starts.astype("f4"), steps.astype("f4"))
        a, b, c = np.where(face[:, None, None] >= 0, self._world.triangles[face], np.nan).swapaxes(0, 1)
        normals = unit(np.cross(b - a, c - a))
        normals *= -np.sign(np.vecdot(normals, steps))[:, None]
        points = starts + steps * (np.vecdot(a - starts, normals) / np.vecdot(steps, normals))[:, None]
        self.points, self.normals = (rows.reshape(size[1], size[0], 3) for rows in (points, normals))

    def share(self, light, side=20):
        seen, rng = ~np.isnan(self.points[..., 0]), np.random.default_rng(1)
        normals, total = self.normals[seen], np.where(seen, 0.0, np.nan)
        points = self.points[seen] + 1e-5 * normals
        spots = [(cell + rng.random(2)) / side for cell in np.ndindex(side, side)]
        starts, arrived = points.astype("f4"), np.zeros(len(points))
        for rays, lengths in rays_to(light, points, spots):
            given = starts, rays.astype("f4", order="C"), np.fmax(lengths, 0).astype("f4")
            start = time.perf_counter()
            clear = self._tracer.run(*given, query="OCCLUDED") < 0
            self.embree_seconds += time.perf_counter() - start
            arrived += clear & (np.einsum("ij,ij->i", rays, normals) > 0) & (lengths > 0)
        total[seen] = arrived
        if getattr(light, "source_radius", 0):
            total[np.linalg.norm(self.points - light.position, axis=-1) < light.source_radius] = side**2
        return total / side**2


def part(mesh, transmission=(0.0, 0.0, 0.0), moves=((0, 0, 0),)):
    topology = Topology(mesh.vertices, mesh.faces)
    return Part(
        topology, np.array(mesh.vertices)[topology.originals] + np.array(moves)[:, None], transmission
    )


def soft_shadow(occluders, emitter, points, normals, samples):
    """The product's answer for (h, w, 3) points, and NaN where there is none."""
    seen = ~np.isnan(points[..., 0])
    listed = ViewSamples(points[seen], normals[seen].astype("f4"), np.full(seen.sum(), LIFT, "f4"))
    shares = shadow.soft_shadow(lighting_of(occluders, emitter, samples), listed)
    image = np.full((*seen.shape, shares.shape[1]), np.nan, "f4")
    image[seen] = shares
    return image


def assert_alike(got, truth, strays=0.0):
    """To within what 256 samples can tell, but for a share of `strays`."""
    error = np.nan_to_num(abs(got - truth)) + (np.isnan(got) != np.isnan(truth))
    penumbra = (truth > 0) & (truth < 1)
    assert penumbra.sum() > 10
    assert (error > 0.07).mean() <= strays
    assert np.nan_to_num(abs(got - truth))[penumbra].mean() < 0.015


def box(centre, extents=(1, 1, 1)):
    return creation.box(extents).apply_translation(centre)


def sheet(height, x=(-1, 1), z=(-1, 1)):
    corners = [(x[0], height, z[0]), (x[0], height, z[1]), (x[1], height, z[1]), (x[1], height, z[0])]
    return raw(corners, [(0, 1, 2), (0, 2, 3)])


def confetti(count, low, high, size=0.15):
    """Loose triangles in a box. Each has three silhouette edges from everywhere."""
    rng = np.random.default_rng(count)
    corners = rng.uniform(low, high, (count, 1, 3)) + rng.uniform(-size, size, (count, 3, 3))
    return raw(corners.reshape(-1, 3), np.arange(3 * count).reshape(-1, 3))


DOWN, AHEAD = (0, -1, 0), (0, 0, -1)
CAMERA = sv.Camera((1.03, 3.6, 6), (0, 0.5, 0))
_STACK = [box((0, 0.5, 0)), box((1, 0.5, 0)), box((0, 1.5, 0)), box((1, 0.5, 1))]
_WALL = box((-1, 2, 0), (0.2, 4, 3))
# By name: the meshes besides the floor, and the light.
HARD_CASES = {
    "boxes on a grid": (_STACK, sv.RectLight((0, 4, 0), DOWN, (2, 2), AHEAD)),
    "boxes at noon": (_STACK, sv.DirectionalLight(DOWN, source_angle=30)),
    "overlapping penumbrae": (
        [sheet(1, (-2, 0)), sheet(2, (0, 2)), sheet(1.5, (-0.1, 0.1), (-2, 2))],
        sv.RectLight((0, 4, 0), DOWN, (2, 1), AHEAD),
    ),
    "setting sun": (_STACK, sv.DirectionalLight((1, -0.05, 0.3), source_angle=20)),
    "panel in the floor": (_STACK, sv.RectLight((-2, 0.25, 0), (1, 0, 0), (1, 1.5))),
    "panel on the floor": (_STACK, sv.RectLight((-2, 0.5, 0), (1, 0, 0), (1, 1))),
    "wall through a panel": ([_WALL, *_STACK], sv.RectLight((-0.75, 3, 0), DOWN, (2, 1), AHEAD)),
    "tower past a panel": ([_WALL], sv.RectLight((0, 2, 0), (0.2, -1, 0), (1, 1), AHEAD)),
    "panel in a ceiling": (
        [sheet(np.float32(3.7), (-4, 4), (-4, 4)), *_STACK],
        sv.RectLight((0, 3.7, 0), DOWN, (2, 1), AHEAD),
    ),
    "strip light": (_STACK, sv.RectLight((0, 4, 0.2), DOWN, (3, 0), AHEAD)),
    "ball in a wall": ([_WALL, *_STACK], sv.PointLight((-0.8, 2.5, 1), source_radius=0.5)),
    "ball on a post": ([box((0, 0.9, 0), (0.2, 1.8, 0.2))], sv.PointLight((0, 2, 0), source_radius=0.5)),
    "ball in the floor": (_STACK, sv.PointLight((-1.5, 0.3, 1.5), source_radius=0.6)),
    "ball before a wall": ([_WALL, *_STACK], sv.SpotLight((-0.3, 3, 1), DOWN, source_radius=0.55)),
    "ball in an open box": (
        [raw(box((0, 1, 0)).vertices, box((0, 1, 0)).faces[3:])],
        sv.PointLight((0, 1, 0), source_radius=0.3),
    ),
}


def hard_case(name):
    meshes, light = HARD_CASES[name]
    return [*meshes, floor()], light
