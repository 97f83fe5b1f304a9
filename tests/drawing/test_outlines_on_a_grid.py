"""Boxes and sheets that touch one another, the plane, the lamp and the camera, judged by ray casts.

The rays are cast on the whole-number grid, where every tie is exact. The product gets the same scene turned,
scaled, moved and perhaps rounded to 32 bits. For a longer run:

    python -m tests.drawing.test_outlines_on_a_grid 10000
"""

import sys

import numpy as np
import pytest
import shapely
from scipy.spatial.transform import Rotation
from trimesh import creation

import volumes as sv
from tests.support.grids import WAYS

CUBE = creation.box(bounds=[(0, 0, 0), (1, 1, 1)])
CORNERS = np.indices((5, 5, 5)).reshape(3, -1).T - 2
# Two points on every unit edge of the grid, at places where no other edge can cross it in a picture.
ON_EDGES = np.concatenate([CORNERS + share * axis for axis in np.eye(3) for share in (1 / np.pi, np.e - 2)])
TIE = 1e-7


class Model:
    def __init__(self, seed):
        self.rng = rng = np.random.default_rng(seed)
        lows = rng.integers(-2, 2, (rng.integers(1, 6), 3))
        highs = np.minimum(lows + rng.integers(1, 4, lows.shape), 2)
        for part in np.flatnonzero(rng.random(len(lows)) < 0.35):
            axis = rng.integers(3)
            highs[part, axis] = lows[part, axis]
        self.lows, self.highs = lows, highs
        heading = Rotation.from_euler("y", rng.uniform(0, 7))
        self.turn = [Rotation.identity(), heading, Rotation.random(random_state=rng)][seed % 3].as_matrix()
        self.scale = 10.0 ** rng.choice([0, -1, rng.uniform(-4, 6)])
        self.shift = rng.integers(-3, 4, 3) * rng.integers(2)
        self.precision = rng.choice([np.float32, np.float64])
        vertices = np.concatenate(
            [low + CUBE.vertices * (high - low) for low, high in zip(lows, highs, strict=True)]
        )
        faces = np.concatenate([CUBE.faces + 8 * part for part in range(len(lows))])
        self.mesh = self.point(vertices), faces

    def point(self, place):
        return ((place @ self.turn.T + self.shift) * self.scale).astype(self.precision).astype(float)

    def vector(self, direction):
        return (self.turn @ direction).astype(self.precision).astype(float)

    def on_a_part(self):
        """A corner, or the middle of an edge, a face or a part; or sometimes a point in the open."""
        if self.rng.random() < 0.3:
            return self.rng.integers(-4, 5, 3).astype(float)
        part = self.rng.integers(len(self.lows))
        return self.lows[part] + self.rng.integers(3, size=3) / 2 * (self.highs[part] - self.lows[part])

    def heading(self):
        while not (steps := self.rng.choice([0, 0, 0, 1, -1, 1, -1, 2], 3)).any():
            pass
        return steps.astype(float)

    def first_hits(self, starts, steps, least, most=np.inf):
        """How many `steps` from each start the first surface lies, between `least` and `most`."""
        steps = np.broadcast_to(np.where(steps == 0, 1e-30, steps), starts.shape)[:, None]
        a, b = (self.lows - 1e-12 - starts[:, None]) / steps, (self.highs + 1e-12 - starts[:, None]) / steps
        enters, leaves = np.minimum(a, b).max(axis=2), np.maximum(a, b).min(axis=2)
        crossings = np.stack([enters, leaves])
        met = (enters <= leaves) & (crossings > least) & (crossings < most)
        return np.where(met, crossings, np.inf).min(axis=(0, 2))

    def inside(self, points):
        """(points, parts)"""
        return ((points[:, None] > self.lows) & (points[:, None] < self.highs)).all(axis=2)

    def sides_at(self, points):
        """(points, parts, axes): whether a point is on the part, at one of its two bounds along the axis."""
        points = points[:, None]
        held = ((points > self.lows - 1e-7) & (points < self.highs + 1e-7)).all(axis=2, keepdims=True)
        return held & ((abs(points - self.lows) < 1e-7) | (abs(points - self.highs) < 1e-7))

    def on_lines(self, points):
        """Whether each point is surely on an edge or where two faces meet, and whether it may be."""
        at_side, flat = self.sides_at(points), self.lows == self.highs
        is_sheet = flat.any(axis=1)
        bent = (at_side & (flat | ~is_sheet[:, None])).any(axis=1).sum(axis=1) >= 2
        borders = ((at_side.sum(axis=2) >= 2) & is_sheet).sum(axis=1)
        # Two sheets side by side may be one surface.
        return bent | (borders == 1), bent | (borders > 0)


