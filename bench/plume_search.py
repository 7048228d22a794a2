"""Time to enter three jets at random places: `survey` against `gradient` at its best threshold."""

import argparse

from carl_nav.sim.evaluation import Evaluation, evaluate
from tank_trials.graph.loading import read_scenario
from tank_trials.graph.overrides import Overrides

TUNING_SEED = 1
THRESHOLDS = (1, 1.5, 2, 3, 4)  # times the swimming noise
LAYOUTS = 500
TOUCHING = 0.12  # m between two robots' centres
FLEETS = {
    "3 tethered": (3, ()),
    "3 tethered, the middle one lost at 3 s": (3, ("carl2.plant.fails_at=3",)),
    "3 surfacing": (3, ("navigator.survey.link=surface",)),
}


def search(
    policy: str, seed: int, *settings: str, robots: int = 1, duration: float = 1200
) -> Evaluation:
    overrides = Overrides(None, policy, robots, seed, duration, settings)
    return evaluate(read_scenario("plume", overrides), LAYOUTS, layout="random")


def timing(result: Evaluation) -> str:
    return "{time_to_all_s:.1f} ± {time_to_all_error_s:.1f} s".format_map(result.metrics)


def alone(case: str, seed: int, *settings: str) -> None:
    def gradient(threshold: float, seed: int) -> Evaluation:
        return search("gradient", seed, f"navigator.signal_to_noise={threshold}", *settings)

    best = min(THRESHOLDS, key=lambda t: gradient(t, TUNING_SEED).times_to_all.mean())
    baseline, ours = gradient(best, seed), search("survey", seed, *settings)
    early = search("survey", seed, *settings, duration=100).metrics
    print(
        f"{case}: gradient {timing(baseline)} at {best} σ; survey {timing(ours)}; ratio "
        f"{ours.times_to_all.mean() / baseline.times_to_all.mean():.2f}; sources "
        f"{early['source_error_m']:.3f} m off at 100 s ({early['sources_per_trial']:.2f} a trial, "
        f"{early['source_coverage95']:.1%} within their 95% region) and "
        f"{ours.metrics['source_error_m']:.3f} m at the end "
        f"({ours.metrics['sources_per_trial']:.2f} a trial)",
        flush=True,
    )


def together(case: str, seed: int, carried: str) -> None:
    robots, settings = FLEETS[case][0], (carried, *FLEETS[case][1])
    result = search("survey", seed, *settings, robots=robots, duration=150)
    touched = (result.closest < TOUCHING).mean()
    if result.cut_short.any():
        result = search("survey", seed, *settings, robots=robots)
    print(f"{case}: {timing(result)}; two touch within 150 s in {touched:.1%}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--jet", help="only the case of this file from `neuromast flow jet`")
    parser.add_argument("--paper", action="store_true", help="with robots that are not carried")
    options = parser.parse_args()
    carried = f"plant.carried={not options.paper}"
    if options.jet:
        alone("LES jet", options.seed, carried, f"water.file={options.jet}")
        return
    alone("synthetic jets", options.seed, carried)
    alone("noise doubled", options.seed, carried, "plant.noise=30", "navigator.swimming_noise=30")
    for case in FLEETS:
        together(case, options.seed, carried)


if __name__ == "__main__":
    main()
