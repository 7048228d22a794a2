"""Training states from closed-loop missions, and the paper's four readouts trained on them."""

from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

import numpy as np

from flow_observer.learn.fitting import Fit, squared_error
from flow_observer.method.controller import Controller
from flow_observer.method.features import MATCHED
from flow_observer.method.history import History
from flow_observer.method.networks import Network
from flow_observer.method.sensing import Features, Instant, Learned, Observer, Sensing
from flow_observer.method.swimmer import Observation, Vectors, components
from flow_observer.sim.evaluation import Moment, swim
from flow_observer.sim.missions import draw_missions
from flow_observer.sim.water import Water
from neuromast_core.arrays import Floats
from neuromast_core.seeds import stream
from neuromast_core.terminal import Advance, unseen

MISSIONS = 768  # in each round
UPDATES = (2000, 2000, 4000)  # after direct sensing's missions, then after each aggregation
EVERY = 4  # steps between the states that are kept, since neighbours are nearly the same

Swim = Sequence[Moment]


class States(NamedTuple):
    features: Floats
    observation: Observation
    truth: Vectors

    @property
    def corrections(self) -> Floats:
        """[states, 4], from the centre's reading to the clean lateral flow."""
        return components(self.truth - self.observation.flow[:, None])


def states_of(swims: Sequence[Swim], features: Features) -> States:
    """Each history runs from the start of its mission."""
    inputs, kept = [], []
    for moments in swims:
        history = History(len(moments[0].rows))
        for step, moment in enumerate(moments):
            history.push(moment.time, moment.observation)
            if step % EVERY == 0:
                inputs.append(features(history))
                kept.append(moment)
            if not moment.going_on.all():
                history.keep(moment.going_on)
    columns = zip(*(moment.observation for moment in kept), strict=True)
    return States(
        np.concatenate(inputs),
        Observation(*map(np.concatenate, columns)),
        np.concatenate([moment.truth for moment in kept]),
    )


def train_matched(
    water: Water, controller: Controller, seed: int, share: float = 1, advance: Advance = unseen
) -> dict[str, Network]:
    """All four learn from the same states, to which each adds missions that it steered."""
    rng = stream(seed, "matched")
    steering: list[Sensing] = [Instant(direct=True)]
    swims: list[Swim] = []
    fits: dict[str, Fit] = {}
    done = 0
    for updates in UPDATES:
        for sensing in steering:
            missions = draw_missions(ceil(share * MISSIONS / len(steering)), water.duration, rng)
            swims.append(list(swim(water, missions, sensing, controller, rng)))
        for name, features in MATCHED.items():
            states = states_of(swims, features)
            fits[name] = fit = fits.get(name) or Fit(states.features, seed)
            fit.improve(states.features, squared_error(states.corrections), round(share * updates))
            del states  # the largest thing in training, and the next are about to be made
            advance((done := done + updates) / sum(UPDATES) / len(MATCHED))
        steering = [Observer(Learned(MATCHED[name], fit.network)) for name, fit in fits.items()]
    return {name: fit.network for name, fit in fits.items()}
