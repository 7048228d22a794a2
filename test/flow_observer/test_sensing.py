from itertools import islice

import numpy as np
import pytest

from flow_observer.method.controller import Controller
from flow_observer.method.features import MATCHED
from flow_observer.method.history import WINDOW, History, Status
from flow_observer.method.interfaces import INTERFACES
from flow_observer.method.ridge import Ridge
from flow_observer.method.sensing import FEATURES, Observer, load_sensing
from flow_observer.method.swimmer import STEP, Observation, mean_and_difference
from flow_observer.sim.evaluation import looking_on, swim
from flow_observer.sim.missions import draw_missions
from flow_observer.sim.plant import Plant, white_noise
from neuromast.msg import LateralFlow

VIRTUAL = [name for name in INTERFACES if name != "direct"]
WITH_HISTORY = [name for name in VIRTUAL if name not in ("centre", "pursuit")]


def samples(seed, count=90, batch=3):
    rng = np.random.default_rng(seed)
    return [
        (
            step * STEP,
            Observation(*white_noise(rng, 2, batch), *rng.uniform(0, 4, (2, batch))),
            white_noise(rng, batch, 2),
        )
        for step in range(count)
    ]


def estimates(name, inputs):
    sensing = load_sensing(name)
    sensing.start(len(inputs[0][2]))
    lateral, status = zip(*(sensing.estimate(*sample) for sample in inputs), strict=True)
    return np.array(lateral), np.array(status)


@pytest.mark.parametrize("name", INTERFACES)
def test_changing_the_future_changes_no_estimate(name):
    one, other = (
        estimates(name, samples(0))[0],
        estimates(name, samples(0)[:50] + samples(1)[50:])[0],
    )
    np.testing.assert_array_equal(one[:50], other[:50])
    assert (one[50:] != other[50:]).all()


@pytest.mark.parametrize("name", INTERFACES)
def test_changing_the_lateral_probes_changes_only_direct_sensing(name):
    blind = [(time, seen, np.full_like(measured, np.nan)) for time, seen, measured in samples(0)]
    same = np.array_equal(estimates(name, samples(0))[0], estimates(name, blind)[0])
    assert same == (name in VIRTUAL)


def faulty(inputs, fault):
    """With the fault at sample 40."""
    before, (time, seen, measured), after = inputs[:40], inputs[40], inputs[41:]
    if fault == Status.NOT_FINITE:
        return [*before, (time, seen._replace(flow=seen.flow * np.nan), measured), *after]
    shift = {Status.GAP: STEP, Status.JUMP_BACK: -1.0}[fault]
    return before + [(time + shift, *rest) for time, *rest in inputs[40:]]


@pytest.mark.parametrize("fault", [Status.GAP, Status.JUMP_BACK, Status.NOT_FINITE])
@pytest.mark.parametrize("name", WITH_HISTORY)
def test_after_a_fault_the_estimate_says_so_and_uses_no_older_sample(name, fault):
    lateral, status = estimates(name, faulty(samples(0), fault))
    with_another_past, _ = estimates(name, faulty(samples(1)[:40] + samples(0)[40:], fault))
    np.testing.assert_allclose(lateral[40:], with_another_past[40:], atol=1e-5)
    assert np.isfinite(lateral[41:]).all()
    refill = WINDOW - (fault != Status.NOT_FINITE)
    expected = [Status.STARTING] * (WINDOW - 1) + [Status.READY] * 9 + [fault] * refill
    assert status[:, 0].tolist() == expected + [Status.READY] * (90 - len(expected))


@pytest.mark.parametrize("rate", [0.5, 0.85, 1.2, 2])
def test_history_is_never_available_at_another_sample_rate(rate):
    _, status = estimates("best", [(time / rate, *rest) for time, *rest in samples(0)])
    assert (status[2:] == Status.WRONG_RATE).all()


def test_a_little_jitter_is_no_fault():
    jitter = np.random.default_rng(0).uniform(-0.04, 0.04, 90) * STEP
    inputs = [(t + late, *rest) for late, (t, *rest) in zip(jitter, samples(0), strict=True)]
    assert (estimates("best", inputs)[1][WINDOW:] == Status.READY).all()


def test_one_swimmers_fault_leaves_the_others_history():
    inputs = samples(0)
    inputs[60][1].yaw_rate[1] = np.inf
    assert estimates("best", inputs)[1][70].tolist() == [0, Status.NOT_FINITE, 0]


def test_the_message_names_every_status():
    assert {s: getattr(LateralFlow, s.name) for s in Status} == {s: s.value for s in Status}


@pytest.mark.parametrize("name", MATCHED)
@pytest.mark.parametrize("channel", ["flow", "goal", "yaw_rate"])
def test_a_matched_readout_sees_the_past_of_its_own_channels_alone(name, channel):
    features = []
    for factor in (1, 2):
        history = History(3)
        for step, (time, seen, _) in enumerate(samples(0, 40)):
            changed = {channel: getattr(seen, channel) * (factor if step == 30 else 1)}
            history.push(time, seen._replace(**changed))
        features.append(FEATURES[name](history))
    assert features[0].shape == (3, 416)
    seeing = ("history", "full") if channel == "flow" else ("goal_yaw", "full")
    assert (np.abs(features[0] - features[1]).max() > 1e-5) == (name in seeing)


@pytest.mark.parametrize(("with_time", "unsteadiness"), [(False, 0), (True, 0.2 - 0.1j)])
def test_ridge_recovers_a_linear_flow_from_a_curved_path(water_of, with_time, unsteadiness):
    water = water_of(lambda z, t: 0.05 * (1 + 2j) * z.conj() + 0.1j * z + unsteadiness * t)
    missions = draw_missions(5, 30, np.random.default_rng(0))
    plant, observer = Plant(water, missions), Observer(Ridge(with_time, penalty=1e-9))
    observer.start(5)
    for step in range(50):
        plant.advance(np.full(5, 2.0))
        estimate = observer.estimate(step * STEP, *plant.observe(np.zeros((5, 3))))
    np.testing.assert_allclose(estimate.lateral, plant.flow[:, 1:], atol=1e-5)


def vortex_street(points, time):
    """Von Kármán's two rows of vortices, with Lamb–Oseen cores."""
    order = np.arange(-4, 5)
    carried = points - (0.85 * time + 2.5) % 5 - 2.5
    offset = carried[..., None] - (2.5 * order + 0.5j * (-1.0) ** order)
    swirl = 1j * -np.expm1(-(np.abs(offset) ** 2) / 0.6) / offset.conj()
    return 1 - 0.4 * swirl @ (-1.0) ** order


def test_shipped_observers_beat_the_repeated_centre_in_a_street_of_vortices(water_of):
    rng = np.random.default_rng(0)
    pilot = load_sensing("direct"), Controller.load()
    moments = list(
        islice(swim(water_of(vortex_street), draw_missions(32, 60, rng), *pilot, rng), 150)
    )

    def error(name):
        looks = looking_on(load_sensing(name), moments)
        sides = np.concatenate([lateral - moment.truth for moment, lateral in looks])
        return np.mean(np.abs(mean_and_difference(sides)[1]) ** 2)

    assert max(error("history"), error("best")) < error("centre")
