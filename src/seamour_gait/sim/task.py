"""What a search is asked: the score of an action, over small faults of the robot."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from pydantic import Field

from neuromast_core.arrays import Floats
from neuromast_core.parameters import Parameters
from seamour_gait.joints import JOINTS, SHOULDERS
from seamour_gait.method.actions import PAPER_SPEED, PERIOD, ActionSpace, SpaceName
from seamour_gait.method.cycles import EPISODE
from seamour_gait.method.reward import Rewarding, reward
from seamour_gait.method.robot import Robot
from seamour_gait.method.strokes import PAPER_STROKES, Beats, Stroke
from seamour_gait.sim.coefficients import coefficients
from seamour_gait.sim.layout import RATES
from seamour_gait.sim.swimmer import at_rest, half_steps, integrate, steps_in, swim, swims_at_once

PENALTY = (
    5.0  # for each m of depth or distance or rad of pitch beyond its limit, or doubling of torque
)
LEEWAY = 0.95  # the penalty begins at this much of a limit, so that the best stroke is inside it
SPARE = 0.01  # m beyond the least distance at which it begins, likewise
FAILED = -100.0  # the score of a swim that the model could not follow

# The sign of each fault: trim, weight, and the left and right shoulders' pitch, yaw and roll. Each
# row is also swum with all signs reversed, so that no fault favours one side.
FAULT_SIGNS = np.array([[1, 1, 1, 1, 1, 1, -1, -1], [1, -1, -1, 1, 1, 1, -1, 1]])


class Errors(Parameters):
    trim_deg: float = Field(2.0, ge=0, le=20)
    net_weight: float = Field(0.1, ge=0, le=10)
    """N."""
    servo_deg: float = Field(1.0, ge=0, le=20)
    """Of each shoulder servo's zero."""


class Demands(Parameters):
    """Of the robot as it is described. Null lifts one."""

    depth: float | None = Field(0.1, gt=0)
    """m up or down at the end."""
    pitch_deg: float | None = Field(7.0, gt=0)
    """From level at the end."""
    torque: float | None = Field(1.0, gt=0)
    """Peak torque, over the greatest of the paper's strokes."""
    distance: float | None = Field(None, gt=0)
    """m forward at the end, at least."""


class TaskSettings(Rewarding):
    space: SpaceName = "wide"
    """`paper` has its 13 actions, and `wide` has 19."""
    period: float = Field(PERIOD, ge=1, le=12)
    """s."""
    errors: Errors | None = Errors()
    """Null scores one swim of the robot as it is described, as the paper does."""
    limits: Demands | None = Demands()
    max_speed_deg_s: float = Field(PAPER_SPEED, ge=50, le=2000)
    """The robot's own limit holds too."""


@dataclass(frozen=True)
class Scores:
    score: Floats
    """The mean reward over the faults, less the penalties, [strokes]."""
    observation: Floats
    """The final pose and twist without faults, [strokes, 12]."""


class Task:
    def __init__(self, robot: Robot, settings: TaskSettings, threads: int = 1) -> None:
        self.settings, self._robot, self._threads = settings, robot, threads
        self.space = ActionSpace(
            settings.space, robot.limits, settings.max_speed_deg_s, settings.period
        )
        robots, offsets = [robot], [np.zeros(len(JOINTS))]
        if errors := settings.errors:
            for trim, weight, *servos in np.vstack([FAULT_SIGNS, -FAULT_SIGNS]).tolist():
                robots.append(
                    robot.with_physics(
                        trim_deg=robot.physics.trim_deg + trim * errors.trim_deg,
                        net_weight=robot.physics.net_weight + weight * errors.net_weight,
                    )
                )
                signs = np.pad(servos, (0, len(JOINTS) - len(SHOULDERS)))
                offsets.append(signs * np.radians(errors.servo_deg))
        self._models = np.concatenate([coefficients(each) for each in robots])
        self._offsets = np.array(offsets, np.float32)[..., None]
        steps = steps_in(settings.period, self._models)
        self._times, self._step = half_steps(settings.period, steps), settings.period / steps
        self._steps = round(EPISODE / self._step)
        self.swims = len(robots)
        """Episodes that each stroke costs."""
        self.paper_torque = max(
            float(swim(self._models[:1], Stroke.load(name).beats()).peak_torque()[0])
            for name in PAPER_STROKES
        )

    def without_faults(self) -> "Task":
        return Task(self._robot, self.settings.model_copy(update={"errors": None}), self._threads)

    def unmet(self, swim: Mapping[str, float]) -> list[str]:
        """The limits that a swim's metrics are beyond."""
        values = {
            "depth": swim["up_m"],
            "pitch_deg": swim["nose_up_deg"],
            "torque": swim["peak_torque_n_m"] / self.paper_torque,
        }
        limits = {name: limit for name, limit in self.settings.limits or () if limit}
        short = swim["forward_m"] < limits.pop("distance", -np.inf)
        return [n for n, limit in limits.items() if abs(values[n]) > limit] + ["distance"] * short

    def score(self, actions: Floats) -> Scores:
        """Of [strokes, actions]. The number of threads changes nothing but the time."""
        size = min(-(-len(actions) // self._threads), swims_at_once(self._steps) // self.swims)
        parts = (self.space.beats(actions[i : i + size]) for i in range(0, len(actions), size))
        with ThreadPoolExecutor(self._threads) as pool:
            scores = list((pool.map if self._threads > 1 else map)(self.score_beats, parts))
        return Scores(
            np.concatenate([each.score for each in scores]),
            np.concatenate([each.observation for each in scores]),
        )

    def score_beats(self, beats: Beats) -> Scores:
        """Of any strokes whose period is the action space's."""
        angles, rates = (each.astype(np.float32) for each in beats.at(self._times))
        strokes = len(angles)
        swims = integrate(
            np.tile(self._models, strokes),
            (angles[:, None] + self._offsets).reshape(-1, *angles.shape[1:]),
            np.repeat(rates, self.swims, axis=0),
            self._step,
            self._steps,
            at_rest(),
        )
        weights, final = self.settings.reward, swims.pose(-1)
        faultless = slice(None, None, self.swims)
        rewards = reward(final, EPISODE, swims.energy() if weights.energy else 0, weights)
        score = rewards.reshape(strokes, -1).mean(axis=1)
        if limits := self.settings.limits:
            for value, limit in (
                (np.abs(final[faultless, 2]), limits.depth),
                (np.abs(final[faultless, 4]), limits.pitch_deg and np.radians(limits.pitch_deg)),
                (swims.peak_torque()[faultless] / self.paper_torque, limits.torque),
            ):
                score -= PENALTY * np.maximum(value - LEEWAY * limit, 0) if limit else 0
            if limits.distance:
                score -= PENALTY * np.maximum(limits.distance + SPARE - final[faultless, 0], 0)
        observation = np.hstack([final, swims.row(-1)[:, RATES.slices["twist"]]])[faultless]
        return Scores(np.nan_to_num(score, nan=FAILED), np.nan_to_num(observation))
