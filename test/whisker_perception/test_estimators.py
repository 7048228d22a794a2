from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import multivariate_normal

from neuromast_core.errors import InputError
from neuromast_core.networks import activations
from neuromast_core.seeds import stream
from whisker_perception.learn import best_training, marquardt
from whisker_perception.learn.networks import random_layers
from whisker_perception.learn.paper_training import cross_validate, samples_of
from whisker_perception.learn.training import train
from whisker_perception.method import matrices, paper, spectra
from whisker_perception.method.estimates import Doubt, Estimate
from whisker_perception.method.follower import follow
from whisker_perception.method.layout import RATE
from whisker_perception.method.likelihood import SpectralLikelihood, Spread
from whisker_perception.method.models import FORMAT, WhiskerCard, load_model, save_model
from whisker_perception.method.recording import Recording
from whisker_perception.method.scores import score
from whisker_perception.method.shedding import Shedding, peak_frequency
from whisker_perception.method.surfaces import Smoother
from whisker_perception.settings import EstimatorSettings


@pytest.fixture(scope="module")
def published(training):
    return train("paper", training, 0, "recording")


def test_the_papers_features_are_each_periods_mean_and_rms():
    time = np.arange(25 * RATE) / RATE
    wave = (time // 5 + 2 * np.sin(2 * np.pi * 2 * time))[None, :, None]
    found = paper.features(wave, paper.DESIGNS[1])[0, :, :, 0]
    assert found == pytest.approx(np.column_stack([np.arange(5), [np.sqrt(2)] * 5]))


def test_the_papers_networks_have_its_sizes(published):
    sizes = [[weight.shape[1] for weight, _ in net.layers] for net in published.networks]
    assert sizes == [[24, 15, 16], [120, 29, 13, 18]]


def test_a_marquardt_step_is_the_textbooks():
    rng = stream(0, "step")
    layers, inputs, targets = (
        random_layers((3, 4, 2, 1), rng),
        rng.normal(size=(9, 3)),
        rng.random(9),
    )
    flat = np.concatenate([part.ravel() for layer in layers for part in layer])

    def outputs(weights):
        parts = iter(np.split(weights, np.cumsum([p.size for layer in layers for p in layer])))
        rebuilt = [(next(parts).reshape(w.shape), next(parts)) for w, _ in layers]
        return activations(rebuilt, inputs)[-1][:, 0]

    nudges = 1e-6 * np.eye(len(flat))
    jacobian = np.array([outputs(flat + h) - outputs(flat - h) for h in nudges]).T / 2e-6
    normal = jacobian.T @ jacobian + 0.1 * np.eye(len(flat))
    expected = flat + np.linalg.solve(normal, jacobian.T @ (targets - outputs(flat)))
    moved = marquardt.Linearised(layers, (inputs, targets)).taken(0.1)
    assert np.concatenate([p.ravel() for layer in moved for p in layer]) == pytest.approx(expected)


@pytest.mark.parametrize(("split", "leaks"), [("recording", False), ("shuffled", True)])
def test_only_the_shuffled_split_puts_a_recording_on_both_sides(training, split, leaks):
    samples = samples_of(training, 0)
    folds = [held for _, held in cross_validate(samples, split, stream(0, ""))]
    assert len(folds) == 10
    assert sorted(np.concatenate(folds)) == list(range(len(samples.targets)))
    shared = [set(samples.origins[held]) & set(np.delete(samples.origins, held)) for held in folds]
    assert any(shared) == leaks


def test_a_surface_interpolates_what_is_smooth_and_averages_what_is_noise():
    rng = stream(0, "surface")
    sites = rng.uniform([-0.15, 0.3], [0.15, 0.8], (60, 2))
    columns, rows = np.linspace(-0.12, 0.12, 6), np.linspace(0.35, 0.75, 5)
    places = np.array([(x, y) for x in columns for y in rows])
    truth = lambda p: np.sin(15 * p[:, 0]) / p[:, 1]  # noqa: E731
    surface, _ = Smoother(sites).fit(np.column_stack([truth(sites), rng.normal(0, 0.1, 60)]))
    found = surface.on_grid(columns, rows, sites)
    assert np.abs(found[:, 0] - truth(places)).mean() < 0.02
    assert found[:, 1].std() < 0.04


def test_whittles_likelihood_is_the_gaussian_density_of_the_whiskers_that_are_seen():
    rng = stream(0, "density")
    roots = rng.normal(size=(2, 2, 12, 30)) + 1j * rng.normal(size=(2, 2, 12, 30)) * [[[0]], [[1]]]
    covariances, means = roots @ roots.conj().swapaxes(-1, -2) / 30, rng.normal(size=(2, 12))
    flat = matrices.logarithm(*covariances)
    assert matrices.exponential(flat, covariances[1]) == pytest.approx(covariances[0], abs=1e-5)
    volumes = np.linalg.slogdet(covariances[0])[1]
    assert matrices.log_determinant(flat, covariances[1]) == pytest.approx(volumes)
    seen, mean, bins = (
        np.arange(12) != 4,
        rng.normal(size=12),
        rng.normal(size=(12, 6)).view(complex),
    )

    def density(mu, covariance):
        level, band = covariance[:, seen][:, :, seen]
        real = np.block([[band.real, -band.imag], [band.imag, band.real]]) / 2
        waves = np.vstack([bins[seen, 1:].real, bins[seen, 1:].imag]).T
        return multivariate_normal.logpdf(mean[seen], mu[seen], level.real) + sum(
            multivariate_normal.logpdf(waves, cov=real)
        )

    blocks = spectra.Blocks(mean[None], bins[None], seen[None])
    spreads = list(map(Spread.of, covariances.swapaxes(0, 1)))
    found = SpectralLikelihood(means, spreads, np.array([1, 3])).of(blocks)[0]
    expected = list(map(density, means, covariances))
    assert np.diff(found) == pytest.approx(np.diff(expected), abs=1e-3)


def test_best_halves_the_papers_error_at_new_positions(best, published, unseen):
    ours, theirs = score(best, unseen), score(published, unseen)
    assert theirs["mae_x_m"] < 0.03
    assert ours["mae_x_m"] < theirs["mae_x_m"] / 2
    assert ours["mae_y_m"] < theirs["mae_y_m"] / 2
    assert ours["coverage90"] > 0.6
    assert (ours["detected"], ours["false_alarms"]) == (1, 0)


def test_neither_model_looks_back_more_than_three_seconds_for_x(best, published, unseen):
    window = unseen[1].windows(25, 3)[:1]
    changed = np.concatenate([unseen[0].windows(22, 3)[:1], window[:, -3 * RATE :]], axis=1)
    for model in (best, published):
        same, other = (model.estimate(each).position[0] for each in (window, changed))
        assert other[0] == pytest.approx(same[0], abs=1e-7)
        assert abs(other[1] - same[1]) > 1e-3


def test_best_bears_a_lost_whisker_and_short_gaps(best, unseen):
    damaged = [each.without(2) for each in unseen]
    for each in damaged:
        each.deflection[np.arange(len(each.deflection)) % 500 < 20] = np.nan
    scores = score(best, damaged)
    assert scores["mae_x_m"] < 0.007
    assert scores["mae_y_m"] < 0.05
    assert (scores["unanswered"], scores["false_alarms"]) == (0, 0)


def tone(frequency, seconds=25):
    time = np.arange(seconds * RATE)[:, None] / RATE
    return np.sin(2 * np.pi * frequency * time + np.arange(12)) / 1000


def test_the_shedding_frequency_is_found_between_bins_and_across_gaps_but_not_in_noise():
    noise = stream(0, "tone").normal(0, 1e-3, (25 * RATE, 12))
    shaken = tone(2.345) + noise
    shaken[1000:1400], shaken[:, 5] = np.nan, np.nan
    assert peak_frequency(shaken, near=2) == pytest.approx(2.345, abs=0.003)
    assert np.isnan(peak_frequency(noise, near=2))


def test_a_change_of_speed_is_believed_only_beyond_the_scatter_of_training():
    shedding = Shedding.of([tone(2 * share) for share in (0.98, 0.99, 1, 1.01, 1.02)], near=2)
    assert shedding.speed(tone(2.04)) == 1
    assert shedding.speed(tone(2.2)) == pytest.approx(1.1, abs=0.002)
    assert shedding.speed(tone(2.2, seconds=5)) == 1
    assert Shedding.of([0 * tone(2)], near=2).speed(tone(3)) == 1


@pytest.mark.parametrize(("speed", "rest_speed"), [(0.33, 0.3), (0.27, 0.27)])
def test_best_corrects_for_a_stream_of_another_speed(best, record, speed, rest_speed):
    places = [(0.035, 0.5), (-0.025, 0.62)]
    scores = score(best, [record(each, speed=speed, rest_speed=rest_speed) for each in places])
    assert scores["mae_y_m"] < 0.03
    assert (scores["coverage90"], scores["detected"]) == (1, 1)


def test_the_eddies_of_a_much_faster_stream_are_not_taken_for_a_wake(record):
    shipped, free = load_model("best"), record(None, speed=0.42)
    assert (shipped.evidence(spectra.blocks_of(free.deflection)) > shipped.map.threshold).all()
    assert score(shipped, [free]) == {"false_alarms": 0}


def test_best_turns_down_no_wake_like_those_that_it_learnt(best, unseen):
    scores = score(best, unseen)
    assert (scores["detected"], scores["turned_down"]) == (1, 0)


@pytest.mark.parametrize(
    "spoil",
    [
        pytest.param(lambda one, _: one[..., ::-1], id="numbered backwards"),
        pytest.param(lambda one, _: 1000 * one, id="in mm"),
        pytest.param(lambda one, _: 2 * one, id="at another scale"),
        pytest.param(lambda one, other: one + other, id="two sources"),
    ],
)
def test_best_places_nothing_that_is_unlike_what_it_learnt(best, unseen, spoil):
    found = best.estimate(spoil(*(each.windows(25, 3) for each in unseen[:2])))
    assert (found.wake.tolist(), found.doubt.tolist()) == ([False], [Doubt.UNFAMILIAR])


@pytest.mark.parametrize("place", [(0.01, 0.88), (0.15, 0.6)])
def test_best_does_not_place_a_source_beyond_its_training_positions(best, record, place):
    found = best.estimate(record(place).windows(25, 3))
    assert found.doubt.all()
    assert not found.wake.any()


@pytest.mark.parametrize("water", [{"speed": 0.375}, {"vibration": 0.05}])
def test_a_livelier_free_stream_is_at_no_time_a_wake(record, water):
    free = record(None, 40, **water).deflection[None]
    assert not follow(load_model("best"), EstimatorSettings(), free).wake.any()


def test_no_model_answers_with_most_whiskers_lost(best, published, unseen):
    window = unseen[0].windows(25, 3)[:1].copy()
    window[:, -600:, :7] = np.nan
    for model in (best, published):
        estimate = model.estimate(window)
        assert not estimate.known[0]
        assert not estimate.wake[0]


def test_the_ninety_percent_region_holds_ninety_percent_of_a_gaussian():
    covariance = np.array([[1.0, 1.5], [1.5, 4.0]])
    truth = stream(0, "").multivariate_normal([0, 0], covariance, 20_000)
    held = Estimate.without_doubt(0 * truth, np.tile(covariance, (len(truth), 1, 1))).holds(truth)
    assert held.mean() == pytest.approx(0.9, abs=0.01)


def test_the_filter_follows_a_moving_source_more_closely_than_the_estimates_do(best, tunnel):
    moving = tunnel((0.0, 0.5), drift=0.005)
    recording = Recording("", None, moving.deflections(36 * RATE))
    truth = moving.cylinder.across(np.arange(25.0, 37))
    followed = follow(best, EstimatorSettings(), recording.deflection[None])
    assert followed.wake[:, 0].tolist() == [False] * 2 + [True] * 34
    error = np.abs(followed.position[24:, 0, 0] - truth)
    unfiltered = best.estimate(recording.windows(25, 1)).position[:, 0]
    assert error.max() < 0.035
    assert error.mean() < np.abs(unfiltered - truth).mean()


def test_mirror_images_are_used_only_for_a_head_that_is_symmetric(best, training):
    assert len(best.map.sites) == 32
    lopsided = [replace(r, deflection=r.deflection * np.repeat([1, 3], 6)) for r in training[:-1]]
    views = [
        [best_training._summary(v, 6) for v in (r, best_training._mirrored(r))] for r in lopsided
    ]
    assert not best_training._is_symmetric(views)


def test_a_saved_model_gives_the_same_answers(published, unseen, tmp_path):
    card = WhiskerCard(command="test", seed=0, method="paper", recordings=17)
    save_model(tmp_path / "paper.safetensors", published, card)
    loaded = load_model(str(tmp_path / "paper.safetensors"))
    assert score(loaded, unseen) == pytest.approx(score(published, unseen), rel=1e-4)


@pytest.mark.parametrize(("damage", "message"), [(None, "is missing"), (np.ones(5), "do not fit")])
def test_a_damaged_model_is_named(model_file, tmp_path, damage, message):
    card, tensors = FORMAT.load(model_file)
    tensors = {
        name: part for name, part in (tensors | {"sites": damage}).items() if part is not None
    }
    FORMAT.save(tmp_path / "damaged", card, tensors)
    with pytest.raises(InputError, match=message):
        load_model(str(tmp_path / "damaged"))


def test_the_shipped_best_finds_no_source_in_the_simulated_free_stream(unseen):
    assert score(load_model("best"), unseen[-1:]) == {"false_alarms": 0}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda all_: all_[:-1], "needs a recording of the free stream"),
        (lambda all_: all_[10:], "needs 10 to 200 recordings with a source, and there are 6"),
        (lambda all_: [all_[0].without(3), *all_[1:]], "tip 4 is missing too often"),
        (lambda all_: [replace(all_[0], position=(0.3, -0.1)), *all_], "how far upstream"),
    ],
)
def test_recordings_that_cannot_be_trained_on_are_named(training, change, message):
    with pytest.raises(InputError, match=message):
        train("best", change(training), 0, "recording")
