"""Whether a bag's stamps are all on one clock, and how to put them on one.

A board that has not synchronised stamps its messages with the time since it started. The log times
are one machine's, so where they keep pace with the stamps, `log time − stamp` tells each clock
from the others, to within the least delay in transport. Where they do not (a simulation, a bag
that a script wrote), the stamps can only be compared with each other.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, combinations, pairwise, repeat

from tank_trials.graph.stamps import SECOND

SLACK = SECOND  # between two offsets of one clock, for delays in transport and for drift
DAY = 86_400 * SECOND
LONGEST_SILENCE = 365 * DAY  # a longer one is a clock being set
# A topic with fewer or rarer messages may be latched, and truly stamped long before it is logged.
FEWEST_MESSAGES, LONGEST_PERIOD = 10, 2 * SECOND


@dataclass(slots=True)
class _Stretch:
    """A topic's messages between two steps of its clock. Times are in ns."""

    topic: str
    first_stamp: int
    first_logged: int
    last_stamp: int
    last_logged: int
    offset: int
    """The least of log time − stamp."""
    count: int = 1
    shift: int = 0

    @property
    def steady(self) -> bool:
        """Whether its stamps keep pace with its log times."""
        ends = self.first_logged - self.first_stamp, self.last_logged - self.last_stamp
        advances = self.count == 1 or self.last_stamp != self.first_stamp
        return advances and max(ends) - self.offset <= SLACK


@dataclass
class Clocks:
    """What the stamps and the log times say of each other."""

    notices: list[str] = field(default_factory=list)
    fault: str | None = None
    """Why the stamps cannot be put on one clock."""
    _topics: dict[str, list[_Stretch]] = field(default_factory=dict)

    def shifts(self, topic: str) -> Iterator[int]:
        """The ns to add to each of the topic's stamps, in stored order."""
        stretches = self._topics.get(topic, ())
        return chain(*(repeat(each.shift, each.count) for each in stretches), repeat(0))


def compare_clocks(messages: Iterable[tuple[str, int, int]]) -> Clocks:
    """From each message's topic, log time and stamp, in stored order."""
    topics = _stretches(messages)
    streams = {topic: each for topic, each in topics.items() if _is_stream(each)}
    witnesses = list(chain(*streams.values()))
    longest = max((each.last_stamp - each.first_stamp for each in witnesses), default=0)
    if longest > 2 * SLACK and all(each.steady for each in witnesses):
        _align(streams, [s for topic in topics.keys() - streams.keys() for s in topics[topic]])
        notices, fault = [note for each in topics.values() for note in _moves(each)], None
    else:
        notices, fault = list(_odd_pace(witnesses)), _disagreement(streams)
    return Clocks(notices, fault or _leap(topics), topics)


def _stretches(messages: Iterable[tuple[str, int, int]]) -> dict[str, list[_Stretch]]:
    topics: dict[str, list[_Stretch]] = {}
    latest: dict[str, _Stretch] = {}
    for topic, logged, stamp in messages:
        if stretch := latest.get(topic):
            step = stamp - stretch.last_stamp
            if abs(step) <= SLACK or (
                abs(logged - stretch.last_logged - step) <= SLACK and step < LONGEST_SILENCE
            ):
                stretch.last_stamp, stretch.last_logged = stamp, logged
                stretch.count += 1
                if logged - stamp < stretch.offset:
                    stretch.offset = logged - stamp
                continue
        latest[topic] = _Stretch(topic, stamp, logged, stamp, logged, logged - stamp)
        topics.setdefault(topic, []).append(latest[topic])
    return topics


def _is_stream(stretches: list[_Stretch]) -> bool:
    count = sum(each.count for each in stretches)
    lasting = stretches[-1].last_logged - stretches[0].first_logged
    return count >= FEWEST_MESSAGES and lasting < count * LONGEST_PERIOD


