"""What is said about a picture, as plain data: titles, notes and legends."""

from collections.abc import Collection, Sequence
from typing import Any

from volumes.render.overlays import OVERLAYS
from volumes.render.overlays.counts import COUNT_LEGEND
from volumes.render.overlays.subject import Legend
from volumes.techniques.base import Technique, Workings
from volumes.techniques.options import differences, options_of, values_of
from volumes.techniques.registry import RAYTRACED, TECHNIQUES, entry_of, options_in_title
from volumes.view.description import Caption, View
from volumes.view.painter import Picture

SPELLINGS = {"zpass": "z-pass", "zfail": "z-fail", "pcf": "PCF", "pcss": "PCSS", "lispsm": "LiSPSM"}
# The settings that a title names, since they can make the picture wrong.
NAMED = {
    ("method", "zpass"): "z-pass",
    ("method", "zfail"): "z-fail",
    ("caps", False): "no caps",
    ("far_cap", False): "no far cap",
    ("rule", "textbook"): "textbook rule",
}


def title_of(technique: Technique, left_out: Collection[str] = ()) -> str:
    """A technique's title. It says nothing that depends on the options that are `left_out`."""
    entry = entry_of(technique)
    if entry.options.keys() & left_out:
        entry = next(each for each in TECHNIQUES.values() if each.kind is entry.kind)
    return ", ".join(
        [entry.title, *(words for name, words in _named(technique).items() if name not in left_out)]
    )


def _named(technique: Technique) -> dict[str, str]:
    values = values_of(technique)
    return {name: words for (name, value), words in NAMED.items() if repr(values.get(name)) == repr(value)}


def label_of(option: str) -> str:
    return option.replace("_", " ").capitalize()


def in_words(value: object) -> str:
    """An option's value, for a label."""
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, float):
        return f"{value:.3g}" if abs(value) < 1000 else f"{value:.6g}"
    if isinstance(value, tuple):
        return " ".join(map(in_words, value)) or "none"
    return (
        "none" if value is None else getattr(value, "__name__", None) or SPELLINGS.get(str(value), str(value))
    )


def caption_of(view: View, side: int) -> Caption:
    """A side's technique; where the lesson's control stands; and the options that set it apart."""
    if view.captions:
        return view.captions[side]
    technique, choice = view.techniques[side], _choice_of(view, side)
    if view.rival is None:
        return _caption(view, technique, choice)
    other = view.techniques[1 - side]
    choice = None if choice == _choice_of(view, 1 - side) else choice
    return _caption(view, technique, choice, other if type(other) is type(technique) else None)


def captions_in_sweep(view: View, name: str, values: Sequence[Any]) -> list[Caption]:
    """Captions that are true for all the `values` of an option, or of the lesson's "control"."""
    control, captions = view.control, []
    for side, technique in enumerate(view.techniques):
        choice = _choice_of(view, side)
        if name == "control" and not side:
            made = [control.technique(each) for each in values] if control and control.technique else []
            varied = {option for each in made for option in differences(each, made[0])}
            titles = {title_of(each, varied) for each in made}
            if len(titles) == 1:
                captions.append(Caption(titles.pop(), ""))
            elif view.control_sets_technique:
                captions.append(Caption(view.title, ""))
            else:
                captions.append(_caption(view, technique, None))
        elif not side:
            follows = control and (
                name in control.options_set(technique) or name in options_in_title(technique)
            )
            captions.append(_caption(view, technique, None if follows else choice, left_out={name}))
        else:  # the rival keeps its own value of the option, which is what to compare with
            captions.append(_caption(view, technique, choice, always={name}))
    return captions


def _choice_of(view: View, side: int) -> Any:
    """The control's value for one side. A control that changes the scene is named only on the left."""
    if view.control and view.control.technique:
        return view.control.value_of(view.techniques[side])
    return None if side else view.choice


def _caption(
    view: View,
    technique: Technique,
    choice: Any,
    other: Technique | None = None,
    *,
    left_out: Collection[str] = (),
    always: Collection[str] = (),
) -> Caption:
    """A caption with the options that differ from an `other` of the same class, or else from the usual."""
    control, parts, varied = view.control, [], set[str]()
    usual = view.default_technique if view.rival is None else None
    if control and choice is not None:
        parts.append(f"{control.label}: {in_words(choice)}")
        varied = control.options_set(technique)
        usual = control.technique(choice) if control.technique else usual
    differing = differences(technique, other)
    if other is None and type(usual) is type(technique):
        differing = min(differences(technique, usual), differing, key=len)

    said = {*left_out, *varied, *_named(technique), *options_in_title(technique)}
    values, scene = values_of(technique), view.shown_scene
    parts += [
        f"{name.replace('_', ' ')} {in_words(values[name]):.24}"
        for name, option in options_of(technique).items()
        if name not in said and (name in always or name in differing)
        if left_out or option.applies(technique, scene)  # a sweep may give it an effect later
    ]
    return Caption(title_of(technique, {*left_out, *(varied & _named(technique).keys())}), ", ".join(parts))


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
    """The legends of both sides, each once. All that have no heading share the first line."""
    legends = [legend for side in picture.sides for legend in side.findings.legends]
    legends += [COUNT_LEGEND for side in picture.sides if side.counting]
    plain = {label: color for each in legends if not each.heading for color, label in each.swatches}
    headed = [each for index, each in enumerate(legends) if each.heading and each not in legends[:index]]
    return [Legend("", [(color, label) for label, color in plain.items()])] * bool(plain) + headed
