"""Coloured shadows: discs of cyan, magenta and yellow glass, whose shadows overlap."""

from functools import partial

import numpy as np
import shapely

import volumes as sv
from volumes.gallery.kit import architecture, glazing, props
from volumes.gallery.kit.modelling import X, hoop, moved, turned
from volumes.gallery.kit.palette import CHALK, IRON
from volumes.gallery.kit.skies import by_day, looking_at, sun
from volumes.gallery.lesson import Lesson, Setup, among
from volumes.geometry.transforms import direction_at

TINTS = (0.06, 0.8, 0.95), (0.95, 0.06, 0.8), (0.95, 0.85, 0.04)
HEIGHTS = 2.3, 2.6, 2.9
RADIUS = 1.15
MIDDLE = np.array([0, 0, 1.3])  # of the shadows


def build() -> Setup:
    light = sun(165, 54)
    light.color = (0.9, 0.86, 0.76)  # nearly white, since glass can only take colours away
    # One sheet each: a solid would tint the light twice, on its way in and on its way out.
    disc = glazing.sheet(shapely.Point(0, 0).buffer(RADIUS), 255)
    discs = [
        sv.Object(disc, material=sv.Material(tint, transmission=tint, emissive=0.3 * np.array(tint)))
        for tint in TINTS
    ]
    rims = sv.Object(hoop(RADIUS, 0.035, IRON, 48, 5))
    pawns = sv.Object(props.pawn(CHALK), moved([-1.9, 2], 0, [0.7, 1.2], scale=0.75))
    objects = [*discs, rims, pawns, architecture.terrace(4.2, 0.8)]
    scene = by_day(
        objects, light, looking_at((0, 1.05, 0.4), 0, 36, 8.2), partial(_animate, light, discs, rims)
    )
    scene.environment = sv.EnvironmentLight((0.07, 0.09, 0.15), ground=(0.5, 0.4, 0.34))
    return Setup(scene, sv.Stencil())


def _animate(light: sv.DirectionalLight, discs: list[sv.Object], rims: sv.Object, share: float) -> None:
    shadows = MIDDLE + [0.72 * direction_at(120 * index + 360 * share, 0) for index in range(3)]
    rims.transform = moved(*(shadows + np.outer(HEIGHTS, light.direction / light.direction[1])).T)
    for each, place in zip(discs, rims.transform, strict=True):
        each.transform = place @ turned(X, -90)


GLASS = Lesson(
    name="glass",
    title="Coloured shadows",
    text="Each disc lets through a share of red, of green and of blue, and the shares multiply: yellow "
    "under cyan leaves green. A shadow map holds only the nearest depth, so it takes glass to be solid. "
    "Volumes can count every layer. Each adds the logarithm of its colour in place of 1, and so the sum "
    "gives the product.",
    build=build,
    control=among("Shadows by", {"shadow map": sv.ShadowMap, "volumes": sv.Stencil}),
    code=("volumes.techniques.stencil.deep_counting:sum_logarithms",),
    reading=("Kim 2008",),
)
