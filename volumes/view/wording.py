"""What is said about a picture, as plain data: titles, notes and legends."""

from volumes.render.overlays import OVERLAYS
from volumes.render.overlays.counts import COUNT_LEGEND
from volumes.render.overlays.subject import Legend
from volumes.techniques.base import Technique, Workings
from volumes.techniques.options import values_of
from volumes.techniques.registry import RAYTRACED, entry_of
from volumes.view.description import View
from volumes.view.painter import Picture

MOST_DIFFERENCES = 2  # that a caption has room for
SPELLINGS = {"zpass": "z-pass", "zfail": "z-fail", "pcf": "PCF", "pcss": "PCSS"}
# The settings that a title names, since they can make the picture wrong.
NAMED = {
    ("method", "zpass"): "z-pass",
    ("method", "zfail"): "z-fail",
    ("caps", False): "no caps",
    ("far_cap", False): "no far cap",
    ("rule", "textbook"): "textbook rule",
}


def title_of(technique: Technique) -> str:
    values = values_of(technique)
    named = [words for (name, value), words in NAMED.items() if repr(values.get(name)) == repr(value)]
    return ", ".join([entry_of(technique).title, *named])


def in_words(value: object) -> str:
    """An option's value, for a label."""
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, float):
        return f"{value:.3g}"
    return (
        "none" if value is None else getattr(value, "__name__", None) or SPELLINGS.get(str(value), str(value))
    )


def caption_of(view: View, side: int) -> tuple[str, str]:
    """A side's technique, and its setting: that of the lesson's control, or how it differs from the other."""
    technique, control = view.techniques[side], view.control
    settings = [values_of(each) for each in view.techniques]
    choices = [control.value_of(each) for each in view.techniques] if control and control.technique else []
    choices = choices or [view.choice]
    choice = choices[side] if side < len(choices) else None
    if control and choice is not None and choices.count(choice) == 1:
        title = title_of(technique)
        if control.technique and title_of(control.technique(choice)) == title:
            title = entry_of(technique).title  # the choice says the rest
        return title, f"{control.label}: {in_words(choice)}"
    differences = [
        f"{name.replace('_', ' ')} {in_words(value):.20}"
        for name, value in settings[side].items()
        if entry_of(view.techniques[0]) == entry_of(view.techniques[-1])
        and repr(settings[0].get(name)) != repr(settings[-1].get(name))
        and name not in dict(NAMED.keys())
    ]
    return title_of(technique), ", ".join(differences[:MOST_DIFFERENCES])


def note_on(view: View, picture: Picture, side: int) -> str:
    """Why a side does not show, or does not yet show, what its title leads one to expect."""
    technique, shown, drafts = view.techniques[side], picture.sides[side].findings.shown, picture.drafts
    if drafts and drafts.lacks_haze:
        return f"Sharpening the haze: {drafts.share_done:.0%}"
    if not view.has_sized_light:
        soft = Workings.PENUMBRAE in technique.can_show or any(
            OVERLAYS[name].needs_light_size for name in shown
        )
        return "The light has no size, so its shadows are hard." * soft
    if not drafts or not ("errors" in shown or entry_of(technique) == RAYTRACED):
        return ""
    if drafts.moving:
        return f"{'An estimate' if 'errors' in shown else 'A few rays'}, until things stand still"
    return "" if drafts.share_done is None else f"Tracing rays: {drafts.share_done:.0%}"


def legends_of(picture: Picture) -> list[Legend]:
    """Those of both sides, each once. All that have no heading share the first line."""
    legends = [legend for side in picture.sides for legend in side.findings.legends]
    legends += [COUNT_LEGEND for side in picture.sides if side.counting]
    plain = {label: color for each in legends if not each.heading for color, label in each.swatches}
    headed = [each for index, each in enumerate(legends) if each.heading and each not in legends[:index]]
    return [Legend("", [(color, label) for label, color in plain.items()])] * bool(plain) + headed
