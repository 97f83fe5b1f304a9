import math

import numpy as np
import pytest
import shapely
import trimesh
from trimesh import creation
from trimesh.transformations import rotation_matrix, translation_matrix

import volumes as sv
from tests.support.meshes import awkward_meshes, raw
from tests.support.rays import first_met

MESHES = awkward_meshes(np.random.default_rng(0))
SIZE = (56, 42)
CAMERAS = {
    "far": sv.Camera((2.1, 1.7, 3.2), (0, 0.1, 0)),
    "orthographic": sv.Camera((-2, 3, 1.1), (0, 0, 0), height=3),
    "along an axis": sv.Camera((0, 4, 0), (0, 0, 0), height=3.1),
    "among the faces": sv.Camera((0.45, 0.1, 0.55), (-1, -0.4, 0.1), fov=120, near=0.2),
    "orthographic cut": sv.Camera((0.1, 0.1, 0.2), (0.5, 0.2, -1), height=3),
}
LENSES = {
    "off centre": sv.Camera((2.1, 1.7, 3.2), (0, 0.1, 0), fov=20, shift=(0.2, -0.1), pixel_aspect=1.3),
    "orthographic, off centre": sv.Camera((-2, 3, 1.1), (0, 0, 0), height=2, shift=(-0.9, 0.4)),
    "framed for a wider picture": sv.Camera((2.1, 1.7, 3.2), (0, 0.1, 0), fov=10, framed_for=2),
}
LIGHTS = {
    "sun": sv.DirectionalLight((0.5, -1, 0.3)),
    "lamp": sv.PointLight((0.4, 3, -0.2)),
    "low lamp": sv.PointLight((1.6, 0.15, 0.3)),
    "lamp inside": sv.PointLight((0.1, 0.05, 0.2)),
    "lamp on a corner": sv.PointLight((0.5, 0.5, 0.5)),
}


def hits(mesh, starts, steps, farthest=np.inf):
    """Whether each ray meets a triangle, or touches its edge."""
    return first_met(mesh.triangles, starts, steps, 1e-12)[0] < farthest


def sound(region):
    return region.is_valid and region.geom_type in ("Polygon", "MultiPolygon")


@pytest.mark.parametrize("camera", CAMERAS.values(), ids=CAMERAS)
@pytest.mark.parametrize("mesh", MESHES.values(), ids=MESHES)
def test_the_outline_holds_the_pixels_whose_rays_hit(mesh, camera):
    starts, steps = (rays.reshape(-1, 3) for rays in camera.rays(SIZE))
    pixels = np.indices(SIZE[::-1])[::-1].reshape(2, -1).T + 0.5
    truth = hits(mesh, starts, steps)
    cropped = sv.outline(mesh, camera=camera, size=SIZE)
    assert sound(cropped) and np.array_equal(shapely.contains_xy(cropped, pixels), truth)

    whole = sv.outline(mesh, camera=camera)
    height = camera.height or 2 * math.dist(camera.eye, camera.target) * math.tan(
        math.radians(camera.fov / 2)
    )
    on_target_plane = (pixels - np.divide(SIZE, 2)) * (1, -1) * height / SIZE[1]
    assert sound(whole) and np.array_equal(shapely.contains_xy(whole, on_target_plane), truth)


@pytest.mark.parametrize("light", LIGHTS.values(), ids=LIGHTS)
@pytest.mark.parametrize("mesh", MESHES.values(), ids=MESHES)
def test_the_shadow_holds_the_points_that_cannot_see_the_light(mesh, light):
    # This floor cuts through most of the meshes.
    places = np.random.default_rng(1).uniform(-4, 4, (1000, 2))
    floor = np.column_stack([places[:, 0], np.full(len(places), -0.3), -places[:, 1]])
    source = light.homogeneous + np.array([1e-7, 1e-7, 1e-7, 0])  # a lamp on the box's corner is just outside
    truth = hits(mesh, floor, source[:3] - source[3] * floor, 1 if source[3] else np.inf)
    shadow = sv.shadow_on_plane(mesh, light, origin=(0, -0.3, 0), within=shapely.box(-4, -4, 4, 4))
    assert sound(shadow) and np.array_equal(shapely.contains_xy(shadow, places), truth)


