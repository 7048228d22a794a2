import numpy as np
import pytest

from flow_fields.lattice.shedding import coefficients, has_settled

INTERVAL = 0.05


def forces(duration, amplitude=lambda t: 0.4):
    t = np.arange(0, duration, INTERVAL)
    phase = 2 * np.pi * 0.1731 * t + 1
    return np.stack([1.3 + 0.02 * np.sin(2 * phase), amplitude(t) * np.sin(phase)], axis=1)


def test_coefficients_are_taken_over_whole_cycles():
    expected = {"strouhal": 0.1731, "drag": 1.3, "lift_rms": 0.4 / 2**0.5}
    assert coefficients(forces(27), INTERVAL) == pytest.approx(expected, rel=2e-3)


@pytest.mark.parametrize("record", [forces(0.05), forces(8), forces(60, lambda t: 1e-5)])
def test_a_short_or_steady_record_has_no_strouhal_number(record):
    assert coefficients(record, INTERVAL)["strouhal"] is None


def test_shedding_settles_only_once_it_has_stopped_growing():
    def growing(t):
        return 0.4 / np.sqrt(1 + 1e3 * np.exp(-0.05 * t))

    settled = [t for t in range(5, 400, 5) if has_settled(forces(t, growing), INTERVAL)]
    assert 0.995 < growing(settled[0]) / 0.4 < 0.9999


def test_irregular_shedding_and_a_steady_wake_settle_too():
    knots = np.random.default_rng(0).uniform(0.5, 1.5, 40)
    irregular = forces(150, lambda t: np.interp(t, 4 * np.arange(40), knots))
    assert any(has_settled(irregular[:n], INTERVAL) for n in range(20, len(irregular), 20))
    assert has_settled(forces(150, lambda t: 0.3 * np.exp(-0.1 * t)), INTERVAL)
