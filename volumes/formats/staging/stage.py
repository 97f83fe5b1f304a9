"""Staging: adding the light, camera, floor and movement that a model lacks."""

import math
from collections.abc import Callable, Iterable
from copy import copy
from functools import partial
from typing import Any

import numpy as np
from attrs import evolve
from trimesh import Trimesh
from trimesh.transformations import translation_matrix

from volumes.arguments import list_of
from volumes.arrays import Floats
from volumes.errors import InputError
from volumes.formats.model import Model, Up, check_up_axis, stood_up
from volumes.formats.staging.bounds import drawn, instance_boxes, ray_hits, swept_points, world_triangles
from volumes.formats.staging.enclosures import Bounds, find_ground, is_indoors, let_light_in
from volumes.formats.staging.interiors import camera_among_lamps, is_lit_interior
from volumes.formats.staging.studio import shows_metal, studio_light
from volumes.geometry.aabb import aabb_around
from volumes.geometry.mesh.intake import Meshes, one_or_many, triangles_of
from volumes.geometry.transforms import UP, direction_at, looking_along, rotation_about
from volumes.scene.camera import Camera, pivot_of
from volumes.scene.lights import DirectionalLight, Light, PointLight
from volumes.scene.materials import DEFAULT_COLOR, Material, to_srgb
from volumes.scene.objects import Object, StagedFloor
from volumes.scene.scene import Scene
from volumes.scene.surroundings import Background, EnvironmentLight
from volumes.scene.textures import Texture

_BACKDROP = (0.03, 0.035, 0.05)
_FLOOR_RADIUS = 3.5  # times the size of what stands on it
_WARM_WHITE = (1, 0.95, 0.86)
_INDOOR_GLOW = (0.02, 0.02, 0.02)  # stands for light that has bounced off the walls
_FOVS = (32, 45, 60)  # the first is used, unless the eye would then be outside the sky
_ASPECT = 4 / 3  # the eye is placed for this shape of picture. A narrower one opens up, if it must.
_FILL = 0.86  # of the picture


def stage(
    objects: Meshes,
    *,
    lights: Light | Iterable[Light] | None = None,
    camera: Camera | None = None,
    floor: bool = True,
    up: Up = "y",
) -> Scene:
    """A scene of `objects` with a floor under them, a sun, and a camera that frames them and their shadow.

    `objects` is one Object or mesh, of any kind that `Caster` takes, or several.
    The `lights` and `camera` that you give are kept, and so is an object that already serves as a floor.
    A bare mesh with no colours of its own is given a material with a highlight. A sky dome or an outline
    hull, which would shade all that is inside it, has its `casts` turned off. A closed room with lamps of
    its own gets no light from the sky.

    A scene has y up. With `up="z"`, it holds copies of your objects, lights and camera, turned so that their
    z axis points that way. The meshes are shared, and nothing of yours is changed.
    """
    check_up_axis(up)
    listed = one_or_many(objects)
    items = [item if isinstance(item, Object) else Object(item) for item in listed]
    add_highlights(made for made, original in zip(items, listed, strict=True) if made is not original)
    for item in drawn(items):
        triangles_of(evolve(item, transform=None))  # refuses a bad mesh or rig, which cannot be measured
    lights = [] if lights is None else [lights] if isinstance(lights, Light) else lights
    model = Model(items, list(list_of(lights, Light, "lights")), camera)
    return stage_model(stood_up(_copied(model)) if up == "z" else model, floor=floor)


def add_highlights(objects: Iterable[Object]) -> None:
    """Gives the objects that have no colours or material a shiny one, since highlights show shape."""
    shiny = Material(DEFAULT_COLOR, specular=(0.3, 0.3, 0.3), shininess=60)
    for item in objects:
        if item.material is None and item.mesh.visual.kind is None:
            item.material = shiny


def _copied(model: Model) -> Model:
    """New objects, lights and camera, which share the meshes and materials of the old ones."""
    objects = {item: copy(item) for item in model.objects}
    lights = [copy(light) for light in model.lights]
    for light in lights:
        if light.objects is not None:
            light.objects = [objects.get(item, item) for item in light.objects]
    return Model(list(objects.values()), lights, copy(model.camera))


