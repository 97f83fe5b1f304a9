"""Keyframe animation: reading a clip, and playing it on the objects, lights and camera."""

import math

import numpy as np
from attrs import define, field, frozen

from volumes.arrays import Floats
from volumes.errors import InputError
from volumes.formats.gltf.document import Document, Json, pick
from volumes.formats.gltf.lights import place_camera, place_light, seen_from_camera
from volumes.formats.gltf.nodes import REST, Nodes
from volumes.formats.gltf.objects import AttachedObject
from volumes.formats.mesh_data import bounded
from volumes.formats.model import between_keys, slerp
from volumes.scene.camera import Camera
from volumes.scene.lights import Light


@frozen(eq=False)
class Channel:
    """Keyframes for the translation, rotation, scale or weights of one node, as `path` says."""

    node: int
    path: str
    times: Floats
    keys: Floats  # (times, 1, n) values, or for a cubic (times, 3, n): tangent in, value, tangent out
    interpolation: str

    def value(self, time: float) -> Floats:
        values = self.keys[:, self.keys.shape[1] // 2]
        before, after, t = between_keys(self.times, time)
        start: Floats = values[before]
        end: Floats = values[after]
        if before == after or self.interpolation == "STEP":
            return start
        if self.interpolation == "CUBICSPLINE":
            span = float(self.times[after] - self.times[before])
            slopes: Floats = (1 - t) * self.keys[before, 2] - t * self.keys[after, 0]
            return start + t * t * (3 - 2 * t) * (end - start) + span * t * (1 - t) * slopes
        return slerp(start, end, t) if self.path == "rotation" else start + t * (end - start)


def read_channels(document: Document, clip: Json, nodes: Nodes) -> list[Channel]:
    channels = []
    for channel in clip["channels"]:
        node, path = channel["target"].get("node"), channel["target"]["path"]
        if node is None:  # it animates something that an extension defines
            document.skipped.append("the animation of things other than transforms and morph weights")
            continue
        document.item("nodes", node)
        if not (path in REST or (path == "weights" and node in nodes.weights)):
            continue
        width = len(nodes.row(node, path))
        if path in REST:
            nodes.matrices.pop(node, None)
        sampler = pick(clip["samplers"], channel["sampler"], "samplers")
        interpolation = sampler.get("interpolation", "LINEAR")
        times = bounded(document.array(sampler["input"], 1)[:, 0], "keyframe times", (None,))
        keys = bounded(document.array(sampler["output"], 1, width), "keyframes", (None, None))
        document.spend(keys.nbytes)
        shape = len(times), 3 if interpolation == "CUBICSPLINE" else 1, width
        if not len(times) or keys.size != math.prod(shape):
            raise InputError(f"the {path} of node {node} does not have one keyframe for each time")
        if (np.diff(times) < 0).any():
            raise InputError(f"the keyframe times of node {node} run backwards")
        channels.append(Channel(node, path, times, keys.reshape(shape), interpolation))
    return channels


@define(eq=False, repr=False)
class Player:
    """An animation of a scene. `lights` and `cameras` are listed by the node that carries each."""

    nodes: Nodes
    channels: list[Channel]
    duration: float
    parts: list[AttachedObject]
    lights: dict[int, Light]
    cameras: dict[int, Camera]
    subject: Floats = field(factory=lambda: np.zeros(3))  # a camera's target is as far away as this point
    last_world: Floats | float = np.nan  # the nodes' transforms at the last call; NaN differs from them all

    def __call__(self, time: float) -> None:
        time = time % self.duration if self.duration else 0
        for channel in self.channels:
            self.nodes.row(channel.node, channel.path)[:] = channel.value(time)
        world = self.nodes.world()
        # Set only what the clip has moved, so that the user can still move the rest.
        moved = (world != self.last_world).any(axis=(1, 2))
        self.last_world = world.copy()
        for part in self.parts:
            if part.item.rig is not None or moved[part.owners].any():
                part.follow(world, self.nodes.weights)
        for node, light in self.lights.items():
            if moved[node] and light.follows_camera:
                place_light(light, seen_from_camera(world[node], world[next(iter(self.cameras))]))
            elif moved[node]:
                place_light(light, world[node])
        for node, camera in self.cameras.items():
            if moved[node]:
                place_camera(camera, world[node], self.subject)
