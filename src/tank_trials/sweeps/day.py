"""A sweep in real time: the day's plan, which an operator follows one trial after another."""

import sys
import termios
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date
from itertools import count, groupby
from pathlib import Path

from neuromast_core.errors import InputError
from neuromast_core.seeds import stream
from neuromast_core.terminal import progress
from tank_trials.analysis.csv_rows import write_rows
from tank_trials.graph.loading import load_scenario
from tank_trials.runs import Run
from tank_trials.sweeps.design import PlannedRun
from tank_trials.sweeps.table import fault_of

OWN_TAGS = ("block", "sweep")


def in_blocks(runs: Sequence[PlannedRun], out: Path) -> list[PlannedRun]:
    """A block for each repeat, in an order of its own, so that no drift favours one setting."""
    plan = []
    for repeat, members in groupby(runs, lambda run: run.repeat):
        block = list(members)
        tags = dict(zip(OWN_TAGS, (str(repeat), out.name), strict=True))
        order = stream(int(block[0].overrides.seed or 0), "order").permutation(len(block))
        plan += [replace(block[index], tags=block[index].tags | tags) for index in order]
    return plan


def is_settled(folder: Path) -> bool:
    """Whether the trial was made, and was sound or was kept in spite of its verdict."""
    return folder.exists() and (not fault_of(Run(folder)) or "kept" in Run(folder).record())


def conduct(
    scenario: str,
    plan: Sequence[PlannedRun],
    out: Path,
    port: int | None,
    check_room: Callable[[], None],
) -> dict[str, str]:
    """Until the plan is done or the operator stops. Gives why some trials could not start."""
    rows = [
        {"trial": n, "block": r.repeat, **r.varied, "run": r.name} for n, r in enumerate(plan, 1)
    ]
    write_rows(out / "plan.csv", rows)
    _say(f"The plan has {len(plan)} trials in {plan[-1].repeat} blocks: {out / 'plan.csv'}")
    failures: dict[str, str] = {}
    before: dict[str, str] = {}
    try:
        for number, planned in enumerate(plan, 1):
            if is_settled(out / planned.name):
                continue
            _say(f"\nTrial {number} of {len(plan)}, in block {planned.repeat}. Set up:")
            for key, value in planned.varied.items():
                was = f"  (was {before[key]})" if before.get(key, value) != value else ""
                _say(f"  {key} = {value}{was}")
            before = planned.varied
            check_room()
            if refusal := _attend(scenario, planned, out / planned.name, port):
                failures[planned.name] = refusal
    except (EOFError, KeyboardInterrupt):
        _say("")
    return failures


def _attend(scenario: str, planned: PlannedRun, folder: Path, port: int | None) -> str | None:
    """One trial, as often as the operator wants. Nothing that was recorded is ever deleted."""
    while not is_settled(folder):
        if folder.exists():
            fault = fault_of(Run(folder))
            if _ask(f"Its verdict was bad: {fault}\nRepeat it?", "n: keep it", "y: repeat") == "n":
                Run(folder).update(kept=True)
                break
            names = (folder.with_name(f"{folder.name}_try{number}") for number in count(1))
            aside = folder.rename(next(name for name in names if not name.exists()))
            Run(aside).update(excluded=f"repeated, since {fault}")
        if _ask("Ready?", "y: start", "s: skip for now") == "s":
            break
        try:
            _perform(scenario, planned, folder, port)
        except InputError as error:
            if _ask(f"It could not start: {error}\nTry again?", "n: go on", "y: again") == "n":
                return str(error)
    return None


def _perform(scenario: str, planned: PlannedRun, folder: Path, port: int | None) -> None:
    from tank_trials.trial import Mode, run_trial

    loaded = load_scenario(scenario, planned.overrides)  # now, to take the latest calibration
    if unarmed := [name for name in loaded.guarded if loaded.robots[name].backend != "sim"]:
        _say(f"When it has started: `neuromast arm {' '.join(unarmed)}`, or arm in the console.")
    facts = {"tags": {"day": str(date.today())} | planned.tags, "varied": planned.varied}
    mode: Mode = "lock-step" if loaded.steppable and not port else "realtime"
    with progress(folder.name) as advance:
        result = run_trial(loaded, folder, mode, advance, port=port, facts=facts)
    _say(result.text)
    if result.outcome == "interrupted":
        raise KeyboardInterrupt


def _ask(question: str, *choices: str) -> str:
    """The letter of a choice; Enter alone takes the first. Raises EOFError to stop the sweep."""
    letters = [choice[0] for choice in choices]
    while True:
        if sys.stdin.isatty():  # a key that was pressed during one trial must not start the next
            termios.tcflush(sys.stdin, termios.TCIFLUSH)
        _say(f"{question} [Enter or {'; '.join(choices)}; q: stop]")
        letter = input().strip().lower()[:1] or letters[0]
        if letter == "q":
            raise EOFError
        if letter in letters:
            return letter


def _say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
