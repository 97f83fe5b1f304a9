"""Haze with shadow volumes: exact, with no steps."""

import numpy as np

from volumes.arrays import Bools, Float32s
from volumes.casting.extrusion.outlines import EDGES
from volumes.casting.extrusion.triangles import extrude_all
from volumes.casting.far_ends import Kind, cut_lengths
from volumes.casting.haze.crossings import OPAQUE, Faces, faces_of, lit_spans
from volumes.casting.haze.rays import Rays, Spans
from volumes.casting.haze.texels import TriangleVolumes, behind_patterns
from volumes.casting.opacity import DARKEST
from volumes.casting.plan import Options, Surfaces, plan_volumes
from volumes.frame.frame import Frame
from volumes.frame.light import FrameLight
from volumes.techniques.haze.jobs import OverBand, run_job
from volumes.techniques.haze.spans import integrator, volumes_of

ENDLESS = Options(Kind.INFINITE)


def between_volumes(
    frame: Frame, light: FrameLight, rays: Rays, options: Options = ENDLESS, *, count_once: bool = True
) -> Float32s:
    """`options` give the volumes their far end. `count_once` is as for `lit_spans`."""

    def prepare() -> OverBand:
        # The air between the eye and the near plane counts too.
        casters = light.casters & frame.culling.shadow_in_view(light.position, near=False)
        patterned = casters & frame.table.patterned
        faces = _counted(frame, light, casters & ~patterned, options, rays)
        triangles = _one_by_one(frame, light, patterned, options, rays) if patterned.any() else None

        def spans_of(band: Rays) -> Spans:
            spans = lit_spans(faces, band, count_once=count_once)
            return behind_patterns(triangles, band, spans) if triangles else spans

        return integrator(frame, light, rays, spans_of)

    return run_job(frame, light, rays, prepare)


def _counted(frame: Frame, light: FrameLight, casters: Bools, options: Options, rays: Rays) -> Faces:
    """The volumes are closed at both ends, since a ray may pass through a caster that is not drawn."""
    table, rows, nothing = frame.table, np.flatnonzero(casters), np.zeros_like(casters)
    plan = plan_volumes(table, rows, light.position, options, Surfaces(casters, nothing, nothing))
    plan.in_float64[:] = True
    tuned = "tuned" in frame.optimisations
    extrusion = extrude_all(table.placement, plan, light.position, frame.eye, tuned=tuned)
    tinted = table.transmittance[rows].any(axis=1)
    numbers = np.tile(OPAQUE + tinted * tinted.cumsum(), EDGES).repeat(
        np.diff(extrusion.starts[:EDGES]).ravel()
    )
    logarithms = np.log(table.transmittance[rows[tinted]].clip(DARKEST))
    triangles = np.asarray(extrusion.triangles, float)
    return faces_of(triangles, numbers.astype(np.int32), logarithms, light.seen_from(frame.eye), rays)


def _one_by_one(
    frame: Frame, light: FrameLight, casters: Bools, options: Options, rays: Rays
) -> TriangleVolumes:
    table, rows = frame.table, np.flatnonzero(casters)
    soup = frame.device.keep(
        ("soup", casters.tobytes()), lambda: table.soup(rows), stamp=table.stamp(casters)
    )
    lengths = np.full(len(table), np.inf)
    lengths[rows] = cut_lengths(options.far_end, options.length, table.placement, rows, light.position)
    return volumes_of(frame, light, soup._replace(corners=soup.corners - frame.eye), lengths[soup.rows], rays)