@pytest.mark.parametrize(
    "direction", [(0, 0, -1), (1, 0, 0), (0, -1, 0), (1, 1, 0), (1, 1, 1), (0.3, -0.8, 0.5)]
)
@pytest.mark.parametrize("name", ["box", "fins", "double-sided", "degenerate", "overlapping"])
def test_the_area_is_that_of_the_union_of_all_triangles(name, direction):
    mesh = MESHES[name]
    flat = trimesh.transform_points(mesh.vertices, trimesh.geometry.align_vectors(direction, (0, 0, 1)))
    union = shapely.union_all(shapely.convex_hull(shapely.multipoints(flat[mesh.faces, :2])), grid_size=1e-11)
    assert sv.outline(mesh, direction=direction).area == pytest.approx(union.area, abs=1e-8)


def test_the_outline_in_pixels_is_what_the_renderer_draws(renderer):
    mesh, camera = MESHES["overlapping"], CAMERAS["far"]
    drawn = ~np.isnan(
        renderer.visibility(sv.Scene([sv.Object(mesh)], [LIGHTS["sun"]], camera), sv.NoShadows())[0]
    )
    y, x = np.indices(drawn.shape) + 0.5
    region = sv.outline(mesh, camera=camera, size=drawn.shape[::-1])
    differing = shapely.contains_xy(region, x, y) != drawn
    # A rasteriser snaps corners to a fraction of a pixel.
    assert shapely.dwithin(shapely.points(x[differing], y[differing]), region.boundary, 1 / 16).all()


@pytest.mark.parametrize("camera", (CAMERAS | LENSES).values(), ids=CAMERAS | LENSES)
@pytest.mark.parametrize("name", ["torus", "overlapping"])
def test_lines_in_pixels_pass_between_the_rays_that_hit_and_those_that_miss(name, camera):
    mesh, border = MESHES[name], shapely.box(0, 0, *SIZE)
    truth = hits(mesh, *(rays.reshape(-1, 3) for rays in camera.rays(SIZE)))
    pixels = np.indices(SIZE[::-1])[::-1].reshape(2, -1).T + 0.5
    assert np.array_equal(shapely.contains_xy(sv.outline(mesh, camera=camera, size=SIZE), pixels), truth)

    visible, hidden = sv.silhouette_lines(mesh, camera=camera, size=SIZE)
    changes = np.flatnonzero((truth[:-1] != truth[1:]) & (pixels[:-1, 1] == pixels[1:, 1]))
    steps = shapely.linestrings(np.stack([pixels[changes], pixels[changes + 1]], axis=1))
    assert shapely.intersects(steps, visible).all()
    for lines in visible, hidden:
        assert lines.geom_type == "MultiLineString" and (lines.is_empty or border.covers(lines))


def test_a_card_is_drawn_where_opencv_projects_it_and_is_cropped():
    intrinsics = np.array([(300, 0, 70.0), (0, 200, 20.0), (0, 0, 1)])
    camera = sv.Camera.from_opencv(intrinsics, np.eye(4), (160, 120))
    corners = np.array([(-0.2, 0.1, 2), (2, 0.2, 3), (2, 1, 3), (-0.3, 0.8, 2)])
    cover = [(-0.03, -1, 1), (0.07, -1, 1), (0.07, 1, 1), (-0.03, 1, 1)]
    parts = [(points, [(0, 1, 2, 3)]) for points in (corners, cover)]
    # OpenCV counts from the centre of the top left pixel.
    card, strip = (
        shapely.Polygon((p @ intrinsics.T)[:, :2] / p[:, 2:] + 0.5) for p in (corners, np.array(cover))
    )
    border = shapely.box(0, 0, 160, 120)

    visible, hidden = sv.silhouette_lines(parts, camera=camera, size=(160, 120))
    for lines, truth in (visible, (card.exterior - strip) | strip.exterior), (hidden, card.exterior & strip):
        assert lines.hausdorff_distance(truth & border) < 1e-6
        assert lines.length == pytest.approx((truth & border).length)
    assert (sv.outline(parts, camera=camera, size=(160, 120)) ^ ((card | strip) & border)).area < 1e-4


