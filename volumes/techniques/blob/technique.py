"""From casters to ellipsoids, from those to spots on the ground, and from those to a mask."""

import math
from collections.abc import Collection, Mapping
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from attrs import astuple, define, field

from volumes import arguments
from volumes.arguments import Converted, TripleField
from volumes.arrays import Bools, Floats, Ints
from volumes.errors import InputError
from volumes.frame.frame import Frame
from volumes.frame.light import FrameLight
from volumes.geometry.aabb import aabb_around
from volumes.geometry.transforms import measured_from, unit
from volumes.gl.api import GL
from volumes.gl.buffers import Buffer, VertexArray
from volumes.gl.device import Device
from volumes.gl.programs import glsl, program
from volumes.gl.state import configure
from volumes.gl.targets import kept_target
from volumes.gl.textures import Image
from volumes.techniques.base import ShadowTerm, Technique
from volumes.techniques.blob.bodies import bodies_of, widths
from volumes.techniques.blob.placing import Ground, Spots, find_spots
from volumes.techniques.blob.sprites import round_bodies, round_sprites, stretched_sprites

SPRITE_WIDTHS = {0: 4, 1: 4, 2: 4, 3: 1}
PROJECTED_WIDTHS = {0: 4, 1: 3, 2: 3, 3: 3, 4: 2}


class Blobs:
    """Rows for sprite.glsl or projected.glsl, on the graphics card. Positions are measured from `anchor`."""

    def __init__(self, device: Device, rows: Floats, anchor: Floats, *, projected: bool) -> None:
        self._count, self._anchor, self._projected = len(rows), anchor, projected
        self._array = VertexArray(device)
        widths = PROJECTED_WIDTHS if projected else SPRITE_WIDTHS
        self._array.attach(Buffer(device, rows.astype(np.float32)), widths, per_instance=True)

    def mask(self, frame: Frame, uniforms: Mapping[str, Any]) -> Image:
        """The darkest blob wins, so none darkens twice."""
        device, size = frame.device, frame.size
        placing: dict[str, Any] = {"to_clip": frame.view.to_clip, "anchor": self._anchor - frame.view.eye}
        if self._projected:
            surfaces = frame.g_buffer
            depth, placing["surfaces"] = surfaces.depth, surfaces.colors[0]
        else:
            depth = frame.depth
        target = kept_target(device, "blob mask", size, GL.GL_R8, depth)
        target.colors[0].show_as_grey()
        target.clear((1, 1, 1, 1))
        if self._projected:
            # A box's far side still shows when the camera is in it, and only nearer surfaces can be inside.
            configure(depth=GL.GL_GEQUAL, blend="add", depth_clamp=True)
            GL.glEnable(GL.GL_CULL_FACE)
            GL.glCullFace(GL.GL_BACK)
        else:
            configure(depth=GL.GL_LEQUAL, blend="add", offset=(-frame.device.snap, -4), depth_clamp=True)
        GL.glBlendEquation(GL.GL_MIN)
        name, corners = ("projected.glsl", 14) if self._projected else ("sprite.glsl", 4)
        program(device, glsl(__package__, "blob.glsl"), glsl(__package__, name)).use(placing, uniforms)
        self._array.bind()
        GL.glDrawArraysInstanced(GL.GL_TRIANGLE_STRIP, 0, corners, self._count)
        frame.stats.shadow_triangles += (corners - 2) * self._count
        return target.colors[0]


def _names(value: Collection[str]) -> Any:
    return (value,) if isinstance(value, str) else tuple(value) if isinstance(value, list | set) else value


