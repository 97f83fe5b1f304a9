"""The scene's textures and cube maps on the graphics card."""

from collections.abc import Iterator, Sequence

import numpy as np
import PIL.Image

from volumes.arrays import Pixels
from volumes.casting.texturing import decoded
from volumes.gl.api import GL
from volumes.gl.device import Device
from volumes.gl.textures import Image
from volumes.scene.materials import to_srgb
from volumes.scene.textures import CubeMap, Texture

# OpenGL's cube is left-handed. Ours fits it unmirrored once z is negated, which swaps back and front.
GL_FACES = 0, 1, 2, 3, 5, 4
_FEW_TEXELS = 256 * 256  # we average so few in less time than a software driver needs to get ready for it
CUBE_LOOKUP = "vec4 look_up(samplerCube cube, vec3 way) { return texture(cube, vec3(way.xy, -way.z)); }\n"


def picture(device: Device, texture: Texture | CubeMap, srgb: bool, *, has_holes: bool = False) -> Image:
    """With `srgb`, reading it decodes it to linear light. `has_holes` says that its alpha is in use."""

    def upload() -> Image:
        internal = GL.GL_SRGB8_ALPHA8 if srgb else GL.GL_RGBA8
        if isinstance(texture, Texture):
            return _flat(device, texture, internal, has_holes)
        side = max(max(face.shape[:2]) for face in texture.faces)
        return cube(device, [squared(face, side) for face in texture.faces], internal)

    return device.keep((texture, srgb, has_holes), upload)


def squared(face: Pixels, side: int) -> Pixels:
    return np.asarray(PIL.Image.fromarray(face).resize((side, side), PIL.Image.Resampling.BILINEAR))


def cube(
    device: Device, faces: Sequence[np.ndarray], internal: int, mipmaps: Sequence[np.ndarray] = ()
) -> Image:
    """From six square faces in the order of a `CubeMap`. Each of `mipmaps` holds a level's six faces."""
    image = Image(device, (len(faces[0]),) * 2, internal, target=GL.GL_TEXTURE_CUBE_MAP)
    for place, face in zip(GL_FACES, faces, strict=True):
        image.write(face, face=place)
    image.smooth(mipmaps=True)
    for level, smaller in enumerate(mipmaps, 1):
        for place, face in zip(GL_FACES, smaller, strict=True):
            image.write(face, face=place, level=level, rectangle=np.array([(0, 0), face.shape[:2]]))
    return image


def _flat(device: Device, texture: Texture, internal: int, has_holes: bool) -> Image:
    height, width = texture.image.shape[:2]
    image = Image(device, (width, height), internal)
    image.write(texture.image[::-1])
    if texture.smooth:
        is_opaque = texture.image[..., 3].min() == 255
        by_hand = width * height <= _FEW_TEXELS if is_opaque else has_holes
        levels = _weighted_mipmaps(texture.image[::-1], internal == GL.GL_SRGB8_ALPHA8)
        image.smooth(mipmaps=True, levels=levels if by_hand else None)
        if not texture.trilinear:
            image.set(GL.GL_TEXTURE_MIN_FILTER, GL.GL_NEAREST_MIPMAP_NEAREST)
    for k, axis in enumerate((GL.GL_TEXTURE_WRAP_S, GL.GL_TEXTURE_WRAP_T)):
        tiling = GL.GL_MIRRORED_REPEAT if texture.mirror[k] else GL.GL_REPEAT
        image.set(axis, tiling if texture.repeat[k] else GL.GL_CLAMP_TO_EDGE)
    return image


def _weighted_mipmaps(texels: Pixels, srgb: bool) -> Iterator[Pixels]:
    """Each texel's colour counts by its alpha. Or else a distant fence would take the colour of its holes."""
    weights = texels[..., 3] + np.float32(0.01)
    light = decoded(np.arange(256), srgb).astype(np.float32)
    planes = [
        PIL.Image.fromarray(plane)
        for plane in (*(light[texels[..., k]] * weights for k in range(3)), weights)
    ]
    while max(size := planes[0].size) > 1:
        half = max(size[0] // 2, 1), max(size[1] // 2, 1)
        planes = [plane.resize(half, PIL.Image.Resampling.BOX) for plane in planes]
        sums = np.dstack([np.asarray(plane) for plane in planes])
        colors = sums[..., :3] / sums[..., 3:]
        yield np.dstack([255 * (to_srgb(colors) if srgb else colors), sums[..., 3]]).round().astype(np.uint8)
