"""Shading normals that are smooth across gentle edges and sharp across creases, whatever the winding.

Corners that share a normal form a group. Each corner has a sign, which turns its group's normal to the side
that its own triangle's winding calls the front.
"""

import math

import numpy as np
from attrs import frozen

from volumes.arrays import Bools, Float32s, Float64s, Floats, Int32s, Int64s, Ints, double
from volumes.compiling import each, inlined, kernel
from volumes.geometry.mesh.adjacency import half_edges
from volumes.geometry.vectors import Homogeneous, corners, cross, dot, minus, point, scaled

WIDEST_MARGIN = 0.5  # see `Smoothing.normals`
MACHINED_CREASE, ORGANIC_CREASE = 40, 80  # degrees


@frozen(eq=False)
class Smoothing:
    """Which corners of a mesh share a normal."""

    faces: Ints  # (f, 3), welded
    groups: Ints  # (f, 3)
    signs: Floats  # (f, 3)
    angles: Floats  # (f, 3): each corner's weight in its group's normal
    count: int  # of groups
    source: "Creases | Floats"  # what the groups were made from: creases, or each group's given normal

    def fits(self, points: Floats) -> bool:
        """Whether another pose of the same faces would have the same groups and signs."""
        if isinstance(source := self.source, Creases):
            return np.array_equal(_bends(points, self.faces, source.pairs) > source.cosine, source.smooth)
        return np.array_equal(_signs(face_planes(points, self.faces), source, self.groups), self.signs)

    @property
    def arrays(self) -> dict[str, Ints | Floats]:
        """The arrays that a `Pool` keeps, to find the normals of many poses at once."""
        return {
            "faces": self.faces,
            "groups": self.groups,
            "signs": self.signs,
            "weights": self.signs * self.angles,
        }

    def normals(self, points: Floats) -> Floats:
        """(groups, 4): each group's unit normal, and its margin.

        The margin is the sine of the widest angle between the normal and a triangle of its group. Light that
        is steeper than that above the smooth surface reaches all those triangles.
        """
        rows = np.zeros((self.count, 4), np.float32)
        weights = self.signs * self.angles
        if not isinstance(self.source, Creases):
            rows[:, :3], weights[:] = self.source, 0
        fill_normals(points, self.faces, self.groups, self.signs, weights, rows)
        return rows


def smooth_below(crease: float | None, vertices: Floats, faces: Ints) -> Smoothing:
    """Groups corners across each edge that bends by less than `crease` degrees, or as suits the mesh."""
    pairs = _pairs_along_edges(half_edges(faces.view(np.uint32))[1]).copy()  # without its spare room
    cosines, angles = _bends(vertices, faces, pairs), _corner_angles(vertices, faces)
    if crease is None:
        # A scan or a sculpture has many triangles, few of them in one plane. Its sharp bends are only noise.
        organic = len(cosines) > 3000 and np.mean(cosines > math.cos(math.radians(0.05))) < 0.1
        crease = ORGANIC_CREASE if organic else MACHINED_CREASE
    least = max(math.cos(math.radians(crease)), -0.999)
    groups, signs, count = _groups(faces, pairs[cosines > least])
    return Smoothing(faces, groups, signs, angles, count, Creases(pairs, cosines > least, least))


@frozen(eq=False)
class Creases:
    pairs: Ints  # of half-edges along one edge
    smooth: Bools  # for each pair
    cosine: float  # of the crease angle


def smooth_as_given(corner_normals: Floats, vertices: Floats, faces: Ints) -> Smoothing:
    """Groups the corners of a vertex that were given the same normal."""
    planes, angles = face_planes(vertices, faces), _corner_angles(vertices, faces)
    given = np.nan_to_num(corner_normals, posinf=0, neginf=0)
    lengths = np.linalg.norm(given, axis=2, keepdims=True)
    given = np.where(lengths > 0, given / np.maximum(lengths, 1e-300), planes[:-1, None, :3])
    rounded = np.rint(given * 511 + 511).astype(np.int64) @ (1 << 20, 1 << 10, 1)
    keys = faces.astype(np.int64) << 30 | rounded
    _, first, groups = np.unique(keys, return_index=True, return_inverse=True)
    given, groups = given.reshape(-1, 3)[first], groups.astype(np.int32)
    return Smoothing(faces, groups, _signs(planes, given, groups), angles, len(first), given)


@kernel(small=math.inf)
def _signs(planes: Floats, given: Floats, groups: Ints) -> Float32s:
    """-1 at each corner whose given normal points behind its face, and +1 at the others."""
    signs = np.empty(groups.shape, np.float32)
    for face in each(len(groups)):
        for corner in range(3):
            signs[face, corner] = 1 - 2 * (dot(point(planes, face), point(given, groups[face, corner])) < 0)
    return signs


@inlined
def face_planes(points: Floats, faces: Ints) -> Float64s:
    """(faces + 1, 4), with a last row of zeros that stands for "no face"."""
    planes = np.empty((len(faces) + 1, 4))
    fill_planes(points, faces, (0.0, 0.0, 0.0, 1.0), planes)
    planes[-1] = 0
    return planes


@kernel(small=math.inf)
def fill_planes(points: Floats, faces: Ints, sphere: Homogeneous, planes: Floats) -> None:
    """Each face's unit normal, and the height of a sphere's centre above it, in radii.

    A face with no area gets zeros.
    """
    for face in each(len(faces)):
        a, b, c = corners(points, faces, face)
        ab, ac = minus(b, a), minus(c, a)
        normal = cross(ab, ac)
        squared = dot(normal, normal)
        has_area = squared > 1e-18 * dot(ab, ab) * dot(ac, ac)  # else the normal is only rounding
        normal = scaled(normal, has_area / np.sqrt(squared + (squared == 0)))
        planes[face, 0], planes[face, 1], planes[face, 2] = normal
        planes[face, 3] = dot(normal, minus(sphere[:3], a)) / sphere[3]


