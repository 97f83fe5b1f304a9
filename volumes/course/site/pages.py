"""Writing the site: an index, a page for each lesson, and the reading list."""

import re
import shlex
from collections.abc import Sequence
from functools import partial
from importlib import resources
from pathlib import Path

import jinja2
from attrs import evolve, frozen
from PIL import Image
from rich.console import Console
from rich.progress import track

from volumes.arrays import Pixels
from volumes.course.site import citations
from volumes.course.site.citations import code_style, listing
from volumes.course.site.figures import MOVIE, figures_of
from volumes.errors import InputError
from volumes.formats.export.output import check_picture_size, encoded, replacing, unwritable
from volumes.formats.files import printable
from volumes.gallery.lesson import Lesson
from volumes.gallery.lessons import LESSONS
from volumes.view.headless import view_renderer
from volumes.view.opening import open_view

GENERATOR = "volumes course"  # in each page, so that a later run knows which files it may replace
ASSETS = "course-files"


@frozen
class Page:
    lesson: Lesson
    name: str

    @property
    def file(self) -> str:
        return f"{self.name}.html"

    @property
    def command(self) -> str | None:
        """That opens it in the viewer. A reader has only the built-in lessons."""
        name = self.lesson.name
        return shlex.join(["volumes", "demo", name]) if LESSONS.get(name) is self.lesson else None


def write_site(lessons: Sequence[Lesson], folder: Path, size: tuple[int, int], title: str) -> Path:
    """Returns the index. Nothing is written until every page is ready."""
    pages = _pages(lessons)
    check_picture_size(folder / "picture.webp", size)
    _check_folder(folder, ["index.html", "reading.html", *(page.file for page in pages)])
    listings = [[listing(reference) for reference in lesson.code] for lesson in lessons]

    files: dict[str, bytes] = {}
    with view_renderer() as renderer:
        figures = [
            figures_of(
                evolve(open_view(page.lesson), size=size, adapts_camera=True),
                renderer,
                partial(_store, files, page.name),
            )
            for page in track(pages, "Rendering", console=Console(stderr=True))
        ]

    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(str(__package__)),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals.update(course=title, pages=pages, size=size, assets=ASSETS, generator=GENERATOR)

    def add(file: str, template: str, **values: object) -> None:
        files[file] = templates.get_template(template).render(values).encode(errors="replace")

    for index, page in enumerate(pages):
        papers = [citations.entry(key) for key in page.lesson.reading]
        add(
            page.file, "lesson.html", index=index, figures=figures[index], code=listings[index], papers=papers
        )
    add("reading.html", "reading.html", papers=citations.whole_list())
    add("index.html", "index.html", covers=[each.cover for each in figures])
    files[f"{ASSETS}/code.css"] = code_style().encode()
    for asset in resources.files(__package__).joinpath("assets").iterdir():
        files[f"{ASSETS}/{asset.name}"] = asset.read_bytes()
    _write(files, folder)
    return folder / "index.html"


def _pages(lessons: Sequence[Lesson]) -> list[Page]:
    """A lesson's name is anyone's text, and a file's name must be safe, and differ from the others."""
    pages, taken = [], {"index", "reading"}
    for number, lesson in enumerate(lessons):
        name = "-".join(re.findall("[a-z0-9]+", lesson.name.lower()))[:60] or "lesson"
        while name in taken:
            name += f"-{number + 1}"
        taken.add(name)
        pages.append(Page(lesson, name))
    return pages


def _store(files: dict[str, bytes], name: str, frames: list[Pixels]) -> str:
    number = 1 + sum(file.startswith(f"{ASSETS}/{name}/") for file in files)
    address, (first, *rest) = f"{ASSETS}/{name}/{number}.webp", map(Image.fromarray, frames)
    duration = round(1000 / MOVIE.fps)
    files[address] = encoded(first, "WEBP", save_all=True, append_images=rest, duration=duration)
    return address


def _check_folder(folder: Path, names: list[str]) -> None:
    try:
        if not next(each for each in (folder, *folder.absolute().parents) if each.exists()).is_dir():
            raise unwritable(folder, "it is not a folder")
        for path in (folder / name for name in names):
            if path.exists() and f'content="{GENERATOR}"'.encode() not in path.read_bytes():
                raise InputError(f"{printable(path)} is not from `{GENERATOR}`; choose another folder")
    except OSError as error:
        raise unwritable(folder, error.strerror) from error


def _write(files: dict[str, bytes], folder: Path) -> None:
    for name, content in files.items():
        try:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise unwritable(folder, error.strerror) from error
        with replacing(folder / name) as draft:
            draft.write_bytes(content)
