"""Ellipsoids that are spread out as a surface is.

The surface of the unit ball has covariance I / 3. So the image of that ball under A is taken to stand for any
surface whose covariance is A A^T / 3. A sphere gives itself, and a box about the area of its own shadow.
"""

from typing import Any, NamedTuple

import numpy as np

from volumes.arrays import Floats, Ints

THINNEST = 0.01  # of its length, so that even a flat ellipsoid has an inside


class Ellipsoids(NamedTuple):
    centres: Floats  # (..., 3)
    spreads: Floats  # (..., 3, 3): A A^T

    def pick(self, index: Any) -> "Ellipsoids":
        return Ellipsoids(self.centres[index], self.spreads[index])

    def moved(self, linear: Floats, offsets: Floats) -> "Ellipsoids":
        return Ellipsoids(
            (linear @ self.centres[..., None])[..., 0] + offsets,
            linear @ self.spreads @ np.ascontiguousarray(linear.mT),
        )

    def merged(self, areas: Floats) -> "Ellipsoids":
        """One ellipsoid for all those on the last axis, whose surfaces have these `areas`."""
        shares = areas / areas.sum()
        centres = shares @ self.centres
        apart = self.centres - centres[..., None, :]
        within = np.einsum("p,...pij->...ij", shares, self.spreads)
        return Ellipsoids(centres, within + 3 * (apart.mT * shares) @ apart)

    def reach(self, directions: Floats) -> Floats:
        """How far each extends from its centre along a unit direction."""
        squares = np.vecdot(directions, (self.spreads @ directions[..., None])[..., 0])
        reaches: Floats = np.sqrt(np.maximum(squares, 0))
        return reaches

    def squeezed(self, vectors: Floats) -> Floats:
        """The vectors, in the space where each ellipsoid is the unit ball."""
        return np.linalg.solve(self.axes, vectors[..., None])[..., 0]

    @property
    def radii(self) -> Floats:
        """The root mean square of each one's three half axes."""
        radii: Floats = np.sqrt(np.einsum("...ii", self.spreads) / 3)
        return radii

    @property
    def axes(self) -> Floats:
        """A, which takes the unit ball to the ellipsoid and does not mirror."""
        return np.linalg.cholesky(self.spreads + (THINNEST * self.radii[..., None, None]) ** 2 * np.eye(3))


def fit_ellipsoid(triangles: Floats) -> tuple[Ellipsoids, float]:
    """The ellipsoid of (n, 3, 3) triangles, and their area."""
    centres = triangles.mean(axis=1)
    spokes = triangles - centres[:, None]
    areas = np.linalg.norm(np.cross(spokes[:, 0], spokes[:, 1]), axis=1) * 1.5
    # A triangle's covariance is a twelfth of the sum over its corners.
    each = Ellipsoids(centres, spokes.mT @ spokes / 4)
    return each.merged(areas if areas.any() else areas + 1), float(areas.sum())


def outermost(points: Floats, ellipsoid: Ellipsoids, directions: Floats) -> Ints:
    """Which point lies farthest along each direction, once their ellipsoid is squeezed to a ball."""
    facings = directions @ np.linalg.inv(ellipsoid.axes)
    return np.array([(points @ facing).argmax() for facing in facings])
