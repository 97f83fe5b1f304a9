"""Putting the translated parts of a file together."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np

from volumes.arrays import Floats
from volumes.errors import InputError
from volumes.formats.files import naming
from volumes.formats.model import Model
from volumes.formats.staging.bounds import instance_boxes
from volumes.formats.staging.stage import stage_model
from volumes.formats.x3d.animation import Timeline
from volumes.formats.x3d.appearance.materials import MaterialReader
from volumes.formats.x3d.appearance.textures import TextureReader
from volumes.formats.x3d.geometry.meshes import check_triangles
from volumes.formats.x3d.lights import all_lights, is_light
from volumes.formats.x3d.parsing.nodes import Omissions
from volumes.formats.x3d.shapes import ShapeReader
from volumes.formats.x3d.surroundings import background, camera_at, camera_in_front, environment
from volumes.formats.x3d.traversal import ModelReader, Traversal
from volumes.geometry.aabb import aabb_around
from volumes.scene.lights import Headlight
from volumes.scene.objects import Object
from volumes.scene.scene import Scene
from volumes.scene.surroundings import Background, EnvironmentLight


def read_x3d(path: Path, read_model: ModelReader) -> Scene:
    """The scene in an X3D or VRML97 file. A file that holds shapes alone is staged, as a mesh would be."""
    with _reading(path, read_model) as reader:
        return stage_model(reader.model()) if reader.has_shapes_alone() else reader.scene()


def read_x3d_model(path: Path, read_model: ModelReader) -> Model:
    """The objects, lights and animation of such a file, in linear colours and with nothing added."""
    with _reading(path, read_model) as reader:
        return reader.model()


@contextmanager
def _reading(path: Path, read_model: ModelReader) -> Iterator["_Reader"]:
    omissions = Omissions()
    # A transform may overflow. The scene's own checks refuse the result, so NumPy need not warn.
    with naming(path), np.errstate(all="ignore"):
        yield _Reader(path, omissions, read_model)
    omissions.warn()


class _Reader:
    def __init__(self, path: Path, omissions: Omissions, read_model: ModelReader) -> None:
        self._omissions = omissions
        self._timeline = Timeline(omissions)
        self._textures = TextureReader(omissions)
        self._traversal = Traversal(path, self._timeline, omissions, read_model)
        self._viewpoint = self._traversal.viewpoint
        self._navigation = self._traversal.bound("NavigationInfo")
        self._background = self._traversal.bound("Background", "TextureBackground")

    def has_shapes_alone(self) -> bool:
        return not (
            any((self._viewpoint, self._navigation, self._background))
            or any(
                is_light(use.node) or use.node.kind == "EnvironmentLight" for use in self._traversal.others
            )
            or any(model.lights for model in self._traversal.models.values())
        )

    def model(self, materials: MaterialReader | None = None, gain: float = 1) -> Model:
        traversal, timeline = self._traversal, self._timeline
        check_triangles(node for use in traversal.shapes if (node := use.node.get("geometry")))
        shapes = ShapeReader(
            materials or MaterialReader(self._textures, self._omissions, srgb=True), timeline
        )
        groups = [
            shapes.of_model(traversal.models[use.node], use.frame)
            if use.node in traversal.models
            else shapes.of_shape(use)
            for use in traversal.shapes
        ]
        objects = [item for group in groups for item in group]
        if not objects:
            raise InputError("; ".join(["it has no faces to draw", *self._omissions.summaries()]))
        lights = all_lights(traversal, groups, self._textures, timeline, gain)
        timeline(0)
        return Model(objects, lights, None, [timeline] if timeline.steps else [], timeline.duration)

    def scene(self) -> Scene:
        srgb = self._is_physical()
        gain = 1 / math.pi if srgb else 1  # the physical model divides diffuse light by pi; ours does not
        materials = MaterialReader(self._textures, self._omissions, srgb=srgb, gain=gain)
        model, follow = self.model(materials, gain), self._timeline.follow
        centre, radius = _bounding_sphere(model.objects)
        scene = Scene(
            model.objects,
            model.lights,
            camera_in_front(centre, radius),
            background=Background(materials.from_linear(Background().colors)),
            environment=EnvironmentLight((0, 0, 0)),
            animations=model.animations,
            duration=model.duration,
            srgb=srgb,
        )
        navigation = self._navigation.node if self._navigation else None
        if navigation is None or navigation["headlight"]:
            scene.lights.append(Headlight(intensity=gain))
        if view := self._viewpoint:
            scene.camera = follow(partial(camera_at, view, navigation, centre, radius), moving=view.moving)
        if sky := self._background:
            scene.background = follow(partial(background, sky, self._textures, materials), moving=sky.moving)
        environments = (use for use in self._traversal.others if use.node.kind == "EnvironmentLight")
        if light := next((use for use in environments if use.node["on"] or use.moving), None):
            scene.environment = follow(partial(environment, light, self._textures), moving=light.moving)
        return scene

    def _is_physical(self) -> bool:
        """Whether more shapes use the physical lighting model than the classic one."""
        appearances = (use.node.get("appearance") for use in self._traversal.shapes)
        kinds = Counter(node["material"].kind for node in appearances if node and node["material"])
        models = sum(use.node in self._traversal.models for use in self._traversal.shapes)
        return kinds["PhysicalMaterial"] + models > kinds["Material"] + kinds["TwoSidedMaterial"]


def _bounding_sphere(objects: Sequence[Object]) -> tuple[Floats, float]:
    box = aabb_around(instance_boxes(objects))
    return box.mean(axis=0), math.dist(*box) / 2 or 1
