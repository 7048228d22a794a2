"""The pilot as a method: on faulty robots in eddies, and with sensors that fail."""

import subprocess
import sys
import time

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from neuromast_core.errors import InputError
from seamour_gait.joints import FRAME_PERIOD, JOINTS
from seamour_gait.method.inertial import Estimate
from seamour_gait.method.keeping import holding, misses
from seamour_gait.method.pilot import Pilot
from seamour_gait.method.robot import Robot
from seamour_gait.method.route import Route
from seamour_gait.method.supervisor import NOD_FRAMES, Stage, Supervisor
from seamour_gait.sim import evaluation
from seamour_gait.sim.faults import Faults
from seamour_gait.sim.voyages import ClosedLoop, Fleet, open_loop
from trials import in_process

ROBOT = Robot.load("seamour")
FLEET = Fleet(ROBOT, 7, [f"check/{n}" for n in range(8)])
AHEAD = np.array([0.25, 0, 0])
AT_REST = np.array([0, 0, 0, 0, 0, 9.81])


def test_it_holds_the_depth_and_heading_that_open_loop_loses():
    depth, heading, speed = evaluation.cruise(FLEET, ClosedLoop(ROBOT), 15)
    assert depth.max() < 0.05
    assert heading.max() < 5
    assert speed.mean() > 0.2
    adrift = evaluation.cruise(FLEET, open_loop(ROBOT, "level"), 15)
    assert adrift[0].mean() > 3 * depth.mean()
    assert adrift[1].mean() > 3 * heading.mean()


def test_it_turns_and_climbs_at_the_rates_that_it_is_given():
    commands = np.array([[0.25, 0.15, 0], [0.25, -0.15, 0], [0.25, 0, 0.04], [0.25, 0, -0.04]] * 2)
    track = FLEET.swim(
        ClosedLoop(ROBOT), lambda _: commands, evaluation.OPEN_WATER, evaluation.MIDWATER, 15
    )
    climb, turn = (track[-1] - track[0])[:, 2:].T / 15
    np.testing.assert_allclose(turn, commands[:, 1], atol=0.02)
    np.testing.assert_allclose(climb, commands[:, 2], atol=0.01)


def test_wild_readings_and_commands_never_take_a_servo_beyond_its_limits():
    rng, limits = np.random.default_rng(0), ROBOT.limits
    estimate = Estimate(np.tile(AT_REST, (20, 1)), np.full(20, 1.1e5))
    pilot, angles = Pilot(limits, estimate), [np.zeros((20, len(JOINTS)))]
    for _ in range(300):
        estimate.update(rng.normal(0, 5, (20, 6)), rng.normal(1.1e5, 3e3, 20), FRAME_PERIOD)
        angles.append(pilot.step(rng.normal(0, 3, (20, 3))))
    assert ((limits.lower <= angles) & (angles <= limits.upper)).all()
    assert (np.abs(np.diff(angles, axis=0)) <= limits.speed * FRAME_PERIOD + 1e-12).all()
    assert np.ptp(angles, axis=(0, 1)).min() > 0.1  # and it uses all 14


def test_the_estimate_follows_a_turn_about_the_vertical_while_tilted():
    up = Rotation.from_euler("xy", [0.2, -0.4]).inv().apply([0, 0, 1])
    reading = np.array([[*(0.3 * up), *(9.81 * up)]])
    estimate = Estimate(reading, np.array([1.1e5]))
    for _ in range(100):
        estimate.update(reading, np.array([1.1e5 - 981]), FRAME_PERIOD)
    found = estimate.heading, estimate.nose_up, estimate.height
    np.testing.assert_allclose(np.ravel(found), [0.6, 0.4, 0.1], atol=1e-6)


def test_servos_lag_and_slow_under_a_load_beyond_their_torque():
    faults = Faults([{}], np.zeros((1, 14)), np.array([[0.05]]), np.array([[3.0]]))
    wanted, rest, load = (
        np.full((1, 14), 0.3),
        np.zeros((1, 14)),
        np.array([[12.0, -12, 0, 0, 0, 0]]),
    )
    turn = faults.turn(wanted, rest, np.full((1, 14), 0.1), load)[0]
    np.testing.assert_allclose(turn, [0.05, *[0.3 * (1 - np.exp(-0.4))] * 13])


def test_a_route_goes_on_from_a_waypoint_just_missed_and_stops_after_the_last():
    route = Route(np.array([[1.0, 0, -1], [1, 5, -0.5]]), 0.25)
    speed, turn, climb = route.command(np.array([[1.1, 0.2, -1]]), np.zeros(1))[0]
    assert min(speed, turn, climb) > 0
    assert not route.command(np.array([[1, 4.95, -0.5]]), np.zeros(1)).any()


def test_waypoints_count_only_in_their_order():
    path = np.linspace([0, 0, 0], [4, 0, 0], 401)
    np.testing.assert_allclose(misses(path, np.array([[1, 0.1, 0], [3, 0, 0.5]])), [0.1, 0.5])
    assert misses(path, np.array([[3, 0, 0], [1, 0, 0]]))[1] > 1.5


