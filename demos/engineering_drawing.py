"""Three views and an isometric of a mesh file in millimetres, or of a bracket, as SVG and DXF."""

import sys

from trimesh import creation
from trimesh.transformations import translation_matrix

import volumes as sv

if len(sys.argv) > 1:
    parts = [sv.load_mesh(sys.argv[1])]
else:
    # The parts only pass through each other. The lines where they meet are found for you.
    base = creation.box(bounds=[(-40, 0, -20), (40, 10, 20)])
    post = creation.box(bounds=[(-10, 5, -8), (10, 27, 8)])
    bush = creation.annulus(8, 15, 30, sections=96, transform=translation_matrix((0, 36, 0)))
    parts = [base, post, bush]

sheet = sv.drawing_sheet(parts, crease=30)
sv.save_svg(sheet, "sheet.svg", scale=1)
sv.save_dxf(sheet, "sheet.dxf", unit="mm")  # pip install "shadow-volumes[dxf]"