def test_holes_and_separate_parts_are_kept():
    region = sv.outline([MESHES["torus"], creation.box().apply_translation((3, 0, 0))])
    ring, square = sorted(region.geoms, key=lambda part: part.bounds)
    assert len(ring.interiors) == 1 and ring.exterior.is_ccw
    assert square.normalize() == shapely.box(2.5, -0.5, 3.5, 0.5).normalize()


@pytest.mark.parametrize("direction", [(0, 0, -1), (1, 1, 0), (1, 1, 1), (1, 2, 3), (1e-9, 1e-8, 1)])
@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-6, 0), (1e6, 0), (1, 1e6)])
def test_stacked_cubes_leave_no_cracks_at_any_scale(direction, scale, offset):
    cubes = [creation.box(bounds=np.array([at, np.add(at, 1)]) * 0.1) for at in np.ndindex(3, 3, 2)]
    cubes.append(creation.box(bounds=[(0, 0, 0.2), (0.3, 0.3, 0.3)]))  # meets the others in T-junctions
    mesh = trimesh.util.concatenate(cubes)
    region = sv.outline((mesh.vertices * scale + offset, mesh.faces), direction=direction)
    assert region.is_valid and region.geom_type == "Polygon" and not region.interiors
    assert region.area / scale**2 == pytest.approx(0.09 * np.abs(direction).sum() / math.hypot(*direction))


def test_what_has_no_area_is_empty():
    sheet = raw([(0, 0, 0), (1, 0, 0), (1, 1, 0)], [(0, 1, 2)])
    assert sv.outline(sheet, direction=(1, 1, 0)).is_empty
    assert sv.outline((sheet.vertices, [(0, 0, 1)])).is_empty
    assert sv.outline(sheet, camera=sv.Camera((0, 0, 1), (0, 0, 2))).is_empty
    assert sv.outline([]).is_empty
    assert all(lines.is_empty for lines in sv.silhouette_lines(sheet, direction=(1, 1, 0)))
    assert sv.shadow_on_plane(sheet, sv.PointLight((0, -1, 5))).is_empty


def test_transforms_instances_and_poses_are_applied():
    bar = creation.box((2, 1, 1))
    placed = translation_matrix((5, 0, 0)) @ rotation_matrix(math.pi / 2, (0, 0, 1))
    nodes = trimesh.Scene()
    nodes.add_geometry(bar, transform=placed)
    rig = sv.Rig(joints=np.zeros((8, 1), dtype=int), weights=np.ones((8, 1)))
    for mesh in nodes, sv.Object(bar, placed), sv.Object(bar, rig=rig, joint_matrices=[placed]):
        assert sv.outline(mesh).bounds == pytest.approx((4.5, -1, 5.5, 1))
    objects = [
        sv.Object(bar, [np.eye(4), placed], casts=False),
        sv.Object(creation.box((9, 9, 9)), visible=False),
    ]
    scene = sv.Scene(objects, [], CAMERAS["far"])
    assert sv.outline(scene).area == pytest.approx(4)
    assert sv.shadow_on_plane(scene, sv.DirectionalLight((0, -1, 0))).area == pytest.approx(81)


