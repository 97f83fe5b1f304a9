"""Light and projector nodes as lights. Each use of a node is one light, for the objects in its scope."""

import math
from collections.abc import Sequence
from functools import cache, partial
from itertools import accumulate
from typing import Any

import numpy as np
from attrs import evolve

from volumes import limits
from volumes.errors import InputError
from volumes.formats.x3d.animation import Timeline
from volumes.formats.x3d.appearance.textures import TextureReader
from volumes.formats.x3d.parsing.nodes import Node, blaming
from volumes.formats.x3d.traversal import LocalFrame, ShapeRange, Traversal
from volumes.scene.lights import DirectionalLight, Light, PointLight, SpotLight
from volumes.scene.objects import Object
from volumes.scene.placing import placed_light
from volumes.scene.projectors import ParallelProjector, PointProjector, Projector
from volumes.scene.textures import CubeMap, Texture

_LEAST_ANGLE = 1e-3  # degrees; an animation may close a cone altogether


def all_lights(
    traversal: Traversal, groups: list[list[Object]], textures: TextureReader, timeline: Timeline, gain: float
) -> list[Light]:
    """`groups` holds the objects that were made for each of `traversal.shapes`. `gain` scales light nodes."""
    objects = [item for group in groups for item in group]
    starts = [0, *accumulate(map(len, groups))]

    @cache
    def reached(shapes: ShapeRange) -> Sequence[Object] | None:
        start, stop = starts[shapes.start], starts[shapes.stop]
        return None if stop - start == len(objects) else objects[start:stop]

    def place(local: Light, frame: LocalFrame, shapes: ShapeRange, changes: bool) -> Light:
        return timeline.follow(
            partial(_in_frame, local, frame, reached(shapes)), moving=changes or frame.moving
        )

    from_models = sum(
        len(traversal.models[use.node].lights) for use in traversal.shapes if use.node in traversal.models
    )
    limits.check(from_models, limits.INSTANCES, "lights")
    lights = []
    for node, frame, group, world, _ in traversal.others:
        if is_light(node) and (
            local := timeline.follow(partial(local_light, node, textures, gain), moving=bool(node.driven))
        ):
            lights.append(place(local, frame, world if node["global"] else group, bool(node.driven)))
    for node, frame, _, world, _ in traversal.shapes:
        if model := traversal.models.get(node):
            lights += [place(local, frame, world, bool(model.animations)) for local in model.lights]
    return lights


def is_light(node: Node) -> bool:
    return "shadows" in node and node.kind != "EnvironmentLight"


def local_light(node: Node, textures: TextureReader, gain: float) -> Light | None:
    """The light in its own coordinates. None for a projector with no picture."""
    options: dict[str, Any] = {
        "color": node["color"],
        "intensity": gain * node["intensity"],
        "ambient": node["ambientIntensity"],
        "on": node["on"],
        "shadows": node["shadows"],
        "shadow_intensity": node["shadowIntensity"],
    }
    if "location" in node:
        options["position"] = node["location"]
    if "radius" in node:
        options |= {"radius": node["radius"], "attenuation": np.maximum(node["attenuation"], 0)}
    for field, name in (("direction", "direction"), ("upVector", "up")):
        if field in node:
            options[name] = node[field]
            if field in node.driven and not node[field].any():  # an animation may pass through zero
                options |= {name: (0, 1, 0), "on": False}

    if "texture" in node:
        kind = CubeMap if node.kind == "TextureProjectorPoint" else Texture
        options["texture"] = textures.only(kind, node, "texture")
        if options["texture"] is None:
            return None
    with blaming(node):
        return _of_kind(node, options)


def _of_kind(node: Node, options: dict[str, Any]) -> Light:
    match node.kind:
        case "DirectionalLight":
            return DirectionalLight(**options)
        case "PointLight":
            return PointLight(**options)
        case "SpotLight":
            angle = _degrees(node["cutOffAngle"], 90)
            return SpotLight(**options, angle=angle, beam=_degrees(node["beamWidth"], angle))
        case "TextureProjectorPoint":
            return PointProjector(**options)
    options["near"] = max(node["nearDistance"], 0)
    options["far"] = node["farDistance"] if node["farDistance"] > 0 else math.inf
    if node.kind == "TextureProjector":
        return Projector(**options, fov=_degrees(node["fieldOfView"], 179))
    window = node["fieldOfView"]
    if "fieldOfView" not in node.driven and not (window[:2] < window[2:]).all():
        raise InputError("fieldOfView must be the least x and y, then the greatest")
    if (window[:2] == window[2:]).any():  # an animation has closed it
        return evolve(ParallelProjector(**options), on=False)
    return ParallelProjector(**options, window=window)


def _degrees(radians: float, most: float) -> float:
    return min(max(math.degrees(radians), _LEAST_ANGLE), most)


def _in_frame(local: Light, frame: LocalFrame, objects: Sequence[Object] | None) -> Light:
    light = placed_light(local, frame.matrix)
    light.on, light.objects = light.on and frame.shown, objects
    return light
