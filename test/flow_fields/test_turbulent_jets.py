import numpy as np
import pytest

from flow_fields.turbulent_jets import Jet, JetProfile, TurbulentJets

TIMES = np.arange(0, 600, 0.05)


def jet(seed=0, centres=((0.0, 0.0),)):
    return TurbulentJets(np.array(centres), JetProfile(), np.random.default_rng(seed))


def upflow(field, x, delay=0.0):
    return field.velocity(np.tile([x, 0.0, -0.3], (len(TIMES), 1)), TIMES + delay)[:, 2]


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
    points = np.random.default_rng(1).uniform(-0.2, 0.2, (5, 2, 3)) * (1, 1, 0) - (0, 0, 0.3)
    together = jet(centres=layouts).velocity(points, 3.0)
    for member, layout in enumerate(layouts):
        alone = jet(centres=layout).velocity(points[:, member], 3.0)
        np.testing.assert_allclose(together[:, member], alone, atol=1e-6)
    assert together[:, 0, 2].min() > 0.01 > together[:, 1, 2].max()


@pytest.mark.parametrize(
    ("radius", "outflow", "rms"), [(0.05, 0.013, 0.112), (0.25, 0.016, 0.066), (0.65, 0.002, 0.041)]
)
def test_outflow_and_horizontal_turbulence_are_those_of_the_solved_jet(radius, outflow, rms):
    """Of `neuromast flow jet --lattice 64x72x72 --duration 20`."""
    velocity = jet().velocity(np.tile([0, radius, -0.3], (len(TIMES), 1)), TIMES)
    assert velocity[:, 1].mean() == pytest.approx(outflow, abs=0.008)
    assert np.sqrt(velocity[:, :2].var(axis=0).mean()) == pytest.approx(rms, rel=0.15)


def test_each_jet_has_its_own_strength_and_direction_and_keeps_its_momentum_along_it():
    jets = Jet(centre=(0, 0), speed=0.2), Jet(centre=(9, 0), speed=1, depth=1, direction=(0, 2, 0))
    calm = JetProfile(turbulence=0, horizontal_turbulence=0, stirring=0, outflow=0)
    flow = TurbulentJets(np.array([[0, 0], [9, 0.0]]), calm, np.random.default_rng(0), jets)
    points = [[0, 0, -0.3], [0, 0, 0], [9, 0, -1], [9, 1.2, -1], [9, 1.2, -1.3], [9, -1.3, -1]]
    expected = [[0, 0, 0.2], [0, 0, 0], [0, 1, 0], [0, 0.5, 0], [0, 0.25, 0], [0, 0, 0]]
    np.testing.assert_allclose(flow.velocity(np.array(points), 0.0), expected, atol=1e-5)


def test_one_point_gives_one_vector():
    assert jet().velocity(np.zeros(3), 0.0).shape == (3,)
