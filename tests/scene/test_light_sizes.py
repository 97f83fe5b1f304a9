import attrs
import numpy as np
import pytest

import volumes as sv
from volumes.casting.soft.emitter import emitter_of
from volumes.scene.lights import has_size

UP, DOWN = (0, 5, 0), (0, -1, 0)


def test_a_panel_is_centred_on_its_position_with_its_top_towards_up():
    panel = attrs.evolve(sv.RectLight(UP, (0, 0, -3), (4, 2), (0, 1, 1)), intensity=2)
    assert panel.homogeneous.tolist() == [0, 5, 0, 1]
    assert emitter_of(panel).right == pytest.approx((-2, 0, 0))  # as seen from in front
    assert emitter_of(panel).up == pytest.approx((0, 1, 0))


def test_only_lights_that_are_given_a_size_have_one():
    sized = [
        sv.RectLight(UP, DOWN, size=(0, 1)),
        sv.SpotLight(UP, DOWN, 20, source_radius=0.1),
        sv.DirectionalLight(DOWN, source_angle=0.5),
    ]
    plain = [sv.RectLight(UP, DOWN, size=(0, 0)), sv.PointLight(UP), sv.Headlight()]
    assert [has_size(light) for light in sized + plain] == [True] * 3 + [False] * 3


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: sv.RectLight(UP, DOWN, size=1), "size"),
        (lambda: sv.RectLight(UP, DOWN, size=(1, -1)), "size"),
        (lambda: sv.RectLight(UP, DOWN, size=(1, np.nan)), "size"),
        (lambda: sv.RectLight(UP, (0, 0, 0)), "direction"),
        (lambda: setattr(sv.RectLight(UP, DOWN), "source_radius", 1), "panel"),
        (lambda: sv.PointLight(UP, source_radius=-1), "source_radius"),
        (lambda: sv.DirectionalLight(DOWN, source_angle=180), "source_angle"),
    ],
)
def test_bad_sizes_are_named(make, cause):
    with pytest.raises(sv.InputError, match=cause):
        make()
