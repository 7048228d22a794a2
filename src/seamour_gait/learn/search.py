"""A search for a stroke, by either method."""

from functools import partial
from typing import Any

from neuromast_core.terminal import Advance, unseen
from neuromast_core.workers import Workers
from seamour_gait.learn.history import History
from seamour_gait.method.robot import Robot
from seamour_gait.sim.task import Task, TaskSettings

SAC_SEEDS = 3
LAST_TENTH = 0.1


def search_once(
    method: str,
    robot: Robot,
    settings: TaskSettings,
    episodes: int,
    seed: int,
    threads: int = 1,
    advance: Advance = unseen,
) -> dict[str, Any]:
    """CMA-ES gives the best that it met. SAC gives the best of its last tenth, as in the paper."""
    task = Task(robot, settings, threads)
    history = History(task, episodes, advance, 1.0 if method == "cma" else LAST_TENTH)
    if method == "cma":
        from seamour_gait.learn.evolution import evolve

        evolve(history, seed)
    else:
        from seamour_gait.learn.soft_actor_critic import learn

        learn(history, seed)
    action, score = history.best
    return {
        "seed": seed,
        "episodes": history.episodes,
        "reward": score,
        "action": action.tolist(),
        "records": history.records,
    }


def search(
    method: str,
    robot: Robot,
    settings: TaskSettings,
    episodes: int,
    seed: int,
    threads: int,
    advance: Advance = unseen,
) -> list[dict[str, Any]]:
    """One run of CMA-ES, or three of SAC, each of `episodes`."""
    once = partial(search_once, method, robot, settings, episodes)
    if method == "cma":
        return [once(seed, threads, advance)]
    jobs = {}
    for n in range(SAC_SEEDS):
        # Another process cannot move this one's progress bar.
        watched = partial(_part, advance, n) if threads == 1 else unseen
        jobs[str(n)] = partial(once, seed + n, 1, watched)
    runs: dict[str, Any] = {}
    for name, run in Workers(threads).finish(jobs):
        runs[name] = run
        advance(len(runs) / SAC_SEEDS)
    return [runs[name] for name in jobs]


def _part(advance: Advance, done: int, fraction: float) -> None:
    advance((done + fraction) / SAC_SEEDS)