class Sight:
    """A view of a model: orthographic from afar, or through a camera of either kind."""

    def __init__(self, model):
        rng, ahead = model.rng, model.heading()
        up = np.array([0.0, 1, 0] if ahead[[0, 2]].any() else [0.0, 0, 1])
        self.distance, self.ahead = np.linalg.norm(ahead), ahead / np.linalg.norm(ahead)
        right = np.cross(self.ahead, up) / np.linalg.norm(np.cross(self.ahead, up))
        self.across = np.array([right, np.cross(right, self.ahead)])
        kind = rng.integers(3)
        self.perspective = kind == 2
        if kind == 0:
            self.eye, self.near = -model.shift @ model.turn, -99
            self.options = {"direction": model.vector(ahead), "up": model.vector(up)}
            return
        self.eye, self.near = model.on_a_part() - ahead * rng.choice([0, 0, 1, 5]), rng.choice([0.1, 0.5, 1])
        ends = model.point(self.eye), model.point(self.eye + 4 * ahead)
        self.distance *= 4
        height = None if self.perspective else model.scale
        self.options = {
            "camera": sv.Camera(*ends, model.vector(up), near=self.near * model.scale, height=height)
        }

    def depths(self, points):
        return (points - self.eye) @ self.ahead

    def zooms(self, points):
        return self.distance / self.depths(points) if self.perspective else np.ones(len(points))

    def drawn(self, points):
        return (points - self.eye) @ self.across.T * self.zooms(points)[:, None]

    def rays(self, places):
        aside = places @ self.across
        if self.perspective:
            return np.broadcast_to(self.eye, aside.shape), self.ahead + aside / self.distance
        return self.eye + aside, np.broadcast_to(self.ahead, aside.shape)


def on_the_grid(shape, model):
    return shapely.transform(shape, lambda points: points / model.scale)


def agree(region, places, truth, model):
    assert region.is_valid and region.geom_type in ("Polygon", "MultiPolygon")
    region = on_the_grid(region, model)
    wrong = places[shapely.contains_xy(region, places) != truth]
    assert shapely.dwithin(shapely.points(wrong), region.boundary, 1e-4 * (1 + np.hypot(*wrong.T))).all()
    if model.precision is np.float64:  # 32 bits open real cracks between parts
        rings = shapely.polygons(shapely.get_rings(shapely.get_parts(region)))
        assert (shapely.area(rings) > 1e-7 * shapely.length(rings)).all()


def check_shadow(seed):
    model = Model(seed)
    rng, level, side = model.rng, model.rng.integers(-2, 3), model.rng.choice(["lit", "front", "back"])
    places = rng.uniform(-6, 6, (400, 2))
    floor = np.column_stack([places[:, 0], np.full(len(places), level), -places[:, 1]])
    others = []
    if rng.random() < 0.6:
        lamp = model.on_a_part()
        light, height = sv.PointLight(model.point(lamp)), lamp[1] - level
        truth = np.isfinite(model.first_hits(floor, lamp - floor, TIE, 1 - TIE))
        # A lamp on a box is just outside it, so it does not light the floor in the box.
        on = model.sides_at(lamp[None])[0].any(axis=1)
        in_box = model.inside(floor + 1e-6 * (lamp - floor))
        truth |= in_box[:, on].any(axis=1)
        # Where parts meet, or 32 bits have parted the two sides of a sheet, it has several ways out.
        parted = model.precision is np.float32 and (model.lows == model.highs)[on].any()
        if on.sum() > 1 or parted:
            nudged = lamp + 1e-6 * WAYS
            depths = model.inside(nudged).sum(axis=1)
            others = [
                np.isfinite(model.first_hits(floor, place - floor, TIE, 1 - 1e-9))
                for place in nudged[depths <= depths[WAYS.all(axis=1)].min()]
            ]
        if parted:  # rounding picks the way, so judge only what they all agree on
            sure = (others == truth).all(axis=0)
            places, truth, others = places[sure], truth[sure], []
    else:
        sun = model.heading()
        light, height = sv.DirectionalLight(model.vector(-sun)), sun[1]
        truth = np.isfinite(model.first_hits(floor, sun, TIE))
    plane = {"origin": model.point(np.array([0, level, 0])), "normal": model.vector((0, 1, 0))}
    plane |= {"up": model.vector((0, 0, -1)), "side": str(side)}
    site = shapely.box(*np.multiply((-6, -6, 6, 6), model.scale))
    if side == "lit" and height == 0:
        with pytest.raises(sv.InputError, match="lights none"):
            sv.shadow_on_plane(model.mesh, light, **plane, within=site)
        return
    dark = side != "lit" and np.sign(height) != (1 if side == "front" else -1)
    shadow = sv.shadow_on_plane(model.mesh, light, **plane, within=site)
    shaded = shapely.contains_xy(on_the_grid(shadow, model), places)
    truth = min([truth, *others], key=lambda answer: (answer != shaded).sum())
    agree(shadow, places, truth | dark, model)
    try:
        whole = sv.shadow_on_plane(model.mesh, light, **plane)
    except sv.InputError:
        reaches = (model.lows[:, 1] <= level + height) & (model.highs[:, 1] >= level + height)
        assert dark or (isinstance(light, sv.PointLight) and reaches.any())
    else:
        agree(whole, places, truth | dark, model)
        assert whole.length < 1e4 * model.scale


