"""Action spaces: numbers from −1 to 1 that make a foreflipper stroke of one beat.

Every action is a stroke that the servos can follow, since a move gets more time if it needs it.
"""

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np

from neuromast_core.arrays import Floats
from seamour_gait.joints import GROUPS, SHOULDERS
from seamour_gait.method.curves import Curves
from seamour_gait.method.strokes import Beats, Limits, Stroke

PERIOD = 3.0  # s; a stroke of another period is one of these, stretched
PAPER_SPEED = 388.0  # °/s, the peak of the paper's strokes
MOVE = 0.36  # s that each roll, and the return of pitch, take in them
PITCH_HOLD = 0.3  # s at least, in the paper's space

Bounds = dict[str, tuple[float, float]]
"""In s and degrees."""
Given = dict[str, Floats]
Path = tuple[Floats, Floats]
"""The s up to each knot from the last, and its degrees, [knots, strokes]."""

_YAW: Bounds = {
    "yaw_out": (0.4, 1.4),
    "yaw": (20, 100),
    "yaw_hold": (0.03, 0.6),
    "yaw_back": (0.2, 0.9),
}
SPACES: dict[str, Bounds] = {
    # The paper lists neither its 13 nor their bounds. These follow the knots of its four strokes.
    "paper": _YAW
    | {"pitch_wait": (0.05, 1.7), "pitch_time": (0.1, 1), "pitch": (0, 90)}
    | {f"roll_{n}": (0, 90) for n in (1, 2, 3)}
    | {"roll_1_hold": (0.03, 1), "roll_2_hold": (0.03, 0.6), "roll_3_hold": (0.03, 0.6)},
    # Angles of either sign, so that the power phase can begin above or below the shoulder.
    "wide": _YAW
    | {
        f"{pose}{part}": bounds
        for pose in ("pitch_1", "pitch_2", "roll_1", "roll_2", "roll_3")
        for part, bounds in (("_time", (0.05, 0.6)), ("", (-90, 90)), ("_hold", (0.03, 1)))
    },
}
_ANGLE = re.compile(r"(pitch|yaw|roll)(_\d)?")
SpaceName = Literal["paper", "wide"]


@dataclass(frozen=True)
class ActionSpace:
    name: SpaceName
    limits: Limits
    max_speed_deg_s: float = PAPER_SPEED
    period: float = PERIOD

    def __len__(self) -> int:
        return len(SPACES[self.name])

    def beats(self, actions: Floats) -> Beats:
        """Of [strokes, actions]."""
        knots = self._knots(actions)
        return Beats(self.period, {n: Curves(t, np.radians(a)) for n, (t, a) in knots.items()})

    def stroke(self, action: Floats, source: str = "") -> Stroke:
        joints = {
            name: tuple(zip(times[0].tolist(), angles[0].tolist(), strict=True))
            for name, (times, angles) in self._knots(action[None]).items()
        }
        return Stroke(source=source, period=self.period, joints=joints)

    def _knots(self, actions: Floats) -> dict[str, tuple[Floats, Floats]]:
        """Whole ms, stretched, and tenths of a degree: the file is the stroke that was scored."""
        low, high = np.array(list(SPACES[self.name].values())).T
        columns = (low + (np.clip(actions, -1, 1) + 1) / 2 * (high - low)).T
        given = dict(zip(SPACES[self.name], columns, strict=True))
        fastest = float(np.degrees(self.limits.speed[: len(SHOULDERS)].min()))
        stretch = self.period / PERIOD
        allowed = min(self.max_speed_deg_s, fastest) * stretch
        speed = max(allowed, PAPER_SPEED)
        for name in filter(_ANGLE.fullmatch, SPACES[self.name]):
            joints = list(GROUPS[name.partition("_")[0]])
            reach = np.degrees([self.limits.lower[joints].max(), self.limits.upper[joints].min()])
            # Slower servos get the same timings, with smaller angles.
            angle = np.clip(given[name] * allowed / speed, *reach)
            given[name] = np.trunc((10 * angle).round(6)) / 10 + 0.0

        paths = {
            "pitch": _pitch(given, allowed)
            if "pitch" in given
            else _poses(given, "pitch", allowed),
            "yaw": _yaw(given, allowed),
            "roll": _poses(given, "roll", allowed),
        }
        zero = np.zeros(len(actions))
        return {
            name: (
                np.column_stack(
                    [zero, *(np.cumsum(spans, axis=0) * stretch).round(12), zero + self.period]
                ),
                np.column_stack([zero, *angles, zero]),
            )
            for name, (spans, angles) in paths.items()
        }


def _pitch(given: Given, speed: float) -> Path:
    """It waits, moves, and returns only as the cycle ends."""
    angle = given["pitch"]
    move = _ms(np.maximum(given["pitch_time"], _between_rests(angle, speed)))
    wait = _ms(np.minimum(given["pitch_wait"], PERIOD - MOVE - PITCH_HOLD - move))
    return np.array([wait, move, PERIOD - MOVE - wait - move]), np.array([0 * angle, angle, angle])


def _yaw(given: Given, speed: float) -> Path:
    """Out and back, once."""
    angle, hold = given["yaw"], _ms(given["yaw_hold"])
    out = np.maximum(given["yaw_out"], _first_move(angle, hold, speed))
    back = np.maximum(given["yaw_back"], _between_rests(angle, speed))
    return _ms(np.array([out, hold, back])), np.array([angle, angle, 0 * angle])


def _poses(given: Given, joint: str, speed: float) -> Path:
    """To each pose in turn, holding it, and back to zero. Holds shrink to fit the period."""
    poses = [name for name in given if name.startswith(joint) and _ANGLE.fullmatch(name)]
    angles = np.array([given[pose] for pose in poses])
    holds = np.array([given[f"{pose}_hold"] for pose in poses])
    usual = np.full(angles.shape[1], MOVE)
    asked = np.array([*(given.get(f"{pose}_time", usual) for pose in poses), usual])
    turns = np.diff(angles, axis=0, prepend=0, append=0)
    moves = _ms(np.maximum(asked, _between_rests(turns, speed)))
    longest_first = np.maximum(moves[0], _first_move(angles[0], 0 * usual, speed))
    room = PERIOD - 0.01 - longest_first - moves[1:].sum(axis=0)
    holds = _ms(holds * np.minimum(room / holds.sum(axis=0), 1))
    moves[0] = _ms(np.maximum(moves[0], _first_move(angles[0], holds[0], speed)))
    spans = np.empty((2 * len(poses) + 1, angles.shape[1]))
    spans[::2], spans[1::2] = moves, holds
    return spans, np.vstack([np.repeat(angles, 2, axis=0), 0 * usual])


def _between_rests(angle: Floats, speed: float) -> Floats:
    """The least time for a move, whose speed peaks at 1.5 times its mean."""
    return 1.5 * np.abs(angle) / speed


def _first_move(angle: Floats, hold: Floats, speed: float) -> Floats:
    """The least time for a cycle's first move, which PCHIP starts at up to twice its mean speed."""
    steady = np.abs(angle) / speed
    least: Floats = np.maximum(steady - hold / 2 + np.hypot(steady, hold / 2), 1.5 * steady)
    return least


def _ms(seconds: Floats) -> Floats:
    rounded_up: Floats = np.ceil(1000 * seconds - 1e-6) / 1000
    return rounded_up
