import os
import signal
import time

import pytest

from edited_runs import ARMED, DISARMED, STOPPED, edited
from tank_trials.analysis.report import analyse
from tank_trials.runs import Run
from tank_trials.trial import conclude, run_trial
from trials import run_scenario, scenario, start, wait_for_message


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """An episode every few seconds, each of which succeeds."""
    small = "water.tank=[0.6, 0.5]", "water.jets=[[0.3, 0.25]]", "scoring.radius=9"
    return run_scenario(tmp_path_factory.mktemp("small") / "run", *small, duration=16).run


def episodes(report):
    """(start, end) of each that was counted."""
    [table] = report.findings["carl1"].tables
    rows = [row for row in table.rows if row[-1] != "not counted"]
    return [(float(row[1]), float(row[1]) + float(row[2])) for row in rows]


def verdict(folder):
    """As if the checks of a real-time trial had found nothing."""
    (run := Run.open(folder)).update(verdict={"faults": []})
    return conclude(run, None, page=False).text


@pytest.mark.parametrize(
    ("cause", "edits"),
    [
        ("stopped", {"states": [(6, STOPPED, "emergency stop"), (9, ARMED, "armed")]}),
        ("disarmed", {"states": [(6, DISARMED, "disarmed on request"), (9, ARMED, "armed")]}),
        (
            "driven by hand",
            {"states": [(6, ARMED, "driven by hand"), (9, ARMED, "armed")], "manual": [6, 8.9]},
        ),
        (
            "driven by hand",  # unannounced, and kept through an arming with the hands still on
            {
                "states": [
                    *((7, DISARMED, "disarmed on request"), (7, ARMED, "armed")),
                    *((9, DISARMED, "disarmed on request"), (9, ARMED, "armed")),
                ],
                "manual": [6, 6.9],
            },
        ),
    ],
)
def test_what_the_operator_interrupts_is_not_counted_and_is_no_fault(run, tmp_path, cause, edits):
    whole, report = analyse(run, run.scenario), edited(run, tmp_path / "run", **edits)
    untouched = [(start, end) for start, end in episodes(whole) if end < 6 or start > 9]
    assert 0 < len(untouched) < len(episodes(whole))
    metrics = report.metrics["robots"]["carl1"]
    assert metrics["episodes"] == len(untouched)
    assert episodes(report) == untouched
    assert metrics["not_counted_s"] == {cause: 3}
    assert 3600 * metrics["finds"] / metrics["finds_per_hour"] == pytest.approx(15.9 - 3)
    assert "every check passed" in verdict(tmp_path / "run")


def test_a_robot_that_a_fault_disarmed_does_not_pass(run, tmp_path):
    edited(run, tmp_path / "run", [(6, DISARMED, "its watchdog tripped")])
    text = verdict(tmp_path / "run")
    assert "Verdict: repeat this trial" in text
    assert "carl1 was disarmed at 6.0 s: its watchdog tripped" in text


def test_a_robot_that_never_armed_does_not_pass_and_has_no_rate(tmp_path):
    idle = scenario("guard.arm_in_simulation=false", duration=1.2)
    result = run_trial(idle, tmp_path / "run", "realtime", page=False)
    assert "Verdict: repeat this trial" in result.text
    assert "carl1 was never armed" in result.metrics["notices"]
    assert result.metrics["robots"]["carl1"]["finds_per_hour"] is None


@pytest.mark.parametrize("topic", ["/carl1/drive", "/carl1/wall_contact"])
def test_a_gap_in_the_stamps_is_a_stall(run, tmp_path, topic):
    def keep(name, time):
        return name != topic or not 6 < time < 8

    report = edited(run, tmp_path / "run", keep=keep, mode="realtime", real_time_factor=1)
    assert report.notices == ["carl1 stalled for 2.0 s, from 6.0 s"]
    assert all(end <= 6 or start >= 8 for start, end in episodes(report))
    assert "Verdict: repeat this trial" in verdict(tmp_path / "run")


def test_a_trial_that_ends_far_behind_real_time_has_stalled(run, tmp_path):
    report = edited(run, tmp_path / "run", mode="realtime", real_time_factor=0.5)
    assert report.notices == ["the trial stalled, and fell 16.0 s behind real time"]


def test_a_simulation_that_was_frozen_does_not_pass_though_it_catches_up(tmp_path):
    trial = start(
        "run", "plume", "--realtime", "--duration=5", "--no-page", "--out", tmp_path / "a"
    )
    wait_for_message(tmp_path / "a", "/carl1/drive")
    os.kill(trial.pid, signal.SIGSTOP)
    time.sleep(2.2)
    os.kill(trial.pid, signal.SIGCONT)
    text = trial.communicate(timeout=60)[0]
    assert "Verdict: repeat this trial" in text
    assert "behind real time" in text
