"""Calling a student's functions, and reading what they return as arrays. Each fault is a `Mistake`.

They run in another process, so that they cannot stop the checker.
"""

import json
import os
import pickle
import re
import subprocess
import sys
import textwrap
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from PIL.Image import Image

from volumes.arrays import Bools, Floats, Ints

Place: TypeAlias = tuple[str, int | None]  # a file's name, and a line in it
_WORKER = Path(__file__).with_name("worker.py")


class Mistake(Exception):
    """A wrong answer. `draw` makes a picture of it."""

    status = "wrong"

    def __init__(
        self, message: str, draw: Callable[[], Image] | None = None, place: Place | None = None
    ) -> None:
        super().__init__(message)
        self.draw, self.place = draw, place


class Crash(Mistake):
    """The code gave no answer."""

    status = "error"


class Unwritten(Mistake):
    status = "todo"


def numbers(value: Any, shape: tuple[int | None, ...], wanted: str) -> Floats:
    """`value` with this `shape`, in which None stands for any length. `wanted` describes it in words."""
    try:
        array = np.array(value)
    except ValueError:
        raise Mistake(f"Expected {wanted}, but the parts of the answer have different lengths.") from None
    if array.dtype.kind not in "biuf":
        raise Mistake(f"Expected {wanted}, but the answer holds something that is not a number.")
    if array.shape == (0,) and shape[:1] == (None,):
        array = array.reshape(0, shape[1] or 0)
    if array.ndim != len(shape) or any(a not in (None, b) for a, b in zip(shape, array.shape, strict=True)):
        fault = f"has the shape {array.shape}" if array.ndim else "is a single value"
        raise Mistake(f"Expected {wanted}, but the answer {fault}.")
    if not np.isfinite(array).all():
        raise Mistake(f"Expected {wanted}, but the answer holds infinity or NaN.")
    return array.astype(float)


def booleans(value: Any, shape: tuple[int, ...], wanted: str) -> Bools:
    array = numbers(value, shape, wanted)
    if len(others := array[(array != 0) & (array != 1)]):
        raise Mistake(f"Expected {wanted}, but got the number {others[0]:g}.")
    return array.astype(bool)


def indices(value: Any, width: int, count: int) -> Ints:
    """Edges (`width` 2) or triangles (3), whose vertex numbers must be below `count`."""
    wanted = f"a list of {'edges' if width == 2 else 'triangles'}, with {width} vertex numbers in each"
    array = numbers(value, (None, width), wanted)
    if len(others := array[(array % 1 != 0) | (array < 0) | (array >= count)]):
        raise Mistake(f"There is no vertex {others[0]:g}: the numbers run from 0 to {count - 1}.")
    return array.astype(int)


