"""Creases, intersections, smooth contours, sheets, and a mesh prepared once."""

import math

import numpy as np
import pytest
import shapely
from trimesh import creation
from trimesh.transformations import rotation_matrix

import volumes as sv
from tests.support.meshes import awkward_meshes, raw
from tests.support.rays import blocked

MESHES = awkward_meshes(np.random.default_rng(0))
ISOMETRIC = (-1, -1, -1)
CUBE = creation.box()
AVERTED = sv.Camera((0, 0, 5), (0, 0, 9))


def segment_count(lines):
    return shapely.get_num_coordinates(lines) - len(lines.geoms)


def leaves(count, size):
    rng = np.random.default_rng(3)
    corners = rng.uniform(-1, 1, (count, 1, 3)) + rng.uniform(-size, size, (count, 3, 3))
    return raw(corners.reshape(-1, 3), np.arange(3 * count).reshape(-1, 3))


def cubes():
    faces = CUBE.faces
    (a, b, c), rest = faces[0], faces[1:]
    # Each side of one face gets a corner in its middle, and a face of no area closes the gap beside it.
    middles = (CUBE.vertices[[a, b, c]] + CUBE.vertices[[b, c, a]]) / 2
    slivers = [(a, 8, 10), (8, b, 9), (10, 9, c), (8, 9, 10), (a, b, 8), (b, c, 9), (c, a, 10)]
    return {
        "plain": CUBE,
        "finely divided": CUBE.subdivide().subdivide(),
        "unwelded": raw(CUBE.triangles.reshape(-1, 3), np.arange(36).reshape(-1, 3)),
        "mixed winding": raw(CUBE.vertices, [*faces[:5], *faces[5:, ::-1]]),
        "twice": CUBE + CUBE.copy().apply_transform(rotation_matrix(math.pi / 2, (0, 1, 0))),
        "with slivers": raw([*CUBE.vertices, *middles], [*rest, *slivers]),
    }


@pytest.mark.parametrize("cube", cubes().values(), ids=cubes())
@pytest.mark.parametrize("direction", [ISOMETRIC, (1, -1, 1), (0.4, -0.5, -1)])
def test_a_cube_has_nine_visible_edges_and_three_hidden(cube, direction):
    visible, hidden = sv.silhouette_lines(cube, direction=direction, crease=30)
    three_edges = np.sqrt(1 - np.square(direction) / np.dot(direction, direction)).sum()
    assert (segment_count(visible), segment_count(hidden)) == (9, 3)
    assert (visible.length, hidden.length) == pytest.approx((3 * three_edges, three_edges))


def test_a_cube_seen_squarely_is_one_square():
    visible, hidden = sv.silhouette_lines(CUBE, crease=30)
    assert (
        visible.equals(shapely.box(-0.5, -0.5, 0.5, 0.5).boundary) and visible.length == 4 and hidden.is_empty
    )


def test_the_mouth_of_a_hole_is_a_whole_ellipse():
    washer = creation.annulus(1, 3, 1, sections=64)
    visible, _ = sv.silhouette_lines(washer, direction=(0, 1, -1), up=(0, 0, 1), crease=30)
    turns = np.linspace(0, 2 * np.pi, 100)
    mouth = shapely.points(np.cos(turns), (np.sin(turns) + 0.5) / math.sqrt(2))
    assert shapely.dwithin(mouth, visible, 2e-3).all()


@pytest.mark.parametrize(("crease", "edges"), [(29, 12), (30, 2), (31, 2)])
def test_edges_that_bend_by_just_the_crease_angle_are_all_left_out(crease, edges):
    prism = creation.cylinder(1, 2, sections=12)
    lines = sv.silhouette_lines(
        (prism.vertices.astype("f"), prism.faces), direction=(1, 0.1, 0), up=(0, 0, 1), crease=crease
    )
    crossings = shapely.intersection(lines, shapely.LineString([(-2, 0), (2, 0)]))
    assert shapely.get_num_coordinates(crossings).sum() == edges


def test_balls_that_pass_through_each_other_meet_in_a_circle():
    balls = [creation.icosphere(4, 1), creation.icosphere(4, 0.6).apply_translation((0, 0, 1))]
    plain, creased = (
        sv.silhouette_lines(balls, direction=(0, 0, -1), crease=crease) for crease in (None, 30)
    )
    # The small ball's own contour is in front, and hides the smaller circle where the two meet.
    assert creased[0].length == pytest.approx(plain[0].length) and plain[1].length < 0.01
    radius = math.sqrt(1 - ((2 - 0.6**2) / 2) ** 2)
    assert np.hypot(*shapely.get_coordinates(creased[1]).T) == pytest.approx(radius, abs=2e-3)
    assert creased[1].length == pytest.approx(2 * math.pi * radius, rel=5e-3) and len(creased[1].geoms) == 1


