import json

import numpy as np
import pytest
from scipy.stats import norm

from flow_observer.learn import experiments
from flow_observer.learn.bootstrap import simultaneous_intervals
from flow_observer.learn.experiments import Experiments
from flow_observer.learn.interventions import ERROR, Perturbed, Replaced
from flow_observer.method.sensing import load_sensing
from flow_observer.method.swimmer import mean_and_difference
from flow_observer.sim.conditions import SOURCE
from flow_observer.sim.evaluation import looking_on
from trials import in_process


@pytest.mark.parametrize(("distinct", "copies"), [(1, 1), (1, 8), (8, 1)])
def test_intervals_widen_as_sidak_says_for_independent_contrasts_only(distinct, copies):
    rng = np.random.default_rng(0)
    contrasts = np.tile(rng.normal(size=(distinct, 400)), (copies, 1))
    mean, _, high = simultaneous_intervals(contrasts, rng).T
    critical = norm.isf((1 - 0.95 ** (1 / distinct)) / 2)
    np.testing.assert_allclose(high - mean, critical * contrasts.std(axis=1) / 20, rtol=0.06)


@pytest.mark.parametrize(("component", "index"), [("mean", 0), ("difference", 1)])
def test_replacement_takes_one_component_from_the_probes(moments, component, index):
    moment, lateral = next(looking_on(Replaced(load_sensing("centre"), component), moments))
    parts, own = mean_and_difference(lateral), (moment.observation.flow, 0)
    np.testing.assert_allclose(parts[index], mean_and_difference(moment.measured)[index])
    np.testing.assert_allclose(parts[1 - index], own[1 - index], atol=1e-12)


@pytest.mark.parametrize("differential", [False, True])
@pytest.mark.parametrize("persistent", [False, True])
def test_added_errors_have_one_size_and_the_pattern_asked_for(moments, differential, persistent):
    sensing = Perturbed(np.random.default_rng(0), differential=differential, persistent=persistent)
    looks = list(looking_on(sensing, moments))
    longest = moments[-1].rows[0]
    left, right = np.concatenate([(each - m.measured)[m.rows == longest] for m, each in looks]).T
    np.testing.assert_allclose(np.abs(left), ERROR)
    np.testing.assert_allclose(right, -left if differential else left)
    assert np.allclose(left, left[0]) == persistent


def test_each_experiment_runs_and_the_error_splits_as_the_paper_says(street, monkeypatch):
    monkeypatch.setattr(experiments, "wake_of", lambda _: street)
    monkeypatch.setattr(experiments, "RECONSTRUCTED", ("centre", "best"))
    jobs = Experiments(missions=2, seed=0, models=None, coarse=False)
    swims = [
        jobs.plain(SOURCE, "direct"),
        jobs.odometry(SOURCE, "best"),
        jobs.replaced(SOURCE, "history", "difference"),
        jobs.perturbed(SOURCE, "common", "resampled"),
    ]
    assert json.dumps(swims) == json.dumps([[True, True]] * 4)
    for errors in jobs.reconstruction(SOURCE).values():
        assert errors["side"] == pytest.approx(errors["mean"] + errors["difference"] / 4)


def test_a_study_makes_its_numbers_of_the_right_jobs(tmp_path, monkeypatch):
    def arriving(count):
        return [True] * count + [False] * (20 - count)

    counts = {"direct": 20, "current": 8, "goal_yaw": 12, "history": 16, "full": 17, "best": 19}
    jobs = {
        "plain": lambda _, wake, name: arriving(counts.get(name, 0)),
        "odometry": lambda _, wake, name: arriving(counts[name] - 2),
        "replaced": lambda _, wake, name, part: arriving(len(part)),
        "perturbed": lambda _, wake, pattern, timing: arriving(20 - len(pattern)),
        "reconstruction": lambda _, wake: {"best": {"mean": 0.001, "difference": 0.002}},
    }
    for name, job in jobs.items():
        monkeypatch.setattr(Experiments, name, job)
    monkeypatch.setattr("flow_observer.learn.bootstrap.RESAMPLES", 100)
    numbers = in_process("wake", "study", "--out", tmp_path / "study", "--workers", 1)

    contrasts = {name: value[0] for name, value in numbers["contrasts"]["circle 240"].items()}
    assert contrasts == pytest.approx(
        {"FM − M": 0.25, "FM − F": 0.05, "FM − C": 0.45, "interaction": -0.15}
    )
    assert numbers["loss_to_direct"]["history"][0] == pytest.approx(0.2)
    assert numbers["loss_to_odometry"]["best"][0] == pytest.approx(0.1)
    assert numbers["perturbation"]["circle 175"]["persistent"][0] == pytest.approx(0.3)
    assert "| circle 205 | 100.0 (91.8) |" in (tmp_path / "study" / "study.md").read_text()
    assert (tmp_path / "study" / "study.png").stat().st_size > 10_000
