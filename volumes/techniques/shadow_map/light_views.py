"""The light's views for any map technique, so that it need only say what it stores and how it compares."""

from collections.abc import Sequence
from typing import Any, ClassVar, Literal, TypeAlias, TypedDict, Unpack

import numpy as np
from attrs import evolve, field, frozen

from volumes import arguments
from volumes.arrays import Float32s, Floats, VectorLike
from volumes.casting.haze.rays import Rays
from volumes.errors import InputError
from volumes.frame.frame import Frame
from volumes.frame.guest_drawing import Drawn
from volumes.frame.light import FrameLight
from volumes.geometry.aabb import aabb_around, distances_to
from volumes.gl.api import GL
from volumes.gl.guest_code import function_as_guest
from volumes.gl.programs import cover_screen, defines, glsl
from volumes.gl.state import start_afresh, undo_guest_state
from volumes.gl.targets import kept_target
from volumes.gl.textures import Image
from volumes.techniques.base import ShadowTerm, Technique, Workings
from volumes.techniques.haze.marching import STEPS, marched
from volumes.techniques.shadow_map.depth_maps import KEPT_TEXELS, draw_maps
from volumes.techniques.shadow_map.layout import Layout, lay_out
from volumes.techniques.shadow_map.settings import MapSettings, Warp
from volumes.techniques.shadow_map.views import MapView

Fit: TypeAlias = Literal["casters", "view"]
FILTERED_SIZE = 16  # a texel and its filtered copies take about this many times the memory of its depth
ARRIVES = "float arrives(vec2 uv, float depth)"
SIDE_BY_SIDE = """
uniform sampler2DArray maps;
uniform vec2 stretch;
out float depth;
void main() {
    int size = textureSize(maps, 0).x, column = int(gl_FragCoord.x);
    float stored = texelFetch(maps, ivec3(column % size, gl_FragCoord.y, column / size), 0).r;
    depth = stored < 1.0 ? clamp(stretch.x + stretch.y * stored, 0.0, 1.0) : 1.0;
}
"""


@frozen(eq=False, kw_only=True)
class MapTerm(ShadowTerm):
    """Its `glsl` defines all that views.glsl does."""

    views: Sequence[MapView]


@frozen(eq=False, kw_only=True)
class ImageTerm(MapTerm):
    """From `LightViews`. Its `glsl` also defines all that image_lookup.glsl does."""

    filter_radius: int
    layout: Layout


class MapTechnique(Technique):
    """A technique whose `shadow` returns the `term` of some `LightViews`.

    It casts shadows on haze too, and the viewer can show its cascades and the size of its texels.
    """

    __slots__ = ()
    can_show: ClassVar[Workings] = Workings.DEPTH_MAPS

    def suits_multisampling(self, frame: Frame) -> bool:
        return True

    def scattered(self, frame: Frame, light: FrameLight, rays: Rays) -> Float32s:
        """The air gets maps of its own, since the others cover only the surfaces that are seen."""
        everything = light.casters | frame.table.visible
        light = evolve(light, key=(light.key, "air"), receivers=everything, all_receivers=everything)
        term = self.shadow(frame, evolve(light, in_air=True))
        undo_guest_state()
        if not term.glsl:
            return super().scattered(frame, light, rays)
        return marched(frame, light, rays, term.glsl, term.uniforms, int(getattr(self, "haze_steps", STEPS)))


@frozen
class _Filtering:
    """It is made only to check these arguments."""

    filter_radius: int = field(validator=arguments.whole(0, 1024))
    fit: Fit = field(validator=arguments.in_literal)


class _Placing(TypedDict, total=False):
    splits: VectorLike | None
    blend: float
    stable: bool
    snap: bool
    warp: Warp


