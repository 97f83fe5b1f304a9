"""An engineer's sheet: three views in line with one another, and an isometric."""

from typing import Any, Literal

import numpy as np
import shapely
from shapely import MultiLineString, affinity

from volumes.drawing.outlines import Outliner
from volumes.errors import InputError


def drawing_sheet(
    mesh: Any, *, crease: float | None = 30, smooth: bool = False, angle: Literal["first", "third"] = "third"
) -> tuple[MultiLineString, MultiLineString]:
    """The visible and the hidden lines of the front, top, side and isometric views of `mesh`, laid out.

    In third-`angle` projection, the top view is above the front view and the view from the right is to its
    right. In first-angle, the top view is below, and the view from the left is to the right. All four have
    the mesh's scale, and the isometric has no hidden lines. The rest is as in `silhouette_lines`.
    """
    if angle not in ("first", "third"):
        raise InputError(f"angle must be first or third, not {angle!r:.40}")
    outliner, third = Outliner(mesh), angle == "third"
    directions = (0, 0, -1), (0, -1, 0), (-1 if third else 1, 0, 0), (-1, -1, -1)
    views = [outliner.lines(direction=direction, crease=crease, smooth=smooth) for direction in directions]
    views[3] = views[3][0], MultiLineString()

    bounds = np.nan_to_num(shapely.bounds([visible for visible, _ in views]))  # a view may be empty
    front, top, side, isometric = bounds
    gap = 0.15 * (bounds[:, 2:] - bounds[:, :2]).max()
    # The front view stays where it is. The others move along one axis only, which keeps them in line with it.
    column = max(front[2], top[2]) + gap
    if third:
        rises = max(front[3], side[3]) + gap - np.array([top[1], isometric[1]])
    else:
        rises = min(front[1], side[1]) - gap - np.array([top[3], isometric[3]])
    shifts = (0, 0), (0, rises[0]), (column - side[0], 0), (column - isometric[0], rises[1])

    visible, hidden = (
        MultiLineString(
            [
                line
                for lines, shift in zip(kind, shifts, strict=True)
                for line in affinity.translate(lines, *shift).geoms
            ]
        )
        for kind in zip(*views, strict=True)
    )
    return visible, hidden
