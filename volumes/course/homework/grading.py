"""The list of exercises: handing them out, and grading a folder of answers."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from volumes.course.homework.checks import (
    chebyshev,
    faces_and_edges,
    light_matrix,
    shadow_map,
    sides_and_caps,
    stencil_operations,
    taps,
)
from volumes.course.homework.drawing import captioned
from volumes.course.homework.student import Mistake, Student, Unwritten
from volumes.errors import InputError
from volumes.formats.export.output import replacing, save_picture
from volumes.formats.files import warn

HANDOUT = Path(__file__).with_name("handout")
CHECKS: dict[str, Callable[[Student], None]] = {
    "facing": faces_and_edges.check_facing,
    "silhouette": faces_and_edges.check_silhouette,
    "extrusion": sides_and_caps.check_extrusion,
    "caps": sides_and_caps.check_caps,
    "counting": stencil_operations.check,
    "broken_meshes": faces_and_edges.check_broken_meshes,
    "shadow_map": shadow_map.check_python,
    "light_matrix": light_matrix.check,
    "pcf": taps.check_pcf,
    "blocker_search": taps.check_blocker_search,
    "chebyshev": chebyshev.check,
    "shader": shadow_map.check_glsl,
}
FILES = {
    name: f"ex{number}_{name}.{'glsl' if name == 'shader' else 'py'}" for number, name in enumerate(CHECKS, 1)
}
_GUIDES = "README.md", "view.py"
_SHORT_SET = 7  # exercises, in a folder that an earlier release wrote
_COUNT = re.compile(rb"(?<=Exercise \d of )12\b|\b12(?= exercises)")  # as each file of the handout states it


def exercises_in(folder: Path) -> list[str]:
    """The names of the exercises that were handed out in a folder, even if their files are gone.

    They are all of them, unless the folder has some of the first seven and no trace of the rest.
    """
    names, files = list(FILES), [folder / file for file in FILES.values()]
    first, rest = files[:_SHORT_SET], files[_SHORT_SET:]
    if any(map(os.path.lexists, rest)) or not any(map(os.path.isfile, first)):
        return names
    for path in *first, *(folder / file for file in _GUIDES):
        with suppress(OSError):
            if path.is_file() and _COUNT.search(path.read_bytes()):
                return names
    return names[:_SHORT_SET]


def hand_out(folder: Path) -> Iterator[tuple[Path, bool]]:
    """Writes the files that `folder` lacks. Yields each path, and whether it was written."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        taken = {path.name.lower() for path in folder.iterdir()}  # some file systems ignore case
    except OSError as error:
        cause = "it is not a folder" if isinstance(error, FileExistsError) else error.strerror
        raise InputError(f"cannot write to {folder}: {cause}") from error
    names = exercises_in(folder)
    for file in *_GUIDES, *(FILES[name] for name in names):
        if new := file.lower() not in taken:
            with replacing(folder / file) as draft:
                draft.write_bytes(_COUNT.sub(b"%d" % len(names), (HANDOUT / file).read_bytes()))
        yield folder / file, new


@dataclass
class Grade:
    """One exercise's result. These fields are the JSON of `volumes check`, as docs/homework.md lists them."""

    name: str
    status: str
    file: str
    line: int | None = None
    message: str | None = None
    example: str | None = None
    call: str | None = None
    printed: str | None = None
    picture: str | None = None


def grade(folder: Path, names: Sequence[str], pictures: Path, seconds: float) -> Iterator[Grade]:
    """Grades the named exercises, or all the folder's. Mistakes are drawn in the folder `pictures`."""
    if unknown := [name for name in names if name not in CHECKS]:
        raise InputError(f"there is no exercise called {unknown[0]!r}; choose from {', '.join(CHECKS)}")
    present = [name for name, file in FILES.items() if os.path.isfile(folder / file)]  # noqa: PTH113
    if not present:
        for name, file in FILES.items():
            if folder.name == file:
                raise InputError(
                    f"give the folder, not the file: volumes check {folder.parent} --only {name}"
                )
        raise InputError(f"there are no exercises in {folder}; `volumes exercises {folder}` writes them")
    handed_out = exercises_in(folder)
    for name, file in FILES.items():
        if name not in (names or handed_out):
            continue
        picture = pictures / Path(file).with_suffix(".png")
        with suppress(OSError):
            picture.unlink()  # it shows an earlier mistake
        if name in present:
            yield _grade(name, folder / file, picture, seconds)
        else:
            remedy = "restores it" if name in handed_out else "writes it in a new folder"
            message = f"The file is missing. `volumes exercises` {remedy}."
            yield Grade(name, Unwritten.status, file, message=message)


def _grade(name: str, path: Path, picture: Path, seconds: float) -> Grade:
    with Student(path, seconds) as student:
        try:
            CHECKS[name](student)
        except Mistake as mistake:
            file, line = mistake.place or student.place
            details = (text or None for text in (student.example, student.call, student.printed))
            result = Grade(name, mistake.status, file, line, str(mistake), *details)
            if mistake.draw:
                image = captioned(mistake.draw(), f"{path.name}, on {student.example}", str(mistake))
                result.picture = _saved(np.asarray(image), picture)
            return result
    if student.first_print:
        message = "The answers are right, but this line prints. Remove it."
        return Grade(name, Mistake.status, *student.first_print, message)
    return Grade(name, "passed", path.name)


def _saved(pixels: np.ndarray, path: Path) -> str | None:
    """Saves a picture and returns its path. If that fails, it warns, and the grading goes on."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        save_picture(pixels, path)
    except (OSError, InputError):
        warn(f"cannot write pictures in {path.parent}; name another folder with --pictures")
        return None
    return str(path)
