"""How tall a walker is, and where it starts. A file seldom says, and its unit may be of any size."""

import math
from collections.abc import Iterator
from itertools import islice, tee

import numpy as np

from volumes.arrays import Floats
from volumes.geometry.aabb import aabb_around, overlap
from volumes.geometry.rays import hit_distances
from volumes.geometry.transforms import UP, direction_at, face_normals
from volumes.scene.camera import Camera, pivot_of
from volumes.viewer.walking.body import (
    HEAD,
    RADIUS,
    SLACK,
    STEP,
    NearbyTriangles,
    Obstacles,
    Walker,
    is_level,
)

PEOPLE = 1.6, 160, 1600  # the height of an eye in metres, centimetres and millimetres
SPOTS, CHOICES = 120, 12  # how many places are tried, and from how many good ones the best is chosen
FARTHEST_VIEW = 4  # eye heights: a longer view is no better
_HEADINGS = np.array([direction_at(heading, 0) for heading in range(0, 360, 15)])


def eye_height(obstacles: Obstacles, camera: Camera) -> float:
    """The height of the scene's camera if that stands in the scene, or else one that suits the scene.

    If that would be a giant in metres, centimetres or millimetres, a person's height is used.
    """
    subject = _subject(obstacles)
    width, height, depth = subject[1] - subject[0]
    guess, giant = min(max(0.6 * height, max(width, depth) / 50), max(width, depth) / 5) or height, 25.0
    if overlap(subject[None], np.array([camera.eye] * 2))[0]:
        above = camera.eye[1] - max(_floors(obstacles, camera.eye), default=np.inf)
        if above > guess / 100:
            # A camera that looks straight ahead is meant to be someone's eye.
            guess, giant = above, 1.8 if abs(camera.axes()[2, 1]) < 0.25 else giant
    person = max((each for each in PEOPLE if each < 1.2 * guess), default=guess)
    return float(person if 1.1 < guess / person < giant else guess)


def set_down(obstacles: Obstacles, camera: Camera, height: float) -> tuple[Walker, Floats]:
    """A walker, and the way that it looks.

    A camera that is in the scene drops to the ground. From outside, the walker comes to the camera's target.
    """
    subject, ahead = _subject(obstacles), -camera.axes()[2]
    top = float(subject[1, 1])
    subject[1, 1] += height  # a camera just above the walls is in the scene too
    size = math.dist(*subject) + 2 * height
    if overlap(subject[None], np.array([camera.eye] * 2))[0]:
        for spot in _spiral(camera.eye, size):
            feet = np.array([spot[0], max(_floors(obstacles, spot), default=obstacles.bottom), spot[2]])
            if has_room(obstacles, feet, height):
                return Walker(feet, height), ahead
    x, _, z = pivot_of(camera).clip(*subject)
    spots = _spiral(np.array([x, subject[1, 1], z]), size)
    lowest = subject[0, 1] - 6 * height  # a flat scene's staged floor lies further down than this
    found, again = tee(
        feet for spot in spots for feet in islice(_standing_places(obstacles, spot, height, lowest), 1)
    )
    # On a roof, nothing is seen at eye level. But a flat scene has no better place.
    roof = max(top - height, subject[0, 1] + height)
    places = list(islice((feet for feet in found if feet[1] < roof), CHOICES))
    places = places or [next(again, np.array([x, subject[1, 1], z]))]
    # The higher places are on tables and walls.
    floor = np.quantile([feet[1] for feet in places], 0.25) + STEP * height
    scored = [(feet, _views(obstacles, feet, height)) for feet in places if feet[1] <= floor]
    feet, views = max(scored, key=lambda place: place[1].max())
    return Walker(feet, height), _HEADINGS[np.argmax(views + 0.1 * _HEADINGS @ ahead)]


def has_room(obstacles: Obstacles, feet: Floats, height: float) -> bool:
    return NearbyTriangles(obstacles, feet, height).overlap(np.zeros(3)) <= SLACK


def _subject(obstacles: Obstacles) -> Floats:
    """The AABB of all but a backdrop, such as a staged floor or a sky. That is huge, and casts nothing."""
    bounds, rows, casts = obstacles.casters.bounds, obstacles.rows, obstacles.casters.casts
    if (rows & casts).any():
        size = math.dist(*aabb_around(bounds[rows & casts]))
        rows = rows & (casts | (np.linalg.norm(bounds[:, 1] - bounds[:, 0], axis=1) < 2 * size))
    return aabb_around(bounds[rows])


def _spiral(centre: Floats, radius: float) -> Iterator[Floats]:
    """Places at its level, from the `centre` outwards and ever wider apart."""
    return (centre + radius * (n / SPOTS) ** 2 * direction_at(137.5 * n, 0) for n in range(SPOTS))


def _below(obstacles: Obstacles, point: Floats) -> tuple[Floats, Floats]:
    """The triangles straight under a point, and their levels there, from the lowest up."""
    triangles = obstacles.within(np.array([(point[0], obstacles.bottom, point[2]), point]))
    distances = hit_distances(triangles, point, -UP)
    order = np.argsort(-distances)[np.count_nonzero(np.isinf(distances)) :]
    return triangles[order], point[1] - distances[order]


def _floors(obstacles: Obstacles, point: Floats) -> Floats:
    triangles, levels = _below(obstacles, point)
    return levels[is_level(triangles)]


def _standing_places(obstacles: Obstacles, spot: Floats, height: float, lowest: float) -> Iterator[Floats]:
    """Where feet fit under a spot, from `lowest` up. A place under a back face is inside a solid."""
    triangles, levels = _below(obstacles, spot)
    face_up = face_normals(triangles)[:, 1] > 0
    floors = levels[is_level(triangles) & (face_up | ~face_up.any())]  # an underside is no floor
    floors = floors[np.diff(floors, append=np.inf) > STEP * height]  # not those just under another
    for level in floors[floors > lowest] if len(levels) else [obstacles.bottom]:
        feet = np.array([spot[0], level, spot[2]])
        if not face_up[levels > level + STEP * height][:1].any() and has_room(obstacles, feet, height):
            yield feet


def _views(obstacles: Obstacles, feet: Floats, height: float) -> Floats:
    """A score for the view along each heading. A longer view is better, but one of nothing is worst."""
    waist, reach = feet + HEAD / 2 * height * UP, 2 * FARTHEST_VIEW * height * (1 - UP)
    triangles = obstacles.within(np.array([waist - reach, waist + reach]))
    distances = hit_distances(triangles, waist, height * _HEADINGS).min(axis=1, initial=np.inf)
    lengths = np.where(np.isinf(distances), 0, distances.clip(RADIUS, FARTHEST_VIEW))
    wide: Floats = (np.roll(lengths, 1) + lengths + np.roll(lengths, -1)) / 3
    return wide
