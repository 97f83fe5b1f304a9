"""The pictures in docs/homework.md."""

import shutil
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

import volumes as sv
from volumes.course.homework.grading import HANDOUT, grade
from volumes.techniques.options import with_options
from volumes.techniques.user_files import TechniqueFile

IMAGES = Path("docs/images")
SOLUTIONS = Path("tests/course/homework/solutions")


def _mistake() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(shutil.copytree(SOLUTIONS, Path(name, "homework")))
        path = folder / "ex3_extrusion.py"
        right, inwards = "(b, a, a + n), (b, a + n, b + n)", "(a, b, b + n), (a, b + n, a + n)"
        path.write_text(path.read_text().replace(right, inwards))
        (result,) = grade(folder, ["extrusion"], folder, 30)
        shutil.copy(result.picture, IMAGES / "homework-mistake.png")


def _broken() -> None:
    with tempfile.TemporaryDirectory() as name:
        view = Path(shutil.copy(HANDOUT / "view.py", shutil.copytree(SOLUTIONS, Path(name, "homework"))))
        scene = sv.load_scene("broken-meshes")
        with sv.Renderer((480, 320), samples=4) as renderer:
            pictures = [
                renderer.render(scene, TechniqueFile(view, name).technique) for name in ("Closed", "AnyMesh")
            ]
    Image.fromarray(np.hstack(pictures)).save(IMAGES / "homework-broken.webp", quality=90)


def _maps() -> None:
    with tempfile.TemporaryDirectory() as name:
        view = Path(shutil.copy(HANDOUT / "view.py", shutil.copytree(SOLUTIONS, Path(name, "homework"))))
        matrices = view.with_name("ex8_light_matrix.py")
        matrices.write_text(matrices.read_text().replace("(2 / (high", "(3.2 / (high"))
        scene, pictures = sv.load_scene("shadow-map"), []
        with sv.Renderer((400, 270), samples=4) as renderer:
            for name in "ShadowMap", "PCF", "PCSS", "Variance", "Shader", "LightMatrix":
                technique = with_options(
                    TechniqueFile(view, name).technique, {} if name == "Shader" else {"seconds": 60}
                )
                picture = Image.fromarray(renderer.render(scene, technique))
                ImageDraw.Draw(picture).text((10, 246), name, "black", font_size=16)
                pictures.append(np.asarray(picture))
    sheet = np.vstack([np.hstack(pictures[:3]), np.hstack(pictures[3:])])
    Image.fromarray(sheet).save(IMAGES / "homework-maps.webp", quality=90)


def main() -> None:
    _mistake()
    _broken()
    _maps()


if __name__ == "__main__":
    main()
