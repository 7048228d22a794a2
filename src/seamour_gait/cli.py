"""`neuromast gait`."""

from pathlib import Path
from typing import Annotated

import typer

import seamour_gait.learn.cli
from neuromast_core import terminal
from neuromast_core.errors import InputError
from neuromast_core.figures import save_figure
from neuromast_core.files import check_new, write_text, written_whole
from neuromast_core.terminal import JsonOption, SeedOption, SetOption
from seamour_gait.options import AddressOption, RobotOption, StrokeArgument

app = typer.Typer(help="The strokes of SEAMOUR, a sea-lion robot.", no_args_is_help=True)
app.add_typer(seamour_gait.learn.cli.app)


@app.command(epilog="Example: neuromast gait show c --out c.png --animation c.gif")
def show(
    stroke: StrokeArgument,
    out: Annotated[Path | None, typer.Option(help="A new PNG, SVG or PDF for its plot.")] = None,
    animation: Annotated[Path | None, typer.Option(help="A new GIF of one cycle.")] = None,
    robot: RobotOption = "seamour",
    as_json: JsonOption = False,
) -> None:
    """Check a stroke against the servos' range and speed, and plot or animate it."""
    from math import degrees

    from seamour_gait.method.robot import Robot
    from seamour_gait.method.strokes import Stroke

    described = Robot.load(robot)
    loaded = Stroke.load_within(stroke, described.limits)
    check_new(out, suffixes=(".png", ".svg", ".pdf"))
    check_new(animation, "--animation", (".gif",))
    joints, lines = {}, [f"{stroke}: a cycle of {loaded.period:g} s, which the servos can follow"]
    for name, curve in loaded.beats().curves.items():
        angles = [angle for _, angle in loaded.joints[name]]
        low, high, speed = min(angles), max(angles), degrees(curve.fastest()[0][0])
        joints[name] = {"min_deg": low, "max_deg": high, "peak_speed_deg_s": speed}
        lines.append(f"{name}: {low:g}° to {high:g}°, at up to {speed:.0f}°/s")
    if out:
        from seamour_gait.report.stroke_figures import stroke_figure

        save_figure(stroke_figure(loaded, described), out)
    if animation:
        from seamour_gait.report.stroke_figures import save_animation

        with written_whole(animation) as draft, terminal.progress("drawing") as advance:
            save_animation(loaded, described, draft, advance)
    files = [str(path) for path in (out, animation) if path]
    lines.append(f"Wrote {' and '.join(files)}" if files else "To draw it: --out or --animation")
    result = {"period_s": loaded.period, "joints": joints, "files": files}
    terminal.show(result, "\n".join(lines), as_json=as_json)


@app.command(epilog="Example: neuromast gait simulate characteristic --csv swim.csv")
def simulate(
    stroke: StrokeArgument,
    csv: Annotated[
        Path | None,
        typer.Option(help="A new file for the path, in s, m and rad. Positive pitch is nose down."),
    ] = None,
    duration: Annotated[float, typer.Option(min=0.1, max=600, help="Seconds.")] = 12.0,
    robot: RobotOption = "seamour",
    settings: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Swim a stroke from rest in the model, without ROS, and give the paper's reward."""
    from neuromast_core.settings import from_settings
    from seamour_gait.method.reward import Rewarding
    from seamour_gait.method.robot import Robot
    from seamour_gait.method.strokes import Stroke

    described, weights = Robot.load(robot), from_settings(Rewarding, settings or ()).reward
    loaded = Stroke.load_within(stroke, described.limits)
    check_new(csv, "--csv")
    import numpy as np

    from seamour_gait.method.cycles import CYCLE_HEADER, cycle_row
    from seamour_gait.sim.summary import summarise

    swim = summarise(described, loaded, weights, duration)
    if csv:
        with written_whole(csv) as draft:
            header = "t,x,y,z,roll,pitch,yaw"
            np.savetxt(draft, swim.track.round(6) + 0.0, "%.6f", ",", header=header, comments="")
    rows = [cycle_row(n, cycle, loaded.period) for n, cycle in enumerate(swim.cycles, 1)]
    table = ["".join(f"{cell:>15}" for cell in row) for row in (CYCLE_HEADER, *rows)]
    terminal.show(swim.metrics, "\n".join([*table, f"Simulated: {swim}"]), as_json=as_json)


@app.command(epilog="Example: neuromast gait evaluate --pilot open,best --robots 24")
def evaluate(
    pilot: Annotated[
        str, typer.Option(help="With commas: open, which plays the stroke level; best, the pilot.")
    ] = "open,best",
    robots: Annotated[int, typer.Option(min=1, max=2000, help="Each has its own faults.")] = 200,
    seed: SeedOption = 0,
    as_json: JsonOption = False,
) -> None:
    """Score pilots on a cruise, a figure of eight and a tight turn, on faulty robots in eddies."""
    from seamour_gait.sim import evaluation

    with terminal.progress("swimming") as advance:
        pilots = evaluation.compare(terminal.listed(pilot), robots, seed, advance)
    lines = [f"Simulated, on {robots} robots", " " * 18 + "".join(f"{name:>9}" for name in pilots)]
    for key in next(iter(pilots.values())):
        lines.append(f"{key:18}" + "".join(f"{each[key]:9.3f}" for each in pilots.values()))
    result = {"robots": robots, "seed": seed, "pilots": pilots}
    terminal.show(result, "\n".join(lines), as_json=as_json)


@app.command(epilog="Example: neuromast gait urdf --out seamour.urdf")
def urdf(
    out: Annotated[Path, typer.Option(help="A new file.")],
    robot: RobotOption = "seamour",
    as_json: JsonOption = False,
) -> None:
    """Write the robot as a URDF."""
    from seamour_gait.method.robot import Robot
    from seamour_gait.method.urdf import urdf

    text = urdf(Robot.load(robot))
    check_new(out)
    write_text(out, text)
    terminal.show({"urdf": str(out)}, f"Wrote {out}", as_json=as_json)


@app.command(epilog="Example: neuromast gait off --address 0x41")
def off(address: AddressOption = None, as_json: JsonOption = False) -> None:
    """Turn every servo's pulses off, as after a driver was killed. Run it on the Raspberry Pi."""
    from seamour_gait.devices import board
    from seamour_gait.method.servo_calibration import DEFAULT_ADDRESS

    try:
        board.ServoBoard(board.raspberry_pi_bus(), address or DEFAULT_ADDRESS).turn_off()
    except OSError as error:
        raise InputError(
            f"I²C error: {error}; the servos may still be on, so cut their power"
        ) from None
    terminal.show({"off": True}, "The servos are off.", as_json=as_json)
