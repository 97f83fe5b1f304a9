import io
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import volumes as sv
from demos import shadow_data_set as demo
from tests.support.labels import assert_labels, cast_labels


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def started(folder, *arguments, script=demo.__file__):
    """In a session of its own, with its workers. Its output ends only once they all have."""
    command = [sys.executable, script, folder, *arguments]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a job in the background ignores Ctrl-C
    return subprocess.Popen(command, cwd=folder, text=True, start_new_session=True, preexec_fn=heed, **pipes)


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """The files of a whole run."""
    with started(folder := tmp_path_factory.mktemp("shadows"), "--count", "3") as program:
        said = program.communicate(timeout=120)[0]
    assert program.returncode == 0, said
    return contents(folder)


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_the_labels_are_what_rays_find(made, seed):
    arrays, scene = np.load(io.BytesIO(made[f"{seed:06}.npz"])), demo.random_scene(seed)
    pixels = np.random.default_rng(0).choice(np.prod(demo.SIZE), 3000, replace=False)
    truth = cast_labels(scene, demo.SIZE, pixels)
    assert len(set(truth["caster"])) > 2
    assert_labels(arrays, truth, pixels)
    with sv.Renderer(demo.SIZE, samples=4, headless=True) as renderer:
        assert (arrays["picture"] == renderer.render(scene)).all()


@pytest.mark.parametrize("killed", [False, True], ids=["Ctrl-C", "killed"])
def test_it_goes_on_where_it_was_stopped(tmp_path, tmp_path_factory, killed):
    script = tmp_path_factory.mktemp("copy") / "short_tasks.py"  # it stops only between tasks
    script.write_text(Path(demo.__file__).read_text().replace(f"BATCH = {demo.BATCH}", "BATCH = 2"))
    with started(tmp_path, "--count", "1000", "--workers", "1", script=script) as program:
        while not any(tmp_path.glob("*.npz")) and program.poll() is None:
            time.sleep(0.01)
        if killed:
            program.kill()  # but not its worker
        else:
            os.killpg(program.pid, signal.SIGINT)
        said = program.communicate(timeout=120)[0]
    assert "Traceback" not in said and (killed or "Run it again" in said)

    written = {path: path.stat().st_mtime_ns for path in tmp_path.glob("*.npz")}
    count = len(written) + 2
    (tmp_path / f"{len(written):06}.part").write_bytes(b"cut short")
    with ThreadPoolExecutor(2) as threads:
        demo.make_data_set(tmp_path, count, threads)
    assert written and all(path.stat().st_mtime_ns == then for path, then in written.items())
    files = contents(tmp_path)
    assert sorted(files) == [f"{seed:06}.npz" for seed in range(count)]
    for seed, alone in demo.labelled([count - 1, len(written) - 1, 0]).items():
        assert files[f"{seed:06}.npz"] == alone


def test_threads_and_a_dask_cluster_make_the_same_files(tmp_path, monkeypatch):
    pytest.importorskip("distributed")
    with started(tmp_path, "--count", "4", "--workers", "1", "--dask") as program:
        said = program.communicate(timeout=120)[0]
    assert program.returncode == 0, said
    by_dask = contents(tmp_path)
    monkeypatch.setattr(demo, "BATCH", 1)
    with ThreadPoolExecutor(4) as threads:
        demo.make_data_set(tmp_path / "threads", 4, threads)
    assert len(by_dask) == 4 and contents(tmp_path / "threads") == by_dask
