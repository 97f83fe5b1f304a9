"""Scenes of boxes and sheets on a coarse grid, and their true pictures by float64 ray casts.

Everything is flush with something, and lights and cameras stand on faces, edges and corners. The truth is
worked out in whole numbers, before the scene is scaled, turned, moved or rounded to float32.
"""

from itertools import product

import numpy as np
from trimesh import creation, util
from trimesh.transformations import random_rotation_matrix

import volumes as sv
from tests.support.meshes import raw
from tests.support.stages import placed

AMBIENT, INTENSITY = 0.2, 0.8
CUBE = creation.box(bounds=[(0, 0, 0), (1, 1, 1)])
WAYS = np.array(list(product((0, 1, -1), repeat=3)), float)
HAIR = 1e-7  # far below a pixel, and far above float64's rounding


class Grid:
    """`boxes` are (n, 2, 3) least and greatest corners. A sheet is a box with no thickness."""

    def __init__(self, seed):
        rng = self._rng = np.random.default_rng(seed)
        least = rng.integers((-3, 0, -3), (3, 2, 3), (rng.integers(1, 6), 3))
        sides = rng.integers(1, 4, least.shape)
        sides[np.arange(len(sides)), rng.integers(0, 3, len(sides))] *= rng.random(len(sides)) < 0.65
        half = rng.choice([4, 4, 4, 100, 10_000])
        ground = (-half, -rng.integers(2), -half), (half, 0, half)
        self.boxes = np.array([*zip(least, least + sides, strict=True), ground], float)
        self.merged = rng.random() < 0.3
        self.visible = (rng.random(len(self.boxes)) < 0.88) | self.merged
        self.visible[-1] = True

        self.light = np.append(self._place(), 1)
        if rng.random() < 0.4:
            self.light = np.append(WAYS[rng.integers(1, 27)] * rng.integers(1, 3, 3), 0)
            self.light[1] = abs(self.light[1])
        self.eye = self._place() if rng.random() < 0.5 else rng.integers((-7, 1, -7), 8).astype(float)
        self.target = self.eye + WAYS[rng.integers(1, 27)] if rng.random() < 0.4 else self._place()
        if (self.target == self.eye).all():
            self.target = self.eye - (1, 1, 1)
        self.up = (0, 1, 0) if (self.target - self.eye)[::2].any() else (0, 0, 1)
        self.near, self.height = (
            rng.choice([0.013, 0.13]),
            rng.choice([4, 8, 12]) if rng.random() < 0.4 else None,
        )

        self.scale = 10.0 ** rng.choice([0, 0, -1, rng.uniform(-4, 6)])
        self.world = placed(self.scale * rng.choice([0, 0, 7]) * rng.integers(-3, 4, 3), self.scale)
        if rng.random() < 0.3:
            self.world = self.world @ random_rotation_matrix(rng.random(3))
        # In float32, a huge floor that is turned is itself misplaced by part of a pixel.
        self.dtype = np.float32 if rng.random() < 0.3 and half < 10_000 else np.float64
        self._instanced = not self.merged and rng.random() < 0.5

    def _place(self):
        """Mostly a corner of a box, or the middle of an edge, a face or the box itself."""
        rng = self._rng
        if rng.random() < 0.35:
            return rng.integers((-4, 0, -4), 6) / rng.choice([1.0, 2.0])
        least, most = self.boxes[rng.integers(len(self.boxes) - 1)]
        return least + (most - least) * rng.integers(0, 3, 3) / 2

    def in_world(self, points):
        return points @ self.world[:3, :3].T + self.world[:3, 3]

    def meshes(self):
        parts = [_mesh(*box) for box in self.boxes]
        parts = [util.concatenate(parts)] if self.merged else parts
        return [raw(self.in_world(part.vertices).astype(self.dtype), part.faces) for part in parts]

    def source(self):
        if self.light[3]:
            return sv.PointLight(self.in_world(self.light[:3]), intensity=INTENSITY)
        return sv.DirectionalLight(-self.world[:3, :3] @ self.light[:3], intensity=INTENSITY)

    def scene(self):
        white = sv.Material((1, 1, 1))
        objects = [
            sv.Object(m, visible=v, material=white) for m, v in zip(self.meshes(), self.visible, strict=False)
        ]
        for thing, (least, most) in zip(objects, self.boxes, strict=True) if self._instanced else ():
            if (most > least).all():  # a mirrored and stretched cube
                transform = self.world @ placed((most[0], *least[1:]), (most - least) * (-1, 1, 1))
                thing.mesh, thing.transform = CUBE, transform.astype(self.dtype)
        ends, height = (
            self.in_world(np.array([self.eye, self.target])),
            self.height and self.height * self.scale,
        )
        camera = sv.Camera(*ends, self.world[:3, :3] @ self.up, 60, self.near * self.scale, height=height)
        dark, ambient = sv.Background((0, 0, 0)), sv.EnvironmentLight((AMBIENT,) * 3)
        return sv.Scene(objects, [self.source()], camera, background=dark, environment=ambient, srgb=False)

    def lights(self, *, seen=True):
        """Where the rules for ties let the light count as being. A lamp on a solid is just outside it.

        If the solid holds the camera, it is a room, and the lamp is just inside it.
        """
        if not self.light[3]:
            return [self.light]
        lamps, (least, most) = self.light[:3] + HAIR * WAYS, self.boxes.swapaxes(0, 1)
        ahead = self.target - self.eye
        camera = self.eye + self.near * ahead / np.linalg.norm(ahead)
        rooms = ((least < camera) & (camera < most)).all(axis=1) & seen
        within = ((least < lamps[:, None]) & (lamps[:, None] < most)).all(axis=2)
        inside = (within != rooms).sum(axis=1)
        on = ((least <= lamps[:, None]) & (lamps[:, None] <= most)).all(axis=2) & (most > least).all(axis=1)
        on = np.where(rooms, ~within, on)
        allowed = on.sum(axis=1) == on.sum(axis=1).min()
        if self.merged:  # welded boxes may no longer be closed, and a lamp on such faces stays in their plane
            allowed |= (inside == inside.min()) | (within.sum(axis=1) == within.sum(axis=1).min())
        # A huge floor that is turned has a wide tolerance, and a camera that close to its face is on it.
        marginal = np.minimum(camera - least, most - camera).min(axis=1) < 1e-6 * (most - least).max(axis=1)
        outside = self.lights(seen=False) if (rooms & marginal).any() else []
        return [*(np.append(lamp, 1) for lamp in lamps[allowed]), *outside]

    def blocked(self, points, light):
        entry, leave = _crossings(self.boxes, points, light[:3] - light[3] * points)
        end = 1 - 1e-12 if light[3] else np.inf
        return (((entry > 0) & (entry < end)) | ((leave > 0) & (leave < end))).any(axis=1)

    def depths(self, camera, size):
        """Of the surface that each pixel shows."""
        starts, steps = (rays.reshape(-1, 3) for rays in camera.rays(size))
        return camera.near + _first_crossings(self.boxes[self.visible], starts, steps).min(axis=1)

    def pictures(self, size):
        """The brightness of each pixel, for each of `lights`."""
        camera = sv.Camera(self.eye, self.target, self.up, 60, self.near, height=self.height)
        starts, steps = (rays.reshape(-1, 3) for rays in camera.rays(size))
        boxes = self.boxes[self.visible]
        distances = _first_crossings(boxes, starts, steps)
        hit = np.isfinite(distances).any(axis=1)
        points = starts[hit] + distances[hit].min(axis=1)[:, None] * steps[hit]
        axes = abs(points[:, None] - boxes[distances[hit].argmin(axis=1)]).min(axis=1).argmin(axis=1)
        normals = -np.eye(3)[axes] * np.sign(steps[hit])
        for light in self.lights():
            to_light = light[:3] - light[3] * points
            cosines = np.vecdot(normals, to_light) / np.linalg.norm(to_light, axis=1).clip(1e-300)
            picture = np.zeros(len(hit))
            picture[hit] = AMBIENT + INTENSITY * cosines.clip(0) * ~self.blocked(
                points + 1e-9 * normals, light
            )
            yield picture.reshape(size[::-1])


def _mesh(least, most):
    vertices = least + CUBE.vertices * (most - least)
    flat = np.flatnonzero(most == least)
    return raw(vertices, CUBE.faces[CUBE.face_normals[:, flat[0]] > 0.5] if len(flat) else CUBE.faces)


def _first_crossings(boxes, starts, steps):
    entry, leave = _crossings(boxes, starts, steps)
    return np.where(entry > 0, entry, np.where(leave > 0, leave, np.inf))


def _crossings(boxes, starts, steps):
    """(rays, boxes) twice: where each line enters and leaves each box, or NaN."""
    starts, steps = (rays.T.copy() for rays in (starts, steps))  # NumPy is quick along a long last axis
    with np.errstate(all="ignore"):
        first, second = ((boxes[:, side, :, None] - starts) / steps for side in (0, 1))
    entry, leave = np.fmin(first, second).max(axis=1), np.fmax(first, second).min(axis=1)
    return np.where(entry <= leave, [entry, leave], np.nan).swapaxes(1, 2)
