"""Writing files whole or not at all."""

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from PIL import Image

from volumes.arrays import Pixels
from volumes.errors import InputError
from volumes.formats.files import PathLike, printable

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".bmp", ".gif", ".tga", ".tif", ".tiff", ".ppm")
WEBP_SIDE = 16_383  # the most pixels that the format can hold


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yields a temporary path with the same name, which replaces `path` only if the block succeeds."""
    try:
        target = Path(path).resolve()  # write through a link, not over it
        if not target.parent.is_dir():
            raise InputError(f"cannot write {printable(path)}: its folder does not exist")
        if target.exists() and not target.is_file():
            kind = "a folder" if target.is_dir() else "not a regular file"
            raise InputError(f"cannot write {printable(path)}: it is {kind}")
        # Beside the target, since only a move within one file system is atomic.
        with tempfile.TemporaryDirectory(prefix=".volumes-", dir=target.parent) as folder:
            draft = Path(folder, Path(path).name)
            yield draft
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise InputError(f"cannot write {printable(path)}: {error.strerror or error}") from error


def check_picture_name(path: PathLike, suffixes: Sequence[str] = PICTURE_SUFFIXES) -> None:
    """Refuse a name that `save_picture` would, before any time is spent on the picture."""
    if Path(path).suffix.lower() not in suffixes:
        listed = ", ".join(suffixes)
        raise InputError(f"cannot write {printable(path)}: a picture's name must end in one of {listed}")


def check_picture_size(path: PathLike, size: Sequence[int]) -> None:
    if Path(path).suffix.lower() == ".webp" and max(size) > WEBP_SIDE:
        raise InputError(f"cannot write {printable(path)}: a WebP has at most {WEBP_SIDE:,} pixels a side")


def save_picture(pixels: Pixels, path: PathLike) -> None:
    """Write (height, width, 3) pixels, top row first, in the format that the suffix names."""
    check_picture_name(path)
    check_picture_size(path, pixels.shape[:2])
    with replacing(path) as draft:
        Image.fromarray(pixels).save(draft, quality=92)
