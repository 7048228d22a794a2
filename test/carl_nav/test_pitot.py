import numpy as np
import pytest

from carl_nav.method.pitot import LEFT, Pitot, PitotSettings, Probe, hydrostatic_depth, pitot_speed

OFFSETS = np.array([120.0, -80, 40, 0, -100, 60, 10, 30])
STATIC = 101_325 + 998 * 9.80665 * 0.3


class Bench:
    """One robot's sensors, read through `Pitot` a tenth of a second at a time."""

    def __init__(self):
        self.pitot = Pitot(PitotSettings(), batch=1, step=0.1)
        self.rng = np.random.default_rng(0)

    def hold(self, seconds, left=0.0, touching=False, thrusting=False, spoil=None):
        for _ in range(round(seconds / 0.1)):
            samples = np.rint(STATIC + OFFSETS + self.rng.normal(0, 2.4, (10, 1, 8)))
            samples[..., LEFT] += left
            if spoil:
                samples[..., spoil[0]] = spoil[1]
            reading = self.pitot.update(samples, np.array([touching]), np.array([thrusting]))
        return reading


@pytest.fixture
def released():
    bench = Bench()
    bench.hold(1)
    bench.hold(5, thrusting=True)
    return bench


def test_speed_follows_the_papers_equation_2():
    # With the potential-flow constant C² = 1/3, ΔP is three times ½ρU².
    probe = Probe(coefficient_squared=1 / 3, density=1000)
    np.testing.assert_allclose(pitot_speed(np.array([375.0, -375, 0]), probe), [0.5, -0.5, 0])


def test_a_metre_of_water_is_9_8_kilopascals():
    depth = hydrostatic_depth(np.array([101_325, 101_325 + 9790.0]), Probe())
    np.testing.assert_allclose(depth, [0, 1], atol=1e-3)


def test_the_tare_before_release_removes_the_offsets(released):
    reading = released.hold(0.3, left=200, thrusting=True)
    np.testing.assert_allclose(reading.dynamic_pressure[0], [0, 200, 0, 0], atol=3)
    assert reading.depth[0] == pytest.approx(0.3, abs=1e-3)


def test_a_reading_averages_the_last_three_tenths_of_a_second(released):
    rising = [released.hold(0.1, left=300, thrusting=True).dynamic_pressure for _ in range(4)]
    np.testing.assert_allclose(np.array(rising)[:, 0, LEFT], [100, 200, 300, 300], atol=3)


def test_a_small_drift_is_tared_away_at_a_wall_and_nowhere_else(released):
    assert released.hold(0.6, left=4).dynamic_pressure[0, LEFT] > 2.5
    assert released.hold(0.6, left=4, touching=True, thrusting=True).dynamic_pressure[0, LEFT] > 2.5
    assert abs(released.hold(0.6, left=4, touching=True).dynamic_pressure[0, LEFT]) < 1


def test_a_jet_beside_a_wall_does_not_spoil_the_tare(released):
    released.hold(0.6, left=40, touching=True)
    assert abs(released.hold(0.3, thrusting=True).dynamic_pressure[0, LEFT]) < 3


def test_a_robot_that_never_rested_gives_no_reading_rather_than_its_offsets():
    assert np.isnan(Bench().hold(2, thrusting=True).dynamic_pressure).all()


@pytest.mark.parametrize(
    ("value", "kind"), [(np.nan, "dead"), (0, "dead"), (1042.6, "dead"), (104_300, "stuck")]
)
def test_a_faulty_sensor_is_named_and_blanks_only_its_pair(released, value, kind):
    reading = released.hold(0.4, thrusting=True, spoil=(4 + LEFT, value))
    assert np.flatnonzero(getattr(reading, kind)).tolist() == [4 + LEFT]
    assert np.isnan(reading.dynamic_pressure[0]).tolist() == [False, True, False, False]
    assert reading.depth[0] == pytest.approx(0.3, abs=0.01)
    assert np.isfinite(released.hold(0.5, thrusting=True).dynamic_pressure).all()


def test_quiet_sensors_at_rest_are_not_taken_for_stuck():
    pitot, at_rest = Pitot(PitotSettings(), batch=100, step=0.1), np.zeros(100, bool)
    steps = np.rint(STATIC + np.random.default_rng(0).normal(0, 2.4, (32, 10, 100, 8)))
    readings = [pitot.update(samples, at_rest, at_rest) for samples in steps]
    assert not any(reading.stuck.any() for reading in readings[2:])


def test_the_operators_tare_is_taken_only_from_a_robot_that_rests_at_once(released):
    released.pitot.offer_tare()
    released.hold(2, left=90, thrusting=True)
    assert released.hold(1, left=90).dynamic_pressure[0, LEFT] > 85
    released.pitot.offer_tare()
    assert abs(released.hold(0.3, left=90).dynamic_pressure[0, LEFT]) < 3


def test_a_calibrated_tare_serves_a_robot_that_never_rested():
    bench = Bench()
    bench.pitot = Pitot(PitotSettings(tare=OFFSETS[:4] - OFFSETS[4:]), batch=1, step=0.1)
    reading = bench.hold(1, left=200, thrusting=True)
    np.testing.assert_allclose(reading.dynamic_pressure[0], [0, 200, 0, 0], atol=3)
