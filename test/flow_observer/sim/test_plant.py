import numpy as np
import pytest

from flow_observer.method.swimmer import ARM, MAX_YAW_RATE, SPEED, STEP, TIME_LIMIT
from flow_observer.sim.missions import FAMILIES, Missions, draw_missions
from flow_observer.sim.plant import Outcome, Plant, judge
from flow_observer.sim.water import REGION, SMALLEST_REGION


def released(water, start=5 + 0j, heading=0.0):
    return Plant(water, Missions(*(np.array([value]) for value in (start, heading, 0, 0, 0))))


@pytest.mark.parametrize("step", [STEP, STEP / 5])
def test_a_full_turn_in_a_stream_is_a_circle_carried_along(water_of, step):
    plant = released(water_of(lambda z, t: 1))
    for _ in range(round(1 / step)):
        plant.advance(np.array([99.0]), step=step)
    circle = SPEED / MAX_YAW_RATE * (np.exp(1j * MAX_YAW_RATE) - 1) / 1j
    assert plant.position[0] == pytest.approx(5 + 1 + circle, abs=step**2)


def test_a_drifting_swimmer_keeps_to_its_streamline(water_of):
    plant = released(water_of(lambda z, t: 1j * (z - 4)))
    for _ in range(120):
        plant.advance(np.zeros(1), speed=0)
    assert plant.position[0] == pytest.approx(4 + np.exp(6j), abs=0.005)


def test_probes_read_in_the_body_frame_with_left_first(water_of):
    plant = released(water_of(lambda z, t: z.imag), start=5 + 1j, heading=np.pi)
    seen, lateral = plant.observe(np.zeros((1, 3)))
    assert (seen.flow[0], seen.goal[0]) == pytest.approx((-1, 5 + 1j))
    assert lateral[0] == pytest.approx([-(1 - ARM), -(1 + ARM)])


def test_each_way_of_ending_is_told_apart():
    position = np.array([5, 5 + 2.1j, 12, 5 - 3.9j, 0.6, 5])
    outcome = judge(position, np.array(5 + 2j), np.array([1, 0, 1, 1, 1, 0]), REGION)
    assert [Outcome(each).name for each in outcome] == [
        *("UNDER_WAY", "ARRIVED", "LEFT_THE_REGION", "LEFT_THE_REGION"),
        *("HIT_THE_BODY", "OUT_OF_TIME"),
    ]


def test_missions_of_all_families_cross_the_wake_within_the_recording():
    start, _, target, time, family = draw_missions(2000, 45, np.random.default_rng(0))
    assert SMALLEST_REGION.holds(np.concatenate([start, target])).all()
    assert (start.imag * target.imag < 0).all()
    np.testing.assert_array_equal(start.imag > 0, family == FAMILIES.index("reversed"))
    np.testing.assert_allclose(np.bincount(family), 500, atol=60)
    assert 44 < time.max() + TIME_LIMIT <= 45
