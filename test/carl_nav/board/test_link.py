"""The firmware's link and the board node, over DDS. The tests' domain is never zero."""

import math
import time

import pytest

from carl_nav.board.samples import WORDS, Fault, State
from carl_nav.sim.harness import Phase
from live_carl import ERROR, TIMEOUT, WARN, live
from neuromast.msg import BoardCommand, BoardOrders, GuardedTwist, GuardState
from tank_trials.graph.stamps import nanoseconds, stamped


@pytest.fixture(scope="module")
def carl(tmp_path_factory):
    folder = tmp_path_factory.mktemp("link") / "run"
    with live(folder, "sil", "harness.card=null") as carl:
        yield carl


def test_nan_stale_and_foreign_commands_move_nothing_and_the_first_two_are_reported(carl):
    board = carl.nodes["board"]
    assert carl.call("arm")
    carl.until(lambda: carl.last("board/status").state == State.TETHERED)

    def drive(speed, age=0, token=None):
        command = GuardedTwist(token=token or board._holder.token)
        command.twist.linear.x = speed
        board._on_drive(stamped(command, board.now() - nanoseconds(age)))
        carl.await_frames()
        assert not carl.motors_run()

    drive(0.2, token=7)
    drive(math.nan)
    drive(0.2, age=5 * TIMEOUT)
    said = carl.said("board")
    for fault, level in ((Fault.COMMAND_NOT_FINITE, ERROR), (Fault.COMMAND_STALE, WARN)):
        assert said[f"{WORDS[Fault.CARD_MISSING]}; {WORDS[fault]}"] == level
    assert carl.call("disarm")


def test_a_recording_of_the_link_itself_cannot_arm_the_board(carl):
    board = carl.nodes["board"]
    carl.until(lambda: carl.last("board/status").state == State.DISARMED)
    recorded = BoardCommand(kind=BoardCommand.ARM, stamp=board.now() - nanoseconds(60), token=99)
    recorded.orders_crc = board._orders.crc
    board._commands.publish(recorded)
    carl.await_frames()
    assert board._frame.arming != 99


@pytest.mark.parametrize("count", [0, 384, 385, 2**32 - 1])
def test_empty_full_and_oversized_pieces_leave_it_running_with_its_orders(carl, count):
    board = carl.nodes["board"]
    board._pieces.publish(BoardOrders(crc=1, size=1000, count=count))
    carl.await_frames()
    carl.until(lambda: not carl.last("board/status").faults & Fault.NO_ORDERS)


def test_a_lost_link_stops_and_disarms_a_tethered_robot_and_comes_back_from_any_phase(carl):
    assert carl.call("arm")
    carl.steer((0.2, 0, 0))
    carl.until(carl.motors_run)
    harness = carl.nodes["harness"].harness
    carl.plug(False)
    carl.until(lambda: carl.said("board").get("the link to the board is down") == ERROR)
    for phase in (Phase.opening, Phase.synchronising):
        carl.plug(True)
        deadline = time.monotonic() + 30
        while harness.spin() != phase:
            assert time.monotonic() < deadline
            harness.advance(1)
        carl.plug(False)
        assert Phase.searching in [harness.spin(), harness.spin()]
    carl.plug(True)
    carl.await_frames()
    carl.until(lambda: carl.last("guard/state").state == GuardState.DISARMED)
    assert carl.last("board/status").faults & Fault.LINK_LOST
    assert not carl.motors_run()
