"""`neuromast wake`."""

from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import flow_observer.learn.cli
from flow_observer.method.interfaces import INTERFACES, known_interface
from flow_observer.options import CoarseOption, MissionsOption, ModelsOption
from neuromast_core.errors import InputError
from neuromast_core.terminal import JsonOption, SeedOption, listed, progress, show

if TYPE_CHECKING:
    from flow_observer.sim.recorded_wake import FieldUnits

app = typer.Typer(help="Wake navigation with virtual lateral sensors.", no_args_is_help=True)
app.add_typer(flow_observer.learn.cli.app)


@app.command(epilog="Example: neuromast wake evaluate --sensing direct,history,best --seed 1")
def evaluate(
    sensing: Annotated[
        str, typer.Option(help=f"Names, separated by commas: {', '.join(INTERFACES)}.")
    ] = "direct,current,history,best",
    missions: MissionsOption = 768,
    seed: SeedOption = 0,
    field: Annotated[Path | None, typer.Option(help="A stored field, to swim in.")] = None,
    shape: Annotated[str | None, typer.Option(help="Without --field; circle unless given.")] = None,
    re: Annotated[float | None, typer.Option(help="Without --field; 205 unless given.")] = None,
    coarse: CoarseOption = False,
    diameter: Annotated[float | None, typer.Option(help="m, for a field in SI.")] = None,
    stream: Annotated[
        float | None, typer.Option(help="m/s along +x, for a field in SI; measured unless given.")
    ] = None,
    body: Annotated[
        tuple[float, float], typer.Option(metavar="X Y", help="m to its centre in a field in SI.")
    ] = (0.0, 0.0),
    odometry_noise: Annotated[float, typer.Option(help="As a fraction of U.")] = 0.0,
    odometry_delay: Annotated[int, typer.Option(help="Steps.")] = 0,
    models: ModelsOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score sensing interfaces on the same simulated missions, without ROS."""
    names = [known_interface(name) for name in listed(sensing)]
    if field and (shape or re is not None or coarse):
        raise InputError("--shape, --re and --coarse choose a wake to solve; leave out --field")
    measures = {"diameter": diameter, "stream": stream, "body": body}
    from flow_observer.sim.settings import PlantSettings
    from neuromast_core.parameters import validated

    given = {key: value for key, value in measures.items() if value is not None}
    errors = {"odometry_noise": odometry_noise, "odometry_delay": odometry_delay}
    validated(PlantSettings, given | errors, "options")
    units = _field_units(field, diameter, stream, body)
    from flow_observer.method.controller import controller_for
    from flow_observer.method.sensing import load_sensing
    from flow_observer.sim import evaluation
    from flow_observer.sim.conditions import Condition, wake_of
    from flow_observer.sim.recorded_wake import RecordedWake
    from flow_observer.sim.water import REGION

    pilots = {name: (load_sensing(name, models), controller_for(name, models)) for name in names}
    if field:
        water = RecordedWake(field, units)
    else:
        with progress("solving the wake") as advance:
            water = wake_of(
                Condition(shape or "circle", 205 if re is None else re, coarse), advance
            )
    odometry = evaluation.OdometryErrors(odometry_noise, odometry_delay)
    scores, lines = {}, []
    for name, pilot in pilots.items():
        with progress(name) as advance:
            results = evaluation.evaluate(
                water, *pilot, missions, seed, odometry if any(odometry) else None, advance
            )
        scores[name] = results.metrics
        lines.append(f"{name}: success {results.success}")
    if water.region != REGION:
        lines.append(f"The field is small, so swimmers failed on leaving {water.region}.")
    if units and not stream:
        lines.append(f"The stream in the field measures {units.stream:.3g} m/s.")
    result = {"sensing": scores, "region": list(water.region), "stream_m_s": units and units.stream}
    show(result, "\n".join(lines), as_json=as_json)


def _field_units(
    field: Path | None, diameter: float | None, stream: float | None, body: tuple[float, float]
) -> "FieldUnits | None":
    from flow_fields.field_file import FieldFile
    from flow_observer.sim.recorded_wake import FieldUnits
    from flow_observer.sim.stream_speed import StreamSpeed

    with FieldFile(field) if field else nullcontext() as file:
        if not (file and file.units == "SI"):
            if (diameter, stream, body) != (None, None, (0, 0)):
                raise InputError("--diameter, --stream and --body are for a --field in SI")
            return None
        if not diameter:
            return None
        measured = StreamSpeed.of(file, diameter, body)
    if stream:
        measured.check(stream, "--stream")
    return FieldUnits(diameter, stream or measured.speed, body)
