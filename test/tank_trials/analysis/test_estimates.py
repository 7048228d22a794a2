import runpy
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from tank_trials.analysis.estimates import Difference, Sample, difference

STUDY = runpy.run_path(str(Path(__file__).parents[3] / "bench" / "intervals.py"))


def values(numbers):
    return Sample(np.array(numbers, float), np.ones(len(numbers)))


@pytest.mark.parametrize("runs", [4, 30])
@pytest.mark.parametrize("start", ["Success of 50%", "Finds", "Normal"])
def test_intervals_hold_the_truth_93_to_97_percent_of_the_time(start, runs):
    [case] = (case for case in STUDY["CASES"] if case.startswith(start))
    held = STUDY["coverage"](case, runs, 3000, np.random.default_rng(0))
    assert ((held >= 0.93) & (held <= 0.97)).all(), held


def test_plain_values_get_students_and_welchs_intervals():
    a, b = [1.2, 3.4, 2.2, 5.0, 2.9], [2.0, 4.9, 2.1, 7.5, 4.4]
    for ours, theirs in (
        (values(a), stats.ttest_1samp(a, 0)),
        (difference(values(a), values(b), paired=True), stats.ttest_rel(b, a)),
        (
            difference(values(a), values(b[:3]), paired=False),
            stats.ttest_ind(b[:3], a, equal_var=False),
        ),
    ):
        assert ours.interval == pytest.approx(theirs.confidence_interval())


def test_runs_that_disagree_widen_a_rates_interval():
    alike, unlike = (
        Sample(np.array(hits), np.full(4, 100), "successes").interval
        for hits in ([45, 55, 48, 52], [10, 90, 20, 80])
    )
    assert unlike[0] < 0.2 < 0.4 < alike[0] < alike[1] < 0.6 < 0.8 < unlike[1]


@pytest.mark.parametrize("kind", ["successes", "events"])
def test_counts_that_happen_to_agree_are_not_taken_as_exact(kind):
    none = Sample(np.zeros(5), np.full(5, 4.0), kind)
    assert none.interval[0] == pytest.approx(0)
    assert none.interval[1] > 0.1
    assert difference(none, none, paired=True).interval[1] > 0.1


def test_the_runs_that_are_asked_for_are_those_of_the_power_tables():
    # Cohen's: 64 a group for half a standard deviation, at 5% and a power of 80%.
    assert Difference(0.5, np.sqrt(2 / 10), 18, 10).more_runs == 64 - 10
    assert Difference(2, np.sqrt(2 / 10), 18, 10).more_runs == 0
    assert Difference(0, 1, 18, 10).more_runs is None
