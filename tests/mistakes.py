"""What mypy must refuse, and the types that it must find. check_types.py reads this; nothing runs it.

Each `ignore` names the error that is expected on its line. With no such error, the check fails.
"""

from typing import assert_type

import numpy as np
import trimesh
from shapely import MultiLineString, MultiPolygon, Point, Polygon

import volumes as sv
from volumes import flat
from volumes.arrays import Float64s, Floats, Ints


def fields(lamp: sv.PointLight, thing: sv.Object, material: sv.Material, block: flat.Block) -> None:
    lamp.position = (3, 6, 2)
    lamp.position = [np.float32(3), 6, 2.5]
    lamp.position += (0, 1, 0)
    lamp.color = np.ones(3)
    thing.transform = [np.eye(4), np.eye(4)]
    thing.mesh = [(0, 0, 0), (1, 0, 0), (0, 1, 0)], [(0, 1, 2)]
    material.normal_texture = sv.normal_map_from_heights(np.eye(4))
    block.shape = [(0, 0), (1, 0), (0, 1)]
    assert_type(lamp.position, Float64s)
    assert_type(lamp.color, tuple[float, float, float])
    assert_type(thing.mesh, trimesh.Trimesh)
    assert_type(material.normal_texture, sv.TextureStage | None)
    assert_type(block.shape, Polygon | MultiPolygon)

    lamp.position = "left"  # type: ignore[assignment]
    lamp.position = None  # type: ignore[assignment]
    lamp.color = 0.5  # type: ignore[assignment]
    thing.mesh = "fox.glb"  # type: ignore[assignment]
    thing.stand_in = "box"  # type: ignore[assignment]


def arguments(scene: sv.Scene, mesh: trimesh.Trimesh) -> None:
    sv.Object(trimesh.load("fox.glb"))
    sv.Caster(mesh).silhouette(scene.camera)
    sv.stage([mesh, sv.Object(mesh)])
    flat.Block(Point(0, 0).buffer(1), 2)

    sv.Camera("left", (0, 0, 0))  # type: ignore[arg-type]
    sv.Camera((0, 0, 5), 3)  # type: ignore[arg-type]
    sv.Material("red")  # type: ignore[arg-type]
    sv.Texture("bricks.png")  # type: ignore[arg-type]
    sv.Object("fox.glb")  # type: ignore[arg-type]
    sv.Caster(scene)  # type: ignore[arg-type]
    sv.Caster(mesh).volume(scene.camera)  # type: ignore[arg-type]
    sv.stage("fox.glb")  # type: ignore[arg-type]
    sv.outline("fox.glb")  # type: ignore[arg-type]
    sv.outline(mesh, direction="front")  # type: ignore[arg-type]
    sv.save_svg(mesh, "fox.svg")  # type: ignore[arg-type]
    flat.Block.circle((0, 0), 1, 2, colour=(1, 0, 0))  # type: ignore[call-arg]
    sv.Pointlight((0, 0, 0))  # type: ignore[attr-defined]


def words(scene: sv.Scene, renderer: sv.Renderer, texture: sv.Texture) -> None:
    sv.ShadowMap(filter="pcs")  # type: ignore[arg-type]
    sv.ShadowMap().warp = "lisp"  # type: ignore[assignment]
    sv.Stencil("z-fail")  # type: ignore[arg-type]
    sv.Blob(shape="square")  # type: ignore[arg-type]
    sv.TextureStage(texture, mode="multiply")  # type: ignore[arg-type]
    sv.Renderer(disable=["fan"])  # type: ignore[list-item]
    sv.load_scene("fox.glb", up="x")  # type: ignore[arg-type]
    sv.Slide(scene, show="volume")  # type: ignore[arg-type]
    sv.compare(scene, ["maps"])  # type: ignore[list-item]
    renderer.render(scene, "stensil")  # type: ignore[arg-type]


def results(mesh: trimesh.Trimesh, lamp: sv.PointLight) -> None:
    assert_type(sv.outline(mesh).area, float)
    assert_type(sv.silhouette_lines(mesh)[0], MultiLineString)
    assert_type(sv.Caster(mesh).silhouette(lamp).loops(), list[Floats])
    assert_type(sv.Caster(mesh).silhouette(lamp).loops(indices=True), list[Ints])
    assert_type(sv.Caster(mesh).volume(lamp, 1).to_trimesh(), trimesh.Trimesh)
