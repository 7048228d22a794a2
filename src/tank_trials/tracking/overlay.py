"""A video with its tracks drawn on it, by which to check them."""

from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

from neuromast_core.files import written_whole
from neuromast_core.terminal import Advance, unseen
from neuromast_core.video.video_file import VideoFile
from tank_trials.tracking.finders import NEEDS
from tank_trials.tracking.videos import Tracks

TRAIL = 0.5  # s
GOLDEN_HUE = 111  # of OpenCV's 180, which keeps successive numbers' colours far apart
FASTEST = 60  # frames a second that a player shows; a faster video is slowed


def write_overlay(tracks: Tracks, path: Path, advance: Advance = unseen) -> None:
    rate = Fraction(min(tracks.rate, FASTEST)).limit_denominator(1001)
    with (
        written_whole(path) as draft,
        VideoFile(tracks.path, NEEDS, tracks.rate) as video,
        av.open(str(draft.resolve()), "w", format="mp4") as movie,
    ):
        stream = movie.add_stream("libx264", rate, options={"preset": "veryfast"})
        for index, (_, frame) in enumerate(video.frames()):
            rows, columns = (side // 2 * 2 for side in frame.shape)
            if not index:
                stream.codec_context.height, stream.codec_context.width = rows, columns
            image = cv2.cvtColor(frame[:rows, :columns], cv2.COLOR_GRAY2BGR)
            _draw(image, tracks, index)
            movie.mux(stream.encode(av.VideoFrame.from_ndarray(image.astype(np.uint8), "bgr24")))
            advance(index / len(tracks.times))
        movie.mux(stream.encode())


def _draw(image: cv2.typing.MatLike, tracks: Tracks, index: int) -> None:
    size, radius = max(image.shape[1] / 1600, 0.4), round(0.7 * tracks.length)
    thickness = round(2 * size)
    start, now, end = np.searchsorted(tracks.frame, [index - TRAIL * tracks.rate, index, index + 1])

    def label(text: object, u: int, v: int, colour: list[float]) -> None:
        font = cv2.FONT_HERSHEY_SIMPLEX
        cv2.putText(image, str(text), (u, v), font, size, colour, thickness, cv2.LINE_AA)

    for row in range(now, end):
        number = int(tracks.number[row])
        hue = np.array([[[number * GOLDEN_HUE % 180, 255, 220]]], np.uint8)
        colour = cv2.cvtColor(hue, cv2.COLOR_HSV2BGR).ravel().tolist()
        line = tracks.centre[start:end][tracks.number[start:end] == number]
        if tracks.front is not None:
            line = np.vstack([line, 2 * tracks.front[row] - line[-1]])
        u, v = map(round, tracks.centre[row])
        cv2.polylines(image, [line.round().astype(np.int32)], False, colour, thickness, cv2.LINE_AA)
        cv2.circle(image, (u, v), radius, colour, thickness, cv2.LINE_AA)
        label(number, u + radius, v - radius // 2, colour)
    label(f"frame {index}: {end - now} found", 8, round(35 * size), [0, 0, 255])
