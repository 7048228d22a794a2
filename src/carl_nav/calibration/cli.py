"""`neuromast calibrate still`, `swimming` and `channel`."""

import math
from pathlib import Path
from typing import Annotated

import typer

from neuromast_core.terminal import ColumnOption, JsonOption
from tank_trials import CALIBRATIONS
from tank_trials.commands.trials import AfreshOption, LogbookOption

app = typer.Typer()

RobotOption = Annotated[
    str | None, typer.Option(help="Whose calibration it is; a run's only CARL unless given.")
]


@app.command(epilog="Example: neuromast calibrate still runs/at-rest --depth 0.3")
def still(
    source: Annotated[Path, typer.Argument(help="A run, a bag, or a table of pressures.")],
    robot: RobotOption = None,
    start: Annotated[float, typer.Option(min=0, help="Seconds to skip.")] = 0.0,
    end: Annotated[float | None, typer.Option(min=0, help="The last second to use.")] = None,
    depth: Annotated[
        float | None,
        typer.Option(min=0, max=9, help="m at which it was held, to find the air's pressure too."),
    ] = None,
    column: ColumnOption = None,
    parent: LogbookOption = CALIBRATIONS,
    afresh: AfreshOption = False,
    as_json: JsonOption = False,
) -> None:
    """CARL's tare, and any pressure sensors' noise, from a rest in still water."""
    from carl_nav.calibration import measuring
    from carl_nav.calibration.recordings import SYSTEM, Recorded
    from tank_trials.calibrating import Logbook, announce

    recorded = Recorded.open(source, robot) if measuring.is_recording(source) else None
    end = math.inf if end is None else end
    found = measuring.still_water(source, recorded, start, end, depth, column or ())
    file = None
    if robot := recorded.robot if recorded else robot:
        file = measuring.keep(found, Logbook(parent, robot, SYSTEM), afresh=afresh)
    lines = [
        f"Sensor {name}: {s['noise_pa']:.1f} Pa RMS about {s['mean_pa']:,.0f} Pa, "
        f"drifting {s['drift_pa_s']:+.2f} Pa/s"
        for name, s in found.figures["sensors"].items()
    ]
    announce(found, file, lines, as_json=as_json)


@app.command(epilog="Example: neuromast calibrate swimming runs/jets-off")
def swimming(
    source: Annotated[Path, typer.Argument(help="A run or a bag, with the jets off.")],
    robot: RobotOption = None,
    parent: LogbookOption = CALIBRATIONS,
    afresh: AfreshOption = False,
    as_json: JsonOption = False,
) -> None:
    """The noise that CARL makes by swimming, which sets the gradient rule's threshold."""
    from carl_nav.calibration import measuring
    from carl_nav.calibration.recordings import SYSTEM, Recorded
    from tank_trials.calibrating import Logbook, announce

    recorded = Recorded.open(source, robot)
    found = measuring.swimming(source, recorded)
    file = measuring.keep(found, Logbook(parent, recorded.robot, SYSTEM), afresh=afresh)
    lines = [f"From {found.figures['readings']:,} readings in open water."]
    announce(found, file, lines, as_json=as_json)


@app.command(epilog="Example: neuromast calibrate channel sweep.csv --robot carl1")
def channel(
    source: Annotated[Path, typer.Argument(help="A table of the channel's speed and a pair's ΔP.")],
    robot: Annotated[str | None, typer.Option(help="Whose calibration it is.")] = None,
    density: Annotated[float, typer.Option(min=900, max=1100, help="kg/m³.")] = 998.0,
    column: ColumnOption = None,
    parent: LogbookOption = CALIBRATIONS,
    afresh: AfreshOption = False,
    as_json: JsonOption = False,
) -> None:
    """CARL's pitot constant from a water channel, with the paper's figure 1B beside the file."""
    from carl_nav.calibration import measuring
    from carl_nav.calibration.recordings import SYSTEM
    from tank_trials.calibrating import Logbook, announce

    found, fit = measuring.channel_sweep(source, density, column or ())
    file = measuring.keep(found, Logbook(parent, robot, SYSTEM), afresh=afresh) if robot else None
    lines = [f"{found.figures['speeds']} speeds, read to {found.figures['error_m_s']:g} m/s RMS."]
    if file:
        from carl_nav.calibration.figures import draw_sweep

        draw_sweep(fit, file.with_suffix(".png"))
        lines.append(f"Figure: {file.with_suffix('.png')}")
    announce(found, file, lines, as_json=as_json)
