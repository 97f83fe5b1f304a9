"""From polygons whose colours, normals and texture coordinates have their own indices, to one mesh."""

from typing import NamedTuple

import numpy as np
from attrs import define, field
from trimesh import Trimesh

from volumes.arrays import Floats, Ints
from volumes.errors import InputError
from volumes.geometry.mesh.polygons import triangulate_corners


class Indexed(NamedTuple):
    values: Floats
    indices: Ints  # of the value at each corner


@define(eq=False)
class PolygonMesh:
    """`corners` index `points`. The first polygon has the first `sizes[0]` corners, and so on."""

    points: Floats
    corners: Ints
    sizes: Ints
    attributes: dict[str, Indexed] = field(factory=dict)  # "color", "normal", "uv0" to "uv3"
    crease: float = 0  # degrees
    clockwise: bool = False

    def to_mesh(self) -> tuple[Trimesh, Ints]:
        """The mesh, and which of `points` each of its vertices is."""
        for name, (values, index) in {"point": (self.points, self.corners), **self.attributes}.items():
            wrong = index[(index < 0) | (index >= len(values))]
            if len(wrong):
                what = "texture coordinate" if name.startswith("uv") else name
                raise InputError(f"uses {what} {wrong[0]:,}, but has only {len(values):,}")
        triangles = triangulate_corners(self.points, self.corners, self.sizes)

        # Corners that agree in every index become one vertex.
        _, first, vertex = np.unique(self.corners, return_index=True, return_inverse=True)
        for values, index in self.attributes.values():
            if (index != index[first][vertex]).any():
                _, first, vertex = np.unique(
                    vertex * len(values) + index, return_index=True, return_inverse=True
                )

        faces = vertex[triangles[:, ::-1] if self.clockwise else triangles]
        mesh = Trimesh(self.points[self.corners[first]], faces, process=False)
        for name, (values, index) in self.attributes.items():
            if name == "color":
                mesh.visual.vertex_colors = np.rint(values[index[first]] * 255).astype(np.uint8)
            else:
                mesh.vertex_attributes[name] = values[index[first]]
        return mesh, self.corners[first]


def grid_quads(rows: int, columns: int) -> Ints:
    """(n, 4) cells of a grid of points, row by row. They run anticlockwise if the rows go down the page."""
    grid = np.arange(rows * columns).reshape(rows, columns)
    return np.stack([grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]], axis=-1).reshape(-1, 4)
