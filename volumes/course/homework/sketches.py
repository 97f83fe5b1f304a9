"""Pictures of a mesh or a volume with numbered vertices: the student's answer beside the expected one."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from PIL.Image import Image

from volumes.arrays import Floats
from volumes.course.homework import drawing
from volumes.course.homework.drawing import (
    FAINT,
    FAR_CAP,
    INK,
    LIT,
    PAPER,
    SIDE,
    UNLIT,
    WRONG,
    Color,
    Diagram,
)
from volumes.course.homework.examples import Corners, Example, edges_of, rows
from volumes.geometry.transforms import unit_rows

# Rows: right, down, and towards the viewer, who looks down at 30 degrees.
_VIEW = np.array([(0.97, 0, -0.243), (0.121, -0.866, 0.485), (0.21, 0.5, 0.84)])
_COLORS = {"lit": LIT, "unlit": UNLIT, "near cap": LIT, "side": SIDE, "far cap": FAR_CAP}
_MOST_NUMBERS = 16  # with more vertices, only those of the mistake are numbered


@dataclass
class Sketch:
    """`parts` are triangles by their meaning, and `arrows` are edges. `away` replaces the light's rays."""

    parts: dict[str, Any]
    arrows: Any = ()
    away: Floats | None = None
    length: float = 1.2  # of the rays as drawn, in widths of the mesh


def lit_and_unlit(example: Example, lit: Any = None) -> dict[str, Any]:
    lit = example.lit if lit is None else lit
    return {"lit": example.faces[lit], "unlit": example.faces[~lit]}


def comparison(
    example: Example, yours: Sketch, expected: Sketch, marked: Iterable[Corners]
) -> Callable[[], Image]:
    """Draws when called. The `marked` edges and triangles are red in the student's half."""
    return partial(_draw, example, yours, expected, rows(marked))


def _draw(example: Example, yours: Sketch, expected: Sketch, marked: list[Corners]) -> Image:
    used = _used(yours) | _used(expected) | {vertex for corners in marked for vertex in corners}
    centre, reach = example.vertices.mean(axis=0), np.ptp(example.vertices, axis=0).max()
    source = example.light[:3] if example.light[3] else centre + unit_rows(example.light[:3]) * 1.3 * reach
    points = []
    for sketch in yours, expected:
        away = example.away if sketch.away is None else sketch.away
        far = example.vertices + unit_rows(away) * sketch.length * reach
        points.append(np.vstack([example.vertices, far, centre, source]) @ _VIEW.T)
    shown = np.array(points)[:, [*used, -1], :2].reshape(-1, 2)
    size = np.array([drawing.WIDTH // 2, drawing.HEIGHT + 30])
    scale = ((size - 100) / np.ptp(shown, axis=0)).min()
    middle = (shown.min(axis=0) + shown.max(axis=0)) / 2
    numbered = used if len(used) <= _MOST_NUMBERS else {vertex for corners in marked for vertex in corners}

    panels = Diagram("Yours"), Diagram("Expected")
    for panel, sketch, seen, red in zip(panels, (yours, expected), points, (marked, []), strict=True):
        pixels = (seen[:, :2] - middle) * scale + size / 2
        _faces(panel, sketch, pixels, seen[:, 2])
        _arrows(panel, sketch, pixels, red)
        if not example.light[3]:
            panel.arrow(pixels[-1], 0.7 * pixels[-1] + 0.3 * pixels[-2], FAINT, 2, head_at=1)
        panel.dot(pixels[-1], 9, LIT)
        panel.text(pixels[-1] + (15, 0), "lamp" if example.light[3] else "sun", anchor="lm")
        for vertex in numbered:
            panel.dot(pixels[vertex], 10, PAPER)
            panel.text(pixels[vertex], str(vertex), size=13)
    key: dict[str, Color] = {name: _COLORS[name] for name in expected.parts} | {"the mistake": WRONG}
    if max(used) >= example.n:
        key[f"vertices from {example.n} up are at infinity"] = PAPER
    return drawing.side_by_side(panels, key)


def _faces(panel: Diagram, sketch: Sketch, pixels: Floats, nearness: Floats) -> None:
    faces = [(list(face), _COLORS[name]) for name, part in sketch.parts.items() for face in rows(part)]
    for face, color in sorted(faces, key=lambda pair: nearness[pair[0]].mean()):
        panel.polygon(pixels[face], color, 0.3 if color == SIDE else 0.55)
        panel.line(pixels[[*face, face[0]]], UNLIT)


def _arrows(panel: Diagram, sketch: Sketch, pixels: Floats, marked: Sequence[Corners]) -> None:
    arrows = rows(sketch.arrows)
    red = [edge for edge in marked if len(edge) == 2] + edges_of(face for face in marked if len(face) == 3)
    for a, b in red:
        if (a, b) not in arrows and (b, a) not in arrows:
            panel.line(pixels[[a, b]], WRONG, 4)
    for index, (a, b) in enumerate(arrows):
        earlier = arrows[:index].count((a, b))  # an edge that is there twice gets two heads
        panel.arrow(
            pixels[a], pixels[b], WRONG if (a, b) in red else INK, head_at=0.62 - 0.16 * (earlier % 4)
        )


def _used(sketch: Sketch) -> set[int]:
    return {
        vertex for part in (*sketch.parts.values(), sketch.arrows) for row in rows(part) for vertex in row
    }