class Student:
    """One exercise's file. The attributes describe the latest call, which is the one that a report shows."""

    def __init__(self, path: Path, seconds: float) -> None:
        self._path, self._seconds = path.parent.resolve() / path.name, seconds
        self.example = self.call = self.printed = ""
        self.place: Place = path.name, None
        self.first_print: Place | None = None

    def __enter__(self) -> Self:
        # -P keeps our own folder off the path, and -B leaves no __pycache__ in the student's.
        command = [sys.executable, "-P", "-B", str(_WORKER), str(self._path), str(self._seconds)]
        environment, pipe = os.environ | {"OPENBLAS_NUM_THREADS": "1"}, subprocess.PIPE
        self._process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=pipe, cwd=self._path.parent, env=environment
        )
        return self

    def __exit__(self, *error: object) -> None:
        self._process.kill()
        with suppress(OSError), self._process:  # closes the pipes, and waits
            pass

    def ask(self, example: str, function: str, **arguments: Any) -> Any:
        """What `function` returns, as plain lists and numbers. `example` names the input for the student."""
        return self.ask_many(example, function, [arguments])[0]

    def ask_many(self, example: str, function: str, calls: list[dict[str, Any]]) -> list[Any]:
        self.example, self.printed, self.place = example, "", (self._path.name, None)
        shown = ", ".join(f"{name}={_brief(value)}" for name, value in calls[0].items())
        self.call = f"{function}({shown})" if len(calls) == 1 else ""
        reply = self._exchange((function, [tuple(arguments.values()) for arguments in calls]))
        self.printed = reply["printed"]
        self.first_print = self.first_print or reply["printed_at"]
        if "missing" in reply:
            self.example = self.call = ""
            raise Crash(f"The file has no function called {function}.")
        if "error" in reply:
            raise self._failure(function, reply["error"], reply["text"], reply["place"])
        self.place = self._path.name, reply["line"]
        values: list[Any] = reply["values"]
        if len(calls) == 1:
            self.call += f" returned {_brief(values[0])}"
        if None in values:
            raise Mistake(f"{function} returned None. Does every path through it end in a return?")
        return values

    def _exchange(self, request: object) -> Any:
        process = self._process
        assert process.stdin and process.stdout and process.stderr
        with suppress(OSError):  # it has ended, and stderr says why
            process.stdin.write(pickle.dumps(request))
            process.stdin.flush()
        if (line := process.stdout.readline()).endswith(b"\n"):
            return json.loads(line)
        stack = process.stderr.read().decode(errors="replace")
        # faulthandler lists the innermost step first, and writes only ASCII.
        folder = f"{self._path.parent}{os.sep}".encode("ascii", "backslashreplace").decode()
        step = re.search(rf'File "{re.escape(folder)}([^"/\\]+)", line (\d+)', stack)
        place = (step[1], int(step[2])) if step else None
        if stack.startswith("Timeout"):
            raise Crash(
                f"It was still running after {self._seconds:g} s. Is this an endless loop?", place=place
            )
        raise Crash("Python itself stopped while it ran this code.", place=place)

    def _failure(self, function: str, kind: str, text: str, place: Place | None) -> Mistake:
        unreadable = kind in ("SyntaxError", "IndentationError", "TabError", "GLSL")
        if unreadable or kind in ("NotImplementedError", "no OpenGL"):
            self.example = self.call = ""  # the input does not matter
        if kind == "GLSL":
            return Crash(text, place=place)
        if kind == "no OpenGL":
            return Crash(f"This machine cannot run GLSL, so your answer was not graded. Here {text}.")
        if kind == "NotImplementedError":
            return Unwritten(f"{function} is not written yet.", place=place)
        if kind == "SystemExit":
            return Crash("This line ends the program. Return the answer instead.", place=place)
        if kind == "MemoryError":
            return Crash("It ran out of memory. Is this an endless loop?", place=place)
        advice = ". Copy an argument before you change it." if "read-only" in text else ""
        return Crash(f"{kind}: {text}{advice}" if text else kind, place=place)


def agree(yours: Any, expected: Any) -> Bools:
    """Whether each number is right, closely enough for an answer in float32."""
    return np.asarray(np.isclose(yours, expected, rtol=1e-4, atol=1e-9))


class WrongNumber(NamedTuple):
    call: int  # the first that is wrong
    message: str
    answers: Floats  # to all the calls


def first_wrong(
    student: Student,
    example: str,
    function: str,
    calls: list[dict[str, Any]],
    expected: Any,
    causes: Mapping[str, Iterable[float]],
) -> WrongNumber | None:
    """For a `function` that returns one number. `causes` maps a mistake's words to the answers it gives."""
    yours = [numbers(value, (), "one number") for value in student.ask_many(example, function, calls)]
    if (right := agree(yours, expected)).all():
        return None
    call = int(right.argmin())
    student.ask(example, function, **calls[call])  # so that the report shows this call
    cause = next((text for text, guess in causes.items() if agree(yours, list(guess)).all()), "")
    message = f"The answer is {expected[call]:.5g}, not {yours[call]:.5g}. {cause}"
    return WrongNumber(call, message.strip(), np.array(yours))


def _brief(value: Any) -> str:
    if isinstance(value, np.ndarray):
        value = value[:50, :50] if value.ndim == 2 else value  # the rest would be cut off
    text = repr(value.tolist() if isinstance(value, np.ndarray) else value)
    text = re.sub(r"\d+\.\d{5,}", lambda number: str(round(float(number[0]), 4)), text[:2000])
    return textwrap.shorten(text, 150, placeholder=" ...")
