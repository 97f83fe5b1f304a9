"""The pieces of a volume: lit faces, silhouettes, quads, caps and penumbra wedges."""

from collections.abc import Sequence

import numpy as np

from volumes.arrays import Floats
from volumes.casting.silhouettes.definition import facing
from volumes.casting.volume import Volume
from volumes.geometry.transforms import homogeneous
from volumes.gl.api import GL
from volumes.gl.programs import cover_screen, glsl
from volumes.gl.state import configure
from volumes.render.overlays import colors
from volumes.render.overlays.brushes import FLAT, cleared_sheet, draw_lines
from volumes.render.overlays.subject import PARTS, Legend, Subject, casting_light, triangles_of
from volumes.techniques.penumbra_wedges import WEDGE_EDGES, WEDGE_FACES, wedges_of
from volumes.techniques.stencil.volumes import CountedVolume

TRIANGLE_EDGES = [(0, 1), (1, 2), (2, 0)]
FEW_LINES = 200
MOST_OUTLINED = 2000  # triangles; the edges of more would hide their colours
# A spike's whole taper is its far cap, and its shadow must show through.
SIDE_OPACITY, NEAR_OPACITY, FAR_OPACITY = 0.2, 1.0, 0.25
OUTLINED = 5  # wedges, as examples. The lines of all would hide everything.
BEFORE_SURFACE = -1, -8  # a polygon offset that shows a cap on the faces that it copies


