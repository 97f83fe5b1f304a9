"""The panel's tab for the light in the scene and the air, and for walking through it."""

import math

import numpy as np
from slimgui import imgui

from volumes.geometry.aabb import aabb_around
from volumes.scene.surroundings import Haze, brightness
from volumes.view import navigation
from volumes.view.description import View
from volumes.view.labels import widgets
from volumes.view.painter import Picture
from volumes.viewer import actions
from volumes.viewer.session import Session

THICKEST = 3.0  # the haze's density times the depth of the view: a twentieth of the light gets through


def draw(session: Session, picture: Picture) -> None:
    view = session.view
    cells = widgets.Cells()
    if widgets.keyed_switch("Walk", "F2", view.walking, cells.next()):
        session.toggle_walking()
    if widgets.keyed_switch("Torch", "Y", view.torch_is_on, cells.next()):
        actions.toggle_torch(view)
    own = brightness(view.scene.environment)
    ambient = _slider("Ambient", own if view.ambient is None else view.ambient, max(own, 1))
    if ambient is not None:
        view.ambient = ambient
    haze = view.haze or Haze(0)
    if (density := _slider("Haze", haze.density, thickest_haze(view, picture))) is not None:
        view.haze_density = density
    if view.haze:
        # No keys are passed on to a text field, so the colour has sliders.
        moved, color = imgui.slider_float3(widgets.labelled("Colour"), haze.color, 0, 1, "%.2f")
        if moved:
            view.haze_color = color


def thickest_haze(view: View, picture: Picture) -> float:
    """The density at the end of the haze's slider. It does not change as the user moves."""
    table, depth = picture.sides[0].table, navigation.distance(view.scene.camera)
    if table.casts.any():  # a camera's target may be anywhere along its axis
        size = math.dist(*aabb_around(table.bounds[table.casts]))
        depth = size / 4 if view.walking else float(np.clip(depth, size / 4, 4 * size))
    return max(THICKEST / depth, 2 * view.scene.haze.density if view.scene.haze else 0)


def _slider(label: str, value: float, most: float) -> float | None:
    return widgets.root_slider(label, value, most, f"{value:.3g}" if value else "none")
