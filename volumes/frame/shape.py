"""A mesh prepared once: for drawing, and for casting."""

from collections.abc import Hashable, Iterable
from functools import cached_property, partial

import numpy as np
from trimesh import Trimesh

from volumes.arrays import Floats, Ints
from volumes.casting.rigid import Rigid, prepare_rigid
from volumes.casting.table import Prepared
from volumes.errors import InputError
from volumes.frame.chunks import LARGE, Chunks
from volumes.geometry.mesh.normals import smooth_as_given, smooth_below
from volumes.geometry.mesh.skinning import Skinner
from volumes.geometry.mesh.welding import distinct_rows
from volumes.gl.device import Device
from volumes.scene.materials import Material, material_of
from volumes.scene.objects import Object, Rig

# Attribute locations, as in place.glsl.
POSITION, NORMAL, COLOR, FIRST_UV = 0, 1, 2, 3
UV_SETS = 4
FACETED_MARGIN = 1e-3  # a normal that leans less than this from its triangle differs only by rounding


class Shape:
    """`drawn` holds a row of attributes for each drawn vertex, `widths` wide, and `indices` its triangles.

    Drawn positions are measured from the middle of `bounds`. A deforming shape looks them up in each pose.
    """

    def __init__(self, mesh: Trimesh, crease: float | None, rig: Rig | None) -> None:
        self.mesh, self.rig = mesh, rig
        # Held, so that no later attachment can take the id of one of these.
        self._attachments = getattr(mesh.visual, "material", None), *mesh.vertex_attributes.values()
        self.vertices, self.faces = np.array(mesh.vertices), np.array(mesh.faces)
        source: Rigid | Skinner
        if rig is None:
            source = prepare_rigid(self.vertices, self.faces)
        else:
            source = Skinner(self.vertices, self.faces, rig.joints, rig.weights, rig.morphs)
        self.caster = Prepared(source)
        self.bounds = self.caster.bounds
        self.solid_sign = source.solid_sign if isinstance(source, Rigid) else 0
        self.welded_faces = source.topology.welded_index.astype(np.int32)[self.faces]

        rest, given = source.points - (self.bounds[0] + self.bounds[1]) / 2, None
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
    def material(self) -> Material:
        return material_of(self.mesh)

    @cached_property
    def chunks(self) -> Chunks:
        return Chunks(self.vertices[self.faces])

    @cached_property
    def longest_steps(self) -> Floats:
        """The farthest that any one edge runs along each axis."""
        steps: Floats = np.ptp(self.vertices[self.faces], axis=1).max(axis=0)
        return steps

    @cached_property
    def mean_alpha(self) -> float:
        """Of its vertex or face colours."""
        if COLOR not in self.widths:
            return 1.0
        return float(self.drawn[:, sum(self.widths.get(before, 0) for before in range(COLOR)) + 3].mean())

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


def uv_set(mesh: Trimesh, index: int) -> Floats | None:
    uv = mesh.vertex_attributes.get(f"uv{index}", None if index else getattr(mesh.visual, "uv", None))
    if uv is None or len(uv) != len(mesh.vertices):
        return None
    if np.shape(uv)[1:] not in ((2,), (3,), (4,)):
        raise InputError(f"a mesh's uv{index} must have 2 to 4 columns, not the shape {np.shape(uv)}")
    return np.asarray(uv)


def shapes_of(device: Device, objects: Iterable[Object]) -> list[Shape | None]:
    """Each object's prepared mesh, or None if it has no faces. An edited mesh is prepared again."""
    found: dict[Hashable, Shape | None] = {}
    shapes = []
    for thing in objects:
        key = "shape", id(thing.mesh), thing.crease, thing.rig
        if key not in found:
            found[key] = device.keep(key, partial(_prepared, thing), stamp=_stamp(thing.mesh))
        shapes.append(found[key])
    return shapes


def _prepared(thing: Object) -> Shape | None:
    return Shape(thing.mesh, thing.crease, thing.rig) if len(thing.mesh.faces) else None


def _stamp(mesh: Trimesh) -> object:
    """trimesh keeps no hash of a material or of attributes, so only replacing those is noticed."""
    visual, attributes = mesh.visual, mesh.vertex_attributes
    looks = (kind := visual.kind) and (kind, hash(visual), id(getattr(visual, "material", None)))
    attached = attributes and [(name, id(value)) for name, value in attributes.items()]
    return hash(mesh.vertices), hash(mesh.faces), looks, attached or None
