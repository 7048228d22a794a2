"""The frozen spatial controller: a flow-compensated pursuit prior and a learned residual."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from flow_observer.method.networks import Network
from flow_observer.method.swimmer import (
    MAX_YAW_RATE,
    SPEED,
    TIME_LIMIT,
    Observation,
    Vectors,
    components,
    direction,
    mean_and_difference,
)
from neuromast_core.arrays import Floats

CONTROLLER = "controller"
INPUTS = 16
LATERAL_INPUTS = slice(0, 4)
GAIN = 2.0  # from a heading error in rad to the argument of the action map
MOST_CRAB = 0.95  # of its speed, at most, goes to cancelling the flow across its course
USUAL_DIFFERENCE = 0.1  # U between the lateral probes
USUAL_DISTANCE = 2.0  # D


def pursuit(observation: Observation) -> Floats:
    """The turn in rad to the heading that cancels the flow across the line to the target."""
    course = direction(observation.goal)
    crab = ((observation.flow * course.conj()).imag / SPEED).clip(-MOST_CRAB, MOST_CRAB)
    turn: Floats = np.angle(course * (np.sqrt(1 - crab**2) - 1j * crab))
    return turn


def lateral_inputs(lateral: Vectors) -> Floats:
    mean, difference = mean_and_difference(lateral)
    return components(np.column_stack([mean, difference / USUAL_DIFFERENCE]))


def residual_inputs(observation: Observation, lateral: Vectors, prior: Floats) -> Floats:
    """[batch, INPUTS], each of order one."""
    flow, goal = observation.flow, observation.goal / USUAL_DISTANCE
    vectors = np.column_stack([flow, goal, direction(goal), goal * direction(flow).conj()])
    scalars = [
        2 * np.abs(flow) - 2,
        2 * observation.time_left.clip(0, TIME_LIMIT) / TIME_LIMIT - 1,
        observation.yaw_rate / MAX_YAW_RATE,
        prior,
    ]
    parts = [lateral_inputs(lateral), components(vectors), *scalars]
    return np.column_stack(parts).astype(np.float32)


def action_map(prior: Floats, residual: Floats | float) -> Floats:
    """The yaw rate for two turns in rad."""
    yaw_rate: Floats = MAX_YAW_RATE * np.tanh(GAIN * (prior + residual))
    return yaw_rate


@dataclass(frozen=True)
class Controller:
    residual: Network | None
    """None leaves the pursuit prior alone."""

    @classmethod
    def load(cls, folder: Path | None = None) -> "Controller":
        return cls(Network.load(CONTROLLER, folder, INPUTS, 1))

    def steer(self, observation: Observation, lateral: Vectors) -> Floats:
        """The yaw rate [batch], given the flow [batch, 2] at the left and right."""
        prior = pursuit(observation)
        if self.residual is None:
            return action_map(prior, 0.0)
        return action_map(prior, self.residual(residual_inputs(observation, lateral, prior))[:, 0])


def controller_for(sensing: str, models: Path | None = None) -> Controller:
    """Every interface has the same one, but for `pursuit`, which goes without the residual."""
    return Controller(None) if sensing == "pursuit" else Controller.load(models)
