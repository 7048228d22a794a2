import numpy as np
import pytest

from carl_nav.report import examine
from tank_trials.analysis.findings import Recording, Series
from trials import scenario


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