def check_outline(seed):
    model = Model(seed)
    sight = Sight(model)
    places = model.rng.uniform(-7, 7, (400, 2))
    truth = np.isfinite(model.first_hits(*sight.rays(places), sight.near - TIE))
    region = sv.outline(model.mesh, **sight.options)
    agree(region, places, truth, model)
    if "direction" in sight.options:
        [area] = sv.Outliner(model.mesh).areas([sight.options["direction"]])
        assert abs(area - region.area) < 1e-7 * model.scale**2


def times_drawn(lines, model, places, reach):
    points, parts = shapely.get_coordinates(shapely.get_parts(on_the_grid(lines, model)), return_index=True)
    segments = shapely.linestrings(np.stack([points[:-1], points[1:]], axis=1)[np.diff(parts) == 0])
    found, _ = shapely.STRtree(segments).query(shapely.points(places), "dwithin", reach)
    return np.bincount(found, minlength=len(places))


def check_lines(seed):
    model = Model(seed)
    sight = Sight(model)
    points = ON_EDGES[sight.depths(ON_EDGES) > sight.near + 1e-3]
    places = sight.drawn(points)
    # An edge that points at the eye is no line, and its samples all fall on one place.
    crosswise = np.cross(sight.rays(places)[1], points != np.round(points))
    points, places = (values[abs(crosswise).max(axis=1) > 1e-7] for values in (points, places))
    reach = 1e-5 * (sight.zooms(points) + np.hypot(*places.T) * sight.perspective)

    starts, steps = sight.rays(places)
    depths = model.first_hits(starts, steps, sight.near - TIE)
    surely, maybe = model.on_lines(starts + np.minimum(depths, 99)[:, None] * steps)
    # A ray may start in a face that is edge-on, where the near plane cuts it.
    on_cut = model.sides_at(starts + sight.near * steps).any(axis=(1, 2))
    nudges = 1e-6 * np.array([(1, 0.3), (-1, -0.3), (0.3, -1), (-0.3, 1)])
    beside = [model.first_hits(*sight.rays(places + nudge), sight.near - TIE) for nudge in nudges]
    at_a_step = np.ptp(np.minimum(beside, 99), axis=0) > 0.01

    for crease in None, 30:
        lines = sv.silhouette_lines(model.mesh, **sight.options, crease=crease)
        visible, hidden = (times_drawn(kind, model, places, reach) for kind in lines)
        assert (visible + hidden <= 1).all()
        assert visible[at_a_step].all() and not visible[~maybe & ~on_cut].any()
        if crease:
            assert visible[surely].all() and (visible + hidden)[model.on_lines(points)[0]].all()
        # Nothing is drawn across a face, unless the near plane cuts it.
        if sight.depths(CORNERS).min() > sight.near:
            on_lines = model.on_lines(ON_EDGES)[1]
            ends = np.stack([np.floor(ON_EDGES[on_lines]), np.ceil(ON_EDGES[on_lines])], axis=1)
            edges = shapely.multilinestrings(sight.drawn(ends.reshape(-1, 3)).reshape(-1, 2, 2))
            for kind in lines:
                along = shapely.points(shapely.get_coordinates(on_the_grid(kind, model).segmentize(0.3)))
                assert shapely.dwithin(along, edges, 1e-4 * sight.zooms(CORNERS).max()).all()


CHECKS = [check_shadow, check_outline, check_lines]


@pytest.mark.parametrize("check", CHECKS)
def test_scenes_on_a_grid_agree_with_ray_casts(check):
    assert failures(check, range(60 if check is check_lines else 120)) == []


def failures(check, seeds):
    failed = []
    for seed in seeds:
        try:
            check(seed)
        except AssertionError:
            failed.append(seed)
    return failed


if __name__ == "__main__":
    for each in CHECKS:
        print(each.__name__, "fails for the seeds", failures(each, range(int(sys.argv[1]))), flush=True)
