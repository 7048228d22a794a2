"""The water and the solids that bodies share."""

from dataclasses import replace

from flow_fields.flow import Flow
from neuromast_core.errors import InputError
from neuromast_core.tank import Tank
from tank_trials.world.body import Body, Shape
from tank_trials.world.contact import WEDGED, Contact, sweep
from tank_trials.world.solids import Solids


class World:
    """Row n of each body's batch meets row n of the others."""

    def __init__(self, flow: Flow, tank: Tank) -> None:
        self.flow, self.tank = flow, tank
        self.bodies: dict[str, Body] = {}

    def around(self, name: str = "") -> "Surroundings":
        return Surroundings(self, name)

    def enter(self, name: str, body: Body) -> None:
        """Put a body where the others meet it, unless it is inside something."""
        centres, radii = body.shape()
        if Solids(self.tank, []).clearance(centres, radii).min() < -WEDGED:
            raise InputError(
                f"{name} is released partly outside the water, or in an obstacle; move its release"
            )
        for other, there in self.bodies.items():
            if Solids(self.tank, [there.shape()]).clearance(centres, radii).min() < -WEDGED:
                raise InputError(f"{other} and {name} are released on top of each other")
        self.bodies[name] = body


class Surroundings:
    """The world as one body meets it. The others hold still while it takes its step."""

    def __init__(self, world: World, name: str) -> None:
        self._world, self._name = world, name
        self.flow, self.tank = world.flow, world.tank
        self.contact: Contact | None = None
        """Of the last step."""

    def raise_floor(self, depth: float) -> None:
        """For this body alone, to `depth` m if it is deeper."""
        self.tank = replace(self.tank, depth=min(depth, self.tank.depth))

    def stop(self, before: Shape, after: Shape) -> Contact:
        """What the tank and the other bodies make of a step from one shape to the next."""
        self.contact = sweep(before, after, self._solids())
        return self.contact

    def has_room(self, shape: Shape) -> bool:
        return bool(self._solids().clearance(*shape).min() >= 0)

    def _solids(self) -> Solids:
        bodies = self._world.bodies
        return Solids(self.tank, [each.shape() for n, each in bodies.items() if n != self._name])
