"""Every kind of sensor, on rides whose readings mechanics gives, and on a swimming SEAMOUR."""

import json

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
from trials import messages, run_scenario, seconds
from whisker_perception.method.frame_batches import unpacked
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


LADEN = """
duration: 4
water: {tank: [12, 6], current: [0.1, 0.05]}
robots:
  hunter:
    system: seamour
    nodes: {player: {stroke: level}}
    sensors:
      whiskers: {link: head, position: [0.19, 0, 0]}
      pitot: {rpy: [0, -1.571, 0]}
      probe: {link: tank, position: [3, 1, -1.5]}
      imu: {}
      depth: {}
"""


class Swim:
    """A trial of `LADEN`, and the truth of it."""

    def __init__(self, folder):
        (file := folder / "laden.yaml").write_text(LADEN)
        self.run = run_scenario(folder / "run", name=str(file)).run
        self.time, truth = self.heard("ground_truth")
        poses, twists = [m.pose.pose for m in truth], [m.twist.twist for m in truth]
        self.turn = Rotation.from_quat([xyz(p.orientation, "xyzw") for p in poses])
        self.position = np.array([xyz(p.position) for p in poses])
        self.velocity = self.turn.apply([xyz(t.linear) for t in twists])
        self.surge = self.turn.inv().apply(self.velocity - np.array([0.1, 0.05, 0]))[:, 0]

    def heard(self, topic):
        every = messages(self.run.folder, f"/hunter/{topic}")
        return np.array([seconds(m) for m in every]), every


def xyz(vector, parts="xyz"):
    return [getattr(vector, part) for part in parts]


@pytest.fixture(scope="module")
def swim(tmp_path_factory):
    return Swim(tmp_path_factory.mktemp("laden"))


def test_whiskers_on_seamours_head_bend_as_beam_theory_says_for_its_speed(swim):
    time, batches = swim.heard("deflections")
    deflections = np.array([unpacked(m)[1].mean(axis=0) for m in batches])
    theory = np.array([bent(speed) for speed in np.interp(time - 0.05, swim.time, swim.surge)])
    assert theory.max() > 0.008
    # Over a cycle, in which its pitching and the beams' lag nearly cancel.
    np.testing.assert_allclose(deflections[-30:].mean(axis=0), theory[-30:].mean(axis=0), rtol=0.05)


def test_the_estimator_runs_under_that_robot_and_the_report_withholds_its_wakes(swim):
    _, wakes = swim.heard("wake")
    assert [m.header.frame_id for m in wakes] == ["hunter/whiskers"] * 4
    report = json.loads(swim.run.metrics_file.read_text())
    whiskers = report["robots"]["hunter"]["sensors"]["whiskers"]
    assert (whiskers["frames"], whiskers["wake_share"]) == (800, None)
    assert "last_position_m" not in whiskers
    assert "withheld" in report["notices"][0]


def test_pitot_pairs_on_seamour_are_tared_and_read_its_speed_through_the_water(swim):
    time, readings = swim.heard("pitot")
    under_way = time > 1.5
    surge = np.interp(time[under_way] - 0.15, swim.time, swim.surge)
    read = np.array([m.speed for m in readings])[under_way]
    np.testing.assert_allclose(read, np.tile(surge, (4, 1)).T, atol=0.025)


def test_seamours_imu_and_depth_sensor_follow_its_path(swim):
    time, samples = swim.heard("imu")
    rates = np.array([xyz(m.angular_velocity) for m in samples])
    forces = np.array([xyz(m.linear_acceleration) for m in samples])
    turn = swim.turn[np.searchsorted(swim.time, time - 1e-6).clip(max=len(swim.time) - 1)]
    gained = 0.02 * np.cumsum(turn.apply(forces) - np.array([0, 0, 9.80665]), axis=0)
    np.testing.assert_allclose(gained[1::2], swim.velocity - swim.velocity[0], atol=0.03)
    pitch = swim.turn.as_euler("xyz")[:, 1]
    np.testing.assert_allclose(0.02 * np.cumsum(rates[:, 1])[1::2], pitch, atol=0.02)
    time, pressures = swim.heard("pressure")
    depth = (np.array([m.fluid_pressure for m in pressures]) - 101_325) / (998 * 9.80665)
    error = depth + np.interp(time, swim.time, swim.position[:, 2])
    assert abs(error.mean()) < 0.025
    assert error.std() < 0.001 < depth.std() / 5


def test_a_probe_that_is_fixed_in_the_tank_reads_the_current(swim):
    centres = [m.centre for m in swim.heard("probe")[1]]
    assert np.mean(centres, axis=0) == pytest.approx([0.1, 0.05], abs=0.001)
