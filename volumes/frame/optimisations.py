"""Work that a frame avoids. None changes the picture, and each can be switched off by name."""

from collections.abc import Iterable
from typing import Literal, TypeAlias

from volumes.arguments import list_of
from volumes.errors import InputError

Optimisation: TypeAlias = Literal[
    "tuned", "reuse", "instancing", "single-pass", "constants", "scissor", "depth-first", "backfaces",
    "chunks", "outside", "fans", "cull", "clamp", "components", "handover", "reach",
]  # fmt: skip
Disabled: TypeAlias = Optimisation | Iterable[Optimisation]

OPTIMISATIONS: dict[Optimisation, str] = {
    "tuned": "volumes are built by machine code, in place of NumPy",
    "reuse": "volumes and maps are kept while neither light nor caster moves",
    "instancing": "many objects are drawn by one call, from shared vertex storage",
    "single-pass": "the first light is shaded in the same pass as the ambient light",
    "constants": "usual values and flat shading are compiled into the shader, which reads fewer uniforms",
    "scissor": "each light is counted and shaded only in the rectangle of the screen that it can change",
    "depth-first": "among many lamps, depth is drawn first, and shows where each lamp can be seen",
    "backfaces": "the far side of a solid is not drawn, even if it is one part of a large mesh",
    "chunks": "parts of a large mesh that are off screen are not drawn, and the rest go from near to far",
    "outside": "a closed caster needs only its light-facing faces while camera and light are outside it",
    "fans": "the near cap of an opaque caster is a triangle fan",
    "cull": "whatever is off screen, or outside a light's radius or cone, is skipped",
    "clamp": "volumes stop once they have passed everything that could receive them",
    "components": "each connected component's volume is left out or cut short where no lit pixel lies beyond",
    "handover": "where leaves need per-triangle volumes anyway, a heavy scene casts by those alone",
    "reach": "only receivers that a finite volume can reach are shaded with the stencil test",
}
ALL = frozenset(OPTIMISATIONS)


def all_but(disabled: Iterable[str]) -> frozenset[str]:
    names = {disabled} if isinstance(disabled, str) else set(list_of(disabled, str, "disable"))
    if unknown := names - ALL:
        raise InputError(f"cannot disable {unknown.pop()!r}: choose from {', '.join(OPTIMISATIONS)}")
    return ALL - names
