"""What the camera sees: lit tips on a dark ground."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from neuromast_core.arrays import Floats
from whisker_perception.devices.camera import FRAME_SIZE
from whisker_perception.method.spots import Frame
from whisker_perception.settings import TrackerSettings

# The paper gives none of these.
SPOT_WIDTH = 1.6  # px, the standard deviation of a fibre's end, 3 px across, and the lens's blur
PEAK, GROUND = 200.0, 12.0  # grey levels
READ_NOISE, ELECTRONS = 2.0, 10.0  # grey levels RMS, and electrons a grey level
REACH = 7  # px to each side of a spot that are drawn


class Renderer:
    """The head's origin is at the image's centre."""

    def __init__(self, settings: TrackerSettings, rng: np.random.Generator) -> None:
        self._to_image, self._rng = np.linalg.inv(settings.to_head()), rng
        columns, rows = FRAME_SIZE
        self._ground = _grey(rng.normal(GROUND, READ_NOISE, (2 * rows, columns)))

    def frame(self, tips: Floats) -> Frame:
        """Of `tips` [whiskers, 2] in m, less those that are NaN or at the image's edge."""
        top = self._rng.integers(FRAME_SIZE[1])
        image = self._ground[top : top + FRAME_SIZE[1]].copy()
        centres = tips @ self._to_image + (np.array(FRAME_SIZE) - 1) / 2
        inside = ((centres > REACH) & (centres < np.array(FRAME_SIZE) - REACH - 1)).all(axis=1)
        for centre in centres[inside]:
            columns, rows = np.rint(centre).astype(int)[:, None] + np.arange(-REACH, REACH + 1)
            squared = (columns - centre[0]) ** 2 + (rows[:, None] - centre[1]) ** 2
            light = PEAK * np.exp(-squared / (2 * SPOT_WIDTH**2))
            patch = np.ix_(rows, columns)
            image[patch] = _grey(image[patch] + self._rng.poisson(light * ELECTRONS) / ELECTRONS)
        return image


def write_video(path: Path, frames: Iterable[Frame], rate: float, codec: str = "MJPG") -> None:
    import cv2

    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*codec), rate, FRAME_SIZE, False)
    for frame in frames:
        writer.write(frame)
    writer.release()


def _grey(levels: Floats) -> Frame:
    return np.clip(np.rint(levels), 0, 255).astype(np.uint8)
