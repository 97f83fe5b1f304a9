"""Typical mistakes, each made by one edit to a solution."""

import pytest
from PIL import Image

from volumes.course.homework import grading
from volumes.course.homework.drawing import WRONG

pytestmark = pytest.mark.usefixtures("trusted")

SIDES = "(b, a, a + n), (b, a + n, b + n)"
REPEAT = "for _ in range(runs[a, b] - runs[b, a])"
BOUNDS = "max(abs(x), abs(y), abs(z)) >= 1"
LIT = "(taps >= depth).mean()"
CLAMPED = "(int(v * size) + steps).clip(0, size - 1)\n    columns = (int(u * size) + steps).clip(0, size - 1)"
MEAN = "blockers.mean() if len(blockers) else depth"
BLEND = "mix(mix(a, b, share.x), mix(c, d, share.x), share.y)"

# The exercise, the edit, the smallest example that shows it, and what must be said.
MISTAKES = [
    ("facing", "b - a, c - a", "c - a, b - a", "one triangle with a lamp", "Every face is the wrong way"),
    ("facing", " - light[3] * a", "", "one triangle with a lamp", "position is used as a direction"),
    ("facing", "light[3] * a", "a", "one triangle with a sun", "direction is used as a position"),
    ("facing", "light[:3] - light[3] * a", "light[:3] - a if light[3] else -light[:3]", "sun", "wrong side"),
    ("facing", "> 0", "> 0.001", "a very small box", "Compare with 0"),
    ("silhouette", "faces[lit]", "faces[~lit]", "tetrahedron", "from the unlit faces"),
    (
        "silhouette",
        "[(a, b) for a, b in",
        "[sorted((a, b)) for a, b in",
        "tetrahedron",
        "loses its direction",
    ),
    ("silhouette", " if (b, a) not in edges", "", "tetrahedron", "both of its faces are lit"),
    ("silhouette", "not in edges]", "not in edges and a < b]", "tetrahedron", "Edge 2-0 is missing"),
    ("silhouette", "not in edges]", "not in edges] * 2", "tetrahedron", "more than once"),
    (
        "extrusion",
        "light[3] * vertices - light[:3]",
        "light[:3] - light[3] * vertices",
        "triangle",
        "towards",
    ),
    ("extrusion", "light[3] * vertices", "vertices", "triangle with a sun", "sun is used as a lamp"),
    ("extrusion", "[away, np.zeros", "[vertices + 1000 * away, np.ones", "triangle", "not at infinity"),
    ("extrusion", "[away,", "[vertices + away,", "triangle", "not a position"),
    ("extrusion", SIDES, "(a, b, b + n), (a, b + n, a + n)", "triangle", "The sides are wound inwards"),
    ("extrusion", SIDES, "(b, a, a + n), (b, b + n, a + n)", "triangle", "Some of the side triangles"),
    ("extrusion", SIDES, "(b, a, a + n)", "triangle", "The volume is open along edge 0-3"),
    ("extrusion", SIDES, "(b, a, a + n), (b, a, b + n)", "triangle", "The volume is open along edge"),
    ("caps", "near[:, ::-1]", "near", "tetrahedron", "The far cap is wound inwards"),
    ("caps", " + n", "", "tetrahedron", "Add n"),
    ("caps", "faces[lit]", "faces", "tetrahedron", "is unlit"),
    ("caps", "near, far", "near, []", "tetrahedron", "open along edge 4-5: the far cap is missing"),
    ("counting", "1 if front else -1", "-1 if front else 1", "no far cap", "sign is wrong for a front face"),
    (
        "counting",
        "return -1 if front else 1",
        "return 1 if front else -1",
        "eye inside",
        "sign is wrong for a back",
    ),
    ("counting", "if not depth_passed", "if False", "a point inside a volume", "only the faces that pass"),
    ("counting", "if depth_passed", "if not depth_passed", "eye inside", "You ignore a back face that fails"),
    (
        "broken_meshes",
        "np.where(lit[:, None], faces, faces[:, ::-1])",
        "faces[lit]",
        "triangle",
        "is missing",
    ),
    ("broken_meshes", "faces[:, ::-1]", "faces[:, [1, 2, 0]]", "triangle", "its back to the light"),
    (
        "broken_meshes",
        REPEAT,
        "if runs[a, b] > runs[b, a]",
        "folded sheet",
        "needed twice. You return it once",
    ),
    ("broken_meshes", REPEAT, "", "sheet of two", "they cancel"),
    ("shadow_map", " + bias", "", "a sun", "acne"),
    ("shadow_map", "+ bias", "- bias", "a sun", "wrong sign"),
    ("shadow_map", "+ bias", "+ 0.03", "a", "than the one given"),
    ("shadow_map", "depth >", "depth <", "a sun", "wrong way round"),
    ("shadow_map", " / clip[3]", "", "spot", "Divide by W"),
    ("shadow_map", "(z + 1) / 2", "z", "a sun", "depths run from 0 to 1"),
    ("shadow_map", "[row, column]", "[column, row]", "a sun", "swapped"),
    ("shadow_map", "len(depth_map)", "len(depth_map) - 1", "a sun", "size - 1"),
    ("shadow_map", ", abs(z)", "", "far plane", "outside what the light sees"),
    ("shadow_map", "len(depth_map)", "16", "41 texels", "does not always have 16"),
    ("caps", "+ n", "+ faces.max() + 1", "unused vertices", "n cannot be worked out from the faces"),
    (
        "broken_meshes",
        "runs[a, b] - runs[b, a]",
        "min(runs[a, b] - runs[b, a], 2)",
        "three",
        "needed 3 times",
    ),
    ("light_matrix", "up, -back]", "up, back]", "a sun", "Z grows towards the light"),
    ("light_matrix", "[right, up, -back]", "[-right, up, -back]", "a sun", "mirror image"),
    ("light_matrix", "-(high + low)", "(high + low)", "a sun", "in the wrong place"),
    ("light_matrix", "(2 / (high - low))[:, None]", "(2 / (high - low))", "a sun", "Turn the points first"),
    ("light_matrix", "points @ axes.T", "points", "a sun", "along each of the light's axes"),
    ("light_matrix", "return matrix", "return matrix.T", "a sun", "transposed"),
    ("light_matrix", "np.radians(angle)", "angle", "a spot", "in degrees"),
    ("light_matrix", "np.radians(angle)", "np.radians(angle / 2)", "a spot", "half of the cone"),
    ("light_matrix", "-view[:3, :3] @ position", "-position", "a spot", "not at `position`"),
    ("light_matrix", "(0, 0, -1, 0)", "(0, 0, 1, 0)", "a spot", "looks backwards"),
    ("light_matrix", "-2 * far", "-far", "a spot", "At the near plane"),
    ("pcf", LIT, "taps.mean() >= depth", "radius 1", "Compare each tap first"),
    ("pcf", "taps >= depth", "taps < depth", "radius 1", "the share in shadow"),
    ("pcf", "taps >= depth", "taps > depth", "exactly as deep", "does not block it"),
    ("pcf", ".mean()", ".sum()", "radius 1", "number of lit taps"),
    ("pcf", "radius + 1", "radius", "radius 1", "stops before r"),
    ("pcf", "-radius, radius + 1", "-1, 2", "radius 2", "whatever the radius"),
    ("pcf", "[rows][:, columns]", "[columns][:, rows]", "radius 1", "swapped"),
    ("pcf", CLAMPED, CLAMPED.replace("(0, ", "(None, "), "edges", "wrap around"),
    ("pcf", "[rows][:, columns]", "[np.unique(rows)][:, np.unique(columns)]", "edges", "left out"),
    ("pcf", CLAMPED, CLAMPED.replace("int(", "round("), "radius 1", "round down"),
    ("blocker_search", "blockers.mean()", "taps.mean()", "radius 1", "Use only the blockers"),
    ("blocker_search", "blockers.mean()", "blockers.min()", "radius 1", "the nearest blocker"),
    ("blocker_search", "blockers.mean()", "blockers.sum() / taps.size", "radius 1", "number of blockers"),
    ("blocker_search", "taps < depth", "taps > depth", "radius 1", "behind the point"),
    ("blocker_search", "taps < depth", "taps <= depth", "exactly as deep", "does not block it"),
    ("blocker_search", "else depth", "else 0", "a", "return `depth` and not 0"),
    ("chebyshev", "depth <= mean", "False", "roof", "no deeper than the mean"),
    ("chebyshev", " - mean**2", "", "roof", "not the variance yet"),
    ("chebyshev", "mean_square - mean**2", "mean**2 - mean_square", "roof", "Check the signs"),
    ("chebyshev", "(depth - mean) ** 2", "(depth - mean)", "roof", "must be squared"),
    ("chebyshev", ", least_variance)\n", ", -1)\n", "flat", "at least `least_variance`"),
    ("chebyshev", ", least_variance)\n", " + least_variance, 0)\n", "roof", "only in place of"),
    ("shader", " - bias", "", "a sun", "acne"),
    ("shader", "0)) - 0.5", "0))", "a sun", "half a texel off"),
    ("shader", BLEND, "(a + b + c + d) / 4.0", "a sun", "count equally"),
    ("shader", "fract(place)", "fract(place).yx", "a sun", "s and t are swapped"),
    ("shader", "fract(place)", "round(fract(place))", "a sun", "only one texel"),
    ("shader", "? 0.0 : 1.0", "? 1.0 : 0.0", "a sun", "wrong way round"),
    ("shader", " / clip.w", "", "spot", "Divide by W"),
    (
        "shader",
        "light_matrix * vec4(position, 1.0)",
        "vec4(position, 1.0) * light_matrix",
        "a sun",
        "transposed",
    ),
    ("shader", "vec2(textureSize(depth_map, 0))", "16.0", "41 texels", "does not always have 16"),
    ("shader", "ivec2(floor(place))", "ivec2(place)", "", "at the map's edge"),
    ("shader", "vec3(1.0)))) return 1.0", "vec3(1.0)))) return 0.0", "", "outside what the light sees"),
]

