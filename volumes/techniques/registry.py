"""Techniques by name: the one list that the command line, `compare` and the viewer share."""

from collections.abc import Mapping
from typing import Any, Literal, TypeAlias

from attrs import field, frozen

from volumes.errors import InputError
from volumes.techniques.base import NoShadows, Technique, Workings
from volumes.techniques.blob.technique import Blob
from volumes.techniques.geometry_shader import GeometryShaderStencil
from volumes.techniques.moments import MomentShadowMap
from volumes.techniques.penumbra_wedges import PenumbraWedges
from volumes.techniques.per_triangle import PerTriangleVolumes
from volumes.techniques.planar import PlanarShadows
from volumes.techniques.raytraced.technique import RayTraced
from volumes.techniques.shadow_map.technique import ShadowMap
from volumes.techniques.soft.technique import SoftVolumes
from volumes.techniques.stencil.optimized import Stencil
from volumes.techniques.stencil.reference import ReferenceStencil

# For type checkers: the name of each entry below.
TechniqueName: TypeAlias = Literal[
    "stencil", "zpass", "zfail", "spike", "map", "blob", "raytraced", "reference", "soft", "per-triangle",
    "wedges", "planar", "moments", "variance", "geometry-shader", "none",
]  # fmt: skip
Choice: TypeAlias = Technique | TechniqueName


@frozen
class Entry:
    """A technique with some `options` set. One with no `button` is only a short name for those options."""

    name: str
    kind: type[Technique] = field(eq=False)
    title: str
    button: str = ""
    key: str = ""
    options: Mapping[str, Any] = field(factory=dict, eq=False)

    def make(self) -> Technique:
        return self.kind(**self.options)


_ENTRIES = (
    Entry("stencil", Stencil, "Stencil volumes", "Stencil", "1"),
    Entry("zpass", Stencil, "Stencil volumes, z-pass", options={"method": "zpass"}),
    Entry("zfail", Stencil, "Stencil volumes, z-fail", options={"method": "zfail"}),
    Entry("spike", Stencil, "Spike volumes", "Spike", "2", {"spike": True}),
    Entry("map", ShadowMap, "Shadow map", "Map", "3"),
    Entry("blob", Blob, "Blobs", "Blob", "4"),
    Entry("raytraced", RayTraced, "Ray traced", "Rays", "5"),
    Entry("reference", ReferenceStencil, "Reference stencil", "Reference", "6", {"build": None}),
    Entry("soft", SoftVolumes, "Soft shadow volumes", "Soft", "7"),
    Entry("per-triangle", PerTriangleVolumes, "Per-triangle volumes", "Triangles", "8"),
    Entry("wedges", PenumbraWedges, "Penumbra wedges", "Wedges"),
    Entry("planar", PlanarShadows, "Planar shadows", "Planar"),
    Entry("moments", MomentShadowMap, "Moment shadow map", "Moments"),
    Entry("variance", MomentShadowMap, "Variance shadow map", "Variance", options={"moments": 2}),
    Entry("geometry-shader", GeometryShaderStencil, "Geometry shader volumes", "Shader"),
    Entry("none", NoShadows, "No shadows", "None", "0"),
)
TECHNIQUES = {entry.name: entry for entry in _ENTRIES}
WITH_BUTTONS = [entry for entry in _ENTRIES if entry.button]
STENCIL, MAP, RAYTRACED = (TECHNIQUES[name] for name in ("stencil", "map", "raytraced"))


def is_users(technique: Technique) -> bool:
    return not type(technique).__module__.startswith("volumes.")


def first_that_shows(workings: Workings) -> Entry:
    return next(entry for entry in _ENTRIES if workings & entry.kind.can_show)


def entry_of(technique: Technique) -> Entry:
    """The entry whose button selects this technique. Any other technique gets a new one."""
    for entry in () if is_users(technique) else reversed(WITH_BUTTONS):
        alike = isinstance(technique, entry.kind)
        if alike and all(getattr(technique, name) == value for name, value in entry.options.items()):
            return entry
    name = type(technique).__name__
    return Entry(name, type(technique), name, name)


def options_in_title(technique: Technique) -> set[str]:
    """Those that tell its entry from others of its kind, as `moments` does for a variance map."""
    own = entry_of(technique)
    alike = [entry for entry in WITH_BUTTONS if entry.kind is own.kind] if own in WITH_BUTTONS else []
    return {name for entry in alike for name in entry.options}


def technique_from(choice: Technique | str) -> Technique:
    """From a technique, or from a name in the registry."""
    if isinstance(choice, Technique):
        return choice
    if isinstance(choice, type):
        raise InputError(f"technique must be an instance, not a class: write {choice.__name__}()")
    if not isinstance(choice, str):
        raise InputError(f'technique must be one such as Stencil() or "map", not {choice!r:.40}')
    if choice not in TECHNIQUES:
        raise InputError(f"there is no technique {choice!r:.40}: choose from {', '.join(TECHNIQUES)}")
    return TECHNIQUES[choice].make()
