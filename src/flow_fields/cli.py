"""`neuromast flow`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

import flow_fields.lattice.cli
from neuromast_core.terminal import ColumnOption, JsonOption, progress, show

app = typer.Typer(help="Solve, import and look at flow fields.", no_args_is_help=True)
app.add_typer(flow_fields.lattice.cli.app)

FieldArgument = Annotated[Path, typer.Argument(help="A solved or imported field.")]


@app.command("import", epilog="Example: neuromast flow import piv/*.vec --dt 0.1 --out piv.nc")
def import_files(
    files: Annotated[list[Path], typer.Argument(help="Several are a series, in order of name.")],
    out: Annotated[Path, typer.Option(help="The field to write; never overwritten.")],
    scale: Annotated[
        float | None, typer.Option(metavar="M_PER_UNIT", help="Metres in a pixel or other unit.")
    ] = None,
    dt: Annotated[float | None, typer.Option(help="Seconds between frames.")] = None,
    pair_dt: Annotated[
        float | None, typer.Option(help="Seconds between a pair's images, for displacements.")
    ] = None,
    speed_scale: Annotated[
        float | None, typer.Option(help="m/s in a unit of velocity, such as U or a lattice's.")
    ] = None,
    plane: Annotated[
        str | None, typer.Option(help="Of a volume: the upward axis and a height, as z=0.3.")
    ] = None,
    columns: Annotated[
        str | None, typer.Option(help="Names for a table's columns, as x,y,u,v,mask.")
    ] = None,
    column: ColumnOption = None,
    array: Annotated[
        str | None, typer.Option(help="A VTK file's velocity, or its components as u,v,w.")
    ] = None,
    axes: Annotated[
        str | None, typer.Option(help="The file's axes that are the field's x and y, as x,-z.")
    ] = None,
    flip_y: Annotated[
        bool, typer.Option("--flip-y", help="Reverse y and v, where y runs down the image.")
    ] = False,
    fill: Annotated[
        bool, typer.Option("--fill", help="Give masked vectors their nearest sound one's value.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Store PIV exports, NetCDF or VTK as a field in metres and seconds."""
    from flow_fields.description import describe, describe_tables
    from flow_fields.field_file import FieldFile
    from flow_fields.importers.scaling import Scaling
    from flow_fields.importers.series import ImportOptions, import_field
    from neuromast_core.columns import Usage

    scaling = Scaling(scale, dt, pair_dt, speed_scale)
    headings = columns.split(",") if columns else ()
    options = ImportOptions(scaling, plane, headings, flip_y, fill, column or (), array, axes)
    tables: list[Usage] = []
    with progress("importing") as advance:
        notes = import_field(files, out, options, advance, tables.append)
    for note in notes:
        typer.echo(f"Note: {note}", err=True)
    with FieldFile(out) as file:
        facts, text = describe(file)
    facts |= {"notes": notes, "tables": [asdict(table) for table in tables]}
    show(facts, "\n".join([*describe_tables(tables), text]), as_json=as_json)


@app.command(epilog="Example: neuromast flow info piv.nc")
def info(field: FieldArgument, as_json: JsonOption = False) -> None:
    """Show a field's size, extent, units and masked share."""
    from flow_fields.description import describe
    from flow_fields.field_file import FieldFile

    with FieldFile(field) as file:
        show(*describe(file), as_json=as_json)


@app.command(epilog="Example: neuromast flow plot wake.nc --out wake.gif")
def plot(
    field: FieldArgument,
    out: Annotated[
        Path | None,
        typer.Option(help="png, pdf or svg; gif or mp4 to animate. FIELD.png unless given."),
    ] = None,
    quantity: Annotated[str | None, typer.Option(help="speed, u, v, w or vorticity.")] = None,
    time: Annotated[
        float | None, typer.Option(help="Of the picture, or the animation's start.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Draw a field's last frame, or animate it."""
    from flow_fields.field_file import FieldFile
    from flow_fields.plot import plot_field

    with FieldFile(field) as file, progress("drawing") as advance:
        out = out or field.with_suffix(".png")
        frames = plot_field(file, out, quantity, time, advance)
    show({"file": str(out), "frames": frames}, str(out), as_json=as_json)
