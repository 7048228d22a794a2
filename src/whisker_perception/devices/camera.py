"""Grey frames from a camera or a video file, through OpenCV."""

import math
import time
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, Self, cast

from neuromast_core.errors import InputError
from neuromast_core.extras import require
from neuromast_core.threads import cores
from whisker_perception.layout import RATE, SLOWEST_RATE
from whisker_perception.spots import Frame

FRAME_SIZE = (1280, 1024)  # the paper's; a camera is asked for it
# USB 2 carries 1280 × 1024 uncompressed at under 10 Hz, and OpenCV tries those formats first.
PIXEL_FORMATS = ("GREY", "YUYV", "MJPG")  # of equally good ones, the first is taken
BUFFERS = 10  # frames that the driver holds; OpenCV allows no more
RATE_TOLERANCE = 0.01  # so that 29.97 Hz is 30
MOST_PIXELS = 4096 * 4096  # of a frame
DECODERS, AHEAD = 4, 8  # threads at most, and frames, for Motion JPEG
LUMA_FIRST = (b"Y800", b"I420", b"Y42B", b"444P")  # formats that begin with a plane of 8-bit grey


class Camera:
    """`source` is a camera's number or a file.

    `rate` in Hz overrides what a file says. A camera is asked for it, and must agree.
    """

    def __init__(self, source: int | Path, rate: float | None = None) -> None:
        require("camera")
        import cv2

        self.live = isinstance(source, int)
        self.name = f"camera {source}" if self.live else str(source)
        if isinstance(source, int):
            self._capture = cv2.VideoCapture(source, cv2.CAP_V4L2)
        elif source.is_file():
            # An absolute path, since FFmpeg would take a name such as `rtp:1` for an address.
            self._capture = cv2.VideoCapture(str(source.resolve()), cv2.CAP_FFMPEG)
        else:
            raise InputError(f"there is no video file {source}")
        if not self._capture.isOpened():
            advice = "check that it is connected" if self.live else "save it as AVI, MP4 or MKV"
            raise InputError(f"{self.name} cannot be opened; {advice}")
        if self.live:
            self._choose_format(rate or RATE)
        self._stated_rate = self._capture.get(cv2.CAP_PROP_FPS)
        self.rate = rate or self._stated_rate
        self.length = max(int(self._capture.get(cv2.CAP_PROP_FRAME_COUNT)), 0)
        """The frames that a file says it holds."""
        sides = cv2.CAP_PROP_FRAME_HEIGHT, cv2.CAP_PROP_FRAME_WIDTH
        self._shape = tuple(int(self._capture.get(side)) for side in sides)
        if fault := self._fault():
            self.close()
            raise InputError(f"{self.name} has {fault}")

        self._jpeg = False
        if self.live:
            if self._code(cv2.CAP_PROP_FOURCC) == b"MJPG":
                self._jpeg = self._capture.set(cv2.CAP_PROP_CONVERT_RGB, 0)
            return
        # FFmpeg decodes other formats ahead on several threads, and this one only on the caller's.
        turned = self._capture.get(cv2.CAP_PROP_ORIENTATION_META)
        if self._code(cv2.CAP_PROP_FOURCC) == b"MJPG" and not turned:
            self._jpeg = self._capture.set(cv2.CAP_PROP_FORMAT, -1)
        elif self._code(cv2.CAP_PROP_CODEC_PIXEL_FORMAT) in LUMA_FIRST:
            # Making colour of it would take longer than all the tracking.
            self._capture.set(cv2.CAP_PROP_CONVERT_RGB, 0)
            cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)  # it warns each frame

    def frames(self) -> Iterator[tuple[float, Frame]]:
        """Each with its time in s: a file's own, or since 1970 by a camera driver's stamp."""
        import cv2

        for moment, image in self._decoded() if self._jpeg else self._retrieved():
            if image is not None:
                grey = image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
                yield moment, cast("Frame", grey)

    def _choose_format(self, rate: float) -> None:
        """The nearest in size, since the scale rests on that, and then the nearest in rate."""
        import cv2

        def ask_for(pixel_format: str) -> tuple[float, float]:
            self._capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*pixel_format))
            sides = cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT
            for setting, value in (*zip(sides, FRAME_SIZE, strict=True), (cv2.CAP_PROP_FPS, rate)):
                self._capture.set(setting, value)
            # A driver gives the nearest that it has, and calls that success.
            size = math.dist([*map(self._capture.get, sides)], FRAME_SIZE)
            return size, abs(self._capture.get(cv2.CAP_PROP_FPS) - rate)

        self._capture.set(cv2.CAP_PROP_BUFFERSIZE, BUFFERS)
        ask_for(min(PIXEL_FORMATS, key=ask_for))

    def _retrieved(self) -> Iterator[tuple[float, Any]]:
        import cv2

        # V4L2 stamps a frame by the monotonic clock, as it is captured.
        origin = time.time() - time.monotonic() if self.live else 0
        slowed = 1 if self.live else self._stated_rate / self.rate
        while self._capture.grab():
            moment = origin + slowed * self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
            retrieved, image = self._capture.retrieve()
            if retrieved:
                yield moment, image

    def _decoded(self) -> Iterator[tuple[float, Any]]:
        waiting: deque[Future[tuple[float, Any]]] = deque()
        with ThreadPoolExecutor(min(cores(), DECODERS)) as pool:
            for packet in self._retrieved():
                waiting.append(pool.submit(self._decode, *packet))
                while waiting and (len(waiting) > AHEAD or waiting[0].done()):
                    yield waiting.popleft().result()
            yield from (each.result() for each in waiting)

    def _decode(self, moment: float, jpeg: Any) -> tuple[float, Any]:
        import cv2

        image = cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE | cv2.IMREAD_IGNORE_ORIENTATION)
        if image is not None and image.shape != self._shape:
            raise InputError(f"{self.name} is interlaced or damaged; save it with whole frames")
        return moment, image

    def _code(self, setting: int) -> bytes:
        return int(self._capture.get(setting)).to_bytes(8, "little", signed=True)[:4]

    def _fault(self) -> str | None:
        rows, columns = self._shape
        if rows * columns > MOST_PIXELS:
            return f"frames of {columns} × {rows}, over {MOST_PIXELS:,} pixels; crop or shrink them"
        stated = self._stated_rate
        agrees = math.isclose(stated, self.rate, rel_tol=RATE_TOLERANCE)
        if self.live and (stated < SLOWEST_RATE or not agrees):
            return (
                f"{stated:g} frames a second at {columns} × {rows}, and "
                f"{max(self.rate, SLOWEST_RATE):g} are needed; "
                "`v4l2-ctl --list-formats-ext` shows what it can do"
            )
        if self.rate < SLOWEST_RATE:
            return (
                f"{self.rate:g} frames a second, and {SLOWEST_RATE} are needed; "
                "if it was captured faster than it plays, give that rate"
            )
        return None

    def close(self) -> None:
        self._capture.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
