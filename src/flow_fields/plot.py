"""A picture of one frame of a stored field, or an animation of many."""

from pathlib import Path

import numpy as np
from matplotlib import animation, colormaps
from matplotlib.figure import Figure

from flow_fields.field_file import UNIT_NAMES, FieldFile
from neuromast_core.arrays import Floats
from neuromast_core.errors import InputError, unknown
from neuromast_core.files import check_new, written_whole
from neuromast_core.terminal import Advance, unseen

QUANTITIES = ("speed", "u", "v", "w", "vorticity")
USUAL = {"jet": "w", "wake": "vorticity", "imported": "speed"}
PICTURES = (".png", ".pdf", ".svg")
ANIMATIONS = {".gif": "pillow", ".mp4": "ffmpeg"}
MAX_FRAMES = 150  # a GIF is held in memory until it is whole
FRAME_RATE = 15
ARROWS = 28  # along the longer side
SCALE_FRAMES = 5  # that the colours are scaled by
MASKED = "#b0b0b0"


def plot_field(
    file: FieldFile,
    out: Path,
    quantity: str | None = None,
    time: float | None = None,
    advance: Advance = unseen,
) -> int:
    """Draw the frame nearest `time`, or animate from it. Returns the number of frames drawn."""
    suffix, quantity = out.suffix.lower(), quantity or USUAL[file.kind]
    check_new(out, suffixes=(*PICTURES, *ANIMATIONS))
    if suffix in ANIMATIONS and not animation.writers.is_available(ANIMATIONS[suffix]):
        raise InputError(f"{out} needs {ANIMATIONS[suffix]}; install it, or ask for a .gif")
    if quantity not in QUANTITIES:
        raise unknown("quantity", quantity, QUANTITIES)
    if quantity == "w" and "w" not in file.components:
        raise InputError(f"{file.path} has no w; show u, v, speed or vorticity")
    if time is not None and not file.time[0] <= time <= file.time[-1]:
        raise InputError(f"--time {time:g} is outside {file.time[0]:g} to {file.time[-1]:g}")
    nearest = None if time is None else int(np.abs(file.time - time).argmin())

    count = len(file.time)
    with written_whole(out) as draft:
        if suffix in PICTURES:
            index = count - 1 if nearest is None else nearest
            _Picture(file, quantity, range(index, index + 1)).figure.savefig(draft, dpi=150)
            return 1
        start = nearest or 0
        indices = range(start, count, -((start - count) // MAX_FRAMES))
        picture = _Picture(file, quantity, indices)
        writer = animation.writers[ANIMATIONS[suffix]](fps=FRAME_RATE)
        with writer.saving(picture.figure, draft.absolute(), dpi=80):
            for done, index in enumerate(indices, 1):
                picture.show(index)
                writer.grab_frame()
                # Any engine, even "none", draws each frame twice, and a real one shifts the axes.
                picture.figure.set_layout_engine(None)
                advance(done / len(indices))
    return len(indices)


class _Picture:
    """The quantity in colour, under arrows for the flow in the plane."""

    def __init__(self, file: FieldFile, quantity: str, indices: range) -> None:
        self._file, self._quantity, self._units = file, quantity, UNIT_NAMES[file.units]
        x, y, length = file.x, file.y, self._units["length"]
        stride = max(max(len(x), len(y)) // ARROWS, 1)
        self._sparse = (slice(stride // 2, None, stride),) * 2
        samples = [file.frame(i) for i in indices[:: -(-len(indices) // SCALE_FRAMES)]]
        limit = _typical_peak([self._values(frame) for frame in samples])
        fastest = _typical_peak([_speed(frame, file) for frame in samples])

        aspect = float(np.clip(np.ptp(y) / np.ptp(x), 0.15, 1.1))
        self.figure = Figure(figsize=(8, 6.2 * aspect + 1), layout="compressed")
        self._axes = self.figure.subplots()
        dx, dy, signed = x[1] - x[0], y[1] - y[0], quantity != "speed"
        self._image = self._axes.imshow(
            self._values(samples[0]),
            origin="lower",
            extent=(x[0] - dx / 2, x[-1] + dx / 2, y[0] - dy / 2, y[-1] + dy / 2),
            cmap=colormaps["RdBu_r" if signed else "YlGnBu"].with_extremes(bad=MASKED),
            vmin=-limit if signed else 0,
            vmax=limit,
        )
        unit = self._units["speed"]
        if quantity == "vorticity":
            unit = "1/s" if file.units == "SI" else "U/D"
        self.figure.colorbar(
            self._image, label=f"{quantity} ({unit})", extend="both" if signed else "max"
        )
        places = (grid[self._sparse] for grid in np.meshgrid(x, y))
        self._arrows = self._axes.quiver(
            *places, 0, 0, scale=fastest / (stride * dx), scale_units="x", width=0.002, alpha=0.6
        )
        self._axes.set(xlabel=f"x ({length})", ylabel=f"y ({length})")
        self.show(indices[0])

    def show(self, index: int) -> None:
        frame = self._file.frame(index)
        self._image.set_data(self._values(frame))
        sparse = np.ma.masked_invalid(frame[self._sparse])
        self._arrows.set_UVC(sparse[..., 0], sparse[..., 1])
        title = f"{self._file.path.name} at {self._file.time[index]:.4g} {self._units['time']}"
        masked = "; grey is masked" if self._file.attributes["masked_vectors"] else ""
        self._axes.set_title(title + masked, parse_math=False)

    def _values(self, frame: Floats) -> Floats:
        if self._quantity == "speed":
            return _speed(frame, self._file)
        if self._quantity == "vorticity":
            dv_dx: Floats = np.gradient(frame[..., 1], self._file.x, axis=1)
            du_dy: Floats = np.gradient(frame[..., 0], self._file.y, axis=0)
            return dv_dx - du_dy
        return frame[..., "uvw".index(self._quantity)]


def _speed(frame: Floats, file: FieldFile) -> Floats:
    speed: Floats = np.linalg.norm(frame[..., : len(file.components)], axis=-1)
    return speed


def _typical_peak(frames: list[Floats]) -> float:
    """A magnitude that a few stray vectors do not set."""
    values = np.abs(np.array(frames))
    values = values[values > 0]
    return float(np.percentile(values, 99.8)) if values.size else 1.0
