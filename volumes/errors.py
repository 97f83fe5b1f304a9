"""What the package raises and warns. Each message is one line that names the cause."""

import re

# Controls, line breaks, codes that reorder the text after them, and what UTF-8 or XML cannot hold.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


class InputError(ValueError):
    """A file or an argument was refused."""


class InputWarning(UserWarning):
    """Part of a file was skipped; the rest was read."""


class GraphicsError(RuntimeError):
    """This machine lacks something that drawing needs. The message says what to install or change."""


def printable(text: object) -> str:
    """`text` on one line, with control characters written as escape sequences."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], str(text))
