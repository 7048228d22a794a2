"""Where a move ends when something is in its way."""

from typing import NamedTuple

import numpy as np

from neuromast_core.arrays import Flags, Floats, Ints
from tank_trials.world.body import Shape
from tank_trials.world.solids import Solids, lengths

LONGEST_PIECE = 0.9  # of the smallest radius, so that no centre gets inside what it meets
PUSHES = 8  # out of the deepest overlap; a corner takes one for each of its faces
SLACK = 1e-6  # m of overlap that counts as none
WEDGED = 1e-4  # m of overlap, left after every push, at which a piece is not taken


class Contact(NamedTuple):
    shift: Floats
    """m, [batch, 3], to add to where the body would have been."""
    normal: Floats
    """[batch, 3], the unit vector away from what stopped it; zero where nothing did."""

    @property
    def touching(self) -> Flags:
        return np.asarray(self.normal.any(axis=-1))

    def slowed(self, velocity: Floats) -> Floats:
        """`velocity` [batch, 3] less its part towards the solid: no bounce, and no friction."""
        approach = np.minimum((velocity * self.normal).sum(axis=-1, keepdims=True), 0)
        slowed: Floats = velocity - approach * self.normal
        return slowed


def sweep(before: Shape, after: Shape, solids: Solids) -> Contact:
    """Take each sphere along its straight path in pieces, and slide the whole along what it meets.

    The pieces are shorter than any radius, so nothing is passed through however long the step.
    """
    shift = solids.into_box(after)
    if shift is not None and not solids.others:
        return _contact(shift, np.sign(shift))  # a corner faces along its diagonal
    moves, radii = after.centres - before.centres, after.radii
    # A sphere meets nothing if its path lies within the room around the middle of that path.
    reach, middles = lengths(moves), before.centres + moves / 2
    if shift is None:
        shift = np.zeros((len(moves), 3))
        near = solids.clearance(middles, radii) < reach / 2 - SLACK
    else:
        near = solids.from_bodies(middles, radii) < reach / 2 + lengths(shift)[:, None]
    away = np.sign(shift)
    if (rows := np.flatnonzero(near.any(axis=1))).size:
        shift[rows] = 0
        pieces = np.ceil(reach[rows].max(axis=1) / (LONGEST_PIECE * radii.min())).clip(min=1)
        for piece in range(1, int(pieces.max()) + 1):
            rows, pieces = rows[pieces >= piece], pieces[pieces >= piece]
            stride = moves[rows] / pieces[:, None, None]
            centres = before.centres[rows] + piece * stride + shift[rows, None]
            push, wedged = _way_out(centres, radii, rows, solids)
            push[wedged] = -stride[wedged].mean(axis=1)
            away[rows] = shift[rows] = shift[rows] + push
    return _contact(shift, away)


def _contact(shift: Floats, away: Floats) -> Contact:
    return Contact(shift, away / lengths(away)[:, None].clip(min=SLACK**2))


def _way_out(centres: Floats, radii: Floats, rows: Ints, solids: Solids) -> tuple[Floats, Ints]:
    """The shift [rows, 3] that frees these spheres, and the places of the rows that none does."""
    push, stuck = np.zeros((len(rows), 3)), np.arange(len(rows))
    for _ in range(PUSHES):
        gap, away = solids.nearest(centres[stuck] + push[stuck, None], radii, rows[stuck])
        inside = gap < -SLACK
        stuck, gap = stuck[inside], gap[inside]
        if not stuck.size:
            break
        push[stuck] -= gap[:, None] * away[inside]
    return push, stuck[gap < -WEDGED]
