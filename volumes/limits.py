"""The most that a file or an argument may ask for. Each is well above real use."""

from volumes.errors import InputError

TRIANGLES = 50_000_000  # in one file, counting every instance
VERTICES = 3 * TRIANGLES
POLYGON_CORNERS = 100_000  # of one face
INSTANCES = 100_000  # placed parts or nodes in one file
NESTING = 200  # levels of nodes, components or included files
GLTF_LIGHTS = 1_000
IMPLIED_ITEMS = 5_000_000  # zeros that a glTF accessor or an X3D grid stands for, and does not store
NODES = 2_000_000  # written in one X3D file, shown or not
PROTO_PARTS = 200_000  # nodes and links made by expanding the prototypes of one X3D file
IMAGE_SIDE = 16_384  # pixels, of a texture or an output picture
FILE_BYTES = 2**30  # of one file, and of what it unpacks to
TEXTURE_STAGES = 8  # on one material; lights and shadows need the driver's other texture units
UV_SETS = 4  # of texture coordinates, on one mesh
MOVIE_PIXELS = 2**30  # over all frames of a GIF or WebP, which are held in memory
COMPARED_TECHNIQUES = 1_000  # in one comparison, counting each swept value
COMPARED_FRAMES = 10_000
DECODED_BYTES = 2**32  # of the arrays and pictures that one glTF file describes
COORDINATE = 1e15  # distance from the origin along an axis


def check(amount: int, limit: int, what: str) -> None:
    """Refuse an `amount` of `what` that is past `limit`."""
    if amount > limit:
        raise InputError(f"{amount:,} {what} is past the limit of {limit:,}")
