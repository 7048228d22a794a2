"""Speed of the plume trial through the node graph and as a batch. Run it on a quiet machine."""

import argparse
import tempfile
import time
from pathlib import Path

from carl_nav.sim.evaluation import evaluate
from tank_trials.bags.decoding import decoder
from tank_trials.bags.reader import Bag
from tank_trials.graph.loading import load_scenario
from tank_trials.graph.overrides import Overrides
from tank_trials.graph.plan import DIAGNOSTICS
from tank_trials.trial import Mode, begin, perform, run_trial


def graph_speed(robots: int, duration: float, seed: int) -> float:
    """Times real time, from before the nodes are made until the bag is closed."""
    scenario = load_scenario("plume", Overrides(robots=robots, duration=duration, seed=seed))
    with tempfile.TemporaryDirectory() as folder:
        run = begin(scenario, Path(folder) / "run", "lock-step")
        start = time.perf_counter()
        if failure := perform(run, "lock-step"):
            raise SystemExit(failure)
        return duration / (time.perf_counter() - start)


def live_speed(mode: Mode, seed: int) -> str:
    """Eight surveying robots on the wall clock: how well time kept up, and what went wrong."""
    duration = 20
    scenario = load_scenario("plume_fleet", Overrides(robots=8, duration=duration, seed=seed))
    with tempfile.TemporaryDirectory() as folder:
        result = run_trial(scenario, Path(folder) / "run", mode)
        health = Bag(result.run.bag).records([DIAGNOSTICS.name])
        faults = sum(decoder(channel)(data).status[0].level != 0 for channel, _, data in health)
        pace = result.run.record()["real_time_factor"]
    return f"{pace:.2f}× real time, {faults} faults, notices {result.metrics['notices']}"


def batch_speed(trials: int, duration: float, seed: int) -> float:
    """Robot-seconds a second, scoring included."""
    scenario = load_scenario("plume", Overrides(duration=duration, seed=seed))
    start = time.perf_counter()
    evaluate(scenario, trials)
    return trials * duration / (time.perf_counter() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=101)
    seed = parser.parse_args().seed
    for robots, duration in ((1, 300), (8, 60)):
        speed = graph_speed(robots, duration, seed)
        print(f"lock-step, recording, {robots} robots, {duration} s: {speed:.1f}× real time")
    for mode in ("realtime", "processes"):
        print(f"{mode}, 8 surveying robots: {live_speed(mode, seed)}")
    for trials, duration in ((50, 300), (500, 300), (5000, 300)):
        speed = batch_speed(trials, duration, seed)
        print(f"batch, {trials} trials of {duration} s: {speed:,.0f} robot-seconds a second")


if __name__ == "__main__":
    main()
