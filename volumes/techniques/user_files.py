"""Someone's own Python file: running it, noticing a save, and placing its errors. And a technique from one.

Only the command line names such a file, since opening it runs its code.
"""

import importlib
import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from time import monotonic
from types import FunctionType, ModuleType
from typing import Any

from volumes.errors import InputError
from volumes.techniques.base import Technique
from volumes.techniques.options import values_of, with_options

MODULE = "<user file>"  # begins the name of a file's module, which must not hide one that can be imported
LOOK_SECONDS = 0.3  # between two looks at the files
_folders: list[Path] = []  # of the files that have been run, the latest first


class UserFile:
    """A file that can be run again and again. Its *neighbours* are the modules and packages beside it."""

    def __init__(self, path: Path) -> None:
        self.path, self.runs = path.absolute(), 0
        self._folder = path.resolve().parent
        self._stamps = {self.path: _stamp(self.path)}
        self._looked_at = monotonic()

    def was_saved(self) -> bool:
        """Whether it, a neighbour that it needs or a file that it names was saved since the last call."""
        if monotonic() < self._looked_at + LOOK_SECONDS:
            return False
        before, self._stamps = self._stamps, {file: _stamp(file) for file in self._stamps}
        self._looked_at = monotonic()
        return self._stamps != before

    def run(self) -> dict[str, Any]:
        """Its variables. It and its neighbours run afresh, and not as `__main__`."""
        source = self.source()
        self._stamps = {self.path: self._stamps[self.path]}
        # A function may import a neighbour only when it is called.
        imported = b" ".join(re.findall(rb"\b(?:import|from) .*", source)).decode(errors="replace")
        self._watch([self._folder / f"{word}.py" for word in re.findall(r"\w+", imported)])
        quoted = re.findall(r"""["']([\w.-]+\.(?:glsl|py))["']""", source.decode(errors="replace"))
        self._watch([self._folder / name for name in quoted])
        module = ModuleType(f"{MODULE} {self.path.stem}")
        module.__file__ = str(self._folder / self.path.resolve().name)
        with _as_script(self._folder, module):
            try:
                with self.calling_their_code():
                    exec(compile(source, module.__file__, "exec"), vars(module))
            except InputError as error:  # a neighbour that failed to import is not among the modules
                self._watch([*self._folder.glob("*.py"), *(file for file, _ in _places(error.__cause__))])
                raise
            finally:
                self._watch(list(_neighbours().values()))
        self.runs += 1
        return vars(module)

    def source(self) -> bytes:
        if not self.path.is_file():
            raise InputError(f"there is no file {self.path}")
        try:
            source = self.path.read_bytes()
        except OSError as error:
            raise InputError(f"{self.path.name}: {str(error.strerror).lower()}") from None
        if b"\0" in source:
            raise InputError(f"{self.path.name} is not text that Python reads: save it as UTF-8")
        return source

    @contextmanager
    def calling_their_code(self, line: int | None = None) -> Iterator[None]:
        """Whatever their code raises in the block becomes an InputError. `line` is for one with no place."""
        # Python would not notice a second save within the same second, and would keep the old bytecode.
        wrote_none, sys.dont_write_bytecode = sys.dont_write_bytecode, True
        try:
            yield
        except (Exception, SystemExit) as error:
            place = self.path.name + (f", line {line}" if line else "")
            raise InputError(users_mistake(error) or f"{place}: {_in_words(error)}") from error
        finally:
            sys.dont_write_bytecode = wrote_none

    def _watch(self, files: list[Path]) -> None:
        self._stamps = {file: _stamp(file) for file in files} | self._stamps


def _stamp(file: Path) -> tuple[int, int, int] | None:
    """Changes with each save. Some editors write a new file and rename it, so for a moment there is none."""
    try:
        status = file.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


