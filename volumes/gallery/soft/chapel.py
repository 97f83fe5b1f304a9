"""A chapel: sun through stained glass, with shadows that are both coloured and soft."""

import numpy as np
import shapely
from shapely import affinity
from trimesh import Trimesh

import volumes as sv
from volumes.arrays import Floats
from volumes.gallery.kit import architecture, glazing, plants, props
from volumes.gallery.kit.glazing import AMBER, AZURE, COBALT, EMERALD, LEMON, RUBY, VIOLET, pointed_arch
from volumes.gallery.kit.modelling import box, copies, lathe, merged, moved, slab, tube
from volumes.gallery.kit.palette import CHALK, GLOWING, GOLD, IRON, LINEN, SAND, STONE, WOOD
from volumes.gallery.kit.skies import by_night, swaying
from volumes.gallery.lesson import Lesson, Setup, among
from volumes.geometry.transforms import direction_at

BAY, HEIGHT, DEPTH = 3.8, 8.0, 13.0
BAYS = BAY * np.arange(-1, 3)  # the middle of each, along the wall at z = 0
LEFT, RIGHT = BAYS[0] - BAY / 2, BAYS[-1] + BAY / 2
LEAD = 0.03
CANDLES = (-4.5, 0, 2.5)
RECESS = pointed_arch(2.9, 0.9, 4.15)  # around each window
ENDS = moved(LEFT - 0.1, 0, BAY * np.arange(0.5, 3), turn=90)  # the bays of the end wall
# For each of two kinds of window, the colours of its rose and of its lancets.
SCHEMES = (
    ((RUBY, AMBER, AZURE, COBALT), (RUBY, AMBER, COBALT, AZURE, RUBY)),
    ((COBALT, LEMON, RUBY, VIOLET), (EMERALD, COBALT, RUBY, AMBER, VIOLET)),
)


def build() -> Setup:
    sun = sv.DirectionalLight(-direction_at(170, 40), color=(1, 0.93, 0.8), intensity=2.3, source_angle=1.1)
    candlelight = sv.PointLight(
        np.add(CANDLES, (0.2, 1.9, 0.2)),
        color=(1, 0.42, 0.1),
        intensity=0.6,
        attenuation=(1, 0, 2),
        shadows=False,
    )
    floor = copies(architecture.paving(20, 17, 0.8, [CHALK, LINEN]), moved((LEFT + RIGHT) / 2, 0, 6.7))
    # The roof and one end cast shadows but are not drawn, so that the camera can look in from anywhere.
    roof = box((RIGHT - LEFT + 1, 0.2, DEPTH), ((LEFT + RIGHT) / 2, HEIGHT, DEPTH / 2), 0)
    end = box((0.2, HEIGHT, DEPTH), (RIGHT, HEIGHT / 2, DEPTH / 2), 0)
    objects = [
        sv.Object(_walls()),
        *_windows(0, BAYS[::2]),
        *_windows(1, BAYS[1::2]),
        sv.Object(_furniture()),
        *_candles(),
        sv.Object(_masonry(), casts=False),
        sv.Object(floor, casts=False),
        sv.Object(merged(roof, end), visible=False),
    ]
    camera = sv.Camera((4.2, 4.2, 13.1), (0.75, 1.6, 2), fov=46, near=0.2)
    scene = by_night(objects, [sun, candlelight], camera, swaying(sun, 20), period=40)
    scene.haze = sv.Haze(0.02)
    sun.haze_intensity, candlelight.haze_intensity = 3.5, 2
    sun.objects = scene.objects  # so that the air outside stays dark
    scene.environment = sv.EnvironmentLight((0.03, 0.03, 0.075), ground=(0.085, 0.06, 0.11))
    return Setup(scene, sv.SoftVolumes())


def _openings() -> tuple[shapely.Polygon, list[shapely.Polygon]]:
    """Of one window: the rose, and the two lancets."""
    lancet = pointed_arch(1.1, 1.1, 3.1)
    return glazing.disc(0.98, 0, 4.95, 36), [affinity.translate(lancet, x) for x in (-0.65, 0.65)]


def _windows(scheme: int, middles: Floats) -> list[sv.Object]:
    (round_one, lancets), (rose_colors, lancet_colors) = _openings(), SCHEMES[scheme]
    rose = glazing.panes(glazing.rose(0.98, rose_colors), LEAD)
    lancet = glazing.panes(glazing.lancet(affinity.translate(lancets[0], 0.65), lancet_colors), LEAD)
    panes = [(affinity.translate(pane, 0, 4.95), tint) for pane, tint in rose]
    panes += [(affinity.translate(pane, x), tint) for pane, tint in lancet for x in (-0.65, 0.65)]
    places = moved(middles)
    lead = shapely.union_all([round_one, *lancets]).buffer(0.05) - shapely.union_all(
        [pane for pane, _ in panes]
    )

    # Plain tints cast from their edges alone, which is fast, so there is a caster for each colour. What the
    # camera sees is a glowing copy of them all, in which each pane has a shade of its own.
    casters = [
        sv.Object(
            glazing.sheet([pane for pane, own in panes if own == tint], 255),
            places,
            material=sv.Material(transmission=tint),
            visible=False,
        )
        for tint in dict.fromkeys(tint for _, tint in panes)
    ]
    shades = np.random.default_rng(scheme).uniform(0.62, 1.15, len(panes))
    seen = [
        glazing.sheet(pane, 255 * (shade * np.array(tint)) ** (1 / 2.2))
        for (pane, tint), shade in zip(panes, shades, strict=True)
    ]
    return [
        *casters,
        sv.Object(merged(*seen), places, material=GLOWING, casts=False, receives=False),
        sv.Object(glazing.sheet(lead, IRON), places),
    ]


