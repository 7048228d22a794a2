"""Noticing that a camera has moved, after which neither its background nor its scale holds."""

from collections import deque
from collections.abc import Iterable
from typing import cast

import cv2
import numpy as np

from neuromast_core.arrays import Floats
from neuromast_core.errors import InputError
from neuromast_core.video.video_file import Frame

PERIOD = 0.2  # s between looks
LOOKS = 5  # of which most must agree, since ripples shift the floor to and fro
THUMBNAIL = 320  # pixels that it keeps of the longer side, at least
MOVED = 0.002  # of that side, which is 1 cm of a 5 m tank
LEAST_MOVED = 1.5  # pixels
SURE = 0.15  # the height of a correlation's peak; unrelated images give under 0.1


class Steadiness:
    """Phase correlation in each quarter of the image, so that a turn or a zoom shows too."""

    def __init__(
        self, name: str, scene: Frame, robots: Iterable[tuple[Floats, float]] = ()
    ) -> None:
        """`robots` are the centres and lengths of any that are in the `scene`."""
        self._name, self._factor = name, max(max(scene.shape) // THUMBNAIL, 1)
        self._limit = max(MOVED * max(scene.shape), LEAST_MOVED)
        small = self._shrunk(scene)
        mask = np.zeros_like(small)
        for centre, length in robots:
            u, v, radius = (round(each / self._factor) for each in (*centre, 1.5 * length))
            cv2.circle(mask, (u, v), radius, 1, cv2.FILLED)
        self._scene = _quarters(cast("Frame", cv2.inpaint(small, mask, 3, cv2.INPAINT_TELEA)))
        self._window = cv2.createHanningWindow(self._scene[0].shape[::-1], cv2.CV_32F)
        self._looks: deque[tuple[float, Floats]] = deque(maxlen=LOOKS)
        self._first: Floats | None = None
        self._began: float | None = None

    def check(self, frame: Frame, time: float) -> None:
        if self._looks and time - self._looks[-1][0] < PERIOD:
            return
        self._began = time if self._began is None else self._began
        shifts = np.zeros((4, 2))
        for index, quarter in enumerate(_quarters(self._shrunk(frame))):
            shift, peak = cv2.phaseCorrelate(self._scene[index].copy(), quarter, self._window)
            shifts[index] = np.multiply(shift, self._factor) if peak > SURE else np.nan
        self._looks.append((time, shifts))
        if len(self._looks) < LOOKS:
            return
        recent = np.array([each for _, each in self._looks])
        usual = np.sort(recent, axis=0)[LOOKS // 2]  # NaN sorts last
        steady = (np.linalg.norm(recent - usual, axis=-1) < self._limit / 2).sum(axis=0) > LOOKS / 2
        usual[~steady] = np.nan
        self._first = usual if self._first is None else self._first
        self._first = np.where(np.isnan(self._first), usual, self._first)
        moves = np.linalg.norm(usual - self._first, axis=-1)
        if (moves > self._limit).sum() >= 2:
            when = self._looks[LOOKS // 2][0] - self._began
            raise InputError(
                f"{self._name}: the camera moved by {np.nanmax(moves):.0f} pixels at about "
                f"{when:.1f} s, so positions before and after do not agree; track and calibrate "
                "each part by itself"
            )

    def _shrunk(self, frame: Frame) -> Frame:
        rows, columns = (side // self._factor for side in frame.shape)
        whole = frame[: rows * self._factor, : columns * self._factor]
        return cast("Frame", cv2.resize(whole, (columns, rows), interpolation=cv2.INTER_AREA))


def _quarters(image: Frame) -> list[Floats]:
    """Each of a size that transforms quickly, and with no mean for the window to shape."""
    rows, columns = (side // 2 // 8 * 8 for side in image.shape)
    parts = (
        image[down, across].astype(np.float32)
        for down in (np.s_[:rows], np.s_[-rows:])
        for across in (np.s_[:columns], np.s_[-columns:])
    )
    return [part - part.mean() for part in parts]
