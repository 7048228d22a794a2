"""The two ways to find robots in frames: by their background, and by ArUco markers."""

from collections.abc import Sequence
from typing import NamedTuple, Self, cast

import cv2
import numpy as np

from neuromast_core.arrays import Floats
from neuromast_core.errors import InputError, unknown
from neuromast_core.video.video_file import Frame, Needs
from tank_trials.tracking.background import Background, Look, Shade, learn, shaded
from tank_trials.tracking.identities import Identities

NEEDS = Needs((1920, 1080), 30, 1, "--fps or locator.rate")
WORKING_SIDE = 1280  # pixels to within which a frame is halved, unless its robots are too small
SMALL = 30  # pixels of a robot
LEAST_SIDE = 32  # pixels of a frame
REFRESH = 0.5  # s between refreshes of the background
SEARCH, HURRIED_SEARCH = 1.0, 0.2  # s between searches of a whole frame; and while one is missing


class Spot(NamedTuple):
    centre: Floats
    """Its column and row, with the first pixel's centre at (0, 0)."""
    length: float
    """Pixels."""
    front: Floats | None = None
    """The middle of a marker's top edge."""


class ByBackground:
    def __init__(self, background: Background, look: Look, robots: int, halvings: int) -> None:
        self.look, self.identities = look, Identities(robots, look)
        self._background, self._halvings = background, halvings
        self._refreshed = -np.inf
        self.still: list[Floats] = []
        """The pixels of what never moved, and was taken for robots by its look."""

    @classmethod
    def learnt(
        cls, frames: Sequence[Frame], robots: int, shade: Shade | None, within: Frame | None = None
    ) -> Self | None:
        """None if nothing in the frames looks like a robot. `within` is 1 where they may be."""
        most = max(int(np.ceil(np.log2(max(frames[0].shape) / WORKING_SIDE))), 0)
        for halvings in range(most, -1, -1):
            small = [_halved(frame, halvings) for frame in frames]
            lesson = learn(
                small, robots, shade, within if within is None else _halved(within, halvings)
            )
            if lesson and (lesson[1].area >= SMALL or not halvings):
                background, look, still = lesson
                finder = cls(background, look, robots, halvings)
                finder.still = [finder._in_frame(mark.centre) for mark in still]
                return finder
        return None

    @property
    def length(self) -> float:
        """Of a robot, in the frame's pixels."""
        return self.look.length * (1 << self._halvings)

    def find(self, frame: Frame, time: float) -> dict[int, Spot]:
        small = shaded(_halved(frame, self._halvings), self.look.shade)
        found = self.identities.update(self.look.blobs(self._background.contrast(small)), time)
        if time - self._refreshed >= REFRESH:
            self._background.refresh(small, self.look)
            self._refreshed = time
        return {number: Spot(self._in_frame(at), self.length) for number, at in found.items()}

    def _in_frame(self, position: Floats) -> Floats:
        return (position + 0.5) * (1 << self._halvings) - 0.5


class ByMarkers:
    """A whole frame is slow to search, so each marker is first sought where it last was."""

    def __init__(self, dictionary: str, robots: int) -> None:
        names = {n[5:].lower(): n for n in dir(cv2.aruco) if n.startswith("DICT_")}
        if (name := names.get(dictionary.lower().removeprefix("dict_"))) is None:
            raise unknown("dictionary of markers", dictionary, names)
        codes = cv2.aruco.getPredefinedDictionary(getattr(cv2.aruco, name))
        options = cv2.aruco.DetectorParameters()
        options.cornerRefinementMethod = cv2.aruco.CORNER_REFINE_SUBPIX
        self._detector, self._robots = cv2.aruco.ArucoDetector(codes, options), robots
        self._last: dict[int, Spot] = {}
        self._complete = False
        self._searched = -np.inf

    def find(self, frame: Frame, time: float) -> dict[int, Spot]:
        found: dict[int, Spot] = {}
        for number, spot in self._last.items():
            if number not in found:
                left, top = np.maximum(spot.centre - 2 * spot.length, 0).astype(int)
                right, bottom = (spot.centre + 2 * spot.length).astype(int)
                found |= self._detect(frame[top:bottom, left:right], (left, top))
        complete = len(found) >= self._robots
        wait = SEARCH if complete else 0 if self._complete else HURRIED_SEARCH
        if time - self._searched >= wait:
            found, self._searched = found | self._detect(frame, (0, 0)), time
        self._last |= found
        self._complete = complete
        return found

    def _detect(self, image: Frame, corner: tuple[int, int]) -> dict[int, Spot]:
        outlines, ids, _ = self._detector.detectMarkers(image)
        numbers = list(map(int, np.ravel(ids))) if outlines else []
        spots = {}
        for number, outline in zip(numbers, outlines, strict=True):
            if numbers.count(number) == 1:  # of two alike, neither is known to be the robot
                corners = np.reshape(outline, (4, 2)).astype(float) + corner
                side = float(np.hypot(*corners[1] - corners[0]))
                spots[number] = Spot(corners.mean(axis=0), side, corners[:2].mean(axis=0))
        return spots


def check_size(name: str, frame: Frame) -> None:
    if min(frame.shape) < LEAST_SIDE or max(frame.shape) > 16 * min(frame.shape):
        rows, columns = frame.shape
        raise InputError(f"{name} has frames of {columns} × {rows}, too narrow to track in")


def _halved(frame: Frame, times: int) -> Frame:
    for _ in range(times):
        rows, columns = (side // 2 for side in frame.shape)
        even = frame[: 2 * rows, : 2 * columns]
        frame = cast("Frame", cv2.resize(even, (columns, rows), interpolation=cv2.INTER_AREA))
    return np.ascontiguousarray(frame)
