"""What every reader needs: bytes, text and neighbouring files, all local and within the limits."""

import base64
import gzip
import importlib
import io
import os
import re
import warnings
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeAlias
from urllib.parse import unquote
from zipfile import BadZipFile, ZipFile

import charset_normalizer
import numpy as np

from volumes import limits
from volumes.errors import InputError, InputWarning, printable

PathLike: TypeAlias = str | os.PathLike[str]

_MOST_NAMED = 12
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]
# A URL, or a Windows share. A URL scheme has two letters or more, so "C:" does not match.
_REMOTE = re.compile(r"[a-z][a-z0-9+.-]+:|//", re.IGNORECASE)


def warn(message: str) -> None:
    warnings.warn(printable(message), InputWarning, stacklevel=2)


def warn_of_skipped(features: Sequence[str]) -> None:
    """One warning for all that a file uses and we leave out."""
    if features:
        warn(skipped_message(features))


def skipped_message(features: Iterable[str]) -> str:
    return f"skipped {listed(f'{name:.70}' for name in features)} (not supported)"


def listed(names: Iterable[str]) -> str:
    """Each of them once, as far as a message has room."""
    distinct = list(dict.fromkeys(names))
    rest = f" and {len(distinct) - _MOST_NAMED:,} more" if len(distinct) > _MOST_NAMED else ""
    return ", ".join(distinct[:_MOST_NAMED]) + rest


def optional_package(name: str, purpose: str, *, extra: str) -> Any:
    """The module `name`, which one of our extras installs."""
    try:
        return importlib.import_module(name)
    except ImportError as error:
        raise InputError(f'{purpose} needs another package: pip install "shadow-volumes[{extra}]"') from error


@contextmanager
def naming(path: PathLike) -> Iterator[None]:
    """Puts `path` at the start of the message of any InputError that is raised in the block."""
    try:
        yield
    except InputError as error:
        prefix = f"{printable(path)}: "
        raise InputError(prefix + printable(error).removeprefix(prefix)) from error.__cause__


@contextmanager
def library_failure(message: str) -> Iterator[None]:
    """Turns whatever another package's decoder raises into `message`, with its reason in place of any {}.

    Keep our own code out of the block, or its faults would be blamed on the file.
    """
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:
        raise InputError(message.format(f"{error!s:.160}")) from error


def suffix_of(path: PathLike) -> str:
    """The extension that names the file's format, in lower case: ".ply" for "Bunny.PLY.gz"."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"path must be a file's name, not {path!r:.40}")
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix


def read_bytes(path: PathLike) -> bytes:
    """The contents of a regular file that is not empty, unpacked if it is gzipped."""
    file = Path(path)
    with naming(path):
        try:
            size = file.stat().st_size
            if not file.is_file():
                raise InputError("it is a folder" if file.is_dir() else "it is not a regular file")
            limits.check(size, limits.FILE_BYTES, "bytes")
            with file.open("rb") as stream:
                data = stream.read(size)
        except OSError as error:
            raise InputError(str(error.strerror).lower()) from error
        if data.startswith(b"\x1f\x8b\x08"):
            data = _unpacked(data)
        if not data:
            raise InputError("the file is empty")
    return data


def _unpacked(data: bytes) -> bytes:
    try:
        with gzip.open(io.BytesIO(data)) as stream:
            # Seeking measures the unpacked size without holding the data in memory.
            if stream.seek(limits.FILE_BYTES + 1) > limits.FILE_BYTES:
                raise InputError(f"it unpacks to more than the limit of {limits.FILE_BYTES:,} bytes")
        return gzip.decompress(data)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError("the compressed data is damaged or truncated") from error


def read_text(data: bytes) -> str:
    """`data` as text, without its byte order mark."""
    if b"\0" not in data:  # UTF-16 has zero bytes
        with suppress(UnicodeDecodeError):  # a guess can take short UTF-8 for something else
            return data.decode("utf-8-sig")
    match = charset_normalizer.from_bytes(data, cp_isolation=_ENCODINGS, threshold=np.inf).best()
    if match is None:
        raise InputError("it is not text")
    return str(match)


def read_lines(data: bytes) -> list[str]:
    """The lines of `data`, split at LF, CRLF or CR. (`splitlines` would split at form feeds too.)"""
    return read_text(data).rstrip("\0\x1a").replace("\r\n", "\n").replace("\r", "\n").split("\n")


def open_zip(data: bytes) -> ZipFile:
    try:
        archive = ZipFile(io.BytesIO(data))
    except (BadZipFile, ValueError, NotImplementedError) as error:
        raise InputError("it is truncated, or is not the zip archive that this format needs") from error
    limits.check(sum(entry.file_size for entry in archive.infolist()), limits.FILE_BYTES, "unpacked bytes")
    return archive


def find_asset(base_folder: PathLike, reference: str) -> Path | None:
    """The local file that a model in `base_folder` means by `reference`. Never a URL.

    Models keep paths from their author's machine, so letter case is ignored, and the last resort is the
    bare name beside the model.
    """
    written = reference.strip().strip('"')
    spellings = [text.replace("\\", "/") for text in (written, unquote(written))]
    names = [text.rpartition("/")[2] for text in spellings]
    if written.startswith("file:"):
        spellings = []  # a file URL can name another machine, so try only the bare name
    if any(_REMOTE.match(text) for text in spellings):
        return None
    for text in spellings + names:
        try:
            path = _ignoring_case(Path(base_folder), Path(text).parts)
            if path.is_file():
                return path
        except (OSError, ValueError):
            continue
    return None


def _ignoring_case(place: Path, parts: tuple[str, ...]) -> Path:
    for part in parts:
        if not (place / part).exists():
            part = next((p.name for p in place.iterdir() if p.name.casefold() == part.casefold()), part)
        place /= part
    return place


def read_asset(base_folder: PathLike, reference: str) -> tuple[Path, bytes]:
    """The file that `find_asset` finds, and its contents."""
    path = find_asset(base_folder, reference)
    if path is None:
        cause = "is remote, and nothing is fetched" if _REMOTE.match(reference) else "is missing"
        raise InputError(f"{reference[:200]} {cause}")
    return path, read_bytes(path)


def read_data_url(url: str) -> bytes:
    try:
        return base64.b64decode(url.partition(",")[2] + "==")  # some writers leave out the padding
    except ValueError as error:
        raise InputError("its embedded data is damaged or truncated") from error
