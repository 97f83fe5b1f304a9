"""Shapes and inlined models as objects. However often a geometry is used, it is one mesh."""

from collections.abc import Hashable
from copy import copy
from functools import cache, partial

import numpy as np
from attrs import evolve

from volumes import limits
from volumes.formats.model import Model, between_keys
from volumes.formats.x3d.animation import Timeline, is_animated
from volumes.formats.x3d.appearance.materials import MaterialReader
from volumes.formats.x3d.geometry.meshes import Geometry, mesh_key, translate_geometry
from volumes.formats.x3d.parsing.nodes import Node
from volumes.formats.x3d.traversal import LocalFrame, NodeUse
from volumes.scene.materials import Material, material_of
from volumes.scene.objects import Object


class ShapeReader:
    def __init__(self, materials: MaterialReader, timeline: Timeline) -> None:
        self._materials, self._timeline = materials, timeline
        self._geometries: dict[Hashable, Geometry | None] = {}
        self._appearances: dict[Hashable, Material] = {}
        self._model_material = cache(self._translate_model_material)
        self._triangles = self._instances = 0

    def of_shape(self, use: NodeUse) -> list[Object]:
        shape, frame = use.node, use.frame
        node, appearance = shape["geometry"], shape["appearance"]
        if node is None:
            return []
        morph, key = self._timeline.morphs.get(node.get("coord")), mesh_key(node)
        if key not in self._geometries:
            self._geometries[key] = translate_geometry(node, morph)
        geometry = self._geometries[key]
        if geometry is None:
            return []
        look = appearance, key, frame.in_billboard
        if look not in self._appearances:
            colored = geometry.mesh.visual.kind == "vertex"
            make = partial(
                self._materials.of, appearance, node, colored=colored, both_sides=frame.in_billboard
            )
            self._appearances[look] = self._timeline.follow(make, moving=is_animated(appearance))
        item = Object(
            geometry.mesh,
            material=self._appearances[look],
            crease=geometry.crease,
            name=shape.name or frame.node.name,
            rig=geometry.rig,
        )
        _follow_shape(item, shape, frame, 0)
        if use.moving:
            self._timeline.steps.append(partial(_follow_shape, item, shape, frame))
        if morph:
            self._timeline.steps.append(partial(_follow_keys, item, morph))
        return [self._counted(item)]

    def of_model(self, model: Model, frame: LocalFrame) -> list[Object]:
        items = []
        for original in model.objects:
            item = self._counted(copy(original))
            item.material = self._model_material(original, frame.in_billboard)
            _follow_model(item, original, frame, 0)
            if frame.moving or model.animations:
                self._timeline.steps.append(partial(_follow_model, item, original, frame))
            items.append(item)
        return items

    def _counted(self, item: Object) -> Object:
        instances = item.transform.size // 16
        self._instances += instances
        self._triangles += instances * len(item.mesh.faces)
        limits.check(self._instances, limits.INSTANCES, "placed shapes")
        limits.check(self._triangles, limits.TRIANGLES, "triangles")
        return item

    def _translate_model_material(self, original: Object, both_sides: bool) -> Material:
        material, convert = original.material or material_of(original.mesh), self._materials.from_linear
        color, emissive = convert(material.color), convert(material.emissive)
        return evolve(
            material, color=color, emissive=emissive, double_sided=material.double_sided or both_sides
        )


def _follow_shape(item: Object, shape: Node, frame: LocalFrame, _time: float) -> None:
    item.transform = frame.matrix.copy()
    item.visible = frame.shown and shape["visible"]
    # Unlike an Object, a shape that is hidden casts no shadow.
    appearance = shape["appearance"]
    item.casts = item.visible and shape["castShadow"] and (appearance is None or appearance["shadowCaster"])


def _follow_keys(item: Object, interpolator: Node, _time: float) -> None:
    before, after, share = between_keys(interpolator["key"], interpolator["fraction"])
    weights = np.zeros(len(interpolator["key"]))
    weights[after] = share
    weights[before] = 1 - share
    item.morph_weights = weights


def _follow_model(item: Object, original: Object, frame: LocalFrame, _time: float) -> None:
    item.transform = frame.matrix @ original.transform
    item.visible, item.casts = frame.shown and original.visible, frame.shown and original.casts
    item.joint_matrices, item.morph_weights = original.joint_matrices, original.morph_weights
