"""What other makers' drivers say and refuse, played on ours."""

import numpy as np
import pytest
from OpenGL import GL as PyOpenGL

import volumes as sv
from tests.support.painting import headless, two_slabs
from volumes.gl.api import GL, checking
from volumes.gl.programs import ShaderError

AMD_HEADING = "Fragment shader failed to compile with the following errors:\n"
LOGS = {
    "Mesa": "0:5(3): warning: `error' used uninitialized\n0:12(5): error: no such name\n0:14(1): error: more",
    "Mesa's preprocessor": "0:12(1): preprocessor error: no such name\n",
    "NVIDIA": '0(5) : warning C7050: "error" might be unset\n0(12) : error C1008: no such name\n',
    "AMD": f"{AMD_HEADING}ERROR: 0:12: error(#143) no such name\nERROR: error(#273) 1 compilation errors.",
    "Intel": "WARNING: 0:5: 'error' : unused\r\nERROR: 0:12: 'x' : no such name \r\n\r\n",
    "Apple": "ERROR: 0:12: no such name\nERROR: 0:13: more\n",
}


@pytest.mark.parametrize("maker", LOGS)
def test_the_first_error_is_found_in_a_shader_log(maker):
    error = ShaderError(LOGS[maker])
    assert error.line == 10 and error.said.endswith("no such name")


def test_an_error_with_no_line_is_told_without_its_heading():
    error = ShaderError(f"{AMD_HEADING}ERROR: error(#401) Function: f() is not implemented\n")
    assert (error.line, error.said) == (0, "ERROR: error(#401) Function: f() is not implemented")


@pytest.mark.parametrize("checked", [False, True])
def test_a_driver_may_refuse_to_tell_the_polygon_mode(monkeypatch, checked):
    def pictures():
        with checking(checked), headless(), sv.Renderer((160, 120)) as in_callers_context:
            plain = in_callers_context.render(two_slabs())
            assert GL.glGetError() == GL.GL_NO_ERROR
        return plain, sv.Slide(two_slabs(), show="counts", size=(160, 120), samples=1).render()

    usual = pictures()
    assert GL.GL_POLYGON_MODE
    for names in type(GL), PyOpenGL:
        monkeypatch.setattr(names, "GL_POLYGON_MODE", 0xFFFF)  # which names nothing, so any driver refuses it
    assert np.array_equal(pictures(), usual)
