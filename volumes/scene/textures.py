"""Pictures, and the stages that lay them on a surface."""

from collections.abc import Iterable
from typing import Literal, TypeAlias, get_args

import numpy as np
from attrs import define, field, frozen
from PIL import Image

from volumes import arguments, limits
from volumes.arguments import MatrixField, VectorField, matrix, vector
from volumes.arrays import Array, Floats, MatrixLike, Pixels
from volumes.errors import InputError

Mode: TypeAlias = Literal[
    "modulate", "replace", "modulate2x", "modulate4x", "add", "addsigned", "addsigned2x", "addsmooth",
    "subtract", "blenddiffusealpha", "blendtexturealpha", "blendfactoralpha", "blendcurrentalpha",
    "modulatealpha_addcolor", "modulateinvalpha_addcolor", "modulateinvcolor_addalpha",
    "selectarg1", "selectarg2", "dotproduct3", "off",
]  # fmt: skip
Generator: TypeAlias = Literal[
    "sphere", "sphere-local", "sphere-reflect", "sphere-reflect-local", "cameraspacenormal",
    "cameraspaceposition", "cameraspacereflectionvector", "worldspacenormal", "worldspacereflectionvector",
    "coord", "coord-eye", "noise", "noise-eye",
]  # fmt: skip
MODES, GENERATORS = get_args(Mode), get_args(Generator)
# (forward, up) for each face of a cube map
CUBE_VIEWS = np.array([
    [(1.0, 0, 0), (0, 1, 0)], [(-1, 0, 0), (0, 1, 0)], [(0, 1, 0), (0, 0, 1)],
    [(0, -1, 0), (0, 0, -1)], [(0, 0, 1), (0, 1, 0)], [(0, 0, -1), (0, 1, 0)],
])  # fmt: skip
_TWO_SWITCHES = arguments.requiring(
    lambda value: len(value) == 2 and all(each in (True, False) for each in value), "two of true or false"
)


def cube_rays(side: int) -> Floats:
    """(6, side, side, 3): from the centre of a cube map to each texel, on faces at distance 1."""
    steps = (2 * np.arange(side) + 1) / side - 1
    ahead, up = CUBE_VIEWS[:, 0, None, None], CUBE_VIEWS[:, 1, None, None]
    return np.asarray(ahead + steps[:, None] * np.cross(ahead, up) - steps[:, None, None] * up)


def _is_16_bit(image: Image.Image) -> bool:
    """Whether it is grey with 16 bits. Pillow's `convert` clips those values at 255."""
    return image.mode.startswith("I")


def in_8_bits(image: Image.Image) -> Image.Image:
    return Image.fromarray((np.asarray(image) >> 8).astype(np.uint8)) if _is_16_bit(image) else image


def _rgba(image: Array | Image.Image) -> Pixels:
    if not isinstance(image, Image.Image):
        pixels = np.asarray(image)
        if (
            pixels.dtype != np.uint8
            or pixels.ndim not in (2, 3)
            or pixels.shape[2:] > (4,)
            or not pixels.size
        ):
            raise InputError("a texture must be a Pillow image or a (height, width, channels) uint8 array")
        image = Image.fromarray(pixels[..., 0] if pixels.shape[2:] == (1,) else pixels)
    return np.asarray(in_8_bits(image).convert("RGBA"))


def _six_faces(images: Iterable[Array | Image.Image]) -> tuple[Pixels, ...]:
    if not isinstance(images, Iterable):
        raise InputError(f"a cube map needs a list of six faces, not one {type(images).__name__}")
    faces = tuple(map(_rgba, images))
    if len(faces) != 6:
        raise InputError(f"a cube map needs six faces, not {len(faces)}")
    return faces


@frozen(eq=False)
class Texture:
    """An sRGB picture, top row first, from a Pillow image or a uint8 array. (0, 0) is its lower left.

    `image` holds it as RGBA. Across and then up, it tiles where `repeat` says so, and otherwise its edge is
    drawn out. Where it tiles, `mirror` flips every second tile. Unless it is `smooth`, each texel shows as a
    square. Normal, occlusion and metallic-roughness maps hold plain numbers, and are not read as sRGB.

    From afar, a smooth picture is blended from eight texels of its mipmaps. Unless it is `trilinear`, only
    the nearest is read, which a software driver does much faster.
    """

    image: Pixels = field(converter=_rgba)
    repeat: tuple[bool, bool] = field(default=(True, True), kw_only=True, validator=_TWO_SWITCHES)
    mirror: tuple[bool, bool] = field(default=(False, False), kw_only=True, validator=_TWO_SWITCHES)
    smooth: bool = field(default=True, kw_only=True)
    trilinear: bool = field(default=True, kw_only=True)


