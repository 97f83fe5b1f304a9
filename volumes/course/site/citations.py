"""What a lesson cites: papers from reading.md in this folder, of which the manual has a copy, and code."""

import inspect
import pkgutil
import re
import textwrap
from functools import cache
from importlib import resources

from attrs import frozen
from markdown_it import MarkdownIt
from markupsafe import Markup, escape
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import GLShaderLexer, PythonLexer

from volumes.errors import InputError

_FORMATTER = HtmlFormatter(style="github-dark", cssclass="code")
_MARKDOWN = MarkdownIt("commonmark", {"html": False})


@cache
def _source() -> str:
    """reading.md, with one line for each entry. Sentences that link to the manual are left out."""
    text = resources.files(__package__).joinpath("reading.md").read_text(encoding="utf-8")
    text = re.sub(r"(?<=\S)\n *(?=[^\s#-])", " ", text)
    text = re.sub(r"\[[^\]]*\]\([^):]*\)", "\0", text)
    return re.sub(r"(?<=\.) [^.\0\n]*\0[^.\n]*\.", "", text)


def whole_list() -> Markup:
    return Markup(_MARKDOWN.render(_source()))


def entry(key: str) -> Markup:
    """The entry for a first author's surname and a year, as "Crow 1977". Any other key is shown as it is."""
    surname, _, year = key.rpartition(" ")
    first_author = re.compile(rf"- \*\*((?! and )[^,*])*\b{re.escape(surname)}(,| and |\*)")
    for line in _source().splitlines():
        words = re.sub(r"\]\([^)]*\)", "", line)  # an address may hold any digits
        if surname and year.isdecimal() and first_author.match(line) and year in words:
            return Markup(_MARKDOWN.renderInline(line.removeprefix("- ")))
    return escape(key)


@frozen
class Listing:
    name: str
    path: str
    html: Markup


def listing(reference: str) -> Listing:
    module, _, name = reference.rpartition(":")
    in_glsl = module.endswith(".glsl")
    try:
        source = (
            _glsl_function(module, name) if in_glsl else inspect.getsource(pkgutil.resolve_name(reference))
        )
    except (ImportError, AttributeError, ValueError, TypeError, OSError) as error:
        raise InputError(f"cannot show the code {reference!r:.80}: {error}") from error
    lexer = GLShaderLexer() if in_glsl else PythonLexer()
    package, _, file = module.partition("/")
    path = package.replace(".", "/") + (f"/{file}" if in_glsl else ".py")
    return Listing(name, path, Markup(highlight(textwrap.dedent(source), lexer, _FORMATTER)))


def _glsl_function(file: str, name: str) -> str:
    """A function's text, with the comment above it. It ends at the first brace in the first column."""
    package, _, file_name = file.partition("/")
    text = resources.files(package).joinpath(file_name).read_text(encoding="utf-8")
    if function := re.search(rf"^(//.*\n)*\w+ {re.escape(name)}\(.*\{{\n(.*\n)*?\}}", text, re.MULTILINE):
        return function[0]
    raise ValueError("the file has no such function")


def code_style() -> str:
    return str(_FORMATTER.get_style_defs(".code"))
