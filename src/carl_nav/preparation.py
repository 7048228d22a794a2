"""Checking a scenario's CARLs, and placing them, before the trial begins."""

from carl_nav.navigators import check_navigators
from carl_nav.onboard import check_boards
from carl_nav.sim.release import place_robots
from tank_trials.graph.scenario import Scenario


def prepare(scenario: Scenario) -> Scenario:
    return check_boards(check_navigators(place_robots(scenario)))