@kernel(small=math.inf)
def _corner_angles(points: Floats, faces: Ints) -> Float32s:
    angles = np.empty((len(faces), 3), np.float32)
    for face in each(len(faces)):
        a, b, c = corners(points, faces, face)
        sides = minus(b, a), minus(c, b), minus(a, c)
        normal = cross(sides[0], sides[1])
        area = np.sqrt(dot(normal, normal))
        for k in range(3):
            angles[face, k] = np.arctan2(area, -dot(sides[k], sides[(k + 2) % 3]))
    return angles


@kernel
def _pairs_along_edges(edge_of: Ints) -> Int32s:
    """Pairs of half-edges along one edge."""
    # The half-edges of each edge form a list, from the `latest` to the one `before` it.
    latest, before = np.full(len(edge_of), -1, np.int32), np.empty(len(edge_of), np.int32)
    pairs, count = np.empty((3 * len(edge_of), 2), np.int32), 0
    for half in range(len(edge_of)):
        other = before[half] = latest[edge_of[half]]
        latest[edge_of[half]] = half
        for _ in range(3):  # enough to reach every pair on the edges of a doubled mesh
            if other < 0:
                break
            pairs[count, 0], pairs[count, 1] = half, other
            other, count = before[other], count + 1
    return pairs[:count]


@kernel(small=math.inf)
def _bends(points: Floats, faces: Ints, pairs: Ints) -> Float64s:
    """The cosine of the bend between the faces of each pair of half-edges."""
    normals, cosines = face_planes(points, faces), np.empty(len(pairs))
    for pair in each(len(pairs)):
        one, other = pairs[pair, 0], pairs[pair, 1]
        miswound = faces[one // 3, one % 3] == faces[other // 3, other % 3]
        cosines[pair] = (1 - 2 * miswound) * dot(point(normals, one // 3), point(normals, other // 3))
    return cosines


@kernel
def _groups(faces: Ints, pairs: Ints) -> tuple[Int32s, Float32s, int]:
    """Union-find. A corner has two nodes, for its front and back. A mis-wound pair joins front to back."""
    parents = np.empty(2 * faces.size, np.int64)
    for node in range(len(parents)):
        parents[node] = node
    for pair in range(len(pairs)):
        one, other = pairs[pair, 0], pairs[pair, 1]
        miswound = int(faces[one // 3, one % 3] == faces[other // 3, other % 3])
        for end in range(2):  # at each end of the edge, join the two faces' corners
            left, right = one - one % 3 + (one + end) % 3, other - other % 3 + (other + (end == miswound)) % 3
            for side in range(2):
                a, b = _root(parents, 2 * left + side), _root(parents, 2 * right + (side ^ miswound))
                parents[max(a, b)] = min(a, b)
    # A group's root is at its first corner, so the groups are numbered as they are met.
    groups, signs, count = np.empty(faces.shape, np.int32), np.empty(faces.shape, np.float32), 0
    for corner in range(faces.size):
        front, back = _root(parents, 2 * corner), _root(parents, 2 * corner + 1)
        first = min(front, back) // 2
        groups[corner // 3, corner % 3] = count if first == corner else groups[first // 3, first % 3]
        signs[corner // 3, corner % 3] = 1 if front <= back else -1
        count += first == corner
    return groups, signs, count


@inlined
def _root(parents: Int64s, node: int) -> int:
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node


def _fill_normals_in_numpy(
    points: Floats, faces: Ints, groups: Ints, signs: Floats, weights: Floats, out: Floats
) -> None:
    flat = face_planes(points, faces)[:-1, None, :3]
    np.add.at(out[:, :3], groups, weights[..., None] * flat)
    out[:, :3] /= np.linalg.norm(out[:, :3].astype(float), axis=1, keepdims=True).clip(1e-30)
    cosines = np.where(flat.any(axis=2), signs * (flat * out[groups, :3]).sum(axis=2), 1)
    out[:, 3] = 1
    np.minimum.at(out[:, 3], groups, cosines.clip(0).astype(np.float32))
    out[:, 3] = np.sqrt(1 - out[:, 3].astype(float) ** 2).clip(max=WIDEST_MARGIN)


@kernel(definition=_fill_normals_in_numpy)
def fill_normals(
    points: Floats, faces: Ints, groups: Ints, signs: Floats, weights: Floats, out: Floats
) -> None:
    """Adds the weighted face normals to `out`, and finishes its rows as `Smoothing.normals` gives them."""
    flat = face_planes(points, faces)
    for face in range(len(faces)):
        x, y, z = point(flat, face)
        for corner in range(3):
            group, weight = groups[face, corner], weights[face, corner]
            out[group, 0] += weight * x
            out[group, 1] += weight * y
            out[group, 2] += weight * z
    # Bring each sum to length 1.
    for group in range(len(out)):
        length = max(math.sqrt(dot(point(out, group), point(out, group))), 1e-30)
        for axis in range(3):
            out[group, axis] /= length
        out[group, 3] = 1
    # Find the least cosine between each normal and its group's faces, and then the sine of that angle.
    for face in range(len(faces)):
        normal = point(flat, face)
        for corner in range(3 if dot(normal, normal) else 0):
            group = groups[face, corner]
            out[group, 3] = min(out[group, 3], max(signs[face, corner] * dot(normal, point(out, group)), 0))
    for group in range(len(out)):
        out[group, 3] = min(math.sqrt(1 - double(out[group, 3]) ** 2), WIDEST_MARGIN)
