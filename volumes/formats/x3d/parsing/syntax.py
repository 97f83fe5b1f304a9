"""What a file says, in either encoding, before any name in it is looked up."""

from typing import TypeAlias

from attrs import field, frozen


@frozen
class Use:
    name: str
    line: int


@frozen
class Is:
    """Stands for a field of the enclosing prototype."""

    name: str


@frozen
class Route:
    """From one (node name, field) to another."""

    start: tuple[str, str]
    end: tuple[str, str]


@frozen(eq=False)
class Element:
    """A node as written. Under the field name "" are statements that name no field."""

    kind: str
    name: str
    fields: list[tuple[str, "Value"]]
    line: int
    # True if it has no DEF, USE or IS inside, so that all instances of a prototype can share it.
    constant: bool = field(init=False)

    @constant.default
    def _has_no_names(self) -> bool:
        return not self.name and all(_is_constant(value) for _, value in self.fields)


@frozen(eq=False)
class Proto:
    """A prototype. In `interface`, events have no value."""

    name: str
    interface: dict[str, "Value | None"]
    body: list["Statement"]


@frozen(eq=False)
class ExternProto:
    name: str
    url: str


Statement: TypeAlias = Element | Use | Route | Proto | ExternProto
Value: TypeAlias = str | list[Statement] | Is  # text stays text until a field gives it a type


@frozen
class Syntax:
    version: float
    units: dict[str, str]  # the factor to metres or radians, under "length" or "angle"
    statements: list[Statement]


def _is_constant(value: Value) -> bool:
    if isinstance(value, list):
        return all(isinstance(item, Element) and item.constant for item in value)
    return isinstance(value, str)
