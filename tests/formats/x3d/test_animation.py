import math

import pytest
from pytest import approx

import volumes as sv
from volumes.geometry.mesh.intake import posed

pytestmark = pytest.mark.filterwarnings("error::volumes.errors.InputWarning")
BOX = "Shape { geometry Box {} }"
CART = f"DEF It Transform {{ children {BOX} }}"
SLIDE = "PositionInterpolator { key [0 1] keyValue [0 0 0, 8 0 0] }"


@pytest.fixture
def animate(read):
    """A scene in which `keys` drives one field of the node called It."""

    def animate(body, keys, field, timer="cycleInterval 4 loop TRUE"):
        return read(f"""{body} DEF Clock TimeSensor {{ {timer} }} DEF Keys {keys}
            ROUTE Keys.value_changed TO It.{field} ROUTE Clock.fraction_changed TO Keys.set_fraction""")

    return animate


@pytest.mark.parametrize(
    ("timer", "expected"),
    [
        ("loop TRUE", {0: 0, 1: 2, 4: 8, 5: 2, 103: 6}),
        ("", {1: 2, 4: 8, 9: 8}),
        ("startTime 2", {1: 0, 3: 2, 50: 8}),
        ("loop TRUE stopTime 5", {3: 6, 7: 2}),
        ("loop TRUE enabled FALSE", {1: 0}),
        ("loop TRUE startTime 1500000001", {1: 2}),
    ],
)
def test_time_sensor_in_any_order(animate, places, timer, expected):
    scene = animate(CART, SLIDE, "set_translation", f"cycleInterval 4 {timer}")
    for time in [*expected, *reversed(expected)]:
        scene.pose(time)
        assert places(scene)[0] == approx((expected[time], 0, 0))


def test_a_timer_that_waits_for_a_click_does_not_run(animate, places):
    body = f"{CART} DEF Touch TouchSensor {{}} ROUTE Touch.touchTime TO Clock.startTime"
    with pytest.warns(sv.InputWarning, match="TouchSensor"):
        scene = animate(body, SLIDE, "translation", "")
    assert not scene.animations


def test_a_transform_carries_its_shapes_lights_and_viewpoint(animate, places):
    scene = animate(f"""DEF It Transform {{ children Transform {{ translation 0 1 0
        children [ {BOX} PointLight {{}} Viewpoint {{}} ] }} }}""", SLIDE, "translation")  # fmt: skip
    scene.lights[0].intensity = 5
    scene.pose(1)
    assert [*places(scene)[0], *scene.lights[0].position, *scene.camera.eye] == [2, 1, 0, 2, 1, 0, 2, 1, 10]
    assert (scene.duration, scene.lights[0].intensity) == (4, 5)


def test_orientations_take_the_short_way_at_a_steady_rate(animate):
    keys = f"OrientationInterpolator {{ key [0 1] keyValue [0 0 1 0, 0 0 1 {math.radians(240)}] }}"
    scene = animate(CART, keys, "rotation")
    scene.pose(1)
    assert scene.objects[0].transform[:2, 0] == approx((math.sqrt(3) / 2, -0.5))  # -30 degrees


@pytest.mark.parametrize(
    ("end", "halfway"), [("0 1 0", (1, 1, 0)), ("0 0 1", (1, 0, 1)), ("1 1 1", (1, 0.5, 0.5))]
)
def test_colours_pass_through_hue(animate, end, halfway):
    body = "Shape { geometry Box {} appearance Appearance { material DEF It Material {} } }"
    scene = animate(body, f"ColorInterpolator {{ key [0 1] keyValue [1 0 0, {end}] }}", "diffuseColor")
    scene.pose(2)
    assert scene.objects[0].material.color == approx(halfway)


def test_scalars_hold_outside_their_keys_jump_at_a_double_key_and_stay_in_range(animate):
    keys = "ScalarInterpolator { key [0.25 0.5 0.5 0.75] keyValue [1 3 7 -1] }"
    scene = animate(f"{BOX} DEF It PointLight {{}}", keys, "intensity")
    for time, intensity in {0: 1, 1.5: 2, 2.5: 3, 3.5: 0}.items():
        scene.pose(time)
        assert scene.lights[0].intensity == approx(intensity)


def test_a_direction_may_pass_through_zero(animate):
    scene = animate(f"{BOX} DEF It SpotLight {{}}", SLIDE, "direction")
    assert not scene.lights[0].on
    scene.pose(1)
    assert scene.lights[0].on and scene.lights[0].direction.tolist() == [2, 0, 0]


def test_a_sliding_texture(animate):
    body = """Shape { geometry Box {} appearance Appearance { texture PixelTexture { image 1 1 1 0 }
        textureTransform DEF It TextureTransform {} } }"""
    scene = animate(body, "PositionInterpolator2D { key [0 1] keyValue [0 0, 0 4] }", "translation")
    scene.pose(3)
    assert scene.objects[0].material.textures[0].transform[:2, 3] == approx((0, 3))


def test_coordinates_morph(animate):
    body = """Shape { geometry IndexedFaceSet { coordIndex [3 1 2]
        coord DEF It Coordinate { point [9 9 9, 1 0 0, 0 1 0, 0 0 0] } } }"""
    keys = "CoordinateInterpolator { key [0 1] keyValue [9 9 9 2 0 0 0 1 0 0 0 0  9 9 9 2 0 0 0 5 0 0 0 0] }"
    scene = animate(body, keys, "point")
    scene.pose(1)
    (item,) = scene.objects
    assert posed(item)[0, item.mesh.faces[0]].tolist() == [[0, 0, 0], [2, 0, 0], [0, 2, 0]]


def test_a_sequencer_works_a_switch(animate):
    body = f"DEF It Switch {{ children [ {BOX} Group {{ children [ {BOX} PointLight {{}} ] }} ] }}"
    scene = animate(body, "IntegerSequencer { key [0 0.5] keyValue [0 1] }", "whichChoice")
    for time, second in {1.9: False, 2.1: True}.items():
        scene.pose(time)
        assert [item.visible for item in scene.objects] == [not second, second]
        assert [item.casts for item in scene.objects] == [not second, second]
        assert scene.lights[0].on == second


def test_routes_reach_into_one_instance_of_a_prototype_and_may_form_a_loop(animate, places):
    body = f"""PROTO Cart [ exposedField SFVec3f at 0 0 0 ]
        {{ Transform {{ translation IS at children {BOX} }} }}
        DEF It Cart {{}} Cart {{}} DEF Trailer Cart {{}}
        ROUTE It.at_changed TO Trailer.set_at ROUTE Trailer.at TO It.at"""
    scene = animate(body, SLIDE, "set_at")
    scene.pose(1)
    assert places(scene)[:, 0].tolist() == [2, 0, 2]


def test_a_name_means_its_latest_definition(read, places):
    part = f"""DEF It Group {{ children {CART} }} DEF Clock TimeSensor {{}} DEF Keys {SLIDE}
        ROUTE Clock.fraction_changed TO Keys.set_fraction ROUTE Keys.value_changed TO It.translation """
    scene = read(part + part.replace("8 0 0", "4 0 0"))
    scene.pose(0.5)
    assert places(scene)[:, 0].tolist() == [4, 2]


def test_a_route_between_different_types_is_skipped(animate):
    with pytest.warns(sv.InputWarning, match="ROUTE from PositionInterpolator to Transform.rotation"):
        animate(CART, SLIDE, "rotation").pose(1)
