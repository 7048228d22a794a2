"""Whether CMA-ES, with a tenth of the episodes, reaches the best reward of three runs of SAC.

python bench/gait_search.py --episodes 10000 --paper
"""

import argparse
import time

from neuromast_core.settings import from_settings
from seamour_gait.learn.cli import AS_PUBLISHED
from seamour_gait.learn.search import SAC_SEEDS, search_once
from seamour_gait.method.robot import Robot
from seamour_gait.sim.task import TaskSettings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=100_000)
    parser.add_argument("--paper", action="store_true", help="as in `neuromast gait search`")
    arguments = parser.parse_args()
    settings = from_settings(TaskSettings, AS_PUBLISHED if arguments.paper else ())
    robot, target = Robot.load("seamour"), -float("inf")
    for method in ("sac", "cma"):
        episodes = arguments.episodes if method == "sac" else arguments.episodes // 10
        for seed in range(SAC_SEEDS):
            started = time.process_time()
            run = search_once(method, robot, settings, episodes, seed)
            line = f"{method} seed {seed}: {run['reward']:.3f} in {episodes:,} episodes and "
            line += f"{time.process_time() - started:.0f} CPU s"
            if method == "sac":
                target = max(target, run["records"][-1][1])
                line += f"; its best at any time {run['records'][-1][1]:.3f}"
            else:
                line += f"; {'reaches' if run['reward'] >= target else 'misses'} SAC's {target:.3f}"
            print(line, flush=True)


if __name__ == "__main__":
    main()