@define(kw_only=True)
class Blob(Technique):
    """A soft spot on the ground in place of each caster's shadow.

    A "round" `shape` lies straight under its caster. A "stretched" one is stretched and turned with the pose,
    and cast along the light. "parts" does that for each joint of a rig, or only for those named in `joints`,
    and for each connected piece of other meshes.

    The blob is a flat sprite, which bumps and foliage poke through, unless it is `projected` onto whatever
    is there. It is `scale` times its caster's size, and `softness` of its radius fades to either side of its
    edge. It vanishes as its caster rises to `fade` times its own size above the ground. `up` is the
    direction away from the ground.
    """

    shape: Literal["round", "stretched", "parts"] = field(
        default="round", validator=arguments.in_literal, metadata={"resets": "joints"}
    )
    projected: bool = field(default=False, validator=arguments.SWITCH)
    softness: Annotated[float, (0, 1)] = field(default=0.4, validator=arguments.FRACTION)
    scale: Annotated[float, (0.2, 3)] = field(default=1, validator=arguments.positive_up_to(100))
    fade: Annotated[float, (0.5, 20)] = field(
        default=8, validator=arguments.requiring(lambda v: v > 0, "above 0, or infinity")
    )
    joints: Converted[tuple[str, ...], Collection[str]] = field(
        default=(),
        converter=_names,
        validator=arguments.requiring(lambda v: all(isinstance(n, str) for n in v), "names of joints"),
    )
    up: TripleField = field(default=(0, 1, 0), converter=arguments.triple, validator=arguments.DIRECTION)

    uses_stand_ins: ClassVar[bool] = False

    def shadow(self, frame: Frame, light: FrameLight) -> ShadowTerm:
        source = np.append(unit(np.array(self.up)), 0) if self.shape == "round" else light.position
        things = [frame.table.stamp(rows) for rows in (light.casters, _ground(frame, light))]
        stamp = things, frame.draw_list, source.tobytes(), astuple(self)
        blobs = frame.device.keep(
            ("blobs", light.key),
            lambda: self._blobs(frame, light, source),
            stamp=stamp if "reuse" in frame.optimisations else object(),
        )
        if blobs is None:
            return ShadowTerm()
        uniforms = {
            "core": self.scale * (1 - self.softness) - 1e-4,
            "rim": self.scale * (1 + self.softness),
            "source": measured_from(frame.view.eye, source),
        }
        return ShadowTerm(mask=blobs.mask(frame, uniforms))

    def _blobs(self, frame: Frame, light: FrameLight, source: Floats) -> Blobs | None:
        self._check_joints(frame)
        up = unit(np.array(self.up))
        table, ground = frame.table, _ground(frame, light)
        scene = aabb_around(table.bounds[light.casters | ground])
        span = float(widths(scene, up))
        bodies = bodies_of(table, light.casters, span, up, by_parts=self.shape == "parts", joints=self.joints)
        if bodies is None:
            return None
        spots = find_spots(bodies, Ground(table, ground, up), source, up, self.fade)
        if not len(spots.strengths):
            return None
        anchor = spots.bodies.centres.mean(axis=0)
        if self.projected:
            rows = self._projectors(spots, frame.draw_list.places, up, anchor, math.dist(*scene))
        else:
            sprites = (round_sprites if self.shape == "round" else stretched_sprites)(spots, source, anchor)
            rows = np.column_stack([sprites.reshape(-1, 12), spots.strengths])
        return Blobs(frame.device, rows, anchor, projected=self.projected)

    def _projectors(self, spots: Spots, places: Ints, up: Floats, anchor: Floats, extent: float) -> Floats:
        """Rows as projected.glsl reads them."""
        bodies = spots.bodies
        axes = (round_bodies(spots, up) if self.shape == "round" else bodies.ellipsoids).axes
        reach = np.minimum(2 * abs(spots.distances) + max(self.fade, 2) * bodies.sizes, 2 * extent)
        columns = bodies.centres - anchor, spots.strengths, axes.mT.reshape(-1, 9)
        return np.column_stack([*columns, places[bodies.rows] + 1, reach])

    def _check_joints(self, frame: Frame) -> None:
        if self.joints and self.shape != "parts":
            raise InputError(f'Blob joints need shape "parts", not "{self.shape}"')
        rigs = [shape.rig for shape in frame.table.shapes if shape.rig]
        known = dict.fromkeys(name for rig in rigs for name in rig.joint_names)
        for name in self.joints:
            if name not in known:
                raise InputError(
                    f"no joint is named {name!r:.40}; the scene has {', '.join(known) or 'none':.400}"
                )


def _ground(frame: Frame, light: FrameLight) -> Bools:
    """The rows that blobs may lie on. A translucent one is ground only for glass."""
    return light.all_receivers & (~frame.table.translucent | frame.layer)
