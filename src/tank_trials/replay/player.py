"""The conductor of a replay, whose time and sensors come from a bag."""

from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.serialization import deserialize_message
from std_srvs.srv import Trigger

from neuromast.msg import GuardState
from neuromast.srv import SetToken
from tank_trials.graph.stamps import SECOND
from tank_trials.replay.source import Input, Source
from tank_trials.runner.conductor import Conductor
from tank_trials.safety.guard import GUARD_STATE, TOKEN_SERVICE

LONGEST_SILENCE = 15 * SECOND  # beyond any guard's timeout; the rest of a gap is skipped
MOST_AT_ONCE = 1000  # messages a step, well within what a subscription queues
ARMING_CALLS = {
    GuardState.ARMED: ("reset_stop", "arm"),
    GuardState.DISARMED: ("disarm", "reset_stop"),
    GuardState.STOPPED: ("emergency_stop",),
}


class Player(Conductor):
    """Publishes the recorded sensors, and arms each guard just when the operator did.

    It also stands where the actuators were, and drives nothing.
    """

    def setup(self) -> None:
        super().setup()
        self._source = Source(self.scenario)
        self._sensors = {topic: self.output(topic) for topic in self._source.measured}
        self._arming: dict[str, dict[str, Any]] = {}
        for name in self.guarded:
            self.create_service(SetToken, f"/{name}/{TOKEN_SERVICE}", lambda _, done: done)
            self._arming[f"/{name}/{GUARD_STATE.name}"] = {
                service: self.create_client(Trigger, f"/{name}/{service}")
                for service in set().union(*ARMING_CALLS.values())
            }
        self._by_operator = {name for name, row in self.topics.items() if row.kind == "operator"}
        self._by_operator |= self._arming.keys()
        self._calls: deque[Callable[[], None]] = deque()
        self._recorded = self._source.in_order()
        self._next: Input | None = next(self._recorded, None)
        self._played = self._time = self._silence = 0
        self._lap = -1

    def prepared(self) -> bool:
        return all(c.service_is_ready() for each in self._arming.values() for c in each.values())

    @property
    def fraction_done(self) -> float:
        return (
            1.0
            if self._next is None and not self._calls
            else self._played / (self._source.total + 1)
        )

    def advance(self, step: int) -> None:
        """What the operator did takes steps of its own, so that it falls between two commands."""
        if self._calls:
            self._calls.popleft()()
        elif upcoming := self._next:
            self.elapsed += step
            skip = upcoming.lap != self._lap or self._silence > LONGEST_SILENCE
            # Steps end on whole multiples, as they did in the trial, with its feedback between.
            self._time = -(-upcoming.stamp // step) * step if skip else self._time + step
            self._lap = upcoming.lap
            self._play_due(step)

    def _play_due(self, step: int) -> None:
        due: list[Input] = []
        while (entry := self._next) and (entry.lap, entry.stamp) <= (self._lap, self._time):
            due.append(entry)
            self._next = next(self._recorded, None)
            if entry.topic in self._by_operator or len(due) == MOST_AT_ONCE:
                self._time = entry.stamp
                break
        self._played += len(due)
        self._silence = 0 if due else self._silence + step
        self.publish_clock(self._time)
        for entry in due:
            if services := self._arming.get(entry.topic):
                state = deserialize_message(entry.payload, GuardState).state
                for name in ARMING_CALLS[state]:
                    self._calls.append(partial(self.call, services[name], Trigger.Request()))
            elif entry.topic in self._by_operator:
                self._calls.append(partial(self._sensors[entry.topic].publish, entry.payload))
            else:
                self._sensors[entry.topic].publish(entry.payload)
