"""How much light a surface lets through: at one point of it, or as a whole.

Its alpha is the material's, times that of its vertex or face colours, times that of each picture.
"""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from attrs import astuple
from trimesh import Trimesh

from volumes.arrays import Bools, Floats, Ints
from volumes.errors import InputError
from volumes.scene.materials import Material
from volumes.scene.textures import Texture, TextureStage


class Alphas(NamedTuple):
    mean: float
    most: float


class Opacity(NamedTuple):
    """Of a whole surface, for a shadow volume, which has one colour."""

    transmittance: tuple[float, ...]  # the share of red, green and blue that one crossing lets through
    stops_light: bool  # whether some part of it lets none through


OPAQUE, CLEAR = Opacity((0.0, 0.0, 0.0), stops_light=True), Opacity((1.0, 1.0, 1.0), stops_light=False)
_PICTURES: WeakKeyDictionary[Texture, Alphas] = WeakKeyDictionary()


def lets_light_through(material: Material) -> bool:
    return bool(material.translucent or material.transmission)


def hole_alpha(material: Material) -> float:
    """Where alpha is less than this, there is a hole."""
    return material.alpha_cutoff or material.translucent / 255


def opacity_of(material: Material, colors: Alphas) -> Opacity:
    """A translucent surface takes its mean alpha. A masked one is opaque, unless all of it is a hole."""
    mean, most = material.alpha * colors.mean, material.alpha * colors.most
    for stage in material.textures:
        if isinstance(texture := stage.texture, Texture):
            if texture not in _PICTURES:
                alphas = texture.image[..., 3]
                _PICTURES[texture] = Alphas(alphas.mean() / 255, alphas.max() / 255)
            mean, most = _after(stage, np.array([mean, most]), np.array(_PICTURES[texture]))
    if most < hole_alpha(material):
        return CLEAR
    if not lets_light_through(material):
        return OPAQUE
    whole, least = _transmittance(material, np.array([mean, most]))
    return Opacity(tuple(whole), stops_light=not least.any())


def color_alphas(mesh: Trimesh) -> Alphas:
    """Of its vertex or face colours, with each face weighed by its area."""
    if mesh.visual.kind not in ("vertex", "face"):
        return Alphas(1.0, 1.0)
    alphas = corner_alphas(mesh)
    mean = np.average(alphas.mean(axis=1), weights=mesh.area_faces + 1e-300)
    return Alphas(float(mean), float(alphas.max()))


def corner_alphas(mesh: Trimesh, faces: Ints | slice = slice(None)) -> Floats:
    """(faces, 3): the alpha of the vertex or face colours at each corner."""
    corners, visual = mesh.faces[faces], mesh.visual
    alphas = np.full(corners.shape, 255.0)
    if visual.kind == "vertex":
        alphas[:] = visual.vertex_colors[corners, 3]
    elif visual.kind == "face":
        alphas[:] = visual.face_colors[faces, 3:]
    return alphas / 255


def crossings(mesh: Trimesh, material: Material, faces: Ints, weights: Floats) -> tuple[Bools, Floats]:
    """At points with these barycentric `weights`: which are in a hole, and the light that gets through."""
    alpha = material.alpha * (corner_alphas(mesh, faces) * weights).sum(axis=1)
    for stage in material.textures:
        uv = None if isinstance(stage.coordinates, str) else uv_set(mesh, stage.coordinates or 0)
        if isinstance(stage.texture, Texture) and uv is not None:
            place = np.einsum("ik,ikj->ij", weights, uv[mesh.faces[faces], :2])
            place = place @ stage.transform[:2, :2].T + stage.transform[:2, 3]
            texels = stage.texture.image[::-1, :, 3].T
            index = np.floor(place * texels.shape).astype(int)  # of the nearest texel
            size = np.array(texels.shape)
            index = np.where(stage.texture.repeat, index % size, index.clip(0, size - 1))
            alpha = _after(stage, alpha, texels[index[:, 0], index[:, 1]] / 255)
    holes = alpha < hole_alpha(material)
    return holes, np.where(holes[:, None], 1, _transmittance(material, alpha))


def _after(stage: TextureStage, alpha: Floats, picture: Floats) -> Floats:
    """The alpha after a texture stage. Any mode that mixes the two is taken as their product."""
    mode = stage.alpha_mode or stage.mode
    if mode in ("off", "selectarg2"):
        return alpha
    return picture if mode in ("replace", "selectarg1") else alpha * picture


def _transmittance(material: Material, alpha: Floats) -> Floats:
    covered = (alpha if material.translucent else np.ones_like(alpha))[:, None]
    return np.asarray(1 - covered + covered * np.array(material.transmission or (0, 0, 0)))


def opacity_stamp(material: Material) -> object:
    """Changes when the light that gets through the material may have."""
    values = (value for stage in material.textures for value in astuple(stage, recurse=False))
    stages = [value.tobytes() if isinstance(value, np.ndarray) else value for value in values]
    return material.alpha, material.alpha_cutoff, material.translucent, material.transmission, stages


def uv_set(mesh: Trimesh, index: int) -> Floats | None:
    uv = mesh.vertex_attributes.get(f"uv{index}", None if index else getattr(mesh.visual, "uv", None))
    if uv is None or len(uv) != len(mesh.vertices):
        return None
    if np.shape(uv)[1:] not in ((2,), (3,), (4,)):
        raise InputError(f"a mesh's uv{index} must have 2 to 4 columns, not the shape {np.shape(uv)}")
    return np.asarray(uv)