def stage_model(model: Model, *, floor: bool = True) -> Scene:
    """`stage` for a model, over the whole of its animation."""
    bounds = {item: aabb_around(instance_boxes([item])) for item in drawn(model.objects)}
    if not bounds:
        raise InputError("there is nothing to stage: the objects have no faces")
    sky = let_light_in(bounds, model.lights)
    contents = {item: box for item, box in bounds.items() if item not in sky}
    ground = find_ground(contents)
    subject = [item for item in contents if item is not ground]
    points = swept_points(subject, model.animations, model.duration)
    least, most = points.min(axis=0), points.max(axis=0)
    width, height, depth = most - least
    size = math.dist(least, most) or 1
    # A flat model on the floor would hide its own shadow, so the floor goes well below it.
    level = least[1] - size * (0.2 if height < 0.05 * size else 0.0005)
    if ground is not None:
        level = bounds[ground][1, 1]

    heading = 60 if depth > 1.3 * width else 24  # look at a long model from its side
    lights = model.lights or [_key_light(model.camera, bounds, heading)]
    objects = list(model.objects)
    if floor and ground is None and not sky:  # the floor's rim would show against a sky
        x, _, z = (least + most) / 2
        objects.append(_floor(np.array([x, level, z]), _FLOOR_RADIUS * size))
    if floor or ground is not None:
        shadows = [_shadow(points, light, level, size) for light in lights[:4] if not light.follows_camera]
        points = np.vstack([points, *shadows])
    camera = model.camera or (None if sky else camera_among_lamps(model.objects, model.lights))
    camera = camera or framing(points, direction_at(heading, 27), size, world_triangles(sky))
    indoors = is_lit_interior(model.objects, model.lights, camera)
    if indoors:
        environment = EnvironmentLight(_INDOOR_GLOW)
    elif ground is None and not sky and shows_metal(contents):
        environment = studio_light(heading)
    else:
        environment = _fill_light(direction_at(heading + 100, 35))
    return Scene(
        objects,
        lights,
        camera,
        background=Background(_BACKDROP),
        environment=environment,
        animations=model.animations,
        duration=model.duration,
    )


def _key_light(camera: Camera | None, bounds: Bounds, heading: float) -> Light:
    """A sun. But no sun reaches a camera that is indoors, so that gets a lamp above and to its left."""
    least, most = aabb_around(bounds.values())
    if camera is not None and ((least < camera.eye) & (camera.eye < most)).all():
        walls = world_triangles(item for item in bounds if item.casts)
        if is_indoors(walls, camera.eye):
            offset = np.array([-0.8, 0.6, 0]) @ camera.axes()
            room = min([math.dist(camera.eye, camera.target), *abs(ray_hits(walls, camera.eye, offset))])
            return PointLight(camera.eye + offset * room / 2, color=_WARM_WHITE, intensity=1.15)
    return DirectionalLight(-direction_at(heading - 58, 45), color=_WARM_WHITE, intensity=1.15)


def _fill_light(brightest: Floats) -> EnvironmentLight:
    """Cool light from the side that the sun misses, so that what lies in shadow keeps its shape."""
    right, up, back = looking_along(brightest)
    rotation = np.column_stack([right, -back, up])
    return EnvironmentLight((0.2, 0.26, 0.42), ground=(0.07, 0.055, 0.045), rotation=rotation)


def _floor(centre: Floats, radius: float) -> StagedFloor:
    """A square that fades from its middle into the background colour, so that its edge cannot be seen."""
    across = np.linspace(-1, 1, 256)
    distance = np.hypot(across, across[:, None])
    brightness = np.clip(1 - distance**2, 0, 1) ** 2 / (1 + (3 * distance) ** 2)
    texture = Texture((255 * to_srgb(brightness)).round().astype(np.uint8), repeat=(False, False))
    corners = np.array([(-1, 0, -1), (-1, 0, 1), (1, 0, 1), (1, 0, -1)])
    mesh = Trimesh(corners * radius, [(0, 1, 2), (0, 2, 3)], process=False)
    mesh.vertex_attributes["uv0"] = (corners[:, ::2] + 1) / 2
    material = Material((0.52, 0.47, 0.4), emissive=_BACKDROP, textures=[texture])
    return StagedFloor(mesh, translation_matrix(centre), casts=False, material=material, name="floor")


