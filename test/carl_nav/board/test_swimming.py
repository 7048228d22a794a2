"""How CARL swims and senses in `sim` and `sil`, and how soon it stops."""

import numpy as np
import pytest

from live_carl import TIMEOUT, live
from trials import seconds

FORWARD = (0.2, 0, 0)


@pytest.fixture(scope="module", params=["sim", "sil"])
def carl(request, tmp_path_factory):
    """The tests share one trial, and each leaves the robot disarmed."""
    with live(tmp_path_factory.mktemp("swimming") / "run", request.param) as carl:
        carl.wait(0.6)
        yield carl


@pytest.fixture
def swimming(carl):
    assert carl.call("arm")
    carl.steer(FORWARD)
    carl.until(carl.thrusting)
    yield carl
    carl.call("disarm")
    carl.until(lambda: not carl.thrusting())


def stop_time(carl):
    """s from now until the last wall contact message that tells of thrust."""
    now = seconds(carl.last("wall_contact"))
    carl.until(lambda: not carl.thrusting())
    return max(seconds(m) for m in carl.heard["wall_contact"] if m.thrusting) - now


def test_wall_contact_is_stamped_like_a_pressure_sample(carl):
    contact = carl.last("wall_contact")
    carl.catch_up("pressures")
    assert seconds(contact) in map(seconds, carl.heard["pressures"])


def test_it_swims_and_senses_with_ros_units_and_signs(swimming):
    carl = swimming
    carl.steer((0.1, 0.15, 0))
    carl.wait(1.5)
    truth = carl.last("ground_truth")
    assert (truth.twist.twist.linear.x, truth.twist.twist.linear.y) == pytest.approx(
        (0.1, 0.15), rel=0.2
    )
    depth = -truth.pose.pose.position.z
    carl.catch_up("pressures")
    near = [m.shielded for m in carl.heard["pressures"] if abs(seconds(m) - seconds(truth)) < 0.03]
    assert depth > 0.1
    assert np.mean(near) == pytest.approx(101_325 + 9790 * depth, abs=150)

    carl.steer((0, 0, 1))
    carl.wait(1)
    carl.catch_up("imu")
    assert carl.last("ground_truth").twist.twist.angular.z == pytest.approx(1, abs=0.15)
    assert carl.last("imu").angular_velocity.z == pytest.approx(1, abs=0.15)
    assert carl.last("imu").linear_acceleration.z == pytest.approx(9.8, abs=0.8)


def test_it_stops_when_commands_do_and_resumes_with_them(swimming):
    swimming.steer(None)
    assert stop_time(swimming) == pytest.approx(TIMEOUT, abs=0.35)
    swimming.steer(FORWARD)
    swimming.until(swimming.thrusting)


def test_its_own_watchdog_stops_it_when_the_guard_is_dead(swimming):
    guard = swimming.nodes["guard"]
    guard.closed = True  # it hears nothing and does nothing
    try:
        assert stop_time(swimming) == pytest.approx(TIMEOUT, abs=0.35)
    finally:
        guard.closed = False


def test_the_emergency_stop_stops_it_at_once(swimming):
    assert swimming.call("emergency_stop")
    assert stop_time(swimming) < TIMEOUT / 2
    assert swimming.call("reset_stop")
