"""The pictures in docs/shadow-maps.md."""

from functools import partial

import numpy as np
from PIL import Image, ImageDraw
from trimesh import Trimesh

import volumes as sv
from demos.exponential import Exponential
from docs.figures.blobs import save_row
from volumes.gallery.kit import architecture, props
from volumes.gallery.kit.modelling import box, moved
from volumes.gallery.kit.palette import CORAL, LEAF, TEAL
from volumes.gallery.kit.skies import by_day, looking_at, sun
from volumes.gallery.lessons import LESSONS

SIZE = 400, 300


def on_terrace(objects: list[sv.Object], height: float) -> sv.Scene:
    ground = architecture.terrace(4.2, 0.8, casts=True)
    return by_day([*objects, ground], sun(80, height), looking_at((-0.1, 0.55, 0), -35, 30, 4.4))


def leaf() -> sv.Object:
    """A square card, with a frond in its alpha."""
    picture = Image.new("RGBA", (512, 512), (*LEAF, 0))
    pen = ImageDraw.Draw(picture)
    pen.line([(256, 20), (256, 512)], (*LEAF, 255), 12)
    for y in range(90, 500, 56):
        for tip in 256 - 40 - 0.4 * y, 256 + 40 + 0.4 * y:
            pen.polygon([(256, y + 22), (tip, y - 70), (256, y - 26)], (*LEAF, 255))
    uv = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], float)
    card = Trimesh(np.c_[2 * uv - (1, 0), np.zeros(4)], [(0, 1, 2), (0, 2, 3)], vertex_attributes={"uv0": uv})
    material = sv.Material((1, 1, 1), textures=[sv.Texture(picture)], alpha_cutoff=0.5)
    return sv.Object(card, moved(0.7, 0, 0, turn=115, scale=0.85), material=material)


def main() -> None:
    slab = sv.Object(box((0.06, 1.2, 1), (0, 0.6, 0), TEAL), moved(0.9, 0, 0.9, turn=-30))
    yard = on_terrace([slab, sv.Object(props.fence(7, CORAL), moved(0.9, 0, -0.9, turn=75, scale=1.3))], 27)
    biases = {
        "no bias: acne": sv.ShadowMap(512, 1, bias=0, slope_bias=0, normal_offset=0),
        "the defaults": sv.ShadowMap(512, 1),
        "bias=30: peter-panning": sv.ShadowMap(512, 1, bias=30),
    }
    save_row("shadow-maps-bias.webp", SIZE, [(label, yard, maps) for label, maps in biases.items()])
    filters = [
        (name, yard, sv.ShadowMap(256, 1, filter=name, light_size=6)) for name in ("hard", "pcf", "pcss")
    ]
    save_row("shadow-maps-filters.webp", SIZE, filters)

    valley = LESSONS["cascades"].build().scene
    cascades = [(f"cascades={count}", valley, sv.ShadowMap(cascades=count)) for count in (1, 3)]
    save_row("shadow-maps-cascades.webp", (600, 380), cascades)

    frond = on_terrace([leaf()], 35)
    save_row(
        "shadow-maps-leaves.webp",
        SIZE,
        [("map", frond, sv.ShadowMap()), ("volume", frond, sv.ReferenceStencil())],
    )

    shown = [
        sv.Slide("warping", control=each, show=["texels"], size=(720, 450)) for each in ("fault", "cure")
    ]
    save_slides("shadow-maps-texels.webp", shown)
    bleeding = partial(sv.Slide, "light-bleeding", size=(720, 450))
    save_slides("viewer-moments.webp", [bleeding(control="fault", show=["light-view"], probe=(0.36, 0.72))])
    own = partial(bleeding, technique=Exponential(512))
    save_slides("techniques-exponential.webp", [own(step=3), own(probe=(0.18, 0.795))])


def save_slides(name: str, slides: list[sv.Slide]) -> None:
    Image.fromarray(np.hstack([slide.render() for slide in slides])).save(f"docs/images/{name}", quality=88)


if __name__ == "__main__":
    main()
