"""What reading any one storage file gives."""

from collections.abc import Callable
from dataclasses import dataclass

from tank_trials.bags.channels import Channel

Record = tuple[Channel, int, bytes]
"""A message's channel, its log time in ns, and its serialised payload."""

Admit = Callable[[Channel], Channel | None]
"""Takes each channel found. Gives the one to put in its records, or None to only count them."""


@dataclass
class Tally:
    """Filled in as a file is read."""

    damage: list[str]
    read: int = 0
    """Messages found, wanted or not."""
    stored: int | None = None
    """The file's own count, if it has one."""
    fraction: float = 0.0
    """How far the reading has come."""
    foreign: bool = False
    """The file is of some other format altogether."""
