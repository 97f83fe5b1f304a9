"""Programs on a new install: each runs in a process of its own, with an empty cache."""

import os
import subprocess
import sys
import textwrap
import time

import pytest

from volumes.compiling import in_threads, shares

KERNELS = """
import numpy as np
from volumes.compiling import inlined, kernel

@inlined
def square(x):
    return x * x

@kernel
def add_squares(values):
    total = 0
    for value in values:
        total += square(value)
    return total

@kernel(definition=lambda values: 2 * (values @ values))
def twice(values):
    return 2 * add_squares(values)
"""
START = """
import sys, threading, time
import numpy as np
from volumes import compiling
from volumes.compiling import Policy, StillCompiling, background, following, kernels
from loops import add_squares, twice
assert "numba" not in sys.modules
few, many = np.ones(1000, np.int64), np.ones(10**6, np.int64)
def tuned(kernel):
    return bool(kernel.dispatcher.signatures)
"""
UNTIL_TUNED = """
while compiling.is_compiling() or not tuned(add_squares):
    assert add_squares(few) == 1000
    if compiling.is_compiling():
        time.sleep(0.01)
assert add_squares(many) == 10**6
"""
# The second process is running, and the program ends before it has finished.
LEAVE_EARLY = """
kernels.WORTH_COMPILING = 0
add_squares(few)
while not background._compiler._process:
    time.sleep(0.01)
print(background._compiler._process.pid, flush=True)
"""


@pytest.fixture
def run(tmp_path):
    (tmp_path / "loops.py").write_text(KERNELS)

    def program(text, **environment):
        (tmp_path / "program.py").write_text(START + textwrap.dedent(text))  # with no `__main__` guard
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")} | environment
        command = [sys.executable, "-W", "error::ResourceWarning", tmp_path / "program.py"]
        done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)
        assert done.returncode == 0, done.stderr
        return done

    return program


def test_small_work_and_work_with_a_definition_compile_nothing(run):
    done = run("""
        kernels.WORTH_COMPILING = 100
        print(add_squares(few), twice(many), tuned(add_squares), tuned(twice), threading.active_count())
    """)
    assert (done.stdout, done.stderr) == ("1000 2000000 False False 1\n", "")


def test_large_work_waits_for_the_compiler_once_and_says_so(run):
    first, second = (run("print(add_squares(many), tuned(add_squares))") for _ in range(2))
    assert first.stdout == second.stdout == "1000000 True\n"
    assert first.stderr.count("compiling") == 1 and "later runs" in first.stderr and not second.stderr


def test_repeated_work_is_compiled_by_another_process_and_kept(run):
    done = run(UNTIL_TUNED + "print(sum(add_squares.dispatcher.stats.cache_hits.values()))")
    assert (done.stdout, done.stderr) == ("1\n", "")
    assert run("add_squares(few); print(tuned(add_squares))").stdout == "True\n"


def test_a_window_is_told_to_try_again_instead_of_waiting(run):
    done = run("""
        with following(Policy.NEVER_WAIT):
            for tries in range(10**6):
                try:
                    print(add_squares(many), tries > 0)
                    break
                except StillCompiling:
                    time.sleep(0.01)
    """)
    assert (done.stdout, done.stderr) == ("1000000 True\n", "")


def _is_running(process):
    state = subprocess.run(["ps", "-o", "stat=", "-p", process], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")


def test_a_program_that_ends_stops_the_compiler(run):
    done = run(LEAVE_EARLY)
    assert not done.stderr and not _is_running(done.stdout.strip())


def test_the_compiler_stops_by_itself_if_the_program_is_killed(run):
    process = run(LEAVE_EARLY + "import os; os._exit(0)").stdout.strip()
    for _ in range(1000):
        if not _is_running(process):
            return
        time.sleep(0.1)
    pytest.fail("the compiler is still running")


def test_a_fork_while_compiling_ends_up_tuned_too(run):
    child = textwrap.indent(UNTIL_TUNED + "os._exit(0)\n", "    ")
    done = run(f"{LEAVE_EARLY}import os\nif not (pid := os.fork()):{child}print(os.waitpid(pid, 0)[1])")
    assert done.stdout.endswith("\n0\n")


@pytest.mark.parametrize(
    "change",
    [
        "sys.modules['volumes.compiling.cache'] = None",  # as if one of its imports had moved
        "caching.FunctionCache.__init__ = lambda self, function, options: None",
        "del caching.CompileResultCacheImpl.rebuild, caching.CompileResultCacheImpl.reduce",
    ],
)
def test_a_change_in_numbas_private_api_loses_only_the_cache(run, change):
    assert not run(f"from numba.core import caching\n{change}{UNTIL_TUNED}").stderr


def test_kernels_run_with_nowhere_to_keep_them(run, tmp_path):
    unwritable = str(tmp_path / "loops.py" / "cache")
    nowhere = {"NUMBA_CACHE_DIR": unwritable, "NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator"}
    assert "NUMBA_CACHE_DIR" in run("assert add_squares(many) == 10**6", **nowhere).stderr
    assert not run(UNTIL_TUNED, **nowhere).stderr


def test_shares_cover_the_work_in_order():
    for count in 0, 1, 7, 100:
        done = in_threads(lambda share, count=count: range(count)[share], shares(count))
        assert [item for part in done for item in part] == list(range(count))
    assert shares(10, least=6) == [slice(0, 10)]
