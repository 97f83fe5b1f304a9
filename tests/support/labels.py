"""What `buffers` should hold for rigid, opaque objects, from brute-force ray casts."""

import numpy as np

from tests.support import rays as cast
from tests.support.driver import rounding
from tests.support.oracle import unit


def triangles_of(scene, wanted):
    """Of the objects that are `wanted`: their triangles in the world, and the index of each one's object."""
    pairs = [
        (thing.mesh.triangles @ place[:3, :3].T + place[:3, 3], np.full(len(thing.mesh.faces), index))
        for index, thing in enumerate(scene.objects)
        for place in thing.transform.reshape(-1, 4, 4)
        if wanted(thing) and len(thing.mesh.faces)
    ]
    return map(np.concatenate, zip(*pairs, strict=True))


def cast_labels(scene, size, pixels=slice(None)):
    """For some `pixels`, counted from the top left, and the first light. `point` is what they show."""
    camera, light = scene.camera, scene.lights[0].homogeneous
    starts, steps = (rays.reshape(-1, 3)[pixels] for rays in camera.rays(size))
    triangles, owners = triangles_of(scene, lambda thing: thing.visible)
    far = cast.along(triangles, starts, steps)
    face, far = far.argmin(axis=1), far.min(axis=1)
    seen = np.isfinite(far)
    points = starts + np.where(seen, far, np.nan)[:, None] * steps
    normals = unit(np.cross(*(triangles[face, 1:] - triangles[face, :1]).swapaxes(0, 1)))
    normals *= np.where(seen, -np.sign(np.vecdot(normals, steps)), np.nan)[:, None]
    labels = {"point": points, "normal": normals, "object": np.where(seen, owners[face], -1)}
    labels["depth"] = (points - camera.eye) @ unit(camera.target - camera.eye)

    triangles, owners = triangles_of(scene, lambda thing: thing.casts)
    far = cast.hits(triangles, points + 1e-7 * normals, light)
    dark = np.isfinite(far).any(axis=1) & (np.vecdot(normals, light[:3] - light[3] * points) > 0)
    return labels | {"shadow": 1.0 * dark, "caster": np.where(dark, owners[far.argmin(axis=1)], -1)}


def assert_labels(arrays, truth, pixels=slice(None)):
    """Each may be wrong at one pixel in 500, where the driver rounds an edge the other way."""
    for name in "depth", "normal", "object", "shadow", "caster":
        got = arrays[name][0] if name in ("shadow", "caster") else arrays[name]
        got = got.reshape(-1, *got.shape[2:])[pixels]
        right = np.isclose(got, truth[name], rtol=1e-3, atol=2e-3, equal_nan=True)
        assert 1 - right.mean() < 0.002 * rounding(), f"{name}: {1 - right.mean():.2%} wrong"
