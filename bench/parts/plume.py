"""CARL without the graph: evaluation, learning, calibration, and importing its SD log."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from timing import SEED, Row, Timing, call, command

from carl_nav.learn.cli import STEPS
from carl_nav.method.pitot import SENSORS
from carl_nav.method.policies import SHIPPED_MODEL
from carl_nav.onboard import orders_for
from carl_nav.sim.environment import PlumeEnv
from carl_nav.sim.evaluation import evaluate
from carl_nav.sim.harness import ARM, Harness
from tank_trials.graph.loading import load_scenario, read_scenario
from tank_trials.graph.overrides import Overrides
from tank_trials.world.surroundings import World


def rows() -> Iterator[Row]:
    yield from evaluating()
    yield from learning()
    yield from reading()


def tenfold(timed: Callable[[int], Timing], small: int) -> tuple[Timing, Timing]:
    return timed(small), timed(10 * small)


def batch(policy: str, duration: int, trials: int, robots: int = 1, backend: str = "sim") -> Timing:
    scenario = read_scenario("plume", Overrides(backend, policy, robots, SEED, duration))
    size = f"{robots} robots" if robots > 1 else f"{trials:,} trials"
    return call(size, partial(evaluate, scenario, trials, layout="random"))


def evaluating() -> Iterator[Row]:
    def gradient(trials: int) -> Timing:
        options = "--policy", "gradient", "--duration", 200, "--seed", SEED
        return command(f"{trials:,} trials", "plume", "evaluate", "--trials", trials, *options)

    batch("gradient", 1, 1, backend="sil")  # compiles the firmware
    small, large = tenfold(gradient, 500)
    rate = f"{5000 * 200 / large.seconds:,.0f} robot-seconds a second"
    yield Row("`plume evaluate`, `gradient` for 200 s", "command", small, large, rate)
    surveys = tenfold(partial(batch, "survey", 100), 100)
    yield Row("Evaluate `survey` for 100 s", "Python", *surveys)
    fleets = tenfold(partial(batch, "survey", 10, 50), 3)
    remark = "Every robot hears every other"
    yield Row("Evaluate a fleet, 50 trials of 10 s", "Python", *fleets, remark)
    small, large = tenfold(partial(batch, "gradient", 60, backend="sil"), 10)
    rate = f"{100 * 60 / large.seconds:,.0f}× real time"
    yield Row("Evaluate the firmware (`sil`) for 60 s", "Python", small, large, rate)


def learning() -> Iterator[Row]:
    def swim(steps: int) -> None:
        for step in range(steps):
            if env.step(step % 5)[2]:
                env.reset()

    def train(steps: int) -> Timing:
        return command(f"{steps:,} steps", "plume", "train", "--steps", steps, "--out", steps)

    def explain(trials: int) -> Timing:
        return command(f"{trials} trials", "plume", "explain", "--trials", trials, "--seed", SEED)

    env = PlumeEnv()
    env.reset(seed=SEED)
    stepped = tenfold(lambda steps: call(f"{steps:,} steps", partial(swim, steps)), 200)
    yield Row("`CarlPlume-v0`", "Python", *stepped)

    trained = tenfold(train, STEPS // 10)
    same = Path(str(STEPS)).read_bytes() == SHIPPED_MODEL.read_bytes()
    remark = f"{'Gives' if same else '**Does not give**'} the shipped network, byte for byte"
    yield Row("`plume train`", "command", *trained, remark)
    yield Row("`plume explain`", "command", *tenfold(explain, 20))

    sizes = "--seeds", 1, "--steps", STEPS // 10, "--trials", 20, "--set", "duration=30"
    studied = command("1 short seed", "plume", "study", *sizes, "--seed", SEED, "--out", "study")
    yield Row("`plume study`", "command", studied, remark="A whole seed is `train` and `explain`")


def reading() -> Iterator[Row]:
    def still(minutes: int) -> Timing:
        time = np.arange(0, 60 * minutes, 0.01)
        pressures = np.random.default_rng(SEED).normal(104_000, 2.4, (len(time), len(SENSORS)))
        header = ",".join(["time", *SENSORS])
        table = np.column_stack([time, pressures])
        np.savetxt("still.csv", table, "%.2f", ",", header=header, comments="")
        return command(f"{minutes} min", "calibrate", "still", "still.csv", "--robot", "carl1")

    def import_log(seconds: int) -> Timing:
        card = Path(f"card{seconds}")
        fill_card(card, seconds)
        return command(f"{seconds} s", "bag", "import", card, "--out", f"runs{seconds}")

    yield Row("`calibrate still`, a table at 100 Hz", "command", *tenfold(still, 1))
    yield Row("`bag import`, an SD log", "command", *tenfold(import_log, 20))


def fill_card(card: Path, seconds: int) -> None:
    """With the log of one mission, as the firmware writes it."""
    settings = "navigator.onboard=true", "board.delay=1"
    trial = load_scenario("plume", Overrides("sil", "survey", None, SEED, seconds, settings))
    nodes, water = trial.robots["carl1"].nodes, trial.water
    place = World(water.field(SEED), water.geometry).around(), np.array([nodes["plant"].release])
    card.mkdir()
    harness = Harness(nodes["plant"], nodes["harness"], *place, np.random.default_rng(SEED), card)
    harness.order([orders_for(trial, "carl1")])
    harness.advance(70)
    harness.command(ARM, clock_offset=1_800_000_000 * 10**9)
    for _ in range(10 * seconds + 20):
        harness.advance(10)
    harness.close()
