"""A recording as the input of a replay: renamed, checked, on one clock and in stamp order."""

from bisect import bisect_left
from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import accumulate, islice
from pathlib import Path
from typing import NamedTuple

from rclpy.serialization import deserialize_message

from neuromast_core.errors import InputError
from tank_trials.bags.channels import Channel, installed_channel
from tank_trials.bags.clocks import Clocks, compare_clocks
from tank_trials.bags.decoding import leading_stamp, restamped
from tank_trials.bags.reader import Bag
from tank_trials.graph.plan import external_topics, plan_topics
from tank_trials.graph.scenario import Scenario
from tank_trials.graph.stamps import SECOND
from tank_trials.graph.wiring import message_class
from tank_trials.safety.guard import GUARD_STATE

BLOCK = 5000  # messages sorted at a time
JUMP = SECOND  # a stamp this far behind the last is a new start, and a nearer one is only late


class Input(NamedTuple):
    """Sorts in the order of replay. Ties go by the topic table, and then by the bag."""

    lap: int
    """How often time has jumped back."""
    stamp: int
    rank: int
    number: int
    topic: str
    payload: bytes


class Source:
    def __init__(self, scenario: Scenario) -> None:
        assert scenario.replay
        self.bag = Bag(Path(scenario.replay.bag))
        self._remap = scenario.replay.remap
        self._table = plan_topics(scenario)
        measured = [name for name, row in self._table.items() if row.kind in ("sensor", "truth")]
        measured += [name for name, row in self._table.items() if row.kind == "operator"]
        measured += [name for name in external_topics(scenario) if name not in measured]
        # Arming comes last, since at one stamp it follows the command that the sensors gave.
        arming = [name for name, row in self._table.items() if row == GUARD_STATE]
        self._ranks = {name: rank for rank, name in enumerate(measured + arming)}
        self.measured = measured
        self._needed = [
            f"/{name}/{topic}"
            for name, robot in scenario.robots.items()
            for role in robot.roles
            for topic in role.needs
        ]
        self._sound: set[tuple[Channel, int]] = set()  # the first of each length is checked
        self.total = 0
        """Messages to replay, once `in_order` has been called."""

    @cached_property
    def clocks(self) -> Clocks:
        """Of the topics to replay. It takes a reading of the whole bag."""
        records = self._renamed(self._ranks)
        return compare_clocks(
            (topic, time, leading_stamp(data)) for topic, _, time, data in records
        )

    def records(self, topics: Collection[str]) -> Iterator[tuple[str, Channel, bytes]]:
        """Those of the scenario's `topics`, under their new names, in the bag's own order."""
        return ((topic, channel, payload) for topic, channel, _, payload in self._renamed(topics))

    def _renamed(self, topics: Collection[str]) -> Iterator[tuple[str, Channel, int, bytes]]:
        candidates = {old for topic in topics for old in self._old_names(topic)}
        names: dict[Channel, str] = {}
        for channel, log_time, payload in self.bag.records(candidates):
            if channel not in names:
                names[channel] = self._new_name(channel.topic)
                self._check_type(channel, names[channel])
            if (form := (channel, len(payload))) not in self._sound:
                self._check_payload(channel, names[channel], payload)
                self._sound.add(form)
            yield names[channel], channel, log_time, payload

    def check(self) -> None:
        """Refuse a bag that lacks a needed topic, or whose stamps cannot be put on one clock."""
        stamps: dict[str, set[int]] = {name: set() for name in self._needed}
        for entry in self._inputs():
            if entry.topic in stamps and len(stamps[entry.topic]) < 2:
                stamps[entry.topic].add(entry.stamp)
            if entry.number > BLOCK and all(len(seen) > 1 for seen in stamps.values()):
                break
        for name, seen in stamps.items():
            if not seen:
                raise self._absent(name)
            if len(seen) == 1:
                raise InputError(
                    f"{self.bag.path}: the stamps of {name} never advance, and replay runs on them"
                )
        if self.clocks.fault:
            raise InputError(f"{self.bag.path}: {self.clocks.fault}")

    def in_order(self) -> Iterator[Input]:
        """Exactly sorted, holding in memory only as much as the bag is out of order."""
        earliest, self.total = [], 0
        for block in self._blocks():
            earliest.append(min(block)[:4])
            self.total += len(block)
        return self._sorted(list(accumulate(reversed(earliest), min))[::-1])

    def _sorted(self, earliest_from: list[tuple[int, ...]]) -> Iterator[Input]:
        held: list[Input] = []
        for bound, block in zip(earliest_from, self._blocks(), strict=False):
            safe = bisect_left(held, bound)
            yield from held[:safe]
            held = sorted(held[safe:] + block)
        yield from held

    def _blocks(self) -> Iterator[list[Input]]:
        inputs = self._inputs()
        return iter(lambda: list(islice(inputs, BLOCK)), [])

    def _inputs(self) -> Iterator[Input]:
        latest: dict[str, tuple[int, int]] = {}
        newest_lap = 0
        events = {topic for topic in self._ranks if not self._table[topic].rate}
        shifts = {topic: self.clocks.shifts(topic) for topic in self._ranks}
        for number, (topic, _, _, payload) in enumerate(self._renamed(self._ranks)):
            stamp = leading_stamp(payload)
            if shift := next(shifts[topic]):
                stamp = max(stamp + shift, 0)
                payload = restamped(payload, stamp)
            lap, previous = latest.get(topic, (newest_lap, stamp))
            if stamp < previous - JUMP:
                lap += 1
                newest_lap = max(newest_lap, lap)
            if topic in events:  # which can be too few to show a jump themselves
                lap = newest_lap
            latest[topic] = lap, stamp
            yield Input(lap, stamp, self._ranks[topic], number, topic, payload)

    def _new_name(self, old: str) -> str:
        for prefix in sorted(self._remap, key=len, reverse=True):
            if _within(old, prefix):
                return self._remap[prefix].rstrip("/") + old.removeprefix(prefix.rstrip("/"))
        return old

    def _old_names(self, new: str) -> set[str]:
        guesses = {
            old.rstrip("/") + new.removeprefix(prefix.rstrip("/"))
            for old, prefix in self._remap.items()
            if _within(new, prefix)
        }
        return {old for old in {new, *guesses} if self._new_name(old) == new}

    def _check_type(self, channel: Channel, name: str) -> None:
        wanted = self._table[name].type
        if channel.type != wanted:
            raise InputError(
                f"{self.bag.path}: {channel.topic} is {channel.type}, and {name} must be {wanted}"
            )
        if channel.type_hash not in ("", installed_channel(name, wanted).type_hash):
            raise InputError(
                f"{self.bag.path}: {channel.topic} was recorded with another definition of "
                f"{wanted} than the one installed"
            )

    def _check_payload(self, channel: Channel, name: str, payload: bytes) -> None:
        """A node would silently drop what it cannot read, and lock-step would wait for it."""
        try:
            deserialize_message(payload, message_class(self._table[name]))
        except RuntimeError:
            raise InputError(
                f"{self.bag.path}: {channel.topic} has a message that is no {channel.type}"
            ) from None

    def _absent(self, name: str) -> InputError:
        wanted = self._table[name].type
        alike = [c.topic for c in self.bag.channels.values() if c.type == wanted]
        others = [topic for topic in alike if self._new_name(topic) != name]
        fix = f"try --remap {others[0]}:={name}" if others else f"it holds no other {wanted}"
        return InputError(f"{self.bag.path} has no messages on {name}, which replay needs; {fix}")


def _within(topic: str, prefix: str) -> bool:
    return f"{topic}/".startswith(prefix.rstrip("/") + "/")
