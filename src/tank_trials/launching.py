"""A trial as launch actions. This is the only module that needs a ROS installation."""

import shlex
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from launch.actions import DeclareLaunchArgument, EmitEvent, ExecuteProcess, LogInfo
from launch.events import Shutdown

from neuromast_core.errors import InputError
from tank_trials.console.starting import console_command
from tank_trials.graph.plan import NodePlan
from tank_trials.graph.scenario import Scenario
from tank_trials.runner.launch_scope import APART, Scope, to_reach_a_trial
from tank_trials.runner.supervisor import GRACE, failure_among, make_safe
from tank_trials.trial import begun, conclude

ALWAYS = {"set": "KEY=VALUE settings, separated by spaces", "out": "A new folder for the run"}


def arguments(required: Mapping[str, str], optional: Mapping[str, str]) -> list[Any]:
    """Launch arguments from their descriptions, with those that every launch file has."""
    return [
        DeclareLaunchArgument(
            name, default_value=None if name in required else "", description=text
        )
        for name, text in {**required, **optional, **ALWAYS}.items()
    ]


def given(context: Any, name: str) -> str | None:
    """A launch argument, or None if it was left empty."""
    return context.launch_configurations[name] or None


def given_list(context: Any, name: str) -> list[str]:
    return shlex.split(given(context, name) or "")


def trial_actions(
    load: Callable[[list[str]], Scenario],
    context: Any,
    host: str | None = None,
    port: int | None = None,
) -> list[Any]:
    """Of the scenario that `load` makes with the launch file's settings.

    The first node to exit ends the others, and after the last the report is written.
    """
    context.environment.update(changes := to_reach_a_trial(context.environment))
    actions = [
        LogInfo(msg=f"{name} is now '{value}', so that nodes after the trial reach it")
        for name, value in changes.items()
    ]
    scope = Scope(context.launch_configurations)
    try:
        scenario = load([*scope.settings, *given_list(context, "set")])
    except InputError as error:
        note = f"\nThe launch file sets {', '.join(scope.settings)}. {APART}"
        raise InputError(f"{error}{note * bool(scope.settings)}") from None
    scope.check_time(scenario)
    out = given(context, "out")
    claims = ExitStack()
    folder = Path(out).expanduser() if out else None
    run = claims.enter_context(begun(scenario, folder, "launch", host, port))
    plans = run.local_nodes
    exit_codes: dict[str, int] = {}

    def on_exit(plan: NodePlan, code: int, context: Any) -> list[Any]:
        make_safe(run.scenario, plan, code)
        name = plan.full_name
        exit_codes[name] = code
        if len(exit_codes) < len(plans):
            ending = context.is_shutdown or len(exit_codes) > 1
            return [] if ending else [EmitEvent(event=Shutdown(reason=f"{name} exited"))]
        with claims:
            result = conclude(run, failure_among(exit_codes))
        if result.failure:
            raise RuntimeError(result.text)  # the only way to make `ros2 launch` exit non-zero
        return [LogInfo(msg=result.text)]

    # The console is a tool beside the trial, which goes on without it.
    actions += [ExecuteProcess(cmd=console_command(run, port), output="screen")] if port else []
    for plan in plans:
        actions.append(
            ExecuteProcess(
                cmd=plan.command(run.folder),
                name=plan.full_name[1:].replace("/", "."),
                output="screen",
                sigterm_timeout=str(GRACE),
                on_exit=lambda event, context, plan=plan: on_exit(plan, event.returncode, context),
            )
        )
    return actions
