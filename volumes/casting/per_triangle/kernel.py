"""`definition.plain_shadow`, compiled and threaded. A triangle tests only the cells that it covers."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from volumes.arrays import Float32s, Float64s, Floats, Int32s, Int64s, Ints, int32, signed, unsigned
from volumes.cache import Cache
from volumes.casting.caster_set import CasterSet
from volumes.casting.contact import may_touch
from volumes.casting.fragments import Fragments, normal_of, sample_lift
from volumes.casting.light_space import face_windows, in_light_space, light_space, projected
from volumes.casting.patterns import PLAIN, Transmittances, through
from volumes.casting.per_triangle.grid import (
    LANES,
    Grid,
    Workspace,
    bounding_planes,
    cell_of,
    grids_of,
    workspace_for,
)
from volumes.casting.per_triangle.receivers import Receivers
from volumes.casting.silhouettes.kernel import facing_sign
from volumes.compiling import borrowing, in_threads, inlined, shares
from volumes.geometry.aabb import aabb_around, aabb_corners, reach_inside
from volumes.geometry.clipping import extent_in_strip
from volumes.geometry.pool import Ragged
from volumes.geometry.vectors import (
    Homogeneous,
    Matrix,
    Triangle,
    Vector,
    corners,
    cross,
    dot,
    in_column,
    minus,
    point,
    scaled,
    taxicab,
    times,
)

SAMPLES_PER_THREAD = 5_000
NARROW = 8  # cells. A wider triangle works out which cells of each row it covers.


class _Casters(NamedTuple):
    rows: Int64s
    lengths: Float64s  # for each of the rows
    points: Ragged  # for each of the rows, in the world
    unlit_signs: Int64s  # for each of the rows: the `facing_sign` of the faces that its solids do not need
    faces: Ragged  # this and the next two fields have an array for each mesh
    component_of: Ragged
    solids: Ragged
    mesh_of: Ints  # for every row of the caster set
    transmittances: Transmittances


class _Vertices(NamedTuple):
    """One thread's working memory, for one row at a time."""

    places: Float64s  # (n, 3), in light space
    cells: Int32s  # (n, 2): the column and the row
    outside: Int32s  # (n,): a bit for each side of the grid that it lies beyond


class _Volume(NamedTuple):
    """The shadow volume of one triangle."""

    sides: Matrix  # (u, v, 1) . side is not negative inside
    cap: Homogeneous  # (u, v, q, 1) . cap is positive behind the triangle
    normal: Vector  # in light space, towards the light
    height: float  # of the triangle's plane, along `normal`


class _Nearest(NamedTuple):
    """For each sample of a grid, the nearest blocker so far. Both are empty if that is not wanted."""

    gaps: Float64s  # between it and the sample, in q
    rows: Int32s


_BEHIND_LAMP = 16  # the bit after those of the four sides


def per_triangle_shadow(
    casters: CasterSet,
    rows: Ints,
    light: Floats,
    receivers: Receivers,
    lengths: Floats | None = None,
    tests: Ints | None = None,
) -> Float32s:
    """As `plain_shadow`, for each fragment. There is one column in place of three if no row has a colour.

    `tests` is given the number of volumes that each fragment was tested against.
    """
    count = len(receivers.fragments.places) // 4
    arriving = np.ones((count, 3 if casters.colored[rows].any() else 1), np.float32)
    _test_all(casters, rows, light, receivers, arriving, lengths=lengths, tests=tests)
    return arriving


