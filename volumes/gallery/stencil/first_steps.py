"""From first principles: the volume of one triangle, and then that of a cube."""

from functools import partial

import numpy as np
from attrs import define, field

import volumes as sv
from volumes.arrays import Floats, Ints
from volumes.casting.silhouettes.definition import facing
from volumes.casting.volume import Volume
from volumes.frame.frame import Frame
from volumes.frame.light import FrameLight
from volumes.gallery.kit import architecture, props
from volumes.gallery.kit.modelling import X, box, loose, moved, turned
from volumes.gallery.kit.palette import CHALK
from volumes.gallery.kit.skies import SUNLIGHT, by_night, looking_at, swing
from volumes.gallery.lesson import Control, Lesson, Setup, among
from volumes.techniques.stencil.optimized import Stencil
from volumes.techniques.stencil.reference import ReferenceStencil, shadow_volume

REFERENCE = "volumes.techniques.stencil.reference:"
STAGES = {
    "face": {"facing"},
    "edges": {"facing", "silhouettes"},
    "quads": {"facing", "silhouettes", "volumes", "quads"},
    "shadow": {"facing", "silhouettes", "volumes", "quads"},
}


@define
class Uncounted(Stencil):
    """Its volumes are built but not counted, so there is no shadow yet."""

    def shadow(self, frame: Frame, light: FrameLight) -> sv.ShadowTerm:
        return sv.ShadowTerm()


@define
class LitFaces(ReferenceStencil):
    """Volumes from the lit triangles. With `silhouette_only`, an edge between two gets no quads."""

    silhouette_only: bool = field(default=True, kw_only=True)

    def volumes(self, frame: Frame, light: FrameLight) -> list[Volume]:
        build = one_volume if self.silhouette_only else volume_for_each_face
        return ReferenceStencil(build).volumes(frame, light)


def _under_a_lamp(
    caster: sv.Object, lamp_at: tuple[float, float, float], camera: sv.Camera, floor: float = 4.2
) -> sv.Scene:
    lamp = sv.PointLight(lamp_at, color=SUNLIGHT, intensity=1.15)
    bulb, rest = props.bulb(lamp, 0.14), caster.transform.copy()
    objects = [caster, bulb, architecture.terrace(floor, 0.8)]
    return by_night(objects, [lamp], camera, partial(_animate, caster, rest, lamp, bulb))


def _animate(caster: sv.Object, rest: Floats, lamp: sv.PointLight, bulb: sv.Object, share: float) -> None:
    caster.transform = rest @ moved(turn=25 * swing(share))
    bulb.transform = moved(*lamp.position)


def build_triangle() -> Setup:
    corners = np.array([(-1.1, 0, 0.1), (0.5, -0.2, 0.9), (0.7, 0.3, -0.8)])
    triangle = sv.Object(loose(corners, CHALK), moved(0.3, 2.1, 0))
    scene = _under_a_lamp(triangle, (0.9, 4.2, -0.5), looking_at((0, 1.4, 0), 0, 26, 8.2))
    return Setup(scene, Stencil(), set(STAGES["shadow"]))


def _stage(setup: Setup, stage: str) -> None:
    setup.technique = Stencil() if stage == "shadow" else Uncounted()
    setup.overlays = setup.overlays - STAGES["shadow"] | STAGES[stage]


def build_cube() -> Setup:
    cube = sv.Object(box(1.2, (0, 0, 0), CHALK), moved(1.6, 1.6, -0.6, turn=-35) @ turned(X, 8))
    scene = _under_a_lamp(cube, (2.9, 3.7, -1.3), looking_at((0, 0, -0.25), -14, 34, 10.5), floor=12)
    scene.camera.fov = 52
    return Setup(scene, LitFaces(), {*STAGES["shadow"], "slice"})


def lit_faces(vertices: Floats, faces: Ints, light: Floats) -> Ints:
    """The faces that look at the light. In a closed mesh, the others are in their shadow already."""
    return np.asarray(faces[facing(vertices, faces, light) > 0])


def one_volume(vertices: Floats, faces: Ints, light: Floats) -> tuple[Floats, Ints]:
    """An edge between two lit triangles cancels, so only the silhouette gets quads."""
    return shadow_volume(vertices, lit_faces(vertices, faces, light), light)


def volume_for_each_face(vertices: Floats, faces: Ints, light: Floats) -> tuple[Floats, Ints]:
    """With corners of its own, a triangle shares no edge, so each gets three quads."""
    corners = vertices[lit_faces(vertices, faces, light)].reshape(-1, 3)
    return shadow_volume(corners, np.arange(len(corners)).reshape(-1, 3), light)


TRIANGLE = Lesson(
    name="triangle",
    title="One triangle",
    text="One side of the triangle faces the lamp. Push each of its three edges away from the lamp, and each "
    "sweeps out a quad. The quads enclose all that the triangle hides: its shadow volume. A surface inside "
    "the volume is in shadow. Press the four buttons in order.",
    build=build_triangle,
    control=Control(
        label="Build up to", apply=_stage, fault="face", cure="shadow", choices=tuple(STAGES), stages=True
    ),
    code=(REFERENCE + "turned_to_light", REFERENCE + "shadow_volume"),
    reading=("Crow 1977",),
)
CUBE = Lesson(
    name="cube",
    title="A cube",
    text="Each lit triangle could have its own three quads. The inset cuts the scene along one ray: +1 where "
    "it enters a volume, \N{MINUS SIGN}1 where it leaves. Between two lit triangles these cancel, so only "
    "the edges between lit and unlit need quads: the silhouette.",
    hint="Click to move the ray.",
    build=build_cube,
    control=among(
        "Quads from",
        {"every lit triangle": lambda: LitFaces(silhouette_only=False), "the silhouette": LitFaces},
    ),
    code=("volumes.gallery.stencil.first_steps:volume_for_each_face", REFERENCE + "silhouette"),
    reading=("Crow 1977", "Heidmann 1991"),
)
