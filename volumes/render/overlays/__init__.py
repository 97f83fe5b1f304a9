"""Ways to look inside a technique, drawn over a finished frame. None needs a window."""

from collections.abc import Collection

from attrs import define, field

from volumes.frame.frame import Frame
from volumes.frame.light import FrameLight
from volumes.frame.optimisations import ALL
from volumes.gl.api import GL
from volumes.render.canvas import Canvas
from volumes.render.mistakes import TRUTH_SAMPLES
from volumes.render.overlays import counts, errors, faces, insets, maps, shells
from volumes.render.overlays.insets import Inset
from volumes.render.overlays.pixel import Ray, ray_through
from volumes.render.overlays.shells import Part
from volumes.render.overlays.slice_inset import draw_slice
from volumes.render.overlays.slices import slice_along
from volumes.scene.materials import Color
from volumes.techniques.base import Technique, has_volumes
from volumes.techniques.raytraced.technique import RayTraced
from volumes.techniques.shadow_map.technique import ShadowMap
from volumes.techniques.stencil.optimized import Stencil

# The overlays that show the workings of one kind of technique. The rest suit any.
FOR_VOLUMES, FOR_MAPS = ("volumes", "quads", "counts", "slice", "fill"), ("cascades", "cascade-boxes")
# An overlay whose colours are a measurement hides those that would tint it, or that use the same colours.
HIDES = {
    "fill": {"errors", "volumes", "counts", "facing", "slice", "wedges"},
    "errors": {"volumes", "counts", "facing", "cascades", "wedges"},
}


@define
class Findings:
    """What the overlays measured and where they put things, for legends and labels."""

    shown: set[str] = field(factory=set)  # the overlays that were drawn
    parts: dict[str, Color] = field(factory=dict)  # of the volumes, with their colours
    wrong: float | None = None  # the share of all pixels that differ from ray tracing
    partial: bool = False  # whether that is measured against partial shadow
    wedges: int = 0
    fill: float | None = None  # volume fragments for each pixel of the picture
    cascade_ends: list[float] = field(factory=list)
    insets: list[Inset] = field(factory=list)


def suits(name: str, technique: Technique) -> bool:
    return (
        has_volumes(technique)
        if name in FOR_VOLUMES
        else name not in FOR_MAPS or isinstance(technique, ShadowMap)
    )


def seen_among(names: Collection[str], technique: Technique) -> set[str]:
    """Those that suit the technique, and that no other hides."""
    seen = {name for name in names if suits(name, technique)}
    for name, hidden in HIDES.items():
        if name in seen:
            seen -= hidden
    return seen


def optimisations_for(names: Collection[str]) -> frozenset[str]:
    """Those that a frame can keep and still show whole volumes and silhouettes, and true counts."""
    whole = bool({"volumes", "silhouettes", "quads", "slice"} & set(names))
    return ALL - ({"clamp", "cull", "fans"} if whole else {"clamp"} if "counts" in names else set())


def casting_light(frame: Frame, technique: Technique, number: int) -> FrameLight | None:
    """The scene's light of that `number` if it casts shadows, or else the first that does."""
    casting = [light for light in frame.lights(stand_ins=technique.uses_stand_ins) if light.casters.any()]
    return min(casting, key=lambda light: light.index != number, default=None)


def draw_overlays(
    frame: Frame,
    canvas: Canvas,
    technique: Technique,
    names: Collection[str],
    *,
    light: int = 0,
    parts: Collection[Part] = shells.PARTS,
    built: Frame | None = None,
    scale: float = 1,
    ray: Ray | None = None,
    truth: Technique | None = None,
) -> Findings:
    """Draws those of `names` that suit the technique over the frame that `canvas` holds.

    Errors and fill cover all lights, and the rest just `light`. `built` is the same scene seen by a frozen
    camera: volumes and maps are then the ones made for it. `scale` widens lines for a dense screen.
    The slice follows the `ray`, or else the one through the middle of the picture. Errors are measured
    against the `truth`, or else against the rays that `compare` sends.
    """
    shown = seen_among(names, technique)
    findings = Findings(shown)
    source = built or frame
    placed = casting_light(source, technique, light)
    with_volumes = technique if has_volumes(technique) else Stencil()
    shadow_map = technique if isinstance(technique, ShadowMap) else ShadowMap(cascades=1)
    # Overlays are mixed as display values, so that they have the colours of their legends.
    GL.glDisable(GL.GL_FRAMEBUFFER_SRGB)

    if "errors" in shown:
        mistakes = errors.draw_errors(frame, canvas, technique, truth or RayTraced(TRUTH_SAMPLES))
        findings.wrong, findings.partial = float((mistakes.marks() != 0).mean()), bool(mistakes.partial.any())
    if "fill" in shown:
        findings.fill = counts.draw_fill(frame, canvas, technique)
    if placed is None:
        return findings
    if "counts" in shown and (own := casting_light(frame, technique, light)):
        counts.draw_counts(frame, canvas, technique, own)
    mapped = shown & {"cascades", "cascade-boxes", "light-view"} and placed.receivers.any()
    term = shadow_map.shadow(source, placed) if mapped else None
    if term and "cascades" in shown:
        maps.tint_cascades(frame, canvas, term, source.view)
        findings.cascade_ends = maps.cascade_ends(term)
    volumes = with_volumes.volumes(source, placed) if shown & {"volumes", "silhouettes", "quads"} else []
    if "volumes" in shown:
        findings.parts = shells.draw_volumes(frame, canvas, placed, volumes, parts)
    if "wedges" in shown and (own := casting_light(frame, technique, light)):
        findings.wedges = shells.draw_wedges(frame, canvas, own, scale)
    if "facing" in shown:
        faces.draw_facing(frame, canvas, placed, scale)
    if "quads" in shown:
        faces.draw_quads(frame, canvas, placed, volumes, scale)
    if "silhouettes" in shown:
        shells.draw_silhouettes(frame, canvas, volumes, scale)
    canvas.target.bind()
    if built is not None:
        maps.draw_frustum(frame, built.view, 1.6 * scale, hidden=0.25)
    if term:
        if built is not None and "cascade-boxes" in shown:
            maps.draw_boxes(frame, term, built.view, 2 * scale, hidden=0.25)
        findings.insets = insets.draw_insets(source, canvas, term, shown, scale)
    if "slice" in shown:
        ray = ray or ray_through(source, source.size[0] // 2, source.size[1] // 2)
        below = max(
            (inset.top + inset.side + round(insets.GAP * scale) for inset in findings.insets), default=None
        )
        draw_slice(frame, canvas, slice_along(source, technique, placed, ray), scale, below)
    return findings
