"""The public `load_scene`: a file, or else a built-in scene."""

import difflib
import os
from collections.abc import Collection
from typing import TYPE_CHECKING

from volumes.errors import GraphicsError, InputError
from volumes.formats import scenes
from volumes.formats.files import PathLike, naming, suffix_of
from volumes.formats.model import Up
from volumes.scene.scene import Scene

if TYPE_CHECKING:
    from volumes.gallery.lesson import Lesson


def load_scene(path: PathLike, *, clip: str | int | None = None, up: Up = "y") -> Scene:
    """The scene in a mesh, glTF or X3D file. A mesh or glTF file gets the light, camera and floor it lacks.

    `clip` picks a glTF animation by name or number, by default the first. `up="z"` stands up a Z-up file.
    Where there is no such file, a name such as "courtyard" gives that built-in scene.
    """
    if (lesson := built_in(path, clip=clip, up=up)) is None:
        return scenes.load_scene(path, clip=clip, up=up)
    scene = lesson.build().scene
    scene.pose(0)
    return scene


def built_in(path: PathLike, *, clip: str | int | None = None, up: str = "y") -> "Lesson | None":
    """The lesson of this name, unless it is the name of a file."""
    if suffix_of(path) or os.path.isfile(path):  # noqa: PTH113 (Path raises for too long a name)
        return None
    with naming(path):
        try:
            from volumes.gallery.lessons import LESSONS  # they import OpenGL, which reading a file must not
        except GraphicsError as error:
            raise InputError(f"no such file, and built-in scenes cannot be loaded: {error}") from error
        name = os.fspath(path)
        if name not in LESSONS and not os.path.exists(path):  # noqa: PTH110
            advice = _likely(name, LESSONS) or "`volumes demo --list` names those"
            raise InputError(f"no such file or built-in scene; {advice}")
        if name in LESSONS and (clip is not None or up != "y"):
            raise InputError("clip and up are for files, and this is a built-in scene")
    return LESSONS.get(name)


def known_name(name: object, known: Collection[str], what: str) -> str:
    """`name`, which must be among the `known`."""
    if isinstance(name, str) and name in known:
        return name
    advice = _likely(str(name), known) or f"choose from {', '.join(known) or 'nothing'}"
    raise InputError(f"there is no {what} {name!r:.40}; {advice}")


def _likely(name: str, known: Collection[str]) -> str:
    """Advice for a name that looks like a typing mistake, or else an empty string."""
    alike = difflib.get_close_matches(name[:80].lower(), known, n=1, cutoff=0.7)
    return f"did you mean {alike[0]}?" if alike else ""
