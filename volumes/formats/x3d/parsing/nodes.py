"""The scene graph: nodes with typed fields. A node that is USEd is the same object in several places."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

from attrs import define, field, frozen

from volumes.errors import InputError
from volumes.formats.x3d.parsing import schema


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
        return schema.default(self.kind, name, self.source.version)

    def __contains__(self, name: str) -> bool:
        return self.kind in schema.KINDS and name in schema.KINDS[self.kind].fields

    def get(self, name: str, otherwise: Any = None) -> Any:
        return self[name] if name in self else otherwise  # noqa: SIM401

    def family(self) -> set["Node"]:
        """This node and all below it."""
        found, waiting = {self}, [self]
        while waiting:
            for value in waiting.pop().values.values():
                for child in value if isinstance(value, list) else [value]:
                    if isinstance(child, Node) and child not in found:
                        found.add(child)
                        waiting.append(child)
        return found


Port: TypeAlias = tuple[Node, str]  # one end of a route


@contextmanager
def blaming(node: Node) -> Iterator[None]:
    """Puts the line and kind of `node` at the start of any InputError that is raised in the block."""
    try:
        yield
    except InputError as error:
        cause = str(error).removeprefix(f"{node.kind} ")
        raise InputError(f"{node.source.line(node.line)}: {node.kind} {cause}") from error
