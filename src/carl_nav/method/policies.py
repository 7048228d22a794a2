"""Which way to swim, relative to a held heading, given the four dynamic pressures."""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np

from carl_nav.method.pitot import LEFT, RIGHT
from carl_nav.method.q_network import QNetwork
from neuromast_core.arrays import Flags, Floats
from neuromast_core.errors import InputError, unknown
from neuromast_core.model_files import shipped_model
from neuromast_core.parameters import Parameters, imported

if TYPE_CHECKING:
    from carl_nav.method.navigator import NavigatorSettings

ACTIONS = np.radians([-60, -30, 0, 30, 60])
"""The five directions, left positive. The paper does not give them; see docs/plume.md."""
SHIPPED_MODEL = shipped_model("plume_ddqn")


class Senses(NamedTuple):
    """What a policy that has `decide` is given. Each array has a row for each robot."""

    time: float
    """s since the first decision."""
    dynamic_pressure: Floats
    """Pa, [batch, 4]: front, left, back and right."""
    depth: Floats
    """m."""
    touching: Flags
    normal_bearing: Floats
    """rad left of the nose, away from the wall that it is touching."""


class Policy(Protocol):
    """In place of `steer`, one may have `decide(senses)`, which gives directions and speeds.

    Its class may name a `parameters_model`, whose values it finds in `settings.parameters`.
    When a parameter is set during a trial it is built afresh, unless it has `retune(settings)`.
    """

    def __init__(self, settings: "NavigatorSettings") -> None: ...

    def steer(self, dynamic_pressure: Floats) -> Floats:
        """rad left of the heading, [batch], from ΔP [batch, 4] in Pa. A faulty pair is NaN."""
        ...


class Random:
    """The paper's baseline: straight on, so that only the turns at walls move it about."""

    def __init__(self, settings: "NavigatorSettings") -> None:
        pass

    def steer(self, dynamic_pressure: Floats) -> Floats:
        return np.zeros(len(dynamic_pressure))


class Gradient:
    """The paper's rule: towards the side with more flow, if that stands clear of the noise."""

    def __init__(self, settings: "NavigatorSettings") -> None:
        self._threshold = settings.signal_to_noise * settings.swimming_noise

    def steer(self, dynamic_pressure: Floats) -> Floats:
        gradient = transverse_gradient(dynamic_pressure)
        return np.where(np.abs(gradient) > self._threshold, np.copysign(ACTIONS[-1], gradient), 0)


class Ddqn:
    """The paper's network, as `plume train` makes it."""

    def __init__(self, settings: "NavigatorSettings") -> None:
        self._network = QNetwork.load(network_file(settings), settings.spacing)

    def steer(self, dynamic_pressure: Floats) -> Floats:
        return self._network.steer(dynamic_pressure)


POLICIES: dict[str, type[Policy]] = {"random": Random, "gradient": Gradient, "ddqn": Ddqn}


def transverse_gradient(dynamic_pressure: Floats) -> Floats:
    """Pa, left minus right: [batch] from [batch, 4]."""
    return dynamic_pressure[:, LEFT] - dynamic_pressure[:, RIGHT]


def network_file(settings: "NavigatorSettings") -> Path:
    return SHIPPED_MODEL if settings.model is None else Path(settings.model).expanduser()


def model_path(settings: "NavigatorSettings") -> Path | None:
    """The file that these settings steer by; None if their policy reads none."""
    return network_file(settings) if POLICIES.get(settings.policy) is Ddqn else None


def parameters_model(name: str) -> type[Parameters]:
    """Of a policy's own parameters. The shipped ones have none."""
    return getattr(find_policy(name), "parameters_model", Parameters) if ":" in name else Parameters


def find_policy(name: str) -> type[Policy]:
    """A shipped policy by name, or the user's own as `package.module:Class`."""
    if ":" in name:
        policy: type[Policy] = imported(name)
        if not (hasattr(policy, "steer") or hasattr(policy, "decide")):
            raise InputError(f"'{name}' is no policy: it needs a method `steer` or `decide`")
        return policy
    if name not in POLICIES:
        raise unknown("policy", name, POLICIES)
    return POLICIES[name]
