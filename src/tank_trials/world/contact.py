"""Where a move ends when something is in its way."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from neuromast_core.arrays import Flags, Floats, Ints
from tank_trials.world.body import Shape

LONGEST_PIECE = 0.9  # of the smallest radius, so that no centre gets inside what it meets
PUSHES = 8  # out of the deepest overlap; a corner takes one for each of its faces
SLACK = 1e-6  # m of overlap that counts as none
WEDGED = 1e-4  # m of overlap, left after every push, at which a piece is not taken

Gaps = Callable[[Floats, Ints], tuple[Floats, Floats]]
"""For the centres [rows, spheres, 3] of some rows of the batch: m from each sphere to the nearest
solid, negative within it, and the unit vectors that lead away from that."""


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


def sweep(before: Shape, after: Shape, gaps: Gaps) -> Contact:
    """Take each sphere along its straight path in pieces, and slide the whole along what it meets.

    The pieces are shorter than any radius, so nothing is passed through however long the step.
    """
    moves = after.centres - before.centres
    lengths = np.sqrt(np.einsum("bsi,bsi->bs", moves, moves))
    shift, pushed = np.zeros((2, len(moves), 3))
    clear, _ = gaps(before.centres, np.arange(len(moves)))
    rows = np.flatnonzero((clear < lengths).any(axis=1))
    if not rows.size:
        return Contact(shift, pushed)
    pieces = np.ceil(lengths[rows].max(axis=1) / (LONGEST_PIECE * after.radii.min())).clip(min=1)
    for piece in range(1, int(pieces.max()) + 1):
        rows, pieces = rows[pieces >= piece], pieces[pieces >= piece]
        stride = moves[rows] / pieces[:, None, None]
        centres = before.centres[rows] + piece * stride + shift[rows, None]
        push, overlap = _way_out(centres, rows, gaps)
        if (wedged := overlap > WEDGED).any():
            push[wedged] = -stride[wedged].mean(axis=1)
        shift[rows] += push
        pushed[rows] += push
    size = np.linalg.norm(pushed, axis=1, keepdims=True)
    return Contact(shift, pushed / np.where(size > 0, size, 1))


def _way_out(centres: Floats, rows: Ints, gaps: Gaps) -> tuple[Floats, Floats]:
    """The shift [rows, 3] that frees these spheres, and the m of overlap that it leaves."""
    push, each = np.zeros((len(rows), 3)), np.arange(len(rows))
    for _ in range(PUSHES):
        clear, away = gaps(centres + push[:, None], rows)
        deepest = clear.argmin(axis=1)
        overlap = -clear[each, deepest]
        if not (inside := overlap > SLACK).any():
            break
        push += (overlap * inside)[:, None] * away[each, deepest]
    return push, overlap
