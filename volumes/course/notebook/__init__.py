"""Jupyter: results as pictures, and a live widget.

This is an IPython extension, which `import volumes` loads. It names the types that it shows, so that they
need not import what draws them, and nothing more is imported until one is shown.
"""

from functools import partial
from typing import Any

PNG, SVG = "image/png", "image/svg+xml"

# A format, a type's full name, and the function in `pictures` that draws it.
_SHOWN = (
    (PNG, "volumes.scene.scene.Scene", "of_scene"),
    (PNG, "volumes.casting.silhouettes.definition.Silhouette", "of_silhouette"),
    (PNG, "volumes.casting.volume.Volume", "of_volume"),
    (PNG, "volumes.comparing.comparison.Comparison", "of_comparison"),
    (SVG, "volumes.flat.shadowscape.Shadowscape", "of_drawing"),
)


def load_ipython_extension(shell: Any) -> None:
    formatters = shell.display_formatter.formatters
    for mime, kind, function in _SHOWN:
        formatters[mime].for_type(kind, partial(_draw, function))
    formatters[SVG].for_type(tuple, partial(_draw_tuple, formatters[SVG].for_type(tuple)))


def _draw(function: str, value: object) -> Any:
    from volumes.course.notebook import pictures

    return getattr(pictures, function)(value)


def _draw_tuple(earlier: Any, value: tuple[Any, ...]) -> Any:
    """A line drawing is a plain pair of shapely's lines. Any other tuple shows as it did before."""
    if len(value) == 2 and all(type(part).__name__ == "MultiLineString" for part in value):
        return _draw("of_drawing", value)
    return earlier(value) if earlier else getattr(value, "_repr_svg_", lambda: None)()
