from types import SimpleNamespace

import numpy as np
import pytest
from scipy.signal import welch

from flow_fields.field_file import FieldFile
from flow_fields.stored import StoredField
from neuromast_core.seeds import stream
from whisker_perception.method.layout import RATE
from whisker_perception.sim import beam, wakes
from whisker_perception.sim.campaign import TRAINING_POSITIONS, Campaign
from whisker_perception.sim.cylinder import Cylinder
from whisker_perception.sim.settings import PlantSettings
from whisker_perception.sim.tunnel import Tunnel

LENGTH = 0.1
EI = 3.5e9 * np.pi * 0.75e-3**4 / 64
QUIET = {"turbulence": 0, "vibration": 0, "pixel_noise": 0}


def whisker():
    return beam.Cantilevers(np.array([LENGTH]), np.array([[1.0, 0, 0]]))


def water(velocity, samples):
    return np.broadcast_to(velocity, (samples, 1, len(beam.STATIONS), 3))


@pytest.mark.parametrize("speed", [0.1, 0.3])
def test_a_steady_stream_bends_a_whisker_as_beam_theory_says(speed):
    load = 0.5 * 998 * speed**2 * 1.2 * 0.75e-3
    tip = whisker().advance(water([0, speed, 0], 200), 1 / RATE)[-1, 0]
    assert tip == pytest.approx([0, load * LENGTH**4 / (8 * EI), 0], rel=0.005)


def test_flow_along_a_whisker_does_not_bend_it():
    assert not whisker().advance(water([0.3, 0, 0], 20), 1 / RATE).any()


def test_a_plucked_whisker_rings_at_its_natural_frequency():
    plucked = whisker()
    plucked.advance(water([0, 0.01, 0], 200), 1 / RATE)
    ringing = plucked.advance(water([0, 0, 0.0], 200), 1 / RATE)[:, 0, 1]
    found = np.abs(np.fft.rfft(ringing, 100 * RATE)).argmax() / 100
    mass = (1190 + 998) * np.pi * 0.75e-3**2 / 4
    assert found == pytest.approx(3.516 / (2 * np.pi) * np.sqrt(EI / mass) / LENGTH**2, rel=0.01)


def test_the_stream_overdamps_a_whisker():
    tip = whisker().advance(water([0, 0.3, 0], 200), 1 / RATE)[:, 0, 1]
    assert tip.max() <= 1.001 * tip[-1]


def test_frames_do_not_depend_on_how_many_are_asked_for_at_once(tunnel):
    whole, pieces = (tunnel((0.05, 0.4), drift=0.02) for _ in range(2))
    joined = np.concatenate([pieces.deflections(count) for count in (20, 1, 79)])
    assert joined == pytest.approx(whole.deflections(100), abs=1e-12)


def test_a_wake_shakes_and_shelters_the_side_that_it_is_on(record):
    deflection = record((0.09, 0.3), 4, **QUIET).deflection
    assert deflection[:, :6].std(axis=0).min() > 5 * deflection[:, 6:].std(axis=0).max()
    assert (deflection[:, :6].mean(axis=0) < -1e-3).all()


def test_the_noise_overlaps_the_shedding_band_and_is_about_the_rest_position(training):
    free = training[-1].deflection
    frequency, power = welch(free, RATE, nperseg=4 * RATE, axis=0)
    assert power[(frequency >= 1) & (frequency <= 3)].sum() > 0.25 * power.sum()
    assert np.abs(free.mean(axis=0)).max() < 0.3 * free.std()


def test_news_of_a_moving_cylinder_arrives_with_the_stream():
    class Shear:
        def velocity(self, points, time):
            return np.stack([1 + 0.05 * points[..., 1], *np.zeros((2, *points.shape[:-1]))], -1)

    settings = PlantSettings(source=(0, 0.6), drift=0.03, reversal=1000, **QUIET)
    front = Tunnel(settings, Shear(), stream(0, "")).deflections(3 * RATE)[:, 0]
    arrival = np.argmax(np.abs(front - front[0]) > 5e-6) / RATE
    assert arrival == pytest.approx((0.6 - 0.03) / 0.3, abs=0.1)


def test_the_cylinder_keeps_its_speed_and_reverses_within_the_tunnel():
    cylinder = Cylinder(PlantSettings(drift=0.005), stream(0, ""))
    path = cylinder.across(np.arange(0, 2000, 0.1))
    assert np.median(np.abs(np.diff(path))) == pytest.approx(0.0005)
    assert np.abs(path).max() == pytest.approx(0.15, abs=5e-4)
    assert 100 < np.count_nonzero(np.diff(np.sign(np.diff(path)))) < 200


def test_a_mirrored_playback_is_the_mirror_image(street_file):
    field, points = StoredField(FieldFile(street_file)), np.array([[9.0, 1.3], [20.0, -30.0]])
    plain = wakes.Playback(field, 1.0, mirrored=False).velocity(points, 77.7)
    mirrored = wakes.Playback(field, 1.0, mirrored=True).velocity(points * [1, -1], 77.7)
    assert mirrored == pytest.approx(plain * [1, -1, 1], nan_ok=True)
    assert abs(plain[0, 1]) > 0.01


def test_a_loop_of_whole_cycles_keeps_the_shedding_in_phase(street_file):
    solved = SimpleNamespace(duration=150.0, attributes={"results": '{"strouhal": 0.25}'})
    assert wakes.whole_cycles(solved) == 104
    assert wakes.whole_cycles(FieldFile(street_file)) == 4
    looped = wakes.Playback(StoredField(FieldFile(street_file)), 0.0, mirrored=False, loop=3.0)
    place = np.array([[9.0, 0.3]])
    assert looped.velocity(place, 3.5)[:, :2] == pytest.approx(looped.velocity(place, 0.5)[:, :2])


def test_test_positions_are_new_and_the_papers_are_trained_on():
    named = [(-0.15, 0.75), (-0.05, 0.75), (0, 0.75), (0.05, 0.75), (0.05, 0.85), (0.05, 0.29)]
    assert set(named) < set(TRAINING_POSITIONS)
    assert len(set(TRAINING_POSITIONS)) == 32
    test, validation = (Campaign(None, part, 0).positions(200) for part in ("test", "validation"))
    assert len(test) == 200
    assert np.linalg.norm(np.array(test)[:, None] - TRAINING_POSITIONS, axis=-1).min() >= 0.01
    assert len(set(test) & set(validation)) < 3


def test_each_run_of_the_flow_has_inflow_of_its_own():
    runs = (wakes.TRAINING, wakes.VALIDATION, wakes.TEST, wakes.SCENARIO)
    inflows = [run.gusts().history(np.zeros((1, 2)), np.arange(3000.0))[:, 0, 1] for run in runs]
    assert np.abs(np.corrcoef(inflows) - np.eye(4)).max() < 0.15
