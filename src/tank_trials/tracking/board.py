"""A camera's lens, and its view of the water's surface, from a checkerboard."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from neuromast_core.arrays import Floats
from neuromast_core.errors import InputError
from neuromast_core.video.video_file import VideoFile
from tank_trials.tracking.camera import Lens, by_known_points
from tank_trials.tracking.finders import NEEDS

GLIMPSES = 45
FEWEST_VIEWS = 8  # for a lens
LEAST_TILT = 15  # degrees between views; boards in one plane leave the focal length open
WORST_FIT = 1.5  # pixels RMS


@dataclass(frozen=True)
class Board:
    views: int
    lens: Lens | None
    error: float
    """Pixels RMS between the corners as seen and as fitted."""
    known: Floats
    """The four outer corners of the first view, as `View` takes them."""


def read_board(path: Path, corners: tuple[int, int], square: float, origin: Floats) -> Board:
    """In its first frame the board lies along the walls. `origin` is the pixel of (0, 0)."""
    with VideoFile(path, NEEDS, None) as video:
        frames = [frame for _, (_, frame) in zip(range(1), video.frames(), strict=False)]
    with VideoFile(path, NEEDS, None) as video:
        frames += video.glimpses(GLIMPSES) if video.length != 1 else []
    sought = (cv2.findChessboardCornersSB(np.ascontiguousarray(f), corners) for f in frames)
    found, first = next(sought, (False, None))
    if not found or first is None:
        raise InputError(
            f"the first frame of {path} shows no board of {corners[0]} × {corners[1]} inner "
            "corners; count where four squares meet, and keep the whole board in view"
        )
    views = [np.reshape(v, (-1, 2)) for v in (first, *(seen for found, seen in sought if found))]
    grid = square * np.mgrid[: corners[0], : corners[1]].T.reshape(-1, 2)
    lens = _lens(views, grid, frames[0].shape) if len(views) >= FEWEST_VIEWS else None
    undistort = lens.undistort if lens else np.asarray
    seen = undistort(views[0].astype(float))
    fitted = by_known_points(grid, grid, seen)
    error = float(np.sqrt(((fitted - seen) ** 2).sum(axis=1).mean()))
    if error > WORST_FIT:
        raise InputError(
            f"{path}: the board's corners are {error:.1f} pixels from a flat grid; use a stiff "
            "board, and film it tilted in several ways too, so that the lens can be measured"
        )

    # The tank's x is the board's axis that points most to the image's right, and y most upwards.
    corner = undistort(origin[None])
    zero, right, up = by_known_points(corner + np.array([[0, 0], [1, 0], [0, -1]]), seen, grid)
    along = np.abs(right - zero).argmax()
    signs = np.sign([(right - zero)[along], (up - zero)[1 - along]])
    outer = [0, corners[0] - 1, -1, -corners[0]]
    places = (grid[outer] - zero)[:, [along, 1 - along]] * signs
    pixels = lens.distort(fitted[outer]) if lens else fitted[outer]
    return Board(len(views), lens, error, np.column_stack([pixels, places]))


def _lens(views: list[Floats], grid: Floats, shape: tuple[int, ...]) -> Lens | None:
    flat = np.pad(grid, [(0, 0), (0, 1)]).astype(np.float32)
    _, matrix, distortion, turns, _ = cv2.calibrateCamera(
        [flat] * len(views), views, shape[::-1], np.eye(3), np.zeros(5), flags=cv2.CALIB_FIX_K3
    )
    normals = np.array([cv2.Rodrigues(turn)[0][:, 2] for turn in turns])
    if np.abs(normals @ normals.T).min() > np.cos(np.radians(LEAST_TILT)):
        return None
    return Lens(*map(float, (*np.diag(matrix)[:2], *matrix[:2, 2], *np.ravel(distortion))))
