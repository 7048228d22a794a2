import numpy as np

from carl_nav.method.survey.finds import SLOTS, Finds


def finds(*entries):
    result = Finds.none(1)
    for time, (x, y, doubt) in enumerate(entries):
        variance = np.full((1, 2), doubt**2)
        result.add(np.ones(1, bool), np.array([[x, y]]), variance, np.array([float(time)]))
    return result


def test_two_robots_finds_of_one_jet_merge_towards_the_surer():
    merged = Finds.merged([finds((1, 1, 0.1), (3, 1, 0.1)), finds((1.1, 1, 0.05))])
    np.testing.assert_allclose(merged.position[merged.used], [[1.08, 1], [3, 1]])
    np.testing.assert_allclose(merged.variance[merged.used][:, 0], [0.05**2, 0.1**2])


def test_jets_five_diameters_apart_stay_apart():
    assert finds((1, 1, 0.08), (1.5, 1, 0.08)).used.sum() == 2


def test_a_full_list_forgets_its_oldest():
    full = finds(*((x, 0, 0.05) for x in range(SLOTS + 1)))
    assert sorted(full.position[0, :, 0]) == list(range(1, SLOTS + 1))