# Each is right on some inputs: it leans on a size, an order or a range that the brief does not promise.
SHORTCUTS = [
    ("facing", "> 0", "> 1e-7"),
    ("facing", "> 0", "> 0.01 * np.linalg.norm(normals, axis=1) * np.linalg.norm(to_light, axis=1)"),
    ("facing", "light[3] * a", "light[3] * vertices.mean(axis=0)"),
    ("facing", "light[3] * a", "light[3] * a * light[:3].any()"),
    ("facing", "[faces.T]", "[faces.T % 256]"),
    ("silhouette", "[(a, b) for a, b in", "[divmod(100 * a + b, 100) for a, b in"),
    (
        "silhouette",
        "[(a, b) for a, b in edges if (b, a) not in edges]",
        "{a: b for a, b in edges if (b, a) not in edges}.items()",
    ),
    ("silhouette", "faces[lit]", "faces[:64][lit[:64]]"),
    ("extrusion", "[away, np.zeros", "[away.clip(-1000, 1000), np.zeros"),
    ("extrusion", "[away, np.zeros", "[away.round(6), np.zeros"),
    ("extrusion", "for a, b in edges", "for a, b in dict(edges.tolist()).items()"),
    ("extrusion", "for a, b in edges", "for a, b in zip(edges[:, 0], np.roll(edges[:, 0], -1))"),
    ("caps", "+ n", "+ len(set(faces.flat))"),
    ("caps", "+ n", "+ min(n, 100)"),
    ("broken_meshes", "runs[a, b] - runs[b, a]", "min(runs[a, b] - runs[b, a], 10)"),
    (
        "broken_meshes",
        "runs[a, b] - runs[b, a]",
        "runs[a, b] * (not runs[b, a]) or int(runs[a, b] > runs[b, a])",
    ),
    ("broken_meshes", "runs[a, b] - runs[b, a]", "runs[a, b] - bool(runs[b, a])"),
    ("broken_meshes", "faces.tolist()", "set(map(tuple, faces.tolist()))"),
    (
        "broken_meshes",
        "np.where(lit[:, None], faces, faces[:, ::-1])",
        "np.unique(np.where(lit[:, None], faces, faces[:, ::-1]), axis=0)",
    ),
    ("shadow_map", "len(depth_map)", "min(len(depth_map), 256)"),
    ("shadow_map", "+ bias", "+ max(bias, 0.005)"),
    ("shadow_map", "+ bias", "+ (bias or 0.01)"),
    ("shadow_map", "+ bias", "+ min(bias, 0.15)"),
    ("shadow_map", "clip[:3] / clip[3]", "clip[:3] / max(clip[3], 1)"),
    ("shadow_map", "abs(x), ", "x, abs(x) - 0.1, "),
    ("shadow_map", "abs(y), ", "y, abs(y) - 0.1, "),
    ("shadow_map", "abs(z))", "abs(z) - 0.1)"),
    ("shadow_map", BOUNDS, "max(np.hypot(x, y), abs(z)) >= 1"),
    ("light_matrix", " if abs(back[1]) < 0.9 else (1, 0, 0)", ""),
    ("light_matrix", "(0, 1, 0) if abs(back[1]) < 0.9 else (1, 0, 0)", "(0, 0, 1)"),
    ("light_matrix", "abs(back[1]) < 0.9", "back[1] < 0.9"),
    ("light_matrix", "-direction / np.linalg.norm(direction)", "-direction"),
    ("light_matrix", "np.cross(back, right)", "np.cross(right, back)"),
    ("light_matrix", "along.max(axis=0)", "along.max(axis=0) + 0.001"),
    ("pcf", "len(depth_map)", "min(len(depth_map), 128)"),
    ("pcf", "-radius, radius + 1", "-min(radius, 5), min(radius, 5) + 1"),
    ("pcf", "-radius, radius + 1", "-(radius or 1), (radius or 1) + 1"),
    ("pcf", "taps >= depth", "taps >= depth - 1e-4"),
    ("blocker_search", "taps < depth", "taps < min(depth, 1)"),
    ("blocker_search", "else depth", "else 1"),
    ("blocker_search", MEAN, "np.unique(blockers).mean() if len(blockers) else depth"),
    ("blocker_search", ") / blocker", ") / receiver"),
    ("blocker_search", ") / blocker", ") / max(blocker, 0.01)"),
    (
        "blocker_search",
        "light_width * (receiver - blocker) / blocker",
        "min(light_width * (receiver - blocker) / blocker, 50)",
    ),
    ("chebyshev", "(depths**2).mean()", "depths.mean() ** 2"),
    ("chebyshev", "(depths**2).mean()", "(depths.clip(0, 1) ** 2).mean()"),
    ("chebyshev", ", least_variance)\n", ", least_variance, 1e-8)\n"),
    ("chebyshev", "mean_square - mean**2", "abs(mean_square - mean**2)"),
    ("chebyshev", "(depth - mean) ** 2", "min(depth - mean, 1) ** 2"),
    (
        "shader",
        "texel = clamp(texel, ivec2(0), textureSize(depth_map, 0) - 1);",
        "texel = (texel + textureSize(depth_map, 0)) % textureSize(depth_map, 0);",
    ),
    ("shader", "fract(place)", "smoothstep(0.0, 1.0, fract(place))"),
]