def test_a_ball_sunk_to_a_ring_of_its_own_edges_shows_that_ring():
    ball = creation.uv_sphere(1, count=(9, 16))
    ring = ball.vertices[ball.vertices[:, 2] > 0.1][:, 2].min()
    table = creation.box(bounds=[(-3, -3, -2), (3, 3, ring)])
    visible, _ = sv.silhouette_lines([ball, table], crease=60)
    assert visible.length == pytest.approx(24 + 2 * math.pi * math.sqrt(1 - ring**2), rel=2e-3)


@pytest.mark.parametrize(
    "camera", [sv.Camera((2, 1, 4), (0, 0, 0)), sv.Camera((2, 1, 4), (0, 0, 0), height=2)]
)
def test_where_leaves_cross_there_is_a_line_and_a_ray_says_if_it_is_hidden(camera):
    mesh, rng = leaves(40, 0.8), np.random.default_rng(4)
    # A segment within one leaf meets another leaf at a point that is on both.
    ends = np.einsum("snec,ncd->esnd", rng.dirichlet((0.5, 0.5, 0.5), (5, 40, 2)), mesh.triangles)
    starts, steps = ends[0].reshape(-1, 1, 3), (ends[1] - ends[0]).reshape(-1, 1, 3)
    a, b, c = mesh.triangles.swapaxes(0, 1)
    others = np.arange(200)[:, None] % 40 != np.arange(40)
    systems = np.stack(np.broadcast_arrays(b - a, c - a, -steps), axis=-1)[others]
    u, v, t = np.linalg.solve(systems, (starts - a)[others][..., None])[..., 0].T
    met = (u > 0) & (v > 0) & (u + v < 1) & (t > 0) & (t < 1)
    rows = np.nonzero(others)[0][met]
    points = starts[rows, 0] + t[met, None] * steps[rows, 0]

    eye = np.append(camera.axes()[2], 0) if camera.height else np.append(camera.eye, 1)
    covered = blocked(mesh.triangles, points + 1e-7 * (eye[:3] - eye[3] * points), eye)
    seen = (points - camera.eye) @ camera.axes().T
    drawn = shapely.points(seen[:, :2] * (1 if camera.height else math.sqrt(21) / -seen[:, 2:]))
    visible, hidden = sv.silhouette_lines(mesh, camera=camera, crease=30)
    assert 10 < covered.sum() < len(points) - 10
    assert np.array_equal(shapely.dwithin(drawn, visible, 1e-6), ~covered)
    assert np.array_equal(shapely.dwithin(drawn, hidden, 1e-6), covered)


def test_lines_that_only_cross_are_not_cut():
    mesh = leaves(2000, 1)
    visible, hidden = sv.silhouette_lines(mesh)
    edges = (mesh.triangles - np.roll(mesh.triangles, 1, axis=1))[..., :2]
    assert visible.length + hidden.length == pytest.approx(np.linalg.norm(edges, axis=2).sum())
    assert segment_count(hidden) <= 6000 + segment_count(visible)


@pytest.mark.parametrize("options", [{}, {"camera": sv.Camera((0, 0, 9), (0, 0, 0), height=1)}])
def test_the_outline_of_thousands_of_leaves_is_their_union(options):
    mesh = leaves(3500, 0.12)
    union = shapely.union_all(shapely.polygons(mesh.triangles[..., :2]))
    region = sv.outline(mesh, **options)
    assert (region.area, region.length) == pytest.approx((union.area, union.length), rel=1e-7)


@pytest.mark.parametrize("name", ["inside-out", "bowl"])
def test_the_smooth_contour_of_a_ball_is_a_circle(name):
    visible, hidden = sv.silhouette_lines(
        MESHES[name], camera=sv.Camera((0.1, -2, 0.2), (0, 0, 0)), smooth=True
    )
    [circle] = visible.geoms
    distance = math.hypot(0.1, 2, 0.2)
    assert circle.is_closed and hidden.is_empty == (name != "bowl")
    assert np.hypot(*circle.xy) == pytest.approx(distance / math.sqrt(distance**2 - 1), rel=6e-3)


@pytest.mark.parametrize("name", ["mixed-winding", "unwelded"])
def test_smooth_contours_do_not_depend_on_how_the_mesh_is_stored(name):
    clean, flawed = (
        sv.silhouette_lines(MESHES[key], direction=(0.2, 1, -0.5), smooth=True) for key in ("torus", name)
    )
    assert shapely.length(flawed) == pytest.approx(shapely.length(clean)) and clean[1].length > 0.5


@pytest.mark.parametrize("direction", [(0, 0, -1), ISOMETRIC, (1, 0, 0)])
@pytest.mark.parametrize("mesh", [CUBE, creation.cylinder(1, 2, sections=64)])
def test_smooth_lines_keep_sharp_edges(mesh, direction):
    visible, _ = sv.silhouette_lines(mesh, direction=direction, smooth=True)
    assert shapely.hausdorff_distance(visible, sv.outline(mesh, direction=direction).boundary) < 5e-3


