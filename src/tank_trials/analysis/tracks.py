"""Ground truth from a video, kept beside a run's bag."""

import json
import shutil
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import numpy as np

from neuromast_core.arrays import Floats
from neuromast_core.errors import InputError
from neuromast_core.files import check_version, held, write_text, written_whole
from tank_trials.analysis.findings import Series
from tank_trials.runs import Run

TRACK_VERSION = 2  # which brought side views; a view from above is still written as 1
MAX_TRACK_BYTES = 250_000_000  # the longest table gives less
EARLIER = "earlier"


@dataclass(frozen=True)
class Track:
    positions: Series
    """On the time of the bag's stamps: x and y in the tank in m, or a `side_view`."""
    origin: str
    """Where it came from, for the report."""


def side_view(forward: Floats, up: Floats, pitch: Floats) -> Floats:
    """Poses in the plane y = 0, [n, 7]: a position, and a quaternion that is NaN if pitch is."""
    zero = np.zeros_like(forward)
    return np.column_stack([forward, zero, up, zero, np.sin(pitch / 2), zero, np.cos(pitch / 2)])


def attach_track(run: Run, robot: str, track: Track) -> Path | None:
    """Takes the place of any other track of that robot, and gives where that is now kept."""
    stamps, values = track.positions.time, track.positions.values
    columns = {"stamp_s": stamps, "x": values[:, 0], "y": values[:, 1]}
    if is_side_view := values.shape[1] > 2:
        columns |= {"z": values[:, 2], "pitch": 2 * np.arctan2(values[:, 4], values[:, 6])}
    lists = {key: np.ma.masked_invalid(v.round(5)).tolist() for key, v in columns.items()}
    text = json.dumps({"version": 1 + is_side_view, "origin": track.origin} | lists)
    path, kept = run.tracks / f"{robot}.json", None
    run.tracks.mkdir(exist_ok=True)
    with held(run.tracks):
        if path.is_file() and path.read_bytes() != text.encode():
            names = (run.tracks / EARLIER / f"{robot}.{number}.json" for number in count(1))
            with written_whole(kept := next(name for name in names if not name.exists())) as draft:
                shutil.copyfile(path, draft)
        write_text(path, text)
    return kept


def attached_track(run: Run, robot: str) -> Track | None:
    path = run.tracks / f"{robot}.json"
    if not path.is_file():
        return None
    if path.stat().st_size > MAX_TRACK_BYTES:
        raise InputError(f"{path} is over {MAX_TRACK_BYTES:,} bytes; import the track again")
    try:
        content = json.loads(path.read_bytes())
        check_version(path, content["version"], TRACK_VERSION)
        keys = ("stamp_s", "x", "z", "pitch") if "z" in content else ("stamp_s", "x", "y")
        stamps, *rest = np.array([content[key] for key in keys], float)
        values = side_view(*rest) if "z" in content else np.column_stack(rest)
        return Track(Series(stamps, values), content["origin"])
    except InputError:
        raise
    except (ValueError, TypeError, KeyError) as error:
        raise InputError(f"{path} is damaged ({error}); import the track again") from None
