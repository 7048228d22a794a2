"""How often `compare`'s 95% intervals hold the truth, when runs really differ from each other.

Prints the table of docs/sweeps.md.
"""

import argparse
from functools import partial

import numpy as np
from numpy.random import Generator
from scipy import stats

from neuromast_core.arrays import Floats
from tank_trials.analysis.estimates import Sample, difference

RUNS = (3, 5, 10, 30, 100)
SHARED = 0.6  # the correlation of a pair's luck

Drawn = tuple[Floats, Floats, float]
"""Totals and weights, [studies, runs], and the true mean. Luck is standard normal."""


def successes(rate: float, episodes: int, luck: Floats, rng: Generator) -> Drawn:
    """Runs' own rates are beta-distributed, so that two episodes of a run correlate by 0.1."""
    own = stats.beta.ppf(stats.norm.cdf(luck), 9 * rate, 9 * (1 - rate))
    tries = 1 + rng.poisson(episodes - 1, luck.shape)
    return rng.binomial(tries, own), tries, rate


def finds(rate: float, luck: Floats, rng: Generator) -> Drawn:
    hours = rng.uniform(0.05, 0.15, luck.shape)
    own = stats.gamma.ppf(stats.norm.cdf(luck), 10, scale=rate / 10)
    return rng.poisson(own * hours), hours, rate


def normal(mean: float, spread: float, luck: Floats, rng: Generator) -> Drawn:
    return mean + spread * luck, np.ones(luck.shape), mean


def lognormal(median: float, spread: float, luck: Floats, rng: Generator) -> Drawn:
    return median * np.exp(spread * luck), np.ones(luck.shape), median * np.exp(spread**2 / 2)


KINDS = {successes: "successes", finds: "events"}
CASES = {
    "Success of 50% and 70%, 20 episodes a run": [partial(successes, p, 20) for p in (0.5, 0.7)],
    "Success of 30% and 50%, 6 episodes a run": [partial(successes, p, 6) for p in (0.3, 0.5)],
    "Success of 90% and 80%, 20 episodes a run": [partial(successes, p, 20) for p in (0.9, 0.8)],
    "Finds an hour, 100 and 150": [partial(finds, rate) for rate in (100, 150)],
    "Normal, one spread twice the other": [partial(normal, 0, 1), partial(normal, 1, 2)],
    "Log-normal, σ = 0.3": [partial(lognormal, median, 0.3) for median in (1, 1.3)],
    "Log-normal, σ = 1": [partial(lognormal, median, 1) for median in (1, 1.3)],
}


def coverage(case: str, runs: int, studies: int, rng: Generator) -> Floats:
    """The shares held: of the first group's mean, and of the unpaired and paired differences."""
    first, second = CASES[case]
    luck, other = rng.standard_normal((2, studies, runs))
    related = SHARED * luck + np.sqrt(1 - SHARED**2) * other
    drawn = first(luck, rng), second(other, rng), second(related, rng)
    mean, gap = drawn[0][2], drawn[1][2] - drawn[0][2]
    held = np.zeros(3)
    for study in range(studies):
        a, b, c = (Sample(y[study], n[study], KINDS.get(first.func, "value")) for y, n, _ in drawn)
        found = a, difference(a, b, paired=False), difference(a, c, paired=True)
        bounds = np.array([each.interval for each in found])
        held += (bounds[:, 0] <= [mean, gap, gap]) & (bounds[:, 1] >= [mean, gap, gap])
    return held / studies


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=4177)
    options = parser.parse_args()
    rng = np.random.default_rng(options.seed)
    print(f"| Metric | {' | '.join(f'{n} runs' for n in RUNS)} |")
    print("|---" * (1 + len(RUNS)) + "|")
    for case in CASES:
        shares = np.array([coverage(case, runs, options.studies, rng) for runs in RUNS])
        cells = (" / ".join(f"{100 * share:.1f}" for share in column) for column in shares)
        print(f"| {case} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
