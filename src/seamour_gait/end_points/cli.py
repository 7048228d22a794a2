"""`neuromast calibrate jog` and `servos`."""

import signal
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from neuromast_core.errors import InputError
from neuromast_core.terminal import ColumnOption, JsonOption, show
from seamour_gait.options import AddressOption
from tank_trials import CALIBRATIONS
from tank_trials.commands.trials import AfreshOption, LogbookOption

app = typer.Typer()

OscillatorOption = Annotated[
    float | None,
    typer.Option(min=20, max=30, help="MHz of the PCA9685: 25 × its measured frame rate / 50."),
]


@app.command(epilog="Example: neuromast calibrate jog 3 --oscillator 26.1")
def jog(
    channel: Annotated[int, typer.Argument(min=0, max=15, help="Of the PCA9685.")],
    oscillator: OscillatorOption = None,
    address: AddressOption = None,
    as_json: JsonOption = False,
) -> None:
    """On the Pi, move one servo to each pulse that you type, to find its end points."""
    from seamour_gait.devices import board
    from seamour_gait.end_points import jogging
    from seamour_gait.method.servo_calibration import DEFAULT_ADDRESS, LONGEST_US, SHORTEST_US

    sent = []

    def typed() -> Iterator[float]:
        print("Type a pulse in µs; the first is a jump. An empty line ends.", file=sys.stderr)
        for line in iter(lambda: sys.stdin.readline().strip(), ""):
            if line.isdecimal() and SHORTEST_US <= int(line) <= LONGEST_US:
                sent.append(int(line))
                yield sent[-1]
            else:
                print(f"Give {SHORTEST_US} to {LONGEST_US}.", file=sys.stderr)

    for number in (signal.SIGTERM, signal.SIGHUP):  # such as a dropped ssh connection
        signal.signal(number, signal.default_int_handler)
    hertz = (oscillator or 25) * 1e6
    servos = board.ServoBoard(board.raspberry_pi_bus(), address or DEFAULT_ADDRESS, hertz)
    jogging.jog(servos, channel, typed())
    show({"channel": channel, "pulses_us": sent}, "The outputs are off.", as_json=as_json)


@app.command(
    epilog="Example: neuromast calibrate servos ends.csv --robot seamour1 --oscillator 26.1"
)
def servos(
    source: Annotated[Path, typer.Argument(help="A table of joint, channel, pulse and angle.")],
    robot: Annotated[str, typer.Option(help="Whose calibration it is.")],
    oscillator: OscillatorOption = None,
    speed: Annotated[float | None, typer.Option(min=10, max=2000, help="°/s under load.")] = None,
    address: AddressOption = None,
    column: ColumnOption = None,
    parent: LogbookOption = CALIBRATIONS,
    afresh: AfreshOption = False,
    as_json: JsonOption = False,
) -> None:
    """SEAMOUR's servo end points. Joints that the table lacks keep their last calibration."""
    from neuromast_core.parameters import validated
    from seamour_gait.end_points.fitting import read_servos
    from seamour_gait.method.servo_calibration import ServoCalibration
    from seamour_gait.preparation import SYSTEM_NAME
    from tank_trials.calibrating import Logbook, Measurement, announce

    fitted, usage = read_servos(source, speed, column or ())
    logbook = Logbook(parent, robot, SYSTEM_NAME)
    last = None if afresh else logbook.latest()
    earlier = last.measurements.get("servos", {}) if last else {}
    board = {key: earlier[key] for key in ("address", "oscillator_hz") if key in earlier}
    board |= {"address": address} if address else {}
    board |= {"oscillator_hz": oscillator * 1e6} if oscillator else {}
    if "oscillator_hz" not in board:
        raise InputError("give --oscillator, as `calibrate jog` had it; chips are up to 10% off")
    whole = board | {"servos": earlier.get("servos", {}) | fitted, "source": source.name}
    calibration = validated(ServoCalibration, whole, source)
    figures = calibration.model_dump(include={"address", "oscillator_hz", "servos"})
    found = Measurement(
        "servos",
        source,
        figures,
        {},
        files={"servos.calibration": calibration.text()},
        tables=[usage],
    )
    lines = [
        f"{joint}: {servo.min_us:g} to {servo.max_us:g} µs, zero at {servo.neutral_us:.0f} µs, "
        f"{servo.us_per_deg:+.2f} µs a degree"
        for joint, servo in fitted.items()
    ]
    announce(found, logbook.add(found, afresh=afresh), lines, as_json=as_json)
