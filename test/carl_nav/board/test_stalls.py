"""A swimming `sil` robot whose commands stop, or whose process loses time."""

import time

import pytest

from carl_nav.board.samples import WORDS, Fault, State
from live_carl import live
from neuromast.msg import GuardState
from tank_trials.graph.node import TrialNode
from tank_trials.graph.stamps import SECOND
from trials import seconds

FORWARD = (0.2, 0, 0)


@pytest.fixture
def carl(tmp_path):
    with live(tmp_path / "run", "sil") as carl:
        assert carl.call("arm")
        carl.steer(FORWARD)
        carl.until(carl.motors_run)
        yield carl


def test_after_a_long_silence_the_board_disarms_its_guard_and_commands_do_not_move_it(carl):
    carl.nodes["guard"].closed = True
    carl.until(lambda: carl.last("board/status").state == State.DISARMED)
    assert carl.last("board/status").faults == Fault.COMMANDS_STOPPED
    carl.nodes["guard"].closed = False
    carl.until(lambda: carl.last("guard/state").state == GuardState.DISARMED)
    carl.wait(0.3)
    assert not carl.motors_run()
    assert WORDS[Fault.COMMANDS_STOPPED] in carl.said("board")


@pytest.mark.parametrize("hours", [1, -1])
def test_an_hour_is_skipped_at_once_and_the_board_goes_on_disarmed_by_the_new_time(
    carl, monkeypatch, hours
):
    harness, before = carl.nodes["harness"], carl.nodes["harness"].harness.time
    monkeypatch.setattr(harness, "now", lambda: TrialNode.now(harness) + hours * 3600 * SECOND)
    began = time.monotonic()
    carl.until(lambda: abs(seconds(carl.last("board/status")) - hours * 3600 - time.time()) < 5)
    assert harness.harness.time - before < time.monotonic() - began + 3
    assert carl.last("board/status").state == State.DISARMED
    assert not carl.motors_run()
