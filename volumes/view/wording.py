"""What the viewer says about a picture, as plain data: captions, legends, and the words for a pixel."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from volumes.casting.soft.definition import Sight
from volumes.render.overlays import colors, errors
from volumes.render.overlays.pixel import Explanation
from volumes.render.overlays.slice_inset import MINUS
from volumes.render.overlays.texel import Texel
from volumes.techniques.base import Technique
from volumes.techniques.options import values_of
from volumes.techniques.registry import entry_of
from volumes.view.painter import Picture
from volumes.viewer import light_sizes
from volumes.viewer.kinds import NAMED, RAYTRACED, in_words, title_of
from volumes.viewer.session import Session

MOST_DIFFERENCES = 2  # that a caption has room for


class Legend(NamedTuple):
    heading: str
    swatches: Sequence[tuple[Sequence[float], str]]  # display colours from 0 to 1, and their meanings


def caption_of(session: Session, side: int) -> tuple[str, str]:
    """A side's technique, and its setting: that of the lesson's control, or how it differs from the other."""
    technique, control = session.techniques[side], session.lesson.control if session.lesson else None
    settings = [values_of(each) for each in session.techniques]
    choices = [control.value_of(each) for each in session.techniques] if control and control.technique else []
    choices = choices or [session.choice]
    choice = choices[side] if side < len(choices) else None
    if control and choice is not None and choices.count(choice) == 1:
        title = title_of(technique)
        if control.technique and title_of(control.technique(choice)) == title:
            title = entry_of(technique).title  # the choice says the rest
        return title, f"{control.label}: {in_words(choice)}"
    differences = [
        f"{name.replace('_', ' ')} {in_words(value):.20}"
        for name, value in settings[side].items()
        if entry_of(session.techniques[0]) == entry_of(session.techniques[-1])
        and repr(settings[0].get(name)) != repr(settings[-1].get(name))
        and name not in dict(NAMED.keys())
    ]
    return title_of(technique), ", ".join(differences[:MOST_DIFFERENCES])


def note_on(session: Session, picture: Picture, side: int) -> str:
    """Why a side does not show, or does not yet show, what its title leads one to expect."""
    technique, shown, drafts = session.techniques[side], picture.sides[side].findings.shown, picture.drafts
    if not light_sizes.any_has_size(session.setup.scene):
        soft = light_sizes.needs_a_size(technique) or "wedges" in shown
        return "The light has no size, so its shadows are hard." * soft
    if not drafts or not ("errors" in shown or entry_of(technique) == RAYTRACED):
        return ""
    if drafts.moving:
        return f"{'An estimate' if 'errors' in shown else 'A few rays'}, until things stand still"
    return "" if drafts.share_done is None else f"Tracing rays: {drafts.share_done:.0%}"


def legends_of(picture: Picture) -> list[Legend]:
    """One for each overlay that was drawn, if its colours have a meaning."""
    findings = [side.findings for side in picture.sides]
    shown = set().union(*(each.shown for each in findings))
    if "slice" in shown or any(side.counting for side in picture.sides):
        shown.add("counts")
    fills = " and ".join(f"{each.fill:.1f}" for each in findings if each.fill is not None)
    ends = [f"{end:,.0f}" if end >= 100 else f"{end:.3g}" for each in findings for end in each.cascade_ends]
    lit = "lit, near cap" if "volumes" in shown else "lit"
    on_casters = [
        *([(colors.LIT, lit), (colors.UNLIT, "unlit")] if "facing" in shown else []),
        *([(colors.SILHOUETTE, "silhouette edges")] if "silhouettes" in shown else []),
    ]
    parts = {part: color for each in findings for part, color in each.parts.items()}
    if "facing" in shown:
        parts.pop("near caps", None)

    def legend(heading: str, inks: Sequence[Sequence[float]], labels: Sequence[str]) -> Legend:
        return Legend(heading, list(zip(inks, labels, strict=False)))

    legends = {
        "counts": legend(
            "Count", [colors.BELOW_ZERO, *colors.COUNTS], ["below 0", "1", "2", "3", "4", "more"]
        ),
        "fill": legend(f"Fill: {fills} screens.  Layers", colors.HEAT, ["1", "4", "16", "64", "256"]),
        "cascades": legend(
            "Cascades end at" if ends else "A colour for each of the lamp's maps", colors.CASCADES, ends
        ),
        "errors": legend(
            "Against ray tracing",
            (errors.MARKS[1:, :3] / 255).tolist(),
            ["too dark", "too bright"]
            if any(each.partial for each in findings)
            else ["false shadow", "missed shadow"],
        ),
        "wedges": legend("", [colors.WEDGES], [f"{max(each.wedges for each in findings):,} penumbra wedges"]),
    }
    plain = [*on_casters, *((color, part) for part, color in parts.items())]
    return [Legend("", plain)] * bool(plain) + [each for name, each in legends.items() if name in shown]


def verdict(explanation: Explanation, method: str) -> str:
    inside, dark = explanation.inside, bool(explanation.stencil[method])
    where = {0: "in no volume", 1: "inside 1 volume"}.get(inside, f"inside {inside} volumes")
    if math.isinf(explanation.surface):
        return "No surface here"
    if not explanation.faces_light:
        return "Dark: it faces away from the light"
    if explanation.uncounted:
        return where.capitalize()
    state = "dark" if dark else "lit"
    return f"{state.title() if dark == bool(inside) else 'Wrongly ' + state}: {where}"


def stencil_by(explanation: Explanation, method: str) -> int | None:
    """A technique that offers no choice of method is taken to count by z-fail."""
    if explanation.uncounted:
        return None
    return explanation.stencil.get(method, explanation.stencil["auto"] if method == "zfail" else None)


def remark(explanation: Explanation, technique: Technique) -> str:
    """Why the sums are what they are."""
    zpass, zfail, inside = explanation.zpass, explanation.zfail, explanation.inside
    options = values_of(technique)
    if explanation.uncounted:
        return "These are the volumes from the light's centre. The stencil does not count them here."
    if math.isfinite(explanation.surface) and (zpass != zfail or bool(zfail) != bool(inside)):
        if options.get("rule") == "textbook":
            return (
                "Sides are missing: the textbook rule finds no silhouette at a border or a flipped triangle."
            )
        if zfail in (inside, explanation.layers):
            return "The sums differ: the ray starts inside a volume, which z-pass cannot know."
        if options.get("far_plane"):
            return "The far plane has cut the volume open, and the ray passes through the cut uncounted."
        if options.get("caps") is False or options.get("far_cap") is False:
            return "A cap is missing, and the ray passes through the opening uncounted."
        if zpass != zfail:
            return "The sums differ: the volume is not closed. A side or a cap is missing, or wound inwards."
        return "The sums agree, but this volume is not the true one: it is too short, or in the wrong place."
    read = (zpass, stencil_by(explanation, "zpass")), (zfail, stencil_by(explanation, "zfail"))
    gaps = [total - stencil for total, stencil in read if stencil is not None]
    if any(gap % 2 for gap in gaps):
        return "An edge passes within rounding of this pixel's centre."
    if any(gaps):
        return "The stencil has too few bits for this sum, and has wrapped around."
    if zfail == explanation.layers != inside:
        return "Here unlit faces have volumes too, so a closed caster counts twice."
    return f"+1 enters a volume, {MINUS}1 leaves one. Orbit to see the ray from the side."


def sight_verdict(sight: Sight) -> tuple[str, str]:
    """How much of a light with a size arrives at a point, and why."""
    share, blocked = sight.share, sight.blocked
    if blocked.all():
        return "Umbra: no light arrives", "Every sample is blocked, or lies below this surface's horizon."
    if (sight.arrives[~blocked] < 1).any():
        return "Tinted: {:.0%}, {:.0%}, {:.0%} arrive".format(
            *share
        ), "Of red, green and blue. Each pane tints the samples that it covers."
    if not blocked.any():
        return "Lit: all the light arrives", "Nothing lies between this point and any sample of the light."
    return (
        f"Penumbra: {share[0]:.0%} arrives",
        "The count of blockers changes only across edges. One ray finds if the least count is 0.",
    )


def texel_verdict(texel: Texel) -> tuple[str, str]:
    """What the map decides for a pixel, and why."""
    if not texel.faces_light:
        return "Dark: it faces away from the light", "The map is not needed for such a surface."
    blocked, gap = texel.own - texel.bias > texel.stored, texel.own - texel.stored
    itself = texel.holds_own_surface
    if texel.arrives != (not blocked):
        return f"{texel.arrives:.0%} lit", "The filter also uses the texels around this one."
    if blocked and itself:
        return (
            "Dark: acne",
            "The texel holds this same surface, at its middle. This point is a little deeper.",
        )
    if blocked:
        return "Dark: something is nearer", "The map holds another surface between this one and the light."
    if gap > 0 and itself:
        return "Lit, thanks to the bias", "With no bias, the surface would shadow itself here."
    if gap > 0:
        return "Lit: the bias hides a blocker", "The map holds something nearer, but by less than the bias."
    return "Lit: nothing is nearer", "This point is no deeper than what the map holds."
