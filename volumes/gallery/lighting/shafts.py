"""Shafts of light: in haze, shadow volumes can be seen."""

from functools import partial

import numpy as np
import shapely
from attrs import define
from trimesh import Trimesh

import volumes as sv
from volumes.arrays import Float32s
from volumes.casting.haze.rays import Rays
from volumes.frame.frame import Frame
from volumes.frame.light import FrameLight
from volumes.gallery.kit import architecture, glazing, props
from volumes.gallery.kit.modelling import X, copies, moved, slab, turned
from volumes.gallery.kit.palette import CHALK, CORAL, GOLD, TEAL
from volumes.gallery.kit.skies import by_night, looking_at, spinning, swing
from volumes.gallery.lesson import Lesson, Setup, among
from volumes.techniques.haze.volumes import between_volumes


@define
class SignedSum(sv.Stencil):
    """Adds the light up to each place where a ray enters a volume, and subtracts it where the ray leaves.

    That needs no order, so blending could do it. But it takes the light away once for each volume.
    """

    def scattered(self, frame: Frame, light: FrameLight, rays: Rays) -> Float32s:
        return between_volumes(frame, light, rays, count_once=False)


def build() -> Setup:
    lamp = sv.SpotLight((0, 6.1, 0), (0, -1, 0), 36, beam=31, color=(1, 0.86, 0.62), intensity=2.2)
    lamp.attenuation, lamp.haze_intensity = (1, 0, 0.035), 2.5
    wheel = sv.Object(_wheel(), moved(y=4.8))
    plates = [
        sv.Object(_flat(glazing.disc(radius, sides=24), color), moved(y=height))
        for radius, height, color in ((0.45, 4, CORAL), (0.65, 3.2, TEAL), (0.85, 2.4, GOLD))
    ]
    objects = [
        wheel,
        *plates,
        sv.Object(props.king(CHALK), moved(2.2, 0, 0.9)),
        sv.Object(props.bench(), moved(-2.3, 0, -0.4, turn=70)),
        props.bulb(lamp, 0.12),
        architecture.terrace(4.6, 0.8),
    ]
    drifts = [partial(_drift, plate, reach) for plate, reach in zip(plates, (0.9, 0, -1.5), strict=True)]
    scene = by_night(
        objects, [lamp], looking_at((0, 2.7, 0), 0, 14, 9.2), spinning(wheel), *drifts, period=24
    )
    scene.environment.intensity, scene.haze = 1, sv.Haze(0.04)
    return Setup(scene, sv.Stencil())


def _flat(outline: shapely.Geometry, color: tuple[int, int, int]) -> Trimesh:
    return copies(slab(outline, 0.07, color), turned(X, [-90]))


def _wheel() -> Trimesh:
    spokes = [shapely.LineString([(0, 0), (np.cos(a), np.sin(a))]) for a in np.arange(7) * np.pi / 3.5]
    return _flat(shapely.union_all(shapely.buffer(spokes, 0.08, cap_style="flat")), GOLD)


def _drift(plate: sv.Object, reach: float, share: float) -> None:
    plate.transform = moved(reach * swing(share), plate.transform[1, 3])


SHAFTS = Lesson(
    name="shafts",
    title="Shafts of light",
    text="In haze, each pixel gathers light along the parts of its ray that are not in shadow. A signed sum "
    "over the volumes, as in the stencil buffer, takes that light away once for each volume. So the air "
    "under three plates gets less than no light, and blackens the lit air in front. With its crossings in "
    "order, a ray knows where the count is 0. A shadow map is marched in steps, which show as bands.",
    hint="Watch the shaft as the plates move apart.",
    build=build,
    control=among(
        "Haze",
        {"signed sum": SignedSum, "in order": sv.Stencil, "marched": partial(sv.ShadowMap, haze_steps=12)},
        cure="in order",
    ),
    code=("volumes.casting.haze.crossings:walk_in_order", "volumes.casting.haze.glow:integrate"),
    reading=("Billeter 2010",),
)
