"""A thruster's jet in a third of Gunnarson and Dabiri's tank, by large-eddy simulation."""

from math import ceil
from typing import Annotated, Self

from pydantic import Field, model_validator

from flow_fields.lattice.case import MAX_DURATION, Case, Flow, Schedule, cell_counts, spelled
from neuromast_core.errors import InputError
from neuromast_core.terminal import MAX_SEED

# From the paper, in metres. Heights are from the floor.
DEPTH = 1.8
DIAMETER = 0.1
SWIMMING_HEIGHT = DEPTH - 0.3
THRUSTER_HEIGHT = SWIMMING_HEIGHT - 12 * DIAMETER

FASTEST_OUTFLOW = 0.15  # cells a step
FRAME_INTERVAL = 0.05  # s
WARM_UP = 200  # D over the outlet speed
FEWEST_CELLS = 24


class Jet(Case):
    """A disc that drives water upward, in a box with no slip on any side."""

    kind = "jet"
    units = "SI"

    lattice: Annotated[tuple[int, int, int], cell_counts("96x108x108")] = (96, 108, 108)
    """Cubic cells along x, y and z. Those along z span the 1.8 m of depth."""
    speed: float = Field(1.8, ge=0.1, le=5)
    """m/s at the thruster. The paper gives none; this is fitted to its 0.58 m/s at 12 D."""
    duration: float = Field(45.0, gt=0, le=MAX_DURATION)
    """s to record."""
    seed: int = Field(0, ge=0, le=MAX_SEED)
    """Of the thruster's unsteadiness."""

    @model_validator(mode="after")
    def _refuse_cramped(self) -> Self:
        nx, ny, nz = self.lattice
        if min(self.lattice) < FEWEST_CELLS or min(nx, ny) < nz / 4:
            nz = max(nz, 54)
            raise InputError(
                f"{spelled(self.lattice)} is too coarse or too narrow to hold the jet; "
                f"use --lattice {ceil(nz * 8 / 9)}x{nz}x{nz} or finer"
            )
        return self

    def schedule(self) -> Schedule:
        nx, ny, nz = self.lattice
        warm_up = ceil(WARM_UP * DIAMETER / self.speed / FRAME_INTERVAL)
        return Schedule(
            steps=ceil(FRAME_INTERVAL * self.speed * nz / DEPTH / FASTEST_OUTFLOW),
            interval=FRAME_INTERVAL,
            frames=round(self.duration / FRAME_INTERVAL) + 1,
            usual_warm_up=warm_up,
            longest_warm_up=warm_up,
            frame_size=3 * (nx + 2) * (ny + 2),
        )

    def start(self, threads: int) -> Flow:
        from flow_fields.lattice.jet_flow import JetFlow

        return JetFlow(self, threads)
