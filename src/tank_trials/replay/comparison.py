"""Whether a replay's outputs are the recorded ones, and where they first are not."""

import heapq
from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, fields, is_dataclass
from functools import cache
from typing import Any

import numpy as np

from tank_trials.bags.channels import Channel
from tank_trials.bags.decoding import decoder, leading_stamp
from tank_trials.bags.reader import Bag
from tank_trials.graph.plan import plan_topics
from tank_trials.graph.stamps import SECOND
from tank_trials.replay.source import Source
from tank_trials.runs import Run

RECORDED, REPLAYED = 0, 1
# Nodes stop one by one, so the end of a trial can hold inputs without outputs, or the reverse.
RAGGED_END = SECOND
LONG_QUEUE = 1000  # messages, after which it pays to ask whether the other side has any more


@dataclass(frozen=True, order=True)
class Difference:
    stamp: int
    rank: int
    """Upstream topics come first, since at one stamp they are the cause."""
    topic: str
    detail: str

    def __str__(self) -> str:
        return f"{self.topic} at {self.stamp / SECOND:.2f} s: {self.detail}"


@dataclass(frozen=True)
class Comparison:
    compared: list[str]
    """The output topics that the recording holds."""
    differences: list[Difference]
    """The first of each topic, earliest first."""
    notices: list[str]
    """Faults of the recording."""
    silent: list[str]
    """The output topics on which neither has a message."""
    whole: bool
    """Whether the replay reached the end of the recording."""

    @property
    def identical(self) -> bool | None:
        """None if that is not known."""
        if self.differences:
            return False
        return True if self.compared and self.whole else None


@dataclass
class _Topic:
    waiting: tuple[deque[tuple[int, bytes]], deque[tuple[int, bytes]]] = field(
        default_factory=lambda: (deque(), deque())
    )
    decode: dict[int, Callable[[bytes], Any]] = field(default_factory=dict)
    seen: Counter[int] = field(default_factory=Counter)
    difference: tuple[int, str] | None = None

    def add(self, side: int, stamp: int, channel: Channel, payload: bytes) -> None:
        if side not in self.decode:
            self.decode[side] = decoder(channel)
        self.seen[side] += 1
        if self.difference:
            return
        self.waiting[side].append((stamp, payload))
        if all(self.waiting):
            (old_stamp, old), (new_stamp, new) = (queue.popleft() for queue in self.waiting)
            if old_stamp != new_stamp:
                self.difference = _unmatched(int(new_stamp < old_stamp), min(old_stamp, new_stamp))
            elif old != new and (
                detail := _differing(self.decode[RECORDED](old), self.decode[REPLAYED](new))
            ):
                self.difference = old_stamp, detail

    def finish(self, end: int) -> None:
        for side, queue in enumerate(self.waiting):
            if queue and not self.difference and queue[0][0] < end - RAGGED_END:
                self.difference = _unmatched(side, queue[0][0])


def compare_outputs(run: Run, *, whole: bool = True) -> Comparison:
    """Topic by topic, exactly, apart from the arming token; unless `whole`, as far as it got."""
    table = plan_topics(run.scenario)
    topics = {name: _Topic() for name, row in table.items() if row.kind in ("estimate", "command")}
    source = Source(run.scenario)

    def stream(side: int) -> Iterator[tuple[int, int, str, Channel, bytes]]:
        if side == RECORDED:
            return ((leading_stamp(p), side, t, c, p) for t, c, p in source.records(topics))
        return ((leading_stamp(p), side, c.topic, c, p) for c, _, p in Bag(run.bag).records(topics))

    counts = cache(lambda side: Counter(name for _, _, name, _, _ in stream(side)))
    both = heapq.merge(stream(RECORDED), stream(REPLAYED), key=lambda message: message[0])
    end = 0
    for stamp, side, name, channel, payload in both:
        topic, other = topics[name], 1 - side
        end = stamp if whole or side == REPLAYED else end
        # Of the messages that will never be matched, only the first is needed.
        if len(topic.waiting[side]) < LONG_QUEUE or topic.seen[other] < counts(other)[name]:
            topic.add(side, stamp, channel, payload)

    compared = {name: topic for name, topic in topics.items() if RECORDED in topic.decode}
    differences = []
    for rank, (name, topic) in enumerate(compared.items()):
        topic.finish(end)
        # A guard that is interrupted adds a command to stop.
        if topic.difference and (whole or topic.difference[0] < end - RAGGED_END):
            differences.append(Difference(topic.difference[0], rank, name, topic.difference[1]))
    silent = [name for name, topic in topics.items() if not topic.decode]
    notices = source.clocks.notices + source.bag.notices
    return Comparison(list(compared), sorted(differences), notices, silent, whole)


def _unmatched(side: int, stamp: int) -> tuple[int, str]:
    return stamp, f"only the {'replay' if side == REPLAYED else 'recording'} has a message"


def _differing(old: Any, new: Any) -> str | None:
    if hasattr(old, "token"):  # its payloads always differ, so spare most of them the search
        new.token = old.token
        with suppress(ValueError):  # an array has no one truth value
            if old == new:
                return None
    for (name, before), (_, after) in zip(_leaves(old, ""), _leaves(new, ""), strict=False):
        both_nan = before != before and after != after
        if before != after and not both_nan:
            return f"{name} was {before!r}, and is now {after!r}"
    return None


def _leaves(value: Any, name: str) -> Iterator[tuple[str, Any]]:
    if is_dataclass(value):
        for part in fields(value):
            yield from _leaves(getattr(value, part.name), f"{name}.{part.name}".lstrip("."))
    elif isinstance(value, list | np.ndarray):
        yield f"the length of {name}", len(value)
        for index, item in enumerate(value if isinstance(value, list) else value.tolist()):
            yield from _leaves(item, f"{name}[{index}]")
    else:
        yield name, value
