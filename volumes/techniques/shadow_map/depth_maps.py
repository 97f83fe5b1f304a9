"""Drawing the casters' depth from the light, and keeping it for as long as it holds."""

from collections.abc import Hashable, Sequence

from volumes.arrays import Bools
from volumes.frame.frame import Frame
from volumes.frame.light import FrameLight
from volumes.frame.surfaces.offscreen import DEPTH_ONLY
from volumes.gl.api import GL
from volumes.gl.device import Device
from volumes.gl.state import configure
from volumes.gl.targets import Target
from volumes.gl.textures import Image
from volumes.techniques.shadow_map.views import MapView

KEPT_TEXELS = 2**26  # over all lights. The lights past this limit share one set of maps.

# Perspective would crowd the precision at one end. In its place goes plain depth, as parallel light has.
LINEAR_DEPTH = """
uniform vec4 to_depth;
void main() {
    gl_FragDepth = clamp(dot(to_depth, vec4(position, 1.0)), 0.0, 1.0);
    discard_holes();
}
"""


class Maps:
    """A stack of depth images, and a stamp of what each one shows. Lights with one `slot` share it."""

    def __init__(self, device: Device, size: int, count: int, slot: int) -> None:
        self.slot = slot
        self.image = Image(device, (size, size), GL.GL_DEPTH_COMPONENT32F, layers=count)
        self.targets = [Target(device, [], self.image, face=layer) for layer in range(count)]
        self.contents: list[object] = [None] * count


def draw_maps(frame: Frame, light: FrameLight, views: Sequence[MapView], size: int) -> Maps:
    """One layer for each view, with depth from 0 at its near plane to 1 at its far plane.

    Each is kept until what it shows has changed.
    """
    # Each pass of each light has maps of its own, as far as there is room for them.
    slots: dict[Hashable, int] = frame.device.keep("map slots", dict)
    slot = min(slots.setdefault(light.key, len(slots)), KEPT_TEXELS // (6 * size**2))
    maps = frame.device.keep(
        ("maps", slot, size, len(views)), lambda: Maps(frame.device, size, len(views), slot)
    )
    for layer, view in enumerate(views):
        casters = light.casters & view.sees(frame.table.bounds, size) & view.needed
        shown = (
            (frame.table.stamp(casters), view.corners.tobytes(), view.border) if casters.any() else "empty"
        )
        contents = shown if "reuse" in frame.optimisations else object()
        if contents != maps.contents[layer]:
            maps.targets[layer].clear(depth=True)
            _draw(frame, casters, view, size)
            maps.contents[layer] = contents
    return maps


def _draw(frame: Frame, casters: Bools, view: MapView, size: int) -> None:
    uniforms = {"to_clip": view.to_clip(size, frame.eye), "to_depth": view.to_depth(frame.eye)}
    configure(depth=GL.GL_LESS, write_depth=True, write_color=False)
    shader = LINEAR_DEPTH if view.perspective or view.warp else DEPTH_ONLY
    frame.stats.shadow_triangles += frame.drawer.draw(casters, shader, uniforms)
