"""A surface is in shadow if the light's own depth picture shows something nearer (Williams 1978)."""

from attrs import define, frozen

from volumes.frame.frame import Frame
from volumes.frame.light import FrameLight
from volumes.gl.programs import defines, glsl
from volumes.techniques.shadow_map.depth_maps import draw_maps
from volumes.techniques.shadow_map.layout import lay_out
from volumes.techniques.shadow_map.light_views import MapTechnique, MapTerm
from volumes.techniques.shadow_map.settings import USUAL_KERNEL, MapSettings, border_of, kernel_of, width_of


@frozen(eq=False, kw_only=True)
class DepthTerm(MapTerm):
    """Its uniform `maps` holds the depth maps themselves, with linear depth from 0 to 1."""


@define
class ShadowMap(MapSettings, MapTechnique):
    """Shadows from depth maps of `size` texels a side: a frustum for a spot, a cube for a point light.

    Parallel light gets a number of `cascades`, or one for each of `splits`, the depths from the camera at
    which they end. The last `blend` of each fades into the next. `stable` holds their size constant
    and `snap` moves them by whole texels; with both, shadow edges stay still. With `warp` "lispsm", texels
    are smaller near the camera and larger far from it; such a map is neither stable nor snapped.

    `bias`, `slope_bias` and `normal_offset` are in texels. Too little gives acne, and too much parts shadows
    from their casters. `filter` is "hard", "pcf" or "pcss".

    "pcf" averages `kernel` by `kernel` texels, or else a number of `taps` in a disc that fits inside them.
    With "pcss", shadows soften away from their casters, by the light's own size, with 32 `taps` unless it is
    told otherwise. A `light_size` that is given overrides the light's: it is how many degrees wide the light
    looks. Without it, a light that has no size is taken to look 3 degrees wide.

    In haze, each pixel's ray asks the maps at `haze_steps` points.
    """

    def shadow(self, frame: Frame, light: FrameLight) -> DepthTerm:
        # In haze, the steps along a ray blur the edge anyway.
        filter_, kernel = ("hard", USUAL_KERNEL) if light.in_air else (self.filter, kernel_of(self))
        layout = lay_out(self, frame, light, border=border_of(kernel), wide_filter=kernel > USUAL_KERNEL)
        uniforms = {
            "maps": draw_maps(frame, light, layout.views, self.size).image,
            "map_biases": (self.bias, self.slope_bias, self.normal_offset),
            "map_kernel": kernel,
            "map_taps": self.taps or 0,
            "light_width": width_of(self, light.source),
        }
        # Constants let the compiler unroll the usual loops. All other values share one shader.
        filtering = defines(
            MAP_FILTER=f"filter_{filter_}",
            MAP_KERNEL=USUAL_KERNEL if kernel == USUAL_KERNEL else "map_kernel",
            MAP_TAPS="map_taps" if self.taps else 0,
        ) + glsl(__package__, "filters.glsl")
        return DepthTerm(
            glsl=layout.glsl + filtering + glsl(__package__, "lookup.glsl"),
            uniforms=layout.uniforms | uniforms,
            views=layout.views,
        )
