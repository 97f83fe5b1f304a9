"""A staged model as a catalogue shows it: with no floor to be seen, but a soft shadow to stand on."""

import numpy as np

from volumes.formats.model import Model
from volumes.formats.staging.stage import stage_model
from volumes.scene.lights import DirectionalLight
from volumes.scene.objects import StagedFloor
from volumes.scene.scene import Scene

SUN_ANGLE, _SKY_ANGLE = 20, 60  # degrees across
_SKY_SHARE = 0.4  # of the light
_WIDER = np.diag([10.0, 1, 10, 1])  # a catcher does not fade out, so its edge would cut a long shadow


def catch_on_floor(scene: Scene) -> bool:
    """Makes the staged floor a shadow catcher. Returns whether there is one."""
    floors = [item for item in scene.objects if isinstance(item, StagedFloor)]
    for floor in floors:
        floor.catcher, floor.transform = True, floor.transform @ _WIDER
    return bool(floors)


def soften(scene: Scene, sun_angle: float) -> None:
    """Widens the suns, and adds a wide light from above, whose shadow is darkest where the model stands."""
    for light in scene.lights:
        light.intensity *= 1 - _SKY_SHARE
        if isinstance(light, DirectionalLight):
            light.source_angle = light.source_angle or sun_angle
    color = scene.lights[0].color  # so that both shadows are grey
    scene.lights.append(
        DirectionalLight((0, -1, 0), source_angle=_SKY_ANGLE, intensity=_SKY_SHARE, color=color)
    )
    if scene.camera.framed_for:  # staging chose it, and the shadow has grown since
        objects = [item for item in scene.objects if not isinstance(item, StagedFloor)]
        scene.camera = stage_model(
            Model(objects, scene.lights, None, scene.animations, scene.duration)
        ).camera
