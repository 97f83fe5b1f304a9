"""`volumes inspect`: what a shadow renderer cares about in a file."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from volumes.errors import printable

_LIGHTS = 32  # directions over which the silhouette is measured
# What each fault does to volumes that assume two faces, wound alike, at every edge.
_FAULTS = {
    "border_edges": "border edges leave its volume open",
    "nonmanifold_edges": "non-manifold edges have more than two faces to compare",
    "miswound_edges": "mis-wound edges put the silhouette in the wrong place",
    "degenerate_faces": "degenerate faces have no side that faces the light",
}


def inspect(
    file: Annotated[Path, typer.Argument(help="A mesh, glTF or X3D file.", metavar="FILE")],
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Count a file's triangles, faults and silhouette edges, and say if textbook volumes would fail on it."""
    facts = _facts(file)
    print(json.dumps(facts, indent=2) if as_json else _report(facts))


def _facts(file: Path) -> dict[str, Any]:
    import numpy as np

    from volumes.casting.caster import Caster
    from volumes.formats.files import naming
    from volumes.formats.meshes import merged
    from volumes.formats.scenes import read_model
    from volumes.geometry.mesh.topology import Topology
    from volumes.geometry.transforms import hemisphere
    from volumes.scene.lights import DirectionalLight

    with naming(file):
        model = read_model(file)
        mesh = merged(model.objects)
        topology, caster = Topology(mesh.vertices, mesh.faces), Caster(mesh)
    directions = -hemisphere(_LIGHTS)  # half a sphere is enough: opposite lights have the same silhouette
    sizes = [len(caster.silhouette(DirectionalLight(direction)).edges) for direction in directions]
    faults = {name: getattr(topology, name) for name in _FAULTS}
    return {
        "file": str(file),
        "size": mesh.extents.tolist(),
        "triangles": len(mesh.faces),
        "vertices": int(mesh.referenced_vertices.sum()),
        "welded_vertices": len(np.unique(topology.welded_index[mesh.faces])),
        **faults,
        "repeated_faces": topology.repeated_faces,
        "closed": topology.closed,
        "silhouette_edges": {"least": min(sizes), "mean": round(sum(sizes) / _LIGHTS), "most": max(sizes)},
        "clips": model.clips,
        "textbook_fails": any(faults.values()),
    }


def _report(facts: dict[str, Any]) -> str:
    rows = {
        "size": " x ".join(f"{side:.4g}" for side in facts["size"]),
        "triangles": "{triangles:,}",
        "vertices": "{vertices:,}",
        "welded vertices": "{welded_vertices:,}",
        "border edges": "{border_edges:,}",
        "non-manifold edges": "{nonmanifold_edges:,}",
        "mis-wound edges": "{miswound_edges:,}",
        "degenerate faces": "{degenerate_faces:,}",
        "repeated faces": "{repeated_faces:,}",
        "silhouette edges": "{mean:,} on average, from {least:,} to {most:,}",
    }
    lines = [facts["file"]]
    lines += [
        f"  {label:20}{text.format(**facts, **facts['silhouette_edges'])}" for label, text in rows.items()
    ]
    if facts["clips"]:
        lines.append(f"  {'clips':20}{', '.join(facts['clips'])}")
    if facts["textbook_fails"]:
        lines.append("Textbook shadow volumes would get this mesh wrong:")
        lines += [f"  {effect}" for name, effect in _FAULTS.items() if facts[name]]
        lines.append("Ours need no repair.")
    else:
        welding = ", once its vertices are welded" if facts["welded_vertices"] < facts["vertices"] else ""
        lines.append(f"Textbook shadow volumes would get this mesh right{welding}.")
    return "\n".join(map(printable, lines))
