"""Writing files whole or not at all."""

import io
import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from PIL import Image

from volumes.arrays import Pixels
from volumes.errors import InputError, printable
from volumes.formats.files import PathLike
from volumes.formats.temporary import temporary_folder

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".bmp", ".gif", ".tga", ".tif", ".tiff", ".ppm")
ALPHA_SUFFIXES = (".png", ".webp", ".tga", ".tif", ".tiff")
WEBP_SIDE = 16_383  # the most pixels that the format can hold


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yields a temporary path with the same name, which replaces `path` only if the block succeeds."""
    check_folder(path)
    try:
        target = Path(path).resolve()  # write through a link, not over it
        if target.exists() and not target.is_file():
            raise unwritable(path, "it is a folder" if target.is_dir() else "it is not a regular file")
        # Beside the target, since only a move within one file system is atomic.
        with temporary_folder(target.parent) as folder:
            draft = folder / Path(path).name
            yield draft
            if sys.platform != "win32" and target.exists():  # on Windows, the folder decides who may read it
                with suppress(OSError):  # we may not belong to its group
                    os.chown(draft, -1, target.stat().st_gid)
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise unwritable(path, error.strerror or error) from error


def unwritable(path: PathLike, cause: object) -> InputError:
    return InputError(f"cannot write {printable(path)}: {cause}")


def check_folder(path: PathLike) -> None:
    if not os.path.isdir(Path(path).parent):  # noqa: PTH112 (Path.is_dir raises for a name that is too long)
        raise unwritable(path, "its folder does not exist")


def check_writable(path: PathLike) -> None:
    """Refuses what `replacing` would, before any time is spent on what would be written."""
    with suppress(_Abandoned), replacing(path) as draft:
        draft.touch()
        raise _Abandoned


class _Abandoned(Exception):
    pass


def checked_suffix(path: PathLike, suffixes: Sequence[str], why: str = "") -> str:
    """In lower case. Call it before any time is spent on what would be written."""
    if (suffix := Path(path).suffix.lower()) not in suffixes:
        raise unwritable(path, f"{why}its name must end in one of {', '.join(suffixes)}")
    return suffix


def check_picture_size(path: PathLike, size: Sequence[int]) -> None:
    if Path(path).suffix.lower() == ".webp" and max(size) > WEBP_SIDE:
        raise unwritable(path, f"a WebP has at most {WEBP_SIDE:,} pixels a side")


def encoded(picture: Image.Image, kind: str = "PNG", **options: object) -> bytes:
    picture.save(file := io.BytesIO(), kind, quality=85, **options)
    return file.getvalue()


def save_picture(pixels: Pixels, path: PathLike) -> None:
    """Write (height, width, 3 or 4) pixels, top row first, in the format that the suffix names."""
    checked_suffix(path, PICTURE_SUFFIXES)
    check_picture_size(path, pixels.shape[:2])
    with replacing(path) as draft:
        Image.fromarray(pixels).save(draft, quality=92)
