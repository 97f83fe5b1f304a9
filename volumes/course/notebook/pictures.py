"""Results as PNG or SVG. Only scenes and comparisons need a graphics driver."""

import io
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

from attrs import evolve
from lxml import etree
from PIL import Image

from volumes.casting.silhouettes.definition import Silhouette
from volumes.casting.volume import Volume
from volumes.course.notebook import sketches
from volumes.errors import GraphicsError, InputError
from volumes.formats.export.drawings import save_svg
from volumes.scene.scene import Scene

if TYPE_CHECKING:
    from volumes.comparing.comparison import Comparison

SIZE = 640, 440
DRAWING_SCALE = 0.6  # of the size that `save_svg` gives, which would not fit on a laptop's screen


def of_scene(scene: Scene) -> bytes | None:
    """As it is posed now. Its animations do not run, so showing a scene never changes it."""
    try:
        from volumes.render.renderer import Renderer

        with Renderer(SIZE, samples=4, headless=True) as renderer:
            return encoded(Image.fromarray(renderer.render(evolve(scene, animations=[]))))
    except (GraphicsError, InputError) as error:
        print(f"The scene cannot be shown: {error}", file=sys.stderr)
        return None


def of_silhouette(silhouette: Silhouette) -> bytes:
    return encoded(sketches.sketch_silhouette(silhouette))


def of_volume(volume: Volume) -> bytes:
    return encoded(sketches.sketch_volume(volume))


def of_comparison(comparison: "Comparison") -> bytes:
    from volumes.comparing.reports import draw_sheet

    return encoded(Image.fromarray(draw_sheet(comparison.results, comparison.title)))


def of_drawing(drawing: Any) -> str:
    with tempfile.TemporaryDirectory() as folder:
        save_svg(drawing, path := Path(folder, "drawing.svg"))
        root = etree.fromstring(path.read_bytes(), etree.XMLParser(huge_tree=True))
    for side in ("width", "height"):
        root.set(side, f"{DRAWING_SCALE * float(root.get(side)):.1f}")
    return str(etree.tostring(root, encoding="unicode"))


def encoded(picture: Image.Image, kind: str = "PNG") -> bytes:
    file = io.BytesIO()
    picture.save(file, kind, quality=85, compress_level=3)
    return file.getvalue()
