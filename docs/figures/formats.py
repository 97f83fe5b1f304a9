"""The sample models, as `load_scene` stages them."""

import numpy as np

import volumes as sv
from volumes.formats.export.output import save_picture


def main():
    with sv.Renderer(size=(480, 360), samples=4) as renderer:
        scenes = (sv.load_scene(f"meshes/{name}") for name in ("knot.obj", "lantern.obj", "tentacle.glb"))
        pictures = [renderer.render(scene, sv.Stencil(), time=0.7) for scene in scenes]
    save_picture(np.hstack(pictures), "docs/images/formats-samples.webp")


if __name__ == "__main__":
    main()
