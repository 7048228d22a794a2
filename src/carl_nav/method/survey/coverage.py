"""Which parts of the tank have been swept, and where to sweep next."""

import numpy as np

from carl_nav.method.survey.settings import SurveySettings
from neuromast_core.arrays import Floats, Ints
from neuromast_core.errors import InputError

STATION_SPACING = 0.25  # m along a lane
REACH = 0.12  # m within which a station is passed
LANE_CHANGE = 2.0  # how much dearer a metre across the lanes is than one along them
TURN_COST = 0.15  # m, for a station right behind
BLIND_BERTH = 0.25  # m inside its share, for a robot that cannot hear where its neighbours are
MAX_STATIONS = 20_000


class Coverage:
    """Stations on lanes along the tank, each with a count of the passes over it.

    The next is the nearest of those most overdue, so lanes are followed to their ends, and
    whatever a detour or a lost robot left out is made up before anything is swept twice.
    """

    def __init__(self, settings: SurveySettings, tank: tuple[float, float], batch: int) -> None:
        self._along = int(np.argmax(tank))
        self._length, width = max(tank), min(tank)
        margin = min(settings.wall_margin, width / 4)
        lanes = int(np.ceil((width - 2 * margin) / settings.lane_spacing))
        end = min(margin + settings.lane_spacing / 2, self._length / 2)
        stops = int(np.ceil((self._length - 2 * end) / STATION_SPACING)) + 1
        if (2 * lanes + 1) * stops > MAX_STATIONS:
            raise InputError(
                f"a survey of a {tank[0]} × {tank[1]} m tank needs over {MAX_STATIONS:,} "
                "stations; raise navigator.survey.lane_spacing, or survey a part of it"
            )
        across, along = np.meshgrid(
            np.linspace(margin, width - margin, 2 * lanes + 1),
            np.linspace(end, self._length - end, stops),
        )
        self._grid = np.array([along.ravel(), across.ravel()], np.float32)
        self._second_pass = np.tile(np.arange(2 * lanes + 1) % 2 == 0, stops)
        self._blind = settings.link == "surface"
        self.visits = np.zeros((batch, along.size), np.uint16)

    def next_station(self, position: Floats, heading: Floats, rank: Ints, robots: Ints) -> Floats:
        """[batch, 2]. The tank is cut across into equal shares; this robot's is number `rank`."""
        axes = [self._along, 1 - self._along]
        here = position[:, axes].astype(np.float32)
        stops = self._stops(rank, robots)
        along, across = stops - here[:, :1], self._grid[1] - here[:, 1:]
        distance = np.sqrt(along * along + across * across)
        share = (self._grid[0] / self._length * robots[:, None].astype(np.float32)).astype(np.int8)
        mine = share == rank[:, None]
        mine |= ~mine.any(axis=1, keepdims=True)  # more robots than stops along a lane

        due = 2 * self.visits.astype(np.int32) + self._second_pass
        most_overdue = np.where(mine, due, np.iinfo(np.int32).max).min(axis=1, keepdims=True)
        passed = (distance < REACH) & (due <= most_overdue)
        self.visits += passed

        facing = np.column_stack([np.cos(heading), np.sin(heading)])[:, axes].astype(np.float32)
        ahead = (along * facing[:, :1] + across * facing[:, 1:]) / (distance + 1e-6)
        cost = np.abs(along) + LANE_CHANGE * np.abs(across) - TURN_COST / 2 * ahead
        cost += np.float32(8 * self._length) * (due + 2 * passed - most_overdue).astype(np.float32)
        cost[~mine] = np.inf
        best = cost.argmin(axis=1)
        return np.column_stack([stops[np.arange(len(best)), best], self._grid[1, best]])[:, axes]

    def _stops(self, rank: Ints, robots: Ints) -> Floats:
        """m along the tank to each station, [batch, stations], drawn back from other shares."""
        stops = np.broadcast_to(self._grid[0], self.visits.shape)
        if not self._blind:
            return stops
        size = (self._length / robots)[:, None]
        berth = np.minimum(BLIND_BERTH, size / 2)
        start = rank[:, None] * size
        # Every second pass moves the strip between two shares aside, so that it too is swept.
        shift = (berth + REACH) * self._second_pass
        drawn_back: Floats = stops.clip(start + berth, start + size - berth) + shift
        return drawn_back.clip(max=self._grid[0].max()).astype(np.float32)