def test_shadows_have_their_analytic_areas():
    cube = creation.box().apply_translation((0, 0.5, 0))
    assert sv.shadow_on_plane(cube, sv.DirectionalLight((2, -1, 0))).bounds == (-0.5, -0.5, 2.5, 0.5)
    assert sv.shadow_on_plane(cube, sv.PointLight((0, 3, 0))).area == pytest.approx(1.5**2)
    wall = sv.shadow_on_plane(cube, sv.PointLight((0, 0.5, 1.5)), origin=(0, 0, -1.5), normal=(0, 0, 1))
    assert wall.bounds == pytest.approx((-1.5, -1, 1.5, 2))
    slope = sv.shadow_on_plane(cube, sv.DirectionalLight((0, -1, 0)), origin=(0, -9, 0), normal=(3, 4, 0))
    assert slope.area == pytest.approx(5 / 4)


@pytest.mark.parametrize("heading", np.radians([0, 17, 45, 90, 123, 200, 301]))
@pytest.mark.parametrize("pitch", np.radians([0, 22.5, 35, 90]))
def test_faces_in_the_plane_cast_nothing(heading, pitch):
    placed = (
        translation_matrix((31, 7, -12))
        @ rotation_matrix(heading, (0, 1, 0))
        @ rotation_matrix(pitch, (1, 0, 0))
    )
    roof, chimney = (
        creation.box(bounds=[(-5, -1, -4), (5, 0, 4)]),
        creation.box(bounds=[(0, 0, 0), (1, 2, 1)]),
    )
    roof, chimney = (
        raw(part.apply_transform(placed).vertices.astype("f"), part.faces) for part in (roof, chimney)
    )
    top = np.argmax(roof.face_normals @ placed[:3, 1])
    plane = {"origin": roof.triangles[top, 0], "normal": roof.face_normals[top]}
    sun = sv.DirectionalLight(placed[:3, :3] @ (1, -2, 0.5))
    assert sv.shadow_on_plane(roof, sun, **plane).is_empty
    assert sv.shadow_on_plane([roof, chimney], sun, **plane).area == pytest.approx(2.5, rel=1e-4)


def test_a_site_far_from_the_origin_keeps_its_low_parts():
    site = np.array([500_000, 0, 4_000_000])
    ground = creation.box(bounds=site + np.array([(-50, -1, -50), (50, 0, 50)]))
    step = creation.box(bounds=site + np.array([(0, 0, 0), (1, 0.1, 1)]))
    assert sv.shadow_on_plane([ground, step], sv.DirectionalLight((1, -1, 0))).area == pytest.approx(1.1)


def test_the_side_that_faces_away_from_the_light_is_all_shadow():
    cube, site = creation.box(bounds=[(0, 0, 0), (1, 1, 1)]), shapely.box(-5, -5, 5, 5)
    day, dusk, night = (sv.DirectionalLight((1, drop, 0)) for drop in (-1, 0, 1))
    front, back = (
        [sv.shadow_on_plane(cube, sun, side=side, within=site).area for sun in (day, dusk, night)]
        for side in ("front", "back")
    )
    assert front == pytest.approx([2, 100, 100]) and back == pytest.approx([100, 100, 0])
    with pytest.raises(sv.InputError, match="all shadow"):
        sv.shadow_on_plane(cube, night, side="front")


@pytest.mark.parametrize("error", [-1e-7, 0, 1e-7])
@pytest.mark.parametrize("flaw", ["none", "mixed winding", "joined to another", "with an awning"])
def test_a_lamp_on_a_wall_lights_its_own_side(error, flaw):
    wall, site = creation.box(bounds=[(1, 0, -9), (2, 3, 9)]), shapely.box(-5, -5, 5, 5)
    wall = {
        "none": wall,
        "mixed winding": raw(wall.vertices, [*wall.faces[:5], *wall.faces[5:, ::-1]]),
        "joined to another": wall + creation.box(bounds=[(2, 0, -9), (3, 3, 9)]),
        "with an awning": wall + raw([(2, 3, -9), (2, 3, 9), (4, 3, 0)], [(0, 1, 2)]),
    }[flaw]
    shadow = sv.shadow_on_plane(wall, sv.PointLight((1 + error, 2, 0.5)), within=site)
    assert (*shadow.bounds, shadow.area) == pytest.approx((1, -5, 5, 5, 40), abs=1e-5)


