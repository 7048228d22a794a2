"""The deflections in a bag."""

import logging
from pathlib import Path

import numpy as np

from neuromast_core.arrays import Floats
from neuromast_core.errors import InputError
from tank_trials.bags.clocks import compare_clocks
from tank_trials.bags.decoding import decoder
from tank_trials.bags.reader import Bag
from tank_trials.graph.stamps import SECOND, stamp_of
from whisker_perception.method.frame_batches import unpacked
from whisker_perception.method.layout import MOST_FRAMES

MESSAGE = "neuromast/msg/WhiskerDeflections"

log = logging.getLogger(__name__)


def read_deflections(path: Path, topic: str | None = None) -> tuple[Floats, Floats]:
    """The frames' times in s, and their deflections [frames, whiskers] in m."""
    bag = Bag(path)
    topic = topic and "/" + topic.lstrip("/")
    found, times, ages, deflections, frames = "", [], [], [], 0
    for channel, log_time, payload in bag.records([topic] if topic else None):
        if channel.type != MESSAGE:
            continue
        if channel.topic != (found := found or channel.topic):
            raise InputError(
                f"{path} has {found} and {channel.topic}; name one in a column called topic"
            )
        message = decoder(channel)(payload)
        try:
            age, deflection = unpacked(message)
        except InputError as error:
            raise InputError(f"{path}, {found}: {error}") from None
        if (frames := frames + max(len(age), 1)) > MOST_FRAMES:
            raise InputError(f"{path} has over {MOST_FRAMES:,} frames on {found}; split it")
        times.append((found, log_time, stamp_of(message)))
        ages.append(age)
        deflections.append(deflection)
    if not found:
        raise InputError(f"{path} has no {MESSAGE} on {topic or 'any topic'}")
    clocks = compare_clocks(times)
    if clocks.fault:
        raise InputError(f"{path}: {clocks.fault}")
    for notice in bag.notices + clocks.notices:
        log.warning("%s: %s", path, notice)

    stamps = np.array([t[2] + shift for t, shift in zip(times, clocks.shifts(found), strict=False)])
    elapsed = (stamps - stamps[0]) / SECOND
    time = np.repeat(elapsed, list(map(len, ages))) - np.concatenate(ages)
    if (stalled := np.flatnonzero(~(np.diff(time) > 0))).size:
        raise InputError(
            f"{path}: time stops or jumps back {time[stalled[0]]:.2f} s into {found}; "
            "keep one recording to a bag"
        )
    return time, np.concatenate(deflections)
