"""Cameras and punctual lights. Each shines or looks along its node's -z."""

import math

import numpy as np

from volumes.arrays import Floats
from volumes.formats.gltf.document import Json
from volumes.formats.gltf.schema import invalid
from volumes.geometry.transforms import looking_along
from volumes.scene.camera import Camera
from volumes.scene.lights import DirectionalLight, Light, PointLight, SpotLight

_BRIGHTEST = 4  # the cap on a lamp's inverse-square brightness, where 1 is fully lit


def read_camera(source: Json) -> Camera:
    if (lens := source.get(source["type"])) is None:
        raise invalid(f"{source['type']!r} is missing from a camera of that type")
    camera = Camera((0, 0, 0), (0, 0, -1), near=lens["znear"] or 1e-3)
    if source["type"] == "orthographic":
        camera.height = 2 * abs(lens["ymag"])
    else:
        camera.fov = min(math.degrees(lens["yfov"]), 179)
    return camera


def read_light(source: Json) -> Light:
    """A light whose intensity is still in lux or candela."""
    shared = {"color": source.get("color", (1, 1, 1)), "intensity": source.get("intensity", 1)}
    if source["type"] == "directional":
        return DirectionalLight((0, 0, -1), **shared)
    shared["radius"] = source.get("range") or math.inf
    if source["type"] == "point":
        return PointLight((0, 0, 0), **shared)
    cone = source.get("spot", {})
    angle = min(math.degrees(cone.get("outerConeAngle", math.pi / 4)), 90)
    beam = min(math.degrees(cone.get("innerConeAngle", 0)), angle)
    return SpotLight((0, 0, 0), (0, 0, -1), angle, beam=beam, **shared)


def place_light(light: Light, matrix: Floats) -> None:
    if isinstance(light, PointLight):
        light.position = matrix[:3, 3]
    if isinstance(light, DirectionalLight | SpotLight):
        light.on = bool(matrix[:3, 2].any())  # a scale of zero is how a clip hides a node
        if light.on:
            light.direction = -matrix[:3, 2]


def seen_from_camera(matrix: Floats, camera: Floats) -> Floats:
    """A node's `matrix` in the frame of the camera's node. That frame has no scale, whatever the node has."""
    _, up, back, eye = camera[:3].T
    if not (up.any() and back.any()):
        return np.zeros((4, 4))
    seen: Floats = looking_along(-back, up) @ (matrix[:3] - np.outer(eye, matrix[3]))
    return seen


def place_camera(camera: Camera, matrix: Floats, subject: Floats) -> None:
    """Puts a camera at its node. The target is as far away as `subject`, so that a user can orbit it."""
    _, up, back, eye = matrix[:3].T
    if up.any() and back.any():
        camera.eye, camera.up = eye, up
        camera.target = eye - back / math.hypot(*back) * max(math.dist(eye, subject), camera.near)


def expose(lights: list[Light], boxes: Floats) -> None:
    """Scale physical intensities all alike, so that the median of the (n, 2, 3) AABBs `boxes` is fully lit.

    glTF has no exposure, and a lamp of 1 candela is as common as one of 50,000.
    """
    centres = boxes.mean(axis=1)
    radii = np.linalg.norm(boxes[:, 1] - boxes[:, 0], axis=1) / 2
    lux = np.zeros(len(boxes))
    for light in lights:
        falloff = 1.0
        if isinstance(light, PointLight):
            distances = np.linalg.norm(centres - light.position, axis=1)
            falloff = np.maximum(distances, np.median(radii) / 2).clip(1e-12) ** 2
        lux += light.intensity / falloff
    exposure = 1 / (float(np.median(lux)) or 1)
    for light in lights:
        light.intensity *= exposure
        if isinstance(light, PointLight) and light.intensity:
            light.attenuation = 0, 0, _BRIGHTEST / light.intensity
            light.intensity = _BRIGHTEST
