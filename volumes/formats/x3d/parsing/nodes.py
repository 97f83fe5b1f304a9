"""The scene graph: nodes with typed fields, and a record of what was left out of it.

A node that is USEd is the same object in several places.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

from attrs import define, field, frozen

from volumes.errors import InputError
from volumes.formats.files import find_asset, listed, skipped_message, warn
from volumes.formats.x3d.parsing.schema import KINDS, SYNONYMS, UNSEEN, default
from volumes.formats.x3d.parsing.values import parse_value


@frozen
class Source:
    """The file that a node was written in."""

    path: Path
    version: float
    radians_per_unit: float
    metres_per_unit: float
    included: bool

    def line(self, number: int) -> str:
        return f"{self.path.name}: line {number}" if self.included else f"line {number}"


@define(eq=False)
class Node:
    """`node["radius"]` is the field's value, or else its default. A node of an unknown kind has no fields."""

    kind: str
    name: str
    source: Source
    line: int
    values: dict[str, Any] = field(factory=dict, repr=False)
    driven: set[str] = field(factory=set)  # the fields that an animation sets

    def __getitem__(self, name: str) -> Any:
        if name in self.values:
            return self.values[name]
        return default(self.kind, name, self.source.version)

    def __contains__(self, name: str) -> bool:
        return self.kind in KINDS and name in KINDS[self.kind].fields

    def get(self, name: str, otherwise: Any = None) -> Any:
        return self[name] if name in self else otherwise  # noqa: SIM401

    def subtree(self) -> set["Node"]:
        """This node and all below it."""
        members, waiting = {self}, [self]
        while waiting:
            for value in waiting.pop().values.values():
                for child in value if isinstance(value, list) else [value]:
                    if isinstance(child, Node) and child not in members:
                        members.add(child)
                        waiting.append(child)
        return members


Port: TypeAlias = tuple[Node, str]  # one end of a route


@contextmanager
def blaming(node: Node) -> Iterator[None]:
    """Puts the line and kind of `node` at the start of any InputError that is raised in the block."""
    try:
        yield
    except InputError as error:
        cause = str(error).removeprefix(f"{node.kind} ")
        raise InputError(f"{node.source.line(node.line)}: {node.kind} {cause}") from error


class Omissions:
    """Gathers what is left out, to warn once for all that is unsupported and once for all missing files."""

    def __init__(self) -> None:
        self._skipped: dict[str, None] = {}
        self._unread: dict[str, None] = {}

    def skip(self, what: str) -> None:
        self._skipped[what] = None

    def unread(self, what: str) -> None:
        self._unread[what] = None

    def find(self, urls: Sequence[str], beside: Path) -> Path | None:
        """The first of `urls` that is a local file."""
        for url in urls:
            if path := find_asset(beside.parent, url) or find_asset(beside.parent, url.partition("#")[0]):
                return path
        if urls:
            self.unread(f"{urls[0]:.120} ({'URLs are never fetched' if '://' in urls[0] else 'not found'})")
        return None

    def summaries(self) -> list[str]:
        skipped = [skipped_message(self._skipped)] if self._skipped else []
        return skipped + ([f"could not read: {listed(self._unread)}"] if self._unread else [])

    def warn(self) -> None:
        for summary in self.summaries():
            warn(summary)


def field_name(node: Node, written: str) -> str:
    """The schema's name for a field, or for the event that sets or sends it."""
    name = written.removeprefix("set_").removesuffix("_changed")
    return name if name in node else SYNONYMS.get(name, name)


class FieldSetter:
    """Sets the fields of nodes, by the schema."""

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
        value_type, _, role = KINDS[node.kind].fields[name].partition(" ")
        try:
            if value_type.startswith("node"):
                self._adopt(node, name, value, role, many=value_type == "nodes")
            else:
                node.values[name] = self._parse(value_type, value, node.source.radians_per_unit)
        except InputError as error:
            raise InputError(f"{node.source.line(node.line)}: {node.kind}.{written} {error}") from error

    def _parse(self, value_type: str, value: str | list[Node], radians_per_unit: float) -> Any:
        if value and isinstance(value, list):
            raise InputError("must hold plain values, not nodes")
        key = (value_type, str(value or ""), radians_per_unit)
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
