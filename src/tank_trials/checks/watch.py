"""The checks themselves, and the verdict that they add up to. Times are in ns."""

import math
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from statistics import median
from typing import Any

from tank_trials.graph.stamps import SECOND

LONGEST_SILENCE = SECOND
SILENT_PERIODS = 5
RATE_TOLERANCE = 0.1
REMEMBERED = 8  # reviews over which rates, clocks and plausibility are judged
SPARE_DISK = 100e6  # bytes
STANDARD_GRAVITY = 9.80665  # m/s²


@dataclass(frozen=True)
class Check:
    subject: str
    passed: bool
    finding: str
    robot: str | None = None

    def __str__(self) -> str:
        return f"{self.subject}: {self.finding}"


@dataclass
class Stream:
    """What has been heard of a topic."""

    topic: str
    rate: float
    """Hz that it should have."""
    sensor: bool
    """An estimate may begin late, and is not held to its rate."""
    quicker: bool = False
    """Whether any higher rate will do."""
    count: int = 0
    stamp: int = 0
    _marks: deque[tuple[int, int]] = field(default_factory=lambda: deque(maxlen=REMEMBERED))
    _heard: int = 0
    _reviewed: int = 0

    def review(self, now: int, began: int) -> Check | None:
        def check(passed: bool, finding: str) -> Check:
            return Check(self.topic, passed, finding, self.topic.split("/")[1])

        if self.count > self._reviewed:
            self._marks.append((self.count, self.stamp))
            self._heard, self._reviewed = now, self.count
        allowed = max(LONGEST_SILENCE, SILENT_PERIODS * SECOND / self.rate)
        if not self.count:
            return check(False, "never heard") if self.sensor and now - began > allowed else None
        if now - self._heard > allowed:
            self._marks.clear()  # the gap must not count against its rate later
            return check(False, "has fallen silent")
        if abs(age := now - self.stamp) > allowed:
            side = "behind" if age > 0 else "ahead of"
            return check(False, f"its stamps are {abs(age) / SECOND:.1f} s {side} the clock")
        (first_count, first_stamp), (count, stamp) = self._marks[0], self._marks[-1]
        if count - first_count < 1 / RATE_TOLERANCE or not self.sensor:
            return check(True, "alive")
        if stamp <= first_stamp:
            return check(False, "its stamps do not advance")
        rate = (count - first_count) * SECOND / (stamp - first_stamp)
        if abs(rate / self.rate - 1) > RATE_TOLERANCE and not (self.quicker and rate > self.rate):
            return check(False, f"{rate:.3g} Hz where {self.rate:g} Hz is due")
        return check(True, f"{rate:.3g} Hz")


def implausible_imu(samples: Sequence[Any]) -> str:
    """The fault in some well separated `sensor_msgs/Imu`, if any."""
    vectors = [(m.linear_acceleration, m.angular_velocity) for m in samples]
    rows = [(a.x, a.y, a.z, w.x, w.y, w.z) for a, w in vectors]
    if not all(map(math.isfinite, rows[-1])):
        return "its values are not finite"
    if len(rows) > 2 and len(set(rows[-3:])) == 1:
        return "its values never change"
    force = median(math.hypot(*row[:3]) for row in rows)
    if not 0.5 < force / STANDARD_GRAVITY < 1.5:
        return f"it feels {force:.3g} m/s² where gravity alone gives 9.81"
    return ""


def check_disk(free: float, recorded: float, elapsed: float, duration: float) -> Check:
    """Whether `free` bytes will do, with so many `recorded` in the first `elapsed` of a trial."""
    needed = recorded / max(elapsed, SECOND) * max(duration - elapsed, 0) + SPARE_DISK
    finding = f"{free / 1e6:,.0f} MB free, and {needed / 1e6:,.0f} MB needed"
    return Check("disk", free >= needed, finding)


@dataclass
class RemoteClock:
    host: str
    _samples: deque[tuple[int, int]] = field(default_factory=lambda: deque(maxlen=REMEMBERED))
    _answered: int = 0

    def answered(self, asked: int, theirs: int, now: int) -> None:
        self._samples.append((now - asked, theirs - (asked + now) // 2))
        self._answered = now

    def review(self, now: int, tolerance: float) -> Check:
        subject = f"host {self.host}"
        if now - self._answered > 2 * LONGEST_SILENCE:
            return Check(subject, False, "does not answer; check its cable")
        # The quickest exchange bounds the offset best, to half of its round trip.
        round_trip, offset = min(self._samples)
        finding = f"its clock is {offset / 1e6:+,.1f} ± {round_trip / 2e6:.1f} ms from this one"
        if abs(offset) - round_trip / 2 > tolerance:
            return Check(subject, False, f"{finding}; synchronise them, as with chrony")
        return Check(subject, True, finding)


class Verdict:
    """The faults that have lasted."""

    def __init__(self, patience: int) -> None:
        self._patience = patience
        self._since: dict[str, int] = {}
        self.faults: dict[str, tuple[int, Check]] = {}
        """By subject: when it first began, and what was found."""

    def weigh(self, checks: Iterable[Check], now: int) -> list[Check]:
        """Those that are failing now, and have been for long enough."""
        failing = {check.subject: check for check in checks if not check.passed}
        self._since = {subject: self._since.get(subject, now) for subject in failing}
        lasting = [c for s, c in failing.items() if now - self._since[s] >= self._patience]
        for check in lasting:
            self.faults.setdefault(check.subject, (self._since[check.subject], check))
        return lasting
