"""The two-dimensional wake of a bluff body in open water, in units of D and U."""

from math import ceil
from typing import Annotated, NamedTuple, Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from flow_fields.field import FlowField
from flow_fields.lattice.bodies import BODIES
from flow_fields.lattice.case import (
    MAX_DURATION,
    MAX_SIDE,
    Case,
    Flow,
    Schedule,
    cell_counts,
    spelled,
)
from neuromast_core.arrays import Floats, Ints
from neuromast_core.errors import InputError, unknown

FASTEST_STREAM = 0.1  # cells a step, which is Mach 0.17
USUAL_WARM_UP, LONGEST_WARM_UP = 100, 600  # D/U

FEWEST_CELLS = 4  # across the body
MAX_CELL_REYNOLDS = 25  # U·Δx/ν without an eddy viscosity
MAX_LAMINAR_REYNOLDS = 400
SMALLEST_BOX = (8, 4)  # D


class Storage(NamedTuple):
    """How much of a wake is kept."""

    interval: float = 0.05
    """D/U between frames, as in Jin et al."""
    first: float = -4.0
    """D behind the body at which the field begins."""
    aside: float = 4.0
    """D to each side."""
    samples: int = 10
    """A diameter, at least, if the lattice has them."""


class Wake(Case):
    """A body in a uniform stream along +x."""

    kind = "wake"
    units = "D"

    shape: str = "circle"
    """circle, square or triangle."""
    re: float = Field(100.0, ge=10, le=100_000)
    """Reynolds number, U·D/ν."""
    lattice: Annotated[tuple[int, int], cell_counts("1024x512")] = (1024, 512)
    """Cells along and across the stream."""
    les: bool = False
    """Add Smagorinsky's eddy viscosity."""
    diameter: int | None = Field(None, ge=FEWEST_CELLS, le=MAX_SIDE // 16)
    """Cells across the body. By default the lattice is 25 D wide, or 16 D with `les`."""
    duration: float = Field(60.0, gt=0, le=MAX_DURATION)
    """D/U to record."""
    downstream: float | None = Field(None, ge=1, le=1000)
    """D of wake to keep, as far as the lattice goes. By default 12, or 25 with `les`."""

    @property
    def cells_across(self) -> int:
        """A small lattice gives up width, down to 8 D, to keep 16 cells across the body."""
        width = min(self.lattice[1], self.lattice[0] * 2 // 3)
        return self.diameter or max(width // (16 if self.les else 25), min(16, width // 8))

    @property
    def storage(self) -> Storage:
        return Storage()

    def gusts(self) -> FlowField | None:
        """Disturbances that enter with the stream, in D and U."""
        return None

    @field_validator("shape")
    @classmethod
    def _known_shape(cls, shape: str) -> str:
        if shape not in BODIES:
            raise unknown("shape", shape, BODIES)
        return shape

    @model_validator(mode="after")
    def _refuse_unstable(self) -> Self:
        if not self.les and self.re > MAX_LAMINAR_REYNOLDS:
            raise InputError(
                f"Re {self.re:g} would be unstable without an eddy viscosity; "
                f"add --les, or keep --re to {MAX_LAMINAR_REYNOLDS} or less"
            )
        cells = self.cells_across
        needed = max(FEWEST_CELLS, 0 if self.les else ceil(self.re / MAX_CELL_REYNOLDS))
        if cells < needed:
            raise InputError(
                f"Re {self.re:g} would be unstable with {cells} cells across the body; use "
                f"--lattice {32 * needed}x{16 * needed} --diameter {needed} or finer"
            )
        if any(n < size * cells for n, size in zip(self.lattice, SMALLEST_BOX, strict=True)):
            raise InputError(
                f"a body {cells} cells across leaves no room in {spelled(self.lattice)}; "
                f"use --lattice {16 * cells}x{8 * cells} or larger"
            )
        return self

    def window(self) -> tuple[Floats, Ints, Ints]:
        """The body's centre, and the columns and rows of cells that are stored."""
        (nx, ny), cells = self.lattice, self.cells_across
        # A square's faces then lie halfway between cells.
        centre = np.array([nx // (5 if self.les else 3), ny // 2]) - (cells + 1) % 2 / 2
        stride = max(1, cells // self.storage.samples)

        def covering(axis: int, low: float, high: float) -> Ints:
            first, last = centre[axis] + cells * np.array([low, high])
            kept = np.arange(int(np.floor(first)), min(last + stride, self.lattice[axis]), stride)
            return kept[kept >= 0].astype(int)

        downstream = self.downstream or (25 if self.les else 12)
        first, aside = self.storage.first, self.storage.aside
        return centre, covering(0, first, downstream), covering(1, -aside, aside)

    def schedule(self) -> Schedule:
        _, columns, rows = self.window()
        interval = self.storage.interval
        return Schedule(
            steps=ceil(round(interval * self.cells_across / FASTEST_STREAM, 6)),
            interval=interval,
            frames=round(self.duration / interval) + 1,
            usual_warm_up=round(USUAL_WARM_UP / interval),
            longest_warm_up=round(LONGEST_WARM_UP / interval),
            frame_size=2 * len(columns) * len(rows),
        )

    def safer_options(self) -> str:
        finer = f"{super().safer_options()} --diameter {2 * self.cells_across}"
        return finer if self.les else f"{finer}, or --les"

    def start(self, threads: int) -> Flow:
        from flow_fields.lattice.wake_flow import WakeFlow

        return WakeFlow(self, threads)
