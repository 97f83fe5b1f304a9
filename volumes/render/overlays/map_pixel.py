"""Running a map's own shader for one pixel, to see inside it."""

import re
from functools import cached_property
from typing import Any

import numpy as np
from attrs import frozen

from volumes.arrays import Floats
from volumes.frame.frame import Frame
from volumes.gl.api import GL
from volumes.gl.programs import cover_screen
from volumes.gl.state import configure
from volumes.gl.targets import kept_target
from volumes.techniques.shadow_map.light_views import MapTerm
from volumes.techniques.shadow_map.views import MapView

MAIN = """
uniform vec3 probed, probed_normal;
out vec4 result;
float own_map() { return arrives_by(cascade_at(probed), probed, probed_normal); }
void main() { %s }
"""
LOOK_UP = "result = vec4(transmittance(probed, probed_normal).g, float(cascade_at(probed)), 0.0, 0.0);"


@frozen(eq=False)
class MapPixel:
    frame: Frame
    term: MapTerm
    pixel: tuple[int, int]  # column and row, from the top left
    point: Floats  # of the surface that it shows, in the world
    normal: Floats

    @property
    def arrives(self) -> float:
        """The share of light, as in the picture."""
        return float(self._looked_up[0])

    @property
    def map(self) -> int:
        """An index into the term's views, or -1 if none covers the point."""
        return int(self._looked_up[1])

    @property
    def view(self) -> MapView:
        return self.term.views[self.map]

    @cached_property
    def _looked_up(self) -> Floats:
        return np.asarray(self.run((1, 1), LOOK_UP)[0, 0])

    def run(
        self, size: tuple[int, int], main: str, *, before: str = "", instead: str = "", **uniforms: Any
    ) -> Floats:
        """(h, w, 4), bottom row first: the `result` that the statements of `main` give in each fragment.

        They may call `own_map()`, which filters the pixel's map and no next cascade. `before` goes before all
        else. `instead` takes the filter's place: it is an expression of the Receiver `p`, and of `FILTER`.
        """
        # Taps are turned by the pixel's place, so every fragment must think that it is that pixel.
        glsl = "uniform vec2 probed_pixel;\n" + self.term.glsl.replace("gl_FragCoord.xy", "probed_pixel")
        if instead:
            glsl = re.sub("#define MAP_FILTER ", f"#define MAP_FILTER(p) ({instead})\n#define FILTER ", glsl)
        column, row = self.pixel
        probed = {
            "probed": self.point - self.frame.eye,
            "probed_normal": self.normal,
            "probed_pixel": (column + 0.5, self.frame.size[1] - row - 0.5),
        }
        target = kept_target(self.frame.device, "map pixel", size, GL.GL_RGBA32F)
        target.bind()
        configure()
        cover_screen(
            self.frame.device, before + glsl + MAIN % main, {**self.term.uniforms, **probed, **uniforms}
        )
        return np.asarray(target.read()[::-1], float)

    def on_surface(self, places: Floats) -> Floats:
        """Where the light's rays through (n, 2) places of the map, in texels, meet the surface's plane."""
        view, size = self.view, self.term.uniforms["map_size"]
        least, most = view.bordered(size)
        starts, steps = view.rays(least + places * (most - least) / size)
        closing = np.minimum(steps @ self.normal, -1e-3)
        return np.asarray(starts + steps * ((self.point - starts) @ self.normal / closing)[:, None])
