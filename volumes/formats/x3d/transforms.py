"""The matrices of the transform nodes."""

import numpy as np

from volumes.arrays import Floats
from volumes.formats.x3d.parsing.nodes import Node
from volumes.geometry.transforms import looking_along, rotation_about, unit


def rotation_matrix(rotation: Floats) -> Floats:
    """The 4x4 matrix for an axis and an angle."""
    matrix = np.eye(4)
    axis, angle = rotation[:3], float(rotation[3])
    if angle and axis.any():
        matrix[:3, :3] = rotation_about(unit(axis), angle)
    return matrix


def _translation(offset: Floats) -> Floats:
    matrix = np.eye(4)
    matrix[: len(offset), 3] = offset
    return matrix


def _scaling(factors: Floats) -> Floats:
    return np.diag([*factors, 1.0, 1.0][:4])


def transform_matrix(node: Node) -> Floats:
    """The standard's T C R SR S -SR -C, in which a minus sign means the inverse."""
    axes = rotation_matrix(node["scaleOrientation"])
    linear = rotation_matrix(node["rotation"]) @ axes @ _scaling(node["scale"]) @ axes.T
    return _translation(node["translation"] + node["center"]) @ linear @ _translation(-node["center"])


def billboard_matrix(axis: Floats, to_viewer: Floats, viewer_up: Floats) -> Floats:
    """The turn about `axis` that brings +z nearest to the viewer. With no axis, +y follows `viewer_up`."""
    if axis.any():
        axis = unit(axis)
        sine, cosine = np.cross(to_viewer, axis)[2], to_viewer[2] - axis[2] * (axis @ to_viewer)
        return rotation_matrix(np.r_[axis, np.arctan2(sine, cosine)])
    matrix = np.eye(4)
    if to_viewer.any() and viewer_up.any():
        matrix[:3, :3] = looking_along(-to_viewer, viewer_up).T
    return matrix


def texture_matrix(node: Node) -> Floats:
    """-C S R C T: the reverse of a Transform, since it is the coordinates that move."""
    if "matrix" in node:
        return np.array(node["matrix"]).reshape(4, 4).T
    rotation = np.array([0, 0, 1, node["rotation"]]) if node.kind == "TextureTransform" else node["rotation"]
    linear = _scaling(node["scale"]) @ rotation_matrix(rotation)
    return _translation(-node["center"]) @ linear @ _translation(node["center"] + node["translation"])
