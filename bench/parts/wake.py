"""The wake swimmer: an observer's step, batches of missions, training and the study."""

import sys
import time
from collections.abc import Iterator
from functools import partial

import numpy as np
from timing import SEED, Row, Timing, call, command

from flow_observer.method.controller import Controller
from flow_observer.method.sensing import load_sensing
from flow_observer.method.swimmer import STEP, Observation
from flow_observer.sim.conditions import HELD_OUT, wake_of
from flow_observer.sim.environment import WakeEnv
from flow_observer.sim.evaluation import evaluate
from flow_observer.sim.plant import white_noise

FEW, USUAL, MANY = 77, 768, 7680  # missions
SHARES = (0.002, 0.02)  # of the usual training


def observer_step(name: str, swimmers: int) -> Timing:
    """The median: checking the sample, storing it, features and network."""
    rng, sensing, times = np.random.default_rng(SEED), load_sensing(name), []
    sensing.start(swimmers)
    for step in range(3000):
        observation = Observation(*white_noise(rng, 2, swimmers), *rng.random((2, swimmers)))
        measured = white_noise(rng, swimmers, 2)
        began = time.perf_counter()
        sensing.estimate(step * STEP, observation, measured)
        times.append(time.perf_counter() - began)
    return Timing(f"{swimmers} at once", float(np.median(times)))


def environment_steps(swimmers: int) -> Timing:
    environment, straight = WakeEnv(wake_of(HELD_OUT[0]), swimmers), np.zeros((swimmers, 1))
    environment.reset(seed=SEED)
    return call(f"{swimmers:,} swimmers", lambda: [environment.step(straight) for _ in range(100)])


def rows() -> Iterator[Row]:
    water, controller = wake_of(HELD_OUT[0]), Controller.load()
    swim = {
        name: partial(evaluate, water, load_sensing(name), controller, seed=SEED)
        for name in ("best", "history")
    }
    for missions in swim.values():
        missions(2)  # Numba loads its kernels

    paper = observer_step("history", 1).seconds
    steps = observer_step("best", 1), observer_step("best", 10)
    assert "torch" not in sys.modules
    yield Row("Wake observer, a step", "Python", *steps, f"The paper's: {1e6 * paper:.0f} µs")

    paper = call("", partial(swim["history"], USUAL)).seconds
    times = [call(f"{count:,} missions", partial(swim["best"], count)) for count in (FEW, USUAL)]
    remark = f"The paper's observer: {paper:.1f} s for {USUAL}"
    yield Row("Wake missions, `best`", "Python", *times, remark)
    yield Row("`WakeEnv`, 100 steps", "Python", environment_steps(512), environment_steps(5120))

    scoring = "wake", "evaluate", "--sensing", "best", "--seed", SEED, "--missions"
    times = [command(f"{count:,} missions", *scoring, count) for count in (USUAL, MANY)]
    yield Row("`wake evaluate --sensing best`", "command", *times)

    training = "wake", "train", "--seed", SEED, "--share"
    times = [command(f"share {share}", *training, share, "--out", share) for share in SHARES]
    yield Row("`wake train`", "command", *times, "Shares of the usual training")

    study = "wake", "study", "--seed", SEED, "--missions", FEW, "--out", "study"
    remark = "A tenth of the usual size, with a worker a core"
    yield Row("`wake study`", "command", command(f"{FEW} missions", *study), remark=remark)
