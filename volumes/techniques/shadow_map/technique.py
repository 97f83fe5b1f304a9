"""A surface is in shadow if the light's own depth picture shows something nearer (Williams 1978)."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from attrs import define, frozen

from volumes.arrays import Floats
from volumes.frame.frame import Frame
from volumes.frame.light import FrameLight
from volumes.frame.stats import timing
from volumes.gl.programs import defines, glsl
from volumes.techniques.base import ShadowTerm, Technique, Workings
from volumes.techniques.shadow_map.cascades import cascades
from volumes.techniques.shadow_map.frusta import CUBE_AXES, frusta
from volumes.techniques.shadow_map.maps import draw_maps
from volumes.techniques.shadow_map.settings import ENDLESS, MapSettings, width_of
from volumes.techniques.shadow_map.views import MapView

PREVIEW = """
uniform sampler2DArray maps;
float map_depth(vec2 uv, int view) { return textureLod(maps, vec3(uv, view), 0.0).r; }
"""


@frozen(eq=False, kw_only=True)
class MapTerm(ShadowTerm):
    """The `glsl` also defines `int cascade_at(vec3 position)`: an index into `views`, or -1 outside all.

    `preview`, which also reads `uniforms`, defines `float map_depth(vec2 uv, int view)`, linear from 0 to 1.
    """

    views: Sequence[MapView]
    preview: str = PREVIEW


@define
class ShadowMap(MapSettings, Technique):
    """Shadows from depth maps of `size` texels a side: a frustum for a spot, a cube for a point light.

    Parallel light gets a number of `cascades`, or one for each of `splits`, the depths from the camera at
    which they end. The last `blend` of each fades into the next. `stable` holds their size constant
    and `snap` moves them by whole texels; with both, shadow edges stay still.

    `bias`, `slope_bias` and `normal_offset` are in texels. Too little gives acne, and too much parts shadows
    from their casters. `filter` is "hard", "pcf" or "pcss". With "pcss", shadows soften away from their
    casters, by the light's own size. A `light_size` that is given overrides that: it is how many degrees
    wide the light looks. Without it, a light that has no size is taken to look 3 degrees wide.
    """

    can_show: ClassVar[Workings] = Workings.DEPTH_MAPS

    def shadow(self, frame: Frame, light: FrameLight) -> MapTerm:
        parallel = not light.position[3]
        uniforms: dict[str, Any]
        with timing(frame.stats, "cpu_seconds"):
            if parallel:
                views, splits = cascades(self, frame.view, frame.table, light)
                uniforms = {"map_forward": -frame.view.axes[2], "map_splits": np.minimum(splits, ENDLESS)}
            else:
                views, uniforms = frusta(self, frame.view, frame.table, light), {}
            cube = not parallel and len(views) > 1
            uniforms |= self._placement(views, frame.view.eye, CUBE_AXES if cube else views[0].axes)
        maps = draw_maps(frame, light, views, self.size)
        uniforms |= {
            "maps": maps,
            "map_size": self.size,
            "map_biases": (self.bias, self.slope_bias, self.normal_offset),
            "light_width": width_of(self, light.source),
        }
        switches = defines(
            MAP_COUNT=len(views),
            MAP_CASCADES=parallel,
            MAP_CUBE=cube,
            MAP_BLEND=parallel and self.blend > 0,
            MAP_FILTER=f"filter_{self.filter}",
        )
        lookup = switches + glsl(__package__, "filters.glsl") + glsl(__package__, "lookup.glsl")
        return MapTerm(glsl=lookup, uniforms=uniforms, views=views)

    def _placement(self, views: Sequence[MapView], eye: Floats, axes: Floats) -> dict[str, Any]:
        """Where the maps lie. Parallel light has no origin, so its maps are measured from the eye."""
        first = views[0]
        origin = first.origin if first.perspective else eye
        shift = axes @ (first.origin - origin)
        windows = [view.bordered(self.size) + shift[:2] for view in views]
        near, far = first.depths
        return {
            "map_origin": origin - eye,
            "map_axes": axes,
            "map_windows": [(*least, *(most - least) / self.size) for least, most in windows],
            "map_depths": (near + shift[2], far - near),
        }