@pytest.mark.parametrize(
    ("angle", "top_is_above", "side_is_dashed"), [("third", True, False), ("first", False, True)]
)
def test_a_sheet_has_its_views_in_line(angle, top_is_above, side_is_dashed):
    block, peg = creation.box(bounds=[(0, 0, 0), (8, 4, 2)]), creation.box(bounds=[(8, 1, 0.5), (9, 2, 1.5)])
    visible, hidden = sv.drawing_sheet([block, peg], angle=angle)
    views = [shapely.Polygon(ink.exterior) for ink in visible.buffer(1e-7).geoms]
    views = shapely.get_parts(shapely.buffer(shapely.union_all(views), -1e-7, join_style="mitre"))
    front, top, side, isometric = (
        next(view for view in views if view.area == pytest.approx(area))
        for area in (33, 17, 8, sv.outline([block, peg], direction=ISOMETRIC).area)
    )
    assert len(views) == 4 and front.bounds == pytest.approx((0, 0, 9, 4), abs=1e-6)
    assert top.bounds[::2] == pytest.approx((0, 9), abs=1e-6) and (top.bounds[1] > 4) == top_is_above
    assert side.bounds[1::2] == pytest.approx((0, 4), abs=1e-6) and side.bounds[0] > 9
    assert isometric.bounds[0] > 9 and (isometric.bounds[1] > 4) == top_is_above
    # The peg is on the right, so from the left it is behind the block.
    assert hidden.length == pytest.approx(4 * side_is_dashed) and (hidden - side).is_empty


@pytest.mark.parametrize("mesh", [*MESHES.values(), leaves(500, 1)], ids=[*MESHES, "tangle"])
def test_projected_areas_are_those_of_the_outlines(mesh):
    outliner, directions = sv.Outliner(mesh), [(0, 0, -1), (0, 1, 0), (1, 1, 0), ISOMETRIC, (0.3, -0.8, 0.5)]
    expected = [outliner.outline(direction=direction).area for direction in directions]
    assert outliner.areas(directions) == pytest.approx(expected, rel=1e-8)


def test_a_prepared_mesh_is_a_copy_and_gives_what_the_functions_give():
    mesh = MESHES["overlapping"].copy()
    outliner, directions = sv.Outliner(mesh), [(0, 0, -1), ISOMETRIC, (0, 5, 0)]
    expected = [sv.outline(mesh, direction=direction).area for direction in directions]
    lines = [sv.silhouette_lines(mesh, direction=direction, crease=30) for direction in directions]
    mesh.vertices *= 2
    assert outliner.areas(directions) == pytest.approx(expected)
    assert [outliner.lines(direction=direction, crease=30) for direction in directions] == lines


@pytest.mark.parametrize(
    "mesh", [[], (CUBE.vertices, [(0, 0, 1)]), ([(0, 0, 0), (0, 0, 1), (0, 0, 2)], [(0, 1, 2)])]
)
@pytest.mark.parametrize("options", [{}, {"camera": AVERTED}, {"camera": AVERTED, "size": (64, 48)}])
def test_nothing_to_see_gives_no_lines(mesh, options):
    assert all(lines.is_empty for lines in sv.silhouette_lines(mesh, crease=30, smooth=True, **options))
    assert sv.drawing_sheet(mesh)[1].is_empty and sv.Outliner(mesh).areas([(1, 2, 3)]) == 0


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: sv.silhouette_lines(CUBE, crease=-1), "crease"),
        (lambda: sv.silhouette_lines(CUBE, crease=True), "crease"),
        (lambda: sv.silhouette_lines(CUBE, crease=math.nan), "crease"),
        (lambda: sv.silhouette_lines(CUBE, smooth=3), "smooth"),
        (lambda: sv.silhouette_lines(CUBE, size=(64, 48)), "size needs a camera"),
        (lambda: sv.drawing_sheet(CUBE, angle=30), "angle"),
        (lambda: sv.Outliner(CUBE).areas((0, 0, 1)), "directions"),
        (lambda: sv.Outliner(CUBE).areas([(0, 0, 0)]), "zero"),
    ],
)
def test_bad_arguments_are_refused_by_cause(call, cause):
    with pytest.raises(sv.InputError, match=cause):
        call()


@pytest.mark.parametrize(("gap", "length"), [(1e-12, 6), (1e-10, 6), (1.5e-9, 6), (1e-8, 8)])
def test_an_outline_has_no_crack_narrower_than_a_billionth_of_its_size(gap, length):
    halves = [creation.box(bounds=[(left, 0, 0), (right, 1, 1)]) for left, right in ((0, 1), (1 + gap, 2))]
    assert sv.outline(halves).length == pytest.approx(length)