def draw_facing(subject: Subject) -> Legend:
    """Colours each triangle of the casters by whether the side that is seen faces the light."""
    frame, light = subject.frame, subject.light
    corners = frame.table.triangles(np.flatnonzero(light.casters))[0]
    points, faces = corners.reshape(-1, 3) - frame.eye, np.arange(corners.size // 3).reshape(-1, 3)
    side_seen = facing(points, faces, np.array(frame.view.viewer))
    lit = side_seen * facing(points, faces, light.seen_from(frame.eye)) > 0
    subject.canvas.target.bind()
    configure(depth=GL.GL_LESS, offset=BEFORE_SURFACE)
    frame.draw_triangles(homogeneous(corners[lit]), light, FLAT, ink=(*colors.LIT, 1))
    frame.draw_triangles(homogeneous(corners[~lit]), light, FLAT, ink=(*colors.UNLIT, 1))
    if len(corners) <= MOST_OUTLINED:
        draw_lines(frame, corners[:, TRIANGLE_EDGES].reshape(-1, 2, 3), colors.INK, subject.scale)
    meaning = "lit, near cap" if "volumes" in subject.findings.shown else "lit"
    return Legend("", [(colors.LIT, meaning), (colors.UNLIT, "unlit")])


def draw_quads(subject: Subject) -> None:
    """The lines between neighbouring quads: those edges of the sides that run along the light."""
    frame, light, volumes = subject.frame, subject.light, subject.volumes
    sides = np.concatenate([np.empty((0, 3, 4)), *(volume.vertices[volume.sides] for volume in volumes)])
    edges = sides[:, TRIANGLE_EDGES].reshape(-1, 2, 4)
    edges = np.where(edges[:, :1, 3:] == 0, edges[:, ::-1], edges)  # so that the finite end comes first
    starts, ends = edges[edges[:, 0, 3] != 0].transpose(1, 0, 2)
    starts = starts[:, :3] / starts[:, 3:]
    steps = ends[:, :3] - ends[:, 3:] * starts
    away = light.position[3] * starts - light.position[:3]
    lengths = np.linalg.norm(steps, axis=1)
    along = np.linalg.norm(np.cross(steps, away), axis=1) < 1e-3 * lengths * np.linalg.norm(away, axis=1)
    starts, steps, lengths, w = starts[along], steps[along], lengths[along, None], ends[along, 3:]
    steps = steps / np.where(w == 0, lengths / (4 * frame.reach), w)
    subject.canvas.target.bind()
    width = subject.scale * (1.6 if len(starts) <= FEW_LINES else 0.3)
    draw_lines(frame, np.stack([starts, starts + steps], axis=1), colors.WHITE, width)


def draw_silhouettes(subject: Subject) -> Legend:
    segments = np.concatenate([np.empty((0, 2, 3)), *map(silhouette_of, subject.volumes)])
    subject.canvas.target.bind()
    draw_lines(subject.frame, segments, colors.WHITE, 4 * subject.scale)  # to stand out from any colour
    draw_lines(subject.frame, segments, colors.SILHOUETTE, 2.2 * subject.scale, hidden=0.4)
    return Legend("", [(colors.SILHOUETTE, "silhouette edges")])


def draw_volumes(subject: Subject) -> Legend:
    """Just the triangles that are counted."""
    panes, drawn = [], {}
    for volume in subject.volumes:
        zpass = isinstance(volume, CountedVolume) and volume.method == "zpass"
        inks = {
            "sides": (*(colors.ZPASS_SIDES if zpass else colors.ZFAIL_SIDES), SIDE_OPACITY),
            "near caps": (*colors.NEAR_CAPS, NEAR_OPACITY),
            "far caps": (*colors.FAR_CAPS, FAR_OPACITY),
        }
        for part in PARTS:
            if part in subject.parts and len(triangles := triangles_of(volume, part)):
                panes.append((triangles, inks[part]))
                drawn[f"z-{'pass' if zpass else 'fail'} sides" if part == "sides" else part] = inks[part][:3]
    _draw_glass(subject, panes, BEFORE_SURFACE)
    if "facing" in subject.findings.shown:
        drawn.pop("near caps", None)  # they are the lit faces
    return Legend("", [(color, part) for part, color in drawn.items()])


def silhouette_of(volume: Volume) -> Floats:
    """(n, 2, 3): the edges that the sides start from."""
    if isinstance(volume, CountedVolume):
        return volume.edges
    near = volume.vertices[:, 3] != 0
    if near.all():  # a finite volume
        near = np.isin(np.arange(len(near)), volume.near_cap)
    sides = volume.sides[near[volume.sides].sum(axis=1) == 2]
    ends = volume.vertices[sides[near[sides]].reshape(-1, 2)]
    return np.asarray(ends[..., :3] / ends[..., 3:])


def draw_wedges(subject: Subject) -> Legend:
    frame, scale = subject.frame, subject.scale
    light = casting_light(frame, subject.technique, subject.light_index)
    corners = wedges_of(frame, light) if light else np.empty((0, 6, 3))
    if len(corners):
        opacity = float(np.clip(3 / len(corners), 0.004, 0.2))  # the more there are, the more overlap
        triangles = homogeneous(corners)[:, WEDGE_FACES].reshape(-1, 3, 4)
        _draw_glass(subject, [(triangles, (*colors.WEDGES, opacity))])
        examples = corners[np.linspace(0, len(corners) - 1, OUTLINED).astype(int)]
        draw_lines(frame, examples[:, WEDGE_EDGES].reshape(-1, 2, 3), colors.WHITE, 1.2 * scale)
        draw_lines(frame, corners[:, :2], colors.SILHOUETTE, 1.6 * scale)
    return Legend("", [(colors.WEDGES, f"{len(corners):,} penumbra wedges")])


def _draw_glass(
    subject: Subject, panes: Sequence[tuple[Floats, object]], offset: tuple[float, float] | None = None
) -> None:
    """Each pane is (n, 3, 4) triangles and their RGBA. They are summed, so their order does not matter."""
    frame, shader = subject.frame, glsl(__package__, "shells.glsl")
    layers = cleared_sheet(frame, GL.GL_RGBA32F)
    configure(depth=GL.GL_LESS, blend="add", offset=offset)
    for triangles, ink in panes:
        frame.draw_triangles(triangles, subject.light, shader, ink=ink, viewer=frame.view.viewer)
    subject.canvas.target.bind()
    configure(blend="over")
    cover_screen(frame.device, glsl(__package__, "glass.glsl"), {"layers": layers.colors[0]})
