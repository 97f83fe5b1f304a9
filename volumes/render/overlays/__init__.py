"""Ways to look inside a technique, drawn over a finished frame. None needs a window.

Each is declared once, at the end of this file. Keys, buttons, `--show` and lesson files all read `OVERLAYS`.
"""

from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from typing import NamedTuple, TypeAlias

from attrs import define, field, frozen

from volumes.casting.volume import Volume
from volumes.frame.frame import Frame
from volumes.frame.light import FrameLight
from volumes.frame.optimisations import ALL
from volumes.gl.api import GL
from volumes.render.canvas import Canvas
from volumes.render.mistakes import TRUTH_SAMPLES
from volumes.render.overlays import colors, counts, errors, faces, insets, maps, shells
from volumes.render.overlays.insets import Inset
from volumes.render.overlays.pixel import Ray, ray_through
from volumes.render.overlays.slice_inset import draw_slice
from volumes.render.overlays.slices import slice_along
from volumes.techniques.base import Technique, Workings
from volumes.techniques.raytraced.technique import RayTraced
from volumes.techniques.shadow_map.technique import MapTerm, ShadowMap
from volumes.techniques.stencil.optimized import Stencil


class Legend(NamedTuple):
    heading: str
    swatches: Sequence[tuple[Sequence[float], str]]  # display colours from 0 to 1, and their meanings


@define
class Findings:
    """What the overlays measured and where they put things, for the labels."""

    shown: set[str] = field(factory=set)
    legends: list[Legend] = field(factory=list)
    insets: list[Inset] = field(factory=list)
    figure: float | None = None  # a measurement of the whole picture
    headline: str = ""  # that figure in words, for the title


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
    parts: Collection[shells.Part] = shells.PARTS
    scale: float = 1
    ray: Ray | None = None  # of the slice; by default, through the middle of the picture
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
    def maps(self) -> MapTerm | None:
        """The technique's own, or else a plain one. A light that reaches nothing has none."""
        own = Workings.DEPTH_MAPS in self.technique.can_show
        technique = self.technique if own else ShadowMap(cascades=1)
        return maps.maps_of(technique, self.built, self.light) if self.light.receivers.any() else None


Draw: TypeAlias = Callable[[Subject], Legend | None]


@frozen
class Overlay:
    name: str
    key: str
    label: str
    button: str
    draw: Draw
    layer: int  # higher ones are drawn later
    needs: Workings = Workings.NONE
    # An overlay whose colours are a measurement hides those that would tint it, or that use the same colours.
    hides: Collection[str] = ()
    spoiled_by: Collection[str] = ()  # optimisations that change what it shows
    all_lights: bool = False  # or else it shows one light that casts shadows
    needs_light_size: bool = False
    is_inset: bool = False
    needs_whole_frame: bool = False  # so it is left out while the passes are stepped through

    def suits(self, technique: Technique) -> bool:
        return self.needs in technique.can_show


def seen_among(names: Collection[str], technique: Technique) -> set[str]:
    """Those that suit the technique, and that no other hides."""
    seen = {name for name in names if OVERLAYS[name].suits(technique)}
    for overlay in OVERLAYS.values():
        if overlay.name in seen:
            seen -= set(overlay.hides)
    return seen


def optimisations_for(names: Collection[str]) -> frozenset[str]:
    return ALL.difference(*(OVERLAYS[name].spoiled_by for name in names))


def casting_light(frame: Frame, technique: Technique, index: int) -> FrameLight | None:
    """The scene's light of that `index` if it casts shadows, or else the first that does."""
    casting = [light for light in frame.lights(stand_ins=technique.uses_stand_ins) if light.casters.any()]
    return min(casting, key=lambda light: light.index != index, default=None)


def draw_overlays(subject: Subject, names: Collection[str]) -> Findings:
    """Draws those that suit the technique over the frame that the canvas holds."""
    findings = subject.findings
    findings.shown = seen_among(names, subject.technique)
    # Overlays are mixed as display values, so that they have the colours of their legends.
    GL.glDisable(GL.GL_FRAMEBUFFER_SRGB)
    shown = [OVERLAYS[name] for name in findings.shown] + [_FROZEN_VIEW] * (
        subject.built is not subject.frame
    )
    legends = {
        overlay.name: overlay.draw(subject)
        for overlay in sorted(shown, key=lambda overlay: overlay.layer)
        if overlay.all_lights or casting_light(subject.built, subject.technique, subject.light_index)
    }
    findings.legends = [legend for name in OVERLAYS if (legend := legends.get(name))]
    return findings


COUNT_LEGEND = Legend(
    "Count", list(zip([colors.BELOW_ZERO, *colors.COUNTS], ["below 0", *"1234", "more"], strict=True))
)


def _facing(subject: Subject) -> Legend:
    faces.draw_facing(subject.frame, subject.canvas, subject.light, subject.scale)
    lit = "lit, near cap" if "volumes" in subject.findings.shown else "lit"
    return Legend("", [(colors.LIT, lit), (colors.UNLIT, "unlit")])


def _silhouettes(subject: Subject) -> Legend:
    shells.draw_silhouettes(subject.frame, subject.canvas, subject.volumes, subject.scale)
    return Legend("", [(colors.SILHOUETTE, "silhouette edges")])


def _volumes(subject: Subject) -> Legend:
    drawn = shells.draw_volumes(subject.frame, subject.canvas, subject.light, subject.volumes, subject.parts)
    if "facing" in subject.findings.shown:
        drawn.pop("near caps", None)  # they are the lit faces
    return Legend("", [(color, part) for part, color in drawn.items()])


