"""A `Jet` under way on its lattice."""

from math import pi, sqrt

import numpy as np

from flow_fields.lattice.boundaries import edge_links, surface_links, wall
from flow_fields.lattice.case import Frames, Results
from flow_fields.lattice.jet import (
    DEPTH,
    DIAMETER,
    FRAME_INTERVAL,
    SWIMMING_HEIGHT,
    THRUSTER_HEIGHT,
    Jet,
)
from flow_fields.lattice.jet_profile import profile_figures
from flow_fields.lattice.solver import Lattice
from neuromast_core.arrays import Flags, Floats
from neuromast_core.seeds import stream

VISCOSITY = 1e-6  # m²/s
SMAGORINSKY = 0.12
SPIN_UP = 0.5  # s; a sudden start would fill the tank with sound
UNSTEADINESS = 0.02  # RMS of the outflow's tilt, in radians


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

    def results(self, signals: Floats, frames: Frames) -> Results:
        upflow = (w for _, _, w in frames)
        return {**profile_figures(self.x, self.y, upflow), "diameter_cells": 2 * self._radius}
