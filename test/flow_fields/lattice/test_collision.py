import numpy as np
import pytest

from flow_fields.lattice import collision
from flow_fields.lattice.stencils import D2Q9, D3Q19

pytestmark = pytest.mark.parametrize("stencil", [D2Q9, D3Q19], ids=["D2Q9", "D3Q19"])


def populations(stencil):
    return np.random.default_rng(0).normal(0, 0.01, len(stencil))


def traceless_flux(f, stencil):
    c = np.array(stencil.velocities)
    flux = np.einsum("i,ia,ib->ab", f, c, c) - np.outer(f @ c, f @ c)
    return flux - np.trace(flux) / len(flux) * np.eye(len(flux))


def test_the_stencil_is_isotropic_to_fourth_order(stencil):
    c, w, eye = np.array(stencil.velocities), np.array(stencil.weights), np.eye(stencil.dimensions)
    pairings = sum(np.einsum(f"{p}->abcd", eye, eye) for p in ("ab,cd", "ac,bd", "ad,bc"))
    assert w.sum() == pytest.approx(1)
    assert (c[::-1] == -c).all()
    assert np.einsum("i,ia,ib->ab", w, c, c) == pytest.approx(eye / 3)
    assert np.einsum("i,ia,ib,ic,id->abcd", w, c, c, c, c) == pytest.approx(pairings / 9)


@pytest.mark.parametrize("recursive", [False, True])
def test_a_collision_keeps_mass_and_momentum_and_relaxes_the_stress(stencil, recursive):
    before, c = populations(stencil), np.array(stencil.velocities)
    kept = collision.kept_stress(0.8)
    after = np.array(
        collision.relaxed(collision.moments(before, stencil), kept, stencil, recursive)
    )
    assert after.sum() == pytest.approx(before.sum())
    assert after @ c == pytest.approx(before @ c)
    assert traceless_flux(after, stencil) == pytest.approx(-0.25 * traceless_flux(before, stencil))


def test_a_recursive_collision_sets_the_third_moments(stencil):
    c, state = np.array(stencil.velocities), collision.moments(populations(stencil), stencil)
    (u, v, *_), stress = state.velocity, state.stress
    expected = u / 3 + u * v**2 - 0.9 * (u * stress[1, 1] + 2 * v * stress[0, 1])
    after = collision.relaxed(state, -0.9, stencil, recursive=True)
    assert after @ (c[:, 0] * c[:, 1] ** 2) == pytest.approx(expected)


def test_the_eddy_viscosity_is_smagorinskys(stencil):
    f, molecular, constant = populations(stencil), 0.51, 0.17
    magnitude = collision.contracted(collision.moments(f, stencil).stress) ** 0.5
    tau = collision.eddy_relaxation_time(magnitude, molecular, constant)
    strain = -1.5 * traceless_flux(f, stencil) / tau
    assert (tau - molecular) / 3 == pytest.approx(constant**2 * np.sqrt(2 * (strain**2).sum()))
