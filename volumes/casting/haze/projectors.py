"""A projector in haze is a plain light that shines through its picture, and only within some planes.

The picture becomes a pane of stained glass. In a theatre, such a pane in front of a lamp is called a gobo.
"""

from functools import partial

import numpy as np
from trimesh import Trimesh

from volumes.arrays import Floats
from volumes.cache import Cache
from volumes.casting.caster_set import CasterSet
from volumes.casting.mesh import meshes_of
from volumes.casting.patterns import Soup
from volumes.geometry.transforms import looking_along
from volumes.scene.lights import Light, RectLight
from volumes.scene.materials import WHITE, Material
from volumes.scene.objects import Object
from volumes.scene.projectors import ParallelProjector, PointProjector, Projector, half_picture, to_own_frame
from volumes.scene.textures import CUBE_VIEWS, CubeMap, Texture, TextureStage

SQUARE = np.array([(0.0, 0), (1, 0), (1, 1), (0, 1)])
CLOSE = 1e-6  # of the distances involved: a lamp's gobo is so near to it that no air between them shows


def bounding_planes(light: Light, eye: Floats) -> Floats:
    """(k, 4), measured from the eye: the light shines only where all of them are positive."""
    if not isinstance(light, RectLight | Projector | ParallelProjector):
        return np.empty((0, 4))
    planes = [(0.0, 0.0, -1.0, 0.0)]  # in the light's own right, up and back
    if isinstance(light, Projector):
        across, up = half_picture(light)
        planes = [(1, 0, -across, 0), (-1, 0, -across, 0), (0, 1, -up, 0), (0, -1, -up, 0)]
    if isinstance(light, ParallelProjector):
        (left, bottom), (right, top) = np.sort(light.window.reshape(2, 2), axis=0)
        planes = [(1, 0, 0, -left), (-1, 0, 0, right), (0, 1, 0, -bottom), (0, -1, 0, top)]
    if not isinstance(light, RectLight):
        planes.append((0, 0, -1, -light.near))
        if light.far < np.inf:
            planes.append((0, 0, 1, light.far))
    return np.asarray(np.array(planes, float) @ to_own_frame(light, eye))


def gobo_of(
    cache: Cache, light: Light, position: Floats, eye: Floats, scale: float, srgb: bool
) -> Soup | None:
    """A projector's picture as stained glass, measured from the eye. `scale` is a length that can be seen."""
    if not isinstance(light, Projector | ParallelProjector | PointProjector):
        return None
    transform = np.eye(4)
    transform[:3, :3] = looking_along(light.direction, light.up).T
    if isinstance(light, ParallelProjector):
        transform[:3, 3] = light.position - eye
        panes = [np.c_[light.window[:2] + SQUARE * (light.window[2:] - light.window[:2]), np.zeros(4)]]
    else:
        transform[:3, 3] = position[:3] - eye
        transform[:3, :3] *= CLOSE * (scale + abs(transform[:3, 3]).max())
        if isinstance(light, Projector):
            panes = [np.c_[(2 * SQUARE - 1) * half_picture(light), -np.ones(4)]]
        else:
            panes = [ahead + (2 * SQUARE - 1) @ [np.cross(ahead, up), up] for ahead, up in CUBE_VIEWS]
    key = "gobo", light.texture
    objects = cache.keep(key, partial(_glazed, panes, light.texture), stamp=np.array(panes).tobytes())
    for thing in objects:
        thing.transform = transform
    meshes = [mesh for mesh in meshes_of(cache, objects) if mesh]
    return CasterSet(cache, objects, meshes, key, srgb=srgb).soup(np.arange(len(objects)))


def _glazed(panes: list[Floats], picture: Texture | CubeMap) -> list[Object]:
    textures = [picture] if isinstance(picture, Texture) else []
    if isinstance(picture, CubeMap):
        textures = [Texture(face, repeat=(False, False)) for face in picture.faces]
    objects = []
    for corners, texture in zip(panes, textures, strict=True):
        mesh = Trimesh(corners, [(0, 1, 2), (0, 2, 3)], vertex_attributes={"uv0": SQUARE}, process=False)
        # A projector throws the colour times the alpha.
        alpha = (
            [TextureStage(texture, function="alphareplicate")] if texture.image[..., 3].min() < 255 else []
        )
        objects.append(Object(mesh, material=Material(transmission=WHITE, textures=[*alpha, texture])))
    return objects
