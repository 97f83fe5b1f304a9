"""The list of exercises, and handing them out."""

from collections.abc import Callable, Iterator
from pathlib import Path

from volumes.course.homework.checks import counting, edges, facing, shadow_map, volume
from volumes.course.homework.student import Student
from volumes.errors import InputError
from volumes.formats.export.output import replacing

HANDOUT = Path(__file__).with_name("handout")
CHECKS: dict[str, Callable[[Student], None]] = {
    "facing": facing.check,
    "silhouette": edges.check_silhouette,
    "extrusion": volume.check_extrusion,
    "caps": volume.check_caps,
    "counting": counting.check,
    "broken_meshes": edges.check_broken_meshes,
    "shadow_map": shadow_map.check,
}
FILES = {name: f"ex{number}_{name}.py" for number, name in enumerate(CHECKS, 1)}


def hand_out(folder: Path) -> Iterator[tuple[Path, bool]]:
    """Writes the files that `folder` lacks. Yields each path, and whether it was written."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        taken = {path.name.lower() for path in folder.iterdir()}  # some file systems ignore case
    except OSError as error:
        cause = "it is not a folder" if isinstance(error, FileExistsError) else error.strerror
        raise InputError(f"cannot write to {folder}: {cause}") from error
    for source in sorted([*HANDOUT.glob("*.md"), *HANDOUT.glob("*.py")]):
        if new := source.name.lower() not in taken:
            with replacing(folder / source.name) as draft:
                draft.write_bytes(source.read_bytes())
        yield folder / source.name, new
