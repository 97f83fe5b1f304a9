"""Ray-traced light visibility, written apart from the product, to judge its images."""

from functools import lru_cache

import numpy as np
from embreex.mesh_construction import TriangleMesh
from embreex.rtcore_scene import EmbreeScene
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage

from tests.support.driver import rounding

GRAZING = -1.0  # the light lies in the surface's plane: lit and shadowed are both right


def unit(v):
    return v / np.maximum(np.sqrt(np.einsum("...i,...i", v, v))[..., None], 1e-300)


def pixel_rays(eye, target, fov, size):
    """One direction per pixel centre, top row first, scaled to depth 1 along the view axis."""
    width, height = size
    forward = unit(np.subtract(target, eye, dtype=float))
    right = unit(np.cross(forward, (0, 1, 0)))
    up = np.cross(right, forward)
    half = np.tan(np.radians(fov) / 2)
    x = ((np.arange(width) + 0.5) * 2 - width) / height * half
    y = (height - (np.arange(height) + 0.5) * 2) / height * half
    return (forward + x[None, :, None] * right + y[:, None, None] * up).reshape(-1, 3)


def dot(a, b):
    return np.einsum("ij,ij->i", a, b)


def visibility(meshes, light, eye, target, fov, near, size):
    """1 lit, 0 shadowed or facing away, NaN no surface. `light` is homogeneous: w=0 points at the sun."""
    triangles = np.concatenate([mesh.triangles for mesh in meshes])
    return _traced(triangles.tobytes(), *map(tuple, (light, eye, target, size)), fov, near).astype(float)


@lru_cache(maxsize=200)  # each technique is tried on the same scenes
def _traced(corners, light, eye, target, size, fov, near):
    triangles, light, eye = np.frombuffer(corners).reshape(-1, 3, 3), np.array(light), np.array(eye)
    a, b, c = triangles.swapaxes(0, 1)
    normals = unit(np.cross(b - a, c - a))
    least, most = triangles.min(axis=(0, 1)), triangles.max(axis=(0, 1))
    diagonal, scene = np.linalg.norm(most - least), EmbreeScene()

    def for_embree(points):  # it works in float32
        return ((points - least) * (100 / diagonal)).astype(np.float32)

    TriangleMesh(scene, for_embree(triangles))
    rays = pixel_rays(eye, target, fov, size)
    face = scene.run(for_embree(eye + near * rays), unit(rays).astype(np.float32))
    hit = np.flatnonzero(face >= 0)
    face, rays = face[hit], rays.take(hit, axis=0)
    heights = dot(eye - a, normals)  # of the eye, over each face's plane
    normal = normals.take(face, axis=0)
    slope = dot(normal, rays)
    side = np.where(slope > 0, -1, 1)
    normal *= side[:, None]
    depth = side * heights[face] / np.maximum(abs(slope), 1e-300)
    point = eye + depth[:, None] * rays + normal * (2e-6 * diagonal)

    to_light = unit(light[:3] - light[3] * point)
    blocker = scene.run(for_embree(point), to_light.astype(np.float32))
    lit = blocker < 0
    if light[3]:  # a hit past the lamp does not block it
        far = blocker[~lit]
        lit[~lit] = dot(point[~lit] - a[far], normals[far]) * dot(light[:3] - a, normals)[far] > 0

    image = np.full(size[::-1], np.nan, np.float32)
    cosine = dot(to_light, normal)
    image.flat[hit] = np.where(abs(cosine) < 0.02, GRAZING, (cosine > 0) & lit)
    return image


def wrong_pixels(got, truth):
    """Counts of differing pixels: all of them, and those more than one pixel from a true boundary."""
    decided = truth != GRAZING
    got, truth = ((a > 0.5) + np.uint8(2) * np.isnan(a) for a in (got, truth))
    wrong = np.nonzero((got != truth) & decided)
    around = sliding_window_view(np.pad(truth, 1, "edge"), (3, 3))[wrong]
    return len(around), int((np.ptp(around, axis=(1, 2)) == 0).sum())


def truth_for(meshes, light, camera, size):
    """`visibility` for one of the product's lights and an upright perspective camera."""
    return visibility(meshes, light.homogeneous, camera.eye, camera.target, camera.fov, camera.near, size)


def wrong_shares(got, truth):
    return np.array(wrong_pixels(got, truth)) / truth.size


def assert_exact(got, truth, case=""):
    """At most 0.1% of the pixels may differ, and 0.02% away from a true boundary.

    Coarser rounding flips more single pixels, also on slivers that the truth's rays miss, but never a region.
    """
    (anywhere, interior), room = wrong_shares(got, truth), rounding()
    message = f"{case}: {anywhere:.3%} wrong, {interior:.3%} interior"
    assert anywhere <= 1e-3 * room and interior <= 2e-4 * room, message
    if anywhere > 1e-3 or interior > 2e-4:
        differs = ((got > 0.5) != (truth > 0.5)) & (truth != GRAZING)
        assert not ndimage.binary_opening(differs, np.ones((2, 2))).any(), message
