"""Tracking a whole video file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from neuromast_core.arrays import Floats
from neuromast_core.errors import InputError
from neuromast_core.terminal import Advance, unseen
from neuromast_core.video.video_file import VideoFile
from whisker_perception.devices.camera import NEEDS
from whisker_perception.method.layout import MOST_FRAMES, PAIRS, WHISKERS
from whisker_perception.method.tracker import TipTracker
from whisker_perception.settings import TrackerSettings

PATIENCE = 5.0  # s of video in which the tips must be found
STATED_COUNT_ERROR = 2  # frames by which a sound file's count can be off


@dataclass(frozen=True)
class Tracks:
    time: Floats
    """s."""
    tips: Floats
    """(x, y) in m, [frames, whiskers, 2]; NaN for a missing tip."""
    rate: float
    """Hz."""
    dropped: int
    """Frames that the file's times show to be missing."""
    unread: int
    """Frames at the end that the file should hold and does not."""
    bits: int
    """Of a pixel, that are in use."""

    @property
    def summary(self) -> dict[str, Any]:
        return {
            "frames": len(self.time),
            "rate_hz": self.rate,
            "dropped_frames": self.dropped,
            "unread_frames": self.unread,
            "bits": self.bits,
            "missing": np.isnan(self.tips[..., 0]).mean(axis=0).tolist(),
        }

    def __str__(self) -> str:
        lines = [f"{len(self.time):,} frames at {self.rate:g} a second; {self.dropped} dropped."]
        if self.bits > 8:
            lines.append(f"Its pixels use {self.bits} bits, which were scaled to 8.")
        for number, share in enumerate(self.summary["missing"], 1):
            if share:
                lines.append(f"Tip {number} is missing in {share:.1%} of them.")
        if self.unread:
            lines.append(
                f"Warning: the file is cut short or damaged; {self.unread} frames are lost."
            )
        return "\n".join(lines)


def track_video(
    path: Path, settings: TrackerSettings, rest: Floats | None, advance: Advance = unseen
) -> Tracks:
    tracker, tips, counts = TipTracker(settings, rest), [], []
    times: list[float] = []
    found = False
    with VideoFile(path, NEEDS, settings.rate) as video:
        for time, frame in video.frames():
            if max(video.length, len(times) + 1) > MOST_FRAMES:
                raise InputError(f"{path} has over {MOST_FRAMES:,} frames; cut it into parts")
            tips.append(tracker.update(frame, time))
            times.append(time)
            counts.append(tracker.spots)
            found = found or np.isfinite(tips[-1][:, 0]).sum() > PAIRS
            if not found and time - times[0] > PATIENCE:
                break
            advance(min(len(times) / max(video.length, 1), 1))
    if not times:
        raise InputError(f"{path} has no frame that can be read")
    if not found:
        fault = (
            f"the head has {WHISKERS} tips" if rest is None else "few are near the rest positions"
        )
        raise InputError(
            f"{path} shows {np.bincount(counts).argmax()} bright spots, and {fault}; check "
            "--threshold, --scale and --upstream, and give --rest if a tip is lost"
        )
    if rest is None and tracker.rest is not None:
        _check_sides(path, tracker.rest)
    steps = np.rint(np.diff(times) * video.rate)
    dropped = int(np.maximum(steps - 1, 0).sum())
    unread = video.length - len(times) - dropped
    unread = unread if unread > STATED_COUNT_ERROR else 0
    return Tracks(np.array(times), np.array(tips), video.rate, dropped, unread, video.bits)


def _check_sides(path: Path, tips: Floats) -> None:
    """The head lies between its two sides, so the widest gap across the stream must part them."""
    across, along = np.ptp(tips, axis=0)
    if np.diff(np.sort(tips[:, 0])).argmax() != PAIRS - 1 or across < along:
        raise InputError(
            f"{path} does not show {PAIRS} tips on each side of the head; "
            "say with --upstream which way that is in the image"
        )
