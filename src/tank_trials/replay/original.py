"""The scenario of a replay, and what a finished one notes in its run."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from neuromast_core.errors import InputError
from tank_trials.graph.loading import load_scenario
from tank_trials.graph.overrides import Overrides
from tank_trials.graph.plan import plan_topics
from tank_trials.graph.scenario import Scenario
from tank_trials.replay.comparison import compare_outputs
from tank_trials.runs import Run


def replay_scenario(
    recording: Path,
    settings: Sequence[str] = (),
    remaps: Sequence[str] = (),
    scenario: str | None = None,
) -> Scenario:
    """Of a run as it was set, or of any other bag as `scenario` says; then with `settings`."""
    if not recording.exists():
        raise InputError(f"there is no run or bag at {recording}")
    original = Run.around(recording)
    if original and original.folder == recording.resolve():
        recording = original.bag
    playback = {"bag": str(recording.resolve()), "remap": dict(map(_parse_remap, remaps))}
    overrides = Overrides(backend="replay", settings=settings, replay=playback)
    return load_scenario(scenario or (original.scenario_file if original else "plume"), overrides)


def note_comparison(run: Run) -> None:
    """Compare outputs, and carry over from the original what stays true of its replay."""
    assert run.scenario.replay
    comparison = compare_outputs(run, whole=run.record()["outcome"] == "completed")
    same = set(comparison.compared) - {difference.topic for difference in comparison.differences}
    commands = {name for name, row in plan_topics(run.scenario).items() if row.kind == "command"}
    diverged = _robots(commands - same - set(comparison.silent))
    trial, notices = run.scenario.replay.bag, comparison.notices
    original = Run.around(Path(trial))
    # A robot that steered itself on board has no commands to compare, so its settings must agree.
    for name in _robots(commands) - _robots(commands & same):
        if not original or _node_settings(original, name) != _node_settings(run, name):
            diverged.add(name)
    guarded = False  # whether the recorded guards were those of the swim itself
    if original:
        record = original.record()
        earlier = record.get("replay", {})
        trial = earlier.get("trial", trial)
        guarded = earlier.get("guarded") if earlier else record.get("mode") != "imported"
        diverged |= set(earlier.get("departed", ()))
        notices = earlier.get("notices", []) + notices
        if original.tracks.is_dir():
            shutil.copytree(original.tracks, run.tracks)
        run.update(**{key: record[key] for key in ("excluded", "notes") if key in record})
    run.update(
        replay={
            "trial": trial,
            "identical": comparison.identical,
            "differences": list(map(str, comparison.differences)),
            "departed": sorted(diverged),
            "notices": notices,
            "guarded": bool(guarded),
        }
    )


def _node_settings(run: Run, robot: str) -> dict[tuple[str, str], object] | None:
    """With the contents of each file in place of its path."""
    if robot not in run.scenario.robots:
        return None
    nodes = run.scenario.robots[robot].nodes
    return {(role, key): run.contents(v) or v for role in nodes for key, v in nodes[role]}


def _robots(topics: set[str]) -> set[str]:
    return {topic.split("/")[1] for topic in topics}


def _parse_remap(text: str) -> tuple[str, str]:
    old, equals, new = text.replace(":=", "=").partition("=")
    if not (old and equals and new):
        raise InputError(f"--remap {text}: write it as /in/the/bag:=/in/the/scenario")
    return "/" + old.strip().strip("/"), "/" + new.strip().strip("/")
