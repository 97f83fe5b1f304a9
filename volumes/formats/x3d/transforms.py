"""The matrices of the transform nodes."""

import numpy as np

from volumes.arrays import Floats
from volumes.formats.x3d.parsing.nodes import Node
from volumes.geometry.transforms import rotation_about, unit


def turn(rotation: Floats) -> Floats:
    """The 4x4 matrix for an axis and an angle."""
    matrix = np.eye(4)
    axis, angle = rotation[:3], float(rotation[3])
    if angle and axis.any():
        matrix[:3, :3] = rotation_about(unit(axis), angle)
    return matrix


def shift(offset: Floats) -> Floats:
    matrix = np.eye(4)
    matrix[: len(offset), 3] = offset
    return matrix


def stretch(factors: Floats) -> Floats:
    return np.diag([*factors, 1.0, 1.0][:4])


def transform_matrix(node: Node) -> Floats:
    """T C R SR S -SR -C."""
    axes = turn(node["scaleOrientation"])
    linear = turn(node["rotation"]) @ axes @ stretch(node["scale"]) @ axes.T
    return shift(node["translation"] + node["center"]) @ linear @ shift(-node["center"])


def texture_matrix(node: Node) -> Floats:
    """-C S R C T: the reverse of a Transform, since it is the coordinates that move."""
    if "matrix" in node:
        return np.array(node["matrix"]).reshape(4, 4).T
    rotation = np.array([0, 0, 1, node["rotation"]]) if node.kind == "TextureTransform" else node["rotation"]
    linear = stretch(node["scale"]) @ turn(rotation)
    return shift(-node["center"]) @ linear @ shift(node["center"] + node["translation"])
