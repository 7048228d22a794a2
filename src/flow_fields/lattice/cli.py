"""`neuromast flow wake` and `flow jet`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from neuromast_core.terminal import JsonOption, SeedOption, progress, show

if TYPE_CHECKING:
    from flow_fields.lattice.case import Case

app = typer.Typer()

OutOption = Annotated[
    Path | None, typer.Option(help="The field to write; never overwritten. Default: only cache it.")
]
StepsOption = Annotated[
    int | None, typer.Option(help="Stop after exactly this many, settled or not: for timings.")
]
ThreadsOption = Annotated[
    int | None, typer.Option(min=1, max=256, help="Default: every core that the lattice can use.")
]
FreshOption = Annotated[bool, typer.Option("--fresh", help="Solve again, whatever is cached.")]

FIGURES = {
    "strouhal": "St {:.4f}",
    "drag": "mean Cd {:.3f}",
    "lift_rms": "RMS Cl {:.3f}",
    "blockage": "blockage {:.1%}",
    "centre_speed": "centre speed {:.2f} m/s",
    "half_width": "half-width {:.3f} m",
    "turbulence": "turbulence {:.0%}",
    "diameter_cells": "{:.3g} cells a diameter",
    "mlups": "{:.0f} million cell updates a second",
}


@app.command(epilog="Example: neuromast flow wake --shape circle --re 100 --out wake.nc")
def wake(
    shape: Annotated[str, typer.Option(help="circle, square or triangle.")] = "circle",
    re: Annotated[float, typer.Option(help="Reynolds number.")] = 100.0,
    lattice: Annotated[str, typer.Option(help="Cells along and across the stream.")] = "1024x512",
    les: Annotated[bool, typer.Option("--les", help="Add an eddy viscosity, for high Re.")] = False,
    diameter: Annotated[
        int | None, typer.Option(help="Cells across the body. Default: by the lattice's width.")
    ] = None,
    duration: Annotated[float, typer.Option(help="Time to record, in D/U.")] = 60.0,
    downstream: Annotated[
        float | None, typer.Option(help="Diameters of wake to keep. Default: 12, or 25 with --les.")
    ] = None,
    steps: StepsOption = None,
    threads: ThreadsOption = None,
    fresh: FreshOption = False,
    out: OutOption = None,
    as_json: JsonOption = False,
) -> None:
    """Solve the 2D wake of a body, and record it once its shedding has settled."""
    from flow_fields.lattice.wake import Wake
    from neuromast_core.parameters import validated

    given = {"shape": shape, "re": re, "lattice": lattice, "les": les, "diameter": diameter}
    given |= {"duration": duration, "downstream": downstream, "steps": steps}
    _solve(validated(Wake, given, "flow wake"), out, threads, fresh, as_json)


@app.command(epilog="Example: neuromast flow jet --out jet.nc")
def jet(
    lattice: Annotated[
        str, typer.Option(help="Cubic cells along x, y and z; z spans the 1.8 m of depth.")
    ] = "96x108x108",
    speed: Annotated[float, typer.Option(help="Of the thruster's outflow, in m/s.")] = 1.8,
    duration: Annotated[float, typer.Option(help="Seconds to record.")] = 45.0,
    seed: SeedOption = 0,
    steps: StepsOption = None,
    threads: ThreadsOption = None,
    fresh: FreshOption = False,
    out: OutOption = None,
    as_json: JsonOption = False,
) -> None:
    """Solve a thruster's turbulent jet in 3D, and record the plane at swimming depth."""
    from flow_fields.lattice.jet import Jet
    from neuromast_core.parameters import validated

    given = {"lattice": lattice, "speed": speed, "duration": duration, "seed": seed, "steps": steps}
    _solve(validated(Jet, given, "flow jet"), out, threads, fresh, as_json)


def _solve(case: "Case", out: Path | None, threads: int | None, fresh: bool, as_json: bool) -> None:
    from flow_fields.lattice.cache import solved

    with progress(case.kind) as advance:
        path, results, cached = solved(case, out=out, threads=threads, fresh=fresh, advance=advance)
    figures = [form.format(results[key]) for key, form in FIGURES.items() if results.get(key)]
    lines = [f"{path}: {results['frames']} frames{', from the cache' * cached}", "; ".join(figures)]
    if not results["settled"]:
        lines.append("The flow had not settled when the recording began.")
    show({**results, "field": str(path), "cached": cached}, "\n".join(lines), as_json=as_json)
