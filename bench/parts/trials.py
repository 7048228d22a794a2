"""Trials through the node graph: in lock-step with their reports, and in real time."""

import json
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import rclpy
from tap import Tap, trial
from timing import SEED, Row, Timing, call, command

from tank_trials.bags.reader import Bag
from tank_trials.console.playback import recorded_scene
from tank_trials.graph.loading import SHIPPED, load_scenario
from tank_trials.graph.overrides import Overrides
from tank_trials.graph.plan import plan_nodes
from tank_trials.graph.stamps import stamp_of
from tank_trials.runner.network import ros_context
from tank_trials.runs import Run
from tank_trials.trial import run_trial

SHORT, LONG, LIVE = 20, 200, 30  # s
CHAINS = {
    "carl": ("wall_contact", "drive"),
    "seamour": ("servos/state", "drive"),
    "wake_swimmer": ("probe", "drive"),
    "whisker_head": ("deflections", "wake"),
}
"""By system: the last sensor message of a step, and what it leads to."""


def lock_step(name: str, duration: int, size: str = "", *options: object) -> Timing:
    out = f"{name} {duration} {size}".strip()
    arguments = "--seed", SEED, "--duration", duration, "--out", out, *options
    return command(size or f"{duration} s", "run", name, *arguments)


def pace(short: Timing, long: Timing) -> str:
    return f"{(LONG - SHORT) / (long.seconds - short.seconds):.1f}× real time once begun"


def from_python(duration: int) -> Timing:
    scenario = load_scenario("plume", Overrides(seed=SEED, duration=duration))
    return call(f"{duration} s", lambda: run_trial(scenario, page=False))


def console_reading(duration: int) -> Timing:
    return call(f"{duration} s", lambda: recorded_scene(Run.open(Path(f"tank {duration}"))))


def live(context: Any, name: str, robots: int | None = None) -> Iterator[Row]:
    """From the sending of a step's last sensor message to the arrival of what it leads to."""
    scenario = load_scenario(name, Overrides(robots=robots))
    chains = {n: [f"/{n}/{t}" for t in CHAINS[r.system]] for n, r in scenario.robots.items()}
    node = rclpy.create_node(f"_bench_{name}", context=context)
    tap = Tap(node, scenario, [topic for chain in chains.values() for topic in chain])
    options = "--processes", "--no-page", "--seed", SEED, "--duration", LIVE
    began = time.time_ns()
    with trial(name, *options, *(("--robots", robots) if robots else ())) as (process, run):
        while process.poll() is None:
            tap.read(0.5)
        bag = Bag(run / "bag")
        recorded, lost = sum(1 for _ in bag.records()), sum((bag.lost or {}).values())
        factor = json.loads((run / "run.json").read_text())["real_time_factor"]
    first = min(heard[0][1]["source_timestamp"] for heard in tap.heard.values())
    yield Row(
        f"`run {name} --processes`, until it moves",
        "graph",
        Timing(f"{len(plan_nodes(scenario))} processes", (first - began) / 1e9),
        remark=f"then {factor:.3f}× real time, with {lost} of {recorded:,} messages lost",
    )
    delays: dict[str, list[float]] = {}
    for robot, (sensor, result) in chains.items():
        stamps, sent = np.array(
            [(stamp_of(m), info["source_timestamp"]) for m, info in tap.heard[sensor]]
        ).T
        for message, info in tap.heard[result][:-2]:  # the last are from the shutdown
            due = np.searchsorted(stamps, stamp_of(message))
            cause = min(due, np.searchsorted(sent, info["source_timestamp"]) - 1)
            delay = (info["received_timestamp"] - sent[cause]) / 1e9
            delays.setdefault(scenario.robots[robot].system, []).append(delay)
    for system, seconds in delays.items():
        median, p99 = np.percentile(seconds, [50, 99])
        job = f"Latency of `{system}` there, to `{CHAINS[system][1]}`"
        yield Row(job, "graph", Timing("median", median), Timing("p99", p99))


def stopping() -> Timing:
    with trial("plume", "--realtime", "--no-page") as (_, run):
        while not any(run.glob("bag/*.mcap")):
            time.sleep(1)
        return command("", "stop")


def rows() -> Iterator[Row]:
    for name in sorted(file.stem for file in SHIPPED.glob("*.yaml")):
        load_scenario(name)  # solves its flow
        short, long = lock_step(name, SHORT), lock_step(name, LONG)
        yield Row(f"`run {name}`", "command", short, long, pace(short, long))
    fleets = (lock_step("plume", SHORT, f"{n} robots", "--robots", n) for n in (3, 30))
    yield Row(f"`run plume` for {SHORT} s", "command", *fleets)
    yield Row("`run_trial` of `plume`", "Python", from_python(SHORT), from_python(LONG))
    yield Row("`console` reading a `tank`", "Python", *map(console_reading, (SHORT, LONG)))
    yield Row("`doctor plume`", "command", command("", "doctor", "plume"), remark="rehearses 4 s")
    yield Row("`stop`, until every guard confirms", "command", stopping())
    with ros_context(isolated=False) as context:
        yield from live(context, "plume")
        yield from live(context, "plume_fleet", robots=8)
        yield from live(context, "tank")
