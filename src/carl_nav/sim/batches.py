"""What can be evaluated without ROS, and how many trials are stepped together."""

from typing import cast

from carl_nav.method.navigator import SURVEY, NavigatorSettings
from carl_nav.method.policies import find_policy
from carl_nav.method.survey.coverage import Coverage
from carl_nav.navigators import check_agreement, check_belief, navigators
from carl_nav.sim.release import check_release, with_spacing
from carl_nav.sim.settings import PlantSettings
from carl_nav.sim.suitability import check_water
from neuromast_core.errors import InputError
from tank_trials.graph.scenario import Scenario

MOST_ROBOT_SECONDS = 200_000_000
BATCH_ROBOTS = 2000  # more would fall out of the processor's cache
BATCH_DECISIONS = 8_000_000  # whose traces are held in memory at once
BATCH_STATIONS = 2_000_000  # of all surveying robots together


def check_evaluable(scenario: Scenario, trials: int) -> None:
    """Refuse at once whatever an evaluation would fail on."""
    if any(robot.replace for robot in scenario.robots.values()):
        raise InputError("a replaced node needs ROS; score it with `neuromast run` and `compare`")
    steering = navigators(scenario)
    if not steering:
        raise InputError(f"the scenario {scenario.name} has no CARL to evaluate")
    for name, settings in steering.items():
        _check_robot(scenario, name, settings)
    check_agreement(steering)
    if len({settings.period for settings in steering.values()}) > 1:
        raise InputError("robots that are evaluated together need one navigator.period")
    if (work := trials * len(steering) * scenario.duration) > MOST_ROBOT_SECONDS:
        raise InputError(
            f"trials × robots × duration is {work:,.0f} s, over the limit of "
            f"{MOST_ROBOT_SECONDS:,}; lower --trials, and repeat with other seeds"
        )
    if not batch_size(scenario):
        raise InputError(
            f"one trial's robots would make over {BATCH_DECISIONS:,} decisions; "
            "shorten the duration, and raise --trials"
        )


def clock_of(scenario: Scenario) -> tuple[float, int]:
    """The s between decisions, and their number in a trial."""
    period = next(iter(navigators(scenario).values())).period
    return period, max(round(scenario.duration / period), 1)


def batch_size(scenario: Scenario) -> int:
    steering, (_, steps) = navigators(scenario), clock_of(scenario)
    stations = sum(
        Coverage(settings.survey, scenario.water.geometry, 1).visits.size
        for settings in steering.values()
        if settings.policy == SURVEY and not settings.onboard
    )
    robots = len(steering)
    return min(
        BATCH_ROBOTS // robots,
        BATCH_DECISIONS // (steps * robots),
        BATCH_STATIONS // max(stations, 1),
    )


def _check_robot(scenario: Scenario, name: str, settings: NavigatorSettings) -> None:
    robot = scenario.robots[name]
    if robot.real:
        raise InputError(f"{name} is {robot.backend}; evaluate it with --backend sim or sil")
    if settings.onboard and robot.backend != "sil":
        raise InputError("navigator.onboard needs a board; use --backend sil")
    body = cast("PlantSettings", robot.nodes["plant"])
    check_water(scenario, name)
    check_release(name, body, scenario.water)
    check_belief(name, settings, scenario.water.tank)
    if settings.policy != SURVEY:
        find_policy(settings.policy)(with_spacing(settings, body))