def _quads(subject: Subject) -> None:
    faces.draw_quads(subject.frame, subject.canvas, subject.light, subject.volumes, subject.scale)


def _counts(subject: Subject) -> Legend:
    if light := casting_light(subject.frame, subject.technique, subject.light_index):
        counts.draw_counts(subject.frame, subject.canvas, subject.technique, light)
    return COUNT_LEGEND


def _slice(subject: Subject) -> Legend:
    ray = subject.ray or ray_through(subject.built, subject.built.size[0] // 2, subject.built.size[1] // 2)
    top = insets.free_top(subject.findings.insets, subject.scale)
    draw_slice(
        subject.frame,
        subject.canvas,
        slice_along(subject.built, subject.technique, subject.light, ray),
        subject.scale,
        top,
    )
    return COUNT_LEGEND


def _fill(subject: Subject) -> Legend:
    screens = counts.draw_fill(subject.frame, subject.canvas, subject.technique)
    subject.findings.figure, subject.findings.headline = screens, f"{screens:.1f} screens of fill"
    return Legend("Layers", list(zip(colors.HEAT, ["1", "4", "16", "64", "256"], strict=True)))


def _wedges(subject: Subject) -> Legend:
    light = casting_light(subject.frame, subject.technique, subject.light_index)
    count = shells.draw_wedges(subject.frame, subject.canvas, light, subject.scale) if light else 0
    return Legend("", [(colors.WEDGES, f"{count:,} penumbra wedges")])


def _light_view(subject: Subject) -> None:
    if subject.maps:
        subject.findings.insets += insets.draw_maps_small(subject.canvas, subject.maps, subject.scale)


def _cascades(subject: Subject) -> Legend | None:
    if not subject.maps:
        return None
    maps.tint_cascades(subject.frame, subject.canvas, subject.maps, subject.built.view)
    ends = [f"{end:,.0f}" if end >= 100 else f"{end:.3g}" for end in maps.cascade_ends(subject.maps)]
    heading = "Cascades end at" if ends else "A colour for each of the lamp's maps"
    return Legend(heading, list(zip(colors.CASCADES, ends, strict=False)))


def _cascade_boxes(subject: Subject) -> None:
    if subject.maps:
        top = insets.free_top(subject.findings.insets, subject.scale)
        subject.findings.insets.append(
            insets.draw_from_above(subject.built, subject.canvas, subject.maps, top, subject.scale)
        )


def _errors(subject: Subject) -> Legend:
    mistakes = errors.draw_errors(
        subject.frame, subject.canvas, subject.technique, subject.truth or RayTraced(TRUTH_SAMPLES)
    )
    share, partial = float((mistakes.marks() != 0).mean()), mistakes.partial.any()
    subject.findings.figure, subject.findings.headline = share, f"{share:.2%} {'off' if partial else 'wrong'}"
    meanings = ("too dark", "too bright") if partial else ("false shadow", "missed shadow")
    return Legend("Against ray tracing", list(zip(errors.MARK_COLORS, meanings, strict=True)))


def _frozen_view(subject: Subject) -> None:
    subject.canvas.target.bind()
    maps.draw_frustum(subject.frame, subject.built.view, 1.6 * subject.scale, hidden=0.25)
    if "cascade-boxes" in subject.findings.shown and subject.maps:
        maps.draw_boxes(subject.frame, subject.maps, subject.built.view, 2 * subject.scale, hidden=0.25)


_VOLUMES, _MAPS = Workings.VOLUMES, Workings.DEPTH_MAPS
_TRIMMING = "clamp", "cull", "fans"
# fmt: off
_FROZEN_VIEW = Overlay("", "", "", "", _frozen_view, 9)  # it is drawn whenever the camera is frozen
OVERLAYS = {overlay.name: overlay for overlay in (
    Overlay("facing", "U", "Lit and unlit faces", "Lit faces", _facing, 6),
    Overlay("silhouettes", "O", "Silhouette edges", "Silhouettes", _silhouettes, 8, spoiled_by=_TRIMMING),
    Overlay("volumes", "V", "Volumes", "Volumes", _volumes, 4, _VOLUMES, spoiled_by=_TRIMMING),
    Overlay("quads", "G", "Each quad's outline", "Quads", _quads, 7, _VOLUMES, spoiled_by=_TRIMMING),
    Overlay("counts", "C", "Stencil counts", "Counts", _counts, 2, _VOLUMES,
            spoiled_by=["clamp"], needs_whole_frame=True),
    Overlay("slice", "J", "A 2D slice along a ray", "2D slice", _slice, 12, _VOLUMES,
            spoiled_by=_TRIMMING, is_inset=True, needs_whole_frame=True),
    Overlay("fill", "F", "Fill cost", "Fill cost", _fill, 1, _VOLUMES, all_lights=True,
            needs_whole_frame=True, hides=["errors", "volumes", "counts", "facing", "slice", "wedges"]),
    Overlay("wedges", "K", "Penumbra wedges", "Wedges", _wedges, 5, needs_light_size=True),
    Overlay("light-view", "I", "The light's view", "Light's view", _light_view, 10,
            is_inset=True, needs_whole_frame=True),
    Overlay("cascades", "T", "Tinted cascades", "Cascades", _cascades, 3, _MAPS),
    Overlay("cascade-boxes", "B", "Cascades from above", "From above", _cascade_boxes, 11, _MAPS,
            is_inset=True),
    Overlay("errors", "X", "Errors against ray tracing", "Errors", _errors, 0, all_lights=True,
            needs_whole_frame=True, hides=["volumes", "counts", "facing", "cascades", "wedges"]),
)}
# fmt: on
