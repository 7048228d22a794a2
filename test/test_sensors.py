"""Every kind of sensor, on rides whose readings mechanics gives."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from carl_nav.method.pitot import pitot_speed
from carl_nav.mounted import PitotMount
from carl_nav.sim.mounted import PitotPairs
from flow_fields.flow import Current
from flow_observer.mounted import ProbeMount
from flow_observer.sim.mounted import FlowProbe
from tank_trials.world.body import Motion
from tank_trials.world.instruments import PressureMount
from tank_trials.world.instruments.inertial import Imu
from tank_trials.world.instruments.pressure import DepthSensor
from tank_trials.world.sensor import Ride
from whisker_perception.mounted import WhiskerMount
from whisker_perception.sim import head
from whisker_perception.sim.mounted import WhiskerHead

PERIOD = 0.005
QUIET = {"vibration": 0, "pixel_noise": 0}
EXACT = {"offset": 0, "drift": 0}
SENSORS = {
    "whiskers": lambda rng: WhiskerHead(WhiskerMount(), 1, rng),
    "probe": lambda rng: FlowProbe(ProbeMount(), rng),
    "pitot": lambda rng: PitotPairs(PitotMount(), 1, PERIOD, rng),
    "imu": lambda rng: Imu(0.002, 1, PERIOD, rng),
    "depth": lambda rng: DepthSensor(PressureMount(), 1, PERIOD, rng),
}


def rng():
    return np.random.default_rng(0)


def ride(velocity=(0, 0, 0), turning=(0, 0, 0), rpy=(0, 0, 0), current=(0, 0), samples=200):
    """From 1 m deep, at a steady velocity and rate of turn along the tank's axes."""
    times = np.arange(1, samples + 1) * PERIOD
    rotation = Rotation.from_rotvec(np.outer(times, turning)) * Rotation.from_euler("xyz", rpy)
    position, zero = np.outer(times, velocity)[:, None] - [0, 0, 1], np.zeros((samples, 1, 3))
    motion = Motion(position, rotation.as_matrix()[:, None], zero + velocity, zero + turning)
    return Ride(times, motion, zero, Current(*current))


def bent(speed):
    """m aft at each tip: δ = qL⁴/8EI under the drag of the flow across a 0.75 mm PMMA rod."""
    across = np.sqrt(1 - head.AXES[:, 1] ** 2)
    load = 0.5 * 998 * 1.2 * 0.75e-3 * (speed * 0.98**head.IN_FRONT * across) ** 2
    return across * load * head.LENGTHS**4 / (8 * 3.5e9 * np.pi * 0.75e-3**4 / 64)


@pytest.mark.parametrize("kind", SENSORS)
def test_in_a_uniform_current_each_reads_what_it_reads_in_still_water(kind):
    own, tumble = np.array([0.3, -0.1, -0.2]), {"turning": (0.5, -1, 2), "rpy": (0.3, 0.2, 1)}
    still, carried, resting = (
        SENSORS[kind](rng()).read(each)
        for each in (
            ride(own, **tumble),
            ride(own + np.array([0.4, 0.7, 0]), current=(0.4, 0.7), **tumble),
            ride(),
        )
    )
    np.testing.assert_allclose(carried, still, atol=1e-9)
    assert not np.allclose(resting, still, atol=1e-3)


@pytest.mark.parametrize(
    "through",
    [
        {"velocity": (0.25, 0, 0)},
        {"current": (0, -0.25), "rpy": (0, 0, np.pi / 2)},
        {"velocity": (0, 0, -0.25), "rpy": (0, np.pi / 2, 0)},
    ],
    ids=["swimming", "fixed in a current", "diving"],
)
def test_whiskers_bend_as_beam_theory_says(through):
    deflections = WhiskerHead(WhiskerMount(**QUIET), 1, rng()).read(ride(**through))
    np.testing.assert_allclose(deflections[-1, 0], bent(0.25), rtol=0.005)


def test_whiskers_read_nothing_at_their_rest_speed_and_a_lost_one_is_missing():
    whiskers = WhiskerHead(WhiskerMount(rest_speed=0.3, lost=(2,), **QUIET), 1, rng())
    deflections = whiskers.read(ride((0.3, 0, 0)))[-1, 0]
    np.testing.assert_allclose(deflections, [0, np.nan, *[0] * 10], atol=1e-6)


