"""Vectors as tuples, which compiled kernels keep in registers."""

from typing import Any, TypeAlias

import numpy as np

from volumes.compiling import inlined

Vector: TypeAlias = tuple[Any, Any, Any]
Homogeneous: TypeAlias = tuple[Any, Any, Any, Any]


@inlined
def point(points: Any, index: Any) -> Vector:
    return np.float64(points[index, 0]), np.float64(points[index, 1]), np.float64(points[index, 2])


@inlined
def corners(points: Any, faces: Any, face: Any) -> tuple[Vector, Vector, Vector]:
    return point(points, faces[face, 0]), point(points, faces[face, 1]), point(points, faces[face, 2])


@inlined
def minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@inlined
def plus(a: Vector, b: Vector) -> Vector:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


@inlined
def scaled(a: Vector, factor: Any) -> Vector:
    return a[0] * factor, a[1] * factor, a[2] * factor


@inlined
def dot(a: Vector, b: Vector) -> Any:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inlined
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inlined
def taxicab(a: Vector) -> Any:
    return abs(a[0]) + abs(a[1]) + abs(a[2])


@inlined
def towards(light: Homogeneous, a: Vector) -> Vector:
    return light[0] - light[3] * a[0], light[1] - light[3] * a[1], light[2] - light[3] * a[2]
