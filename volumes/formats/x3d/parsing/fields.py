"""Setting a node's fields, by the schema."""

from typing import Any

from volumes.errors import InputError
from volumes.formats.x3d.parsing.nodes import Node, Omissions
from volumes.formats.x3d.parsing.schema import KINDS, SYNONYMS, UNSEEN
from volumes.formats.x3d.parsing.values import parse_value


def field_name(node: Node, written: str) -> str:
    """The schema's name for a field, or for the event that sets or sends it."""
    name = written.removeprefix("set_").removesuffix("_changed")
    return name if name in node else SYNONYMS.get(name, name)


class FieldSetter:
    def __init__(self, omissions: Omissions) -> None:
        self._omissions = omissions
        # The instances of a prototype repeat its text, which may be a large mesh.
        self._parsed: dict[tuple[str, str, float], Any] = {}

    def set(self, node: Node, written: str, value: str | list[Node]) -> None:
        """Give `node` a field. A child with no field name goes into the field named by its role."""
        if node.kind not in KINDS:
            return
        if not written and isinstance(value, list):
            for child in value:
                if child.kind in KINDS or _role(child) in node:
                    self.set(node, _role(child), [child])
            return
        name = field_name(node, written)
        if name not in node:
            if name not in UNSEEN:
                self._omissions.skip(f"{node.kind}.{written}")
            return
        holds, _, role = KINDS[node.kind].fields[name].partition(" ")
        try:
            if holds.startswith("node"):
                self._adopt(node, name, value, role, many=holds == "nodes")
            else:
                node.values[name] = self._parse(holds, value, node.source.radians_per_unit)
        except InputError as error:
            raise InputError(f"{node.source.line(node.line)}: {node.kind}.{written} {error}") from error

    def _parse(self, holds: str, value: str | list[Node], radians_per_unit: float) -> Any:
        if value and isinstance(value, list):
            raise InputError("must hold plain values, not nodes")
        key = (holds, str(value or ""), radians_per_unit)
        if key not in self._parsed:
            self._parsed[key] = parse_value(*key)
        return self._parsed[key]

    def _adopt(self, node: Node, name: str, value: str | list[Node], role: str, *, many: bool) -> None:
        if isinstance(value, str):
            if value not in ("", "NULL"):
                raise InputError(f"must hold a node, not {value!r:.30}")
            return
        for child in value:
            known = child.kind in KINDS
            if known and _role(child) != role:
                self._omissions.skip(f"{child.kind} in {node.kind}.{name}")
            elif many:  # an unknown node keeps its place, since Switch and MultiTexture count places
                node.values.setdefault(name, []).append(child)
            elif known:
                node.values[name] = child


def _role(node: Node) -> str:
    if node.kind in KINDS:
        return KINDS[node.kind].role
    if node.kind.startswith("Metadata"):
        return "metadata"
    return "texture" if "Texture" in node.kind else "children"
