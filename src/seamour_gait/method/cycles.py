"""A swim cycle by cycle, as the paper tabulates it, and as a whole."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from neuromast_core.arrays import Floats

EPISODE = 12.0  # s of a swim in the paper: four cycles from rest
CYCLE_HEADER = ("cycle", "forward (m/s)", "up (m/s)", "nose up (°)", "nose up (°/s)")
STRAIGHT = (0.05, 5.0)  # m aside and degrees of turn, within which a swim is told as straight


def along_heading(place: Floats, yaw: Floats) -> Floats:
    """m swum ahead by each moment, from x and y [moments, 2]. A turn takes nothing off it."""
    heading = np.unwrap(yaw)
    midway = (heading[1:] + heading[:-1]) / 2
    steps = np.diff(place, axis=0)
    return np.cumsum([0, *(steps[:, 0] * np.cos(midway) + steps[:, 1] * np.sin(midway))])


def along_path(place: Floats) -> Floats:
    """m of the path by each moment, as seen from above."""
    return np.cumsum([0, *np.linalg.norm(np.diff(place, axis=0), axis=1)])


def course_metrics(place: Floats, yaw: Floats) -> dict[str, float | None]:
    """Where a swim ended, ahead and to the left of how it began, and how it came there."""
    end = complex(*(place[-1] - place[0])) * np.exp(-1j * yaw[0])
    return {
        "forward_m": known(end.real),
        "left_m": known(end.imag),
        "path_m": known(along_path(place)[-1]),
        "turned_deg": known(np.degrees(np.unwrap(yaw)[-1] - yaw[0])),
    }


def motion_text(metrics: Mapping[str, Any]) -> str:
    """Of `course_metrics`, with `up_m` and `nose_up_deg`."""
    forward, left, turned = metrics["forward_m"], metrics["left_m"], metrics["turned_deg"] or 0
    text = f"{forward:.2f} m forward"
    if abs(left) > STRAIGHT[0] or abs(turned) > STRAIGHT[1]:
        text = f"{metrics['path_m']:.2f} m along its path, "
        if abs(turned) > STRAIGHT[1]:
            text += f"turning {abs(turned):.0f}° to the {'left' if turned > 0 else 'right'}, "
        text += (
            f"to end {abs(forward):.2f} m {'ahead of' if forward >= 0 else 'behind'} its start, "
            f"{abs(left):.2f} m to the {'left' if left >= 0 else 'right'}"
        )
    if metrics["up_m"] is not None:
        text += f" and {metrics['up_m']:+.2f} m up"
    if metrics["nose_up_deg"] is not None:
        text += f", with the nose at {metrics['nose_up_deg']:+.1f}°"
    return text


def per_cycle(marks: Floats, period: float) -> Floats:
    """Mean forward and upward velocity in m/s, and the rise of the nose in degrees, [..., 3].

    `marks` holds the distance ahead, z and pitch at each cycle's start and the last one's end.
    """
    return np.diff(marks, axis=-2) * [1 / period, 1 / period, -180 / np.pi]


def cycle_row(number: int, cycle: Iterable[float], period: float) -> tuple[str, ...]:
    """Under `CYCLE_HEADER`."""
    forward, up, rise = cycle
    return str(number), f"{forward:z.3f}", f"{up:+z.3f}", f"{rise:+z.1f}", f"{rise / period:+z.2f}"


def cycle_metrics(cycles: Floats) -> list[dict[str, float | None]]:
    """For JSON."""
    keys = ("forward_m_s", "up_m_s", "nose_up_deg")
    return [dict(zip(keys, map(known, cycle), strict=True)) for cycle in cycles]


def known(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None