def test_a_turn_to_the_left_bends_the_right_whiskers_aft_and_the_left_ones_forward():
    deflections = WhiskerHead(WhiskerMount(**QUIET), 1, rng()).read(ride(turning=(0, 0, 2)))[-1, 0]
    assert deflections[:6].max() < -1e-3 < 1e-3 < deflections[6:].min()


def test_each_head_of_a_batch_reads_its_own_ride():
    slow, fast = ride((0.1, 0, 0)), ride((0.3, 0, 0))
    parts = zip(vars(slow.motion).values(), vars(fast.motion).values(), strict=True)
    both = Ride(slow.times, Motion(*map(np.hstack, parts)), slow.acceleration, slow.flow)
    deflections = WhiskerHead(WhiskerMount(**QUIET), 2, rng()).read(both)[-1]
    np.testing.assert_allclose(deflections, [bent(0.1), bent(0.3)], rtol=0.005)


def test_the_outer_probe_of_a_turn_meets_quicker_water():
    turning = ride((0, 0.2, 0), (0, 0, 1), (0, 0, np.pi / 2 - PERIOD), (0.05, 0), samples=1)
    flow = FlowProbe(ProbeMount(arm=0.1, noise=0), rng()).read(turning)[0, 0]
    np.testing.assert_allclose(flow, [[-0.2, -0.05], [-0.1, -0.05], [-0.3, -0.05]], atol=1e-12)


def speeds(pressures):
    return pitot_speed((pressures[..., :4] - pressures[..., 4:]).mean(axis=(0, 1)), PitotMount())


def test_pitot_pairs_read_their_own_sinking_and_rolling():
    pairs = PitotPairs(PitotMount(spacing=0.2, **EXACT), 1, PERIOD, rng())
    assert speeds(pairs.read(ride((0, 0, -0.3)))) == pytest.approx([0.3] * 4, rel=0.01)
    # Rolling to the right lifts the left pair.
    rolling = speeds(pairs.read(ride(turning=(3, 0, 0))))
    assert rolling[[1, 3]] == pytest.approx([-0.3, 0.3], rel=0.01)


def test_pitot_pairs_turned_to_face_forward_read_its_speed_and_their_own_depths():
    pairs = PitotPairs(PitotMount(spacing=0.2, **EXACT), 1, PERIOD, rng())
    pressures = pairs.read(ride((0.4, 0, 0), rpy=(0, -np.pi / 2, 0)))
    assert speeds(pressures) == pytest.approx([0.4] * 4, rel=0.01)
    depths = (pressures[:, 0, 4:].mean(axis=0) - 101_325) / (998 * 9.80665)
    assert depths == pytest.approx([0.9, 1, 1.1, 1], abs=1e-4)


def test_the_imu_reads_gravity_acceleration_and_turning_along_its_own_axes():
    on_its_side = ride(turning=(0, 0, 0.5), rpy=(np.pi / 2, 0, 0))
    on_its_side.acceleration[..., 2] = 1
    mean = Imu(0, 1, PERIOD, rng()).read(on_its_side).mean(axis=(0, 1))
    assert mean == pytest.approx([0, 0.5, 0, 0, 10.80665, 0], abs=0.01)


def test_the_imu_and_the_depth_sensor_have_their_datasheets_noise():
    resting = ride(samples=4000)
    noise = Imu(0.002, 1, 0.01, rng()).read(resting).std(axis=(0, 1))
    assert np.degrees(noise[:3]) == pytest.approx([0.05] * 3, rel=0.05)
    assert noise[3:] / 9.81 / np.sqrt(50) == pytest.approx([400e-6] * 3, rel=0.05)
    pressures = DepthSensor(PressureMount(**EXACT), 1, 0.01, rng()).read(resting)
    assert pressures.std() == pytest.approx(2.4, rel=0.05)
    assert pressures.mean() == pytest.approx(101_325 + 998 * 9.80665, abs=0.2)


def test_out_of_the_water_the_depth_sensor_reads_the_air():
    pressures = DepthSensor(PressureMount(**EXACT), 1, 1, rng()).read(ride((0, 0, 2)))
    assert pressures[-50:].mean() == pytest.approx(101_325, abs=0.5)
