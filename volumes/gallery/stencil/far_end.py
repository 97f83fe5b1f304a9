"""The far end of a z-fail volume: a far plane that cuts it off, and the cap that closes it."""

from dataclasses import replace

import numpy as np
from attrs import define, field
from attrs.validators import optional

import volumes as sv
from volumes import arguments
from volumes.arrays import Floats
from volumes.casting.volume import Volume, loose_volume
from volumes.frame.frame import Frame
from volumes.frame.light import FrameLight
from volumes.gallery.kit import architecture, props
from volumes.gallery.kit.modelling import X, box, moved, turned
from volumes.gallery.kit.palette import CORAL, GLOSSY, TEAL
from volumes.gallery.kit.skies import SUNLIGHT, by_day, looking_at, spinning
from volumes.gallery.lesson import Control, Lesson, Setup, among
from volumes.geometry.clipping import clip_triangles
from volumes.techniques.stencil.reference import ReferenceStencil

LAMP = (-2.4, 6.2, 5.5)


@define
class OpenEnded(ReferenceStencil):
    """z-fail volumes that may lack their `far_cap`, or end at a `far_plane` this deep in the view."""

    far_plane: float | None = field(default=None, kw_only=True, validator=optional(arguments.POSITIVE))
    far_cap: bool = field(default=True, kw_only=True, validator=arguments.SWITCH)

    def volumes(self, frame: Frame, light: FrameLight) -> list[Volume]:
        volumes = super().volumes(frame, light)
        if not self.far_cap:
            volumes = [
                replace(each, faces=np.concatenate([each.near_cap, each.sides]), far_cap=each.far_cap[:0])
                for each in volumes
            ]
        if self.far_plane is not None:
            back = frame.view.axes[2]
            volumes = [_clipped(each, np.append(back, self.far_plane - back @ frame.eye)) for each in volumes]
        return volumes


def _clipped(volume: Volume, plane: Floats) -> Volume:
    """What the graphics card keeps of it: the part on the positive side of the plane."""
    whole = volume.near_cap, volume.sides, volume.far_cap
    kept = loose_volume(*(clip_triangles(volume.vertices[part], plane[None])[0] for part in whole))
    kept.vertices /= np.where(kept.vertices[:, 3:] > 0, kept.vertices[:, 3:], 1)  # w must be 1 or 0
    return kept


def build() -> Setup:
    tilted = moved(-0.2, 1.9, 1.4, turn=20) @ turned(X, 20)
    cube = sv.Object(box(1.2, (0, 0, 0), CORAL), tilted, material=GLOSSY)
    king = sv.Object(props.king(TEAL), moved(-2.1, 0, 1.9), material=GLOSSY, crease=50)
    lamp = sv.PointLight(LAMP, color=SUNLIGHT, intensity=1.25)
    objects = [cube, king, architecture.terrace(5.4, 0.9)]
    scene = by_day(objects, lamp, looking_at((0, 0.4, 0), 0, 34, 10.5), spinning(cube))
    scene.lights.append(sv.DirectionalLight(np.subtract((0, 1.9, 1.4), LAMP), color=SUNLIGHT, intensity=1.25))
    scene.lights[1].on = False
    return Setup(scene, OpenEnded())


def _light_and_cap(setup: Setup, choice: str) -> None:
    lamp, sun = setup.scene.lights
    lamp.on, sun.on = "lamp" in choice, "sun" in choice
    setup.technique = OpenEnded(far_cap="no cap" not in choice)


FAR_CAP = Lesson(
    name="far-cap",
    title="Why a lamp needs the far cap",
    text="z-fail follows the ray from the surface to infinity, so the volume must be closed there too. "
    "A lamp's volume spreads out and ends in a wide opening. Rays that leave through it are not counted, and "
    "a false shadow appears. A sun's sides are parallel and meet in one point, so it needs no far cap.",
    build=build,
    control=Control(
        label="Light and far cap",
        apply=_light_and_cap,
        fault="lamp, no cap",
        cure="lamp, cap",
        choices=("lamp, no cap", "sun, no cap", "lamp, cap"),
        also_sets=("far_cap",),
    ),
    code=("volumes.techniques.stencil.reference:shadow_volume",),
    reading=("Everitt 2002",),
)
FAR_PLANE = Lesson(
    name="far-plane",
    title="The far plane cuts z-fail",
    text="A camera usually draws nothing beyond its far plane. That cuts the end off each volume, cap and "
    "all. A ray that leaves through the cut misses its +1, so shadow turns light and light turns dark. A "
    "farther plane only moves the hole. The cure is a projection with no far plane.",
    build=build,
    control=among(
        "Far plane",
        {
            "at 16": lambda: OpenEnded(far_plane=16),
            "at 40": lambda: OpenEnded(far_plane=40),
            "none": OpenEnded,
        },
    ),
    code=("volumes.geometry.clipping:clip_triangles", "volumes.frame.camera_view:CameraView._projection"),
    reading=("Everitt 2002",),
)
