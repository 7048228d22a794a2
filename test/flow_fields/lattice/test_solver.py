import numpy as np
import pytest

from flow_fields.lattice import collision
from flow_fields.lattice.bodies import BODIES, REACH
from flow_fields.lattice.boundaries import Boundary, curved_wall, edge_links, surface_links, wall
from flow_fields.lattice.solver import Lattice
from flow_fields.lattice.stencils import STENCILS

VISCOSITY = 0.02


def cells_of(shape):
    return np.moveaxis(np.indices(shape), 0, -1)


def stirred(shape, boundaries, **options):
    velocity = np.random.default_rng(1).normal(0, 0.02, (*shape, len(shape)))
    lattice = Lattice(shape, VISCOSITY, boundaries, **options)
    lattice.fill(lambda cells: (0.0, velocity[tuple(cells.T)]))
    return lattice, np.moveaxis(velocity, -1, 0)


def plainly_stepped(velocity, boundary, smagorinsky, steps):
    """The same scheme with two arrays and numpy.roll."""
    stencil = STENCILS[len(velocity)]
    left = np.array(collision.equilibrium(0, velocity, stencil))
    i, cells = boundary.links.directions, tuple(boundary.links.cells.T)
    for _ in range(steps):
        axes = range(stencil.dimensions)
        f = np.array([np.roll(g, c, axes) for g, c in zip(left, stencil.velocities, strict=True)])
        f[i, *cells] = (
            boundary.reflected * left[~i, *cells]
            + boundary.repeated * left[i, *cells]
            + boundary.following * f[~i, *cells]
            + boundary.added
        )
        state = collision.moments(f, stencil)
        tau = collision.eddy_relaxation_time(
            collision.contracted(state.stress) ** 0.5,
            collision.relaxation_time(VISCOSITY),
            smagorinsky,
        )
        left = np.array(collision.relaxed(state, collision.kept_stress(tau), stencil))
    return np.array(state.velocity)


@pytest.mark.parametrize(
    ("shape", "smagorinsky"),
    [((37, 53), 0), ((150, 50), 0.2), ((7, 9), 0.2), ((19, 41, 30), 0.2), ((33, 3, 5), 0.2)],
)
@pytest.mark.parametrize("steps", [1, 27])
def test_the_fast_sweep_equals_plain_streaming_in_a_box(shape, smagorinsky, steps):
    links = edge_links(shape)
    added = np.random.default_rng(2).normal(0, 1e-4, len(links.cells))
    boundary = Boundary(links, reflected=0.7, repeated=0.2, added=added)
    lattice, start = stirred(shape, [boundary], smagorinsky=smagorinsky, threads=2)
    lattice.advance(steps)
    expected = plainly_stepped(start, boundary, smagorinsky, steps)
    np.testing.assert_allclose(lattice.probe(cells_of(shape))(), expected, atol=2e-7)


@pytest.mark.parametrize("body", BODIES)
def test_the_fast_sweep_equals_plain_streaming_round_a_body_in_periodic_water(body):
    shape, centre = (48, 30), np.array([20.3, 14.1])

    def solid(points):
        return BODIES[body]((points - centre) / 10)

    boundary = curved_wall(surface_links(solid, centre, 10 * REACH), solid)
    lattice, start = stirred(shape, [boundary])
    lattice.advance(25)
    expected = plainly_stepped(start, boundary, 0, 25)
    np.testing.assert_allclose(lattice.probe(cells_of(shape))(), expected, atol=2e-7)


@pytest.mark.parametrize("shape", [(40, 61), (20, 22, 31)])
def test_neither_threads_nor_pauses_change_a_bit(shape):
    results = []
    for threads, spells in ((1, [30]), (3, [7, 1, 22]), (64, [15, 15])):
        lattice, _ = stirred(shape, [wall(edge_links(shape))], smagorinsky=0.1, threads=threads)
        for steps in spells:
            lattice.advance(steps)
        results.append(lattice.probe(cells_of(shape))().tobytes())
    assert len(set(results)) == 1


def test_a_row_that_cannot_wrap_round_needs_boundaries():
    with pytest.raises(ValueError, match="multiple of 16"):
        Lattice((20, 16), VISCOSITY)


def test_the_force_on_the_walls_is_the_momentum_that_the_water_loses():
    shape = (30, 20)
    lattice, _ = stirred(shape, [wall(edge_links(shape))])
    probe = lattice.probe(cells_of(shape))
    for _ in range(4):
        before, force = probe().sum(axis=(1, 2)), lattice.force(0)
        lattice.advance(1)
        assert before - probe().sum(axis=(1, 2)) == pytest.approx(force, abs=1e-5)
        assert abs(force).max() > 1e-3


@pytest.mark.parametrize(
    ("body", "area"), [("circle", np.pi / 4), ("square", 1), ("triangle", 3**0.5 / 4)]
)
def test_a_body_is_one_unit_across_with_its_centroid_at_the_origin(body, area):
    points = (cells_of((600, 600)) - 299.5) * 2 * REACH / 600
    inside = points[BODIES[body](points)]
    assert len(inside) * (2 * REACH / 600) ** 2 == pytest.approx(area, rel=0.01)
    assert np.ptp(inside[:, 1]) == pytest.approx(1, abs=0.01)
    assert inside.mean(axis=0) == pytest.approx([0, 0], abs=0.002)
