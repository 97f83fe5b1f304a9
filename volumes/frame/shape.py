"""A mesh prepared for drawing."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from volumes import limits
from volumes.arguments import finite_array
from volumes.arrays import Bools, Floats, Ints
from volumes.casting.mesh import ObjectMesh, meshes_of
from volumes.casting.opacity import lets_light_through, uv_set
from volumes.errors import InputError
from volumes.geometry.mesh.adjacency import parity
from volumes.geometry.mesh.normals import Smoothing, smooth_as_given, smooth_below
from volumes.geometry.mesh.welding import distinct_rows
from volumes.gl.device import Device
from volumes.scene.objects import Object

# Attribute locations, as in place.glsl.
POSITION, NORMAL, COLOR, FIRST_UV, TANGENT = 0, 1, 2, 3, 9
FACETED_MARGIN = 1e-3  # a normal that leans less than this from its triangle differs only by rounding
CHUNKS = 256
LARGE = 8192  # triangles; for a smaller mesh, drawing is faster than culling


class Chunks:
    """A mesh cut into runs of nearby triangles, so that a view can skip most of a large one.

    Chunk i is the triangles `order[starts[i]:starts[i + 1]]`. They lie within `bounds[i]`. The first
    `solid_chunks` hold only faces that are `solid`.
    """

    def __init__(
        self, vertices: Floats, faces: Ints, earlier: "Chunks | None", solid: Bools | None = None
    ) -> None:
        count = len(faces)
        self.starts = np.linspace(0, count, min(count, CHUNKS) + 1).astype(np.int32)
        self.order: Ints = earlier.order if earlier else np.arange(count)
        self.solid_chunks: int = earlier.solid_chunks if earlier else 0
        if count >= LARGE and not earlier:
            nearby = KDTree(vertices[faces].mean(axis=1), leafsize=count // CHUNKS // 4).indices
            if solid is not None:
                nearby = nearby[np.argsort(~solid[nearby], kind="stable")]
                self.solid_chunks = int(np.searchsorted(self.starts[1:], solid.sum(), "right"))
            # Within a chunk the mesh's own order is kept, since neighbours there tend to share vertices.
            chunk_of = np.arange(CHUNKS).repeat(np.diff(self.starts))
            self.order = np.sort(chunk_of * count + nearby) % count
        self._corners: Ints = earlier._corners if earlier else faces[self.order].ravel()
        self._vertices = vertices

    @cached_property
    def bounds(self) -> Floats:
        corners, firsts = self._vertices.T.copy().take(self._corners, axis=1), 3 * self.starts[:-1]
        low, high = np.minimum.reduceat(corners, firsts, 1), np.maximum.reduceat(corners, firsts, 1)
        return np.stack([low.T, high.T], axis=1)


class Shape:
    """`drawn` holds a row of attributes for each drawn vertex, `widths` wide, and `indices` its triangles.

    Drawn positions are measured from the middle of `bounds`. A shape with a rig looks them up in each pose.
    """

    smoothing: Smoothing
    indices: Ints
    _corners: Ints  # the corner that each drawn vertex was taken from

    def __init__(
        self, source: ObjectMesh, crease: float | None, hidden: Ints, earlier: "Shape | None"
    ) -> None:
        """The `hidden` faces are not drawn.

        `earlier` is the shape before its mesh was edited. What still holds of it is not made again.
        """
        mesh, rig = self.mesh, self.rig = source.mesh, source.rig
        self.source, self.bounds = source, source.caster.bounds
        self.vertices, self.faces, self.welded_faces = source.vertices, source.faces, source.welded_faces
        rest = source.caster.points - (self.bounds[0] + self.bounds[1]) / 2
        earlier = earlier if earlier and earlier.faces is self.faces else None

        self.in_chunks = rig is None and len(self.faces) >= LARGE
        if self.in_chunks:
            self.chunks = Chunks(
                self.vertices, self.faces, earlier.chunks if earlier else None, source.caster.small_solids[0]
            )
        given = mesh.vertex_attributes.get("normal")
        self._given_normals = None if given is None else np.array(given, float)
        self._colored_by_face = mesh.visual.kind == "face"
        if earlier and earlier._has_corners_of(self, rest):
            self.smoothing, self._corners, self.indices = earlier.smoothing, earlier._corners, earlier.indices
        else:
            self._merge_corners(crease, rest, hidden)

        self.faceted = False  # whether each triangle has one normal all over
        columns = self._attributes(rest)
        self.widths = {location: column.shape[1] for location, column in columns.items()}
        self.drawn = np.concatenate(list(columns.values()), axis=1, dtype=np.float32)
        # Shapes that agree in this can share a vertex buffer and a shader.
        self.variant = rig is None, self.faceted, *self.widths.items()

    @cached_property
    def chunks(self) -> Chunks:
        return Chunks(self.vertices, self.faces, None)

    @cached_property
    def longest_steps(self) -> Floats:
        """The farthest that any one edge runs along each axis."""
        steps: Floats = np.ptp(self.vertices[self.faces], axis=1).max(axis=0)
        return steps

    def _has_corners_of(self, later: "Shape", rest: Floats) -> bool:
        # A mesh that keeps deforming keeps the weights of its normals, as a skinned one does.
        return (
            (self.source.caster.deforms or self.source.caster is later.source.caster)
            and self._colored_by_face == later._colored_by_face
            and np.array_equal(np.asarray(self._given_normals), np.asarray(later._given_normals))
            and self.smoothing.fits(rest)
        )

    def _merge_corners(self, crease: float | None, rest: Floats, hidden: Ints) -> None:
        """Corners that agree in everything become one drawn vertex."""
        if (normals := self._given_normals) is None:
            self.smoothing = smooth_below(crease, rest, self.welded_faces)
        elif normals.shape == self.vertices.shape:
            self.smoothing = smooth_as_given(normals[self.faces], rest, self.welded_faces)
        else:
            raise InputError(f"a mesh's normals must be {self.vertices.shape}, not {np.shape(normals)}")
        sides = self.smoothing.groups * np.int64(2) + (self.smoothing.signs < 0)
        keys = np.arange(sides.size) if self._colored_by_face else sides * len(self.vertices) + self.faces
        self._corners, indices = distinct_rows(keys.reshape(-1, 1))
        indices = indices.reshape(-1, 3)
        indices[hidden] = indices[hidden, :1]  # with no area
        order = self.chunks.order if self.in_chunks else slice(None)
        self.indices = indices[order].astype(np.uint32)

    def _attributes(self, rest: Floats) -> dict[int, Floats]:
        visual, smoothing, corners = self.mesh.visual, self.smoothing, self._corners
        vertex, self.drawn_welded = self.faces.take(corners), self.welded_faces.take(corners)
        group, sign = smoothing.groups.take(corners), smoothing.signs.take(corners)
        if self.rig is None:
            normals = smoothing.normals(rest).take(group, axis=0)
            normals[:, :3] *= sign[:, None]
            self.faceted = bool(normals[:, 3].max() < FACETED_MARGIN)
            columns = {POSITION: rest.take(self.drawn_welded, axis=0), NORMAL: normals}
            if (tangents := self.mesh.vertex_attributes.get("tangent")) is not None:
                tangents = finite_array(tangents, "a mesh's tangents", (len(self.vertices), 4))
                columns[TANGENT] = tangents[vertex]
        else:
            columns = {POSITION: np.column_stack([self.drawn_welded, group, sign])}
        if visual.kind == "vertex":
            columns[COLOR] = np.asarray(visual.vertex_colors[vertex]) / 255
        elif visual.kind == "face":
            columns[COLOR] = np.asarray(visual.face_colors[corners // 3]) / 255
        for index in range(limits.UV_SETS):
            if (uv := uv_set(self.mesh, index)) is not None:
                columns[FIRST_UV + index] = uv[vertex]
        return columns


def shapes_of(device: Device, objects: Sequence[Object]) -> list[Shape | None]:
    """Each object's shape, or None if it has no faces."""

    def shape_of(thing: Object, mesh: ObjectMesh | None) -> Shape | None:
        if mesh is None:
            return None
        material = thing.material or mesh.material
        # A face that is repeated casts only once, and so it must be blended only once.
        blends_twice = lets_light_through(material) and bool(mesh.caster.topology.repeated_faces)
        sides = material.double_sided if blends_twice else None
        key = "shape", id(thing.mesh), thing.rig, thing.crease, sides

        def make() -> Shape:
            hidden = _repeats(mesh.welded_faces, material.double_sided) if blends_twice else np.empty(0, int)
            return Shape(mesh, thing.crease, hidden, device.kept(key))

        return device.keep(key, make, stamp=mesh)

    return list(map(shape_of, objects, meshes_of(device, objects)))


def _repeats(faces: Ints, double_sided: bool) -> Ints:
    """The faces that show just where an earlier one does."""
    winding = parity(faces) * (not double_sided)
    return np.setdiff1d(np.arange(len(faces)), distinct_rows(np.column_stack([np.sort(faces), winding]))[0])
