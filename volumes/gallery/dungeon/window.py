"""The stained window. As in the games, its colours come from a light that carries a picture."""

import numpy as np
import shapely
from shapely import affinity
from trimesh import Trimesh

from volumes.gallery.dungeon.rooms import WINDOW, upright
from volumes.gallery.kit import glazing
from volumes.gallery.kit.glazing import AMBER, AZURE, COBALT, EMERALD, LEMON, RUBY
from volumes.gallery.kit.modelling import X, Y, Z, copies, merged, moved
from volumes.geometry.transforms import unit
from volumes.scene.camera import Camera
from volumes.scene.materials import to_srgb
from volumes.scene.projectors import Projector
from volumes.scene.textures import Texture

MIDNIGHT = 0.01, 0.03, 0.2
LEAD = 0.024
GLASS = WINDOW.start + 0.02  # its x
MIDDLE = np.array([GLASS, *WINDOW.outline.centroid.coords[0][::-1]])
SIDE = 256  # of the picture, in texels


def panes() -> glazing.Design:
    """A rose over two lancets."""
    rose = glazing.rose(0.68, (RUBY, AMBER, AZURE, COBALT))
    design = [(affinity.translate(shape, 0, 4.08), tint) for shape, tint in rose]
    for x, colors in (
        (-0.41, (AMBER, LEMON, RUBY, RUBY, COBALT)),
        (0.41, (RUBY, AMBER, EMERALD, AZURE, COBALT)),
    ):
        lancet = glazing.lancet(glazing.pointed_arch(0.76, 1.95, 2.85), colors)
        design += [(affinity.translate(shape, x), tint) for shape, tint in lancet]
    design += [(affinity.translate(WINDOW.outline, -MIDDLE[Z]), MIDNIGHT)]
    design = [(affinity.translate(shape, MIDDLE[Z]), tint) for shape, tint in design]
    return glazing.panes(design, LEAD)


def glowing(design: glazing.Design) -> Trimesh:
    """What the camera sees: the panes, and the lead between them."""
    shades = np.random.default_rng(4).uniform(0.55, 1, len(design))
    glass = [
        glazing.sheet(pane, 255 * to_srgb(shade * np.array(tint)))
        for (pane, tint), shade in zip(design, shades, strict=True)
    ]
    lead = glazing.sheet(WINDOW.outline.buffer(0.02, join_style="mitre"), (20, 21, 26))
    return copies(merged(*glass, copies(lead, moved(z=0.01))), upright(X, GLASS))


def moonlight(design: glazing.Design) -> Projector:
    """Each texel of its picture has the tint of the pane that the texel's ray crosses."""
    way, distance = unit(np.array([1, -1.3, 0.3])), 12
    lens = Camera(MIDDLE - distance * way, MIDDLE, fov=11.5)
    starts, steps = lens.rays((SIDE, SIDE))
    crossings = starts + steps * (GLASS - starts[..., :1]) / steps[..., :1]
    picture = np.zeros_like(crossings)
    for pane, tint in design:
        picture[shapely.contains_xy(pane, crossings[..., Z], crossings[..., Y])] = tint
    texture = Texture((255 * to_srgb(picture)).astype(np.uint8), trilinear=False)
    return Projector(lens.eye, way, texture, fov=lens.fov, intensity=4.5, radius=distance + 9)
