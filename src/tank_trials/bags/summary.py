"""What a bag holds: counts, rates and gaps by topic, and what is wrong with it."""

from array import array
from collections import defaultdict
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from neuromast_core.arrays import Floats
from neuromast_core.terminal import Advance, unseen
from tank_trials.bags.reader import Bag
from tank_trials.graph.stamps import SECOND

GAP = 2.5  # times a topic's usual interval: two messages missing in a row, allowing for jitter
USUAL = 0.9  # a quantile; the median would be the spacing within bursts from several publishers
FEWEST_INTERVALS = 5


@dataclass(frozen=True)
class TopicSummary:
    """On log times, which every message has."""

    type: str
    messages: int
    rate_hz: float | None
    gaps: int | None
    longest_interval_s: float | None
    lost: int | None
    """In transport; None if that is not known."""


@dataclass(frozen=True)
class Summary:
    bag: Bag
    topics: dict[str, TopicSummary]
    start_s: float | None
    duration_s: float

    @property
    def messages(self) -> int:
        return sum(topic.messages for topic in self.topics.values())

    @property
    def fields(self) -> dict[str, Any]:
        return {
            "messages": self.messages,
            "topics": {name: topic.messages for name, topic in self.topics.items()},
            "start_s": self.start_s,
            "duration_s": self.duration_s,
            "files": [file.name for file in self.bag.files],
            "details": {name: asdict(topic) for name, topic in self.topics.items()},
            "notices": self.bag.notices,
        }

    @property
    def text(self) -> str:
        def shown(value: float | None, form: str, otherwise: str = "-") -> str:
            return otherwise if value is None else format(value, form)

        rows = [("topic", "type", "messages", "Hz", "gaps", "longest (s)", "lost")] + [
            (
                name,
                topic.type,
                f"{topic.messages:,}",
                shown(topic.rate_hz, ".4g"),
                shown(topic.gaps, ","),
                shown(topic.longest_interval_s, ".3f"),
                shown(topic.lost, ",", "not known"),
            )
            for name, topic in self.topics.items()
        ]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        forms = [f"{side}{width}" for side, width in zip("<<>>>>>", widths, strict=True)]
        title = f"{self.bag.path}: {self.messages:,} messages over {self.duration_s:,.2f} s"
        return "\n".join([title, *("  ".join(map(format, row, forms)) for row in rows)])


def summarise(bag: Bag, advance: Advance = unseen) -> Summary:
    """Raises InputError if nothing could be read, unless the bag is whole and merely empty."""
    log_times: dict[str, array[float]] = defaultdict(lambda: array("d"))
    origin = None
    for channel, log_time, _ in bag.records(advance=advance):
        if origin is None:
            origin = log_time
        log_times[channel.topic].append(log_time - origin)  # exact for 104 days
    if origin is None and bag.notices:
        raise bag.nothing_read()
    times = {topic: np.sort(log_times[topic]) / SECOND for topic in sorted(bag.channels)}
    topics = {topic: _summarise_topic(bag, topic, times[topic]) for topic in times}
    if origin is None:
        return Summary(bag, topics, None, 0.0)
    ends = [float(end) for time in times.values() if len(time) for end in time[[0, -1]]]
    return Summary(bag, topics, origin / SECOND + min(ends), max(ends) - min(ends))


def _summarise_topic(bag: Bag, topic: str, times: Floats) -> TopicSummary:
    intervals = np.diff(times)
    span = float(intervals.sum())
    steps = intervals[intervals > 0]
    usual = np.quantile(steps, USUAL, method="lower") if len(steps) >= FEWEST_INTERVALS else 0
    uncounted = (*(bag.notes.uncounted or ()), *(bag.notes.discovered or ()))
    counted = bag.lost is not None and topic not in uncounted
    return TopicSummary(
        type=bag.channels[topic].type,
        messages=len(times),
        rate_hz=len(intervals) / span if span else None,
        gaps=int((intervals > GAP * usual).sum()) if usual else None,
        longest_interval_s=float(intervals.max()) if len(intervals) else None,
        lost=(bag.lost or {}).get(topic, 0) if counted else None,
    )
