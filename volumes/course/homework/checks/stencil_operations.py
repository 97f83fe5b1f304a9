"""Exercise 5: the stencil operations of z-pass and z-fail, tried on one ray."""

from dataclasses import dataclass
from functools import partial

from PIL.Image import Image

from volumes.course.homework import drawing
from volumes.course.homework.drawing import FAINT, INK, PAPER, SIDE, UNLIT, WRONG, Diagram
from volumes.course.homework.student import Mistake, Student

# Along the ray, in pixels of the picture.
_EYE, _SURFACE, _END = 130, 480, drawing.WIDTH


@dataclass(frozen=True)
class _Ray:
    name: str
    enters: int
    leaves: int

    @property
    def crossings(self) -> list[tuple[int, bool, bool]]:
        """For each face on the ray: its place, whether it is a front face, and whether it passes."""
        faces = (self.enters, True), (self.leaves, False)
        return [(place, front, place < _SURFACE) for place, front in faces if _EYE < place < _END]


# The first ray of each method has one face, and each later ray adds one kind of face. So the first wrong
# count points to one operation.
_INSIDE = _Ray("a point inside a volume", 300, 660)
_BEHIND = _Ray("a point behind a volume", 230, 380)
_BEFORE = _Ray("a point in front of a volume", 600, 780)
_RAYS = {
    "z_pass": [_Ray("a point inside a volume with no far cap", 300, _END), _BEHIND, _INSIDE, _BEFORE],
    "z_fail": [_Ray("a point and an eye inside one volume", 40, 660), _BEFORE, _INSIDE, _BEHIND],
}


def check(student: Student) -> None:
    for method, rays in _RAYS.items():
        changes: dict[tuple[bool, bool], int] = {}
        for ray in rays:
            kinds = [(front, passed) for _, front, passed in ray.crossings]
            ((front, passed),) = (kind for kind in kinds if kind not in changes)
            change = student.ask(ray.name, method, front=front, depth_passed=passed)
            if change not in (-1, 0, 1):
                raise Mistake(f"{method} must return +1, -1 or 0.")
            changes[front, passed] = int(change)
            count, expected = sum(changes[kind] for kind in kinds), int(ray.enters < _SURFACE < ray.leaves)
            if count != expected:
                result = f"With {method}, the stencil ends at {count}, and must be {expected}."
                draw = partial(_draw, ray, changes, (front, passed))
                raise Mistake(f"{result} {_cause(method, front, passed, int(change))}", draw)


def _cause(method: str, front: bool, passed: bool, change: int) -> str:
    face = f"a {'front' if front else 'back'} face that {'passes' if passed else 'fails'} the depth test"
    if passed != (method == "z_pass"):
        return f"You count {face}, but this method counts only the faces that {'fail' if passed else 'pass'}."
    if not change:
        return f"You ignore {face}, but this method must count it."
    return f"The sign is wrong for {face}. There the ray {'enters' if front else 'leaves'} the volume."


def _draw(ray: _Ray, changes: dict[tuple[bool, bool], int], wrong: tuple[bool, bool]) -> Image:
    panel = Diagram("", drawing.WIDTH, 270)
    panel.polygon([(ray.enters, 50), (ray.leaves, 50), (ray.leaves, 200), (ray.enters, 200)], SIDE, 0.3)
    panel.line([(_EYE, 130), (_END, 130)], FAINT)
    panel.arrow((_EYE, 130), (_SURFACE, 130), INK, 2, head_at=0.15)
    panel.line([(_SURFACE, 90), (_SURFACE, 170)], UNLIT, 8)
    for place, name in (_EYE, "eye"), (_SURFACE, "surface point"):
        panel.dot((place, 130), 7, PAPER)
        panel.text((place, 76), name)
    for place, front, passed in ray.crossings:
        color = WRONG if (front, passed) == wrong else INK
        panel.line([(place, 50), (place, 200)], color, 3)
        panel.text((place, 28), f"{changes[front, passed]:+}".replace("+0", "0"), color, 24)
        panel.text((place, 218), "front face" if front else "back face", color)
        panel.text((place, 238), "depth test passes" if passed else "depth test fails", color)
    return drawing.side_by_side([panel], {"shadow volume": SIDE, "the mistake": WRONG})
