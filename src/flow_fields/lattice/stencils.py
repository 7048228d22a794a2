"""The velocities along which populations move, and their weights."""

from dataclasses import dataclass
from itertools import combinations_with_replacement, product


@dataclass(frozen=True)
class Stencil:
    """Velocities are ordered by their last axis first, so reversing the list reverses each one."""

    velocities: tuple[tuple[int, ...], ...]
    weights: tuple[float, ...]

    def __len__(self) -> int:
        return len(self.velocities)

    @property
    def dimensions(self) -> int:
        return len(self.velocities[0])

    @property
    def pairs(self) -> list[tuple[int, int]]:
        """The components (a, b) of a symmetric tensor, with a ≤ b."""
        return list(combinations_with_replacement(range(self.dimensions), 2))


def _stencil(dimensions: int, weight_by_square: tuple[float, float, float]) -> Stencil:
    neighbours = (c[::-1] for c in product((-1, 0, 1), repeat=dimensions))
    velocities = tuple(c for c in neighbours if sum(map(abs, c)) <= 2)
    return Stencil(velocities, tuple(weight_by_square[sum(map(abs, c))] for c in velocities))


D2Q9 = _stencil(2, (4 / 9, 1 / 9, 1 / 36))
D3Q19 = _stencil(3, (1 / 3, 1 / 18, 1 / 36))
STENCILS = {2: D2Q9, 3: D3Q19}
"""By the number of dimensions."""
