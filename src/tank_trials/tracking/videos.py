"""Tracking the robots of a whole video file."""

from array import array
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from neuromast_core.arrays import Floats, Ints
from neuromast_core.columns import Usage, listing
from neuromast_core.errors import InputError, unknown
from neuromast_core.files import written_whole
from neuromast_core.terminal import Advance, unseen
from neuromast_core.video.video_file import VideoFile
from tank_trials.tracking.axes import Axes, chosen_axes
from tank_trials.tracking.background import Shade, median_of
from tank_trials.tracking.finders import NEEDS, ByBackground, ByMarkers, check_size
from tank_trials.tracking.steadiness import Steadiness
from tank_trials.tracking.tracker_table import Sightings, ask
from tank_trials.tracking.view import View

GLIMPSES = 31  # frames from which the background is learnt, at most
MOST_POSITIONS = 20_000_000
FEWEST_READINGS = 5  # of a marker; noise can look like one for a frame or two
UNEVEN = 0.5  # periods by which a frame's time may differ from what its number says
STATED_COUNT_ERROR = 2  # frames by which a sound file's count can be off
MOSTLY = 0.9  # of the positions; if fewer are found, that is said


@dataclass(frozen=True)
class Tracks:
    """A row for each robot in each frame that shows it."""

    path: Path
    rate: float
    times: Floats
    """s, of every frame."""
    frame: Ints
    number: Ints
    centre: Floats
    """[rows, 2], in pixels."""
    front: Floats | None
    """Likewise, of markers' top edges."""
    length: float
    """Pixels, of a robot or a marker."""
    method: str
    notices: list[str]

    @property
    def shares(self) -> dict[int, float]:
        """Of the frames in which each number is seen."""
        numbers, counts = np.unique(self.number, return_counts=True)
        return dict(zip(numbers.tolist(), (counts / len(self.times)).tolist(), strict=True))

    def write(self, path: Path, view: View | None) -> None:
        columns = {"frame": self.frame, "id": self.number}
        columns |= dict(zip("xy", self.centre.T.round(2), strict=True))
        more: dict[str, Floats] = {}
        if abs(self.times * self.rate - np.arange(len(self.times))).max() > UNEVEN:
            more["time (s)"] = self.times[self.frame].round(6)
        place = view.from_above if view else lambda pixels: pixels * [1, -1]
        if view:
            more["tank_x (m)"], more["tank_y (m)"] = place(self.centre).T.round(4)
        if self.front is not None:
            x, y = (place(self.front) - place(self.centre)).T
            more["heading (deg)"] = np.degrees(np.arctan2(y, x)).round(1)
        with written_whole(path) as draft:
            rows = np.column_stack([*columns.values(), *more.values()])
            np.savetxt(draft, rows, "%.10g", ",", header=",".join([*columns, *more]), comments="")

    def sightings(self, view: View, wanted: str | None, axes: Axes) -> Sightings:
        """Of the robot whose number is `wanted`."""
        names = list(map(str, self.shares))
        if wanted is None and len(names) > 1:
            firsts = (self.centre[np.argmax(self.number == n)] for n in self.shares)
            places = [
                f"{n} (from {u:.0f},{v:.0f})" for n, (u, v) in zip(names, firsts, strict=True)
            ]
            ask(self.path, [f"it shows {len(names)} tracks; choose by --point: {listing(places)}"])
        if wanted not in (None, *names):
            raise InputError(f"{self.path}: {unknown('track', wanted, names)}")
        rows = self.number == int(wanted or names[0])
        if rows.sum() < 2:
            raise InputError(f"{self.path} shows that robot in one frame only")
        order = ["xy".index(name) for name in axes.names]
        points = view.in_metres(self.centre[rows][:, order], axes, None)
        pitch = None
        if axes.side and self.front is not None:  # from how the marker has turned since the start
            x, y = (view.in_metres(self.front[rows][:, order], axes, None) - points).T
            pitch = np.unwrap(np.arctan2(y[0], x[0]) - np.arctan2(y, x))
        frames = self.frame[rows]
        usage = Usage(str(self.path), (), (), len(self.times), len(self.times) - len(frames), ())
        return Sightings(self.path, self.times[frames], frames, points, axes, pitch, usage)


