"""From a bag to arrays, in one pass."""

from array import array
from collections.abc import Mapping

import numpy as np

from neuromast_core.terminal import Advance, unseen
from tank_trials.analysis.findings import Columns, Series
from tank_trials.bags.decoding import decoder
from tank_trials.bags.reader import Bag
from tank_trials.graph.stamps import SECOND, stamp_of


def read_series(
    bag: Bag, columns: Mapping[str, Columns], advance: Advance = unseen
) -> tuple[dict[str, Series], list[str]]:
    """By full topic name, on the messages' stamps; and what a reader should know about them."""
    stamps = {topic: array("q") for topic in columns}
    values = {topic: array("d") for topic in columns}
    for channel, _, payload in bag.records(columns, advance):
        message, topic = decoder(channel)(payload), channel.topic
        stamps[topic].append(stamp_of(message))
        values[topic].extend(columns[topic](message))

    series, notices = {}, list(bag.notices)
    for topic in (topic for topic in columns if stamps[topic]):
        time = np.asarray(stamps[topic]) / SECOND
        rows = np.asarray(values[topic]).reshape(len(time), -1)
        jumps = np.flatnonzero(np.diff(time) < 0)
        end = jumps[0] + 1 if len(jumps) else len(time)
        if len(jumps):
            notices.append(f"{topic}: time jumps back at {time[end - 1]:.2f} s; scored up to there")
        series[topic] = Series(time[:end], rows[:end])
    return series, notices
