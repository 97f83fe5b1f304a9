"""Runs every benchmark, each in a new process, prints the figures, and redraws the plot in the manual."""

import json
import subprocess
import sys

from benchmarks.plot import plot

NAMES = (
    "silhouettes",
    "frames",
    "real_scenes",
    "optimisations",
    "small_frames",
    "many_meshes",
    "crowd",
    "geometry_shader",
    "scaling",
    "startup",
    "viewer",
    "flat",
    "outline",
    "soft",
    "haze",
    "buffers",
    "data_set",
    "accuracy",
)

subprocess.run([sys.executable, "-m", "volumes", "prepare"], check=True, stdout=subprocess.DEVNULL)
figures = {}
for name in NAMES:
    figures[name] = json.loads(subprocess.check_output([sys.executable, "-m", f"benchmarks.{name}"]))
    print(f"{name}: {json.dumps(figures[name])}", flush=True)
plot(
    figures["silhouettes"],
    figures["frames"],
    figures["real_scenes"]["one mesh"],
    "docs/images/performance.png",
)
