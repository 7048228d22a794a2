"""Commands that take a swimmer through waypoints."""

import numpy as np

from neuromast_core.arrays import Flags, Floats

REACHED = 0.1  # m, seen from above
PASSED = 0.4  # m within which a waypoint that falls behind is not turned back for
TURN_GAIN, CLIMB_GAIN = 1.3, 0.3  # 1/s
FASTEST_TURN, FASTEST_CLIMB = 0.35, 0.06  # rad/s and m/s


class Route:
    """It turns towards each waypoint in turn, and stops after the last."""

    def __init__(self, waypoints: Floats, speed: float, batch: int = 1) -> None:
        """`waypoints` are [n, 3], in m."""
        self._waypoints, self._speed = waypoints, speed
        self.passed = np.zeros(batch, int)

    @property
    def finished(self) -> Flags:
        return np.equal(self.passed, len(self._waypoints))

    def command(self, position: Floats, heading: Floats) -> Floats:
        """m/s ahead, rad/s and m/s up, [batch, 3], from m [batch, 3] and rad."""
        ahead, _ = self._next(position, heading)
        behind = (np.abs(ahead) < PASSED) & (ahead.real < 0)
        self.passed += ~self.finished & ((np.abs(ahead) < REACHED) | behind)
        ahead, above = self._next(position, heading)
        turn = np.clip(TURN_GAIN * np.angle(ahead), -FASTEST_TURN, FASTEST_TURN)
        climb = np.clip(CLIMB_GAIN * above, -FASTEST_CLIMB, FASTEST_CLIMB)
        speed = np.full(len(turn), self._speed)
        return np.where(self.finished[:, None], 0.0, np.column_stack([speed, turn, climb]))

    def _next(self, position: Floats, heading: Floats) -> tuple[Floats, Floats]:
        """m to the next waypoint: ahead + i·left, and up."""
        x, y, z = (self._waypoints.take(self.passed, axis=0, mode="clip") - position).T
        return (x + 1j * y) * np.exp(-1j * heading), z
