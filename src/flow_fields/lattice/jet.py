"""A thruster's jet in a third of Gunnarson and Dabiri's tank, by large-eddy simulation."""

from math import ceil, pi, sqrt
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from flow_fields.lattice.boundaries import edge_links, surface_links, wall
from flow_fields.lattice.case import Case, Results, Schedule, cell_counts, spelled
from flow_fields.lattice.jet_profile import profile_figures
from flow_fields.lattice.solver import Lattice
from neuromast_core.arrays import Flags, Floats
from neuromast_core.errors import InputError
from neuromast_core.seeds import stream

# From the paper, in metres. Heights are from the floor.
DEPTH = 1.8
DIAMETER = 0.1
SWIMMING_HEIGHT = DEPTH - 0.3
THRUSTER_HEIGHT = SWIMMING_HEIGHT - 12 * DIAMETER
VISCOSITY = 1e-6  # m²/s

FASTEST_OUTFLOW = 0.15  # cells a step
FRAME_INTERVAL = 0.05  # s
SPIN_UP = 0.5  # s; a sudden start would fill the tank with sound
WARM_UP = 200  # D over the outlet speed
SMAGORINSKY = 0.12
UNSTEADINESS = 0.02  # RMS of the outflow's tilt, in radians
FEWEST_CELLS = 24


class Jet(Case):
    """A disc that drives water upward, in a box with no slip on any side."""

    kind = "jet"
    units = "SI"

    lattice: Annotated[tuple[int, int, int], cell_counts("96x108x108")] = (96, 108, 108)
    """Cubic cells along x, y and z. Those along z span the 1.8 m of depth."""
    speed: float = Field(1.8, ge=0.1, le=5)
    """m/s at the thruster. The paper gives none; this is fitted to its 0.58 m/s at 12 D."""
    duration: float = Field(45.0, gt=0, le=100_000)
    """s to record."""
    seed: int = Field(0, ge=0)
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

    def start(self, threads: int) -> "JetFlow":
        return JetFlow(self, threads)


class JetFlow:
    """The disc is one cell thick. It draws water in below and sends as much out above."""

    def __init__(self, jet: Jet, threads: int) -> None:
        nx, ny, nz = jet.lattice
        self._jet, self._schedule = jet, jet.schedule()
        spacing = DEPTH / nz
        self._cell_speed = spacing * self._schedule.steps / FRAME_INTERVAL  # m/s of a cell a step
        self._radius = DIAMETER / 2 / spacing
        self._centre = np.array([(nx - 1) / 2, (ny - 1) / 2, round(THRUSTER_HEIGHT / spacing) - 1])

        self._disc = surface_links(self._in_disc, self._centre, self._radius)
        # The disc is made of whole cells, so its speed is set to give the round one's thrust.
        covered = (self._disc.velocities == (0, 0, 1)).all(axis=1).sum()
        self._outflow = jet.speed / self._cell_speed * sqrt(pi * self._radius**2 / covered)
        self.lattice = Lattice(
            jet.lattice,
            VISCOSITY / (self._cell_speed * spacing),
            [wall(self._disc, np.zeros(3)), wall(edge_links(jet.lattice))],
            smagorinsky=SMAGORINSKY,
            threads=threads,
        )

        below, self._above = divmod(SWIMMING_HEIGHT / spacing - 0.5, 1)
        layers, rows, columns = np.indices((2, ny, nx))
        self._probe = self.lattice.probe(np.stack([columns, rows, layers + int(below)], axis=-1))
        # A ring of still water beyond the walls lets the field be read right up to them.
        self.x: Floats = (np.arange(-1, nx + 1) - self._centre[0]) * spacing
        self.y: Floats = (np.arange(-1, ny + 1) - self._centre[1]) * spacing

    def _in_disc(self, points: Floats) -> Flags:
        x, y, z = (points - self._centre).T
        inside: Flags = (np.hypot(x, y) < max(self._radius, 0.75)) & (np.abs(z) < 0.5)
        return inside

    def advance(self, steps: int) -> None:
        """A propeller's wash is unsteady, and a jet this coarse needs that to break up."""
        tilt = stream(self._jet.seed, f"step {self.lattice.step}").normal(0, UNSTEADINESS, 2)
        throttle = min(1, (self.lattice.step / self._schedule.steps + 1) * FRAME_INTERVAL / SPIN_UP)
        self.lattice.change(0, wall(self._disc, throttle * self._outflow * np.append(tilt, 1)))
        self.lattice.advance(steps)

    def signal(self) -> Floats:
        """The fastest flow in the plane, over the thruster's."""
        return np.array([np.abs(self.frame()).max() / self._jet.speed])

    def frame(self) -> Floats:
        lower, upper = self._cell_speed * self._probe().swapaxes(0, 1)
        return np.pad(lower + self._above * (upper - lower), ((0, 0), (1, 1), (1, 1)))

    def has_settled(self, signals: Floats) -> bool:
        return len(signals) >= self._schedule.longest_warm_up

    def results(self, signals: Floats, frames: Floats) -> Results:
        return {**profile_figures(self.x, self.y, frames[:, 2]), "diameter_cells": 2 * self._radius}
