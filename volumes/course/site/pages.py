"""Writing the site: an index, a page for each lesson, and the reading list."""

import re
import shlex
from collections.abc import Sequence
from functools import partial
from importlib import resources
from itertools import groupby
from pathlib import Path

import jinja2
from attrs import evolve, frozen
from PIL import Image
from rich.console import Console
from rich.progress import track

from volumes.arrays import Pixels
from volumes.course.site import citations
from volumes.course.site.citations import code_style, listing
from volumes.course.site.figures import MOVIE, Illustrator, Stored
from volumes.errors import InputError, printable
from volumes.formats.export.output import check_picture_size, encoded, replacing, unwritable
from volumes.gallery.lesson import Lesson
from volumes.gallery.lessons import CHAPTERS, LESSONS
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
        """The command that opens the lesson in the viewer. A reader has only the built-in lessons."""
        name = self.lesson.name
        return shlex.join(["volumes", "demo", name]) if LESSONS.get(name) is self.lesson else None


@frozen
class Section:
    """Pages that follow one another in the index, under a chapter's title or under none."""

    title: str
    pages: list[Page]
    in_course: bool = True


def write_site(lessons: Sequence[Lesson], folder: Path, size: tuple[int, int], title: str) -> Path:
    """Writes the site, once every page is ready, and returns the path of its index."""
    pages = _pages(lessons)
    check_picture_size(folder / "picture.webp", size)
    _check_folder(folder, ["index.html", "reading.html", *(page.file for page in pages)])
    listings = [[listing(reference) for reference in lesson.code] for lesson in lessons]

    files: dict[str, bytes] = {}
    with view_renderer() as renderer:
        figures = [
            Illustrator(renderer, partial(_store, files, page.name)).figures(
                evolve(open_view(page.lesson), size=size, adapts_camera=True)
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
    templates.globals.update(course=title, assets=ASSETS, generator=GENERATOR, fps=MOVIE.fps)
    templates.filters["css_color"] = lambda color: "#" + bytes(round(255 * each) for each in color[:3]).hex()

    def add(file: str, template: str, **values: object) -> None:
        files[file] = templates.get_template(template).render(values).encode(errors="replace")

    sections = _sections(pages)
    for page, its_figures, code in zip(pages, figures, listings, strict=True):
        section = next(each for each in sections if page in each.pages)
        before, after = _neighbours(page, section, sections)
        add(
            page.file,
            "lesson.html",
            page=page,
            section=section,
            before=before,
            after=after,
            figures=its_figures,
            code=code,
            papers=[citations.entry(key) for key in page.lesson.reading],
        )
    add("reading.html", "reading.html", papers=citations.whole_list())
    covers = {page.name: each.cover for page, each in zip(pages, figures, strict=True)}
    add("index.html", "index.html", sections=sections, covers=covers)
    files[f"{ASSETS}/code.css"] = code_style().encode()
    for asset in resources.files(__package__).joinpath("assets").iterdir():
        files[f"{ASSETS}/{asset.name}"] = asset.read_bytes()
    _write(files, folder)
    return folder / "index.html"


def _pages(lessons: Sequence[Lesson]) -> list[Page]:
    """Gives each lesson a file name that is safe and unique, whatever text its own name holds."""
    pages, taken = [], {"index", "reading"}
    for number, lesson in enumerate(lessons):
        name = "-".join(re.findall("[a-z0-9]+", lesson.name.lower()))[:60] or "lesson"
        while name in taken:
            name += f"-{number + 1}"
        taken.add(name)
        pages.append(Page(lesson, name))
    return pages


def _sections(pages: list[Page]) -> list[Section]:
    """The chapters, unless a lecturer has changed the order or added lessons."""
    chapters = {id(lesson): chapter for chapter in CHAPTERS for lesson in chapter.lessons}
    runs = [(key, list(run)) for key, run in groupby(pages, lambda page: chapters.get(id(page.lesson)))]
    places = [CHAPTERS.index(chapter) for chapter, _ in runs if chapter]
    if len(places) < len(runs) or places != sorted(set(places)):
        return [Section("", pages)]
    return [Section(chapter.title, run, chapter.in_course) for chapter, run in runs if chapter]


def _neighbours(page: Page, section: Section, sections: list[Section]) -> list[tuple[Page, Section] | None]:
    """The pages before and after. The course leads to none that is apart from it."""
    line = [(its, each) for each in sections if each.in_course == section.in_course for its in each.pages]
    index = line.index((page, section))
    return [line[other] if 0 <= other < len(line) else None for other in (index - 1, index + 1)]


def _store(files: dict[str, bytes], name: str, pixels: Pixels) -> Stored:
    number = 1 + sum(file.startswith(f"{ASSETS}/{name}/") for file in files)
    address, image = f"{ASSETS}/{name}/{number}.webp", Image.fromarray(pixels)
    files[address] = encoded(image, "WEBP")
    return Stored(address, image.size)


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
