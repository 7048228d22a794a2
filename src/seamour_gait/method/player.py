"""Strokes played in time, one after another, with no jump between."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from neuromast_core.arrays import Floats
from seamour_gait.joints import JOINTS
from seamour_gait.method.strokes import Stroke

SECOND = 1_000_000_000  # time is in ns, so that cycles never drift
SMOOTHSTEP_PEAK = 1.5  # its greatest speed over its mean
NEUTRAL = np.zeros(len(JOINTS))


class Event(NamedTuple):
    """A cycle begins, or playing stops."""

    stamp: int
    playing: bool
    stroke: str
    cycle: int
    period: float


@dataclass(frozen=True)
class _Move:
    start: int
    end: int
    pose: Callable[[float], Floats]
    """Of the seconds since its start."""
    final_pose: Floats


class Player:
    """Rests at neutral. A stroke that starts elsewhere is joined by a glide, at `glide_speed`."""

    def __init__(self, glide_speed: float) -> None:
        self._glide_speed = glide_speed
        self._pose: Floats = NEUTRAL
        self._move: _Move | None = None
        self._remaining: float = 0
        self._latest: Event | None = None
        self.events: list[Event] = []
        """For the caller to take."""

    def play(self, name: str, stroke: Stroke, cycles: int | None) -> None:
        """After the current cycle, if there is one. None plays without end."""
        self._name, self._beats = name, stroke.beats()
        self._remaining, self._cycle = np.inf if cycles is None else cycles, 0

    def stop(self, now: int) -> None:
        """Glide to neutral from wherever it is."""
        if self._remaining or (self._latest and self._latest.playing):
            self._remaining, self._move = 0, None
            self._note_stop(now)

    def abandon(self, now: int) -> None:
        """Stop with no glide, since the servos have gone to neutral without it."""
        self.stop(now)
        self._move, self._pose = None, NEUTRAL

    def pose(self, now: int, due: int) -> Floats:
        """rad, for the joints to reach by `due`. What has just been asked for begins `now`."""
        self._move = self._move or self._next_move(now)
        while self._move and due >= self._move.end:
            self._pose = self._move.final_pose
            self._move = self._next_move(self._move.end)
        if self._move:
            self._pose = self._move.pose((due - self._move.start) / SECOND)
        return self._pose

    def _next_move(self, start: int) -> _Move | None:
        if not self._remaining:
            self._note_stop(start)
            return self._glide(start, NEUTRAL)
        beats = self._beats

        def pose(time: float) -> Floats:
            return beats.at(np.array([time]))[0][0, :, 0]

        if glide := self._glide(start, first := pose(0)):
            return glide
        self._remaining, self._cycle = self._remaining - 1, self._cycle + 1
        self._note(Event(start, True, self._name, self._cycle, beats.period))
        return _Move(start, start + round(beats.period * SECOND), pose, first)

    def _glide(self, start: int, target: Floats) -> _Move | None:
        origin = self._pose
        duration = SMOOTHSTEP_PEAK * float(np.abs(target - origin).max()) / self._glide_speed

        def pose(time: float) -> Floats:
            fraction = time / duration
            return origin + (target - origin) * fraction**2 * (3 - 2 * fraction)

        return _Move(start, start + int(duration * SECOND), pose, target) if duration else None

    def _note_stop(self, stamp: int) -> None:
        if self._latest and self._latest.playing:
            self._note(self._latest._replace(stamp=max(stamp, self._latest.stamp), playing=False))

    def _note(self, event: Event) -> None:
        self._latest = event
        self.events.append(event)
