"""From syntax to nodes: DEF and USE, prototypes and the ends of routes.

A prototype is expanded like a macro. Its instance becomes the first node of its body, and a route to one
of its fields becomes routes to the fields that are joined to it by IS.
"""

from collections import ChainMap, defaultdict
from contextlib import nullcontext
from pathlib import Path
from typing import NamedTuple, TypeAlias

from attrs import define, field

from volumes import limits
from volumes.errors import InputError
from volumes.formats.files import naming, read_bytes, read_lines
from volumes.formats.x3d.parsing.classic import parse_classic
from volumes.formats.x3d.parsing.nodes import FieldSetter, Node, Omissions, Port, Source, field_name
from volumes.formats.x3d.parsing.schema import KINDS
from volumes.formats.x3d.parsing.syntax import Element, ExternProto, Is, Proto, Route, Statement, Use, Value
from volumes.formats.x3d.parsing.values import parse_value
from volumes.formats.x3d.parsing.xml import parse_xml

_Argument: TypeAlias = str | list[Node] | None
_Joins: TypeAlias = dict[str, list[Port]]  # from a prototype's field to the fields joined to it by IS


class LinkedFile(NamedTuple):
    source: Source
    roots: list[Node]
    routes: list[tuple[Port, Port]]


class _Linked(NamedTuple):
    node: Node
    joins: _Joins | None = None

    def ports(self, name: str) -> list[Port]:
        if self.joins is None:
            return [(self.node, field_name(self.node, name))]
        return self.joins.get(name) or self.joins.get(name.removeprefix("set_").removesuffix("_changed"), [])


@define
class _Scope:
    """The names of one file, or of one instance of a prototype."""

    source: Source
    protos: ChainMap[str, "_Declared | ExternProto"] = field(factory=ChainMap)
    arguments: dict[str, _Argument] | None = None
    joins: _Joins = field(factory=lambda: defaultdict(list))
    names: dict[str, _Linked | None] = field(factory=dict)  # None while the node is still being read
    waiting: list[Route] = field(factory=list)  # routes written before the nodes that they join


class _Declared(NamedTuple):
    proto: Proto
    defaults: dict[str, _Argument]
    scope: _Scope