class LightViews:
    """What one light sees, in maps of `size` texels a side: cascades, one frustum, or the faces of a cube.

    `filter_radius` is how many texels each way you will blur or search. Each view gets a border that wide,
    and surfaces get enough bias. The views `fit` the "casters", or only what the camera has in
    "view". `cascades`, `splits`, `blend`, `stable`, `snap` and `warp` are as for `ShadowMap`.
    """

    def __init__(
        self,
        frame: Frame,
        light: FrameLight,
        size: int = 1024,
        *,
        filter_radius: int = 0,
        fit: Fit = "casters",
        cascades: int = 1,
        **placing: Unpack[_Placing],
    ) -> None:
        for name in placing.keys() - _Placing.__optional_keys__:
            raise InputError(f"LightViews takes no argument {name!r:.40}")
        try:
            options = MapSettings(size, cascades, filter="hard", **placing)
            _Filtering(filter_radius, fit)
        except InputError as error:
            raise InputError(f"LightViews {str(error).partition(' ')[2]}") from None
        self._frame, self._light, self._size, self._radius = frame, light, int(size), int(filter_radius)
        border = self._radius + 2  # for linear filtering, and for snapping
        if 2 * border >= size:
            raise InputError(f"a filter_radius of {filter_radius} needs a size of over {2 * border}")
        points = frame.table.placement.world_points(np.flatnonzero(light.casters)).values
        self._layout = lay_out(
            options,
            frame,
            light,
            border=border,
            wide_filter=self._radius > 1,
            around=points if fit == "casters" else None,
        )
        self._depths = _depths_around(
            points, aabb_around(frame.table.bounds[light.casters]), self._layout.views
        )

    @property
    def to_clip(self) -> Floats:
        """(n, 4, 4): each view's matrix, for `frame.draw_casters`."""
        return np.array([view.to_clip(self._size, self._frame.eye) for view in self._layout.views])

    def draw_depth(self, name: str = "depth") -> Image:
        """The views side by side in one image. Its red holds depth, from 0 to 1. With no caster it is 1."""
        frame, views, (first, span) = self._frame, self._layout.views, self._depths
        undo_guest_state()
        maps, (near, far) = draw_maps(frame, self._light, views, self._size), views[0].depths
        images, size = frame.guest_images, (len(views) * self._size, self._size)
        # Each light keeps its filtered images, as far as there is room for them.
        images.slot = min(maps.slot, KEPT_TEXELS // (FILTERED_SIZE * size[0] * size[1]))
        target = kept_target(frame.device, f"views {name} {images.slot}", size, GL.GL_R32F)
        target.colors[0].smooth(mipmaps=False)
        stretch = (near - first) / span, (far - near) / span
        drawn = Drawn(str(name), target, from_light=True, depth_of=self._layout)
        is_new = images.begin(drawn, (list(maps.contents), stretch))
        target.bind()
        start_afresh()
        if is_new:
            cover_screen(frame.device, SIDE_BY_SIDE, {"maps": maps.image, "stretch": stretch})
        return target.colors[0]

    def term(self, glsl_text: str, /, **uniforms: Any) -> ShadowTerm:
        """The GLSL defines `float arrives(vec2 uv, float depth)`: the share of light at a surface.

        `uv` is its place in an image like that of `draw_depth`, and `depth` is its own, less the bias.
        """
        own, values = function_as_guest(self._frame.device, glsl_text, uniforms, ARRIVES)
        layout, (first, span) = self._layout, self._depths
        lookup = defines(MAP_FILTER_RADIUS=self._radius) + glsl(__package__, "image_lookup.glsl")
        values |= layout.uniforms | {"image_depths": (first - layout.views[0].depths[0], span)}
        return ImageTerm(
            glsl=f"{own}\n{layout.glsl}{lookup}",
            uniforms=values,
            views=layout.views,
            filter_radius=self._radius,
            layout=layout,
        )


def _depths_around(points: Floats, bounds: Floats, views: Sequence[MapView]) -> tuple[float, float]:
    """The start and length of a range of depth that is little more than the casters need.

    Moments and exponentials can tell two depths apart only if their gap is a fair share of the range.
    """
    origin, ahead = views[0].origin, np.unique([view.axes[2] for view in views], axis=0)
    depths = ahead @ points.T - (ahead @ origin)[:, None]
    near, far = depths.min(), depths.max()
    if views[0].perspective:
        slant = max(np.hypot(1, np.hypot(*abs(view.window).max(axis=0))) for view in views)
        near = max(near, distances_to(origin, bounds[None])[0] / slant)
    room = max(far - near, np.ptp(bounds, axis=0).max() / 4, 1e-30)  # behind them, for what they shadow
    return float(near - room / 16), float(far - near + room * 9 / 16)
