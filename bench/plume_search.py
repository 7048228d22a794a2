"""Time to enter three jets at random places: `survey` against `gradient` at its best threshold."""

import argparse

from carl_nav.sim.evaluation import Evaluation, evaluate
from tank_trials.graph.loading import read_scenario
from tank_trials.graph.overrides import Overrides

THRESHOLDS = (1.5, 2, 3)  # times the swimming noise
GYRO = "plant.gyro_scale=1.03"
CASES = {
    "default": ("sim", GYRO),
    "eddies2": ("sim", GYRO, "water.eddies.speed=0.02"),
    "eddies5": ("sim", GYRO, "water.eddies.speed=0.05"),
    "sil": ("sil", GYRO),
    "round": ("sim", GYRO, "water.tank=[3, 3]", "water.shape=round"),
    "block": ("sim", GYRO, "water.obstacles=[{centre: [1.7, 0.9], size: [0.5, 0.5]}]"),
    "camera": ("sim", GYRO, "water.eddies.speed=0.05", "locator.simulated=true"),
    "paper": ("sim", "plant.carried=false"),
}
SOURCES = (
    "{sources_per_trial:.2f} sources, {source_error_m:.2f} m off, {source_coverage95:.0%} within "
    "{source_radius95_m:.2f} m; withheld in {sources_withheld:.0%}"
)


def timing(result: Evaluation) -> str:
    text = "{time_to_all_s:.1f} ± {time_to_all_error_s:.1f} s ({cut_short:.0%} cut short)"
    return text.format_map(result.metrics)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="+", choices=CASES)
    parser.add_argument("--policy", default="survey", choices=("survey", "gradient"))
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--layouts", type=int, default=100)
    parser.add_argument("--robots", type=int, default=1)
    parser.add_argument("--duration", type=float, default=600)
    parser.add_argument("--set", action="append", default=[], help="such as water.file=jet.nc")
    options = parser.parse_args()

    def search(backend: str, *settings: str) -> Evaluation:
        chosen = options.policy, options.robots, options.seed, options.duration
        scenario = read_scenario("plume", Overrides(backend, *chosen, (*settings, *options.set)))
        return evaluate(scenario, options.layouts, layout="random")

    for case in options.cases:
        if options.policy == "survey":
            result = search(*CASES[case])
            print(f"{case}: {timing(result)}; {SOURCES.format_map(result.metrics)}", flush=True)
            continue
        for threshold in THRESHOLDS:
            result = search(*CASES[case], f"navigator.signal_to_noise={threshold}")
            print(f"{case}, at {threshold} σ: {timing(result)}", flush=True)


if __name__ == "__main__":
    main()
