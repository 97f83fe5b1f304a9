"""Streams from meshoptimizer's own encoder, with what its own decoder makes of them.

They are kept in a file, so the tests need no encoder. To remake it, `pip install meshopt` and run this.
"""

from pathlib import Path

import numpy as np
import trimesh

FILE = Path(__file__).with_suffix(".npz")


def stored():
    """For each name: the stream, its (count, stride, mode, filter), and the bytes that it stands for."""
    with np.load(FILE) as arrays:
        for key in (key for key in arrays if not key.endswith(" decoded")):
            name, count, stride, mode, filter_name = key.split()
            how = int(count), int(stride), mode, filter_name
            yield name, (arrays[key].tobytes(), how, arrays[f"{key} decoded"].tobytes())


def _cases(meshopt):
    rng, ball = np.random.default_rng(0), trimesh.creation.icosphere(2)
    yield "points", meshopt.encode_filter_exp(ball.vertices, 22), "ATTRIBUTES", "EXPONENTIAL"
    normals = np.column_stack([ball.vertices, np.ones(len(ball.vertices))])
    yield "normals", meshopt.encode_filter_oct(normals, 4, 8), "ATTRIBUTES", "OCTAHEDRAL"
    yield "fine-normals", meshopt.encode_filter_oct(normals[:40], 8, 12), "ATTRIBUTES", "OCTAHEDRAL"
    turns = trimesh.util.unitize(rng.normal(size=(40, 4)))
    yield "turns", meshopt.encode_filter_quat(turns, 8, 12), "ATTRIBUTES", "QUATERNION"
    yield "colors", meshopt.encode_filter_color(abs(turns), 4, 6), "ATTRIBUTES", "COLOR"
    yield "fine-colors", meshopt.encode_filter_color(abs(turns), 8, 12), "ATTRIBUTES", "COLOR"

    # Each of these suits another kind of difference, or another number of bits.
    channels = [
        np.cumsum(rng.integers(-300, 300, (300, 2)), axis=0).astype("<u2"),
        (rng.integers(0, 256, (300, 1)) << 13).astype("<u4"),
        np.cumsum(rng.geometric((0.95, 0.7, 0.3, 0.05), (300, 4)) - 1, axis=0).astype("u1"),
        np.zeros((300, 24), "u1"),  # items so long have shorter blocks
    ]
    for name in "version-0", "version-1":
        yield name, np.hstack([channel.view("u1") for channel in channels]), "ATTRIBUTES", "NONE"

    corners = ball.faces.ravel().astype("<u4")
    tidy = meshopt.reorder_mesh(corners, True, False)[0]
    strip = np.arange(30)[:, None] + (0, 1, 2)
    strip[1::2, :2] = strip[1::2, 1::-1]
    mixed = np.concatenate([tidy, tidy[:60], 500 + strip, 900 - strip, rng.integers(0, 10**6, 60)], axis=None)
    for mode in "TRIANGLES", "INDICES":
        yield f"ball-{mode}", corners, mode, "NONE"
        yield f"mixed-{mode}", mixed.astype("<u4"), mode, "NONE"


if __name__ == "__main__":
    import meshopt

    arrays = {}
    for name, rows, mode, filter_name in _cases(meshopt):
        if name.startswith("version"):
            stream = meshopt.encode_vertex_buffer_level(rows, 3, int(name[-1]))
        else:
            stream = meshopt.encode_gltf_buffer(rows, mode)
        how = len(rows), rows[0].nbytes, mode, filter_name
        key = " ".join(map(str, (name, *how)))
        arrays[key] = np.frombuffer(stream, np.uint8)
        arrays[f"{key} decoded"] = meshopt.decode_gltf_buffer(stream, *how)
    np.savez_compressed(FILE, **arrays)
