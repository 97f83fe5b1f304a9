"""Putting a file's objects, lights, camera and clip together."""

from pathlib import Path

import numpy as np
from attrs import evolve

from volumes import limits
from volumes.errors import InputError
from volumes.formats.files import warn_of_skipped
from volumes.formats.gltf.animation import Player, read_channels
from volumes.formats.gltf.document import Document, extension
from volumes.formats.gltf.lights import expose, read_camera, read_light
from volumes.formats.gltf.nodes import Nodes
from volumes.formats.gltf.objects import read_objects
from volumes.formats.gltf.schema import CLIP_NAMES, checked
from volumes.formats.model import Model, choose_clip
from volumes.formats.staging.bounds import instance_boxes


def read_gltf(data: bytes, folder: Path, clip: str | int | None) -> Model:
    """The file's scene, posed at the start of `clip`."""
    document = Document(data, folder)
    nodes = Nodes(document)
    parts = list(read_objects(document, nodes))
    if not parts:
        if any("mesh" in document.item("nodes", index) for index, seen in nodes.in_scene.items() if not seen):
            raise InputError("it has no visible faces: KHR_node_visibility hides its meshes")
        return Model([])
    named = checked(document.json.get("animations", []), CLIP_NAMES, "animations")
    clips = [each.get("name") or str(index) for index, each in enumerate(named)]
    chosen = choose_clip(clips, clip)
    channels = [] if chosen is None else read_channels(document, document.item("animations", chosen), nodes)
    duration = max([0.0, *(float(channel.times[-1]) for channel in channels)])
    warn_of_skipped(document.skipped)

    in_scene = {index: document.item("nodes", index) for index in sorted(nodes.in_scene)}
    lights = {
        index: read_light(document.item("lights", use["light"]))
        for index, node in in_scene.items()
        if nodes.in_scene[index] and (use := extension(node, "KHR_lights_punctual"))
    }
    limits.check(len(lights), limits.GLTF_LIGHTS, "lights")
    camera_nodes = [index for index, node in in_scene.items() if "camera" in node][:1]
    cameras = {
        index: read_camera(document.item("cameras", in_scene[index]["camera"])) for index in camera_nodes
    }

    player = Player(nodes, channels, duration, parts, lights, cameras)
    player(0)
    objects = [part.item for part in parts]
    if lights or cameras:
        bounds = instance_boxes(objects)
        expose(list(lights.values()), bounds)
        for index, light in lights.items():  # only now, since exposure needs their places in the world
            light.follows_camera = any(nodes.hangs_from(index, camera) for camera in camera_nodes)
        player = evolve(player, subject=np.median(bounds.mean(axis=1), axis=0), last_world=np.nan)
        player(0)
    camera = next(iter(cameras.values()), None)
    return Model(objects, list(lights.values()), camera, [player] if duration else [], duration, clips)
