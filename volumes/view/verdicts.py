"""The words that explain a clicked pixel. The window's cards and the notebook's widget share them."""

import math

import numpy as np

from volumes.casting.soft.definition import LightCoverage
from volumes.render.overlays import colors
from volumes.render.overlays.pixel import Explanation
from volumes.render.overlays.slices import MINUS
from volumes.render.overlays.taps import Filtering, Penumbra
from volumes.render.overlays.term import MapReading, TermValue
from volumes.render.overlays.texel import Texel
from volumes.render.overlays.triangle import LightPath
from volumes.scene.materials import Color
from volumes.techniques.base import Technique
from volumes.techniques.options import values_of

TRUE, CURVE, OWN = colors.LIT, colors.ZPASS_SIDES, colors.WHITE
POWERS = "z", "z\N{SUPERSCRIPT TWO}", "z\N{SUPERSCRIPT THREE}", "z\N{SUPERSCRIPT FOUR}"
NOTICEABLE = 0.03  # a share of light
FACES_AWAY = "Dark: it faces away from the light"
TINTED = "Tinted: {:.0%}, {:.0%}, {:.0%} arrive"
OUT_OF_REACH = "Out of reach", "No light that casts shadows has this point in its reach."
UNSHADOWED = "No shadow can fall here", "This object receives no shadows, or nothing casts one on it."


def texel_verdict(texel: Texel) -> tuple[str, str]:
    """What the map decides for a pixel, and why."""
    if not texel.faces_light:
        return FACES_AWAY, "The map is not needed for such a surface."
    blocked, gap = texel.own - texel.bias > texel.stored, texel.own - texel.stored
    itself = texel.holds_own_surface
    if abs(texel.arrives - (own := texel.filtering.arrives if texel.filtering else not blocked)) > 1e-4:
        return f"{texel.arrives:.0%} lit", f"This cascade gives {own:.0%}, and here it fades into the next."
    if texel.filtering and texel.filtering.penumbra:
        return f"{texel.arrives:.0%} lit", _penumbra_remark(texel.filtering, texel.filtering.penumbra)
    if texel.arrives != (not blocked):
        return f"{texel.arrives:.0%} lit", "This is the sum of the lit taps' weights."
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


def _penumbra_remark(filtering: Filtering, penumbra: Penumbra) -> str:
    if not penumbra.search.taps.blocked.any():
        return "With no blocker found, it does plain PCF."
    if not filtering.disc:
        return "The penumbra is too narrow: it does plain PCF."
    if filtering.square:
        return "A narrow disc is mixed with plain PCF."
    return "The disc is as wide as the penumbra."


def term_verdict(value: TermValue) -> tuple[str, str]:
    """What the technique decides for a pixel, and why."""
    if not value.faces_light:
        return FACES_AWAY, "No shadow term is needed for such a surface."
    share, reading = float(value.arrives[1]), value.reading
    heading = f"{share:.1%} arrives"
    if np.ptp(value.arrives) > 1e-3:
        heading = TINTED.format(*value.arrives)
    if reading is None:
        return heading, "The value of the technique's shadow term at this pixel."
    if not (np.isfinite(reading.stored).all() and np.isfinite(reading.curve).all()):
        return "Not a number", "The map or the term is NaN or infinite here. A float ends at about exp(88)."
    if share > NOTICEABLE and _unblocked(reading) < 1e-3:
        heading = f"Light bleeds: {heading}"
    if not reading.moments:
        return heading, "The yellow steps are the true share of texels. The curve is your function of depth."
    rule = "Chebyshev's bound" if reading.moments == 2 else "The bound"
    return heading, f"{rule} is the most light that any depths with these moments could let through."


def figures_of(value: TermValue) -> list[tuple[Color | None, str, str]]:
    """The numbers for a term's card: each one's colour in the diagram, its name, and its value."""
    if (reading := value.reading) is None:
        return []
    stored, arrives = reading.stored, value.arrives[1]
    shares = [
        (CURVE, "The bound" if reading.moments else "The term", f"{arrives:.0%}"),
        (TRUE, "PCF would give", f"{_unblocked(reading):.0%}"),
    ]
    if not reading.moments:
        return [
            (OWN, "Own depth, less the bias", f"{reading.depth:.3f}"),
            (None, f"Red of {reading.image:.20}", f"{stored[0]:.4g}"),
            *shares,
        ]
    means = [(None, f"Mean of {POWERS[n]}", f"{stored[n]:.4f}") for n in range(reading.moments)]
    variance = [(None, "Variance", f"{max(stored[1] - stored[0] ** 2, 0):.4f}")] * (reading.moments == 2)
    return [(OWN, "Own z, less the bias", f"{2 * reading.depth - 1:.4f}"), *means, *variance, *shares]


def _unblocked(reading: MapReading) -> float:
    return float(reading.unblocked(np.array([reading.depth]))[0])


def count_verdict(explanation: Explanation) -> str:
    """What the stencil count decides for a pixel."""
    inside, dark = explanation.inside, bool(explanation.stencil["own"])
    where = {0: "in no volume", 1: "inside 1 volume"}.get(inside, f"inside {inside} volumes")
    if math.isinf(explanation.surface):
        return "No surface here"
    if not explanation.faces_light:
        return FACES_AWAY
    if explanation.uncounted:
        return where.capitalize()
    state = "dark" if dark else "lit"
    return f"{state.title() if dark == bool(inside) else 'Wrongly ' + state}: {where}"


def stencil_by(explanation: Explanation, method: str) -> int | None:
    """The stencil's value by z-pass or z-fail. A technique that offers no choice counts as z-fail."""
    if explanation.uncounted:
        return None
    return explanation.stencil.get(method, explanation.stencil["own"] if method == "zfail" else None)


def count_remark(explanation: Explanation, technique: Technique) -> str:
    """Why the sums of z-pass and z-fail are what they are."""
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


def penumbra_verdict(coverage: LightCoverage) -> tuple[str, str]:
    """How much of a light with a size arrives at a point, and why."""
    share, blocked = coverage.share, coverage.blocked
    if blocked.all():
        return "Umbra: no light arrives", "Every sample is blocked, or lies below this surface's horizon."
    if (coverage.arrives[~blocked] < 1).any():
        return TINTED.format(*share), "Of red, green and blue. Each pane tints the samples that it covers."
    if not blocked.any():
        return "Lit: all the light arrives", "Nothing lies between this point and any sample of the light."
    return (
        f"Penumbra: {share[0]:.0%} arrives",
        "The count of blockers changes only across edges. One ray finds if the least count is 0.",
    )


def path_verdict(path: LightPath) -> tuple[str, str]:
    """What per-triangle volumes decide for a pixel, and which triangle and texel did."""
    if not path.faces_light:
        return FACES_AWAY, "No triangle is tested for such a surface."
    if (culprit := path.culprit) is None:
        return "Lit: in no triangle's volume", "The ray from this point to the light meets nothing."
    what = f"triangle {culprit.triangle:,} of {culprit.owner:.40}"
    if culprit.texel:
        what = "texel ({}, {}), on {}".format(*culprit.texel, what)
    held = f"The point is in the volumes of {path.triangles} triangles. " * (path.triangles > 1)
    if not any(culprit.share):
        return "Dark: a triangle is in the way", f"{held}The light is stopped by {what}."
    if min(culprit.share) == 1:
        return "Lit: through a hole", f"{held}The light passes through {what}."
    return TINTED.format(*path.share), f"{held}It loses the most at {what}."