@contextmanager
def _as_script(folder: Path, module: ModuleType) -> Iterator[None]:
    """In the block, the module has no arguments, and can import the latest version of its neighbours."""
    _folders[:] = dict.fromkeys([folder, *_folders])
    # They come last, so that a neighbour cannot hide a library that we have yet to import.
    sys.path[:] = [*(each for each in sys.path if Path(each) not in _folders), *map(str, _folders)]
    stale = {name.partition(".")[0] for name in _neighbours()}
    for name in [name for name in sys.modules if name.partition(".")[0] in stale]:
        del sys.modules[name]
    importlib.invalidate_caches()
    sys.modules[module.__name__] = module
    arguments, sys.argv = sys.argv, [str(module.__file__)]
    try:
        yield
    finally:
        sys.argv = arguments


def _neighbours() -> dict[str, Path]:
    """The files of those that have been imported, by the name of the module."""
    files = {
        name: getattr(module, "__dict__", {}).get("__file__") for name, module in dict(sys.modules).items()
    }
    return {name: Path(file) for name, file in files.items() if file and _is_neighbour(name, file)}


def _is_neighbour(module: str, file: str) -> bool:
    """Lying below the folder is not enough: a virtual environment may be there too, or this package."""
    top = module.partition(".")[0]
    return top not in ("volumes", "__main__") and any(
        Path(file) == folder / f"{top}.py" or Path(file).is_relative_to(folder / top)
        for folder in _folders
        if file.startswith(str(folder))
    )


def users_mistake(error: BaseException) -> str | None:
    """The error in one line, with its place, if it arose in a file that was run or in a neighbour."""
    if not (places := _places(error)):
        return None
    file, line = places[-1]
    return f"{file.name}, line {line}: {_in_words(error)}"


def _places(error: BaseException | None) -> list[tuple[Path, int]]:
    """The user's lines that led to it, the innermost last."""
    places = []
    for frame, line in traceback.walk_tb(error.__traceback__ if error else None):
        module, file = str(frame.f_globals.get("__name__")), frame.f_code.co_filename
        if file == frame.f_globals.get("__file__") and (
            module.startswith(MODULE) or _is_neighbour(module, file)
        ):
            places.append((Path(file), line))
    if isinstance(error, SyntaxError) and error.lineno:
        unparsed = Path(error.filename or "")
        places += [(unparsed, error.lineno)] * any(map(unparsed.is_relative_to, _folders))
    return places


def _in_words(error: BaseException) -> str:
    if isinstance(error, SystemExit):
        return f"it calls sys.exit({'' if error.code is None else repr(error.code)})"
    said = error.msg if isinstance(error, SyntaxError) else str(error)
    return said if isinstance(error, InputError) else f"{type(error).__name__}: {said}".removesuffix(": ")


class TechniqueFile(UserFile):
    """Loads the `technique` of this `name`, which is a subclass of Technique or an instance."""

    def __init__(self, path: Path, name: str) -> None:
        super().__init__(path)
        self.name = name
        self.technique = self._load()

    def reloaded(self, in_use: Technique) -> Technique:
        """With the options of the one `in_use`, except where the file has changed their default."""
        technique = self._load()
        before, after = values_of(self.technique), values_of(technique)
        self.technique = technique
        for name, value in values_of(in_use).items():
            plain = isinstance(value, bool | int | float | str | None)
            if plain and name in before and repr(before[name]) == repr(after.get(name)):
                with suppress(InputError):  # the option's type has changed
                    technique = with_options(technique, {name: value})
        return technique

    def _load(self) -> Technique:
        member = self.run().get(self.name)
        with self.calling_their_code():
            technique = member() if isinstance(member, type) and issubclass(member, Technique) else member
        if not isinstance(technique, Technique):
            advice = f"; for a function, add Mine = sv.ReferenceStencil(build={self.name})"
            advice *= isinstance(member, FunctionType)
            raise InputError(
                f"{self.path.name} has no subclass of volumes.Technique named {self.name!r:.40}{advice}"
            )
        return technique
