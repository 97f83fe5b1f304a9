"""The tutorial runs in a real kernel, what its text says is true, and each of its things to try works."""

import re
from copy import deepcopy
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from tests.support.jupyter import environment

TUTORIAL = nbformat.read(Path(__file__).parents[3] / "demos/tutorial.ipynb", as_version=4)
TEXT = "\n".join(cell.source for cell in TUTORIAL.cells if cell.cell_type == "markdown")
THINGS_TO_TRY = re.findall(r"^- (.*)", TEXT.split("Things to try")[1], re.MULTILINE)

# Checks run in the kernel, after the last cell. There, `_` is the widget.
TRUE_OF_ANY_LIGHT = """
assert short.to_trimesh().is_volume and comparison["mine"].wrong < 0.001
spots = np.array([shadowed, behind, beside])
to_light = light[:3] - light[3] * spots
assert trimesh.Trimesh(vertices, faces).ray.intersects_any(spots, to_light).tolist() == [1, 0, 0]
assert [count(short, camera.eye, spot) for spot in spots] == [1, 0, 0]
assert [count(short, eye, spot) for spot in spots] == [0, -1, -1]
assert len(silhouette(lit_faces)) == len(sv.Caster(cube).silhouette(lamp).edges) == 6
"""
AS_WRITTEN = """
assert comparison["no far cap"].wrong > 0.01
assert count(short, camera.eye, (camera.eye + 3 * np.array(behind)) / 4) == 1  # on the way, it is inside
assert sorted(silhouette(lit_faces).tolist()) == sorted(sv.Caster(cube).silhouette(lamp).edges.tolist())
"""
HURRY = "\nsv.comparing.comparison.TIMED_FRAMES = 1"  # for the later runs
# What each thing to try must show, by the button that it names or the code that it puts in.
OUTCOMES = {
    "Volumes": """
import io, PIL.Image
before, after = (np.asarray(PIL.Image.open(io.BytesIO(each)), int) for each in (_._picture, _._live.picture))
assert (abs(after - before).max(axis=2) > 25).mean() > 0.1
""",
    "b, a = edges.T": """
assert not short.to_trimesh().is_winding_consistent and comparison["mine"].wrong > 0.01
_._live.handle([["probe", 0.52, 0.38]])  # on the triangle
heading, *sums, why = _._live.labels["probe"]
assert heading.startswith("Wrongly dark") and "wound inwards" in why, (heading, why)
""",
    "sv.DirectionalLight((1, -2, 0))": f"""{TRUE_OF_ANY_LIGHT}
assert len(np.unique(extrude(vertices, light)[3:], axis=0)) == 1  # the far cap is one point,
assert comparison["no far cap"].wrong < 0.001  # so it is not missed
""",
    'sv.widget(sv.load_scene("courtyard")': """
_._live.handle([["probe", 0.69, 0.7]])  # in a palm's shadow
assert _._live.labels["probe"][0].startswith("Dark: inside"), _._live.labels
""",
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Runs cells, and then some checks. All runs share one kernel, as they do for a reader."""
    folder, notebook = tmp_path_factory.mktemp("tutorial"), nbformat.v4.new_notebook()
    client = NotebookClient(notebook, timeout=600, startup_timeout=240, iopub_timeout=240)

    def run(cells, checks):
        client.reset_execution_trackers()
        earlier, notebook.cells = notebook.cells, [*cells, nbformat.v4.new_code_cell(checks + HURRY)]
        last = max(index for index, cell in enumerate(cells) if cell.cell_type == "code")
        # Like a reader, run only the widget again if nothing above it has changed.
        if kept := last * (
            [cell.source for cell in earlier[:last]] == [cell.source for cell in cells[:last]]
        ):
            cells[:kept] = earlier[:kept]
        for index, cell in enumerate(notebook.cells[kept:], kept):
            client.execute_cell(cell, index)
        outputs = [output for cell in cells for output in cell.get("outputs", [])]
        assert not [output.text for output in outputs if output.get("name") == "stderr"]
        shown = [output.data for output in outputs if "data" in output]
        assert sum("image/png" in data for data in shown) == 7
        assert "application/vnd.jupyter.widget-view+json" in shown[-2]
        return outputs

    with client.setup_kernel(cwd=folder, env=environment(folder)):
        yield run


def test_the_tutorial_runs(run):
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in TUTORIAL.cells)
    outputs = run(deepcopy(TUTORIAL.cells), TRUE_OF_ANY_LIGHT + AS_WRITTEN)
    assert "[1, 0, 0]" in [output.data["text/plain"] for output in outputs if "data" in output]
    printed = " ".join("".join(output.get("text", "") for output in outputs).split())
    assert "z-pass: 0 z-fail: 1 z-pass: -1 z-fail: 0 z-pass: -1 z-fail: 0" in printed
    assert "and 6 in the silhouette" in printed


def cells_of_section(cells, number):
    section = None
    for cell in cells:
        if cell.cell_type == "code" and section == number:
            yield cell
        elif heading := re.search(r"^## (\d+)\.", cell.source, re.MULTILINE):
            section = heading[1]


@pytest.mark.parametrize("thing", THINGS_TO_TRY, ids=range(len(THINGS_TO_TRY)))
def test_each_thing_to_try_does_what_it_says(run, thing):
    """The change is read from the tutorial's own words."""
    cells = deepcopy(TUTORIAL.cells)
    if change := re.match(r"In section (\d+), change `(.+?)` to `(.+?)`", thing):
        section, old, new = change.groups()
        [cell] = [cell for cell in cells_of_section(cells, section) if old in cell.source]
        assert cell.source.count(old) == 1
        cell.source, checks = cell.source.replace(old, new), OUTCOMES[new]
    else:
        [button] = re.findall(r"^Press \*\*(.+?)\*\*", thing)
        name = f"next(each['name'] for each in _._labels['overlays'] if each['label'] == {button!r})"
        checks = f"_._live.handle([['overlay', {name}]])\n{OUTCOMES[button]}"
    run(cells, f"{checks}\nassert not _._live.labels['message']\n_.close()")
