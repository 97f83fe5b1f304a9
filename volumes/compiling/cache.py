"""Compiled kernels on disk, each under a fingerprint of everything that went into it.

Numba's own cache watches only the file that a kernel is in. But the machine code also holds the helpers and
constants that the kernel uses, which may be in other files, so after an upgrade it could give old answers.

Only this file uses Numba's private API. If any of it fails, the kernel is compiled again in each run.
"""

import dis
import hashlib
import inspect
import pickle
import sys
import uuid
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.serialize import dumps
from numba.core.sigutils import normalize_signature


class KernelCache(FunctionCache):  # type: ignore[misc]
    """One file for each kernel and signature. Numba still chooses the folder.

    There is no index, so a write that fails or races with another cannot leave a name on the wrong code.
    """

    def __init__(self, function: Callable[..., Any], options: object) -> None:
        super().__init__(function)
        self._options = options

    def load_overload(self, *arguments: Any, **unknown: Any) -> Any:
        with suppress(Exception):  # missing, damaged, or from a Numba that we do not know: compile it again
            signature, context = arguments
            stored = self._path(signature, context.codegen()).read_bytes()
            context.refresh()
            return self._impl.rebuild(context, pickle.loads(stored))
        return None

    def save_overload(self, *arguments: Any, **unknown: Any) -> None:
        with suppress(Exception):  # a full disk, or a Numba that we do not know
            signature, compiled = arguments
            if self._impl.check_cachable(compiled):
                path = self._path(signature, compiled.codegen)
                draft = path.with_name(f"{uuid.uuid4().hex[:16]}.tmp")
                path.parent.mkdir(parents=True, exist_ok=True)
                try:
                    draft.write_bytes(dumps(self._impl.reduce(compiled)))
                    draft.replace(path)
                finally:
                    draft.unlink(missing_ok=True)

    def _path(self, signature: Any, codegen: Any) -> Path:
        function = self._py_func
        arguments = [_layout(kind) for kind in normalize_signature(signature)[0]]
        machine = sys.version, numba.__version__, codegen.magic_tuple()
        source = list(_contents(function, function.__module__.partition(".")[0], set()))
        digest = hashlib.sha256(repr((machine, self._options, arguments, source)).encode()).hexdigest()
        return Path(self.cache_path, f"{function.__name__}-{digest[:24]}.nbc")


def _layout(kind: Any) -> object:
    """An argument's type. Its name omits the fields of a named tuple, which are compiled to positions."""
    return str(kind), getattr(kind, "fields", None), [_layout(part) for part in getattr(kind, "types", ())]


def _contents(value: Any, package: str, seen: set[object]) -> Iterator[object]:
    """What Numba compiles in for `value`. Functions of this `package` are followed to all that they use."""
    if callable(value):
        value = inspect.unwrap(value)
    if isinstance(value, FunctionType | type):
        yield value.__module__, value.__qualname__, getattr(value, "_fields", None)
        if value not in seen and value.__module__.partition(".")[0] == package:
            seen.add(value)
            used = (
                _used_by(value)
                if isinstance(value, FunctionType)
                else getattr(value, "_field_defaults", None)
            )
            yield from _contents(used, package, seen)
    elif isinstance(value, CodeType):  # without its file and line numbers, which do not change the result
        yield value.co_code, value.co_exceptiontable, value.co_names, value.co_varnames, value.co_argcount
        yield from _contents(value.co_consts, package, seen)
    elif isinstance(value, tuple | list):
        yield getattr(value, "_fields", len(value))
        for item in value:
            yield from _contents(item, package, seen)
    elif isinstance(value, np.ndarray):
        yield value.dtype, value.shape, value.tobytes()
    elif isinstance(value, frozenset):
        yield sorted(map(repr, value))
    else:
        yield value.__name__ if isinstance(value, ModuleType) else repr(value)


def _used_by(function: FunctionType) -> list[Any]:
    enclosed = [cell.cell_contents for cell in function.__closure__ or ()]
    named = list(_globals_in(function.__code__, function.__globals__))
    return [function.__code__, function.__defaults__, enclosed, named]


def _globals_in(code: CodeType, namespace: dict[str, Any]) -> Iterator[Any]:
    """The value of each global name in `code`, and of each `module.name`."""
    value = None
    for step in dis.get_instructions(code):
        if step.opname == "LOAD_GLOBAL":
            yield (value := namespace.get(step.argval))
        elif step.opname in ("LOAD_ATTR", "LOAD_METHOD") and isinstance(value, ModuleType | type):
            yield (value := getattr(value, step.argval, None))
        elif step.opname != "EXTENDED_ARG":
            value = None
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _globals_in(inner, namespace)
