"""Walking through a scene. The body is an upright cylinder that floats one step above the ground.

Rays go down from it to find the ground, so it climbs whatever it floats over. Whatever it touches pushes it
sideways, so it slides along walls. All lengths are in heights of the eye, so that any scale will do.
"""

import math

import numpy as np
from attrs import frozen

from volumes.arrays import Bools, Floats
from volumes.casting.caster_set import CasterSet
from volumes.geometry.aabb import overlap, triangles_within
from volumes.geometry.rays import hit_distances
from volumes.geometry.transforms import UP, direction_at, face_normals, unit_rows

RADIUS, STEP, HEAD = 0.13, 0.22, 1.08  # the cylinder runs from the highest step to the top of the head
STEEPEST = math.radians(50)  # of the slopes that can be stood on
GRAVITY, FASTEST_FALL = 6.0, 6.0
LONGEST_MOVE = 0.7 * RADIUS  # at once. It is less than the radius, so the body cannot pass through a wall.
SLACK = 0.02 * RADIUS  # by which the body may overlap a wall
PUSHES = 8  # enough to come to rest in a corner
RISING_SECONDS = 0.08  # that the eye takes to follow the feet up a step
_WIDEST = RADIUS + LONGEST_MOVE
_REACH = np.array([(-_WIDEST, -STEP, -_WIDEST), (_WIDEST, HEAD + STEP, _WIDEST)])  # an AABB around any move
_SOLE = np.array([(0, 0, 0), *(0.9 * RADIUS * direction_at(heading, 0) for heading in range(0, 360, 45))])


@frozen(eq=False)
class Obstacles:
    """The `rows` of a caster set that cannot be walked through, as they are at one moment."""

    casters: CasterSet
    rows: Bools

    def within(self, box: Floats) -> Floats:
        return self.casters.triangles_in(box, self.rows)

    def stamp(self, box: Floats) -> object:
        """A value that changes whenever something in the AABB moves."""
        return self.casters.placement.stamp(np.flatnonzero(self.rows & overlap(self.casters.bounds, box)))

    @property
    def bottom(self) -> float:
        return float(self.casters.bounds[self.rows, 0, 1].min())


class Walker:
    """`feet` is a place in the world, and the eye is `height` above it."""

    def __init__(self, feet: Floats, height: float) -> None:
        self.feet, self.height = feet, height
        self._falling = 0.0  # the speed of its fall
        self._stoop = 0.0  # how far the eye lags below its height
        self._firm_ground = feet  # where it last stood with all of its sole
        self._at_rest: object = None

    @property
    def eye(self) -> Floats:
        return np.asarray(self.feet + self.height * (1 - self._stoop) * UP)

    def walk(self, obstacles: Obstacles, velocity: Floats, seconds: float) -> None:
        """Tries to keep a level `velocity`, in heights a second. It falls, and moving things push it."""
        self._stoop *= math.exp(-seconds / RISING_SECONDS) * (self._stoop > 1e-3)
        speed = math.hypot(*velocity)
        if not (speed or self._falling) and self._stamp(obstacles) == self._at_rest:
            return
        self._at_rest = self._stamp(obstacles)
        fastest = max(speed, self._faster(seconds) * bool(self._falling))
        moves = max(math.ceil(fastest * seconds / LONGEST_MOVE), 1)
        for _ in range(moves):
            near = NearbyTriangles(obstacles, self.feet, self.height)
            # A body that cannot go on may still fall.
            if not self._move(near, velocity, seconds / moves) and speed:
                self._move(near, 0 * velocity, seconds / moves)

    def _stamp(self, obstacles: Obstacles) -> object:
        return obstacles.stamp(self.feet + self.height * _REACH), self.feet.tobytes(), self.height

    def _faster(self, seconds: float) -> float:
        return min(self._falling + GRAVITY * seconds, FASTEST_FALL)

    def _move(self, near: "NearbyTriangles", velocity: Floats, seconds: float) -> bool:
        """One short move. Returns whether there was room for it."""
        place = near.pushed_clear(velocity * seconds)
        grounds, falling = near.grounds(place), self._faster(seconds)
        ground = max(grounds.max(), near.bottom)
        downhill = math.hypot(*place) * math.tan(STEEPEST) * (not self._falling)
        place[1] = max(ground, -max(min(falling * seconds, LONGEST_MOVE), downhill))
        landed = place[1] == ground
        if abs(place[1]) > SLACK:
            place = near.pushed_clear(place)
        if near.lies_between(place) or SLACK < near.overlap(place) > near.overlap(np.zeros(3)):
            self._falling = 0.0
            return False
        if abs(place).max() > 1e-9:  # rounding alone must not make a new picture
            self.feet = self.feet + self.height * place
        self._falling, self._stoop = 0.0 if landed else falling, min(self._stoop + max(place[1], 0), STEP)
        if grounds.min() > place[1] - SLACK:
            self._firm_ground = self.feet
        elif landed and grounds.max() < ground and self._firm_ground[1] > self.feet[1] + STEP * self.height:
            self.feet = self._firm_ground  # it has fallen out of the scene, with no way back up
        return True


