"""Walls, inlets, outlets and bodies, all as one kind of rule on the links that they cut."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from flow_fields.lattice.collision import equilibrium
from flow_fields.lattice.stencils import STENCILS
from neuromast_core.arrays import Flags, Floats, Ints

Region = Callable[[Floats], Flags]
"""Whether each of some points [..., axes] is inside. Cell centres have whole coordinates."""

BISECTIONS = 24  # finds a wall to float32's precision


class Links(NamedTuple):
    """The populations that enter fluid cells from outside the fluid."""

    cells: Ints
    """[links, axes]"""
    directions: Ints
    """[links], the index i of the entering population. Its opposite is ī."""

    @property
    def velocities(self) -> Ints:
        return np.array(STENCILS[self.cells.shape[1]].velocities)[self.directions]

    @property
    def sources(self) -> Ints:
        """The cells that they would have come from."""
        return self.cells - self.velocities

    def where(self, chosen: Flags) -> "Links":
        return Links(self.cells[chosen], self.directions[chosen])


class Boundary(NamedTuple):
    """Sets f_i = reflected·f*_ī + repeated·f*_i + following·f_ī + added on each link.

    f* left the link's cell at the last step and f arrives now, so no rule reads another cell.
    Each factor is one number, or one for each link.
    """

    links: Links
    reflected: Floats | float = 0.0
    repeated: Floats | float = 0.0
    following: Floats | float = 0.0
    added: Floats | float = 0.0

    @property
    def only_reflects(self) -> bool:
        return not any(isinstance(k, np.ndarray) for k in self[1:]) and self[1:] == (1, 0, 0, 0)


def edge_links(shape: tuple[int, ...]) -> Links:
    """The links across the lattice's faces. A face whose links get no rule is periodic."""
    on_face = np.ones(shape, bool)
    on_face[(slice(1, -1),) * len(shape)] = False
    links = _all_links(np.argwhere(on_face))
    beyond = (links.sources < 0) | (links.sources >= shape)
    return links.where(np.logical_or.reduce(beyond, axis=1))


def surface_links(solid: Region, centre: Floats, reach: float) -> Links:
    """The links out of a body that lies within `reach` of `centre` on every axis."""
    corner = np.floor(centre - reach).astype(int) - 1
    cells = corner + np.argwhere(np.ones([int(2 * reach) + 4] * len(centre)))
    links = _all_links(cells[~solid(cells.astype(float))])
    return links.where(solid(links.sources.astype(float)))


def _all_links(cells: Ints) -> Links:
    count = len(STENCILS[cells.shape[1]])
    return Links(np.repeat(cells, count, axis=0), np.tile(np.arange(count), len(cells)))


def wall(links: Links, velocity: Floats | None = None) -> Boundary:
    """No slip halfway along each link: f_i = f*_ī + 6 w c·u. With a velocity, it is an inlet."""
    if velocity is None:
        return Boundary(links, reflected=1.0)
    weights = np.array(STENCILS[links.cells.shape[1]].weights)[links.directions]
    return Boundary(links, reflected=1.0, added=6 * weights * (links.velocities * velocity).sum(1))


def curved_wall(links: Links, solid: Region) -> Boundary:
    """No slip where the surface cuts each link, a fraction q along: Bouzidi's linear rule."""
    q, velocities = np.full(len(links.cells), 0.5), links.velocities
    for halving in range(2, BISECTIONS + 2):
        q += np.where(solid(links.cells - q[:, None] * velocities), -1, 1) / 2**halving
    reflected = np.minimum(2 * q, 1 / (2 * q))
    return Boundary(
        links,
        reflected=reflected,
        repeated=np.where(q < 0.5, 0, 1 - reflected),
        following=np.where(q < 0.5, 1 - reflected, 0),
    )


def open_water(links: Links, velocity: Floats, hold: float = 1.0) -> Boundary:
    """Undisturbed water beyond, at `velocity` [axes] or [links, axes]. Sound leaves through it.

    A `hold` under 1 mixes in what the cell itself sent the same way, so that eddies leave too.
    """
    velocity = np.broadcast_to(velocity, links.cells.shape)
    outside = np.array(equilibrium(0, list(velocity.T), STENCILS[links.cells.shape[1]]))
    entering = outside[links.directions, np.arange(len(links.cells))]
    return Boundary(links, repeated=1 - hold, added=hold * entering)
