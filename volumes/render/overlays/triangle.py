"""Which triangle, and which of its texels, decides how much light one pixel gets."""

import numpy as np
from attrs import frozen

from volumes.arrays import Bools, Floats, Pixels
from volumes.casting.opacity import stages_in_shadow
from volumes.casting.patterns import texel_of
from volumes.casting.per_triangle.definition import Blockage, blockages
from volumes.frame.frame import Frame
from volumes.frame.light import FrameLight
from volumes.geometry.vectors import Vector


@frozen(eq=False, kw_only=True)
class Culprit:
    """Of the triangles on a ray, the one that stops the most light. Among equals, the first that it meets."""

    owner: str
    triangle: int  # among the faces of the owner's mesh
    corners: Floats
    crossing: Floats  # where the ray meets it
    share: Vector  # that gets through there
    texel: tuple[int, int] | None  # its column, and its row from the top, if there is a texture
    picture: Pixels | None  # of that texture


@frozen(eq=False, kw_only=True)
class LightPath:
    """From the point that a pixel shows, to the light."""

    point: Floats
    faces_light: bool
    triangles: int  # how many volumes hold the point
    share: Floats  # of red, green and blue that arrives
    culprit: Culprit | None


def light_path(frame: Frame, light: FrameLight, casters: Bools, pixel: tuple[int, int]) -> LightPath | None:
    """Among some of the light's `casters`. `pixel` is from the top left, and may show no surface."""
    sample = frame.shown_at(pixel).samples
    if not len(sample.points):
        return None
    rows, point = np.flatnonzero(casters).tolist(), sample.points[0]
    found = [each for row in rows for each in blockages(frame.table, row, light.position, sample)]
    worst = min(found, key=lambda each: (sum(each.share), -each.distance), default=None)
    return LightPath(
        point=point,
        faces_light=bool(sample.normals[0] @ light.seen_from(point)[:3] > 0),
        triangles=len(found),
        share=np.prod([(1, 1, 1), *(each.share for each in found)], axis=0),
        culprit=_culprit(frame, worst) if worst else None,
    )


def _culprit(frame: Frame, blockage: Blockage) -> Culprit:
    table, (_, row, face, weights, _, share) = frame.table, blockage
    thing, topology = table.objects[table.entry_of[row]], table.placement.mesh(row).topology
    corners = table.placement.world_points(np.array([row])).values[topology.faces[face]]
    texel = texel_of(table.transmittances, row, face, weights)
    listed = thing in frame.scene.objects  # a piece that a projector has cut off is not
    return Culprit(
        owner=thing.name or (f"object {frame.scene.objects.index(thing)}" if listed else "a caster"),
        triangle=int(topology.given_corners[face, 0] // 3),
        corners=corners,
        crossing=np.array(weights) @ corners,
        share=share,
        texel=texel,
        picture=stages_in_shadow(table.material(row))[0][1].image if texel else None,
    )
