"""The first of two kernels for a light: which edges and faces of each caster make up its volume."""

from typing import Any

import numpy as np

from volumes.arrays import Bools, Floats, Ints
from volumes.casting.extrusion_kernel import EDGES, FACES, FAN, FAR, NEAR, NONE, SIDES
from volumes.casting.silhouettes.kernel import scan_edges, search_edges, weigh_faces
from volumes.casting.silhouettes.layers import count_layers
from volumes.casting.table import caster_at, points_at
from volumes.compiling import inlined, kernel
from volumes.geometry.vectors import Homogeneous, cross, dot, towards


@inlined
def local_light(m: Any, light: Any) -> Homogeneous:
    """The light in the space that the transform `m` starts from.

    The adjugate stands in for the inverse, so an instance squashed flat still works: its light is parallel.
    """
    x, y, z = (m[0, 0], m[1, 0], m[2, 0]), (m[0, 1], m[1, 1], m[2, 1]), (m[0, 2], m[1, 2], m[2, 2])
    to_light = towards((light[0], light[1], light[2], light[3]), (m[0, 3], m[1, 3], m[2, 3]))
    determinant = dot(x, cross(y, z))
    scale = determinant or 1.0
    a, b, c = dot(cross(y, z), to_light), dot(cross(z, x), to_light), dot(cross(x, y), to_light)
    return a / scale, b / scale, c / scale, light[3] if determinant else 0.0


@inlined
def lit_only_components(
    closed: Any, solids: Any, light: Homogeneous, outside: bool, every_face: bool
) -> Bools:
    """The components whose light-facing faces cast their whole shadow. `Plan` explains the flags."""
    lit_only = np.empty(len(closed), np.bool_)
    for c in range(len(closed)):
        clear = light[3] == 0
        for k in range(3):
            clear |= light[k] < solids.bounds[c, 0, k] or light[k] > solids.bounds[c, 1, k]
        lit_only[c] = ((outside and closed[c]) or (solids.components[c] and clear)) and not every_face
    return lit_only


@kernel
def find_outlines(
    packed: Any,
    transforms: Any,
    bounds: Floats,
    world_light: Any,
    plan: Any,
    first: int,
    stop: int,
    caps: Any,
    sizes: Any,
    layers: Any,
) -> Ints:
    """For casters `first` to `stop` of the plan, end to end: the silhouette as rows of (tail, head, count),
    and then the faces of any near and far cap.

    Also fills in how each volume's `caps` are made, the `sizes` of its parts, and its `layers`.
    """
    found: Ints = np.empty((1024, 3), np.uint32)
    total, flow = 0, np.zeros(0, np.int32)
    weights: Ints = np.empty(0, np.int8)
    for i in range(first, stop):
        row = plan.rows[i]
        points, caster, box = points_at(packed, row), caster_at(packed, row), bounds[row]
        mesh, light = caster.mesh, local_light(transforms[row], world_light)
        lit_only = lit_only_components(
            caster.closed, caster.solids, light, plan.outside[i], plan.every_face[i]
        )

        stops = plan.planes[i, 0] != 0 or plan.planes[i, 1] != 0 or plan.planes[i, 2] != 0
        finite = plan.lengths[i] < np.inf and not stops
        pointed = world_light[3] == 0 and not (stops or finite)  # parallel rays meet at infinity
        near = plan.near_caps[i]
        far = NONE if pointed or not plan.far_caps[i] else FACES
        # Far away, only the outline of a cap matters. A fan has it, unless the shadow is all round the lamp.
        if far == FACES and not finite and (stops or near == FAN or _is_clear_of(box, light)):
            far = FAN
        if near != FACES and far != FACES and len(caster.tree.boxes):
            edges = search_edges(points, mesh, caster.tree, light, lit_only)
        else:
            weights = weigh_faces(points, mesh.faces, mesh.component_of, light, lit_only)
            edges = scan_edges(mesh, weights)
        if len(flow) < len(points):
            flow = np.zeros(len(points), np.int32)
        layers[i] = count_layers(points, mesh.faces, edges, light, box, flow)

        room = total + len(edges) + len(mesh.faces) * ((near == FACES) + (far == FACES))
        if room > len(found):
            found = _grown(found, total, 2 * room)
        runs = 0
        for edge in range(len(edges)):
            for k in range(3):
                found[total + edge, k] = edges[edge, k]
            runs += edges[edge, 2]
        total += len(edges)
        sizes[EDGES, i], sizes[SIDES, i] = len(edges), runs if pointed else 2 * runs
        for cap, made in (NEAR, near), (FAR, far):
            start = total
            for face in range(len(mesh.faces) if made == FACES else 0):
                weight = weights[face] if cap == NEAR else -weights[face]
                if cap == FAR and finite:  # the shadow of a solid is measured from its unlit half
                    weight += lit_only[mesh.component_of[face]]
                for k in range(3 if weight else 0):
                    found[total, k] = mesh.faces[face, k if weight > 0 else 2 - k]
                total += weight != 0
            caps[cap, i], sizes[cap, i] = made, runs if made == FAN else total - start
    return found[:total]


@inlined
def _is_clear_of(box: Any, light: Homogeneous) -> bool:
    """Whether the lamp is outside the box, and not in the plane of a flat one."""
    clear = False
    for k in range(3):
        size = max(box[1, 0] - box[0, 0], box[1, 1] - box[0, 1], box[1, 2] - box[0, 2])
        clear |= max(box[0, k] - light[k], light[k] - box[1, k]) > 1e-3 * size
    return clear and light[3] != 0


@kernel
def _grown(rows: Any, used: int, count: int) -> Ints:
    grown = np.empty((count, 3), np.uint32)
    for row in range(used):
        for k in range(3):
            grown[row, k] = rows[row, k]
    return grown
