"""The current technique's options, as widgets that follow from the types of its fields."""

import math
from numbers import Real
from typing import Any

import attrs
from slimgui import imgui

from volumes.techniques.options import Option, options_of, values_of, with_options
from volumes.techniques.registry import options_in_title
from volumes.techniques.user_files import users_mistake
from volumes.view import navigation
from volumes.view.description import View
from volumes.view.labels import widgets
from volumes.view.wording import in_words, label_of
from volumes.viewer import light_sizes
from volumes.viewer.session import Session

UNCHANGED = object()


def shown_options(view: View) -> dict[str, Option]:
    """The options that have an effect here, and that no other control sets. Choices come first."""
    technique, scene, taken = view.technique, view.shown_scene, _set_elsewhere(view)
    shown = [
        (name, option)
        for name, option in options_of(technique).items()
        if option.choices or option.kind in (bool, int, float)
        if name not in taken and option.applies(technique, scene)
    ]
    # The light's size comes last, where the light's own slider would be.
    return dict(
        sorted(
            shown, key=lambda item: (not item[1].choices, item[0] == light_sizes.OPTION, item[1].kind is bool)
        )
    )


def _set_elsewhere(view: View) -> set[str]:
    technique, options = view.technique, options_of(view.technique)
    names = options_in_title(technique)
    if control := view.control:
        # Buttons that set several options at once do not replace the slider for one of them.
        varied = control.options_set(technique)
        presets = control.choices and len(varied) > 1
        names |= {
            name for name in varied if not presets or options[name].choices or options[name].kind is bool
        }
    if view.has_sized_light and values_of(technique).get(light_sizes.OPTION) is None:
        names.add(light_sizes.OPTION)  # it follows the light, which has a slider of its own
    return names


def edit_options(session: Session) -> None:
    technique: Any = session.view.technique
    changes, cells = {}, widgets.Cells()
    # An option that gives no range is taken for a length in the scene.
    reach = navigation.distance(session.view.scene.camera)
    for name, option in shown_options(session.view).items():
        value = _widget(cells, label_of(name), option, getattr(technique, name, None), reach)
        if value is not UNCHANGED:
            changes[name] = value
            if option.resets:
                changes[option.resets] = attrs.fields_dict(technique.__class__)[option.resets].default
    try:
        session.view.technique = with_options(technique, changes) if changes else technique
    except Exception as error:  # the checks in a user's own class may raise anything
        session.say(users_mistake(error) or error)


def _widget(cells: widgets.Cells, label: str, option: Option, value: Any, reach: float) -> Any:
    if option.choices:
        names = [in_words(choice) for choice in option.choices]
        widgets.labelled(label)
        clicked = widgets.choice_buttons(
            label, names, option.choices.index(value) if value in option.choices else None
        )
        return UNCHANGED if clicked is None else option.choices[clicked]
    if option.kind is bool:
        cells.next(f"{label} ", imgui.get_frame_height())
        return (not value) if imgui.checkbox(label, bool(value))[0] else UNCHANGED

    least, most = option.span or ((reach / 200, 2 * reach) if option.optional else (-reach, reach))
    if option.optional:
        box = imgui.get_frame_height() + 2
        width = cells.next(f"{label} {max(option.none, '0.000', key=len)}", box) - box
        if imgui.checkbox(f"##{label} set", value is not None)[0]:
            return None if value is not None else option.kind(least + (most - least) / 8)
        imgui.same_line(spacing=2)
        if value is None:
            imgui.dummy((width, imgui.get_frame_height()))
            widgets.write_on_last(label, option.none)
            return UNCHANGED
    else:
        width = cells.next(f"{label} 0.000")
    number = float(value) if isinstance(value, Real) else None
    moved = widgets.slider(label, number, option.kind(least), option.kind(most), width)
    if moved is not None and option.kind is int and 0 < 30 * least < most:
        return 2 ** round(math.log2(moved))  # such as sizes and counts of samples
    return UNCHANGED if moved is None else moved
