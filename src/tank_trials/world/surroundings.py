"""The water and the solids that bodies share."""

from functools import partial
from typing import Protocol

import numpy as np

from neuromast_core.arrays import Floats, Ints
from tank_trials.world.body import Body, Shape
from tank_trials.world.contact import Contact, sweep


class Flow(Protocol):
    def velocity(self, points: Floats, time: Floats | float) -> Floats: ...


class Tank(Protocol):
    def distance(self, points: Floats) -> Floats: ...

    def normal(self, points: Floats) -> Floats: ...


class World:
    """Row n of each body's batch meets row n of the others."""

    def __init__(self, flow: Flow, tank: Tank) -> None:
        self.flow, self.tank = flow, tank
        self.bodies: dict[str, Body] = {}
        """By name. Enter each once it is built, for the others to meet it."""

    def around(self, name: str = "") -> "Surroundings":
        return Surroundings(self, name)


class Surroundings:
    """The world as one body meets it. The others hold still while it takes its step."""

    def __init__(self, world: World, name: str) -> None:
        self._world, self._name = world, name
        self.flow, self.tank = world.flow, world.tank
        self.contact: Contact | None = None
        """Of the last step."""

    def stop(self, before: Shape, after: Shape) -> Contact:
        """What the tank and the other bodies make of a step from one shape to the next."""
        others = [body.shape() for name, body in self._world.bodies.items() if name != self._name]
        self.contact = sweep(before, after, partial(self._gaps, after.radii, others))
        return self.contact

    def _gaps(
        self, radii: Floats, others: list[Shape], centres: Floats, rows: Ints
    ) -> tuple[Floats, Floats]:
        clear, away = self.tank.distance(centres), self.tank.normal(centres)
        for other in others:
            apart = centres[:, :, None] - other.centres[rows, None]
            lengths = np.sqrt(np.einsum("bsoi,bsoi->bso", apart, apart))
            nearest = (lengths - other.radii).argmin(axis=2)
            at = (*np.indices(nearest.shape, sparse=True), nearest)
            gap = lengths[at] - other.radii[nearest]
            towards = apart[at] / np.maximum(lengths[at], 1e-12)[..., None]
            clear, away = np.minimum(gap, clear), np.where((gap < clear)[..., None], towards, away)
        return clear - radii, away
