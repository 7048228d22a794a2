"""From a recording or a table to a measurement for a robot's logbook."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

import numpy as np

from carl_nav.calibration.channel import ChannelFit, fit_channel
from carl_nav.calibration.noise import at_rest, swimming_noise, tare_change, tare_of
from carl_nav.calibration.recordings import Recorded
from carl_nav.calibration.tables import read_pressure_log, read_sweep
from carl_nav.method.pitot import GRAVITY, PAIRS, SENSORS, Probe
from neuromast_core.errors import InputError
from tank_trials.calibrating import Logbook, Measurement, other_sensors

BAG_SUFFIXES = (".mcap", ".db3", ".zstd")


def is_recording(source: Path) -> bool:
    return source.is_dir() or source.suffix.lower() in BAG_SUFFIXES


def still_water(
    source: Path,
    recorded: Recorded | None,
    start: float,
    end: float,
    depth: float | None,
    choices: Sequence[str] = (),
) -> Measurement:
    """It sets no parameter unless the sensors are CARL's. Times are in s from the beginning."""
    if end <= start:
        raise InputError("--end must come after --start")
    if recorded and choices:
        raise InputError(f"{source} is a recording, not a table; leave out --column")
    readings, usage = ({}, None) if recorded else read_pressure_log(source, choices)
    with _about(source):
        if recorded:
            readings = recorded.at_rest(start, end)
        else:
            origin = min(time.min() for time, _ in readings.values())
            for name, (time, pressure) in readings.items():
                inside = (time >= origin + start) & (time <= origin + end)
                readings[name] = time[inside], pressure[inside]
        sensors = {name: at_rest(name, *reading) for name, reading in readings.items()}
        pitot: dict[str, object] = {}
        if sensors.keys() == set(SENSORS):
            pitot["tare"] = tare_of(sensors)
            if depth is not None:
                static = np.mean([sensors[name].mean_pa for name in SENSORS[len(PAIRS) :]])
                water = (recorded.probe if recorded else Probe()).density * GRAVITY * depth
                pitot["surface_pressure"] = round(float(static - water), 1)
    figures = {
        name: {key: round(value, 3) for key, value in asdict(rest).items()}
        for name, rest in sensors.items()
    }
    simulated = bool(recorded and recorded.simulated)
    tables = [usage] if usage else []
    return Measurement(
        "still", source, {"sensors": figures}, {"pitot": pitot}, simulated, tables=tables
    )


def swimming(source: Path, recorded: Recorded) -> Measurement:
    with _about(source):
        water = recorded.scenario.water if recorded.scenario and recorded.simulated else None
        if water and not water.still:
            raise InputError(
                "the jets were on, or other flows; run it again with --set 'water.jets=[]'"
            )
        readings, tare = recorded.swimming()
        noise = round(swimming_noise(readings), 2)
    figures = {"readings": len(readings), "tare": np.nan_to_num(tare).round(2).tolist()}
    nodes = {"navigator": {"swimming_noise": noise}}
    return Measurement("swimming", source, figures, nodes, recorded.simulated)


def channel_sweep(
    source: Path, density: float, choices: Sequence[str] = ()
) -> tuple[Measurement, ChannelFit]:
    speed, difference, usage = read_sweep(source, choices)
    with _about(source):
        fit = fit_channel(speed, difference, density)
    figures = {
        "speeds": len(fit.speeds),
        "offset_pa": round(fit.offset, 2),
        "error_m_s": round(float(np.sqrt(np.mean((fit.measured - fit.speeds) ** 2))), 4),
    }
    nodes = {"pitot": {"coefficient_squared": fit.probe.coefficient_squared}}
    return Measurement("channel", source, figures, nodes, tables=[usage]), fit


def keep(found: Measurement, logbook: Logbook, *, afresh: bool) -> Path:
    """Add a measurement to the logbook, if it is of the same eight sensors as the last."""
    tare = found.nodes.get("pitot", {}).get("tare") or found.figures.get("tare")
    if found.kind == "still" and not tare:
        raise InputError(
            f"{found.source} is from another sensor set: it has "
            f"{', '.join(found.figures['sensors'])}, and {logbook.robot} has eight, named like "
            "`left exposed`; leave out --robot to see their noise alone"
        )
    last = logbook.latest() if tare and not afresh else None
    earlier = last.nodes.get("pitot", {}).get("tare") if last else None
    if last and earlier and (evidence := tare_change(np.array(tare), np.array(earlier))):
        raise other_sensors(found.source, f"{evidence} since revision {last.revision}")
    return logbook.add(found, afresh=afresh)


@contextmanager
def _about(source: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
