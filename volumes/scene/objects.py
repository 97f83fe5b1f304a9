"""Meshes placed in the world."""

from collections.abc import Sequence
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
from attrs import converters, define, field, frozen
from attrs.validators import optional
from trimesh import Trimesh

from volumes import arguments
from volumes.arguments import SWITCH, Converted, floats, matrix
from volumes.arrays import Float64s, Floats, FloatsLike, Ints, MatrixLike
from volumes.errors import InputError
from volumes.geometry.mesh.intake import MeshLike, is_mesh, is_trimesh_scene, triangles_of
from volumes.scene.materials import Material

StandIn: TypeAlias = Literal["boxes", "ellipsoids", "hulls"]

_MATTE = Material()  # of every shadow catcher
_STAND_IN = arguments.requiring(
    lambda value: len(value.faces) if isinstance(value, Trimesh) else value in get_args(StandIn),
    "boxes, ellipsoids, hulls or a Trimesh with faces",
)


@frozen(eq=False, kw_only=True)
class Rig:
    """How a mesh deforms: morph targets first, then skinning. To change it, make another.

    `joints` (vertices, k) are the joints that move each vertex, and `weights` (vertices, k) their shares,
    which are scaled to sum to 1. `joint_names` label the joints. `morphs` (targets, vertices, 3) are the
    offsets of each target at weight 1.
    """

    joints: Ints | None = None
    weights: Floats | None = None
    joint_names: Sequence[str] = ()
    morphs: Floats | None = None

    def __attrs_post_init__(self) -> None:
        if (self.joints is None) != (self.weights is None):
            raise InputError("Rig needs both joints and weights, or neither")


def _as_trimesh(mesh: MeshLike) -> Trimesh:
    mesh = mesh.to_mesh() if is_trimesh_scene(mesh) else mesh  # which keeps its colours
    return mesh if isinstance(mesh, Trimesh) else Trimesh(*triangles_of(mesh, "Object mesh"), process=False)


def _stand_in(choice: StandIn | MeshLike | None) -> Any:
    return _as_trimesh(choice) if is_mesh(choice) else choice


def _placement(transform: MatrixLike | None) -> Any:
    return np.eye(4) if transform is None else floats(transform)


def _affine(_: Any, __: Any, transform: Any) -> None:
    arguments.affine(transform, "Object transform", (None, 4, 4))


@define(eq=False)
class Object:
    """A mesh placed by an affine 4x4 `transform`, or many instances of it placed by an (n, 4, 4) stack.

    The mesh may be of any kind that `Caster` takes, and is kept as a Trimesh.
    `casts`, `receives` and `visible` are independent: an invisible object still casts. `name` is a label.
    A `catcher` shows the background, darkened by the shadows on it. Its material is not used.

    With no `material`, the mesh's own colours and texture are used. Edges sharper than `crease` degrees are
    shaded sharp (by default 40, or 80 on a fine mesh with no flat parts), unless
    `mesh.vertex_attributes["normal"]` gives normals. Texture coordinates are
    `mesh.vertex_attributes["uv0"]` to `["uv3"]`, or else `mesh.visual.uv`.

    With a `rig`, `joint_matrices` (joints, 4, 4) take the mesh from rest to its pose, and `morph_weights`
    (targets,) blend its targets. Either may have a leading axis, to pose each instance separately.

    With a `stand_in`, the object casts volumes and maps from one of "boxes", "ellipsoids" or "hulls" for each
    of its parts, or from a mesh in the same frame as its own. Its own stand-in does not shadow it.
    """

    mesh: Converted[Trimesh, MeshLike] = field(converter=_as_trimesh)
    transform: Converted[Float64s, MatrixLike | None] = field(
        default=None, converter=_placement, validator=_affine
    )
    casts: bool = field(default=True, validator=SWITCH)
    receives: bool = field(default=True, kw_only=True)
    visible: bool = field(default=True, kw_only=True)
    catcher: bool = field(default=False, kw_only=True, validator=SWITCH)
    material: Material | None = field(
        default=None, kw_only=True, validator=optional(arguments.instance(Material))
    )
    crease: float | None = field(default=None, kw_only=True, validator=optional(arguments.between(0, 180)))
    name: str = field(default="", kw_only=True)
    stand_in: Converted[StandIn | Trimesh | None, StandIn | MeshLike | None] = field(
        default=None, kw_only=True, converter=_stand_in, validator=optional(_STAND_IN)
    )
    rig: Rig | None = field(default=None, kw_only=True, validator=optional(arguments.instance(Rig)))
    joint_matrices: Converted[Float64s | None, MatrixLike | None] = field(
        default=None,
        kw_only=True,
        converter=converters.optional(matrix),
        validator=optional(arguments.array((None, 4, 4), (None, None, 4, 4))),
    )
    morph_weights: Converted[Float64s | None, FloatsLike | None] = field(
        default=None,
        kw_only=True,
        converter=floats,
        validator=optional(arguments.array((None,), (None, None))),
    )


def chosen_material(thing: Object) -> Material | None:
    """The material that it is drawn and casts with, or None if that is its mesh's own."""
    return _MATTE if thing.catcher else thing.material


class StagedFloor(Object):
    """The floor that staging adds. It is drawn like any object, but outlines and measurements skip it."""

    __slots__ = ()
