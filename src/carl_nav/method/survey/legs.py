"""A survey as a list of legs, for a board that must swim it alone."""

import numpy as np

from carl_nav.method.survey.settings import SurveySettings
from neuromast_core.arrays import Floats

TO_THE_WALL = 1.5  # times the distance to it, so that no error of speed stops a leg short
STANDOFF = 0.15  # m out from the wall, in moving along it to the next lane


def plan_legs(settings: SurveySettings, tank: tuple[float, float]) -> Floats:
    """[legs, 2] displacements in m. The first leads from the release, and the rest repeat.

    Lanes cross the tank from wall to wall, since every wall corrects the board's reckoning. They
    go out along the tank, and come back between those.
    """
    assert settings.release
    axes = [0, 1] if tank[0] >= tank[1] else [1, 0]
    (length, width), start = np.take(tank, axes), np.take(settings.release, axes)
    signs = np.where(start > [length / 2, width / 2], -1, 1)  # mirrored to start near the origin
    along, across = np.where(signs > 0, start, [length, width] - start)

    margin = min(settings.wall_margin, length / 4)
    lanes = int(np.ceil((length - 2 * margin) / settings.lane_spacing))
    places = np.linspace(margin, length - margin, 2 * lanes + 1)
    # With an even number of lanes, it comes round to the wall that it began at.
    circuit = [*places[1::2], *places[-3:0:-2], places[1] / 2][: 2 * lanes]

    legs = [(circuit[0] - along, max(STANDOFF + settings.radius - across, 0))]
    for index, (here, there) in enumerate(zip(circuit, circuit[1:] + circuit[:1], strict=True)):
        out = (-1) ** index
        legs += [(0, out * TO_THE_WALL * width), (there - here, -out * STANDOFF)]
    planned: Floats = (np.array(legs) * signs)[:, axes]
    return planned
