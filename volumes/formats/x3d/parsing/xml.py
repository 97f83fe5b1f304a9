"""The XML encoding (.x3d)."""

import re
from collections.abc import Iterator
from typing import Any

from lxml import etree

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

_NOT_STATEMENTS = {"IS", "field", "fieldValue", "IMPORT", "EXPORT"}


def parse_xml(text: str) -> Syntax:
    root = _tree(text)
    scene = next(_children(root, "Scene"), None)
    if _tag(root) != "X3D" or scene is None:
        raise InputError(f"line {root.sourceline}: expected <X3D> with a <Scene> in it")
    version = re.match(r"\d\.\d", root.get("version", ""))
    units = {
        _required(unit, "category"): _required(unit, "conversionFactor")
        for head in _children(root, "head")
        for unit in _children(head, "unit")
    }
    return Syntax(float(version[0]) if version else 4.0, units, _statements(scene))


def _tree(text: str) -> Any:
    # Large meshes need `huge_tree`, which lifts libxml2's own limits. So entities are refused outright,
    # and the encoding is fixed to UTF-8 so that another encoding cannot hide one from this search.
    if (entity := text.find("<!ENTITY")) >= 0 and "<!DOCTYPE" in text:
        line = text.count("\n", 0, entity) + 1
        raise InputError(f"line {line}: XML entity declarations are not allowed")
    limits.check(text.count("<") - text.count("</"), limits.NODES, "nodes")
    parser = etree.XMLParser(
        encoding="utf-8", resolve_entities=False, load_dtd=False, no_network=True, huge_tree=True
    )
    # Blank lines may not come before the declaration. Moved behind it, they keep the line numbers true.
    text = re.sub(r"\A(\s+)(<\?xml[^>]*>)", r"\2\1", text)
    try:
        root = etree.fromstring(text.encode(errors="replace"), parser)
    except etree.XMLSyntaxError as error:
        cause = re.sub(r", line \d+, column \d+", "", error.msg).strip()
        if cause.startswith("Excessive depth"):
            cause = f"the nesting is past the limit of {limits.NESTING} levels"
        raise InputError(f"line {error.lineno}: {cause:.200}") from error
    depth = -2  # X3D and Scene are not nodes
    for event, _ in etree.iterwalk(root, events=("start", "end")):
        depth += 1 if event == "start" else -1
        limits.check(depth, limits.NESTING, "levels of nesting")
    return root


def _tag(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def _children(element: Any, name: str = "*") -> Iterator[Any]:
    yield from element.iterchildren("{*}" + name)


def _required(element: Any, attribute: str) -> str:
    if attribute not in element.attrib:
        raise InputError(f"line {element.sourceline}: <{_tag(element)}> has no {attribute}")
    return str(element.get(attribute))


def _statements(parent: Any) -> list[Statement]:
    return [_statement(child) for child in _children(parent) if _tag(child) not in _NOT_STATEMENTS]


def _statement(element: Any) -> Statement:
    match _tag(element):
        case "ROUTE":
            ends = [_required(element, name) for name in ("fromNode", "fromField", "toNode", "toField")]
            return Route((ends[0], ends[1]), (ends[2], ends[3]))
        case "ExternProtoDeclare":
            return ExternProto(_required(element, "name"), element.get("url", ""))
        case "ProtoDeclare":
            interface = {
                _required(field, "name"): _value(field)
                for part in _children(element, "ProtoInterface")
                for field in _children(part, "field")
            }
            body = [item for part in _children(element, "ProtoBody") for item in _statements(part)]
            return Proto(_required(element, "name"), interface, body)
    if element.get("USE"):
        return Use(element.get("USE"), element.sourceline)
    return _element(element)


def _value(field: Any) -> Value | None:
    return _statements(field) or field.get("value")


def _element(element: Any) -> Element:
    kind = _tag(element)
    attributes = {name: text for name, text in element.items() if not name.startswith("{")}
    name = attributes.pop("DEF", "")
    attributes.pop("containerField", None)
    if kind == "ProtoInstance":
        kind, attributes = _required(element, "name"), {}
    fields: list[tuple[str, Value]] = list(attributes.items())
    for child in _children(element):
        tag = _tag(child)
        if tag == "IS":
            for link in _children(child, "connect"):
                fields.append((_required(link, "nodeField"), Is(_required(link, "protoField"))))
        elif tag in ("field", "fieldValue"):
            fields.append((_required(child, "name"), _value(child) or []))
        elif tag not in _NOT_STATEMENTS:
            fields.append((child.get("containerField", ""), [_statement(child)]))
    return Element(kind, name, fields, element.sourceline)
