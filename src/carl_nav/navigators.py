"""What the navigators must know and agree on, checked before a trial starts."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from carl_nav.method.navigator import SURVEY, NavigatorSettings
from carl_nav.method.policies import find_policy
from carl_nav.method.survey.fleet import along_the_tank
from carl_nav.method.survey.pilot import Survey
from carl_nav.method.survey.settings import RELEASE_POSITION_ERROR
from neuromast_core.errors import InputError
from neuromast_core.tank import Tank
from tank_trials.graph.scenario import Scenario

SHARED_BY_A_FLEET = ("lane_spacing", "wall_margin", "link", "surface_interval")


def navigators(scenario: Scenario) -> dict[str, NavigatorSettings]:
    """Of the CARLs whose navigator is ours, by name."""
    return {
        name: settings
        for name, robot in scenario.robots.items()
        if isinstance(settings := robot.nodes.get("navigator"), NavigatorSettings)
    }


def survey_fleet(scenario: Scenario) -> list[str]:
    releases = {
        name: settings.survey.release
        for name, settings in navigators(scenario).items()
        if settings.policy == SURVEY and settings.survey.release and not settings.onboard
    }
    return along_the_tank(releases, scenario.water.tank)


def check_agreement(steering: Mapping[str, NavigatorSettings]) -> None:
    surveys = {name: s.survey for name, s in steering.items() if s.policy == SURVEY}
    for key in SHARED_BY_A_FLEET:
        values = {name: getattr(survey, key) for name, survey in surveys.items()}
        if len(set(values.values())) > 1:
            raise InputError(
                f"robots that survey together need one navigator.survey.{key}: {values}"
            )


def check_belief(name: str, settings: NavigatorSettings, tank: tuple[float, float]) -> None:
    place = np.array(settings.survey.release or (0, 0))[:2]
    if np.abs(place - place.clip(0, tank)).max() > RELEASE_POSITION_ERROR:
        raise InputError(
            f"robots.{name}.nodes.navigator.survey.release: {place.tolist()} is outside the "
            f"{tank[0]} × {tank[1]} m tank"
        )


def check_navigators(scenario: Scenario) -> Scenario:
    """Build each policy once, so that whatever it refuses is refused before anything moves."""
    check_agreement(navigators(scenario))
    for name, settings in navigators(scenario).items():
        check_belief(name, settings, scenario.water.tank)
        if settings.model:
            absolute = str(Path(settings.model).expanduser().resolve())
            settings = settings.model_copy(update={"model": absolute})
            scenario = scenario.with_parameters(name, "navigator", settings)
        if scenario.replay and settings.onboard:
            continue  # the board decided, so a replay needs no policy
        try:
            _build(settings, scenario.water.geometry)
        except InputError as error:
            raise InputError(f"robots.{name}: {error}") from None
    return scenario


def _build(settings: NavigatorSettings, tank: Tank) -> None:
    if settings.policy != SURVEY:
        find_policy(settings.policy)(settings)
    elif settings.survey.release is None:
        raise InputError("a survey needs navigator.survey.release, as [x, y, heading]")
    else:
        Survey(settings, tank, np.array([settings.survey.release]))
