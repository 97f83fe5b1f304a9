"""The public names have types that say something. `make lint` checks programs against them."""

import inspect
from typing import Annotated, Any, get_args, get_origin

import attrs
import pytest

import volumes as sv
from volumes.comparing.plots import AXES, Axis
from volumes.frame.optimisations import OPTIMISATIONS, Optimisation
from volumes.render.overlays import OVERLAYS, OverlayName
from volumes.techniques.registry import TECHNIQUES, TechniqueName

PUBLIC = [getattr(module, name) for module in (sv, sv.flat) for name in module.__all__]
CLASSES = [each for each in PUBLIC if inspect.isclass(each)]


def functions():
    yield from filter(inspect.isfunction, PUBLIC)
    for kind in CLASSES:
        for name, member in inspect.getmembers(kind):
            if name == "__init__" or not name.startswith("_"):
                parts = (member.fget, member.fset) if isinstance(member, property) else (member,)
                yield from (part for part in parts if inspect.isfunction(part) or inspect.ismethod(part))


def test_no_argument_or_result_is_any():
    loose = [
        f"{function.__qualname__} {name}"
        for function in functions()
        for name, hint in function.__annotations__.items()
        if hint in (Any, object)
    ]
    assert loose == ["LightViews.term uniforms"]  # of the caller's own GLSL


def test_a_field_with_a_converter_says_what_may_be_assigned():
    changing = [kind for kind in CLASSES if attrs.has(kind) and kind not in (sv.Texture, sv.CubeMap)]
    plain = [
        f"{kind.__name__}.{field.name}"
        for kind in changing
        for field in attrs.fields(kind)
        if field.converter and get_origin(field.type) is not Annotated
    ]
    assert plain == []


@pytest.mark.parametrize(
    ("words", "table"),
    [(TechniqueName, TECHNIQUES), (OverlayName, OVERLAYS), (Optimisation, OPTIMISATIONS), (Axis, AXES)],
)
def test_a_type_lists_the_names_in_its_table(words, table):
    assert set(get_args(words)) == set(table)
