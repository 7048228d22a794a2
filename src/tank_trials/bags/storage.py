"""What reading any one storage file gives."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import gettempdir

from neuromast_core.errors import InputError
from tank_trials.bags.channels import Channel

MAX_RECORD_BYTES = 256_000_000  # of a message or a chunk, unpacked; an 8K colour frame is 100 MB
TOO_LARGE = f"a message or chunk that claims over {MAX_RECORD_BYTES:,} bytes was skipped"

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


def scratch_room() -> int:
    """The bytes that a temporary copy may take: half of those that are free."""
    return shutil.disk_usage(gettempdir()).free // 2


def no_room_for(path: Path) -> InputError:
    return InputError(
        f"{path} is read from a plain copy, which would take over half the room in "
        f"{gettempdir()}; set TMPDIR to a folder with more"
    )
