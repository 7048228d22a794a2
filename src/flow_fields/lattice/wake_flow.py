"""A `Wake` under way on its lattice."""

import numpy as np

from flow_fields.lattice import shedding
from flow_fields.lattice.bodies import BODIES, REACH
from flow_fields.lattice.boundaries import curved_wall, edge_links, open_water, surface_links, wall
from flow_fields.lattice.case import Frames, Results
from flow_fields.lattice.solver import Lattice
from flow_fields.lattice.wake import Wake
from neuromast_core.arrays import Flags, Floats, Ints

SMAGORINSKY = 0.17
RECURSIVE_CELL_REYNOLDS = 10  # above this, the cheaper collision would fill the stream with noise
OUTLET_HOLD = 0.1
INLET = 1  # among the lattice's boundaries


class WakeFlow:
    """The stream enters at a fixed speed. The sides and the outlet let sound out."""

    def __init__(self, wake: Wake, threads: int) -> None:
        self._diameter = diameter = wake.cells_across
        self._interval, self._gusts = wake.storage.interval, wake.gusts()
        self._speed = self._interval * diameter / wake.schedule().steps
        self._centre, columns, rows = wake.window()
        self._body = BODIES[wake.shape]

        stream = np.array([self._speed, 0.0])
        edges = edge_links(wake.lattice)
        inlet, outlet = edges.sources[:, 0] < 0, edges.sources[:, 0] >= wake.lattice[0]
        self._inlet = edges.where(inlet)
        surface = surface_links(self._solid, self._centre, REACH * diameter)
        self.lattice = Lattice(
            wake.lattice,
            self._speed * diameter / wake.re,
            [
                curved_wall(surface, self._solid),
                wall(self._inlet, stream),
                open_water(edges.where(outlet), stream, OUTLET_HOLD),
                open_water(edges.where(~inlet & ~outlet), stream),
            ],
            smagorinsky=SMAGORINSKY if wake.les else 0.0,
            recursive=wake.re / diameter > RECURSIVE_CELL_REYNOLDS,
            threads=threads,
        )
        self.lattice.fill(self._disturbed_stream)

        kept = np.stack(np.meshgrid(columns, rows), axis=-1)
        self._probe, self._in_body = self.lattice.probe(kept), self._solid(kept.astype(float))
        self.x: Floats = (columns - self._centre[0]) / diameter
        self.y: Floats = (rows - self._centre[1]) / diameter

    def advance(self, steps: int) -> None:
        if self._gusts is not None:
            rows = np.arange(self.lattice.shape[1])
            points = (np.stack([0 * rows, rows], axis=1) - self._centre) / self._diameter
            time = self.lattice.step * self._speed / self._diameter
            inflow = self._gusts.velocity(points, time)[self._inlet.cells[:, 1], :2] + [1, 0]
            self.lattice.change(INLET, wall(self._inlet, self._speed * inflow))
        self.lattice.advance(steps)

    def _solid(self, points: Floats) -> Flags:
        return self._body((points - self._centre) / self._diameter)

    def _disturbed_stream(self, cells: Ints) -> tuple[float, Floats]:
        """A vortex behind the body starts the shedding, which symmetry would put off for long."""
        x, y = ((cells - self._centre) / self._diameter - [1.5, 0]).T
        swirl = np.exp(-np.minimum(x**2 + y**2, 30))
        velocity = self._speed * np.stack([1 - y * swirl, x * swirl], axis=1)
        return 0.0, velocity * ~self._solid(cells.astype(float))[:, None]

    def signal(self) -> Floats:
        """The coefficients of drag and lift."""
        return self.lattice.force(0) / (0.5 * self._speed**2 * self._diameter)

    def frame(self) -> Floats:
        return np.where(self._in_body, 0, self._probe() / self._speed)

    def has_settled(self, signals: Floats) -> bool:
        return shedding.has_settled(signals, self._interval)

    def results(self, signals: Floats, frames: Frames) -> Results:
        return {
            **shedding.coefficients(signals, self._interval),
            "diameter_cells": self._diameter,
            "blockage": self._diameter / self.lattice.shape[1],
        }