def _align(streams: dict[str, list[_Stretch]], rare: list[_Stretch]) -> None:
    """Onto the clock nearest the recorder's. Topics that all jump back together are left so."""
    stretches = sorted(chain(*streams.values()), key=lambda each: each.offset)
    for earlier, later in pairwise(stretches):
        # The stretches of one clock move as one. A lone stamp may be on none, as zero is.
        if later.offset - earlier.offset <= SLACK and later.count > 1:
            later.offset = earlier.offset
    offsets = {each.offset for each in stretches}
    reference = min(offsets, key=abs)
    leaps_ahead = any(
        before.offset - after.offset > SLACK
        for stream in streams.values()
        for before, after in pairwise(stream)
    )
    if leaps_ahead or _two_clocks_at_once(stretches):
        offsets = {reference}
        for each in stretches:
            each.shift = each.offset - reference if abs(each.offset - reference) > SLACK else 0
    for each in rare:
        if all(abs(each.offset - offset) > DAY for offset in offsets):
            each.shift = each.offset - reference


def _two_clocks_at_once(stretches: list[_Stretch]) -> bool:
    running, *others = sorted(stretches, key=lambda each: each.first_logged)
    for each in others:
        shared = min(each.last_logged, running.last_logged) - each.first_logged
        if abs(each.offset - running.offset) > SLACK and shared > SLACK / 2:
            return True
        running = max(running, each, key=lambda stretch: stretch.last_logged)
    return False


def _moves(stretches: list[_Stretch]) -> Iterator[str]:
    if moved := [each for each in stretches if each.shift]:
        first = moved[0]
        yield (
            f"{first.topic}: {sum(each.count for each in moved):,} stamps were on another clock, "
            f"which read {_seconds(first.first_stamp)} at "
            f"{_seconds(first.first_stamp + first.shift)}; they were corrected by their log times"
        )


def _odd_pace(stretches: list[_Stretch]) -> Iterator[str]:
    if longest := max(stretches, key=lambda each: each.count, default=None):
        stamped = longest.last_stamp - longest.first_stamp
        logged = longest.last_logged - longest.first_logged
        if logged > 0 and max(stamped, logged) > 2 * min(stamped, logged) + SLACK:
            yield (
                f"{longest.topic}: {_seconds(stamped)} of stamps were logged in "
                f"{_seconds(logged)}, as from a simulation; the stamps were used"
            )


def _disagreement(streams: dict[str, list[_Stretch]]) -> str | None:
    """Two topics that were logged over the same time must be stamped over much the same time."""
    logged = {t: (each[0].first_logged, each[-1].last_logged) for t, each in streams.items()}
    stamped = {
        topic: (min(s.first_stamp for s in each), max(s.last_stamp for s in each))
        for topic, each in streams.items()
    }
    for one, other in combinations(streams, 2):
        if _alike(logged[one], logged[other], 0.8) and not _alike(
            stamped[one], stamped[other], 0.5
        ):
            clocks = (
                f"{topic} is stamped from {' to '.join(map(_seconds, stamped[topic]))}"
                for topic in (one, other)
            )
            return (
                f"{' and '.join(clocks)}, though they were logged together, and the log times "
                "cannot tell how these two clocks differ; synchronise them, and record again"
            )
    return None


def _alike(one: tuple[int, int], other: tuple[int, int], share: float) -> bool:
    """Whether two spans have this share of their whole in common."""
    common = min(one[1], other[1]) - max(one[0], other[0])
    return common + SLACK >= share * (max(*one, *other) - min(*one, *other))


def _leap(topics: dict[str, list[_Stretch]]) -> str | None:
    for topic, stretches in topics.items():
        for before, after in pairwise(stretches):
            old, new = before.last_stamp + before.shift, after.first_stamp + after.shift
            if new - old >= LONGEST_SILENCE:
                return (
                    f"the clock of {topic} was set from {_seconds(old)} to {_seconds(new)}, and "
                    "the log times cannot tell by how much; record once it has been set"
                )
    return None


def _seconds(time: int) -> str:
    return f"{time / SECOND:,.2f} s"
