"""The tasks on which pilots are compared: a cruise, a figure of eight, and the tightest turn."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import product

import numpy as np

from neuromast_core.arrays import Floats
from neuromast_core.errors import unknown
from neuromast_core.tank import Tank
from seamour_gait.method.keeping import NEAR, holding, misses, rms
from seamour_gait.method.pilot import FULL_SPEED, MOST
from seamour_gait.method.robot import DEFAULT_ROBOT, Robot
from seamour_gait.method.route import Route
from seamour_gait.sim.voyages import FIX_PERIOD, ClosedLoop, Fleet, Steering, open_loop

PILOTS: dict[str, Callable[[Robot], Steering]] = {
    "open": partial(open_loop, stroke="level"),  # the stroke that keeps its depth best
    "best": ClosedLoop,
}
OPEN_WATER, MIDWATER = Tank((60, 60), depth=40), np.array([30.0, 30.0, -20.0])
POOL, RELEASE = Tank((9, 9), depth=4), np.array([2.5, 4.5, -1.5])
EIGHT = np.array(
    [
        [4.5, 4.5, -1.5],
        [5.7, 5.7, -1.25],
        [4.5, 6.9, -1.0],
        [3.3, 5.7, -1.25],
        [4.5, 4.5, -1.5],
        [5.7, 3.3, -1.75],
        [4.5, 2.1, -2.0],
        [3.3, 3.3, -1.75],
        [4.5, 4.5, -1.5],
    ]
)
CRUISE, COURSE, TURN = 60.0, 120.0, 30.0  # s
HELD = 0.05, 5.0, 0.2  # m RMS, degrees RMS and m/s


def cruise(fleet: Fleet, steering: Steering, duration: float = CRUISE) -> Floats:
    """m RMS from the release's depth, degrees RMS from its heading, and m/s, [3, robots]."""
    ahead = np.tile([FULL_SPEED, 0, 0], (len(fleet.names), 1))
    track = fleet.swim(steering, lambda _: ahead, OPEN_WATER, MIDWATER, duration)
    return holding(track, FIX_PERIOD)


def course(fleet: Fleet, steering: Steering) -> Floats:
    """m by which each robot missed its worst waypoint."""
    route = Route(EIGHT, FULL_SPEED, len(fleet.names))

    def helm(fix: Floats) -> Floats | None:
        return None if route.finished.all() else route.command(fix[:, :3], fix[:, 3])

    track = fleet.swim(steering, helm, POOL, RELEASE, COURSE)
    return np.array([misses(path, EIGHT).max() for path in track[..., :3].swapaxes(0, 1)])


def tightest_turn(fleet: Fleet, steering: Steering) -> Floats:
    """m of path, seen from above, for each rad turned in the second half of a turn hard over."""
    hard_over = np.outer(np.ones(len(fleet.names)), [FULL_SPEED, MOST[1], 0])
    hard_over[1::2, 1] *= -1
    track = fleet.swim(steering, lambda _: hard_over, OPEN_WATER, MIDWATER, TURN)
    steps = np.diff(track[len(track) // 2 :], axis=0)
    path, turned = np.linalg.norm(steps[..., :2], axis=2).sum(axis=0), steps[..., 3].sum(axis=0)
    radii: Floats = path / np.abs(turned)
    return radii


def compare(
    pilots: Sequence[str], robots: int, seed: int, advance: Callable[[float], None]
) -> dict[str, dict[str, float]]:
    """Each pilot's figures, on the same robots in the same eddies."""
    if strange := [name for name in pilots if name not in PILOTS]:
        raise unknown("pilot", strange[0], PILOTS)
    fleet = Fleet(Robot.load(DEFAULT_ROBOT), seed, [f"test/{n}" for n in range(robots)])
    tasks = cruise, course, tightest_turn
    results: dict[str, list[Floats]] = {name: [] for name in pilots}
    for done, (name, task) in enumerate(product(pilots, tasks), 1):
        results[name].append(task(fleet, PILOTS[name](fleet.robot)))
        advance(done / len(pilots) / len(tasks))
    return {name: _figures(*each) for name, each in results.items()}


def _figures(held: Floats, missed: Floats, radii: Floats) -> dict[str, float]:
    depth, heading, speed = held
    figures = {
        "success": np.mean(missed <= NEAR),
        "depth_rms_m": rms(depth),
        "heading_rms_deg": rms(heading),
        "speed_m_s": speed.mean(),
        "least_speed_m_s": speed.min(),
        "held": np.mean((depth <= HELD[0]) & (heading <= HELD[1]) & (speed >= HELD[2])),
        "worst_miss_m": np.median(missed),
        "turn_radius_m": np.median(radii),
    }
    return {name: float(value) for name, value in figures.items()}
