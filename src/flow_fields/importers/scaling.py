"""From a file's units to metres and seconds, asking for what the file does not say."""

from dataclasses import dataclass
from math import isclose

from flow_fields.importers.frames import Frame
from neuromast_core.errors import InputError
from neuromast_core.unit_names import METRES, PIXELS, SECONDS

SMALLEST, LARGEST = 1e-9, 1e6  # of any option
PER_PAIR = ("", "frame", "dt")  # what may follow the length in a displacement's unit
LONG_TIMES = {"milliseconds": 1e-3, "minutes": 60.0, "hours": 3600.0, "days": 86_400.0}


@dataclass(frozen=True)
class Scaling:
    """What the user knows. Each is an option of `flow import`."""

    scale: float | None = None
    """m in a unit of length."""
    dt: float | None = None
    """s between frames."""
    pair_dt: float | None = None
    """s between the two images of a pair."""
    speed_scale: float | None = None
    """m/s in a unit of velocity."""

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if value is not None and not SMALLEST <= value <= LARGEST:
                raise InputError(
                    f"--{name.replace('_', '-')} must be from {SMALLEST:g} to {LARGEST:g}, "
                    f"not {value:g}"
                )

    def length(self, frame: Frame) -> float:
        """m in the frame's unit of length."""
        unit = frame.length_unit
        if unit in METRES and self.scale and not isclose(self.scale, METRES[unit]):
            raise InputError(f"its positions are already in {unit}; leave out --scale")
        return self._metres(unit, "positions")

    def speed(self, frame: Frame) -> tuple[float, str]:
        """m/s in the frame's unit of velocity, and what had to be assumed for it."""
        unit = frame.speed_unit
        length, _, per = (unit or frame.length_unit).partition("/")
        if self.speed_scale:
            if length in METRES and per in SECONDS:
                raise InputError(f"its velocities are already in {unit}; leave out --speed-scale")
            return self.speed_scale, ""
        if unit and not (length in (*METRES, *PIXELS) and per in (*SECONDS, *PER_PAIR)):
            raise InputError(
                f"its velocities are in '{unit}'; give the m/s in one of those with --speed-scale"
            )
        metres = self._metres(length, "velocities")
        if per in SECONDS:
            return metres / SECONDS[per], ""
        if pair_dt := self.pair_dt or frame.pair_dt:
            return metres / pair_dt, ""
        if not unit:
            return metres, (
                "the velocities have no unit, and were taken as the positions' unit a second; "
                "if they are displacements, give --pair-dt"
            )
        if not self.dt:
            raise InputError(
                f"its velocities are in {unit}; give the seconds between the two images of a pair "
                "with --pair-dt, or with --dt if that is also the time between frames"
            )
        return metres / self.dt, "a pair's images were taken as --dt apart; if not, give --pair-dt"

    def time(self, frame: Frame, index: int) -> float:
        """s at the frame that comes `index`th. Only differences matter."""
        if self.dt:
            return index * self.dt
        seconds = SECONDS | LONG_TIMES | {"d/u": self.length(frame) / self.speed(frame)[0]}
        if frame.time is not None and frame.time_unit in seconds:
            return frame.time * seconds[frame.time_unit]
        if index:
            raise InputError("the frames have no times; give the seconds between them with --dt")
        return 0.0

    def _metres(self, unit: str, quantity: str) -> float:
        if metres := METRES.get(unit, self.scale):
            return metres
        stated = "are in pixels" if unit in PIXELS else f"are in '{unit}'"
        raise InputError(
            f"its {quantity} {stated if unit else 'have no unit, and may be in pixels'}; give the "
            "metres in one unit with --scale (0.001 for millimetres, 1 for metres)"
        )
