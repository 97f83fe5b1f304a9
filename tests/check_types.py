"""Checks the types in the manual's programs and the demos: `python -m tests.check_types`.

mypy runs as a user's would: on the installed package, with none of this project's settings.
"""

import json
import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.manual import DEMOS, PAGES, ROOT, code

SETTINGS = f"""
[mypy]
cache_dir = {ROOT / ".mypy_cache/manual"}
check_untyped_defs = true
ignore_missing_imports = true
# This is how mistakes.py fails.
warn_unused_ignores = true

# Their types refuse the usual ways to open a window or a context.
[mypy-moderngl.*,pyglet.*]
follow_imports = skip
follow_imports_for_stubs = true
"""


def notebook_code(notebook):
    cells = json.loads(notebook.read_text(encoding="utf-8"))["cells"]
    return "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")


def programs():
    yield from ((page, code(page, "python")) for page in PAGES)
    yield from ((notebook, notebook_code(notebook)) for notebook in ROOT.glob("demos/*.ipynb"))
    yield from ((path, path.read_text(encoding="utf-8")) for path in [*DEMOS, ROOT / "tests/mistakes.py"])


def main():
    with TemporaryDirectory() as folder:
        Path(folder, "mypy.ini").write_text(SETTINGS, encoding="utf-8")
        sources = {}
        for source, text in programs():
            name = re.sub(r"\W", "_", source.relative_to(ROOT).as_posix()) + ".py"
            Path(folder, name).write_text(text, encoding="utf-8")
            sources[name] = source.relative_to(ROOT)
        command = [sys.executable, "-m", "mypy", *sources]
        done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, text=True)
    for line in done.stdout.splitlines():
        name, colon, message = line.partition(":")
        print(f"{sources.get(name, name)}{colon}{message}")
    return done.returncode


if __name__ == "__main__":
    sys.exit(main())
