"""The picture of the shadow catcher in data.md."""

import runpy
import subprocess
import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from docs.figures.lessons import IMAGES

ROOT = Path(__file__).resolve().parents[2]

with TemporaryDirectory() as folder, chdir(folder):
    flags = "--transparent", "-o", "shot.png", "--size", "400x400"
    subprocess.run([sys.executable, "-m", "volumes", "render", ROOT / "meshes/knot.obj", *flags], check=True)
    photograph = runpy.run_path(str(ROOT / "demos/composite.py"))["picture"]
    page = Image.new("RGB", (800 + photograph.width, 400))
    page.paste("white", (0, 0, 400, 400))
    page.paste(photograph, (800, 0))
    with Image.open("shot.png") as shot:
        for left in 0, 400:
            page.paste(shot, (left, 0), shot)
page.save(IMAGES / "data-catcher.webp", quality=88)
