"""A robot's file, as a user would change it."""

import pytest

from neuromast_core.errors import InputError
from seamour_gait.method.robot import Robot
from seamour_gait.method.strokes import Stroke
from seamour_gait.sim.summary import summarise

SHIPPED = Robot.load("seamour").model_dump()


def changed(part, **keys):
    return SHIPPED | {part: SHIPPED[part] | keys}


def rise(content):
    return summarise(Robot.from_mapping(content, "mine"), Stroke.load("c"), None, 3).metrics["up_m"]


def test_more_mass_sinks_it_as_that_much_more_weight_does():
    heavier = rise(changed("body", mass=SHIPPED["body"]["mass"] + 0.2))
    weighted = rise(changed("physics", net_weight=SHIPPED["physics"]["net_weight"] + 0.2 * 9.81))
    assert heavier == pytest.approx(weighted, rel=0.02)
    assert rise(changed("body", mass=SHIPPED["body"]["mass"] + 8)) < heavier < rise(SHIPPED) - 0.1


def test_a_file_without_a_displacement_is_ballasted_to_its_mass():
    assert rise(SHIPPED | {"displacement": None}) == rise(SHIPPED)


@pytest.mark.parametrize(
    ("content", "key"),
    [
        (changed("body", semi_axes=[0.64, 0.248, 0.166]), "displacement"),
        (SHIPPED | {"hull_semi_axes": [0.98, 0.25]}, "hull_semi_axes"),
        (SHIPPED | {"sections": [s | {"area": [0.1, 0.1]} for s in SHIPPED["sections"]]}, "area"),
    ],
)
def test_a_hull_that_is_resized_in_one_place_alone_is_refused(content, key):
    with pytest.raises(InputError, match=f"{key}.*change them together"):
        Robot.from_mapping(content, "mine")
