"""A steered SEAMOUR's part of a run's report."""

from dataclasses import replace
from functools import partial

import numpy as np

from seamour_gait.method.attitude import euler_angles
from seamour_gait.method.keeping import AVERAGING, NEAR, holding, misses
from seamour_gait.report import analysis, figures
from seamour_gait.settings import HelmSettings
from tank_trials.analysis.findings import TRUTH, Findings, Recording
from tank_trials.analysis.proportions import Proportion

PERIOD = 0.1  # s between the moments that are scored


def examine(recording: Recording) -> Findings:
    servos, truth = (recording.series.get(topic) for topic in ("servos/state", TRUTH))
    if not (servos and len(powered := servos.time[servos.values[:, 0] > 0])):
        return Findings("it was never armed, and nothing moved")
    if not truth or truth.values.shape[1] == 2:
        return _withheld("it has no track with depth and heading")
    time = np.arange(max(powered[0], truth.time[0]), min(powered[-1], truth.time[-1]), PERIOD)
    if len(time) * PERIOD <= AVERAGING + PERIOD:
        return _withheld("it swam too briefly")
    columns = *truth.values[:, :3].T, np.unwrap(euler_angles(truth.values[:, 3:])[:, 2])
    track = np.column_stack([np.interp(time, truth.time, column) for column in columns])
    helm = recording.robot.nodes["helm"]
    waypoints = np.reshape(getattr(helm, "waypoints", ()), (-1, 3))
    draw = partial(figures.steering_figure, time - recording.origin, track, waypoints)
    pictures = {"The swim from above, and its depth. Rings mark any waypoints.": draw}
    if "helm" in recording.robot.replace or not isinstance(helm, HelmSettings):
        return replace(_withheld("another node gave its commands"), figures=pictures)
    if recording.diverged or not recording.control.throughout(time[1], time[-1] - 1):
        return replace(_withheld("the helm did not steer all of this path"), figures=pictures)
    if not len(waypoints):
        depth, heading, speed = holding(track, PERIOD).tolist()
        return Findings(
            f"it held its depth to {100 * depth:.1f} cm RMS and its heading to {heading:.1f}° RMS, "
            f"at {speed:.2f} m/s",
            {"depth_rms_m": depth, "heading_rms_deg": heading, "speed_m_s": speed},
            figures=pictures,
        )
    missed = misses(track[:, :3], waypoints)
    passed = int((missed <= NEAR).sum())
    return Findings(
        f"it passed {passed} of {len(missed)} waypoints, the worst at {missed.max():.2f} m",
        {"waypoints": len(missed), "passed": passed, "worst_miss_m": float(missed.max())},
        figures=pictures,
        success=Proportion(passed // len(missed), 1),
        criterion=f"within {NEAR} m of every waypoint, in order",
    )


def _withheld(why: str) -> Findings:
    return Findings(f"its steering is not scored, since {why}")


ANALYSIS = replace(
    analysis.ANALYSIS,
    columns={topic: analysis.ANALYSIS.columns[topic] for topic in ("servos/state", TRUTH)},
    examine=examine,
)
