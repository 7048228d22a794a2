"""Grey frames from a V4L2 camera, through OpenCV."""

import math
import time
from collections.abc import Iterator
from typing import Any, Self, cast

from neuromast_core.errors import InputError
from neuromast_core.extras import require
from neuromast_core.video.jpegs import decoded_jpegs
from neuromast_core.video.video_file import MOST_PIXELS, Frame, Needs

# USB 2 carries 1280 × 1024 uncompressed at under 10 Hz, and OpenCV tries those formats first.
PIXEL_FORMATS = ("GREY", "YUYV", "MJPG")  # of equally good ones, the first is taken
BUFFERS = 10  # frames that the driver holds; OpenCV allows no more
RATE_TOLERANCE = 0.01  # so that 29.97 Hz is 30


class Camera:
    """The camera with this number is asked for `rate` in Hz, and must agree."""

    live = True

    def __init__(self, number: int, needs: Needs, rate: float | None = None) -> None:
        require("camera", "cv2")
        import cv2

        self.name, self._needs = f"camera {number}", needs
        self._capture = cv2.VideoCapture(number, cv2.CAP_V4L2)
        if not self._capture.isOpened():
            raise InputError(f"{self.name} cannot be opened; check that it is connected")
        self._choose_format(rate or needs.rate)
        self._stated_rate = self._capture.get(cv2.CAP_PROP_FPS)
        self.rate = rate or self._stated_rate
        sides = cv2.CAP_PROP_FRAME_HEIGHT, cv2.CAP_PROP_FRAME_WIDTH
        self._shape = tuple(int(self._capture.get(side)) for side in sides)
        if fault := self._fault():
            self.close()
            raise InputError(f"{self.name} has {fault}")
        jpeg = self._capture.get(cv2.CAP_PROP_FOURCC) == cv2.VideoWriter.fourcc(*"MJPG")
        self._jpeg = jpeg and self._capture.set(cv2.CAP_PROP_CONVERT_RGB, 0)

    def frames(self) -> Iterator[tuple[float, Frame]]:
        """Each with its driver's stamp, in s since 1970."""
        import cv2

        for moment, image in decoded_jpegs(self._retrieved()) if self._jpeg else self._retrieved():
            if image.shape[:2] != self._shape:
                raise InputError(f"{self.name} gives interlaced or damaged frames")
            grey = image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
            yield moment, cast("Frame", grey)

    def _choose_format(self, rate: float) -> None:
        """The nearest in size, since the scale rests on that, and then the nearest in rate."""
        import cv2

        wanted = self._needs.size

        def ask_for(pixel_format: str) -> tuple[float, float]:
            self._capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*pixel_format))
            sides = cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT
            for setting, value in (*zip(sides, wanted, strict=True), (cv2.CAP_PROP_FPS, rate)):
                self._capture.set(setting, value)
            # A driver gives the nearest that it has, and calls that success.
            size = math.dist([*map(self._capture.get, sides)], wanted)
            return size, abs(self._capture.get(cv2.CAP_PROP_FPS) - rate)

        self._capture.set(cv2.CAP_PROP_BUFFERSIZE, BUFFERS)
        ask_for(min(PIXEL_FORMATS, key=ask_for))

    def _retrieved(self) -> Iterator[tuple[float, Any]]:
        import cv2

        # V4L2 stamps a frame by the monotonic clock, as it is captured.
        origin = time.time() - time.monotonic()
        while self._capture.grab():
            moment = origin + self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
            retrieved, image = self._capture.retrieve()
            if retrieved:
                yield moment, image

    def _fault(self) -> str | None:
        rows, columns = self._shape
        if rows * columns > MOST_PIXELS:
            return f"frames of {columns} × {rows}, over {MOST_PIXELS:,} pixels; crop or shrink them"
        stated, slowest = self._stated_rate, self._needs.slowest
        agrees = math.isclose(stated, self.rate, rel_tol=RATE_TOLERANCE)
        if stated < slowest or not agrees:
            return (
                f"{stated:g} frames a second at {columns} × {rows}, and "
                f"{max(self.rate, slowest):g} are needed; "
                "`v4l2-ctl --list-formats-ext` shows what it can do"
            )
        return None

    def close(self) -> None:
        self._capture.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