class NearbyTriangles:
    """The triangles that a body may touch in one move. Places are measured from its `feet`."""

    def __init__(self, obstacles: Obstacles, feet: Floats, height: float) -> None:
        self._triangles = (obstacles.within(feet + height * _REACH) - feet) / height
        self.bottom = (obstacles.bottom - feet[1]) / height  # under everything lies an unseen floor
        self._walls: dict[float, Floats] = {}

    def grounds(self, place: Floats) -> Floats:
        """For each ray of the sole, the level of the first ground under the body, or minus infinity."""
        starts = place + _SOLE + STEP * UP
        below = self._within(place + np.array([(-RADIUS, -np.inf, -RADIUS), (RADIUS, STEP, RADIUS)]))
        distances = hit_distances(below[is_level(below)], starts, -UP)
        levels: Floats = starts[:, 1] - distances.min(axis=1, initial=np.inf)
        return levels

    def pushed_clear(self, place: Floats) -> Floats:
        """`place`, moved sideways until the body touches nothing, if there is room."""
        place = place.copy()
        for _ in range(PUSHES):
            away = self._from_nearest_wall(place)
            if not 0 < (gap := math.hypot(*away)) < RADIUS * (1 - 1e-6):
                break
            place[::2] += away * (RADIUS - gap) / gap
            place[::2] *= LONGEST_MOVE / max(math.hypot(*place[::2]), LONGEST_MOVE)
        return place

    def overlap(self, place: Floats) -> float:
        """How far anything reaches into the body."""
        if self._meets(place + STEP * UP, (HEAD - STEP) * UP):
            return RADIUS  # such as a low ceiling, whose edges are far off
        return RADIUS - math.hypot(*self._from_nearest_wall(place))

    def lies_between(self, place: Floats) -> bool:
        """Whether the eye would pass through something. A body that is squeezed may get that close."""
        return self._meets(UP, place)

    def _meets(self, start: Floats, step: Floats) -> bool:
        near = self._within(np.sort([start, start + step], axis=0))
        return bool(len(near) and hit_distances(near, start, step).min() <= 1)

    def _within(self, box: Floats) -> Floats:
        return triangles_within(self._triangles, box)

    def _from_nearest_wall(self, place: Floats) -> Floats:
        """The (x, z) offset from the nearest wall to the body's axis."""
        level = round(place[1] / SLACK) * SLACK
        if level not in self._walls:
            slab = np.array([(-np.inf, level + STEP, -np.inf), (np.inf, level + HEAD, np.inf)])
            self._walls[level] = seen_from_above(self._within(slab), *slab[:, 1])
        tails, heads = self._walls[level] - place[::2, None]
        if not tails.size:
            return np.array([np.inf, 0])
        edges = heads - tails
        along = -(tails * edges).sum(axis=0) / (edges * edges).sum(axis=0).clip(1e-30)
        nearest = tails + along.clip(0, 1) * edges
        offset: Floats = -nearest[:, (nearest * nearest).sum(axis=0).argmin()]
        return offset


def is_level(triangles: Floats) -> Bools:
    """Whether each triangle can be stood on. Either side will do, since models are often wound wrongly."""
    return np.asarray(abs(unit_rows(face_normals(triangles))[:, 1]) >= math.cos(STEEPEST))


def seen_from_above(triangles: Floats, low: float, high: float) -> Floats:
    """The edges of the triangles' parts between two levels, as (2, 2, n): tails and heads, x and z."""
    order = triangles[..., 1].argsort(axis=1)
    bottom, middle, top = np.take_along_axis(triangles, order[..., None], axis=1).transpose(1, 2, 0)

    def at(level: float, lower: Floats, upper: Floats) -> Floats:
        share = (level - lower[1]) / (upper[1] - lower[1]).clip(1e-30)
        point: Floats = lower[::2] + share.clip(0, 1) * (upper[::2] - lower[::2])
        return point

    # Each part has five corners, of which some may be the same. Go up the two short edges, and down the long.
    bend = np.where(middle[1] > high, at(high, bottom, middle), at(low, middle, top))
    first = np.where(middle[1] < low, bend, at(low, bottom, middle))
    last = np.where(middle[1] > high, bend, at(high, middle, top))
    corners = [first, bend, last, at(high, bottom, top), at(low, bottom, top)]
    return np.array([np.hstack(corners), np.hstack(corners[1:] + corners[:1])])
