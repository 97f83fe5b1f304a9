"""The public `load_scene`: a file, or else a built-in scene."""

import difflib
import os
from collections.abc import Iterable
from typing import TYPE_CHECKING

from volumes.errors import GraphicsError, InputError
from volumes.formats import scenes
from volumes.formats.files import PathLike, naming, suffix_of
from volumes.scene.scene import Scene

if TYPE_CHECKING:
    from volumes.gallery.lesson import Lesson


def load_scene(path: PathLike, *, clip: str | int | None = None, up: str = "y") -> Scene:
    """The scene in a mesh, glTF or X3D file. A mesh or glTF file gets the light, camera and floor it lacks.

    `clip` picks a glTF animation by name or number, by default the first. `up="z"` stands up a Z-up file.
    Where there is no such file, a name such as "courtyard" gives that built-in scene.
    """
    if not suffix_of(path) and not os.path.isfile(path):  # noqa: PTH113 (Path raises for too long a name)
        with naming(path):
            name, lessons = os.fspath(path), _lessons()
            if name in lessons:
                if clip is not None or up != "y":
                    raise InputError("clip and up are for files, and this is a built-in scene")
                scene = lessons[name].build().scene
                scene.pose(0)
                return scene
            if not os.path.exists(path):  # noqa: PTH110
                advice = likely_name(name, lessons) or "`volumes demo --list` names those"
                raise InputError(f"no such file or built-in scene; {advice}")
    return scenes.load_scene(path, clip=clip, up=up)


def likely_name(name: str, known: Iterable[str]) -> str:
    """Advice for a name that looks like a slip of the hand, or else nothing."""
    alike = difflib.get_close_matches(name[:80].lower(), known, n=1, cutoff=0.7)
    return f"did you mean {alike[0]}?" if alike else ""


def _lessons() -> dict[str, "Lesson"]:
    try:
        from volumes.gallery.lessons import LESSONS  # lessons import OpenGL, which reading a file must not
    except GraphicsError as error:
        raise InputError(f"no such file, and built-in scenes cannot be loaded: {error}") from error
    return LESSONS