def _shadow(points: Floats, light: Light, level: float, size: float) -> Floats:
    """Where the shadows of `points` land on the floor, leaving out those that land far off."""
    source = light.homogeneous
    rays = points * source[3] - source[:3]
    if isinstance(light, DirectionalLight) and light.source_angle:  # the penumbra, but for its faint rim
        spread = 0.55 * math.tan(math.radians(light.source_angle) / 2) * looking_along(light.direction)[:2]
        rays, points = (rays[:, None] + [*spread, *-spread]).reshape(-1, 3), points.repeat(4, axis=0)
    falling = (rays[:, 1] < 0) & (light.on and light.shadows)
    steps = rays[falling] * ((level - points[falling, 1]) / rays[falling, 1])[:, None]
    return np.compress(np.linalg.norm(steps, axis=1) < 2 * size, points[falling] + steps, axis=0)


def framing(points: Floats, back: Floats, size: float, sky: Floats) -> Camera:
    """A camera that looks at `points` from the direction `back`, from inside the triangles `sky`, if any."""
    for fov in _FOVS:
        eye, target = _nearest_view(points, back, size, fov)
        room = 0.9 * abs(ray_hits(sky, target, back)).min(initial=np.inf)
        if math.dist(eye, target) <= room:
            return Camera(
                eye, target, fov=fov, near=size / 25, framed_for=_narrowest(points - eye, back, fov)
            )
    return Camera(target + room * back, target, fov=fov, near=min(size, room) / 25, framed_for=_ASPECT)


def _narrowest(points: Floats, back: Floats, fov: float) -> float:
    """The width over the height of the narrowest picture that holds `points`, measured from the eye."""
    x, _, z = looking_along(-back) @ points.T
    return min(float(abs(x / z).max()) / (_FILL * math.tan(math.radians(fov) / 2)), _ASPECT)


def _nearest_view(points: Floats, back: Floats, size: float, fov: float) -> tuple[Floats, Floats]:
    """The nearest eye that sees all of `points`, and its target."""
    axes = looking_along(-back)
    seen = (points - points[0]) @ axes.T
    slopes = _FILL * math.tan(math.radians(fov) / 2) * np.array([_ASPECT, 1])
    # Move each side plane of the frustum in until it touches a point. The eye is where opposite planes meet.
    upper = (seen[:, :2] + slopes * seen[:, 2:]).max(axis=0)
    lower = (seen[:, :2] - slopes * seen[:, 2:]).min(axis=0)
    distance = max(((upper - lower) / (2 * slopes)).max(), seen[:, 2].max() + size / 4)
    middle = (upper + lower) / 2
    eye, target = (points[0] + np.array([*middle, z]) @ axes for z in (distance, seen[:, 2].mean()))
    return eye, target


def circling(scene: Scene, period: float) -> Callable[[float], None]:
    """For a scene with no animation: its lights turn about the vertical through the camera's pivot."""
    pivot = pivot_of(scene.camera)
    lights = [light for light in scene.lights if not light.follows_camera]
    positions = {light: light.position - pivot for light in lights if hasattr(light, "position")}
    directions = {light: light.direction for light in lights if hasattr(light, "direction")}
    return partial(_turn_lights, pivot, positions, directions, period)


def _turn_lights(
    pivot: Floats, positions: dict[Any, Floats], directions: dict[Any, Floats], period: float, time: float
) -> None:
    turn = rotation_about(UP, math.tau * time / period)
    for light, position in positions.items():
        light.position = pivot + turn @ position
    for light, direction in directions.items():
        light.direction = turn @ direction
