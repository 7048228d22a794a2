"""Refusing, before it starts, a run that this computer has no room for."""

import os
import resource
from math import prod
from pathlib import Path

from flow_fields.field_file import free_space
from flow_fields.lattice.case import Case, spelled
from flow_fields.lattice.stencils import STENCILS
from neuromast_core.errors import InputError

GB = 1e9
LARGEST_LATTICE = 15 * GB  # boundary links address populations with 32 bits
COPIES_IN_MEMORY = 2.5  # the lattice, a checkpoint being read, and the boundaries' tables


def lattice_bytes(case: Case) -> int:
    return 4 * len(STENCILS[len(case.lattice)]) * prod(case.lattice)


def field_bytes(case: Case) -> int:
    return 4 * case.schedule().frame_size * case.planned()[1]


def check_memory(case: Case) -> None:
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    if (cap := resource.getrlimit(resource.RLIMIT_AS)[0]) != resource.RLIM_INFINITY:
        memory = min(memory, cap)
    needed, room = lattice_bytes(case), int(min(memory / COPIES_IN_MEMORY, LARGEST_LATTICE))
    if needed > room:
        scale = 0.98 * (room / needed) ** (1 / len(case.lattice))
        raise InputError(
            f"a lattice of {spelled(case.lattice)} takes {needed / GB:,.1f} GB of memory, and "
            f"there is room for {room / GB:.1f} GB; use --lattice "
            f"{spelled(tuple(int(n * scale) for n in case.lattice))} or smaller"
        )


def check_disk(case: Case, folder: Path, fields: int, lattices: int = 0) -> None:
    """Whether `folder` can take that many copies of the field and of the lattice."""
    free = free_space(folder)
    frames, fixed = fields * field_bytes(case), lattices * lattice_bytes(case)
    if frames + fixed > free:
        duration = case.planned()[1] * case.schedule().interval * 0.8 * (free - fixed) / frames
        advice = f"use --duration {int(duration)} or less" if duration >= 1 else "shrink --lattice"
        raise InputError(
            f"this run needs {(frames + fixed) / GB:,.1f} GB in {folder}, which has "
            f"{free / GB:,.1f} GB free; make room, or {advice}"
        )
