"""The default scene: sun through an arcade."""

from functools import partial

from trimesh import Trimesh

import volumes as sv
from volumes.gallery.kit import architecture, plants, props
from volumes.gallery.kit.modelling import box, copies, merged, moved
from volumes.gallery.kit.palette import BLUE, CHALK, CORAL, GLOSSY, LINEN, PEACH, TERRACOTTA
from volumes.gallery.kit.skies import by_day, sun, swing
from volumes.gallery.lesson import Lesson, Setup
from volumes.geometry.transforms import direction_at


def build() -> Setup:
    globe = sv.Object(props.armillary(1.1, BLUE), material=GLOSSY)

    # The backdrop is merged, to save calls. The rest stays apart, so that each thing gets its own blob.
    walls = merged(
        copies(architecture.arcade(6, PEACH), moved([-0.9, 7], 0, [-6.5, 1.4], turn=[0, 90])),
        copies(architecture.belfry(2.2, 4.7, CORAL), moved(7, 0, -6.5)),
        props.bunting((-0.7, 4.7, -5.1), (6.8, 4.1, -3), 13),
    )
    garden = merged(
        copies(architecture.pergola(4.6, 2.2, 2.6, 9), moved(-5.6, 0, -2.2, turn=90)),
        copies(plants.orange_tree(), moved(-3.1, 0, -5.4)),
        copies(plants.cypress(6.5), moved([-7.5, -5.3], 0, -8.1, scale=[0.88, 1.04])),
    )
    objects = [
        sv.Object(walls),
        sv.Object(garden),
        globe,
        sv.Object(props.fountain(), moved(-0.6)),
        sv.Object(plants.palm(4.8), moved([-1.2, 4.7], 0, [-4.9, 6.3], turn=[150, 100], scale=[1.12, 0.9])),
        sv.Object(props.bench(), moved(5.7, 0, 0.3, turn=-90)),
        sv.Object(props.bicycle(), moved(-3.5, 0, 4.3, turn=-58, scale=0.62)),
        sv.Object(_ground(), casts=False),
    ]
    light = sun(62, 43)
    camera = sv.Camera((-6.6, 5.6, 12.8), (0.3, 1.5, -0.6), fov=43.5, near=0.2)
    return Setup(by_day(objects, light, camera, partial(_animate, light, globe), period=24), sv.Stencil())


def _animate(light: sv.DirectionalLight, globe: sv.Object, share: float) -> None:
    # A lower sun would make longer volumes, which a software driver is slow to fill.
    light.direction = -direction_at(62 - 22 * swing(share), 43 - 4 * swing(share))
    globe.transform = moved(-0.6, 2.5, 0, turn=360 * share)


def _ground() -> Trimesh:
    kerb = copies(box((18.4, 0.4, 0.4), (0.2, -0.05, 9.2), TERRACOTTA), moved(turn=[0, 90, 180, 270]))
    return merged(architecture.paving(18, 18, 1, [CHALK, LINEN]), kerb)


COURTYARD = Lesson(
    name="courtyard",
    title="A courtyard",
    text="Every technique answers one question: at this pixel, does this light arrive? Switch among them and "
    "watch the thin things: the rings, the spokes, the palms' leaflets and the cord of the flags.",
    build=build,
    code=("volumes.techniques.base:ShadowTerm", "volumes.render.passes:add_light"),
    reading=("Crow 1977", "Williams 1978"),
)
