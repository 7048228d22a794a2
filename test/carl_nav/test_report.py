from dataclasses import replace

import numpy as np
import pytest

from carl_nav.report.analysis import examine
from tank_trials.analysis.control import Control, Lapse
from tank_trials.analysis.findings import Recording, Series
from trials import in_process, run_scenario, scenario


def recording(with_truth, *settings):
    """Three 10 s episodes: through a jet and lifted; lifted far from one; nothing felt at all."""
    time = np.arange(321) / 10
    touching = np.isin(np.arange(321), [10, 110, 210, 310])
    pitot = np.zeros((321, 5)) + np.array([0, 0, 0, 0, 0.3])
    pitot[50:60] = pitot[150:160] = [200, 0, 0, 0, 0.26]
    position = np.full((321, 2), 0.2)
    position[50:60] = [0.85, 0.9]
    series = {
        "wall_contact": Series(time, np.column_stack([touching, ~touching]) * 1.0),
        "pitot": Series(time, pitot),
    } | ({"ground_truth": Series(time, position)} if with_truth else {})
    return Recording(scenario(*settings), "carl1", series)


def test_with_ground_truth_success_is_by_position_and_compared_with_lift():
    metrics = examine(recording(with_truth=True)).metrics
    assert (metrics["criterion"], metrics["episodes"], metrics["encounters"]) == ("position", 3, 2)
    assert (metrics["success"], metrics["success_by_lift"]) == (0.5, 1)
    assert metrics["lift_agreement"] == 0.5
    assert metrics["finds_per_hour"] == pytest.approx(3600 / 32)
    assert metrics["time_to_all_s"] is None


def test_without_ground_truth_success_is_by_lift_and_the_report_says_so():
    findings = examine(recording(with_truth=False))
    assert (findings.metrics["criterion"], findings.metrics["success"]) == ("lift", 1)
    assert findings.facts["Criterion"].startswith("lift")
    assert not any("path" in caption for caption in findings.figures)
    assert all(draw().axes for draw in findings.figures.values())


def test_thresholds_are_settings():
    assert examine(recording(False, "scoring.lift=0.05")).metrics["success"] == 0
    assert examine(recording(True, "scoring.radius=0.4")).metrics["success"] == 0


def test_floating_up_while_stopped_in_open_water_is_no_lift():
    stopped = recording(with_truth=False)
    stopped.series["wall_contact"].values[145:155, 1] = 0
    assert examine(stopped).metrics["success"] == 0.5


def test_lift_is_withheld_where_the_jets_that_it_entered_did_not_lift_it():
    weak = recording(with_truth=True)
    weak.series["pitot"].values[:, 4] = 0.3
    findings = examine(weak)
    assert (findings.metrics["success"], findings.metrics["success_by_lift"]) == (0.5, None)
    assert "too weak" in findings.notices[0]


def test_success_by_lift_alone_is_withheld_if_nothing_ever_lifted_it():
    weak = recording(with_truth=False)
    weak.series["pitot"].values[:] = [100, 0, 0, 0, 0.3]
    findings = examine(weak)
    assert (findings.metrics["success"], findings.metrics["finds_per_hour"]) == (None, None)
    assert "too weak" in findings.notices[0]


@pytest.mark.parametrize(
    ("setting", "drawn"),
    [
        ("seed=5", True),
        ("water.tank=[4.8, 3]", False),
        ("water.jet.speed=0.2", False),
        ("plant.spacing=0.04", False),
        ("scoring.radius=2", False),
    ],
)
def test_the_papers_success_is_drawn_only_beside_the_papers_trial(setting, drawn):
    figure = examine(recording(True, setting)).figures["Success, with Wilson's 95% interval."]()
    assert any(line.get_xdata()[0] == 37 for line in figure.axes[0].lines) == drawn


def test_a_navigator_of_your_own_is_labelled_by_its_name():
    findings = examine(recording(True, "replace.navigator=own_nodes:CrashingNavigator"))
    assert findings.metrics["policy"] == "own_nodes:CrashingNavigator"
    assert "gradient" not in findings.headline


def test_the_search_is_timed_on_the_policys_own_clock():
    def seconds(*lapses):
        one_jet = recording(True, "water.jets=[[0.8, 0.9]]")
        return examine(replace(one_jet, control=Control(lapses))).metrics["time_to_all_s"]

    assert seconds() == 5
    assert seconds(Lapse(-np.inf, 2, "disarmed")) == 3
    assert seconds(Lapse(4, 7, "driven by hand")) is None


def test_a_survey_has_finds_and_no_success_rate(tmp_path):
    near = "water.jets=[[0.7, 0.5]]", "plant.release=[0.6, 0.1, 1.5]"
    result = run_scenario(tmp_path / "run", *near, policy="survey", seed=1, duration=10)
    metrics = result.metrics["robots"]["carl1"]
    assert metrics["time_to_all_s"] < 10
    assert metrics["finds_per_hour"] == pytest.approx(3600 / 9.9)
    assert metrics["success"] is None
    [group] = in_process("compare", tmp_path / "run")["groups"]
    assert (group["finds"], group["success"]) == (1, None)


def test_sources_are_withheld_when_the_walls_contradict_the_release(tmp_path):
    told = "plant.release=[0.5, 0.9, 3.1]", "navigator.survey.release=[2.4, 0.9, 3.1]"
    result = run_scenario(tmp_path / "run", *told, policy="survey", duration=30, page=True)
    assert result.metrics["robots"]["carl1"]["sources"] is None
    assert "disagrees with the walls" in (tmp_path / "run" / "report.html").read_text()
