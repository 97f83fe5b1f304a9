"""The Classic encoding (.x3dv) and VRML97 (.wrl). The grammar is in classic.lark."""

import re
from functools import cache
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedCharacters, UnexpectedToken, v_args

from volumes import limits
from volumes.errors import InputError
from volumes.formats.x3d.parsing.syntax import (
    Element,
    ExternProto,
    Is,
    Proto,
    Route,
    Statement,
    Syntax,
    Use,
    Value,
)

_HEADER = re.compile(r"\s*#\s*(?:X3D|VRML)\s+V(\d\.\d)", re.IGNORECASE)
# What to ask for when the parser would accept this token. The first that fits is named.
_WANTED = {
    "PORT": "node.field",
    "LABEL": "a name",
    "TO": "TO",
    "LBRACE": "'{'",
    "RSQB": "']'",
    "RBRACE": "'}'",
    "NUMBERS": "a value",
    "DEF": "a node",
    "LSQB": "'['",
}


def parse_classic(text: str) -> Syntax:
    header = _HEADER.match(text)
    if not header:
        raise InputError("line 1: an X3D file starts with '<?xml', '<X3D', '#X3D V' or '#VRML V2.0'")
    if float(header[1]) < 2:
        raise InputError("line 1: VRML 1.0 cannot be read; save it as VRML97 or X3D")
    limits.check(text.count("{"), limits.NODES, "nodes")
    try:
        items: Any = _parser().parse(text)
    except UnexpectedCharacters as error:
        cause = "a string is never closed" if error.char == '"' else f"unexpected {error.char!r}"
        raise InputError(f"line {error.line}: {cause}") from error
    except UnexpectedToken as error:
        accepted = error.accepts or error.expected
        wanted = next((words for token, words in _WANTED.items() if token in accepted), "a name")
        if wanted == "'{'":  # a stray word was taken for the name of a node
            wanted += f" after {str(error.state.value_stack[-1])!r:.30}"
        found = repr(error.token[:30].partition("\n")[0].strip())
        unexpected = "the end of the file" if error.token.type == "$END" else found
        raise InputError(f"line {error.line}: expected {wanted}, but found {unexpected}") from error
    return Syntax(float(header[1]), dict(item for item in items if isinstance(item, tuple)), _only(items))


@cache
def _parser() -> Lark:
    return Lark.open("classic.lark", rel_to=__file__, parser="lalr", transformer=_ToSyntax())


def _only(items: Any) -> list[Statement]:
    return [item for item in items if isinstance(item, Statement)]


@v_args(inline=True)
class _ToSyntax(Transformer[Token, Any]):
    """One method for each rule of the grammar. It runs as the parser goes, so no tree is built."""

    def start(self, *items: Any) -> tuple[Any, ...]:
        return items

    def unit(self, category: str, _name: str, factor: str) -> tuple[str, str]:
        return str(category), str(factor)

    def element(self, name: str | None, kind: Token, *fields: tuple[str, Value | None]) -> Element:
        with_values = [(field, value) for field, value in fields if value is not None]
        return Element(str(kind), str(name or ""), with_values, kind.line or 0)

    def use(self, name: Token) -> Use:
        return Use(str(name), name.line or 0)

    def field(self, name: str, value: Value) -> tuple[str, Value]:
        return str(name), value

    def nested(self, declaration: Any) -> tuple[str, Value]:
        return "", _only([declaration])

    def numbers(self, *runs: str) -> str:
        return " ".join(runs)

    def word(self, token: str) -> str:
        return str(token)

    def null(self) -> Value:
        return []

    def link(self, name: str) -> Is:
        return Is(str(name))

    def single(self, node: Statement) -> Value:
        return [node]

    def many(self, *items: Any) -> Value:
        words = [item for item in items if isinstance(item, Token)]
        if words and _only(items):
            raise InputError(f"line {words[0].line}: a list holds both nodes and plain values")
        return " ".join(words) or _only(items)

    def proto(self, name: str, interface: dict[str, Value | None], *body: Any) -> Proto:
        return Proto(str(name), interface, _only(body))

    def interface(self, *fields: tuple[str, Value | None]) -> dict[str, Value | None]:
        return dict(fields)

    def declared(self, _type: str, name: str, value: Value | None) -> tuple[str, Value | None]:
        return str(name), value

    def externproto(self, name: str, _outline: Any, url: Value) -> ExternProto:
        return ExternProto(str(name), url if isinstance(url, str) else "")

    def route(self, *ports: str) -> Route:
        start, end = (port.rpartition(".") for port in ports)
        return Route((start[0].strip(), start[2].strip()), (end[0].strip(), end[2].strip()))
