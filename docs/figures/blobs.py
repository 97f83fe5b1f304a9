"""The pictures in docs/blobs.md."""

import volumes as sv
from docs.figures.lessons import IMAGES, picture, sheet
from volumes.gallery.kit.architecture import terrace
from volumes.gallery.kit.modelling import moved
from volumes.gallery.kit.robot import robot, walk
from volumes.gallery.kit.skies import by_day, looking_at, sun
from volumes.gallery.lesson import Setup
from volumes.gallery.lessons import LESSONS


def striding() -> sv.Scene:
    walker = robot()
    walker.transform, walker.joint_matrices = moved(turn=-20), walk(0.25)
    return by_day([walker, terrace(8)], sun(-95, 42), looking_at((0.8, 0.5, 0), 0, 38, 3.9))


def save_row(name: str, size: tuple[int, int], shots: list[tuple[str, sv.Scene, object]]) -> None:
    """Labelled pictures side by side, each drawn at twice its size to smooth it."""
    with sv.Renderer((2 * size[0], 2 * size[1]), headless=True) as renderer:
        pictures = {label: picture(renderer, Setup(scene, technique)) for label, scene, technique in shots}
    sheet(pictures, size, len(shots)).save(IMAGES / name, quality=88)


def main() -> None:
    scene = striding()
    shapes = [(shape, scene, sv.Blob(shape=shape)) for shape in ("round", "stretched", "parts")]
    save_row("blobs-shapes.webp", (300, 260), [*shapes, ("ray traced", scene, sv.RayTraced())])
    island = LESSONS["blobs"].build().scene
    blobs = {"sprite": sv.Blob(shape="stretched"), "projected": sv.Blob(shape="stretched", projected=True)}
    save_row("blobs-faults.webp", (600, 380), [(label, island, blob) for label, blob in blobs.items()])


if __name__ == "__main__":
    main()
