"""Training `best`."""

from math import ceil
from typing import Any

import numpy as np
import torch

from flow_observer.learn.aggregation import MISSIONS, States, Swim, states_of
from flow_observer.learn.fitting import USUAL_CORRECTION, Fit, Loss
from flow_observer.learn.stretching import StretchedWakes
from flow_observer.method.aligned import ALIGNED
from flow_observer.method.controller import (
    LATERAL_INPUTS,
    Controller,
    lateral_inputs,
    pursuit,
    residual_inputs,
)
from flow_observer.method.networks import Network
from flow_observer.method.sensing import OUTPUTS, Instant, Learned, Observer, Sensing
from flow_observer.method.swimmer import Observation, components
from flow_observer.sim.evaluation import USUAL_ODOMETRY, swim
from flow_observer.sim.water import Water
from neuromast_core.seeds import stream
from neuromast_core.terminal import Advance, unseen

USUAL_TURN = 0.2  # rad, of the residual
STEERING_WEIGHT = 2.0  # of the error that an estimate causes in that turn, beside its own
ODOMETRY = (None, USUAL_ODOMETRY)  # each has half of a round's missions
UPDATES = (2000, 2000, 8000)  # each costs a third of a matched readout's


def with_mirror_images(states: States) -> States:
    features, (flow, goal, time_left, yaw_rate), truth = states
    images: tuple[Any, ...] = flow.conj(), goal.conj(), time_left, -yaw_rate
    return States(
        np.concatenate([features, components(features.view(np.complex64).conj())]),
        Observation._make(map(np.concatenate, zip(states.observation, images, strict=True))),
        np.concatenate([truth, truth[:, ::-1].conj()]),
    )


def steering_loss(states: States, controller: Controller, weight: float) -> Loss:
    """Squared error, plus that of the turn which the frozen controller makes on the estimate."""
    assert controller.residual
    wanted = torch.from_numpy(states.corrections)
    exact = residual_inputs(states.observation, states.truth, pursuit(states.observation))
    inputs, turns = torch.from_numpy(exact), torch.from_numpy(controller.residual(exact))
    (first, bias), *later = (map(torch.tensor, layer) for layer in controller.residual.layers)
    layers = [tuple(layer) for layer in later]
    # The controller's inputs are linear in the lateral flow, so an error adds to its first layer.
    per_error = torch.from_numpy(lateral_inputs(np.eye(OUTPUTS).view(complex)))
    per_error = per_error @ first[:, LATERAL_INPUTS].T

    def loss(predicted: torch.Tensor, rows: torch.Tensor) -> torch.Tensor:
        error = predicted - wanted[rows]
        values = torch.addmm(bias, inputs[rows], first.T) + error @ per_error
        for layer in layers:
            values = torch.nn.functional.linear(values.tanh(), *layer)
        steering = ((values - turns[rows]) / USUAL_TURN).square().mean()
        return (error / USUAL_CORRECTION).square().mean() + weight * steering

    return loss


def train_best(
    water: Water, controller: Controller, seed: int, share: float = 1, advance: Advance = unseen
) -> Network:
    """With as many missions and rounds of aggregation as the paper's readouts have."""
    rng = stream(seed, "best")
    steering: Sensing = Instant(direct=True)
    swims: list[Swim] = []
    fit, done = None, 0
    for updates in UPDATES:
        for odometry in ODOMETRY:
            wakes = StretchedWakes(water, ceil(share * MISSIONS / len(ODOMETRY)), rng)
            swims.append(list(swim(wakes, wakes.missions, steering, controller, rng, odometry)))
        states = with_mirror_images(states_of(swims, ALIGNED))
        fit = fit or Fit(states.features, seed)
        loss = steering_loss(states, controller, STEERING_WEIGHT)
        fit.improve(states.features, loss, round(share * updates))
        steering = Observer(Learned(ALIGNED, fit.network))
        advance((done := done + updates) / sum(UPDATES))
    assert fit
    return fit.network