def _walls() -> Trimesh:
    round_one, lancets = _openings()
    whole = shapely.box(-BAY / 2, 0, BAY / 2, HEIGHT)
    holes = shapely.union_all([round_one, *lancets])
    mouldings = [hole.buffer(0.07, join_style="mitre") - hole for hole in (round_one, *lancets)]
    frame = merged(
        copies(slab(whole - RECESS, 0.3, SAND), moved(z=0.2)),
        copies(
            slab(RECESS.buffer(0.13, join_style="mitre") - RECESS.buffer(-0.02), 0.14, CHALK), moved(z=0.38)
        ),
        box((BAY, 0.12, 0.56), (0, 0.85, 0.3), CHALK),
        box((BAY, 0.22, 0.5), (0, 0.11, 0.22), STONE),
    )
    bay = merged(frame, slab(whole - holes, 0.12, STONE), *(slab(each, 0.2, CHALK) for each in mouldings))
    shafts = copies(architecture.column(4.2, 0.1), moved([-0.2, 0, 0.2], 0, [0.45, 0.62, 0.45]))
    pier = merged(shafts, copies(lathe([(0.1, 4.2), (0.1, HEIGHT)], CHALK, 12), moved(z=0.5)))
    return merged(
        copies(bay, moved(BAYS)),
        copies(merged(frame, slab(whole, 0.12, CHALK)), ENDS),
        copies(
            pier,
            np.concatenate([moved(BAYS + BAY / 2), ENDS @ moved(-BAY / 2), ENDS[:1] @ moved(BAY / 2 - 0.3)]),
        ),
    )


def _masonry() -> Trimesh:
    """A facing of stone blocks, each in its own shade, for the walls outside their recesses."""
    face = shapely.box(-BAY / 2, 0, BAY / 2, HEIGHT) - RECESS
    blocks = [
        face & shapely.box(x + 0.01, y + 0.01, x + 0.75, y + 0.39)
        for row, y in enumerate(np.arange(0, HEIGHT, 0.4))
        for x in 0.76 * (np.arange(-3, 3) + row % 2 / 2)
    ]
    shades = np.random.default_rng(2).uniform(0.86, 1.08, (len(blocks), 1)) * LINEN
    facing = merged(
        *(glazing.sheet(each, shade) for each, shade in zip(blocks, shades, strict=True) if each.area)
    )
    return copies(facing, np.concatenate([moved(BAYS), ENDS]) @ moved(z=0.36))


def _candles() -> list[sv.Object]:
    x, y = np.array([-0.5, -0.25, 0, 0.25, 0.5]), np.array([1.4, 1.5, 1.6, 1.5, 1.4])
    bend = np.linspace(0, np.pi, 9)
    arms = [
        tube(np.c_[r * np.cos(bend), top - r * np.sin(bend), 0 * bend], 0.018, GOLD)
        for r, top in zip(x[3:], y[3:], strict=True)
    ]
    stem = lathe([(0.24, 0), (0.05, 0.12), (0.025, 0.5), (0.06, 0.58), (0.02, 0.66), (0.02, 1.6)], GOLD, 8)
    wax = copies(lathe([(0.03, 0), (0.03, 0.26)], (255, 214, 150), 6), moved(x, y))
    flames = copies(lathe([(0.008, 0.27), (0.028, 0.32), (0.002, 0.42)], (255, 244, 190), 6), moved(x, y))
    place = moved(*CANDLES, turn=50)
    return [
        sv.Object(merged(stem, *arms), place),
        sv.Object(merged(wax, flames), place, material=GLOWING, casts=False),
    ]


def _furniture() -> Trimesh:
    font = [
        (0.6, 0), (0.6, 0.1), (0.42, 0.14), (0.22, 0.3), (0.18, 0.6),
        (0.5, 0.8), (0.66, 1.08), (0.56, 1.08), (0.4, 0.9),
    ]  # fmt: skip
    return merged(
        copies(lathe(font, CHALK, 16), moved(-0.9, 0, 2.9, scale=0.85)),
        copies(props.bench(WOOD), moved(-4.75, 0, 5.4, turn=90)),
        copies(plants.potted_fern(), moved([1.9, 5.7], 0, 1.25)),
    )


CHAPEL = Lesson(
    name="chapel",
    title="Stained glass",
    text="Soft and coloured at once. Each point of the sun shines through a different spot of the window, "
    "so the colours are crisp near the wall and melt together farther out, where the thin lines of lead "
    "all but vanish. All of it comes from silhouette edges, with no noise, and so do the beams in the haze.",
    build=build,
    control=among("Shadows", {"solid": sv.ShadowMap, "coloured": sv.Stencil, "soft too": sv.SoftVolumes}),
    code=("volumes.techniques.soft.technique:SoftVolumes.shadow",),
    reading=("Kim 2008", "Laine 2005"),
)