@pytest.mark.parametrize(("name", "old", "new"), SHORTCUTS)
def test_an_answer_that_is_right_only_for_some_inputs_fails(homework, monkeypatch, name, old, new):
    monkeypatch.setattr(grading, "_saved", lambda pixels, path: None)
    homework.edit(name, old, new)
    assert homework.grade(name)["status"] == "wrong"


@pytest.mark.parametrize(("name", "old", "new", "example", "said"), MISTAKES)
def test_the_mistake_is_named_and_drawn(homework, monkeypatch, name, old, new, example, said):
    drawn = []
    monkeypatch.setattr(grading, "save_picture", lambda pixels, path: drawn.append(pixels))
    homework.edit(name, old, new)
    result = homework.grade(name)
    assert result["status"] == "wrong" and said in result["message"] and example in result["example"], result
    panels = Image.fromarray(drawn[0][130:-40])
    assert any(abs(r - WRONG[0]) + abs(g - WRONG[1]) < 40 for _, (r, g, _) in panels.getcolors(1 << 20))


@pytest.mark.parametrize(
    ("name", "old", "new", "said"),
    [
        ("facing", " > 0", "", "True or False for each face, but got the number"),
        ("facing", "axis=1", "", "is a single value"),
        ("silhouette", "return ", "", "returned None"),
        ("silhouette", "[(a, b) for a, b in", "[{a: b} for a, b in", "not a number"),
        ("extrusion", SIDES, "(b, a, a + n, b + n)", "3 vertex numbers in each"),
        ("extrusion", SIDES, "(b, a, a + 2 * n)", "the numbers run from 0 to 5"),
        ("extrusion", "[away,", "[away * np.inf,", "infinity or NaN"),
        ("caps", "near, far", "[*near, *far]", "a pair of lists"),
        ("counting", "return 0", "return 'GL_KEEP'", "+1, -1 or 0"),
    ],
)
def test_an_answer_of_the_wrong_form_is_told_the_right_form(homework, name, old, new, said):
    homework.edit(name, old, new)
    result = homework.grade(name)
    assert result["status"] == "wrong" and said in result["message"], result
