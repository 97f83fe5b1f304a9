"""PCF and PCSS: chessmen under a coarse map, and a palm under a wide sun."""

from functools import partial

from attrs import evolve

import volumes as sv
from volumes.gallery.kit import architecture, plants, props
from volumes.gallery.kit.modelling import ball, moved
from volumes.gallery.kit.palette import CORAL, GOLD, TEAL
from volumes.gallery.kit.skies import by_day, looking_at, sun, swaying
from volumes.gallery.lesson import Lesson, Setup, among, sliding

COARSE, FINE = 64, 384  # sizes of the map: the coarse one has texels that can be told apart
SMOOTH, WIDE = 5, 15  # kernels
ENOUGH = 48  # taps
SUN_ANGLE = 4  # degrees; the real sun's is a half
FILTERS = "volumes.techniques.shadow_map/filters.glsl:"


def chessmen() -> Setup:
    objects = [
        sv.Object(props.king(CORAL), moved(1.3, 0, -0.7, scale=0.95)),
        sv.Object(props.rook(TEAL), moved(1.7, 0, 0.7)),
        sv.Object(props.pawn(GOLD), moved(-0.4, 0, -1.3)),
        architecture.terrace(3.8, 0.75),
    ]
    light = sun(116, 33)
    camera = looking_at((0.6, 0.7, 0.1), -8, 30, 5.1)
    return Setup(by_day(objects, light, camera, swaying(light, 10)), _square(SMOOTH))


def garden() -> Setup:
    objects = [
        sv.Object(plants.palm(2.5), moved(1.5, 0, -1.5, turn=200)),
        sv.Object(props.fence(7, CORAL), moved(1.5, 0, 1.1, turn=-68, scale=1.25)),
        sv.Object(ball(0.28, (0, 0.28, 0), GOLD), moved(-1.0, 0, -2.0)),
        architecture.terrace(4.2, 0.8),
    ]
    light = sun(118, 36)
    light.source_angle = SUN_ANGLE
    camera = looking_at((0.3, 0.95, 0.4), -12, 27, 6.8)
    return Setup(by_day(objects, light, camera, swaying(light, 14)), _pcss())


def _square(kernel: int, size: int = COARSE) -> sv.ShadowMap:
    return sv.ShadowMap(size, cascades=1, kernel=kernel)


def _disc(taps: int) -> sv.ShadowMap:
    return sv.ShadowMap(2 * COARSE, cascades=1, kernel=WIDE, taps=taps)


def _pcss() -> sv.ShadowMap:
    return sv.ShadowMap(FINE, cascades=1, filter="pcss")


PCF = Lesson(
    name="pcf",
    title="Percentage-closer filtering",
    text="One comparison gives only lit or dark, so an edge shows the map's texels. Blurring the depths "
    "would not help: their mean is a surface that is not there. PCF compares first. Each texel of a "
    "kernel gets one comparison, a tap, and the answers are averaged. A wider kernel hides the steps, but "
    "it also blurs thin shadows away.",
    hint="Click the edge of a shadow to see its taps.",
    build=chessmen,
    control=sliding("Kernel in texels", _square, fault=1, cure=SMOOTH, span=(1, WIDE)),
    code=(FILTERS + "average_of_square", FILTERS + "gap_at"),
    reading=("Reeves 1987",),
)
PCF_TAPS = Lesson(
    name="pcf-taps",
    title="Fewer taps",
    text=f"A kernel of {WIDE} by {WIDE} texels costs {WIDE**2} taps for each pixel. A few taps, spread over "
    "a disc, estimate the average for less. But four taps can give only five shades. Each pixel turns the "
    "pattern by its own angle, so the error shows as fine noise and not as bands. More taps give less "
    "noise, and take more time.",
    hint="Click two pixels side by side, and see the pattern turn.",
    build=lambda: evolve(chessmen(), technique=_disc(ENOUGH)),
    control=sliding("Taps", _disc, fault=4, cure=ENOUGH, span=(1, 64)),
    code=(FILTERS + "average_of_disc", FILTERS + "first_spoke"),
    reading=("Reeves 1987",),
)
PCSS = Lesson(
    name="pcss",
    title="Percentage-closer soft shadows",
    text="A real shadow is sharp where it touches its caster, and soft far from it. No one kernel suits "
    "both. So PCSS chooses a kernel for each pixel, in three steps. It searches the map for blockers, and "
    "takes their mean depth. Similar triangles turn that into the penumbra's width. Then it does PCF over "
    "that width.",
    hint="With PCSS, click the shadow of a frond, and then of a picket.",
    build=garden,
    control=among(
        "Filter",
        {"narrow PCF": partial(_square, 3, FINE), "wide PCF": partial(_square, 21, FINE), "PCSS": _pcss},
    ),
    code=(FILTERS + "filter_pcss", FILTERS + "search_for_blockers"),
    reading=("Fernando 2005", "Reeves 1987"),
)
