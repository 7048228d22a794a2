"""Missions on board, armed over DDS."""

import pytest

from carl_nav.board.samples import State
from carl_nav.sim.harness import Mishap
from live_carl import ERROR, WARN, live
from neuromast.msg import GuardState


def test_a_mission_is_sent_over_the_link_and_swims_once_unplugged_until_a_sensor_fails(tmp_path):
    mission = "navigator.onboard=true", "navigator.policy=ddqn"
    board = "board.delay=0.5", "board.await_unplugging=true"
    with live(tmp_path / "run", "sil", *mission, *board, puppet=False) as carl:
        assert carl.call("arm")
        carl.until(lambda: carl.last("board/status").state == State.WAITING)
        carl.wait(0.8)
        assert carl.last("board/status").state == State.WAITING
        assert carl.said("board")["its mission starts 0.5 s after it is unplugged"] == WARN
        carl.plug(False)
        carl.until(lambda: carl.said("board").get("it is out of touch, on its mission") == WARN)
        carl.until(lambda: carl.last("ground_truth").pose.pose.position.x > 1.1)
        carl.plug(True)
        carl.await_frames()
        assert carl.last("board/status").state == State.MISSION

        carl.body.suffer(Mishap.dead, 1)
        carl.until(lambda: carl.last("guard/state").state == GuardState.DISARMED)
        carl.await_frames()
        assert not carl.motors_run()
        assert carl.said("board")["silent, stuck or out of range: left exposed"] == ERROR
    assert [file.name for file in (carl.folder / "card" / "carl1").iterdir()] == ["CARL0001.LOG"]


def test_on_the_bench_a_mission_says_that_it_is_dry_and_an_unknown_imu_is_named(tmp_path):
    with live(tmp_path / "run", "sil", "navigator.onboard=true", "board.delay=0.5") as carl:
        harness = carl.body
        harness.suffer(Mishap.wet, False)
        assert carl.call("arm")
        carl.until(
            lambda: "it is dry, and will not start before 5 s in water" in carl.said("board")
        )
        carl.wait(0.8)
        assert not any(status.duty.any() for status in carl.heard["board/status"])

        harness.suffer(Mishap.imu, 0x12)
        carl.until(lambda: any("WHO_AM_I is 0x12" in line for line in carl.said("board")))
        harness.suffer(Mishap.battery, 9)
        carl.until(lambda: any("more than a cell gives" in line for line in carl.said("board")))


@pytest.mark.parametrize(
    ("setting", "words"),
    [("bad_proms=[back shielded]", "no answer, in: back shielded"), ("card=0.005", "card is full")],
)
def test_a_bad_prom_or_a_full_card_keeps_a_mission_from_starting(tmp_path, setting, words):
    settings = "navigator.onboard=true", f"harness.{setting}", "plant.surface_pressure=99_000"
    with live(tmp_path / "run", "sil", *settings) as carl:
        assert carl.call("arm")
        carl.until(lambda: [m.state for m in carl.heard["guard/state"]][-2:] == [1, 0])
        assert any(words in line and level == ERROR for line, level in carl.said("board").items())
        assert not any(status.duty.any() for status in carl.heard["board/status"])
        assert all("set pitot.surface_pressure=9" in line for line in carl.said("board"))
