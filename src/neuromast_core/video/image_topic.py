"""Grey frames from any camera that has a ROS driver, as `sensor_msgs/Image`."""

from collections.abc import Iterator
from contextlib import suppress
from queue import Empty, Full, Queue
from typing import Any, cast

import numpy as np

from neuromast_core.errors import InputError
from neuromast_core.extras import require
from neuromast_core.video.video_file import MOST_PIXELS, Frame

BACKLOG = 20  # frames; a tracker further behind misses some, which shows in its rate
PATIENCE = 0.1  # s between looks at whether it was closed

# Bytes a pixel; and which of them is the grey level, or OpenCV's conversion.
ENCODINGS: dict[str, tuple[int, int | str]] = {
    "mono8": (1, 0),
    "8UC1": (1, 0),
    "mono16": (2, 1),
    "yuv422": (2, 1),
    "uyvy": (2, 1),
    "yuv422_yuy2": (2, 0),
    "yuyv": (2, 0),
    "rgb8": (3, "RGB"),
    "bgr8": (3, "BGR"),
    "rgba8": (4, "RGBA"),
    "bgra8": (4, "BGRA"),
    **{f"bayer_{tile}8": (1, f"Bayer{tile.upper()}") for tile in ("rggb", "bggr", "gbrg", "grbg")},
}


class ImageTopic:
    """One thread `put`s the messages, and another takes their `frames`."""

    live = True

    def __init__(self, topic: str, rate: float | None) -> None:
        require("camera", "cv2")
        self.name, self.rate = topic, rate
        self._images: Queue[Any] = Queue(BACKLOG)
        self._begun = self._closed = False

    def put(self, image: Any) -> None:
        if self._begun:
            with suppress(Full):
                self._images.put_nowait(image)

    def frames(self) -> Iterator[tuple[float, Frame]]:
        """Each with its driver's stamp, in s since 1970."""
        self._begun = True
        while not self._closed:
            try:
                image = self._images.get(timeout=PATIENCE)
            except Empty:
                continue
            yield image.header.stamp.sec + image.header.stamp.nanosec / 1e9, self._grey(image)

    def close(self) -> None:
        self._closed = True

    def _grey(self, image: Any) -> Frame:
        import cv2

        if image.encoding not in ENCODINGS:
            raise InputError(
                f"{self.name} is encoded as {image.encoding!r}; "
                f"set its driver to one of {', '.join(ENCODINGS)}"
            )
        size, grey = ENCODINGS[image.encoding]
        rows, columns = image.height, image.width
        whole = image.step >= columns * size and len(image.data) == rows * image.step
        if not (whole and 0 < rows * columns <= MOST_PIXELS):
            raise InputError(
                f"{self.name} has a frame of {columns} × {rows} in {len(image.data):,} bytes; "
                f"it must be whole, and of at most {MOST_PIXELS:,} pixels"
            )
        lines = np.frombuffer(image.data, np.uint8).reshape(rows, image.step)
        pixels = lines[:, : columns * size].reshape(rows, columns, size)
        if isinstance(grey, str):
            return cast("Frame", cv2.cvtColor(pixels, getattr(cv2, f"COLOR_{grey}2GRAY")))
        high_byte_first = image.encoding == "mono16" and image.is_bigendian
        return np.ascontiguousarray(pixels[..., 0 if high_byte_first else grey])
