"""What stands still in each room."""

import shapely
from trimesh import Trimesh

import volumes as sv
from volumes.gallery.dungeon import fittings, rooms
from volumes.gallery.dungeon.fittings import COPPER, GREEN
from volumes.gallery.dungeon.materials import textured
from volumes.gallery.dungeon.rooms import LANDING, upright
from volumes.gallery.kit.modelling import X, Y, Z, box, copies, merged, moved

BOILER = moved(-3.6, 0, -10, turn=20)


def small_lights() -> Trimesh:
    """Embers, candles and the signs over the doors. They glow, but light nothing."""
    over_doors = moved([4, 5.8, 0.3], [3.3, 2.6, 2.6], [3.3, -7, -9.4], turn=[90, 0, 90])
    return merged(
        copies(fittings.embers(), BOILER @ moved(z=1.055)),
        copies(fittings.candles(), moved([1.4, 3.9, 6.4], 1, [-11.7, -12.6, -11.9])),
        copies(box((0.4, 0.07, 0.08), (0, 0, 0), (110, 235, 150)), over_doors),
    )


def hall(stone: sv.Material, steel: sv.Material) -> list[sv.Object]:
    """All of the hall but its floor, walls and ceiling."""
    window_frame = copies(fittings.surround(rooms.WINDOW.outline, 0.2), upright(X, -4.02))
    stonework = [
        rooms.lining(rooms.HALL_DOOR),
        *(copies(part, moved(z=z)) for z in (-3.4, 0.4) for part in fittings.rib(8, 3.4, 5.8, 0.5, 0.26)),
        copies(fittings.stairs(LANDING, 4, 2.6, 2.3), moved(2.7, 0, 2.2, turn=-90)),
        copies(fittings.surround(rooms.GATEWAY.outline, 0.28), upright(Z, -4.45)),
        merged(rooms.lining(rooms.WINDOW), window_frame),
    ]
    steelwork = [
        copies(fittings.crate(0.9), moved([3.2, 3.25], [0, 0.9], -3.75, turn=[-8, 14])),
        copies(fittings.drum(COPPER), moved([-3.4, -3.3], 0, [1.3, 2.1])),
        fittings.pipe([(-0.45, 0, -4.32), (-0.45, 1.6, -4.32), (4, 1.6, -4.32)], 0.08),
        copies(fittings.surround(rooms.FAN_HOLE.outline, 0.2), upright(Z, -4.52)),
    ]
    return _all_textured(stone, stonework) + _all_textured(steel, steelwork)


def gate(stone: sv.Material, steel: sv.Material) -> list[sv.Object]:
    """The barred gate between the hall and the boiler room."""
    bars = copies(fittings.grate(rooms.GATEWAY.outline, 0.25, [0.6, 1.8]), upright(Z, -4.7))
    return [textured(stone, rooms.lining(rooms.GATEWAY)), textured(steel, bars)]


def duct(steel: sv.Material) -> sv.Object:
    """The shaft behind the fan. It is unlit but bright, which saves a light pass."""
    parts = [wall for _, wall, _ in rooms.walls(rooms.DUCT)]
    parts += [rooms.horizontal_sheet(rooms.DUCT, corner[Y]) for corner in rooms.DUCT]
    bright = sv.Material((1.2, 2.3, 3.2), textures=steel.textures, unlit=True)
    return textured(bright, merged(*parts, rooms.lining(rooms.FAN_HOLE)), casts=False)


def corridor(stone: sv.Material, steel: sv.Material) -> list[sv.Object]:
    stairs = copies(fittings.stairs(LANDING, 4, 2.4, 3.5), moved(5.8, 0, 1, turn=-90))
    steelwork = [
        *(copies(merged(*fittings.rib(2.4, 2.9, 3.7, 0.22, 0.12)), moved(5.8, 0, z)) for z in (-5, -1, 1.8)),
        copies(fittings.pipe([(6.76, 0, -7), (6.76, 0, -3), (6.76, 0, 4.5)], 0.05), moved(y=[2.6, 2.8])),
        copies(fittings.drum(GREEN), moved(5.02, 0, -4.2)),
    ]
    return [
        *shell(rooms.CORRIDOR, steel, stone).values(),
        *_all_textured(stone, [rooms.lining(rooms.CRYPT_DOOR), stairs]),
        *_all_textured(steel, steelwork),
    ]


def crypt(brick: sv.Material, stone: sv.Material, steel: sv.Material) -> list[sv.Object]:
    stonework = [
        copies(fittings.pillar(3.1, 0.24), moved([2.7, 5.1], 0, -11)),
        copies(fittings.tomb(), moved([1.4, 3.9, 6.4], 0, -12.4)),
    ]
    screen = copies(fittings.grate(shapely.box(2.7, 0, 5.1, 2.2), 0.24, [0.3, 1.9]), upright(Z, -11))
    walls = shell(rooms.CRYPT, brick, stone).values()
    return [*walls, *_all_textured(stone, stonework), textured(steel, screen)]


def boiler_room(stone: sv.Material, steel: sv.Material) -> list[sv.Object]:
    steelwork = [
        copies(fittings.boiler(), BOILER),
        fittings.pipe([(-4, 1.8, -10), (-5.05, 1.8, -10), (-5.05, 1.8, -5.6), (-5.05, 0, -5.6)], 0.1),
        copies(fittings.drum(GREEN), moved([-4.5, -0.8], 0, [-6.6, -7.2])),
    ]
    return [
        *shell(rooms.BOILER_ROOM, steel, stone).values(),
        textured(stone, rooms.lining(rooms.BOILER_DOOR)),
        *_all_textured(steel, steelwork),
    ]


def shell(room: rooms.Room, material: sv.Material, floor: sv.Material) -> dict[str, sv.Object]:
    """A room's floor, walls and ceiling. Each wall that has an opening is an object of its own."""
    walls = list(rooms.walls(room))
    closed = merged(
        rooms.horizontal_sheet(room, room.high[Y]), *(wall for _, wall, pierced in walls if not pierced)
    )
    return {name: textured(material, wall) for name, wall, pierced in walls if pierced} | {
        "floor": textured(floor, rooms.horizontal_sheet(room, room.low[Y]), casts=False),
        "rest": textured(material, closed, casts=False),
    }


def _all_textured(material: sv.Material, meshes: list[Trimesh]) -> list[sv.Object]:
    return [textured(material, mesh) for mesh in meshes]
