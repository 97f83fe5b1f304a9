"""What can go wrong with the exercise in GLSL, other than a wrong answer."""

import sys

import pytest

import volumes as sv


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_mistake_is_quoted_with_the_students_line(homework, renderer, encoding):
    homework.edit("shader", "fract(place)", "fract(plaec)")
    path = homework.path("shader")
    path.write_text("// Zoë\n/* and\n*/\n" + path.read_text(), encoding=encoding, newline="\r\n")
    result = homework.grade("shader")
    assert (result["status"], result["file"], result["line"]) == ("error", path.name, 16)
    assert "`vec2 share = fract(plaec);`" in result["message"]
    with pytest.raises(sv.InputError, match=r"line 16 of the GLSL, `vec2 share = fract\(plaec\);`"):
        renderer.visibility(sv.load_scene("cube"), homework.technique("Shader"))


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("float lit_share", "float lit", "no function called lit_share"),
        ("vec2(textureSize(depth_map, 0))", "float(textureSize(depth_map, 0).x)", "more rows than columns"),
        ("float bias)", "float bias, int taps)", "define `float lit_share(vec3 position,"),
        ("share.y);\n}", "share.y);", "must be whole"),
        ("float lit_at", "#version 330 core\nfloat lit_at", "#version"),
        ("return mix", "discard; return mix", "NaN"),
    ],
)
def test_a_shader_of_the_wrong_form_is_told_why(homework, trusted, old, new, said):
    homework.edit("shader", old, new)
    assert said in homework.grade("shader")["message"]


@pytest.mark.skipif(sys.platform != "linux", reason="this hides the driver from EGL")
def test_with_no_opengl_the_others_are_still_graded(homework, monkeypatch):
    monkeypatch.setenv("__EGL_VENDOR_LIBRARY_FILENAMES", "none")
    status, out, err = homework.run("check", homework.folder, "--only", "shader", "--only", "pcf")
    assert (status, out.splitlines()[-1], err) == (1, "1 of 2 passed", "")
    assert "error   ex12_shader.glsl\n" in out and "was not graded" in out and "needs OpenGL 3.3" in out
