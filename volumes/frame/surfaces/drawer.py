"""Drawing rows of the table with any fragment shader, in as few calls as the draw list allows."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from copy import copy
from functools import cached_property, lru_cache, partial
from typing import Any, NamedTuple, Self

import numpy as np

from volumes.arrays import Bools, Floats, Ints
from volumes.frame.camera_view import CameraView
from volumes.frame.culling import Culling
from volumes.frame.surfaces.base_color import base_color
from volumes.frame.surfaces.draw_list import SLOT, Draw, DrawList, Selection
from volumes.frame.surfaces.instance_data import instance_uniforms
from volumes.frame.surfaces.uniforms import compiled_in, handed_on, handing_on_pays, usual_among
from volumes.frame.table import SceneTable
from volumes.geometry.clipping import clip_triangles, side_planes
from volumes.gl.api import GL
from volumes.gl.buffers import Buffer, VertexArray
from volumes.gl.programs import defines, glsl, program
from volumes.gl.state import switch
from volumes.scene.textures import CubeMap, GeneratedCubeMap

PLACED = 8  # the attribute, as in place.glsl, for a position that is already measured from the eye
UNSHIFTED = {"sample_shift": (0, 0), "sample_width": 1}


class _Shader(NamedTuple):
    """What one draw gives to every pass."""

    text: str  # all but the pass's own fragment shader
    uniforms: dict[str, Any]
    usual: frozenset[str]
    hands_on: bool


class Drawer:
    """`generated` holds the cube maps that have been drawn for each row that mirrors its surroundings."""

    def __init__(
        self, table: SceneTable, draw_list: DrawList, culling: Culling, *, srgb: bool, constants: bool
    ) -> None:
        self._table, self._draw_list, self._culling = table, draw_list, culling
        self._srgb, self._constants, self._shifted = srgb, constants, False
        self.generated: dict[int, dict[GeneratedCubeMap, CubeMap]] = defaultdict(dict)
        self._shaders: dict[int, _Shader] = {}

    def through(self, view: CameraView, samples: int) -> Self:
        """The same for a shifted view, which draws one of so many antialiasing samples."""
        drawer = copy(self)
        shifted = {"to_clip": view.to_clip, "sample_shift": view.shift, "sample_width": samples**-0.5}
        drawer._uniforms, drawer._shifted = self._uniforms | shifted, True
        return drawer

    def draw(
        self, rows: Bools, fragment: str, *uniforms: Mapping[str, Any], only: Selection | None = None
    ) -> int:
        """The `fragment` shader may use what place.glsl, base_color.glsl and maps.glsl define.

        A `to_clip` among `uniforms` draws from another point of view. Whatever is not in `only` may be
        left out. Returns the count of triangles.
        """
        culling, triangles = self._culling, 0
        for group in uniforms:
            if "to_clip" in group:
                return self._draw_elsewhere(
                    rows, group["to_clip"], self._pass(fragment, *uniforms, UNSHIFTED)
                )

        use, view = self._pass(fragment, *uniforms), culling.view
        rows = rows & only.rows if only else rows
        usual = rows & ~culling.to_cut
        for draw in self._draw_list.draws(usual):
            use(draw, False)
            chosen, sides = usual[draw.rows], culling.drawn_sides[draw.rows]
            kinds, some = set(sides[chosen].tolist()), only and only.indices.get(draw.first)
            if only and some and (len(kinds) > 1 or (only.rows[draw.rows] != chosen).any()):
                some = None  # they would take in other rows too
            groups: Iterable[tuple[Ints | None, int]] = [(None, side) for side in kinds]
            if not some and (row := int(draw.rows[0])) in culling.chunks:
                groups = culling.chunk_groups(row)
            for chunks, side in groups:
                _draw_only(side)
                own = chosen & (sides == side) if len(kinds) > 1 else chosen
                triangles += draw.batch.draw(own, chunks, some)
        for row, slot in self._one_by_one(rows & culling.to_cut, use):
            _draw_only(culling.drawn_sides[row])
            clip = partial(ClippedSurface, self._table, view.eye, view.inner_planes, row, slot)
            triangles += self._table.device.keep(("clipped", row), clip, stamp=culling).draw()
        _draw_only(0)
        return triangles

    def _draw_elsewhere(self, rows: Bools, to_clip: Floats, use: Callable[[Draw, bool], None]) -> int:
        cut, eye, triangles = self._culling.cut_at_eye(rows, to_clip), self._culling.view.eye, 0
        whole, sides = rows & ~cut, side_planes(to_clip)
        for draw in self._draw_list.draws(whole):
            use(draw, False)
            triangles += draw.batch.draw(whole[draw.rows])
        for row, slot in self._one_by_one(cut, use):
            triangles += ClippedSurface(self._table, eye, sides, row, slot).draw()
        return triangles

    def _one_by_one(self, rows: Bools, use: Callable[[Draw, bool], None]) -> Iterator[tuple[int, int]]:
        """Each row and its slot, while the program for its clipped surface is current."""
        for draw in self._draw_list.draws(rows) if rows.any() else ():
            use(draw, True)
            for slot in np.flatnonzero(rows[draw.rows]).tolist():
                yield int(draw.rows[slot]), slot

    @cached_property
    def _uniforms(self) -> dict[str, Any]:
        view = self._culling.view
        placing = {"to_clip": view.to_clip, "view_axes": view.axes, "viewer_position": view.viewer}
        placing = placing | {"anchor": view.anchor - view.eye} | UNSHIFTED
        return placing | instance_uniforms(self._table, self._draw_list, view.anchor)

    def _pass(self, fragment: str, *uniforms: Mapping[str, Any]) -> Callable[[Draw, bool], None]:
        """A function that makes the program for a draw current, for clipped surfaces or for whole ones."""
        shared = {name: value for group in (self._uniforms, *uniforms) for name, value in group.items()}
        usual, current = self._usual(shared), None

        def use(draw: Draw, clipped: bool) -> None:
            nonlocal current
            text, own, own_usual, hands_on = self._shader_of(draw)
            source = _source(text, fragment, clipped, self._shifted, usual | own_usual, hands_on)
            before, current = current, program(self._table.device, source)
            current.use(own, {} if current is before else shared)

        return use

    def _shader_of(self, draw: Draw) -> _Shader:
        if draw.first not in self._shaders:
            table, shape = self._table, draw.batch.shape
            generated = self.generated[int(draw.rows[0])]
            coloring, values = base_color(table, draw, self._srgb, generated)
            switches = defines(POSED=shape.rig is not None, FACETED=shape.faceted and self._constants)
            text = switches + glsl(__package__, "place.glsl") + coloring
            triangles = int(self._draw_list.triangle_counts[draw.rows].sum())
            hands_on = self._constants and handing_on_pays(table.device, triangles)
            uniforms = values | {"first_instance": draw.first}
            self._shaders[draw.first] = _Shader(text, uniforms, self._usual(values), hands_on)
        return self._shaders[draw.first]

    def _usual(self, uniforms: Mapping[str, Any]) -> frozenset[str]:
        return usual_among(uniforms) if self._constants else frozenset()


def _draw_only(side: int) -> None:
    switch(GL.GL_CULL_FACE, side)
    if side:
        GL.glCullFace(GL.GL_BACK if side > 0 else GL.GL_FRONT)


class ClippedSurface:
    """The part of a row, such as a huge floor, inside some `planes` that are measured from the `eye`.

    It is cut in float64, where the driver's own clipping would move it by whole pixels.
    """

    def __init__(self, table: SceneTable, eye: Floats, planes: Floats, row: int, slot: int) -> None:
        shape, transform = table.shape(row), table.placement.transforms[row]
        local = shape.source.caster.points[shape.drawn_welded]
        placed = local @ transform[:3, :3].T + (transform[:3, 3] - eye)
        vertices = np.column_stack([placed, np.ones(len(placed)), shape.drawn, np.full(len(placed), slot)])
        triangles = clip_triangles(vertices[shape.indices], planes)[0].astype(np.float32)
        self._count, self._array = len(triangles), VertexArray(table.device)
        self._array.attach(Buffer(table.device, triangles), {PLACED: 4, **shape.widths, SLOT: 1})

    def draw(self) -> int:
        self._array.bind()
        GL.glDrawArrays(GL.GL_TRIANGLES, 0, 3 * self._count)
        return self._count


@lru_cache(maxsize=256)
def _source(
    text: str, fragment: str, clipped: bool, shifted: bool, usual: frozenset[str], hands_on: bool
) -> str:
    source = f"{defines(CLIPPED=clipped, SHIFTED=shifted)}{text}\n#ifdef FRAGMENT\n{fragment}\n#endif"
    source = compiled_in(source, usual)
    return handed_on(source) if hands_on else source
