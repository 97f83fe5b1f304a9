"""Brick, stone and steel plate. Each is a picture of colours and one of heights, and both tile."""

from typing import Any, NamedTuple

import numpy as np
from attrs import evolve
from scipy.ndimage import gaussian_filter
from trimesh import Trimesh

from volumes.arrays import Floats, Ints
from volumes.gallery.kit.modelling import loose
from volumes.gallery.kit.palette import mixed
from volumes.geometry.transforms import unit_rows
from volumes.scene.materials import WHITE, Material
from volumes.scene.objects import Object
from volumes.scene.textures import Texture, normal_map_from_heights

TILE = 2.0  # the metres that one picture covers
SIDE = 512  # in texels


class Blocks(NamedTuple):
    """For each texel: which block it lies in, and how many metres it is from that block's edges."""

    number: Ints
    from_side: Floats
    from_top_or_bottom: Floats

    def from_edge(self, rounding: float) -> Floats:
        """The distance from the edge of a block whose corners have a radius of `rounding`."""
        near = np.maximum(rounding - np.array([self.from_side, self.from_top_or_bottom]), 0)
        return np.asarray(rounding - np.hypot(*near))

    def each(self, values: Any) -> Any:
        """Gives each block one of the `values`."""
        return np.asarray(values)[self.number % len(values)]


def brick() -> Material:
    random = np.random.default_rng(1)
    bricks, chips, grain = _bond(5, 10), _noise(random, 0.02), _noise(random, 0.005)
    face = _step(bricks.from_edge(0.04) + 0.003 * chips, 0.002, 0.034)
    heights = face * (0.02 + bricks.each(random.uniform(0, 0.014, 50)))
    heights += 0.002 * chips + 0.0005 * grain + 0.005 * _noise(random, 0.07)
    clay = bricks.each(mixed((140, 92, 74), (172, 142, 120), random.random(50)))
    clay *= bricks.each(random.uniform(0.78, 1.08, (50, 1)))
    colors = mixed(mixed((84, 80, 74), clay, 2 * face), (78, 78, 64), 0.15 + 0.2 * _noise(random, 0.1))
    return _bumpy(colors, grain, heights, shine=0.07, shininess=20)


def stone() -> Material:
    random = np.random.default_rng(2)
    flags, wear, grain = _bond(3, 4), _noise(random, 0.03), _noise(random, 0.005)
    face = _step(flags.from_edge(0.08) + 0.005 * wear, 0.003, 0.034)
    layers = _step(_noise(random, 0.06) + 0.25 * wear, 0.3, 0.6)  # where the stone has flaked
    heights = 0.024 * face - 0.005 * layers + 0.0018 * wear + 0.0004 * grain
    rock = flags.each(mixed((122, 124, 126), (160, 152, 138), random.random(12)))
    colors = mixed((56, 58, 50), rock * (1 - 0.07 * layers + 0.04 * wear)[..., None], 1.6 * face)
    return _bumpy(colors, grain, heights, shine=0.14, shininess=36)


def steel() -> Material:
    """Riveted plates. Every fourth one has the slats of a vent."""
    random = np.random.default_rng(3)
    plates, grain = _bond(2, 2), _noise(random, 0.004)
    x, y, edge = plates.from_side, plates.from_top_or_bottom, plates.from_edge(0.2)
    inward, along = np.minimum(x, y), np.maximum(x, y)
    to_rivet = np.hypot(inward - 0.07, (along - 0.07 + 0.0717) % 0.1433 - 0.0717)
    rivets = np.sqrt(np.maximum(0.024**2 - to_rivet**2, 0))
    seams, panels = _step(inward, 0.002, 0.018), _step(edge, 0.13, 0.16)
    slats = (plates.number == 0) * _step(x, 0.24, 0.26) * (y > 0.25) * _step(np.cos(y * 63), -0.6, 0.6)
    heights = 0.012 * seams - 0.012 * panels + 0.8 * rivets - 0.016 * slats + 0.0012 * _noise(random, 0.06)
    streaks = _noise(random, (0.16, 0.015)) + _noise(random, 0.08) + 0.4 * grain
    rust = _step(streaks - 5 * inward, -0.6, 2.4)
    paint = plates.each([(134, 146, 150), (150, 156, 154), (124, 140, 148), (142, 152, 146)])
    colors = mixed(paint, (132, 88, 60), 0.8 * rust) * (0.4 + 0.6 * seams - 0.7 * slats)[..., None]
    return _bumpy(colors, 0.4 * grain, heights + 0.0003 * rust * grain, shine=0.3, shininess=40)


def _bumpy(colors: Floats, grain: Floats, heights: Floats, *, shine: float, shininess: float) -> Material:
    pixels = np.clip(colors * (1 + 0.05 * grain[..., None]), 0, 255).astype(np.uint8)
    return Material(
        WHITE,
        specular=(shine, shine, shine),
        shininess=shininess,
        textures=[Texture(pixels, trilinear=False)],
        normal_texture=evolve(normal_map_from_heights(heights, SIDE / TILE), trilinear=False),
    )


def _bond(columns: int, rows: int) -> Blocks:
    """Rows of blocks, with every second row moved along by half a block."""
    y, x = (np.indices((SIDE, SIDE)) + 0.5) / SIDE
    row, up = np.divmod(y * rows, 1)
    column, across = np.divmod((x * columns + row / 2) % columns, 1)
    return Blocks(
        (row * columns + column).astype(np.int64),
        (0.5 - abs(across - 0.5)) * TILE / columns,
        (0.5 - abs(up - 0.5)) * TILE / rows,
    )


def _noise(random: np.random.Generator, size: Any) -> Floats:
    """Blotches of about `size` metres, or of (height, width). Their standard deviation is 1."""
    blurred = gaussian_filter(random.normal(size=(SIDE, SIDE)), np.multiply(size, SIDE / TILE), mode="wrap")
    return np.asarray((blurred - blurred.mean()) / blurred.std())


def _step(values: Floats, low: float, high: float) -> Floats:
    """Goes smoothly from 0 at `low` to 1 at `high`."""
    share = np.clip((values - low) / (high - low), 0, 1)
    return np.asarray(share * share * (3 - 2 * share))


def textured(material: Material, mesh: Trimesh, *, casts: bool = True) -> Object:
    """An object for a mesh that is already in its place. The textures lie upright, at their true size."""
    corners, normals = mesh.triangles, mesh.face_normals
    right = np.where(abs(normals[:, 1:2]) > 0.999, (1, 0, 0), unit_rows(np.cross((0, 1, 0), normals)))
    uv = corners @ np.stack([right, np.cross(normals, right)], axis=-1) / TILE
    # Flat ambient light shows no shapes. So faces are darker high up, and if they look east or west.
    shades = (1 - 0.05 * corners[..., 1]) * (1 - 0.1 * abs(normals[:, :1]))
    apart = loose(
        corners.reshape(-1, 3),
        mesh.visual.vertex_colors[mesh.faces, :3].reshape(-1, 3) * shades.reshape(-1, 1),
    )
    apart.vertex_attributes["uv0"] = uv.reshape(-1, 2)
    return Object(apart, material=material, casts=casts, crease=0)