def test_a_swim_is_scored_from_its_own_start_and_a_wag_is_no_error_of_heading():
    t = np.arange(301) / 10
    track = np.column_stack([0 * t, 0.2 * t, -1 - t / 100, np.pi / 2 + np.sin(2 * np.pi * t) / 5])
    np.testing.assert_allclose(holding(track, 0.1), [0.3 / 3**0.5, 0, 0.2], atol=1e-3)


def test_the_command_gives_each_pilots_figures_and_names_an_unknown_one(monkeypatch):
    monkeypatch.setattr(evaluation, "COURSE", 1)
    monkeypatch.setattr(evaluation, "TURN", 1)
    monkeypatch.setattr(evaluation.cruise, "__defaults__", (4,))
    pilots = in_process("gait", "evaluate", "--robots", 2, "--seed", 5)["pilots"]
    assert pilots["best"]["success"] == pilots["open"]["success"] == 0  # in a second
    assert 0 < pilots["best"]["heading_rms_deg"] < pilots["open"]["heading_rms_deg"]
    assert 0 < pilots["best"]["depth_rms_m"] < 0.05
    with pytest.raises(InputError, match="did you mean 'best'"):
        in_process("gait", "evaluate", "--pilot", "bets")


class Bench:
    """A body that recoils from its pelvis's pitch, with an IMU that may be turned."""

    def __init__(self, rpy_deg=(0, 0, 0), scale=(1, 1)):
        self.supervisor, self._rng = Supervisor(ROBOT.limits, 0.5), np.random.default_rng(1)
        self._turn, self._scale = Rotation.from_euler("xyz", rpy_deg, degrees=True).inv(), scale
        self.angles = [np.zeros(len(JOINTS))] * 2

    def run(self, frames, imu=lambda reading: reading, pressure=1.1e5):
        for _ in range(frames):
            nod = (self.angles[-1] - self.angles[-2])[JOINTS.index("pelvis_pitch")] / FRAME_PERIOD
            true = self._turn.apply([[0, 0.3 * nod, 0.03], AT_REST[3:]]).ravel()
            if imu:
                noisy = true + self._rng.normal(0, 0.002, 6)
                self.supervisor.take_imu(imu(noisy * np.repeat(self._scale, 3)))
            if pressure:
                self.supervisor.take_pressure(pressure)
            self.angles.append(self.supervisor.step(AHEAD))
        return np.array(self.angles[-frames:])


@pytest.mark.parametrize(
    ("mount", "fault"),
    [
        ({"rpy_deg": (180, 0, 0)}, "up along its -z"),
        ({"rpy_deg": (0, 90, 0)}, "up along its -x"),
        ({"rpy_deg": (0, 0, 180)}, "left along its -y"),
        ({"rpy_deg": (0, 0, 90)}, "left along its +x"),
        ({"scale": (1, 1 / 9.81)}, "9.81 m/s² is due"),
        ({"scale": (57.3, 1)}, "rad/s"),
    ],
)
def test_an_imu_that_is_turned_or_in_other_units_is_caught_before_a_flipper_moves(mount, fault):
    bench = Bench(**mount)
    angles = bench.run(150)
    assert fault in bench.supervisor.fault
    assert not angles[:, :6].any()
    assert not angles[-1].any()


@pytest.mark.parametrize(
    ("failure", "fault"),
    [
        ({"imu": None}, "imu is silent"),
        ({"imu": lambda reading: reading * np.nan}, "imu gives NaN"),
        ({"imu": lambda _: AT_REST}, "imu repeats"),
        ({"pressure": None}, "pressure is silent"),
        ({"pressure": np.nan}, "pressure gives NaN"),
        ({"pressure": 1100.0}, "in Pa"),
    ],
)
def test_a_failed_sensor_brings_a_glide_and_then_neutral_for_good(failure, fault):
    bench = Bench()
    bench.run(NOD_FRAMES + 20)
    bench.run(5, **failure)
    bench.run(5)
    assert bench.supervisor.stage == Stage.SWIMMING  # a few bad readings are ridden out
    glide = bench.run(130, **failure)[27:]
    assert fault in bench.supervisor.fault
    assert np.abs(np.diff(glide, axis=0)).max() <= 2 * FRAME_PERIOD + 1e-12
    assert np.abs(glide[40, :6]).max() < np.abs(glide[0, :6]).max() / 4
    assert glide[40, 6:].any()
    np.testing.assert_array_equal(glide[40, 6:], glide[0, 6:])
    assert not bench.run(50).any()


def test_a_frame_takes_under_a_millisecond_and_needs_neither_torch_nor_numba():
    bench = Bench()
    bench.run(NOD_FRAMES + 20)
    began = time.thread_time()
    bench.run(200)
    assert (time.thread_time() - began) / 200 < 1e-3
    assert bench.supervisor.stage == Stage.SWIMMING
    check = (
        "import sys, seamour_gait.nodes.pilot; sys.exit(bool({'torch', 'numba'} & {*sys.modules}))"
    )
    subprocess.run([sys.executable, "-c", check], check=True)
