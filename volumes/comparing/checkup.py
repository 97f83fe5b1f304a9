"""A short test of a technique on this machine's driver. The truth is worked out from boxes, by formula."""

from functools import cache
from typing import NamedTuple

import numpy as np
from attrs import evolve
from scipy import ndimage
from trimesh import Trimesh, creation
from trimesh.visual import TextureVisuals

from volumes.arrays import Floats, Ints
from volumes.casting.texturing import decoded
from volumes.comparing.costs import cost
from volumes.compiling import Policy, following
from volumes.render.renderer import Renderer
from volumes.scene.camera import Camera
from volumes.scene.lights import DirectionalLight, Light, PointLight
from volumes.scene.materials import Material
from volumes.scene.objects import Object
from volumes.scene.scene import Scene
from volumes.scene.surroundings import Background, EnvironmentLight
from volumes.scene.textures import Texture
from volumes.techniques.base import Technique

SIZE = 320, 240
_AMBIENT, _INTENSITY, _THROUGH_GLASS = 0.2, 0.8, 0.6
_TOLERANCE = 0.1  # in linear light. Each shadow here is more than twice as deep.
_WHITE = Material((1, 1, 1))

# Each box is its least and greatest corners. These are two posts, a beam across them and a block.
_GATE = np.array(
    [
        [(-1.6, 0, -0.3), (-1, 2, 0.3)],
        [(1, 0, -0.3), (1.6, 2, 0.3)],
        [(-2, 2, -0.5), (2, 2.4, 0.5)],
        [(-0.4, 0, 1), (0.5, 0.8, 1.9)],
    ]
)
_FLOOR = np.array([(-6, -0.2, -6), (6, 0, 6)])
_LARGE_FLOOR = np.array([(-700, -0.2, -900), (1300, 0, 1100)])
_SHEET = np.array([(-1, 1.2, 1), (2, 1.2, 4)])  # a level square of leaves, or of glass
_LEAVES = np.indices((3, 3)).sum(axis=0) % 2 == 0  # its solid texels


class Case(NamedTuple):
    light: Light
    camera: Camera
    large_floor: bool = False
    leaves: bool = False
    glass: bool = False


_LAMP, _SUN = PointLight((2.3, 5.1, -3.2)), DirectionalLight((-0.31, -0.6, 0.73))
_ABOVE = Camera((3.1, 4.2, 7.3), (0, 0.6, 0))
CASES = {
    "lamp": Case(_LAMP, _ABOVE),
    "sun": Case(_SUN, Camera((-4.2, 5.3, 6.1), (0, 0.6, 0), height=7)),
    "in shadow": Case(_SUN, Camera((-2.1, 0.5, 1.9), (0.3, 0.2, 0.4))),
    # This sun is at right angles to the view, so the ends of its volumes are level with the eye.
    "large floor": Case(DirectionalLight((-1, -1, 0)), Camera((-0.9, 3, 7), (-0.9, 3, 0), fov=70), True),
    "leaves": Case(_SUN, _ABOVE, leaves=True),
    "glass": Case(_SUN, _ABOVE, glass=True),
}


class Checkup(NamedTuple):
    wrong: dict[str, float]  # for each of CASES: the share of wrong pixels, away from any true border
    frame_seconds: float


def check_up(renderer: Renderer, technique: Technique) -> Checkup:
    """The renderer must have the size SIZE."""
    wrong = {}
    with following(Policy.ALWAYS_WAIT):
        for name in CASES:
            seen, truth = decoded(renderer.render(_scene(name), technique)[..., 0], srgb=True), _truth(name)
            # Drivers round differently at the border of a shadow, and all of them are right.
            inner = ndimage.maximum_filter(truth, 3) - ndimage.minimum_filter(truth, 3) < _TOLERANCE / 2
            wrong[name] = float(((abs(seen - truth) > _TOLERANCE) & inner).mean())
        [seconds] = cost(renderer, [_scene("lamp")], technique).seconds_by_frame()
    return Checkup(wrong, seconds)


@cache
def _scene(name: str) -> Scene:
    case = CASES[name]
    objects = [Object(creation.box(bounds=box), material=_WHITE) for box in _solids(case)]
    objects[0].casts = case.large_floor
    corners = np.array([(0, 0), (0, 1), (1, 1), (1, 0)])
    vertices = _SHEET[0] + np.insert(corners, 1, 0, axis=1) * (_SHEET[1] - _SHEET[0])
    sheet = Trimesh(vertices, [(0, 1, 2), (0, 2, 3)], visual=TextureVisuals(corners))
    if case.leaves:
        texels = 255 * np.dstack([np.ones((*_LEAVES.shape, 3)), _LEAVES]).astype(np.uint8)
        leaves = Material((1, 1, 1), textures=[Texture(texels, smooth=False)], alpha_cutoff=0.5)
        objects.append(Object(sheet, material=leaves))
    if case.glass:
        objects.append(Object(sheet, material=Material((0, 0, 0), transmission=(_THROUGH_GLASS,) * 3)))
    dark, ambient = Background((0, 0, 0)), EnvironmentLight((_AMBIENT,) * 3)
    light = evolve(case.light, intensity=_INTENSITY)
    return Scene(objects, [light], case.camera, background=dark, environment=ambient)


def _solids(case: Case) -> Floats:
    return np.array([_LARGE_FLOOR if case.large_floor else _FLOOR, *_GATE])


@cache
def _truth(name: str) -> Floats:
    """The linear brightness of each pixel."""
    case = CASES[name]
    boxes, glass = _solids(case), _SHEET[None][: case.glass]
    if case.leaves:
        texel = (_SHEET[1] - _SHEET[0]) / len(_LEAVES)
        least = _SHEET[0] + np.insert(np.argwhere(_LEAVES), 1, 0, axis=1) * texel
        boxes = np.concatenate([boxes, np.stack([least, least + texel], axis=1)])
    light, (starts, steps) = case.light.homogeneous, case.camera.rays(SIZE)
    depths, axes = _first_hits(boxes, starts, steps)
    # A point just short of the surface is in its own box's shadow, if its face is turned from the light.
    points = starts + (np.nan_to_num(depths, posinf=0) - 1e-9)[..., None] * steps
    to_light, end = light[:3] - light[3] * points, 1 if light[3] else np.inf
    cosines = abs(np.take_along_axis(to_light, axes[..., None], 2)[..., 0]) / np.linalg.norm(to_light, axis=2)
    arriving = cosines * (_first_hits(boxes, points, to_light)[0] >= end)
    arriving *= _THROUGH_GLASS ** (_first_hits(glass, points, to_light)[0] < end)
    showing = np.isfinite(depths) * _THROUGH_GLASS ** (_first_hits(glass, starts, steps)[0] < depths)
    return np.asarray(showing * (_AMBIENT + _INTENSITY * arriving))


def _first_hits(boxes: Floats, starts: Floats, steps: Floats) -> tuple[Floats, Ints]:
    """How many steps each ray takes to meet a box, and the axis of the normal there.

    A ray is in a box while it is between all three pairs of its sides.
    """
    first, axes = np.full(starts.shape[:2], np.inf), np.zeros(starts.shape[:2], int)
    for box in boxes:
        with np.errstate(divide="ignore"):
            low, high = ((corner - starts) / steps for corner in box)
        entries, leaves = np.minimum(low, high), np.maximum(low, high).min(axis=2)
        enters = entries.max(axis=2)
        nearer = (enters > 0) & (enters <= leaves) & (enters < first)
        first, axes = np.where(nearer, enters, first), np.where(nearer, entries.argmax(axis=2), axes)
    return first, axes
