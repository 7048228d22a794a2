"""Motion JPEG's frames, which FFmpeg and OpenCV would decode only on the caller's thread."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from neuromast_core.threads import cores

DECODERS, AHEAD = 4, 8  # threads and frames, at most

Time = TypeVar("Time")


def decoded_jpegs(jpegs: Iterable[tuple[Time, Any]]) -> Iterator[tuple[Time, Any]]:
    """Grey images in order, from arrays of bytes. A damaged one is left out."""
    import cv2

    flags = cv2.IMREAD_GRAYSCALE | cv2.IMREAD_IGNORE_ORIENTATION
    waiting: deque[tuple[Time, Future[Any]]] = deque()

    def finished(keep: int) -> Iterator[tuple[Time, Any]]:
        while waiting and (len(waiting) > keep or waiting[0][1].done()):
            time, decoding = waiting.popleft()
            if (image := decoding.result()) is not None:
                yield time, image

    with ThreadPoolExecutor(min(cores(), DECODERS)) as pool:
        for time, jpeg in jpegs:
            waiting.append((time, pool.submit(cv2.imdecode, jpeg, flags)))
            yield from finished(AHEAD)
        yield from finished(0)
