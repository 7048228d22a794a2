import pytest
from scipy.stats import binomtest

from tank_trials.analysis.proportions import Proportion


@pytest.mark.parametrize(("hits", "trials"), [(0, 1), (3, 3), (9, 21), (135, 365)])
def test_the_interval_is_wilsons(hits, trials):
    expected = binomtest(hits, trials).proportion_ci(method="wilson")
    assert Proportion(hits, trials).interval == pytest.approx(expected, abs=1e-6)


def test_no_trials_give_no_rate():
    assert Proportion(0, 0).rate is None
