"""`neuromast doctor`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from neuromast_core.terminal import JsonOption, ScenarioSeedOption, SetOption, progress, show
from tank_trials.commands.trials import BackendOption, PolicyOption, RobotsOption, ScenarioArgument

app = typer.Typer()


@app.command(epilog="Example: neuromast doctor plume --backend hardware")
def doctor(
    scenario: ScenarioArgument,
    backend: BackendOption = None,
    policy: PolicyOption = None,
    robots: RobotsOption = None,
    seed: ScenarioSeedOption = None,
    duration: Annotated[float | None, typer.Option(help="Seconds to find disk for.")] = None,
    settings: SetOption = None,
    out: Annotated[Path, typer.Option(help="Where the trial will be recorded.")] = Path("runs"),
    as_json: JsonOption = False,
) -> None:
    """Check a scenario's nodes, devices, sensors, hosts and disk. Nothing real is armed."""
    from tank_trials.doctor import examine
    from tank_trials.graph.loading import load_scenario
    from tank_trials.graph.overrides import Overrides

    overrides = Overrides(backend, policy, robots, seed, duration, settings or ())
    loaded = load_scenario(scenario, overrides)
    with progress("checking") as advance:
        checks = examine(loaded, out, advance)
    faults = sum(not check.passed for check in checks)
    lines = [
        f"{'ok   ' if check.passed else 'FAULT'} {check}"
        for check in sorted(checks, key=lambda check: (not check.passed, check.robot or ""))
    ]
    lines.append(f"Not ready: mend the {faults} marked FAULT." if faults else "Ready.")
    fields = {"ready": not faults, "checks": list(map(asdict, checks))}
    show(fields, "\n".join(lines), as_json=as_json)
    raise typer.Exit(1 if faults else 0)
