"""A mesh prepared for drawing."""

from collections.abc import Sequence
from functools import cached_property, partial

import numpy as np

from volumes.arrays import Floats, Ints
from volumes.casting.caster_set import ObjectMesh, meshes_of
from volumes.casting.opacity import uv_set
from volumes.errors import InputError
from volumes.frame.chunks import LARGE, Chunks
from volumes.geometry.mesh.normals import smooth_as_given, smooth_below
from volumes.geometry.mesh.welding import distinct_rows
from volumes.gl.device import Device
from volumes.scene.objects import Object

# Attribute locations, as in place.glsl.
POSITION, NORMAL, COLOR, FIRST_UV = 0, 1, 2, 3
UV_SETS = 4
FACETED_MARGIN = 1e-3  # a normal that leans less than this from its triangle differs only by rounding


class Shape:
    """`drawn` holds a row of attributes for each drawn vertex, `widths` wide, and `indices` its triangles.

    Drawn positions are measured from the middle of `bounds`. A deforming shape looks them up in each pose.
    """

    def __init__(self, source: ObjectMesh, crease: float | None) -> None:
        mesh, rig = self.mesh, self.rig = source.mesh, source.rig
        self.source, self.bounds = source, source.caster.bounds
        self.vertices, self.faces, self.welded_faces = source.vertices, source.faces, source.welded_faces

        rest, given = source.caster.points - (self.bounds[0] + self.bounds[1]) / 2, None
        if "normal" in mesh.vertex_attributes:
            normals = np.asarray(mesh.vertex_attributes["normal"], float)
            if normals.shape != self.vertices.shape:
                raise InputError(f"a mesh's normals must be {self.vertices.shape}, not {normals.shape}")
            self.smoothing, given = smooth_as_given(normals[self.faces], rest, self.welded_faces)
        else:
            self.smoothing = smooth_below(crease, rest, self.welded_faces)
        self.faceted = False  # whether each triangle has one normal all over
        columns, indices = self._drawn_vertices(rest, given)
        self.widths = {location: column.shape[1] for location, column in columns.items()}
        self.drawn = np.concatenate(list(columns.values()), axis=1, dtype=np.float32)
        self.in_chunks = rig is None and len(indices) >= LARGE
        self.indices = (indices[self.chunks.order] if self.in_chunks else indices).astype(np.uint32)
        # Shapes that agree in this can share a vertex buffer and a shader.
        self.variant = rig is None, self.faceted, *self.widths.items()

    @cached_property
    def chunks(self) -> Chunks:
        return Chunks(self.vertices[self.faces])

    @cached_property
    def longest_steps(self) -> Floats:
        """The farthest that any one edge runs along each axis."""
        steps: Floats = np.ptp(self.vertices[self.faces], axis=1).max(axis=0)
        return steps

    def _drawn_vertices(self, rest: Floats, given: Floats | None) -> tuple[dict[int, Floats], Ints]:
        visual, smoothing = self.mesh.visual, self.smoothing
        colored = visual.kind
        # Corners that agree in everything become one drawn vertex.
        keys = (smoothing.groups * np.int64(2) + (smoothing.signs < 0)) * len(self.vertices) + self.faces
        corners, indices = distinct_rows((np.arange(keys.size) if colored == "face" else keys).reshape(-1, 1))
        vertex, self.drawn_welded = self.faces.take(corners), self.welded_faces.take(corners)
        group, sign = smoothing.groups.take(corners), smoothing.signs.take(corners)

        if self.rig is None:
            normals = smoothing.normals(rest, given)[group]
            normals[:, :3] *= sign[:, None]
            self.faceted = bool(normals[:, 3].max() < FACETED_MARGIN)
            columns = {POSITION: rest[self.drawn_welded], NORMAL: normals}
        else:
            columns = {POSITION: np.column_stack([self.drawn_welded, group, sign])}
        if colored == "vertex":
            columns[COLOR] = np.asarray(visual.vertex_colors[vertex]) / 255
        elif colored == "face":
            columns[COLOR] = np.asarray(visual.face_colors[corners // 3]) / 255
        for index in range(UV_SETS):
            if (uv := uv_set(self.mesh, index)) is not None:
                columns[FIRST_UV + index] = uv[vertex]
        return columns, indices.reshape(-1, 3)


def shapes_of(device: Device, objects: Sequence[Object]) -> list[Shape | None]:
    """Each object's shape, or None if it has no faces."""
    keys = list(zip(meshes_of(device, objects), [thing.crease for thing in objects], strict=True))
    shapes = {
        (mesh, crease): device.keep(
            ("shape", id(mesh.mesh), mesh.rig, crease), partial(Shape, mesh, crease), stamp=mesh
        )
        for mesh, crease in dict.fromkeys(keys)
        if mesh
    }
    return [shapes[mesh, crease] if mesh else None for mesh, crease in keys]
