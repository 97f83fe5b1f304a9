"""What an overlay is given, and what it tells the labels."""

import math
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

from attrs import define, field, frozen

from volumes.arrays import Floats, Pixels
from volumes.casting.volume import Volume
from volumes.frame.frame import Frame
from volumes.frame.guest_drawing import Drawn
from volumes.frame.light import FrameLight
from volumes.gl.state import undo_guest_state
from volumes.render.canvas import Canvas
from volumes.techniques.base import ShadowTerm, Technique, Workings
from volumes.techniques.registry import is_users
from volumes.techniques.shadow_map.light_views import MapTerm
from volumes.techniques.stencil.optimized import Stencil

Part: TypeAlias = Literal["sides", "near caps", "far caps"]
PARTS: tuple[Part, ...] = ("sides", "near caps", "far caps")
GAP, HEADROOM = 10, 50  # pixels at scale 1: between insets, and above them for a title


class Legend(NamedTuple):
    heading: str
    swatches: Sequence[tuple[Sequence[float], str]]  # display colours from 0 to 1, and their meanings


@frozen
class Inset:
    """In pixels from the picture's top left. `side` is its height."""

    label: str
    left: int
    top: int
    side: int
    aspect: float = 1

    @property
    def width(self) -> int:
        return max(round(self.side * self.aspect), 1)

    def viewport(self, canvas: Canvas) -> tuple[int, int, int, int]:
        return self.left, canvas.size[1] - self.top - self.side, self.width, self.side


@define
class Findings:
    """What the overlays measured and where they put things, for the labels."""

    shown: set[str] = field(factory=set)
    legends: list[Legend] = field(factory=list)
    insets: list[Inset] = field(factory=list)
    diagram: Pixels | None = None  # of the slice, as RGBA
    figure: float | None = None  # a measurement of the whole picture
    headline: str = ""  # that figure in words, for the title


@frozen(eq=False)
class Work:
    """What a technique makes for one light: its term, and the images that it drew on the way."""

    term: ShadowTerm = field(factory=ShadowTerm)
    images: Sequence[Drawn] = ()

    @property
    def map_in_use(self) -> Drawn | None:
        """If it drew from the light: the largest image that its term reads, or else that drawing itself."""
        read = [id(value) for value in self.term.uniforms.values()]
        if not (from_light := [image for image in self.images if image.from_light]):
            return None
        last_first = [image for image in self.images[::-1] if id(image.target.colors[0]) in read]
        return max(last_first, key=lambda image: math.prod(image.target.size), default=from_light[-1])


@define(eq=False)
class Subject:
    """A drawn frame, and which of its insides to show.

    `built` is the frame that volumes and maps are made for: this one, or that of a frozen camera.
    `scale` widens lines for a dense screen.
    """

    frame: Frame
    canvas: Canvas
    technique: Technique
    built: Frame
    light_index: int = 0
    parts: Collection[Part] = PARTS
    scale: float = 1
    clicked: tuple[Frame, tuple[int, int]] | None = None  # the slice's pixel; by default, the middle one
    truth: Technique | None = None  # for errors; by default, the rays that `compare` sends
    findings: Findings = field(factory=Findings, init=False)

    @cached_property
    def light(self) -> FrameLight:
        """As `built` has it."""
        light = casting_light(self.built, self.technique, self.light_index)
        assert light
        return light

    @cached_property
    def volumes(self) -> list[Volume]:
        """The technique's own, or else plain ones."""
        technique = self.technique if Workings.VOLUMES in self.technique.can_show else Stencil()
        return technique.volumes(self.built, self.light)

    @cached_property
    def work(self) -> Work:
        return work_of(self.technique, self.built, self.light)

    @property
    def maps(self) -> MapTerm | None:
        return self.work.term if isinstance(self.work.term, MapTerm) else None

    @property
    def free_corner(self) -> tuple[int, int]:
        """The left and the top of the next inset, which goes below the others."""
        gap = round(GAP * self.scale)
        tops = [inset.top + inset.side + gap for inset in self.findings.insets]
        return gap, max(tops, default=round(HEADROOM * self.scale))


def casting_light(frame: Frame, technique: Technique, index: int) -> FrameLight | None:
    """The scene's light of that `index` if it casts shadows, or else the first that does."""
    casting = [light for light in frame.lights(stand_ins=technique.uses_stand_ins) if light.casters.any()]
    return min(casting, key=lambda light: light.index != index, default=None)


def work_of(technique: Technique, frame: Frame, light: FrameLight) -> Work:
    """Empty for a light that reaches nothing, and for a technique that is known to draw no images."""
    draws = technique.can_show & (Workings.DEPTH_MAPS | Workings.IMAGES) or is_users(technique)
    if not (draws and light.has_shadows):
        return Work()
    with frame.guest_images.watching() as images:
        term = technique.shadow(frame, light)
    undo_guest_state()
    return Work(term, images)


def triangles_of(volume: Volume, part: Part) -> Floats:
    return volume.vertices[
        {"sides": volume.sides, "near caps": volume.near_cap, "far caps": volume.far_cap}[part]
    ]
