"""The type of every JSON value that is read. The readers see no value that has not passed `checked`.

A rule is a `_Value`, a set of choices, a list of one rule for any number of items, a tuple with a rule for
each item, or a dict of rules. In a dict, "!" marks a key that must be there, and "*" stands for all keys.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from volumes.errors import InputError

DRACO = "KHR_draco_mesh_compression"
MESHOPT = ("EXT_meshopt_compression", "KHR_meshopt_compression")
COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}


class _Value(NamedTuple):
    wanted: str
    holds: Callable[[Any], bool]
    convert: Callable[[Any], Any]


def _is_whole(value: Any) -> bool:
    return type(value) is float and value.is_integer() and abs(value) < 2**53


# JSON has one kind of number. All are parsed as floats, and only an index or a count becomes an int.
_INDEX = _Value("a whole number", _is_whole, int)
_COUNT = _Value("a whole number, 0 or more", lambda value: _is_whole(value) and value >= 0, int)
_NUMBER = _Value("a finite number", lambda value: type(value) is float and math.isfinite(value), float)
_DISTANCE = _Value("a number, 0 or more", lambda value: type(value) is float and value >= 0, float)
_SWITCH = _Value("true or false", lambda value: value in (True, False), bool)
_TEXT = _Value("text", lambda value: type(value) is str, str)
_NAME = _Value("a name", lambda value: not isinstance(value, list | dict), str)
_LATER = _Value("a list", lambda value: type(value) is list, list)  # its items are checked on first use
_TWO, _THREE, _FOUR = ((_NUMBER,) * length for length in (2, 3, 4))

_ATTRIBUTES = {"*": _INDEX}
_ROWS = {"bufferView!": _INDEX, "byteOffset": _COUNT}
_SLICE = {"buffer!": _INDEX, "byteOffset": _COUNT, "byteLength!": _COUNT, "byteStride": _COUNT}
_MODES = {"ATTRIBUTES", "TRIANGLES", "INDICES"}
_PACKED = _SLICE | {"count!": _COUNT, "byteStride!": _COUNT, "mode!": _MODES, "filter": _TEXT}
_PLACING = {"offset": _TWO, "rotation": _NUMBER, "scale": _TWO, "texCoord": _INDEX}
_TEXTURE = {"index!": _INDEX, "texCoord": _INDEX, "extensions": {"KHR_texture_transform": _PLACING}}
_PRIMITIVE = {
    "attributes!": _ATTRIBUTES, "indices": _INDEX, "material": _INDEX, "mode": _INDEX,
    "targets": [_ATTRIBUTES], "extensions": {DRACO: {"bufferView!": _INDEX, "attributes!": _ATTRIBUTES}},
}  # fmt: skip

# The rule for an item of each of the file's lists.
ITEMS: dict[str, Any] = {
    "accessors": {
        "bufferView": _INDEX, "byteOffset": _COUNT, "componentType!": set(COMPONENTS), "count!": _COUNT,
        "type!": _TEXT, "normalized": _SWITCH,
        "sparse": {
            "count!": _COUNT, "indices!": _ROWS | {"componentType!": set(COMPONENTS) - {5126}},
            "values!": _ROWS,
        },
    },
    "animations": {
        "channels!": [{"sampler!": _INDEX, "target!": {"node": _INDEX, "path!": _TEXT}}],
        "samplers!": [{"input!": _INDEX, "output!": _INDEX, "interpolation": _TEXT}],
    },
    "buffers": {"uri": _TEXT},
    "bufferViews": _SLICE | {"extensions": dict.fromkeys(MESHOPT, _PACKED)},
    "cameras": {
        "type!": {"perspective", "orthographic"},
        "perspective": {"yfov!": _NUMBER, "znear!": _NUMBER},
        "orthographic": {"ymag!": _NUMBER, "znear!": _NUMBER},
    },
    "images": {"uri": _TEXT, "bufferView": _INDEX},
    "lights": {
        "type!": {"directional", "point", "spot"}, "color": _THREE, "intensity": _NUMBER, "range": _DISTANCE,
        "spot": {"innerConeAngle": _NUMBER, "outerConeAngle": _NUMBER},
    },
    "materials": {
        "alphaMode": _TEXT, "alphaCutoff": _NUMBER, "doubleSided": _SWITCH,
        "emissiveFactor": _THREE, "emissiveTexture": _TEXTURE,
        "normalTexture": _TEXTURE | {"scale": _NUMBER}, "occlusionTexture": _TEXTURE | {"strength": _NUMBER},
        "pbrMetallicRoughness": {
            "baseColorFactor": _FOUR, "baseColorTexture": _TEXTURE, "metallicFactor": _NUMBER,
            "roughnessFactor": _NUMBER, "metallicRoughnessTexture": _TEXTURE,
        },
        "extensions": {
            "KHR_materials_emissive_strength": {"emissiveStrength": _NUMBER},
            "KHR_materials_pbrSpecularGlossiness": {
                "diffuseFactor": _FOUR, "diffuseTexture": _TEXTURE, "glossinessFactor": _NUMBER,
                "specularFactor": _THREE, "specularGlossinessTexture": _TEXTURE,
            },
            "KHR_materials_transmission": {"transmissionFactor": _NUMBER, "transmissionTexture": _TEXTURE},
            "KHR_materials_unlit": {},
            "KHR_materials_volume": {
                "thicknessFactor": _NUMBER, "thicknessTexture": _TEXTURE,
                "attenuationDistance": _DISTANCE, "attenuationColor": _THREE,
            },
        },
    },
    "meshes": {"name": _NAME, "primitives!": [_PRIMITIVE], "weights": [_NUMBER]},
    "nodes": {
        "name": _NAME, "children": [_INDEX], "mesh": _INDEX, "skin": _INDEX, "camera": _INDEX,
        "translation": _THREE, "rotation": _FOUR, "scale": _THREE, "matrix": (_NUMBER,) * 16,
        "weights": [_NUMBER],
        "extensions": {
            "EXT_mesh_gpu_instancing": {"attributes": _ATTRIBUTES},
            "KHR_lights_punctual": {"light": _INDEX},
            "KHR_node_visibility": {"visible": _SWITCH},
        },
    },
    "samplers": {"wrapS": _INDEX, "wrapT": _INDEX, "magFilter": _INDEX},
    "scenes": {"nodes": [_INDEX]},
    "skins": {"joints!": [_INDEX], "inverseBindMatrices": _INDEX},
    "textures": {"source": _INDEX, "sampler": _INDEX, "extensions": {"EXT_texture_webp": {"source": _INDEX}}},
}  # fmt: skip
VERSION = {"asset": {"version": _NAME}}
ROOT = dict.fromkeys(ITEMS.keys() - {"lights"}, _LATER) | {
    "scene": _INDEX,
    "extensionsRequired": [_TEXT],
    "extensionsUsed": [_NAME],
    "extensions": {"KHR_lights_punctual": {"lights": _LATER}},
}
CLIP_NAMES = [{"name": _NAME}]


def checked(value: Any, rule: Any, place: str = "") -> Any:
    """A copy of `value` with only the keys that `rule` names. `place` says where it is in the file."""
    if isinstance(rule, _Value):
        if rule.holds(value):
            return rule.convert(value)
        wanted = rule.wanted
    elif isinstance(rule, dict):
        if isinstance(value, dict):
            return _checked_keys(value, rule, place)
        wanted = "an object"
    elif isinstance(rule, set):
        for choice in rule:
            if choice == value:
                return choice
        wanted = "one of " + ", ".join(sorted(map(str, rule)))
    else:
        if isinstance(value, list) and (isinstance(rule, list) or len(rule) == len(value)):
            return [checked(item, rule[n % len(rule)], f"{place}[{n}]") for n, item in enumerate(value)]
        wanted = "a list" if isinstance(rule, list) else f"a list of {len(rule)} numbers"
    raise invalid(f"{place or 'its JSON'} must be {wanted}, not {value!r:.40}")


def _checked_keys(value: dict[str, Any], rules: dict[str, Any], place: str) -> dict[str, Any]:
    if "*" in rules:
        return {key: checked(item, rules["*"], f"{place}.{key:.40}") for key, item in value.items()}
    kept = {}
    for marked, rule in rules.items():
        key = marked.removesuffix("!")
        if value.get(key) is not None:  # some programs write null for what they leave out
            kept[key] = checked(value[key], rule, f"{place}.{key}" if place else key)
        elif key != marked:
            raise invalid(f"{key!r} is missing from {place}")
    return kept


def invalid(cause: str) -> InputError:
    return InputError(f"it is not valid glTF: {cause}")
