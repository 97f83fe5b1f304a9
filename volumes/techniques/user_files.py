"""Techniques from someone's own Python file: loading one, noticing a save, and placing its errors."""

import importlib
import sys
import traceback
from contextlib import suppress
from pathlib import Path
from time import monotonic
from types import FunctionType, ModuleType

from volumes.errors import InputError
from volumes.techniques.base import Technique
from volumes.techniques.options import values_of, with_options

MODULE = "technique_file_{}"
_folders: set[Path] = set()  # of the files that have been loaded
LOOK_SECONDS = 0.3  # between two looks at the files


class TechniqueFile:
    """Loads the `technique` of this `name` from a file, and again on request."""

    def __init__(self, path: Path, name: str) -> None:
        self.path, self.name, self.loads = path, name, 1
        self._times, self._looked_at = _saved_times(path), monotonic()
        self.technique = load_technique(path, name)

    def was_saved(self) -> bool:
        """Whether the file, or one beside it, has been saved since the last call."""
        if monotonic() < self._looked_at + LOOK_SECONDS:
            return False
        before, self._times, self._looked_at = self._times, _saved_times(self.path), monotonic()
        return self._times != before

    def reloaded(self, in_use: Technique) -> Technique:
        """With the options of the one `in_use`, except where the file has changed their default."""
        technique = load_technique(self.path, self.name)
        before, after = values_of(self.technique), values_of(technique)
        self.technique, self.loads = technique, self.loads + 1
        for name, value in values_of(in_use).items():
            plain = isinstance(value, bool | int | float | str | None)
            if plain and name in before and repr(before[name]) == repr(after.get(name)):
                with suppress(InputError):  # the option's type has changed
                    technique = with_options(technique, {name: value})
        return technique


def load_technique(path: Path, name: str) -> Technique:
    """Runs the file afresh. `name` is a subclass of Technique in it, or an instance."""
    if not path.is_file():
        raise InputError(f"there is no file {path}")
    path = path.resolve()
    _folders.add(path.parent)
    if str(path.parent) not in sys.path:  # so that it can import the files beside it
        sys.path.append(str(path.parent))
    for known, module in list(sys.modules.items()):
        if known != "__main__" and Path(vars(module).get("__file__") or "/").parent == path.parent:
            del sys.modules[known]
    importlib.invalidate_caches()

    module = sys.modules[MODULE.format(path.stem)] = ModuleType(MODULE.format(path.stem))
    module.__file__ = str(path)
    # Python would not notice a second save within the same second, and would keep the old bytecode.
    wrote_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
        member = vars(module).get(name)
        technique = member() if isinstance(member, type) and issubclass(member, Technique) else member
    except (Exception, SystemExit) as error:
        raise InputError(users_mistake(error) or f"{path.name}: {error}") from None
    finally:
        sys.dont_write_bytecode = wrote_bytecode
    if not isinstance(technique, Technique):
        advice = f"; for a function, add Mine = sv.ReferenceStencil(build={name})"
        advice *= isinstance(member, FunctionType)
        raise InputError(f"{path.name} has no subclass of volumes.Technique named {name!r:.40}{advice}")
    return technique


def _saved_times(path: Path) -> list[tuple[str, int]]:
    """Changes when the file, or a Python file beside it, is saved."""
    try:
        return [(each.name, each.stat().st_mtime_ns) for each in sorted(path.parent.glob("*.py"))]
    except OSError:  # an editor is replacing one just now
        return []


def users_mistake(error: BaseException) -> str | None:
    """The error in one line, with its place, if it arose in a file that was loaded or in one beside it."""
    places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError):
        places.append((error.filename or "", error.lineno))
    said = error.msg if isinstance(error, SyntaxError) else str(error)
    kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
    own = [(Path(file).name, line) for file, line in places if Path(file).parent in _folders]
    return f"{own[-1][0]}, line {own[-1][1]}: {kind}{said}".removesuffix(": ") if own else None
