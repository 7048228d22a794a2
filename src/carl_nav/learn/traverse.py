"""The paper's figure 5B: a robot held at stations across a jet, against the flow that is there."""

from dataclasses import dataclass

import numpy as np

from carl_nav.method.navigator import STATUS_PERIOD
from carl_nav.method.pitot import LEFT, Pitot, pitot_speed
from carl_nav.sim.environment import settings_of
from carl_nav.sim.plant import Plant
from neuromast_core.arrays import Floats
from neuromast_core.seeds import stream
from tank_trials.graph.scenario import Scenario
from tank_trials.world.surroundings import World

STATIONS = np.linspace(-5, 5, 21)  # nozzle diameters from the centre, along x
READINGS = 200  # at each
IDLE = (0, 0, 1e-9)  # the motors run, so jets and swimming noise are on, but the robot stays put


@dataclass(frozen=True)
class Traverse:
    """Upward speeds in m/s, one for each station."""

    offset_d: Floats
    measured_mean: Floats
    measured_deviation: Floats
    true_mean: Floats
    true_deviation: Floats


def traverse(scenario: Scenario) -> Traverse:
    """Across the first jet, by the left pair, at those stations that the tank has room for."""
    water, (body, sensing, _) = scenario.water, settings_of(scenario)
    (centre_x, centre_y), field = water.centres[0], water.field(scenario.seed)
    robot_x = centre_x + STATIONS * water.nozzle + body.spacing / 2
    poses = np.array([(x, centre_y, np.pi / 2) for x in robot_x])
    clear = water.geometry.clearance(poses) > body.radius
    poses, held = poses[clear], body.model_copy(update={"carried": False})

    step = round(sensing.averaging, 1)
    rng, samples = stream(scenario.seed, "traverse"), round(step / STATUS_PERIOD)
    plant = Plant(
        held, World(field, water.geometry).around(), poses, rng, step=step, samples=samples
    )
    pitot = Pitot(sensing, len(poses), step)
    speeds = []
    for command in [(0, 0, 0), *[IDLE] * READINGS]:
        sensed = plant.advance(np.tile(command, (len(poses), 1)).astype(float))
        if reading := pitot.update(sensed.pressures, sensed.touching, sensed.thrusting):
            speeds.append(pitot_speed(reading.dynamic_pressure[:, LEFT], sensing))
    measured = np.array(speeds[1:])  # the first was the tare

    points = np.tile(poses * (1, 1, 0) - (body.spacing / 2, 0, body.depth), (READINGS, 1, 1))
    true = field.upflow(points, step * np.arange(1, READINGS + 1)[:, None])
    return Traverse(STATIONS[clear], measured.mean(0), measured.std(0), true.mean(0), true.std(0))
