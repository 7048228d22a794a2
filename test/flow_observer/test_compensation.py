import numpy as np
import pytest

from flow_observer.method.compensation import Compensator
from flow_observer.method.swimmer import SPEED, STEP
from flow_observer.sim.instruments import Instruments
from flow_observer.sim.missions import draw_missions
from flow_observer.sim.plant import Plant, white_noise


def errors(water, delay, *, assumed=None, noise=0.0, spoil=None):
    """RMS of centre flow, lateral flow and goal at each step of a weaving swim."""
    rng = np.random.default_rng(0)
    plant = Plant(water, draw_missions(64, 60, rng))
    instruments = Instruments(plant, delay)
    compensator, rows = Compensator(delay if assumed is None else assumed), []
    for step in range(80):
        probed, odometry = instruments.read(np.zeros((64, 3)), noise * white_noise(rng, 64))
        np.testing.assert_allclose(probed.relative[:, 0], -SPEED)  # it feels only its own speed
        if step == spoil:
            odometry = odometry._replace(velocity=odometry.velocity * np.nan)
        seen, lateral = compensator.update(
            step * STEP, probed, odometry, plant.target, plant.time_left
        )
        true, true_lateral = plant.observe(np.zeros((64, 3)))
        gaps = seen.flow - true.flow, lateral - true_lateral, seen.goal - true.goal
        rows.append([np.sqrt(np.mean(np.abs(gap) ** 2)) for gap in gaps])
        plant.advance(np.full(64, 3 * np.sin(step / 8)))
    return np.array(rows)


def test_exact_odometry_gives_the_ambient_flow_exactly(water_of):
    assert errors(water_of(), delay=0).max() < 1e-12


@pytest.mark.parametrize("delay", [1, 3])
def test_late_odometry_is_carried_forward_to_the_present(water_of, delay):
    carried, ignored = errors(water_of(), delay)[15:], errors(water_of(), delay, assumed=0)[15:]
    assert (carried.mean(axis=0) < 0.2 * ignored.mean(axis=0)).all()


def test_prediction_hardly_amplifies_the_odometrys_noise(water_of):
    assert errors(water_of(), 1, noise=0.02)[15:, 0].mean() < 1.25 * 0.02 * np.sqrt(2)


def test_a_nan_spoils_its_own_sample_and_no_later_one(water_of):
    flow = errors(water_of(), 1, spoil=30)[:, 0]
    assert np.flatnonzero(np.isnan(flow)).tolist() == [30]
    assert flow[45:].max() < 0.01


def test_nothing_from_before_a_gap_is_used(water_of):
    plant = Plant(water_of(), draw_missions(2, 60, np.random.default_rng(0)))
    instruments, used = Instruments(plant, 1), Compensator(1)
    for step in (0, 1, 2, 3, 9):
        plant.advance(np.ones(2))
        inputs = *instruments.read(np.zeros((2, 3)), np.zeros(2)), plant.target, plant.time_left
        seen, _ = used.update(step * STEP, *inputs)
    np.testing.assert_array_equal(seen, Compensator(1).update(9 * STEP, *inputs)[0])