def video_axes(path: Path, view: View, text: str | None, *, side: bool) -> Axes:
    """Asks for what the view lacks, before the work that would be lost."""
    axes = chosen_axes(path, text, dict.fromkeys("xy", np.zeros(1)), "px", side=side)
    if view.known is None and not (view.scale and (side or view.origin is not None)):
        ask(path, ["give --corners, or --known points, or --scale" + " and --origin" * (not side)])
    ask(path, view.questions(axes, None))
    if view.known is not None:
        view.in_metres(view.known[:, :2], axes, None)  # which refuses points that fit no camera
    return axes


def track_video(
    path: Path,
    robots: int,
    *,
    markers: str | None = None,
    shade: Shade | None = None,
    fps: float | None = None,
    advance: Advance = unseen,
) -> Tracks:
    if markers and shade:
        raise InputError("markers are found whatever a robot's shade, so leave out --shade")
    finder: ByMarkers | ByBackground | None = ByMarkers(markers, robots) if markers else None
    with VideoFile(path, NEEDS, fps) as video:
        _check_length(path, video.length * robots)
        glimpses = video.glimpses(GLIMPSES)
    if not glimpses:
        raise InputError(f"{path} has no frame that can be read")
    check_size(str(path), glimpses[0])
    if not (finder := finder or ByBackground.learnt(glimpses, robots, shade)):
        raise InputError(f"{path}: nothing stands out from the background; try --markers")
    steadiness = Steadiness(str(path), median_of(glimpses[:: 1 + len(glimpses) // 8]))
    del glimpses

    times, found = array("d"), array("d")
    with VideoFile(path, NEEDS, fps) as video:
        for index, (time, frame) in enumerate(video.frames()):
            _check_length(path, index * robots)
            steadiness.check(frame, time)
            for number, (centre, length, front) in sorted(finder.find(frame, time).items()):
                found.extend(
                    (index, number, length, *centre, *(centre if front is None else front))
                )
            times.append(time)
            advance(min(index / max(video.length, 1), 1))

    rows, notices = np.reshape(found, (-1, 7)), []
    if isinstance(finder, ByMarkers):
        _, which, counts = np.unique(rows[:, 1], return_inverse=True, return_counts=True)
        rows = rows[counts[which] >= min(FEWEST_READINGS, len(times))]
        method = f"by markers of {markers}"
        if (seen := len(np.unique(rows[:, 1]))) != robots:
            notices.append(f"{seen} markers are seen, and --robots is {robots}.")
    else:
        method = f"as {finder.look.shade} shapes about {finder.length:.0f} pixels long"
        notices += [
            f"What lies at {u:.0f},{v:.0f} never moves, and is taken for a robot by its look."
            for u, v in finder.still
        ]
        notices += [
            f"Identity {number} is lost at {time:.1f} s; that robot goes on under a new number."
            for number, time in finder.identities.lost.items()
        ]
    if not len(rows):
        raise InputError(f"{path}: no robot is found {method}")
    if (share := len(rows) / robots / len(times)) < MOSTLY:
        notices.append(f"Only {share:.0%} of the positions are found; check --robots.")
    if (unread := video.length - 1 - round(times[-1] * video.rate)) > STATED_COUNT_ERROR:
        notices.append(f"The file is cut short or damaged; {unread} frames are lost.")
    frames, numbers = rows[:, :2].T.astype(int)
    fronts, length = rows[:, 5:] if markers else None, float(np.median(rows[:, 2]))
    return Tracks(
        path, video.rate, np.array(times), frames, numbers, rows[:, 3:5], fronts, length, method,
        notices,
    )  # fmt: skip


def _check_length(path: Path, positions: int) -> None:
    if positions > MOST_POSITIONS:
        raise InputError(f"{path} would give over {MOST_POSITIONS:,} positions; cut it into parts")