def test_a_shadow_that_ends_at_the_border_of_the_site_leaves_no_sliver():
    cube = creation.box(bounds=[(0, 0, 0), (0.1, 0.1, 0.1)])
    site = shapely.box(0.3 - 1e-16, -1, 1, 1)
    assert sv.shadow_on_plane(cube, sv.DirectionalLight((2, -1, 0)), within=site).is_empty


def test_the_floor_that_staging_adds_is_no_part_of_the_model():
    scene, slant = sv.stage(creation.box((1, 2, 3))), (0, -1, -1)
    assert sv.outline(scene, direction=(0, -1, 0)).area == pytest.approx(3)
    assert sv.silhouette_lines(scene, direction=slant) == sv.silhouette_lines(
        scene.objects[0], direction=slant
    )
    assert sv.shadow_on_plane(
        scene, sv.DirectionalLight((0, -1, 0)), origin=(0, -5, 0)
    ).area == pytest.approx(3)


def test_only_a_mesh_that_reaches_the_height_of_the_lamp_needs_bounds():
    cube = creation.box().apply_translation((0, 0.5, 0))
    for height in 0.5, 1:
        with pytest.raises(sv.InputError, match="within"):
            sv.shadow_on_plane(cube, sv.PointLight((2, height, 0)))
    ceiling = creation.box().apply_translation((0, 9, 0))
    assert sv.shadow_on_plane([cube, ceiling], sv.PointLight((0, 3, 0))).area == pytest.approx(1.5**2)


@pytest.mark.parametrize("name", ["torus", "bowl", "holed", "leaves", "overlapping", "fins"])
@pytest.mark.parametrize("camera", ["far", "orthographic"])
def test_a_silhouette_line_is_hidden_where_a_ray_to_the_eye_is_blocked(name, camera):
    mesh, camera = MESHES[name], CAMERAS[camera]
    axes, distance = camera.axes(), math.dist(camera.eye, camera.target)
    eye = sv.DirectionalLight(-axes[2]) if camera.height else sv.PointLight(camera.eye)
    ends = mesh.vertices[sv.Caster(mesh).silhouette(eye).edges]
    shares = np.random.default_rng(2).uniform(0.05, 0.95, (len(ends), 1))
    points = (1 - shares) * ends[:, 0] + shares * ends[:, 1]
    to_eye = eye.homogeneous[:3] - eye.homogeneous[3] * points
    blocked = hits(mesh, points + 1e-6 * to_eye, to_eye)

    seen = (points - camera.eye) @ axes.T
    drawn = shapely.points(seen[:, :2] * (1 if camera.height else distance / -seen[:, 2:]))
    visible, hidden = sv.silhouette_lines(mesh, camera=camera)
    assert np.array_equal(shapely.dwithin(drawn, visible, 1e-9), ~blocked)
    assert np.array_equal(shapely.dwithin(drawn, hidden, 1e-9), blocked)
    assert visible.buffer(1e-5, quad_segs=1).contains(sv.outline(mesh, camera=camera).boundary)


def test_lines_seen_squarely_are_drawn_once_and_end_where_they_pass_behind():
    plate = creation.box(bounds=[(-2, -2, 0), (2, 2, 1)])
    sunk_boss = creation.box(bounds=[(-1, -1, 0.5), (0, 0, 2)])
    tab_behind = creation.box(bounds=[(1, 0, -2), (4, 1, -1)])
    visible, hidden = sv.silhouette_lines([plate, tab_behind])
    assert (visible.length, hidden.length) == pytest.approx((16 + 5, 3))
    assert sv.silhouette_lines([plate, sunk_boss])[0].length == pytest.approx(16 + 4)


