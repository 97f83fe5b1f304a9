"""Telling a closed room that has lamps of its own, such as a game's level, from a scene under the sky."""

import math
from collections.abc import Iterable

import numpy as np

from volumes.arrays import Floats
from volumes.casting.opacity import lets_light_through
from volumes.formats.staging.bounds import world_triangles
from volumes.formats.staging.enclosures import is_indoors
from volumes.geometry.rays import TriangleTree
from volumes.geometry.transforms import UP, direction_at, hemisphere
from volumes.scene.camera import Camera
from volumes.scene.lights import Light, PointLight
from volumes.scene.objects import Object

_MOST_SKY = 0.1  # of the upper half of the view: a room may have windows, and still be closed
_LOWEST_ROOM = 0.1  # of the model's height. Anything lower is a lamp's own shade.
_MOST_LAMPS = 16  # that are looked at
_SKY = hemisphere(100)
_HEADINGS = np.array([direction_at(heading, 0) for heading in range(0, 360, 15)])


def is_lit_interior(objects: Iterable[Object], lights: list[Light], camera: Camera) -> bool:
    """Whether the camera is in a closed room, and something other than a sun lights the scene."""
    if not any(light.on and (isinstance(light, PointLight) or light.follows_camera) for light in lights):
        return False
    walls = _walls(objects)
    return is_indoors(walls, camera.eye, but_for=3) and _is_closed(TriangleTree(walls), camera.eye)


def camera_among_lamps(objects: Iterable[Object], lights: list[Light]) -> Camera | None:
    """If every light is shut in, the outside is dark. Then this camera stands under a lamp, inside."""
    lamps = [light.position for light in lights if isinstance(light, PointLight) and not light.follows_camera]
    if not lamps or len(lamps) < len(lights):
        return None
    walls = _walls(objects)
    if not is_indoors(walls, lamps[0], but_for=3):
        return None
    tree, height, cameras = TriangleTree(walls), np.ptp(walls[..., 1]), []
    for lamp in lamps[:_MOST_LAMPS]:
        above, below = _distances(tree, lamp, np.array([UP, -UP]))
        if math.isinf(room := above + below):
            return None
        # The eye of a person in a low room; in a hall, it is no higher than the lamp.
        eye = lamp + UP * (min(0.6 * room, max(below, 0.3 * room)) - below)
        if not _is_closed(tree, eye):
            return None
        views = np.nan_to_num(_distances(tree, eye, _HEADINGS), posinf=0)
        if room > _LOWEST_ROOM * height and views.max() > room / 2:
            target = eye + _HEADINGS[views.argmax()] * views.max() / 2
            cameras.append(Camera(eye, target, fov=60, near=room / 50))
    return cameras[0] if cameras else None


def _walls(objects: Iterable[Object]) -> Floats:
    """The triangles that keep the sky out."""
    return world_triangles(item for item in objects if item.casts and not _is_glass_or_sky(item))


def _is_glass_or_sky(item: Object) -> bool:
    """A sky is unlit, or gives more light than it takes. A wall with a few glowing signs is no sky."""
    if (material := item.material) is None:
        return False
    glows = max(material.emissive) > max(material.color) / 2 and material.emissive_texture is None
    return lets_light_through(material) or material.unlit or glows


def _is_closed(walls: TriangleTree, point: Floats) -> bool:
    return bool(np.isinf(_distances(walls, point, _SKY)).mean() <= _MOST_SKY)


def _distances(walls: TriangleTree, point: Floats, directions: Floats) -> Floats:
    """To the first wall in each direction, or infinity."""
    rays, distances, _ = walls.hits(np.tile(point, (len(directions), 1)), directions)
    nearest = np.full(len(directions), np.inf)
    np.minimum.at(nearest, rays, distances)
    return nearest
