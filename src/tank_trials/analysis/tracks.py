"""Ground truth from a video, kept beside a run's bag."""

import json
from dataclasses import dataclass

import numpy as np

from neuromast_core.errors import InputError
from neuromast_core.files import check_version, write_text
from tank_trials.analysis.findings import Series
from tank_trials.runs import Run

TRACK_VERSION = 1
MAX_TRACK_BYTES = 250_000_000  # the longest table gives less


@dataclass(frozen=True)
class Track:
    positions: Series
    """x and y in the tank, in m, on the time of the bag's stamps."""
    origin: str
    """Where it came from, for the report."""


def attach_track(run: Run, robot: str, track: Track) -> None:
    """Takes the place of any earlier track of that robot."""
    x, y = track.positions.values.round(5).T.tolist()
    stamps = track.positions.time.round(5).tolist()
    content = {"version": TRACK_VERSION, "origin": track.origin, "stamp_s": stamps, "x": x, "y": y}
    run.tracks.mkdir(exist_ok=True)
    write_text(run.tracks / f"{robot}.json", json.dumps(content))


def attached_track(run: Run, robot: str) -> Track | None:
    path = run.tracks / f"{robot}.json"
    if not path.is_file():
        return None
    if path.stat().st_size > MAX_TRACK_BYTES:
        raise InputError(f"{path} is over {MAX_TRACK_BYTES:,} bytes; import the track again")
    try:
        content = json.loads(path.read_bytes())
        check_version(path, content["version"], TRACK_VERSION)
        samples = np.array([content[key] for key in ("stamp_s", "x", "y")], float)
        return Track(Series(samples[0], samples[1:].T), content["origin"])
    except InputError:
        raise
    except (ValueError, TypeError, KeyError) as error:
        raise InputError(f"{path} is damaged ({error}); import the track again") from None
