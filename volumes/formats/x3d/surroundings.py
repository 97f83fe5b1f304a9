"""The nodes of which a scene has only one: its viewpoint, its background and its environment light."""

import math

import numpy as np

from volumes.arrays import Floats
from volumes.formats.x3d.appearance.materials import MaterialReader
from volumes.formats.x3d.appearance.textures import TextureReader
from volumes.formats.x3d.parsing.nodes import Node, blaming
from volumes.formats.x3d.transforms import rotation_matrix
from volumes.formats.x3d.traversal import NodeUse
from volumes.geometry.transforms import scale_of
from volumes.scene.camera import Camera
from volumes.scene.surroundings import Background, EnvironmentLight
from volumes.scene.textures import CubeMap

_USUAL_AVATAR = 0.25


def camera_at(use: NodeUse, navigation: Node | None, centre: Floats, radius: float) -> Camera:
    """A viewpoint's camera. Its target is as far ahead as the scene's `centre`, so that a user can orbit."""
    node, matrix = use.node, use.frame.matrix
    scale = scale_of(matrix)
    right, up, back = (matrix @ rotation_matrix(node["orientation"]))[:3, :3].T if scale else np.eye(3)
    eye = matrix[:3, :3] @ node["position"] + matrix[:3, 3]
    scale = scale or 1
    height, fov = None, 45.0
    if node.kind == "OrthoViewpoint":
        least, greatest = node["fieldOfView"].reshape(2, 2)
        eye = eye + (least + greatest) / 2 @ [right, up]
        height = (greatest - least)[1] * scale
    else:
        fov = min(max(math.degrees(node["fieldOfView"]), 0.001), 179)

    # The standard puts the near plane at half the avatar's radius, which would clip a very small scene.
    avatar = next(iter(navigation["avatarSize"] if navigation else ()), 0) or _USUAL_AVATAR
    near = node["nearDistance"] * scale if node["nearDistance"] > 0 else min(avatar / 2 * scale, radius / 50)
    ahead = -back / math.hypot(*back)
    with blaming(node):
        return Camera(
            eye, eye + ahead * max((centre - eye) @ ahead, radius / 4), up, fov, near, height=height
        )


def camera_in_front(centre: Floats, radius: float) -> Camera:
    """For a file with no viewpoint: looking down -z as the standard has it, from where everything shows."""
    distance = radius / math.sin(math.radians(45 / 2))
    return Camera(centre + np.array([0, 0, distance]), centre, near=radius / 50)


def background(use: NodeUse, textures: TextureReader, materials: MaterialReader) -> Background:
    """Sky angles start at the zenith. The ground starts at the nadir, and hides the sky behind it."""
    node = use.node
    sky = node["skyColor"] if len(node["skyColor"]) else np.zeros((1, 3))
    angles, colors = _gradient(node["skyAngle"], sky)
    rising, ground = _gradient(node["groundAngle"], node["groundColor"])
    if len(ground) > 1:
        horizon = 180 - rising[-1]
        at_horizon = [np.interp(horizon, angles, channel) for channel in colors.T]
        colors = np.vstack([colors[angles < horizon], at_horizon, ground[::-1]])
        angles = np.r_[angles[angles < horizon], horizon, 180 - rising[::-1]]
    rotation = _rotation_in(use.frame.matrix)
    return Background(
        materials.from_display(colors), angles, sky=textures.cube_of_faces(node), rotation=rotation
    )


def environment(use: NodeUse, textures: TextureReader) -> EnvironmentLight:
    node = use.node
    return EnvironmentLight(
        node["color"],
        intensity=node["intensity"] if node["on"] and use.frame.shown else 0,
        texture=textures.only(
            CubeMap, node, "diffuseTexture" if node["diffuseTexture"] else "specularTexture"
        ),
        rotation=_rotation_in(use.frame.matrix @ rotation_matrix(node["rotation"])),
    )


def _gradient(radians: Floats, colors: Floats) -> tuple[Floats, Floats]:
    """Rising angles in degrees, with a colour for each. The first, 0, is not written."""
    angles = np.maximum.accumulate(np.clip(np.degrees(np.r_[0, radians]), 0, 180))
    return angles[: len(colors)], colors[: len(angles)]


def _rotation_in(matrix: Floats) -> Floats:
    left, _, right = np.linalg.svd(matrix[:3, :3])
    return np.asarray(left @ right)
