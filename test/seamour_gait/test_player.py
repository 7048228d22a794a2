import subprocess
import sys

import numpy as np
import pytest

from seamour_gait.joints import FRAME_PERIOD, JOINTS
from seamour_gait.method.player import SECOND, Player
from seamour_gait.method.robot import Robot
from seamour_gait.method.slew import Mode, Slew
from seamour_gait.method.strokes import Stroke

LIMITS = Robot.load("seamour").limits
FRAME = 20_000_000
SPLAYED = Stroke(period=1, joints={"yaw": ((0, 80), (0.5, 40), (1, 80))})


def play(player, seconds, **requests):
    """Each request is named for its frame, as `at_40`."""
    poses = [np.zeros(len(JOINTS))]
    for frame in range(round(seconds / FRAME_PERIOD)):
        requests.get(f"at_{frame}", lambda now: None)(frame * FRAME)
        poses.append(player.pose(frame * FRAME, (frame + 1) * FRAME))
    assert (np.abs(np.diff(poses, axis=0)) <= LIMITS.speed * FRAME_PERIOD).all()
    return np.array(poses)


def test_it_plays_the_cycles_asked_for_and_then_rests():
    player, stroke = Player(3), Stroke.load("c")
    player.play("c", stroke, 2)
    poses = play(player, 7)
    cycle = stroke.beats().at(np.arange(150) * FRAME_PERIOD)[0][0].T
    np.testing.assert_allclose(poses[:300], np.vstack([cycle, cycle]), atol=1e-9)
    assert not poses[300:].any()
    events = [(e.stamp / SECOND, e.playing, e.cycle) for e in player.events]
    assert events == [(0, True, 1), (3, True, 2), (6, False, 2)]


def test_a_new_stroke_waits_for_the_cycle_and_is_joined_with_no_jump():
    player = Player(3)
    player.play("c", Stroke.load("c"), None)
    poses = play(player, 7, at_40=lambda _: player.play("splayed", SPLAYED, 2))
    starts = {(e.stroke, e.cycle, e.playing): e.stamp / SECOND for e in player.events}
    assert 3.5 < starts["splayed", 1, True] < 4
    assert starts["splayed", 2, False] == pytest.approx(starts["splayed", 1, True] + 2)
    assert ("c", 2, True) not in starts
    assert not poses[-1].any()


def test_a_stop_in_mid_stroke_glides_to_neutral_and_can_be_followed_by_a_start():
    player, stroke = Player(3), Stroke.load("c")
    player.play("c", stroke, None)
    poses = play(player, 4, at_45=player.stop, at_60=lambda _: player.play("c", stroke, 1))
    assert poses[45].max() > 1.5
    assert [(e.playing, e.cycle) for e in player.events] == [(True, 1), (False, 1), (True, 1)]
    assert np.abs(poses[round(player.events[-1].stamp / FRAME)]).max() < 0.07


def test_the_first_pose_is_approached_gently_and_then_followed_at_full_speed():
    slew, path = Slew(LIMITS, approach_speed=1), []
    for target in [1.5] * 100 + [0.0] * 20:
        slew.update(np.eye(14)[1] * target, FRAME_PERIOD)
        path.append(slew.angles[1])
    speeds = np.diff(path, prepend=0) / FRAME_PERIOD
    assert (speeds.max(), speeds.min()) == pytest.approx((1, -LIMITS.speed[1]))
    assert (path[99], path[-1]) == (1.5, 0)


def test_without_commands_it_goes_to_neutral_settles_and_turns_off():
    slew, states = Slew(LIMITS, approach_speed=100), []
    for _ in range(20):
        slew.update(np.full(14, 9.0), FRAME_PERIOD)
    np.testing.assert_array_equal(slew.angles, LIMITS.upper)
    for _ in range(40):
        slew.update(None, FRAME_PERIOD)
        states.append((slew.mode, slew.angles.any()))
    assert list(dict.fromkeys(states)) == [
        (Mode.PARKING, True),
        (Mode.PARKING, False),
        (Mode.OFF, False),
    ]


def test_the_player_and_the_driver_import_without_torch_or_numba():
    modules = ", ".join(f"seamour_gait.nodes.{name}" for name in ("player", "guard", "servos"))
    code = (
        "import sys; sys.modules.update(torch=None, numba=None, llvmlite=None); "
        f"import {modules}, seamour_gait.system, seamour_gait.preparation"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
