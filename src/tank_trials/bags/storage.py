"""What reading any one storage file gives."""

from collections.abc import Callable
from dataclasses import dataclass, field

from tank_trials.bags.channels import Channel

Record = tuple[Channel, int, bytes]
"""A message's channel, its log time in ns, and its serialised payload."""

Wanted = Callable[[Channel], bool]


@dataclass
class Tally:
    """Filled in as a file is read."""

    channels: list[Channel] = field(default_factory=list)
    read: int = 0
    """Messages found, wanted or not."""
    stored: int | None = None
    """The file's own count, if it has one."""
    damage: list[str] = field(default_factory=list)
