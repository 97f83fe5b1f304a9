"""Something to drag each light by, even one that is off screen or infinitely far."""

import math
from collections.abc import Container

import numpy as np
from attrs import evolve, frozen

from volumes.arrays import Floats
from volumes.casting.soft.emitter import emitter_of
from volumes.frame.camera_view import CameraView
from volumes.geometry.clipping import side_planes
from volumes.geometry.transforms import looking_along, unit
from volumes.scene.camera import pivot_of
from volumes.scene.lights import DirectionalLight, Light, PointLight, RectLight, SpotLight, has_size
from volumes.scene.projectors import Projector
from volumes.scene.scene import Scene
from volumes.view.navigation import distance, place_of, point_at

INSIDE = 0.9  # of the way from the picture's centre to its edge: as far out as a handle goes
# Of the camera's distance: from the pivot to a directional light's handle, until it is dragged.
SUN_DISTANCE = 0.4


@frozen(eq=False)
class Handle:
    """`point` lies on the line from `pivot` to the light, `share` of the way there."""

    index: int
    light: Light
    pivot: Floats
    point: Floats
    share: float

    @property
    def is_round(self) -> bool:
        return not isinstance(self.light, RectLight)

    @property
    def is_in_place(self) -> bool:
        return self.share == 1 and isinstance(self.light, PointLight)

    def outline_on(self, frustum: CameraView) -> list[Floats]:
        """The outline of a light that has a size, scaled so that from the pivot it looks like the light."""
        if not has_size(self.light):
            return []
        emitter, turns = emitter_of(self.light), np.linspace(0, math.tau, 32, endpoint=False)
        circle = emitter.radius * np.c_[np.cos(turns), np.sin(turns)]
        if isinstance(self.light, RectLight):
            corners = np.array([(1, 1), (-1, 1), (-1, -1), (1, -1)])
            offsets = self.share * corners @ [emitter.right, emitter.up]
        elif isinstance(self.light, PointLight):
            offsets = self.share * circle @ frustum.axes[:2]
        else:
            axes = looking_along(self.pivot - self.point, frustum.axes[1])
            offsets = math.dist(self.point, self.pivot) * circle @ axes[:2]
        places = [
            place for offset in offsets if (place := place_of(frustum, self.point + offset)) is not None
        ]
        return places if len(places) == len(offsets) else []

    def grabbed(self) -> "Handle":
        """A copy that keeps the light as it is when a drag begins."""
        return evolve(self, light=evolve(self.light))

    def dragged_to(self, frustum: CameraView, place: Floats) -> dict[str, Floats]:
        """The light's new attributes, once the handle has slid across the picture to `place`."""
        offset = point_at(frustum, place, float(frustum.depths(self.point))) - self.pivot
        if not isinstance(self.light, PointLight):
            # The length does not change the light. It records how far out the handle was left.
            return {"direction": -offset / _sun_distance(frustum)} if offset.any() else {}
        position = self.pivot + offset / self.share
        if not isinstance(self.light, SpotLight | RectLight | Projector):
            return {"position": position}
        aim = self.light.position + unit(self.light.direction) * math.dist(self.light.position, self.pivot)
        return {"position": position, "direction": aim - position if (aim != position).any() else -offset}


def handles(scene: Scene, frustum: CameraView, held: Container[tuple[int, str]] = ()) -> list[Handle]:
    """One for each light that casts. `held` is the view's `held_lights`: a dragged sun's handle stays put."""
    pivot, placed = pivot_of(frustum.camera), []
    for index, light in enumerate(scene.lights):
        if light.follows_camera or not (light.on and light.shadows):
            continue
        way = light.homogeneous[:3] - light.homogeneous[3] * pivot
        if isinstance(light, DirectionalLight):
            way = (-light.direction if (index, "direction") in held else way) * _sun_distance(frustum)
        share = _share_in_view(frustum, pivot, way)
        placed.append(Handle(index, light, pivot, pivot + share * way, share))
    return placed


def _sun_distance(frustum: CameraView) -> float:
    return SUN_DISTANCE * distance(frustum.camera)


def _share_in_view(frustum: CameraView, start: Floats, way: Floats) -> float:
    planes = side_planes(frustum.to_clip, INSIDE, INSIDE)
    room, closing = planes @ np.append(start - frustum.eye, 1), -planes[:, :3] @ way
    return float(np.min(room[closing > 0] / closing[closing > 0], initial=1))
