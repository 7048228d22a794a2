"""The regularised, incompressible collision with Smagorinsky's eddy viscosity, in 2D and 3D.

All is in lattice units, where the speed of sound is 1/√3. Populations and density are held as
differences from still water, which keeps their digits in float32.

These functions take any values that can do arithmetic. On NumPy arrays they compute. On `Lanes`
they write the solver's vector instructions, with every loop here unrolled.
"""

from collections.abc import Sequence
from itertools import permutations
from math import sqrt
from typing import Any, NamedTuple

from flow_fields.lattice.stencils import Stencil
from neuromast_core.arrays import Floats

Value = Any
"""One number for each of many cells: an array, or `Lanes`."""

Symmetric = dict[tuple[int, int], Value]
"""A symmetric tensor, by its components (a, b) with a ≤ b."""


class Moments(NamedTuple):
    """All that a collision keeps of a cell's populations."""

    density: Value
    velocity: Sequence[Value]
    stress: Symmetric
    """Π, the traceless momentum flux beyond equilibrium: −2τS/3 for a strain rate S."""


def moments(f: Sequence[Value] | Floats, stencil: Stencil) -> Moments:
    """ρ = Σ f,  u = Σ c f,  Π = Σ c c f − u u less its trace."""
    axes, rest = range(stencil.dimensions), len(stencil) // 2

    def outer(v: Sequence[Value]) -> Symmetric:
        """v v − v_z² I. Any multiple of I goes with the trace, and this one saves the most work."""
        return {(a, b): v[a] * v[b] - (a == b) * v[-1] * v[-1] for a, b in stencil.pairs[:-1]}

    density, u = f[rest], [0 for _ in axes]
    flux = outer(u)
    for i, c in enumerate(stencil.velocities[:rest]):
        # Opposite populations enter even moments as their sum, and odd ones as their difference.
        even, odd = f[i] + f[~i], f[i] - f[~i]
        density = density + even
        u = [u[a] + c[a] * odd for a in axes]
        flux = {ab: flux[ab] + cc * even for ab, cc in outer(c).items()}

    flux = {ab: flux[ab] - uu for ab, uu in outer(u).items()} | {(axes[-1], axes[-1]): 0}
    # Dropping the trace adds bulk viscosity, which damps sound and leaves shear alone.
    pressure = sum(flux[a, a] for a in axes) * (1 / len(axes))
    return Moments(density, u, {(a, b): flux[a, b] - (a == b) * pressure for a, b in flux})


def relaxation_time(viscosity: Value) -> Value:
    """τ₀ = 3ν + ½."""
    return 3 * viscosity + 0.5


def contracted(stress: Symmetric) -> Value:
    """Π:Π, the square of the stress's magnitude."""
    normal = sum(stress[a, b] * stress[a, b] for a, b in stress if a == b)
    shear = sum(stress[a, b] * stress[a, b] for a, b in stress if a != b)
    return normal + 2 * shear


def eddy_relaxation_time(magnitude: Value, molecular: Value, smagorinsky: Value) -> Value:
    """τ = τ₀ + 3C²·√(2 S:S). Since S = −3Π/2τ, this is a quadratic in τ."""
    eddies = 18 * sqrt(2) * smagorinsky * smagorinsky * magnitude
    return 0.5 * (molecular + (molecular * molecular + eddies) ** 0.5)


def kept_stress(tau: Value) -> Value:
    """The fraction of Π that survives a collision."""
    return 1 - 1 / tau


def relaxed(state: Moments, kept: Value, stencil: Stencil, recursive: bool = False) -> list[Value]:
    """f = w·[ρ + 3 c·u + 9/2 (c c − I/3) : P], where P = u u + kept·Π.

    Alone, that lets short waves grow in a steady stream when τ is near ½. `recursive` adds the
    third moments that u and Π imply, Σ c_a c_b² f = u_a/3 + T_ab, which cures it.
    """
    density, u, stress = state
    axes, rest = range(stencil.dimensions), len(stencil) // 2
    flux = {(a, b): u[a] * u[b] + kept * stress[a, b] for a, b in stress}
    isotropic = density - 1.5 * sum(flux[a, a] for a in axes)
    third = {
        (a, b): u[a] * flux[b, b] + 2 * u[b] * (kept * stress[min(a, b), max(a, b)])
        for a, b in permutations(axes, 2)
        if recursive
    }

    f = [stencil.weights[rest] * isotropic] * len(stencil)
    for i in range(rest):
        c, w = stencil.velocities[i], stencil.weights[i]
        normal = sum(c[a] * c[a] * flux[a, a] for a in axes)
        shear = sum(c[a] * c[b] * flux[a, b] for a, b in flux if a != b)
        even = w * (isotropic + 4.5 * normal) + 9 * w * shear
        odd = 3 * w * sum(c[a] * u[a] for a in axes)
        # Diagonals carry T, and the axes take back the momentum that this would add.
        on_axis = sum(map(abs, c)) == 1
        odd += sum(c[a] * (c[b] ** 2 / 4 - on_axis / 2) * third[a, b] for a, b in third)
        f[i], f[~i] = even + odd, even - odd
    return f


def equilibrium(density: Value, velocity: Sequence[Value], stencil: Stencil) -> list[Value]:
    """The populations of water under no stress."""
    return relaxed(Moments(density, velocity, dict.fromkeys(stencil.pairs, 0)), 0, stencil)
