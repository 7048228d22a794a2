"""A video in any container and codec that FFmpeg reads, on its frames' own times.

The rate in a file's header is often a mean over its dropped frames, or a placeholder. So it is
believed only if the usual step between the frames' times agrees.
"""

from collections.abc import Iterator
from contextlib import ExitStack, suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any

import av
import numpy as np
from numpy.typing import NDArray

from neuromast_core.errors import InputError
from neuromast_core.video.jpegs import decoded_jpegs
from neuromast_core.video.video_file import check_pixels

SURVEYED = 100  # frames whose times give the rate
RATE_ERROR = 0.005  # of a header's rate that is believed
ROUNDING = 0.99  # ticks, between two times

Timed = tuple[int | None, NDArray[Any]]
"""A frame's time in its stream's ticks, and its image."""


class Movie:
    def __init__(self, path: Path, opened: ExitStack) -> None:
        self._path = path
        try:
            with self._open() as container:
                self._survey(container)
            self._container = opened.enter_context(self._open())
        except (av.FFmpegError, IndexError):
            raise InputError(f"{path} cannot be opened; save it as AVI, MP4, MKV or TIFF") from None

    def _open(self) -> Any:
        # An absolute path, since FFmpeg would take a name such as `rtp:1` for an address.
        return av.open(str(self._path.resolve()))

    def _survey(self, container: Any) -> None:
        stream = container.streams.video[0]
        self.shape: tuple[int, int] = stream.codec_context.height, stream.codec_context.width
        check_pixels(str(self._path), self.shape)
        self._turns: int | None = None
        self._counted = container.format.name == "avi"  # which stores only decoding times
        ticks = []
        for packet in chain(islice(_packets(container), SURVEYED), [None]):
            if packet is not None:
                ticks.append(packet.dts if self._counted else packet.pts)
            if self._turns is None and (frames := _decoded(packet, stream)):
                self._turns = round(frames[0].rotation / 90)

        self.rate: float | None = None
        self.length = int(len(ticks) == 1)
        untimed = container.format.flags & av.format.Flags.no_timestamps.value
        if untimed or None in ticks or not ticks:
            return
        self._tick = float(stream.time_base)
        self.rate = _rate(stream, np.diff(np.unique(ticks)))
        if self._counted:
            lasting = stream.frames * self._tick
        elif stream.duration:
            lasting = stream.duration * self._tick
        else:  # the file's length may be that of its sound
            lasting = (container.duration or 0) / av.time_base * (len(container.streams) == 1)
        self.length = round(lasting * self.rate)

    def images(self) -> Iterator[tuple[float, NDArray[Any]]]:
        origin, periods = None, -1.0
        for ticks, image in self._frames():
            if image.shape != self.shape:
                raise InputError(
                    f"{self._path} is interlaced or damaged; save it with whole frames"
                )
            periods += 1
            if self.rate and ticks is not None:
                origin = ticks if origin is None else origin
                periods = (ticks - origin) * self._tick * self.rate
                # Times are rounded to a tick, which in Matroska is a whole millisecond.
                if abs(periods - round(periods)) < ROUNDING * self._tick * self.rate:
                    periods = round(periods)
            yield periods, np.rot90(image, self._turns or 0)

    def key_images(self, count: int) -> list[NDArray[Any]]:
        with self._open() as container:
            keys = sum(packet.is_keyframe for packet in _packets(container))
        images: list[NDArray[Any]] = []
        chosen = set(np.linspace(0, keys - 1, count).round())
        with self._open() as container:
            stream = container.streams.video[0]
            for index, packet in enumerate(p for p in _packets(container) if p.is_keyframe):
                if index in chosen:
                    images += map(_grey, _decoded(packet, stream) + _decoded(None, stream))
                    stream.codec_context.flush_buffers()
        return [np.rot90(image, self._turns or 0) for image in images if image.shape == self.shape]

    def _frames(self) -> Iterator[Timed]:
        stream, packets = self._container.streams.video[0], _packets(self._container)
        if stream.codec_context.name == "mjpeg":
            yield from decoded_jpegs((each.pts, np.frombuffer(each, np.uint8)) for each in packets)
            return
        stream.codec_context.thread_type = "AUTO"
        for packet in chain(packets, [None]):
            for frame in _decoded(packet, stream):
                yield frame.dts if self._counted else frame.pts, _grey(frame)


def _rate(stream: Any, steps: NDArray[Any]) -> float:
    """Frames a second, from the ticks between frames."""
    stated = [float(rate) for rate in (stream.guessed_rate, stream.average_rate) if rate]
    if not len(steps):
        return stated[0] if stated else 1.0
    usual, tick = np.quantile(steps, 0.5, method="lower"), float(stream.time_base)
    for rate in stated:
        if abs(1 / (rate * tick) - usual) < max(ROUNDING, RATE_ERROR * usual):
            return rate
    return float(1 / (tick * steps[np.abs(steps - usual) < usual / 2].mean()))


def _packets(container: Any) -> Iterator[Any]:
    """Up to any damage, which then shows as frames that were not read."""
    with suppress(av.FFmpegError):
        yield from (packet for packet in container.demux(video=0) if packet.size)


def _decoded(packet: Any, stream: Any) -> list[Any]:
    """No packet gives the frames that the decoder still holds. A damaged one is a dropped frame."""
    try:
        return list(stream.decode(packet))
    except av.FFmpegError:
        return []


def _grey(frame: Any) -> NDArray[Any]:
    """Converting colour would take longer than all the tracking, so a plane of luma is used."""
    form = frame.format
    deep = form.components[0].bits > 8
    luma_first = form.name.startswith(("gray", "yuv", "nv")) and not form.is_big_endian
    alone = sum(part.plane == 0 for part in form.components) == 1
    if not (luma_first and alone and form.components[0].bits <= 16):
        frame = frame.reformat(format="gray16le" if deep else "gray")
    plane = frame.planes[0]
    rows = np.frombuffer(plane, np.uint8).reshape(plane.height, abs(plane.line_size))
    if plane.line_size < 0:  # stored from the bottom up
        rows = rows[::-1]
    return rows.view("<u2" if deep else np.uint8)[:, : plane.width]
