"""Swimming by a policy, and turning away from walls."""

from typing import Any

import numpy as np
from pydantic import Field, SerializeAsAny, ValidationInfo, field_validator

from carl_nav.method.angles import wrapped
from carl_nav.method.policies import POLICIES, Senses, find_policy, parameters_model
from carl_nav.method.survey.settings import SurveySettings
from neuromast_core.arrays import Flags, Floats
from neuromast_core.errors import InputError, unknown
from neuromast_core.parameters import Parameters

SURVEY = "survey"  # the one policy with a memory, and so with a pilot and a node of its own
FASTEST = 2.0  # m/s
STATUS_PERIOD = 0.1  # s between wall contact messages, which pace all that is downstream


class NavigatorSettings(Parameters):
    policy: str = "gradient"
    """`random`, `gradient`, `ddqn`, `survey`, or your own as `package.module:Class`."""
    onboard: bool = False
    """Run the policy on the board, as a mission that needs no link. For `sil` and `hardware`."""
    model: str | None = None
    """The file of a network from `plume train`, for `ddqn`; the shipped one unless given."""
    spacing: float | None = Field(None, gt=0, le=1)
    """m between opposite pairs; in simulation the plant's, unless given."""
    swimming_noise: float = Field(15.0, gt=0, le=1000)
    """Pa RMS of one pair's ΔP while swimming with the jets off. At rest it is 25 times less."""
    signal_to_noise: float = Field(2.0, ge=0, le=100)
    """`gradient` turns when left and right differ by this many times the swimming noise."""
    speed: float = Field(0.2, gt=0, le=FASTEST)
    """m/s."""
    period: float = Field(0.3, ge=STATUS_PERIOD, le=5)
    """s between decisions, to the nearest 0.1."""
    wall_pause: float = Field(0.6, ge=0, le=10)
    """s at rest against a wall, in which the sensors are tared."""
    turn_rate: float = Field(3.5, ge=0.1, le=20)
    """rad/s when turning away from a wall."""
    turn_spread: float = Field(1.3, ge=0, le=np.pi / 2)
    """rad. The new heading is uniform within this angle of the wall's normal."""
    survey: SurveySettings = SurveySettings()
    parameters: SerializeAsAny[Parameters] = Field({}, validate_default=True)
    """Those of your own policy's `parameters_model`."""

    @field_validator("policy")
    @classmethod
    def _known_policy(cls, policy: str) -> str:
        if ":" in policy:
            find_policy(policy)
        elif policy not in (*POLICIES, SURVEY):
            raise unknown("policy", policy, (*POLICIES, SURVEY))
        return policy

    @field_validator("parameters", mode="before")
    @classmethod
    def _of_the_policy(cls, parameters: Any, info: ValidationInfo) -> Parameters:
        if "policy" not in info.data:
            return Parameters()
        return parameters_model(info.data["policy"]).model_validate(parameters)

    @field_validator("period")
    @classmethod
    def _whole_steps(cls, period: float) -> float:
        return round(period, 1)


class Navigator:
    """Decides for a batch of robots, once every `period`.

    At a wall a robot rests, turns to a random heading, and takes one straight step to get clear.
    """

    def __init__(self, settings: NavigatorSettings, batch: int, rng: np.random.Generator) -> None:
        self._settings, self._rng, self._decisions = settings, rng, 0
        self._policy: Any = find_policy(settings.policy)(settings)
        self._at_wall = np.zeros(batch, bool)
        self._pause = np.zeros(batch, int)  # decisions still to rest for
        self._turn = np.zeros(batch)  # rad still to turn

    def retune(self, settings: NavigatorSettings) -> None:
        self._settings = settings
        if hasattr(self._policy, "retune"):
            self._policy.retune(settings)
        else:
            self._policy = find_policy(settings.policy)(settings)

    def decide(
        self, dynamic_pressure: Floats, touching: Flags, normal_bearing: Floats, depth: Floats
    ) -> Floats:
        """[batch, 3]: forward and leftward speed in m/s, and yaw rate in rad/s."""
        settings = self._settings
        hit = touching & ~self._at_wall
        if hit.any():
            spread = self._rng.uniform(-1, 1, np.count_nonzero(hit)) * settings.turn_spread
            self._turn[hit] = wrapped(normal_bearing[hit] + spread)
            self._pause[hit] = round(settings.wall_pause / settings.period)
            self._at_wall |= hit

        resting = self._pause > 0
        largest = settings.turn_rate * settings.period
        turn = np.clip(self._turn, -largest, largest) * ~resting
        swimming = ~resting & (turn == 0)
        time, self._decisions = self._decisions * settings.period, self._decisions + 1
        direction, speed = self._ask(
            Senses(time, dynamic_pressure, depth, touching, normal_bearing)
        )
        direction = direction * ~self._at_wall
        speed = np.where(self._at_wall, settings.speed, speed) * swimming
        self._pause -= resting
        self._turn -= turn
        self._at_wall &= ~swimming

        return np.column_stack(
            [speed * np.cos(direction), speed * np.sin(direction), turn / settings.period]
        )

    def _ask(self, senses: Senses) -> tuple[Floats, Floats]:
        if hasattr(self._policy, "decide"):
            direction, speed = self._policy.decide(senses)
        else:
            direction, speed = self._policy.steer(senses.dynamic_pressure), self._settings.speed
        direction, speed = np.asarray(direction, float), np.asarray(speed, float)
        if (wrong := speed[~((speed >= 0) & (speed <= FASTEST))]).size:
            raise InputError(
                f"the policy {self._settings.policy} gave a speed of {wrong[0]:g}, and must give "
                f"m/s from 0 to {FASTEST:g}"
            )
        wrong = direction[~(np.abs(direction) <= 2 * np.pi)]
        if wrong.size:
            hint = "is that in degrees?" if np.isfinite(wrong[0]) else "a faulty pair reads NaN"
            raise InputError(
                f"the policy {self._settings.policy} steered to {wrong[0]:g}, and must give "
                f"radians within ±2π; {hint}"
            )
        return direction, speed
