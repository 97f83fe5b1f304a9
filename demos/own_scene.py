"""Two tentacles under a swinging lamp.

Open this file with `volumes demo`, change something, and save it.
"""

import math
from pathlib import Path

import trimesh
from trimesh.transformations import translation_matrix

import volumes as sv

floor = sv.Object(trimesh.creation.box((12, 0.1, 12)), translation_matrix((0, -0.05, 0)), casts=False)
floor.material = sv.Material((0.55, 0.5, 0.42))
lamp = sv.PointLight((0, 5, 2))
scene = sv.Scene([floor], [lamp], sv.Camera((0, 4, 7), (0, 1, 0)), duration=4)


def swing(time):
    lamp.position = 2 * math.sin(math.tau * time / 4), 5, 2


scene.animations.append(swing)

tentacle = sv.load_scene(Path(__file__).parent / "../meshes/tentacle.glb")
scene.place(tentacle, translation_matrix((-1.5, 0, 0)))
scene.place(tentacle, translation_matrix((1.5, 0, 0)), time_offset=1)
