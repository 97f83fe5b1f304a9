"""Exercise 1: which faces are lit."""

from dataclasses import replace

import numpy as np

from volumes.arrays import Bools
from volumes.course.homework import answers
from volumes.course.homework.answers import Mistake
from volumes.course.homework.examples import CLOSED, TRIANGLE, Example, named
from volumes.course.homework.sketches import Sketch, comparison, lit_and_unlit
from volumes.course.homework.student import Student


def check(student: Student) -> None:
    tried = []
    for example in TRIANGLE + CLOSED:
        try:
            tried.append((example, _ask(student, example)))
        except Mistake:
            if all((lit == earlier.lit).all() for earlier, lit in tried):
                raise
            break  # there is a mistake on a smaller mesh to show first
    for example, lit in tried:
        if len(wrong := np.flatnonzero(lit != example.lit)):
            _ask(student, example)  # so that the report shows this call
            face = example.faces[wrong[0]]
            said, side = ("lit", "behind") if lit[wrong[0]] else ("unlit", "in front of")
            cause = _cause([pair for pair in tried if pair[0].light[3] == example.light[3]])
            yours, expected = Sketch(lit_and_unlit(example, lit)), Sketch(lit_and_unlit(example))
            raise Mistake(
                f"Face {named(face)} is called {said}, but the light is {side} it. {cause}".strip(),
                comparison(example, yours, expected, [face]),
            )


def _ask(student: Student, example: Example) -> Bools:
    lit = student.ask(
        example.name, "facing", vertices=example.vertices, faces=example.faces, light=example.light
    )
    return answers.booleans(lit, (len(example.faces),), "a list with True or False for each face")


def _cause(tried: list[tuple[Example, Bools]]) -> str:
    """A common mistake that would give all these answers. They are all for lamps, or all for suns."""
    lamps = bool(tried[0][0].light[3])
    if all((lit != example.lit).all() for example, lit in tried):
        if lamps:
            return "Every face is the wrong way round. Check the order in the cross product, and the signs."
        return "The sun is on the wrong side: its (x, y, z) points towards it."
    swapped = [replace(example, light=np.append(example.light[:3], not lamps)).lit for example, _ in tried]
    if all((lit == other).all() for (_, lit), other in zip(tried, swapped, strict=True)):
        if lamps:
            return "The lamp's position is used as a direction. The direction to a lamp depends on the face."
        return "The sun's direction is used as a position. When w is 0, the direction is the same everywhere."
    if all((lit == example.lit).all() for example, lit in tried if np.ptp(example.vertices) > 1):
        return "Larger meshes are right. Compare with 0, not with a small number."
    return ""
