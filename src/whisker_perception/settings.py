"""The parameters of the tracker, the estimator and a trial's score."""

from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from neuromast_core.arrays import Floats
from neuromast_core.model_files import shipped_model
from neuromast_core.parameters import Parameters
from whisker_perception.method.layout import SLOWEST_RATE

METHODS = ("paper", "best")
UPDATE_PERIOD = 1  # s between estimates

QUARTER_TURNS = {"up": 0, "right": 1, "down": 2, "left": 3}
Upstream = Literal["up", "right", "down", "left"]
View = Literal["below", "above"]


class TrackerSettings(Parameters):
    camera: Annotated[int, Field(ge=0, le=99)] | Path = 0
    """A camera's number, or a video file, which is played in real time."""
    topic: str | None = Field(None, pattern=r"^/?[A-Za-z]\w*(/[A-Za-z_]\w*)*$")
    """A topic of `sensor_msgs/Image` to track, in place of `camera`."""
    rest: Path | None = None
    """The table that `whisker track` made of a video of the free stream. The node needs one."""
    scale: float = Field(0.00025, gt=0, le=0.01)
    """m a pixel, at the tips."""
    upstream: Upstream = "up"
    """Which way that is in the image."""
    view: View = "below"
    """Where the camera is."""
    rate: float | None = Field(None, ge=SLOWEST_RATE, le=10_000)
    """Frames a second at capture. By default, what a file says, or a camera's nearest to 200."""
    threshold: int | None = Field(None, ge=1, le=254)
    """The grey level above which a pixel is of a tip; by default, 15% up to the brightest."""

    def to_head(self) -> Floats:
        """The matrix that takes rows of (column, row) from the image's centre to (x, y) in m."""
        turn = np.linalg.matrix_power([[0, 1], [-1, 0]], QUARTER_TURNS[self.upstream])
        mirror = [1 if self.view == "below" else -1, 1]
        matrix: Floats = self.scale * np.diag([1, -1]) @ turn * mirror
        return matrix


class EstimatorSettings(Parameters):
    model: str = "best"
    """best, paper, or a file from `whisker train`."""
    source_speed: float = Field(0.005, ge=1e-4, le=0.1)
    """m/s RMS at which the source is expected to cross the stream. Less gives a steadier x."""
    stream_speed: float = Field(0.3, ge=0.01, le=10)
    """m/s, which tells how late the wake arrives."""


class Scoring(Parameters):
    tolerance: float = Field(0.035, gt=0)
    """m across the stream within which an estimate counts as on the source: one diameter."""


def model_path(model: str) -> Path:
    return shipped_model(f"whisker_{model}") if model in METHODS else Path(model).expanduser()