class Linker:
    def __init__(self, omissions: Omissions) -> None:
        self._omissions = omissions
        self._fields = FieldSetter(omissions)
        self._routes: list[tuple[Port, Port]] = []
        self._constants: dict[Element, _Linked] = {}
        self._libraries: dict[Path, _Scope | None] = {}
        self._expanding: list[Proto] = []
        self._expanded = 0

    def read(self, path: Path, depth: int = 0) -> LinkedFile:
        """The nodes of a file that is included `depth` levels down."""
        self._routes = []
        scope, roots = self._file(path, depth)
        return LinkedFile(scope.source, roots, self._routes)

    def _file(self, path: Path, depth: int) -> tuple[_Scope, list[Node]]:
        source, statements = parse_file(path, included=depth > 0)
        scope = _Scope(source)
        roots = self._nodes(statements, scope, depth)
        self._connect(scope.waiting, scope)
        return scope, roots

    def _nodes(self, statements: list[Statement], scope: _Scope, depth: int) -> list[Node]:
        nodes = []
        for item in statements:
            if self._expanding:
                self._count(1)
            match item:
                case Element():
                    nodes.append(self._element(item, scope, depth + 1).node)
                case Use(name, line):
                    made = scope.names.get(name)
                    if made is None:
                        cause = "is inside its own DEF, a cycle" if name in scope.names else "has no DEF"
                        raise InputError(f"{scope.source.line(line)}: USE {name:.60} {cause}")
                    nodes.append(made.node)
                case Route(start, end) if scope.names.get(start[0]) and scope.names.get(end[0]):
                    self._connect([item], scope)
                case Route():
                    scope.waiting.append(item)
                case Proto():
                    defaults = {n: self._argument(v, scope, depth + 1) for n, v in item.interface.items()}
                    scope.protos[item.name] = _Declared(item, defaults, scope)
                case ExternProto():
                    scope.protos[item.name] = item
        return nodes

    def _argument(self, value: Value | None, scope: _Scope, depth: int) -> _Argument:
        limits.check(depth, limits.NESTING, "levels of nesting")
        if isinstance(value, list):
            return self._nodes(value, scope, depth)
        if not isinstance(value, Is):
            return value
        argument = (scope.arguments or {}).get(value.name)
        self._count(len(argument) if isinstance(argument, list) else 0)
        return argument

    def _element(self, element: Element, scope: _Scope, depth: int) -> _Linked:
        limits.check(depth, limits.NESTING, "levels of nesting")
        if element in self._constants:
            return self._constants[element]
        if element.name:
            scope.names[element.name] = None
        fields = []
        for name, value in element.fields:
            if isinstance(value, Is) and value.name not in (scope.arguments or {}):
                where = scope.source.line(element.line)
                raise InputError(f"{where}: IS {value.name:.60} names no field of an enclosing PROTO")
            fields.append((name, self._argument(value, scope, depth)))

        declared = scope.protos.get(element.kind)
        if isinstance(declared, ExternProto):
            declared = None if element.kind in KINDS else self._external(declared, scope.source, depth)
        if declared:
            made = self._instance(declared, element, fields, depth)
        else:
            made = _Linked(self._builtin(element, fields, scope))

        for name, value in element.fields:
            if isinstance(value, Is):
                self._count(len(made.ports(name)))
                scope.joins[value.name] += made.ports(name)
        if element.name and scope.names[element.name] is None:  # a later DEF inside it keeps the name
            scope.names[element.name] = made
        if element.constant and self._expanding:
            self._constants[element] = made
        return made

    def _builtin(self, element: Element, fields: list[tuple[str, _Argument]], scope: _Scope) -> Node:
        kind = element.kind
        if kind not in KINDS and kind != "WorldInfo" and not kind.startswith("Metadata"):
            self._omissions.skip(kind)
            if kind in scope.protos and any(name == "children" for name, _ in fields):
                kind = "Transform"  # its EXTERNPROTO is missing, but its children can still be shown
                fields = [(name, value) for name, value in fields if name in KINDS[kind].fields]
        node = Node(kind, element.name, scope.source, element.line)
        for name, value in fields:
            if value is not None:
                self._fields.set(node, name, value)
        return node

    def _instance(
        self, declared: _Declared, element: Element, fields: list[tuple[str, _Argument]], depth: int
    ) -> _Linked:
        proto, defaults, home = declared
        if proto in self._expanding:
            raise InputError(f"{home.source.line(element.line)}: PROTO {proto.name:.60} uses itself, a cycle")
        arguments = defaults | {name: value for name, value in fields if value is not None}
        for name in arguments.keys() - defaults.keys() - {"", "metadata"}:
            self._omissions.skip(f"{proto.name}.{name}")
        inside = _Scope(home.source, home.protos.new_child(), arguments)
        self._expanding.append(proto)
        body = self._nodes(proto.body, inside, depth)
        self._connect(inside.waiting, inside)
        self._expanding.pop()
        return _Linked(body[0] if body else Node("Group", "", home.source, element.line), inside.joins)

    def _external(self, external: ExternProto, source: Source, depth: int) -> _Declared | None:
        urls = parse_value("strings", external.url)
        file = self._omissions.find(urls, source.path)
        if file is None:
            return None
        path = file.resolve()
        if path not in self._libraries:
            self._libraries[path] = None
            self._libraries[path] = self._file(path, depth + 1)[0]
        library = self._libraries[path]
        if library is None:
            raise InputError(f"EXTERNPROTO {external.name:.60} leads back to {path.name}, a cycle")
        # With no name after a '#', the file's first prototype is meant.
        wanted = next((url.partition("#")[2] for url in urls if "#" in url), "")
        offered = (d for name, d in library.protos.items() if wanted in ("", name))
        return next((declared for declared in offered if isinstance(declared, _Declared)), None)

    def _connect(self, routes: list[Route], scope: _Scope) -> None:
        for route in routes:
            start, end = scope.names.get(route.start[0]), scope.names.get(route.end[0])
            if start is None or end is None:
                self._omissions.skip(f"ROUTE with {route.end[0] if start else route.start[0]}")
                continue
            starts, ends = start.ports(route.start[1]), end.ports(route.end[1])
            self._count(len(starts) * len(ends) - 1 if starts and ends else 0)
            self._routes += [(a, b) for a in starts for b in ends]

    def _count(self, amount: int) -> None:
        self._expanded += amount
        limits.check(self._expanded, limits.PROTO_PARTS, "nodes and links made by PROTOs")


def parse_file(path: Path, *, included: bool) -> tuple[Source, list[Statement]]:
    data = read_bytes(path)
    with naming(path.name) if included else nullcontext():
        text = "\n".join(read_lines(data))
        syntax = parse_xml(text) if text.lstrip().startswith("<") else parse_classic(text)
        angle, length = (_factor(name, syntax.units.get(name, "1")) for name in ("angle", "length"))
    return Source(path, syntax.version, angle, length, included), syntax.statements


def _factor(category: str, text: str) -> float:
    try:
        if (factor := float(parse_value("float", text))) > 0:
            return factor
    except InputError:
        pass
    raise InputError(f"the unit of {category} must be a number above 0, not {text.strip()!r:.30}")
