"""Brute-force ray casts in float64, to judge shadow volumes by. They share no code with the product."""

from collections import Counter

import numpy as np

PAIRS = 30_000  # of a ray and a triangle, at once. So many stay in the processor's cache.


def _meetings(triangles, points, rays, margin=0):
    """For some rays at a time: the numbers of each ray and triangle that meet, and t in point + t * ray."""
    a, first, second = triangles[:, 0], triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]
    points, rays = np.broadcast_arrays(points, rays)
    normals, lines = np.cross(first, second), np.hstack([np.cross(points, rays), rays])  # Plücker coordinates
    for_u, for_v = -np.hstack([second, np.cross(a, second)]), np.hstack([first, np.cross(a, first)])
    offsets, count = np.vecdot(a, normals), max(len(a), 1)
    for start in range(0, len(lines), length := 1 + PAIRS // count):
        some = lines[start : start + length]
        with np.errstate(all="ignore"):
            slopes = some[:, 3:] @ normals.T
            u, v = some @ for_u.T / slopes, some @ for_v.T / slopes
            inside = np.flatnonzero((u >= -margin) & (v >= -margin) & (u + v <= 1 + margin))
            ray, face = start + inside // count, inside % count
            t = (offsets[face] - np.vecdot(points[ray], normals[face])) / slopes.flat[inside]
        yield ray[t > 0], face[t > 0], t[t > 0]


def along(triangles, points, rays):
    """(points, triangles): the t at which point + t * ray meets each triangle, or infinity."""
    table = np.full((np.broadcast(points, rays).shape[0], len(triangles)), np.inf)
    for ray, face, t in _meetings(triangles, points, rays):
        table[ray, face] = t
    return table


def hits(triangles, points, light):
    """(points, triangles): how far from each point, towards the homogeneous light, each triangle is met.

    It is infinite where the triangle is missed or lies past the lamp.
    """
    rays = light[:3] - light[3] * points
    t = along(triangles, points, rays)
    with np.errstate(invalid="ignore"):
        return np.where(t * light[3] < 1, t * np.linalg.norm(rays, axis=1, keepdims=True), np.inf)


def first_met(triangles, points, rays, margin=0):
    """For each ray: the least t at which it meets a triangle, or infinity, and that triangle's number.

    Each triangle is larger by `margin`, as a share of its size.
    """
    count = np.broadcast(points, rays).shape[0]
    least, faces = np.full(count, np.inf), np.zeros(count, int)
    for ray, face, t in _meetings(triangles, points, rays, margin):
        np.minimum.at(least, ray, t)
        first = np.flatnonzero(t == least[ray])[::-1]
        faces[ray[first]] = face[first]
    return least, faces


def blocked(triangles, points, light):
    t, _ = first_met(triangles, points, light[:3] - light[3] * points)
    return t < (1 / light[3] if light[3] else np.inf)


def stencil_counts(triangles, points, towards=(0.5377, 0.7154, -0.4462, 1e-7)):
    """What z-pass counts at each point for an eye at the homogeneous point `towards`: entries less exits.

    The triangles (k, 3, 4) are homogeneous. For a closed volume and an eye outside it, this is the number of
    times that the volume holds the point.
    """
    eye, points = np.asarray(towards, float), np.column_stack([points, np.ones(len(points))])
    a, b, c = np.asarray(triangles, float).swapaxes(0, 1)
    eyes = np.broadcast_to(eye, a.shape)
    plane = _join(a, b, c)
    side = np.sign(plane @ eye)
    # A point is hidden by a triangle if it is behind all four of these.
    walls = np.array([plane, _join(a, b, eyes), _join(b, c, eyes), _join(c, a, eyes)]) * side[:, None]
    walls, counts = walls.swapaxes(1, 2).copy(), np.zeros(len(points), int)
    for start in range(0, len(points), length := 1 + PAIRS // max(len(a), 1)):
        counts[start : start + length] = (points[start : start + length] @ walls < 0).all(axis=0) @ side
    return counts


def _join(a, b, c):
    """The plane through three homogeneous points, positive where they look counter-clockwise."""
    (p, u), (q, v), (r, w) = ((x[:, :3], x[:, 3:]) for x in (a, b, c))
    normals = w * np.cross(p, q) + u * np.cross(q, r) + v * np.cross(r, p)
    return np.column_stack([normals, -np.vecdot(p, np.cross(q, r))])


def is_closed(triangles):
    """Whether every edge, compared bit for bit, is run as often one way as the other."""
    keys = [[(corner + 0.0).tobytes() for corner in triangle] for triangle in triangles]
    runs = Counter(edge for a, b, c in keys for edge in ((a, b), (b, c), (c, a)))
    return all(runs[head, tail] == count for (tail, head), count in runs.items())
