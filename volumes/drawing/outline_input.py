"""Whatever stands for a mesh, as one set of triangles in the world."""

from collections.abc import Iterator
from typing import Any, Literal

import numpy as np

from volumes import limits
from volumes.arguments import finite_array
from volumes.arrays import Floats, Ints
from volumes.errors import InputError
from volumes.geometry.mesh.intake import one_or_many, triangles_of
from volumes.geometry.mesh.welding import distinct_rows
from volumes.scene.objects import Object, StagedFloor
from volumes.scene.scene import Scene


def placed_triangles(mesh: Any, flag: Literal["visible", "casts"]) -> tuple[Floats, Ints]:
    """Vertices and faces, with transforms and poses applied. Objects whose `flag` is off are left out.

    So is the floor that staging adds, which is no part of the model.
    """
    vertices: list[Floats] = [np.empty((0, 3))]
    faces, count, triangles = [np.empty((0, 3), dtype=np.int64)], 0, 0
    for points, corners in _parts(mesh, flag):
        vertices.append(points)
        faces.append(corners.astype(np.int64) + count)
        count, triangles = count + len(points), triangles + len(corners)
        limits.check(triangles, limits.TRIANGLES, "triangles")
    return np.concatenate(vertices), np.concatenate(faces)


def checked_direction(value: Any, name: str) -> Floats:
    vector = finite_array(value, name, (3,))
    if not vector.any():
        raise InputError(f"{name} must not be zero")
    return vector


def _parts(mesh: Any, flag: str) -> Iterator[tuple[Floats, Ints]]:
    for part in mesh.objects if isinstance(mesh, Scene) else one_or_many(mesh):
        if isinstance(part, Object) and not _counts(part, flag):
            continue
        points, faces = triangles_of(part)
        # Welding comes before the view's arithmetic, which might round two copies of a vertex apart.
        originals, welded = distinct_rows(points)
        yield points[originals], welded[faces]


def _counts(item: Object, flag: str) -> bool:
    has_faces = len(item.mesh.faces) > 0 and item.transform.size > 0
    return has_faces and getattr(item, flag) and not isinstance(item, StagedFloor)