def normal_map_from_heights(
    heights: MatrixLike | Image.Image, depth: float = 1, *, repeat: bool = True
) -> Texture:
    """A `normal_texture` for the relief in (rows, columns) `heights`, top row first.

    A height of 1 stands `depth` texels above a height of 0. Bytes and Pillow images run from 0 to 1.
    With `repeat`, the relief tiles.
    """
    if isinstance(heights, Image.Image):
        heights = np.asarray(heights) / 65535 if _is_16_bit(heights) else np.asarray(heights.convert("L"))
    values = np.asarray(heights)
    scale = float(arguments.finite_array(depth, "depth", ())) / (255 if values.dtype == np.uint8 else 1)
    relief = (scale * arguments.finite_array(values, "heights", (None, None))).astype(np.float32)
    if not relief.size:
        raise InputError("heights must not be empty")
    # Past an edge, a relief that does not tile keeps its slope.
    around = np.pad(relief, 1, "wrap") if repeat else np.pad(relief, 1, "reflect", reflect_type="odd")
    rightwards = (around[1:-1, 2:] - around[1:-1, :-2]) / 2
    upwards = (around[:-2, 1:-1] - around[2:, 1:-1]) / 2
    normals = np.dstack([-rightwards, -upwards, np.ones_like(relief)])
    normals /= np.linalg.norm(normals, axis=2, keepdims=True)
    return Texture(np.round(127.5 * (normals + 1)).astype(np.uint8), repeat=(repeat, repeat))


@frozen(eq=False)
class CubeMap:
    """Six `faces`, each as seen from the centre: right (+x), left, top (+y), bottom, back (+z), front.

    The four sides are upright. Top and bottom are what you see on tilting up or down from the front.
    """

    faces: tuple[Pixels, ...] = field(converter=_six_faces)


@define(eq=False, kw_only=True)
class GeneratedCubeMap:
    """The rest of the scene as seen from the textured object: drawn once, or each frame if `live`.

    Each face is `size` pixels a side.
    """

    size: int = field(default=128, validator=arguments.whole(1, 4096))
    live: bool = True


@define(eq=False)
class TextureStage:
    """One texture, and how it combines with the stages before it. The modes are those of X3D.

    `mode` combines the texture with `source`; `alpha_mode`, if given, does so for alpha. `factor` is the RGBA
    that some sources and modes use, and `function` is applied to the result.

    `coordinates` is the number of one of the mesh's sets, or the name of a generator, which takes
    `parameters`. By default it is set 0, or for a cube map the reflection vector. The 4x4 `transform` then
    moves them.
    """

    texture: Texture | CubeMap | GeneratedCubeMap = field(
        validator=arguments.instance(Texture, CubeMap, GeneratedCubeMap)
    )
    mode: Mode = field(default="modulate", kw_only=True, validator=arguments.in_literal)
    alpha_mode: Mode | None = field(default=None, kw_only=True, validator=arguments.in_literal)
    source: Literal["previous", "diffuse", "specular", "factor"] = field(
        default="previous", kw_only=True, validator=arguments.in_literal
    )
    function: Literal["complement", "alphareplicate"] | None = field(
        default=None, kw_only=True, validator=arguments.in_literal
    )
    factor: VectorField = field(
        default=(1, 1, 1, 1), kw_only=True, converter=vector, validator=arguments.array((4,))
    )
    coordinates: int | Generator | None = field(
        default=None, kw_only=True, validator=arguments.one_of(None, *range(limits.UV_SETS), *GENERATORS)
    )
    parameters: VectorField = field(
        default=(), kw_only=True, converter=vector, validator=arguments.array((None,))
    )
    transform: MatrixField = field(
        factory=lambda: np.eye(4), kw_only=True, converter=matrix, validator=arguments.array((4, 4))
    )


def picture_of(stage: TextureStage) -> Texture:
    """The texture of a stage that is known to hold a flat one, as a material's maps do."""
    assert isinstance(stage.texture, Texture)
    return stage.texture


def lie_alike(first: TextureStage, second: TextureStage) -> bool:
    """Whether two flat textures are read at the same places."""
    same_set = (first.coordinates or 0) == (second.coordinates or 0)
    return same_set and np.array_equal(first.transform, second.transform)
