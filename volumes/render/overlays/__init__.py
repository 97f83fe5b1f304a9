"""Ways to look inside a technique, drawn over a finished frame. None needs a window.

Each is declared once, at the end of this file. Keys, buttons, `--show` and lesson files all read `OVERLAYS`.
"""

from collections.abc import Callable, Collection
from typing import Literal, TypeAlias

from attrs import frozen

from volumes.frame.optimisations import ALL
from volumes.frame.surfaces.offscreen import DEPTH_ONLY
from volumes.gl.api import GL
from volumes.gl.state import configure
from volumes.render.overlays import counts, coverage, errors, images, maps, shells, slices
from volumes.render.overlays.subject import Findings, Legend, Subject, casting_light
from volumes.techniques.base import Technique, Workings


@frozen
class Overlay:
    name: str
    key: str
    label: str
    button: str
    draw: Callable[[Subject], Legend | None]
    layer: int  # higher ones are drawn later
    needs: Workings = Workings.NONE  # any one of them
    # An overlay whose colours are a measurement hides those that would tint it, or that use the same colours.
    hides: Collection[str] = ()
    spoiled_by: Collection[str] = ()  # optimisations that change what it shows
    all_lights: bool = False  # or else it shows one light that casts shadows
    needs_light_size: bool = False
    is_inset: bool = False
    needs_whole_frame: bool = False  # so it is left out while the passes are stepped through

    def suits(self, technique: Technique) -> bool:
        return not self.needs or bool(self.needs & technique.can_show)


def seen_among(names: Collection[str], technique: Technique) -> set[str]:
    """Those that suit the technique, and that no other hides."""
    seen = {name for name in names if OVERLAYS[name].suits(technique)}
    for overlay in OVERLAYS.values():
        if overlay.name in seen:
            seen -= set(overlay.hides)
    return seen


def optimisations_for(names: Collection[str]) -> frozenset[str]:
    return ALL.difference(*(OVERLAYS[name].spoiled_by for name in names))


def draw_overlays(subject: Subject, names: Collection[str]) -> Findings:
    """Draws those that suit the technique over the frame that the canvas holds."""
    findings = subject.findings
    findings.shown = seen_among(names, subject.technique)
    # Overlays are mixed as display values, so that they have the colours of their legends.
    GL.glDisable(GL.GL_FRAMEBUFFER_SRGB)
    shown = [OVERLAYS[name] for name in findings.shown]
    if subject.built is not subject.frame:
        shown.append(_FROZEN_VIEW)
    if shown and not subject.canvas.has_depth:
        subject.canvas.without_color.clear(depth=True, stencil=True)
        configure(depth=GL.GL_LESS, write_depth=True, write_color=False)
        subject.frame.draw(subject.frame.layer, DEPTH_ONLY)
    legends = {}
    for overlay in sorted(shown, key=lambda overlay: overlay.layer):
        if overlay.all_lights or casting_light(subject.built, subject.technique, subject.light_index):
            legends[overlay.name] = overlay.draw(subject)
    findings.legends = [legend for name in OVERLAYS if (legend := legends.get(name))]
    return findings


_VOLUMES, _MAPS = Workings.VOLUMES, Workings.DEPTH_MAPS
_TRIMMING = "clamp", "components", "cull", "fans", "handover"
# fmt: off
# For type checkers: the name of each overlay below.
OverlayName: TypeAlias = Literal[
    "facing", "silhouettes", "volumes", "quads", "counts", "slice", "fill", "wedges", "light-view",
    "cascades", "cascade-boxes", "texels", "errors",
]
_FROZEN_VIEW = Overlay("", "", "", "", maps.draw_frozen_view, 9)  # it is drawn whenever the camera is frozen
OVERLAYS = {overlay.name: overlay for overlay in (
    Overlay("facing", "U", "Lit and unlit faces", "Lit faces", shells.draw_facing, 6),
    Overlay("silhouettes", "O", "Silhouette edges", "Silhouettes", shells.draw_silhouettes, 8,
            spoiled_by=_TRIMMING),
    Overlay("volumes", "V", "Volumes", "Volumes", shells.draw_volumes, 4, _VOLUMES, spoiled_by=_TRIMMING),
    Overlay("quads", "G", "Each quad's outline", "Quads", shells.draw_quads, 7, _VOLUMES,
            spoiled_by=_TRIMMING),
    Overlay("counts", "C", "Stencil counts", "Counts", counts.draw_counts, 2, _VOLUMES,
            spoiled_by=["clamp", "components", "handover"], needs_whole_frame=True),
    Overlay("slice", "J", "A 2D slice along a ray", "2D slice", slices.draw_slice, 12, _VOLUMES,
            spoiled_by=_TRIMMING, is_inset=True, needs_whole_frame=True),
    Overlay("fill", "F", "Fill cost", "Fill cost", counts.draw_fill, 1, _VOLUMES | Workings.TRIANGLES,
            all_lights=True, needs_whole_frame=True,
            hides=["errors", "volumes", "counts", "facing", "slice", "wedges"]),
    Overlay("wedges", "K", "Penumbra wedges", "Wedges", shells.draw_wedges, 5, needs_light_size=True),
    Overlay("light-view", "I", "The light's view", "Light's view", images.draw_light_view, 10,
            is_inset=True, needs_whole_frame=True),
    Overlay("cascades", "T", "Tinted cascades", "Cascades", maps.tint_cascades, 3, _MAPS),
    Overlay("cascade-boxes", "B", "Cascades from above", "From above", maps.draw_from_above, 11, _MAPS,
            is_inset=True),
    Overlay("texels", "F3", "Pixels in a texel", "Texel size", coverage.draw_coverage, -1, _MAPS,
            needs_whole_frame=True, hides=["facing", "cascades", "wedges"]),
    Overlay("errors", "X", "Errors against ray tracing", "Errors", errors.draw_errors, 0, all_lights=True,
            needs_whole_frame=True, hides=["volumes", "counts", "facing", "cascades", "texels", "wedges"]),
)}
# fmt: on
