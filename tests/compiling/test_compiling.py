import os
import subprocess
import sys

from volumes.compiling import in_threads, shares

SCRIPT = """
import sys
import numpy as np
from volumes.compiling import on_compiling
from volumes.geometry.mesh.components import find_mates
import volumes.casting.caster
assert "numba" not in sys.modules
with on_compiling(lambda: print("told", file=sys.stderr)):
    print(find_mates(np.array([0, 1, 0])).tolist())
"""


def run(**environment):
    command = [sys.executable, "-c", SCRIPT]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True, check=True)
    assert done.stdout == "[2, -1, 0]\n"
    return done.stderr


def test_only_the_first_run_compiles_and_it_says_so_once(tmp_path):
    first, second = (run(NUMBA_CACHE_DIR=str(tmp_path)) for _ in range(2))
    assert first.count("compiling") == 1 and "later runs" in first and "compiling" not in second
    assert "told" in first and "told" not in second


def test_kernels_run_with_nowhere_to_keep_them(tmp_path):
    (tmp_path / "file").touch()
    unwritable = str(tmp_path / "file" / "cache")
    said = run(NUMBA_CACHE_DIR=unwritable, NUMBA_CACHE_LOCATOR_CLASSES="UserProvidedCacheLocator")
    assert said.count("compiling") == 1 and "NUMBA_CACHE_DIR" in said


def test_shares_cover_the_work_in_order():
    for count in 0, 1, 7, 100:
        done = in_threads(lambda share, count=count: range(count)[share], shares(count))
        assert [item for part in done for item in part] == list(range(count))
    assert shares(10, least=6) == [slice(0, 10)]
