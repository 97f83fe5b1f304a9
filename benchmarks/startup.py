"""How long a new process takes to reach its first result, on a new install and after `volumes prepare`."""

import json
import os
import subprocess
import sys
import tempfile
import time

RUNS, TARGET_SECONDS = 5, 1.0
IMPORT = "import trimesh"
BALL = "import trimesh, volumes as sv; ball = trimesh.creation.icosphere(2)\n"
PROGRAMS = {
    "silhouette": BALL + "assert len(sv.Caster(ball).silhouette(sv.PointLight((3, 4, 5))).edges)",
    "picture": BALL + "assert sv.Renderer((640, 480), headless=True).render(sv.stage(ball)).any()",
}


def seconds(program, **environment):
    """Until the process has ended."""
    start = time.perf_counter()
    subprocess.run([sys.executable, "-c", program], env=os.environ | environment, check=True)
    return time.perf_counter() - start


def on_a_new_install(program):
    with tempfile.TemporaryDirectory() as empty:
        return seconds(program, NUMBA_CACHE_DIR=empty)


def measure():
    figures = {"import_trimesh_seconds": min(seconds(IMPORT) for _ in range(RUNS))}
    for name, program in PROGRAMS.items():
        figures[f"first_{name}_seconds"] = min(seconds(program) for _ in range(RUNS))
        figures[f"first_{name}_on_a_new_install"] = min(on_a_new_install(program) for _ in range(RUNS))
    figures["extra_seconds"] = figures["first_silhouette_seconds"] - figures["import_trimesh_seconds"]
    return {name: round(value, 2) for name, value in figures.items()} | {
        "target_extra_seconds": TARGET_SECONDS
    }


if __name__ == "__main__":
    print(json.dumps(measure(), indent=2))
