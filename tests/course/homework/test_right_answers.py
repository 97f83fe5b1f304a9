"""Right answers pass, however they are written."""

import sys

import numpy as np
import pytest

import volumes as sv
from volumes.techniques.user_files import load_technique

OTHERWISE = {
    "facing": """
import numpy as np
def facing(vertices, faces, light):
    for face in faces:
        corners = [[*vertices[v], 1] for v in face]
        yield int(np.linalg.det([*corners, light]) <= 0)
""",
    "silhouette": """
def silhouette(faces, lit):
    owner = {(face[i - 1], face[i]): lit[f] for f, face in enumerate(faces) for i in range(3)}
    return {edge for edge in owner if owner[edge] and not owner[edge[::-1]]}
""",
    "extrusion": """
import numpy as np
def extrude(vertices, light):
    rays = [v - light[:3] if light[3] == 1 else -light[:3] for v in vertices]
    return np.float32([(*v, 1) for v in vertices] + [(*(r / np.linalg.norm(r)), 0) for r in rays])
def sides(edges, n):
    a, b = edges.T
    return np.vstack([np.zeros((0, 3)), np.c_[a, a + n, b + n], np.c_[b + n, b, a]])
""",
    "caps": """
def caps(faces, lit, n):
    return [[(b, c, a) for a, b, c in faces[lit]], faces[~lit] + n]
""",
    "counting": """
from dataclasses import dataclass
from enum import IntEnum
Op = IntEnum("Op", {"INCR": 1, "DECR": -1, "KEEP": 0})
z_pass = lambda f, p: p * (2 * f - 1.0)
def z_fail(f, p):
    return {(False, False): Op.INCR, (True, False): Op.DECR}.get((f, p), Op.KEEP)
if __name__ == "__main__":
    print(z_fail(True, True))
""",
    "broken_meshes": """
from helper import cancel
def turn_to_light(faces, lit):
    return list(faces[lit]) + [(b, a, c) for a, b, c in faces[~lit]]
def boundary(faces):
    return cancel((face[i - 1], face[i]) for face in faces for i in range(3))
""",
    "shadow_map": """
import math
def in_shadow(point, light_matrix, depth_map, bias):
    *xyz, w = light_matrix.dot([*point, 1])
    if not all(-w <= value <= w for value in xyz):
        return 0
    u, v, depth = (0.5 * value / w + 0.5 for value in xyz)
    rows, columns = depth_map.shape
    return depth - bias >= depth_map[min(math.floor(v * rows), rows - 1)][round(u * columns - 0.5)]
""",
}
HELPER = """
def cancel(edges):
    left = []
    for a, b in edges:
        left.remove((b, a)) if (b, a) in left else left.append((a, b))
    return left
"""


def test_the_solutions_pass(homework):
    status, out, err = homework.run("check", homework.folder)
    assert (status, out.splitlines()[-1], err) == (0, "7 of 7 passed", "")


@pytest.mark.parametrize("name", OTHERWISE)
def test_other_right_answers_pass_as_windows_saves_them(homework, name):
    homework.path(name).write_text("# Zoë\n" + OTHERWISE[name], encoding="utf-8-sig", newline="\r\n")
    (homework.folder / "helper.py").write_text(HELPER)
    result = homework.grade(name)
    assert result["status"] == "passed", result


def test_right_answers_draw_the_shadows_that_rays_do(homework, renderer, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())

    def wrong(scene, name):
        scene = sv.load_scene(scene)
        drawn = renderer.visibility(scene, load_technique(homework.folder / "view.py", name))
        return np.nanmean(abs(drawn - renderer.visibility(scene, sv.RayTraced())))

    assert wrong("silhouette", "Closed") < 0.001
    assert wrong("broken-meshes", "AnyMesh") < 0.001 < 0.02 < wrong("broken-meshes", "Closed")
    (homework.folder / "helper.py").write_text(HELPER)
    for name, text in OTHERWISE.items():
        homework.path(name).write_text(text)
    assert wrong("silhouette", "Closed") < 0.001 and wrong("broken-meshes", "AnyMesh") < 0.001
