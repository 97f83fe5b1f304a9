"""`volumes doctor`: does it work on this machine? The report names no user and no folder."""

import getpass
import platform
import re
from contextlib import closing, suppress
from pathlib import Path

import typer

from volumes import __version__

_PACKAGES = "numpy", "numba", "PyOpenGL", "pyglet", "trimesh", "embreex"
# The share of pixels that a technique may get wrong. One that is not listed need only run.
_MOST_WRONG = dict.fromkeys(
    ["stencil", "zpass", "zfail", "reference", "per-triangle", "raytraced", "soft", "geometry-shader"], 2e-4
)
_MOST_WRONG["map"] = 0.01
# The cases that a technique gets wrong by design.
_CANNOT = {
    "zpass": ["in shadow"],
    "map": ["glass"],
    "reference": ["leaves", "glass"],
    "geometry-shader": ["leaves", "glass"],
}


def doctor() -> None:
    """Print the graphics driver, and test the accuracy and speed of each technique, as a report for a bug."""
    print(f"volumes {__version__}, Python {platform.python_version()}, {platform.platform()}")
    print(", ".join(f"{name} {_version(name)}" for name in _PACKAGES), flush=True)
    try:
        _say_driver()
        failed = _test_techniques()
    except Exception as error:
        _say(f"FAILED: {_cause(error)}")
        _say("Nothing can be drawn here. Silhouettes, outlines and volumes.flat need no driver.")
        raise typer.Exit(1) from None
    _say(f"FAILED: {', '.join(failed)}. Please report this." if failed else "All is well.")
    raise typer.Exit(int(bool(failed)))


def _say_driver() -> None:
    from volumes.gl.api import GL
    from volumes.gl.contexts.opening import open_context
    from volumes.gl.state import integer, text
    from volumes.render.canvas import most_samples

    with closing(open_context(headless=True)) as context, context.current():
        vendor, name, version = map(text, (GL.GL_VENDOR, GL.GL_RENDERER, GL.GL_VERSION))
        _say(f"Driver: {name}, by {vendor}")
        side = integer(GL.GL_MAX_TEXTURE_SIZE)
        _say(f"OpenGL {version}; up to {side} pixels a side, {most_samples()} samples")


def _test_techniques() -> list[str]:
    """Returns the names of those that failed. Each line is printed at once, in case the driver crashes."""
    from volumes.comparing.checkup import CASES, SIZE, check_up
    from volumes.render.renderer import Renderer
    from volumes.techniques.registry import TECHNIQUES

    _say(f"\nWrong pixels in each case, and the time for a frame of {SIZE[0]}x{SIZE[1]}:")
    _say(f"{'':16}" + "".join(f"{heading:>12}" for heading in (*CASES, "frame")))
    failed = []
    with Renderer(SIZE, headless=True) as renderer:
        for name, entry in TECHNIQUES.items():
            try:
                wrong, seconds = check_up(renderer, entry.make())
            except Exception as error:
                lacking = "embreex" in str(error) and _version("embreex") == "missing"
                failed += [] if lacking else [name]
                _say(f"{name:16}{'skipped' if lacking else 'FAILED'}: {_cause(error)}")
                continue
            judged = [share for case, share in wrong.items() if case not in _CANNOT.get(name, ())]
            verdict = f"ok; wrong by design: {', '.join(_CANNOT[name])}" if name in _CANNOT else "ok"
            if name not in _MOST_WRONG:
                verdict = "runs; its accuracy is not judged"
            elif max(judged) > _MOST_WRONG[name]:
                verdict = "FAILED"
                failed.append(name)
            shares = "".join(f"{share:12.2%}" for share in wrong.values())
            _say(f"{name:16}{shares}{1000 * seconds:9.1f} ms  {verdict}")
    return failed


def _version(package: str) -> str:
    from importlib import metadata

    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return "missing"


def _cause(error: Exception) -> str:
    """One line, without the home folder or the user's name."""
    text = " ".join(str(error).split())
    with suppress(RuntimeError):  # there is no home folder
        if (home := Path.home()) != home.parent:
            for spelling in repr(str(home))[1:-1], str(home), home.as_posix():
                text = text.replace(spelling, "~")
    with suppress(KeyError, OSError):  # the user has no name
        text = re.sub(
            rf"(?<![a-z0-9]){re.escape(getpass.getuser())}(?![a-z0-9])", "USER", text, flags=re.IGNORECASE
        )
    return f"{type(error).__name__}: {text:.400}"


def _say(line: str) -> None:
    print(line, flush=True)
