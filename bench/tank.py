"""What happens to the `tank` scenario when a node is killed, and to its memory over hours.

Use a quiet machine. `--kill` starts a trial for each node, and takes about ten minutes.
"""

import argparse
import os
import signal
import subprocess
import time
from pathlib import Path
from typing import Any

import numpy as np
import rclpy
from tap import Tap, trial
from timing import COMMAND

from neuromast.msg import RollCall
from tank_trials.bags.reader import Bag
from tank_trials.graph.loading import load_scenario
from tank_trials.graph.overrides import Overrides
from tank_trials.graph.plan import ROLL_CALL, plan_nodes
from tank_trials.runner.network import ros_context

MIXED = ("carl2.backend=sil", "seamour1.backend=sil")
ACTIVE = {
    "/carl2/board/status": lambda status: any(status.duty),
    "/seamour1/servos/state": lambda state: any(state.commanded),
}
"""Whether a modelled chip is driving anything. A `sim` robot is at rest once its plant has left."""
ACTUATORS = {
    "/world": "/carl2/board/status",
    "/seamour1/servos": "/seamour1/servos/state",
}


def kill_each(context: Any, only: list[str]) -> None:
    scenario = load_scenario("tank", Overrides(settings=MIXED))
    for victim in only or [plan.full_name for plan in plan_nodes(scenario)]:
        node = rclpy.create_node("_bench", context=context)
        tap = Tap(node, scenario, [*ACTIVE, ROLL_CALL.name])
        settings = [word for setting in MIXED for word in ("--set", setting)]
        with trial("tank", "--processes", "--no-page", *settings) as (process, run):
            while not all(tap.heard[topic] for topic in ACTIVE):
                tap.read(0.1)
            subprocess.run([*COMMAND, "arm", "--all"], check=True, stdout=subprocess.DEVNULL)
            tap.read(2 + np.random.default_rng().uniform(0, 3))
            moving = all(any(ACTIVE[t](m) for m, _ in tap.heard[t][-25:]) for t in ACTIVE)
            killed = time.time_ns()
            os.kill(_child_for(process.pid, victim), signal.SIGKILL)
            while process.poll() is None:
                tap.read(0.5)
            recorded = sum(1 for _ in Bag(run / "bag", salvage=True).records())
        delays = {name: (_safe(tap, name) - killed) / 1e9 for name in ACTUATORS if name != victim}
        last = max(delays, key=delays.__getitem__)
        note = "" if moving else " (not all were moving)"
        print(f"{victim}: safe in {delays[last]:.2f} s, {last} last; {recorded:,} read{note}")
        node.destroy_node()


def _safe(tap: Tap, actuator: str) -> float:
    """ns: its first report of rest after the last of motion, or else when it signed off."""
    entries = tap.heard[ROLL_CALL.name]
    times = [
        i["source_timestamp"] for e, i in entries if (e.node, e.state) == (actuator, RollCall.GONE)
    ]
    if topic := ACTUATORS[actuator]:
        reports = [(ACTIVE[topic](m), info["source_timestamp"]) for m, info in tap.heard[topic]]
        last = max((sent for active, sent in reports if active), default=0)
        times += [sent for _, sent in reports if sent > last]
    return min(times, default=np.inf)


def _child_for(parent: int, name: str) -> int:
    children = Path(f"/proc/{parent}/task/{parent}/children").read_text().split()
    [pid] = (p for p in children if name in Path(f"/proc/{p}/cmdline").read_text().split("\0"))
    return int(pid)


def memory(hours: float) -> None:
    samples, began = [], time.monotonic()
    with trial("tank", "--duration", hours * 3600) as (process, run):
        while process.poll() is None and not (run / "bag" / "metadata.yaml").exists():
            if (run / "bag").exists():
                pages = int(Path(f"/proc/{process.pid}/statm").read_text().split()[1])
                samples.append(pages * os.sysconf("SC_PAGE_SIZE") / 1e6)
            time.sleep(1)
        recording = time.monotonic() - began
        _, _, usage = os.wait4(process.pid, 0)
    tenths = ", ".join(f"{part.max():.0f}" for part in np.array_split(np.array(samples), 10))
    print(f"{hours:g} h in {recording:.0f} s; MB resident by tenths: {tenths}")
    print(f"peak with the closing report: {usage.ru_maxrss * 1024 / 1e6:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    choice = parser.add_mutually_exclusive_group(required=True)
    choice.add_argument("--kill", nargs="*", metavar="NODE", help="kill these nodes, or each")
    choice.add_argument("--hours", type=float, help="watch the memory of so long a trial")
    options = parser.parse_args()
    if options.hours:
        memory(options.hours)
        return
    with ros_context(isolated=False) as context:
        kill_each(context, options.kill)


if __name__ == "__main__":
    main()
