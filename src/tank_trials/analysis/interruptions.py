"""What a recording shows of arming, stops, hand control and stalls."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from neuromast_core.arrays import Floats
from neuromast_core.parameters import settings_in
from tank_trials.analysis.control import Control, Lapse
from tank_trials.analysis.findings import Recording
from tank_trials.analysis.series import Overheard
from tank_trials.checks.watch import LONGEST_SILENCE, SILENT_PERIODS
from tank_trials.graph.plan import MANUAL, PARAMETER_CHANGES
from tank_trials.graph.scenario import Scenario
from tank_trials.graph.stamps import SECOND, from_time, stamp_of
from tank_trials.graph.system import Topic
from tank_trials.safety.guard import BY_HAND, ENDED, GUARD_STATE, ROUTINE_DISARMING, GuardSettings

MOST_BEHIND = 2.0  # s that a trial may lag the wall clock


def to_overhear(scenario: Scenario) -> Overheard:
    return Overheard(
        events=[
            f"/{name}/{topic.name}"
            for name in scenario.robots
            for topic in (GUARD_STATE, PARAMETER_CHANGES)
        ],
        timed=[
            f"/{name}/{topic.name}"
            for name, robot in scenario.robots.items()
            for topic in (MANUAL, *filter(_is_drive, robot.kind.topics))
        ],
    )


def control_of(
    recording: Recording, overheard: Overheard, record: dict[str, Any]
) -> tuple[Control, list[str]]:
    """With the faults that it shows, each worded to follow the robot's name."""
    name, robot, origin = recording.name, recording.robot, recording.origin
    states = overheard.messages(f"/{name}/{GUARD_STATE.name}")
    armed = any(state.state == state.ARMED for state in states)
    live = record.get("mode") != "imported" and not recording.scenario.replay
    if not (live or armed or record.get("replay", {}).get("guarded")):
        return Control(), []  # from a log or a bare bag, of whose swim this guard knew nothing
    faults = ["was never armed"] * bool(states and not armed) + [
        f"was disarmed at {max(_time(state) - origin, 0):.1f} s: {state.reason}"
        for state in states
        if state.state == state.DISARMED and state.reason not in ROUTINE_DISARMING
    ]
    timeout = settings_in(robot.nodes, "guard", GuardSettings).timeout if states else 0
    manual, (first, last) = overheard.stamps(f"/{name}/{MANUAL.name}"), recording.span
    lapses = [lapse for lapse in _handovers(states, manual, timeout) if lapse.end > first]

    stepped = live and record.get("mode") == "lock-step"
    if not (stepped or robot.kind.roams(robot.nodes)):
        end = min([last, *(_time(state) for state in states if state.reason == ENDED)])
        if stalls := sorted(_stalls(recording, overheard, Control(tuple(lapses)), end)):
            lost = last - first - Control(stalls).seconds(first, last)
            faults.append(f"stalled for {lost:.1f} s, from {stalls[0].start - origin:.1f} s")
            lapses += stalls
    return Control(lapses), faults


def changes_in(recording: Recording, overheard: Overheard) -> list[str]:
    """The parameters that were set during the trial."""
    return [
        f"{change.node}.{change.name} was set to {change.value} at "
        f"{from_time(change.acts_from) / SECOND - recording.origin:.1f} s"
        for change in overheard.messages(f"/{recording.name}/{PARAMETER_CHANGES.name}")
    ]


def lag_faults(scenario: Scenario, record: dict[str, Any]) -> list[str]:
    """Simulated time waits for a frozen trial, so only the wall clock shows that stall."""
    if scenario.replay or record.get("mode") in ("lock-step", "imported"):
        return []
    at_end = scenario.duration * (1 / (record.get("real_time_factor") or 1) - 1)
    behind = max(record.get("most_behind_s", 0), at_end)
    return [f"the trial stalled, and fell {behind:.1f} s behind real time"] * (behind > MOST_BEHIND)


def _handovers(states: Sequence[Any], manual: Floats, timeout: float) -> Iterator[Lapse]:
    """From a guard's announcements, in the order sent, and the stamps of manual commands.

    Where the guard does not announce hand control, that lasts from a manual command until the
    robot is next armed with hands off for the guard's `timeout`.
    """
    if any(state.reason == BY_HAND for state in states):
        manual = manual[:0]
    # An announcement takes the stamp of the latest command, which can lie before the one before.
    stamps = np.maximum.accumulate([*map(_time, states), np.inf]).tolist()
    for index, state in enumerate(states):
        start, end = stamps[index : index + 2]
        hands = manual[np.searchsorted(manual, start - timeout) : np.searchsorted(manual, end)]
        if state.reason == ENDED:
            return
        if state.state != state.ARMED:
            cause = "stopped" if state.state == state.STOPPED else "disarmed"
            yield Lapse(start if index else -np.inf, end, cause)
        elif state.reason == BY_HAND:
            yield Lapse(start, end, BY_HAND)
        elif len(hands):
            yield Lapse(max(start, float(hands[0])), end, BY_HAND)


def _stalls(
    recording: Recording, overheard: Overheard, control: Control, end: float
) -> Iterator[Lapse]:
    """Gaps in its sensors, or in the commands that its guard passed, that no handover explains."""
    kind = recording.robot.kind
    rates = kind.rates(recording.robot.nodes)
    handovers = np.array([lapse.start for lapse in control.lapses])
    for topic in kind.topics:
        if not (rate := rates.get(topic.name, topic.rate)):
            continue
        if _is_drive(topic) and not recording.diverged:
            stamps = np.append(overheard.stamps(f"/{recording.name}/{topic.name}"), end)
        elif topic.kind == "sensor" and topic.name in recording.series:
            stamps = recording.series[topic.name].time
        else:
            continue
        longest = max(LONGEST_SILENCE / SECOND, SILENT_PERIODS / rate)
        for gap in np.flatnonzero(np.diff(stamps) > longest):
            start = stamps[gap]
            resumed = handovers[handovers >= start].min(initial=stamps[gap + 1])
            if resumed - start > longest and control.throughout(start, resumed):
                yield Lapse(float(start), float(resumed), "stalled")


def _is_drive(topic: Topic) -> bool:
    return topic.kind == "command" and topic.publisher == GUARD_STATE.publisher


def _time(message: Any) -> float:
    return stamp_of(message) / SECOND
