"""A clean copy of all that can be read from a bag."""

from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from neuromast_core.files import new_folder
from neuromast_core.terminal import Advance, unseen
from tank_trials.bags.reader import Bag
from tank_trials.bags.writer import BagWriter

SURVEY_SHARE = 0.1  # of the time


@dataclass(frozen=True)
class Recovery:
    messages: int
    notices: list[str]
    """What was wrong with the original."""


def recover_bag(path: Path, out: Path, advance: Advance = unseen) -> Recovery:
    """As indexed MCAP with metadata, whatever the original was. That is left as it is."""
    bag = Bag(path, salvage=True)
    with new_folder(out) as folder:
        # The writer needs every channel first, and a bag can define one at any point.
        count = sum(1 for _ in bag.records(advance=lambda done: advance(SURVEY_SHARE * done)))
        if not count:
            raise bag.nothing_read()
        notices = bag.notices
        writer = BagWriter(folder, bag.every_channel)
        records = bag.records(advance=lambda done: advance(1 - (1 - SURVEY_SHARE) * (1 - done)))
        try:
            for channel, log_time, payload in islice(records, count):
                writer.write(channel, max(log_time, 0), payload)
        finally:
            # What the original lacked stays on record, though the copy is whole.
            history = {"recovered_from": "; ".join([str(path), *notices])}
            writer.close(bag.notes.model_copy(update=history))
    return Recovery(count, notices)
