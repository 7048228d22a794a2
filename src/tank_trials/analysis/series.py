"""From a bag to arrays, in one pass."""

from array import array
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from neuromast_core.arrays import Floats
from neuromast_core.errors import InputError
from neuromast_core.terminal import Advance, unseen
from tank_trials.analysis.findings import Columns, Series
from tank_trials.bags.channels import Channel
from tank_trials.bags.clocks import compare_clocks
from tank_trials.bags.decoding import decoder, leading_stamp
from tank_trials.bags.reader import Bag
from tank_trials.graph.stamps import SECOND, stamp_of


class Overheard:
    """What else to take from that pass: the `events` whole, and of the `timed` only their stamps.

    These are too few or too unevenly stamped to show by themselves that time has jumped back.
    """

    def __init__(self, events: Iterable[str] = (), timed: Iterable[str] = ()) -> None:
        self._messages: dict[str, list[Any]] = {topic: [] for topic in events}
        self._stamps = {topic: array("q") for topic in (*self._messages, *timed)}
        self.topics = set(self._stamps)

    def hear(self, channel: Channel, payload: bytes) -> None:
        self._stamps[channel.topic].append(leading_stamp(payload))
        if channel.topic in self._messages:
            self._messages[channel.topic].append(decoder(channel)(payload))

    def end_at_jump(self, latest: int) -> None:
        """Time has jumped back to about `latest`, and a guard may have been the first to see it."""
        for messages in self._messages.values():
            if len(messages) > 1 and abs(stamp_of(messages[-1]) - latest) < SECOND:
                messages.pop()
        self.topics = set()

    def messages(self, topic: str) -> list[Any]:
        """In the order in which they were recorded."""
        return self._messages[topic]

    def stamps(self, topic: str) -> Floats:
        """s, sorted."""
        stamps: Floats = np.sort(self._stamps[topic]) / SECOND
        return stamps


def read_series(
    bag: Bag,
    columns: Mapping[str, Columns],
    advance: Advance = unseen,
    overheard: Overheard | None = None,
    *,
    strict: bool = True,
) -> tuple[dict[str, Series], list[str]]:
    """By full topic name, on the messages' stamps; and what a reader should know about them.

    Stamps that cannot be put on one clock are refused if `strict`, and are a notice otherwise.
    """
    stamps = {topic: array("q") for topic in columns}
    values = {topic: array("d") for topic in columns}
    overheard = overheard or Overheard()

    def gather() -> Iterator[tuple[str, int, int]]:
        for channel, log_time, payload in bag.records({*columns, *overheard.topics}, advance):
            if (topic := channel.topic) in overheard.topics:
                overheard.hear(channel, payload)
            if topic in columns:
                stamp = stamp_of(message := decoder(channel)(payload))
                if overheard.topics and stamps[topic] and stamp < stamps[topic][-1] - SECOND:
                    overheard.end_at_jump(stamp)
                stamps[topic].append(stamp)
                values[topic].extend(columns[topic](message))
                yield topic, log_time, stamp

    clocks = compare_clocks(gather())
    if clocks.fault and strict:
        raise InputError(f"{bag.path}: {clocks.fault}")
    series, notices = {}, [*bag.notices, *clocks.notices, *filter(None, [clocks.fault])]
    for topic in (topic for topic in columns if stamps[topic]):
        shifts = np.fromiter(clocks.shifts(topic), np.int64, len(stamps[topic]))
        time = (np.asarray(stamps[topic]) + shifts) / SECOND
        rows = np.asarray(values[topic]).reshape(len(time), -1)
        jumps = np.flatnonzero(np.diff(time) < 0)
        end = jumps[0] + 1 if len(jumps) else len(time)
        if len(jumps):
            notices.append(f"{topic}: time jumps back at {time[end - 1]:.2f} s; scored up to there")
        series[topic] = Series(time[:end], rows[:end])
    return series, notices
