"""Giving a light a size, and changing it."""

import math

import numpy as np

from volumes.scene.lights import DirectionalLight, Light, PointLight, RectLight, has_size
from volumes.scene.scene import Scene
from volumes.techniques.base import Technique, Workings
from volumes.techniques.options import options_of, values_of
from volumes.techniques.registry import RAYTRACED, entry_of, is_users
from volumes.view.description import View
from volumes.viewer.session import Session

# Degrees across, as seen from the target of the scene's camera.
SMALLEST, USUAL, LARGEST = 0.25, 6.0, 60.0
STEP = 1.25
OPTION = "light_size"  # of a technique that follows the light's size unless it is given one
SIZE_GIVEN = "Soft shadows need a light with a size, so this one now has one. [ and ] change it."


def chosen(view: View) -> int | None:
    """The light that the overlays are about."""
    return min(view.casting_lights, key=lambda index: index != view.light, default=None)


def matters(view: View) -> bool:
    """Whether the picture depends on the light's size."""

    def follows(technique: Technique) -> bool:
        if option := options_of(technique).get(OPTION):
            automatic = values_of(technique)[OPTION] is None and option.applies(technique, view.shown_scene)
            return automatic and view.has_sized_light
        if is_users(technique):  # we cannot tell
            return view.has_sized_light
        return Workings.PENUMBRAE in technique.can_show or entry_of(technique) == RAYTRACED

    measured = view.has_sized_light and not view.overlays.isdisjoint(["errors", "wedges"])
    return measured or any(map(follows, view.techniques))


def angle_of(scene: Scene, light: Light) -> float:
    """How large the light looks from the camera's target, in degrees across its longest side."""
    if isinstance(light, DirectionalLight):
        return light.source_angle
    assert isinstance(light, PointLight)
    half = max(light.size) / 2 if isinstance(light, RectLight) else light.source_radius
    return 2 * math.degrees(math.atan2(half, _distance(scene, light)))


def set_angle(session: Session, index: int, angle: float) -> None:
    """Gives a light this size in degrees, until the view is reset. A panel keeps its proportions."""
    light = session.view.lights[index]
    session.message = session.message.removeprefix(SIZE_GIVEN)
    if isinstance(light, PointLight):
        half = _distance(session.view.scene, light) * math.tan(math.radians(angle / 2))
        if isinstance(light, RectLight):
            sides = np.array(light.size if any(light.size) else (1, 1))
            name, value = "size", 2 * half * sides / sides.max()
        else:
            name, value = "source_radius", np.float64(half)
    else:
        name, value = "source_angle", np.float64(angle)
    session.view.hold_light(index, {name: value})
    session.view.light = index


def resize(session: Session, steps: float) -> None:
    """Makes the chosen light larger or smaller. Below the smallest size, it becomes a point."""
    if (index := chosen(session.view)) is not None:
        angle = angle_of(session.view.scene, session.view.lights[index])
        wanted = angle * STEP**steps if angle else USUAL / 4 * (steps > 0)
        set_angle(session, index, 0 if wanted < SMALLEST and steps < 0 else min(wanted, max(angle, LARGEST)))


def give_a_size(session: Session) -> None:
    """Gives a point light a size, when the user asks for soft shadows and would see hard ones."""
    if not session.view.has_sized_light and (index := chosen(session.view)) is not None:
        set_angle(session, index, USUAL)
        session.say(SIZE_GIVEN)


def size_in_words(light: Light) -> str:
    if not has_size(light):
        return "a point"
    if isinstance(light, RectLight):
        return "{:.3g} by {:.3g}".format(*light.size)
    if isinstance(light, PointLight):
        return f"radius {light.source_radius:.3g}"
    assert isinstance(light, DirectionalLight)
    return f"{light.source_angle:.3g} degrees"


def _distance(scene: Scene, light: PointLight) -> float:
    """From a lamp to the camera's target. A torch, or a very close lamp, counts as a little way off."""
    reach = 0 if light.follows_camera else math.dist(light.position, scene.camera.target)
    return max(reach, 0.2 * math.dist(scene.camera.eye, scene.camera.target))
