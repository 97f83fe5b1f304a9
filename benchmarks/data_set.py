"""Scenes a second of demos/shadow_data_set.py, with one worker and with two, once those have started."""

import json
import multiprocessing
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stdout
from pathlib import Path
from time import perf_counter

from demos.shadow_data_set import BATCH, make_data_set

SCENES = 16 * BATCH


def scenes_a_second(workers):
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"))
    with pool, tempfile.TemporaryDirectory() as folder, redirect_stdout(sys.stderr):
        make_data_set(Path(folder, "warm-up"), 2 * workers * BATCH, pool)
        start = perf_counter()
        make_data_set(Path(folder, "timed"), SCENES, pool)
        return round(SCENES / (perf_counter() - start), 1)


if __name__ == "__main__":
    print(json.dumps({workers: scenes_a_second(workers) for workers in (1, 2)}))