BOX = MESHES["box"]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: sv.outline("part.stl"), "mesh must be"),
        (lambda: sv.outline((BOX.vertices, [(0, 1, 8)])), "vertex 8"),
        (lambda: sv.outline((BOX.vertices * np.nan, BOX.faces)), "finite"),
        (lambda: sv.outline(trimesh.Trimesh()), "no faces"),
        (lambda: sv.outline(BOX, direction=(0, 0, 0)), "direction"),
        (lambda: sv.outline(BOX, direction=(0, 0, 1), camera=CAMERAS["far"]), "not both"),
        (lambda: sv.outline(BOX, camera=(0, 0, 1)), "Camera"),
        (lambda: sv.outline(BOX, size=SIZE), "camera"),
        (lambda: sv.outline(BOX, camera=CAMERAS["far"], size=(0, 1)), "size"),
        (lambda: sv.shadow_on_plane(BOX, (0, 1, 0)), "light must"),
        (lambda: sv.shadow_on_plane(BOX, sv.DirectionalLight((1, 0, 0))), "along"),
        (lambda: sv.shadow_on_plane(BOX, LIGHTS["sun"], normal=(0, 0, 0)), "normal"),
        (lambda: sv.shadow_on_plane(BOX, LIGHTS["sun"], within=(0, 0, 1, 1)), "within"),
        (lambda: sv.shadow_on_plane(BOX, LIGHTS["sun"], side="top"), "side"),
    ],
)
def test_bad_arguments_are_refused_by_cause(call, cause):
    with pytest.raises(sv.InputError, match=cause):
        call()


def test_a_shadow_on_a_plane_is_cast_only_by_the_lights_own_objects():
    near, far = (sv.Object(creation.box(), translation_matrix((x, 1, 0))) for x in (0, 5))
    shadow = sv.shadow_on_plane([near, far], sv.DirectionalLight((0, -1, 0), objects=[far]))
    assert shadow.bounds == pytest.approx((4.5, -0.5, 5.5, 0.5))


@pytest.mark.parametrize("kind, place", [(sv.DirectionalLight, (0, -1, 0)), (sv.PointLight, (0, 1, 2))])
def test_a_light_without_shadows_throws_none_on_a_plane(kind, place):
    cube = sv.Object(creation.box(), translation_matrix((0, 1, 0)))
    assert sv.shadow_on_plane(cube, kind(place, shadows=False)).is_empty


def test_a_scenes_camera_carries_the_light_of_a_shadow_on_a_plane():
    cube = sv.Object(creation.box(), translation_matrix((0, 0.5, 0)))
    scene = sv.Scene([cube], [], sv.Camera((-5, 5, 0), (0, 0, 0)))
    shadow = sv.shadow_on_plane(scene, sv.Headlight(shadows=True))
    assert shadow.bounds == pytest.approx((-0.5, -0.5, 1.5, 0.5))


def test_a_lamp_on_the_ceiling_shines_into_the_room_that_holds_the_camera():
    room = sv.Object(creation.box((8, 4, 8)), translation_matrix((0, 2, 0)))
    table = sv.Object(creation.box((1, 2, 1)), translation_matrix((0, 1, 0)))
    scene = sv.Scene([room, table], [], sv.Camera((3, 2, 3), (0, 0, 0)))
    shadow = sv.shadow_on_plane(scene, sv.PointLight((0, 4, 0)), within=shapely.box(-3, -3, 3, 3))
    assert shadow.bounds == pytest.approx((-1, -1, 1, 1), abs=1e-3)


def test_nothing_behind_a_parallel_projector_casts_on_a_plane():
    post = sv.Object(creation.box((1, 4, 1)), translation_matrix((0, 2, 0)))
    picture = sv.Texture(np.zeros((1, 1), np.uint8))
    projector = sv.ParallelProjector(position=(0, 2, 0), direction=(1, -1, 0), texture=picture)
    # Its window cuts the post's far side at a height of 2.5.
    assert sv.shadow_on_plane(post, projector).bounds == pytest.approx((-0.5, -0.5, 3, 0.5))
