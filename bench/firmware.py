"""The firmware over modelled chips: the figures of docs/firmware.md, in about three minutes.

Its arguments are settings, such as plant.carried=false.
"""

import sys

import numpy as np

from carl_nav.sim.depth_keeping import depth_keeping
from carl_nav.sim.evaluation import evaluate
from tank_trials.graph.loading import read_scenario
from tank_trials.graph.overrides import Overrides
from tank_trials.graph.scenario import Scenario

SEED = 1  # nothing was tuned on it
TRIALS, DURATION = 100, 600


def scenario(policy: str, onboard: bool, duration: float = DURATION) -> Scenario:
    settings = [f"navigator.onboard={onboard}", *sys.argv[1:]]
    return read_scenario("plume", Overrides("sil", policy, None, SEED, duration, settings))


def main() -> None:
    for onboard, policies in (
        (False, ("random", "gradient")),
        (True, ("random", "gradient", "ddqn")),
    ):
        rates = {}
        for policy in policies:
            result = evaluate(scenario(policy, onboard), TRIALS)
            rates[policy] = np.array([result.success.rate, result.metrics["finds_per_hour"]])
            print(
                f"{'on board' if onboard else 'tethered'} {policy}: success {result.success}, "
                f"{rates[policy][1]:.0f} finds an hour; "
                "{:.2f} and {:.2f} times random's".format(*rates[policy] / rates["random"]),
                flush=True,
            )

    for policy in ("gradient", "survey"):
        metrics = evaluate(scenario(policy, True), TRIALS // 2, layout="random").metrics
        print(
            f"on board {policy}, random jets: all entered in {metrics['time_to_all_s']:.0f} ± "
            f"{metrics['time_to_all_error_s']:.0f} s; {metrics['sources_per_trial']:.1f} sources, "
            f"{metrics['source_error_m']:.2f} m off in the median",
            flush=True,
        )

    kept = depth_keeping(scenario("gradient", True, 300), "carl1", 40)
    print(
        f"depth outside the cores: {100 * np.sqrt(np.mean(kept.errors**2)):.1f} cm RMS, "
        f"{100 * kept.errors.max():.1f} cm at worst; lift in {len(kept.lifts)} cores: quartiles "
        f"{(100 * np.quantile(kept.lifts, [0.25, 0.5, 0.75])).round(1).tolist()} cm, "
        f"{np.mean(kept.lifts > 0.02):.0%} over 2 cm"
    )


if __name__ == "__main__":
    main()
