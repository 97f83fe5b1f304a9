"""Questions that the faces answer, through their BVH. `stack` is room for the nodes that wait."""

from volumes.arrays import Floats, Int64s, unsigned
from volumes.casting.soft.occluders import Occluders
from volumes.compiling import inlined
from volumes.geometry.bvh import box_in_tree, next_in_box, start_walk
from volumes.geometry.rays import next_on_ray, ray_in_tree, ray_triangle
from volumes.geometry.vectors import Vector, corners, dot, plus, point

_MOST_FACES = 12  # near a group of points; with more, a ray for each point is cheaper than testing them


@inlined
def trace(
    occluders: Occluders, start: Vector, step: Vector, length: float, stack: Int64s
) -> tuple[bool, Vector]:
    """Whether a ray meets no opaque face, and the RGB absorbance of the others that it meets."""
    ray, absorbance = ray_in_tree(occluders.tree, start, step, length), (0.0, 0.0, 0.0)
    start_walk(stack)
    while True:
        face = next_on_ray(occluders.tree, ray, stack)
        if face < 0:
            break
        inside, distance = ray_triangle(corners(occluders.points, occluders.faces, face), start, step, 0.0)
        if inside and 0 < distance < length:
            if occluders.tints[face] == 0:
                return False, absorbance
            absorbance = plus(absorbance, point(occluders.absorbances, occluders.tints[face]))
    return True, absorbance


@inlined
def may_be_parted(
    occluders: Occluders, places: Floats, first: int, end: int, low: Vector, high: Vector, stack: Int64s
) -> bool:
    """Whether a face may pass between the points `places[:, first:end]`, whose box is given."""
    box, tested = box_in_tree(occluders.tree, low, high), 0
    start_walk(stack)
    while True:
        face = next_in_box(occluders.tree, box, stack)
        if face < 0:
            break
        normal, offset, above = point(occluders.planes, face), occluders.planes[face, 3], 0
        for at in range(unsigned(first), unsigned(end)):
            above += dot(normal, (places[0, at], places[1, at], places[2, at])) + offset > 0
        tested += 1
        if 0 < above < end - first or tested > _MOST_FACES:
            return True
    return False
