"""Named robots under one camera, a frame at a time, with no frames to come to learn from."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from neuromast_core.arrays import Floats
from neuromast_core.errors import InputError
from neuromast_core.video.video_file import Frame
from tank_trials.graph.pose import LocatorSettings
from tank_trials.tracking.camera import Lens, by_known_points
from tank_trials.tracking.finders import ByBackground, ByMarkers, Spot, check_size
from tank_trials.tracking.steadiness import Steadiness
from tank_trials.tracking.view import View, at_corners

NEAR_START = 0.4  # m from its start, within which all of a robot must lie
RETRY = 1.0  # s between attempts to find the robots at their starts


class Place(NamedTuple):
    x: float
    y: float
    heading: float | None


class Overhead:
    def __init__(
        self, name: str, robots: Mapping[str, LocatorSettings], tank: Sequence[float]
    ) -> None:
        self._name, self._robots = name, robots
        self._shared = shared = next(iter(robots.values()))
        corners = at_corners(shared.corners, tank) if shared.corners else np.empty((0, 4))
        self._known = known = np.vstack([corners, *shared.known])
        self._lens = Lens(*shared.lens) if shared.lens else None
        place = np.array(shared.place) if shared.place else None
        self._views = {
            robot: View(None, None, known, self._lens, each.depth, place if each.depth else None)
            for robot, each in robots.items()
        }
        for view in self._views.values():
            view.from_above(known[:, :2])  # which refuses points that fit no camera
        self._numbers = {name: r.marker for name, r in robots.items() if r.marker is not None}
        self._finder: ByMarkers | ByBackground | None = None
        if self._numbers:
            self._finder = ByMarkers(shared.dictionary, len(robots))
        self._steadiness: Steadiness | None = None
        self._tried, self._moved = -math.inf, ""

    def locate(self, time: float, frame: Frame) -> dict[str, Place | str]:
        """For each robot, its place; or why it has none, which is empty if it is merely unseen."""
        check_size(self._name, frame)
        spots = self._finder.find(frame, time) if self._finder else self._begin(frame, time)
        if self._finder is None:
            fault = f"{self._name} does not show a robot within {NEAR_START:g} m of each start"
            return dict.fromkeys(self._robots, fault)
        if spots and not self._steadiness:
            robots = [(spot.centre, spot.length) for spot in spots.values()]
            self._steadiness = Steadiness(self._name, frame, robots)
        if self._steadiness and not self._moved:
            try:
                self._steadiness.check(frame, time)
            except InputError as error:
                self._moved = str(error)
        return {name: self._moved or self._place(name, spots) for name in self._robots}

    def _place(self, name: str, spots: Mapping[int, Spot]) -> Place | str:
        number = self._numbers[name]
        if isinstance(self._finder, ByBackground) and number in self._finder.identities.lost:
            return "it can no longer be told from another robot; markers would tell them apart"
        if not (spot := spots.get(number)):
            return ""
        pixels = np.array([spot.centre, spot.centre if spot.front is None else spot.front])
        (x, y), (ahead_x, ahead_y) = self._views[name].from_above(pixels)
        return Place(x, y, None if spot.front is None else math.atan2(ahead_y - y, ahead_x - x))

    def _begin(self, frame: Frame, time: float) -> dict[int, Spot]:
        if time - self._tried < RETRY:
            return {}
        self._tried = time
        starts = np.array([each.start for each in self._robots.values()])
        within = np.zeros_like(frame)
        for start in starts:
            box = self._in_pixels(
                start + NEAR_START * np.array([[-1, -1], [-1, 1], [1, -1], [1, 1]])
            )
            (left, top), (right, bottom) = np.sort(box.clip(0).astype(int), axis=0)[[0, -1]]
            within[top:bottom, left:right] = 1
        finder = ByBackground.learnt([frame], len(starts), self._shared.shade, within)
        if not finder or len(spots := finder.find(frame, time)) < len(starts):
            return {}
        centres = np.array([spot.centre for spot in spots.values()])
        apart = np.linalg.norm(self._in_pixels(starts)[:, None] - centres, axis=-1)
        numbers = np.array(list(spots))[linear_sum_assignment(apart**2)[1]]
        self._finder, self._numbers = finder, dict(zip(self._robots, numbers.tolist(), strict=True))
        return spots

    def _in_pixels(self, places: Floats) -> Floats:
        """Of points of the surface."""
        seen, known = self._known[:, :2], self._known[:, 2:]
        if not self._lens:
            return by_known_points(places, known, seen)
        return self._lens.distort(by_known_points(places, known, self._lens.undistort(seen)))
