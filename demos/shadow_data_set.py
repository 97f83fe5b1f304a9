"""A labelled shadow data set: one .npz file for each random scene, with its picture and its buffers.

Stop it in any way, and run it again to go on. A scene depends on its number alone, so the files are the same.
"""

import argparse
import io
import multiprocessing
import os
import signal
import sys
import threading
from concurrent.futures import Executor, ProcessPoolExecutor
from pathlib import Path

if __name__ == "__mp_main__":  # a worker leaves Ctrl-C to its parent, even during the slow imports
    signal.signal(signal.SIGINT, signal.SIG_IGN)

import attrs
import numpy as np
from rich.progress import Progress
from trimesh import creation, transformations

import volumes as sv

SIZE = 320, 240
BATCH = 16  # scenes in one task. They share a renderer, which takes a moment to start.
QUEUED = 500  # tasks at once


def random_scene(seed: int) -> sv.Scene:
    rng = np.random.default_rng(seed)
    shapes = creation.box(), creation.icosphere(2, 0.6), creation.cone(0.5, 1.4), creation.torus(0.6, 0.2)
    ground = transformations.translation_matrix((0, -0.5, 0))
    objects = [sv.Object(creation.box((40, 1, 40)), ground, material=sv.Material(rng.uniform(0.4, 0.7, 3)))]
    for _ in range(rng.integers(3, 9)):
        place = transformations.random_rotation_matrix(rng.random(3))
        place[:3, 3] = rng.uniform((-2, 0.4, -2), (2, 2, 2))
        paint = sv.Material(rng.uniform(0.05, 0.9, 3))
        objects.append(sv.Object(shapes[rng.integers(len(shapes))], place, material=paint))
    sun = sv.DirectionalLight(rng.uniform((-1, -1.5, -1), (1, -0.5, 1)))
    return sv.Scene(objects, [sun], sv.Camera(rng.uniform((-4, 3, 5), (4, 6, 7)), (0, 0.7, 0)))


def labelled(seeds: list[int]) -> dict[int, bytes]:
    """Runs in a worker. It returns the files' contents, since it may be on another machine."""
    files = {}
    with sv.Renderer(SIZE, samples=4, headless=True) as renderer:
        for seed in seeds:
            scene, file = random_scene(seed), io.BytesIO()
            np.savez_compressed(file, picture=renderer.render(scene), **attrs.asdict(renderer.buffers(scene)))
            files[seed] = file.getvalue()
    return files


def make_data_set(folder: Path, count: int, executor: Executor) -> None:
    """Writes those of the first `count` scenes that the folder lacks."""
    folder.mkdir(parents=True, exist_ok=True)
    missing = [seed for seed in range(count) if not (folder / f"{seed:06}.npz").exists()]
    tasks = [missing[first : first + BATCH] for first in range(0, len(missing), BATCH)]
    with Progress() as progress:
        bar = progress.add_task("Scenes", total=count, completed=count - len(missing))
        for first in range(0, len(tasks), QUEUED):
            for files in executor.map(labelled, tasks[first : first + QUEUED]):
                for seed, contents in files.items():
                    draft = folder / f"{seed:06}.part"  # a file gets its real name only when it is whole
                    draft.write_bytes(contents)
                    draft.replace(draft.with_suffix(".npz"))
                    progress.advance(bar)


def follow_parent() -> None:
    """A local worker would wait for ever if its parent were killed."""

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=Path("shadows"))
    parser.add_argument("--count", type=int, default=32, help="of scenes")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--dask", action="store_true", help="use a local Dask cluster")
    options = parser.parse_args()
    if options.workers < 1:
        parser.error("--workers must be 1 or more")
    if options.dask:
        from distributed import Client, LocalCluster

        local = {"host": "127.0.0.1", "dashboard_address": None}
        with LocalCluster(n_workers=options.workers, **local) as cluster, Client(cluster) as client:
            client.run(follow_parent)
            make_data_set(options.folder, options.count, client.get_executor())
    else:
        # A forked process cannot use a graphics driver that its parent has started.
        pool = ProcessPoolExecutor(options.workers, multiprocessing.get_context("spawn"), follow_parent)
        try:
            make_data_set(options.folder, options.count, pool)
        except KeyboardInterrupt:
            print("Waiting for the workers to stop...", file=sys.stderr)
            raise
        finally:
            pool.shutdown(cancel_futures=True)


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit("Stopped. Run it again to go on.")