def nearest_blockers(casters: CasterSet, rows: Ints, light: Floats, receivers: Receivers) -> Int32s:
    """For each fragment, the nearest of these rows that takes any of its light, or -1."""
    blockers = np.full(len(receivers.fragments.places) // 4, -1, np.int32)
    _test_all(casters, rows, light, receivers, np.empty((len(blockers), 0), np.float32), blockers=blockers)
    return blockers


def _test_all(
    casters: CasterSet,
    rows: Ints,
    light: Floats,
    receivers: Receivers,
    arriving: Float32s,
    *,
    lengths: Floats | None = None,
    tests: Ints | None = None,
    blockers: Int32s | None = None,
) -> None:
    """Tests the receivers against the rows' triangles. It dims `arriving`, or else fills in `blockers`."""
    # Solid casters go first. The samples that they darken then need no texel.
    order = np.argsort(casters.patterned[rows] | casters.translucent[rows], kind="stable")
    placement, rows = casters.placement, rows[order].astype(np.int64)
    lengths = np.full(len(rows), np.inf) if lengths is None else lengths[order]
    points = casters.cache.keep(
        ("world points of", casters.key, rows.tobytes()),
        lambda: placement.world_points(rows),
        stamp=placement.stamp(rows),
    )
    # Light from outside meets a solid's light-facing faces first. A mirror turns the faces over.
    unlit_signs = np.where(placement.mirrored[rows], 1, -1) * ~may_touch(casters.bounds[rows], light)
    unlit_signs *= blockers is None  # those faces are not the nearest to a sample
    pool, mesh_of = placement.packed.meshes, placement.table.mesh_of
    meshes = pool.faces, pool.component_of, pool.solids, mesh_of
    packed = _Casters(rows, np.asarray(lengths, float), points, unlit_signs, *meshes, casters.transmittances)
    bounds, most = casters.bounds[rows], np.diff(points.starts).max(initial=0)
    centre, parts = _survey(receivers)
    ahead = light_space(light, centre)
    windows = face_windows(ahead, aabb_corners(aabb_around(bounds)))

    def work(job: tuple[Receivers, Workspace]) -> None:
        strip, workspace = job
        vertices = _Vertices(np.empty((most, 3)), np.empty((most, 2), np.int32), np.empty(most, np.int32))
        for grid in grids_of(strip, light, ahead, windows, workspace, arriving):
            within = np.flatnonzero(reach_inside(bounding_planes(grid), bounds))
            steps = np.zeros(0 if tests is None else len(grid.samples) + 1, np.int32)
            slots = 0 if blockers is None else len(grid.samples) + LANES
            nearest = _Nearest(np.full(slots, np.inf), np.full(slots, -1, np.int32))
            _cast(
                packed, within, vertices, grid, receivers.fragments, arriving, nearest, steps, workspace.cells
            )
            if blockers is not None:
                blockers[grid.samples] = nearest.rows[:-LANES]
            if tests is not None:
                tests[grid.samples] = steps[:-1].cumsum()

    in_threads(work, [(part, _workspace(casters.cache, number, part)) for number, part in enumerate(parts)])


def _survey(receivers: Receivers) -> tuple[Floats, list[Receivers]]:
    """Samples the receivers, to find their middle and to cut them into an equal strip for each thread.

    The strips are upright, since a picture has its sky at the top and its floor at the bottom.
    """
    fragments, (left, bottom, right, top) = receivers.fragments, receivers.rectangle
    every = 1 + (right - left) * (top - bottom) // 1000
    up = min(math.isqrt(every), max(top - bottom, 1))
    across = every // up
    image = fragments.places.reshape(*fragments.size[::-1], 4)
    places = image[bottom:top:up, left:right:across].swapaxes(0, 1)
    columns, lines = receivers.instances[places[..., 3].astype(int)].nonzero()
    middle = np.sort(places[columns, lines, :3], axis=0)[len(lines) // 2] if len(lines) else np.zeros(3)
    parts = shares(len(columns), least=SAMPLES_PER_THREAD // every)
    cuts = [left, *(left + across * int(columns[part.start]) for part in parts[1:]), right]
    strips = [receivers._replace(rectangle=(first, bottom, end, top)) for first, end in pairwise(cuts)]
    return np.add(fragments.eye, middle, dtype=float), strips


def _workspace(cache: Cache, thread: int, receivers: Receivers) -> Workspace:
    """A thread's workspace. It only grows, and to a power of two, so that it is seldom made again."""
    (left, bottom, right, top), kept = receivers.rectangle, cache.kept(("workspace", thread))
    size = max(1 << ((right - left) * (top - bottom)).bit_length(), len(kept.cells) - LANES if kept else 0)
    return cache.keep(("workspace", thread), lambda: workspace_for(size), stamp=size)


@borrowing
def _cast(
    casters: _Casters,
    chosen: Int64s,
    vertices: _Vertices,
    grid: Grid,
    fragments: Fragments,
    arriving: Float32s,
    nearest: _Nearest,
    steps: Int32s,
    held: Int32s,
) -> None:
    """Tests each triangle of the `chosen` casters against the samples in the cells that it covers.

    Unless `steps` is empty, it gets +1 where a run of tests starts, and -1 where it ends.
    `held` is working memory, with a number for each sample.
    """
    faces, cells, outside = casters.faces.values, vertices.cells, vertices.outside
    finds_nearest = len(nearest.rows) > 0
    for i in chosen:
        _place_vertices(casters.points, i, grid, vertices)
        caster, length = casters.rows[i], casters.lengths[i]
        is_plain = casters.transmittances.pattern_of[caster] == PLAIN and length == math.inf
        is_solid = is_plain and max(point(casters.transmittances.tints, caster)) == 0
        mesh = casters.mesh_of[caster]
        first_face = casters.faces.starts[mesh]
        for face in range(unsigned(first_face), unsigned(casters.faces.starts[mesh + 1])):
            a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
            if outside[a] & outside[b] & outside[c]:
                continue
            # Find the cells that the triangle may cover, and skip it if they hold no sample.
            columns, rows = (cells[a, 0], cells[b, 0], cells[c, 0]), (cells[a, 1], cells[b, 1], cells[c, 1])
            left, right, bottom, top = min(columns), max(columns), min(rows), max(rows)
            if (outside[a] | outside[b] | outside[c]) & _BEHIND_LAMP:  # its shadow has no bounds
                left, right, bottom, top = 0, grid.across.cells - 1, 0, grid.up.cells - 1
            while bottom <= top and _is_empty(grid, bottom, left, right):
                bottom += 1
            if bottom > top:
                continue
            sign, volume = _volume_of(corners(vertices.places, faces, face), grid.space.is_lamp)
            component = casters.solids.starts[mesh] + casters.component_of.values[face]
            if not sign or (is_solid and sign == casters.unlit_signs[i] and casters.solids.values[component]):
                continue
            clearance = grid.most_lift * taxicab(volume.normal)  # past this depth, no lift matters
            sure_depth = clearance if is_solid else math.inf
            for row in range(bottom, top + 1):
                first, last = _covered(grid, volume, row) if right - left > NARROW else (left, right)
                start = grid.starts[unsigned(row * grid.across.cells + max(first, left))]
                end = grid.starts[unsigned(row * grid.across.cells + min(last, right) + 1)]
                if len(steps) and start < end:
                    steps[start] += 1
                    steps[end] -= 1
                # Test the whole run at once. That settles most samples, and marks the rest as `held`.
                if not (
                    _claim_run(grid.places, start, end, volume, sure_depth, held, nearest, caster)
                    if finds_nearest
                    else _darken_run(grid.places, start, end, volume, sure_depth, held)
                ):
                    continue
                # Those need their lift, their distance from the triangle, or its texel.
                for slot in range(unsigned(start), unsigned(end)):
                    if not held[slot]:
                        continue
                    place = in_column(grid.places, 0, slot)
                    (_, sides, depth), sample = _test(volume, place), unsigned(grid.samples[slot])
                    is_clear = depth > clearance and length == math.inf
                    if is_clear or _is_shadowed(grid, volume, fragments, sample, place, length):
                        weights = scaled(sides, 1 / (sides[0] + sides[1] + sides[2]))
                        share = through(casters.transmittances, caster, signed(face) - first_face, weights)
                        if finds_nearest:
                            if min(share) < 1:
                                nearest.gaps[slot], nearest.rows[slot] = _gap(volume, depth), caster
                        elif not _dim(arriving, sample, share):
                            grid.places[0, slot] = math.nan  # it is dark, and fails every later test
    # No light arrives at the samples that were marked as dark.
    for slot in range(unsigned(len(grid.samples))):
        for k in range(arriving.shape[1] * math.isnan(grid.places[0, slot])):
            arriving[unsigned(grid.samples[slot]), k] = 0


@inlined
def _test(volume: _Volume, place: Vector) -> tuple[bool, Vector, float]:
    """Whether a sample is in the volume, how far inside each side it is, and how far behind the triangle."""
    x, y, z = sides = times(volume.sides, (place[0], place[1], 1.0))
    depth = dot(volume.cap[:3], place) + volume.cap[3]
    return (depth > 0) & (x >= 0) & (y >= 0) & (z >= 0), sides, depth


@inlined
def _darken_run(
    places: Float64s, start: int, end: int, volume: _Volume, clearance: float, held: Int32s
) -> bool:
    """Darkens the samples deeper in the volume than `clearance`. Returns whether any others are in it.

    Those are marked as `held`. There are no branches, so the processor tests several samples at once.
    The run is rounded up to a whole number of `LANES`. That is faster, and the extra tests do no harm.
    """
    others = 0
    for slot in range(unsigned(start), unsigned(start + (end - start + LANES - 1) // LANES * LANES)):
        u = places[0, slot]
        inside, _, depth = _test(volume, (u, places[1, slot], places[2, slot]))
        # A sum is always stored. A choice would become a masked store, which is slow on AMD's processors.
        places[0, slot] = u + (math.nan if inside & (depth > clearance) else 0.0)
        held[slot] = is_held = inside & (depth <= clearance)
        others |= is_held
    return others != 0


@inlined
def _claim_run(
    places: Float64s,
    start: int,
    end: int,
    volume: _Volume,
    clearance: float,
    held: Int32s,
    nearest: _Nearest,
    row: int,
) -> bool:
    """As `_darken_run`, but the `row` becomes the `nearest` blocker of samples that had a farther one."""
    others = 0
    for slot in range(unsigned(start), unsigned(start + (end - start + LANES - 1) // LANES * LANES)):
        inside, _, depth = _test(volume, in_column(places, 0, slot))
        gap, before = _gap(volume, depth), nearest.gaps[slot]
        is_nearer = inside & (gap < before)
        is_sure = is_nearer & (depth > clearance)
        nearest.gaps[slot] = min(before, gap if is_sure else math.inf)
        nearest.rows[slot] += is_sure * int32(row - nearest.rows[slot])
        held[slot] = is_held = is_nearer & (depth <= clearance)
        others |= is_held
    return others != 0


@inlined
def _gap(volume: _Volume, depth: float) -> float:
    """How far a triangle is from a sample, along the ray to the light. It is measured in light space's q."""
    return depth * (1 / abs(volume.cap[2]))


@inlined
def _place_vertices(points: Ragged, i: int, grid: Grid, vertices: _Vertices) -> None:
    first, space, across, up = points.starts[i], grid.space, grid.across, grid.up
    for vertex in range(points.starts[i + 1] - first):
        x, y, z = place = in_light_space(space, point(points.values, first + vertex))
        w = z if space.is_lamp else 1.0
        vertices.places[vertex, 0], vertices.places[vertex, 1], vertices.places[vertex, 2] = place
        beyond = (
            (x < across.least * w)
            + 2 * (x > across.most * w)
            + 4 * (y < up.least * w)
            + 8 * (y > up.most * w)
        )
        vertices.outside[vertex] = beyond + _BEHIND_LAMP * (w <= 0)
        u, v, _ = projected(space, place) if w > 0 else place
        vertices.cells[vertex, 0], vertices.cells[vertex, 1] = cell_of(across, u), cell_of(up, v)


@inlined
def _is_empty(grid: Grid, row: int, left: int, right: int) -> bool:
    return bool(
        grid.starts[row * grid.across.cells + left] == grid.starts[row * grid.across.cells + right + 1]
    )


@inlined
def _volume_of(triangle: Triangle, is_lamp: bool) -> tuple[float, _Volume]:
    """The `facing_sign` and the volume of a triangle in light space. With a sign of 0 it has no volume."""
    a, b, c = triangle
    sign = float(facing_sign(a, b, c, (0.0, 0.0, 0.0, 1.0) if is_lamp else (0.0, 0.0, -1.0, 0.0)))
    x, y, z = normal = scaled(cross(minus(b, a), minus(c, a)), sign)
    height = dot(normal, a)
    cap = (-x, -y, height, -z) if is_lamp else (-x, -y, -z, height)
    if not is_lamp:
        a, b, c = (a[0], a[1], 1.0), (b[0], b[1], 1.0), (c[0], c[1], 1.0)
    # Two triangles get exactly opposite planes for an edge that they share, so no light gets between them.
    sides = scaled(cross(c, b), sign), scaled(cross(a, c), sign), scaled(cross(b, a), sign)
    return sign, _Volume(sides, cap, normal, height)


@inlined
def _covered(grid: Grid, volume: _Volume, row: int) -> tuple[int, int]:
    """The first and the last cell of a row that the volume may reach."""
    low, high = grid.row_spans[row, 0], grid.row_spans[row, 1]
    least, most = extent_in_strip(volume.sides, low, high, grid.across.least, grid.across.most)
    if least <= most and low <= high:
        return cell_of(grid.across, least), cell_of(grid.across, most)
    return 0, -1


@inlined
def _is_shadowed(
    grid: Grid, volume: _Volume, fragments: Fragments, sample: int, place: Vector, length: float
) -> bool:
    """For a sample inside the volume: whether it is clear of the triangle, and within `length` of it."""
    u, v, q = place
    x, y, z = (u / q, v / q, 1 / q) if grid.space.is_lamp else place
    depth = volume.height - dot(volume.normal, (x, y, z))
    normal = times(grid.space.axes, normal_of(fragments, sample))
    lift = sample_lift(fragments, sample) * dot(volume.normal, normal)
    step = (u, v, 1.0) if grid.space.is_lamp else (0.0, 0.0, 1.0)
    return depth > lift and (
        length == math.inf or depth**2 * dot(step, step) <= (length * dot(volume.normal, step)) ** 2
    )


@inlined
def _dim(arriving: Float32s, sample: int, share: Vector) -> bool:
    """Returns whether any light is left."""
    left = 0.0
    for k in range(arriving.shape[1]):
        arriving[sample, k] *= share[k]
        left += arriving[sample, k]
    return left > 0
