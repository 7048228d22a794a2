import numpy as np
import pytest

from flow_fields.turbulent_jets import JetProfile, TurbulentJets

TIMES = np.arange(0, 600, 0.05)


def jet(seed=0, centres=((0.0, 0.0),)):
    return TurbulentJets(np.array(centres), JetProfile(), np.random.default_rng(seed))


def upflow(field, x, delay=0.0):
    return field.velocity(np.tile([x, 0.0], (len(TIMES), 1)), TIMES + delay)[:, 2]


@pytest.mark.parametrize(("radius", "mean"), [(0, 0.58), (0.15, 0.29), (0.3, 0.58 / 16), (1, 0)])
def test_mean_profile_is_gaussian_with_the_measured_half_width(radius, mean):
    assert upflow(jet(), radius).mean() == pytest.approx(mean, abs=0.005)


def test_turbulence_at_the_centre_is_19_percent():
    assert upflow(jet(), 0).std() / 0.58 == pytest.approx(0.19, rel=0.05)


def test_fluctuations_are_correlated_over_an_eddy_and_not_beyond():
    def correlation(x, delay):
        fields = map(jet, range(12))
        return np.mean([np.corrcoef(upflow(f, 0), upflow(f, x, delay))[0, 1] for f in fields])

    assert correlation(0.06, 0) == pytest.approx(np.exp(-0.5), abs=0.08)
    assert correlation(0, 0.15) == pytest.approx(np.exp(-0.5), abs=0.08)
    assert correlation(0.25, 0) == pytest.approx(0, abs=0.1)
    assert correlation(0, 2.0) == pytest.approx(0, abs=0.1)


def test_each_member_of_a_batch_meets_its_own_jets():
    layouts = np.array([[[0.0, 0.0]], [[2.0, 0.0]]])
    points = np.random.default_rng(1).uniform(-0.2, 0.2, (5, 2, 2))
    together = jet(centres=layouts).velocity(points, 3.0)
    for member, layout in enumerate(layouts):
        alone = jet(centres=layout).velocity(points[:, member], 3.0)
        np.testing.assert_allclose(together[:, member], alone, atol=1e-6)
    assert together[:, 0, 2].min() > 0.01 > together[:, 1, 2].max()


def test_one_point_gives_one_vector():
    assert jet().velocity(np.zeros(2), 0.0).shape == (3,)
