"""Flows with known answers, against which the solver is validated."""

from math import pi

import numpy as np

from flow_fields.lattice import shedding
from flow_fields.lattice.bodies import REACH, circle
from flow_fields.lattice.boundaries import curved_wall, edge_links, open_water, surface_links, wall
from flow_fields.lattice.solver import Lattice
from flow_fields.lattice.wake_flow import OUTLET_HOLD
from neuromast_core.arrays import Flags, Floats, Ints


def taylor_green_error(cells: int, dimensions: int = 2, re: float = 20.0) -> float:
    """The relative L2 error of a periodic array of vortices, once it has decayed to 1/e.

    The speed falls as the lattice is refined, so that the error of compressibility falls too.
    In 3D the vortices lie in the x–z plane.
    """
    shape = (cells, cells) if dimensions == 2 else (cells, 2, cells)
    speed, k = 1 / cells, 2 * pi / cells
    viscosity = speed * cells / re

    def vortices(points: Ints) -> tuple[Floats, Floats]:
        x, z = k * points[..., 0], k * points[..., -1]
        velocity = np.zeros(points.shape)
        velocity[..., 0], velocity[..., -1] = -np.cos(x) * np.sin(z), np.sin(x) * np.cos(z)
        return -0.75 * speed**2 * (np.cos(2 * x) + np.cos(2 * z)), speed * velocity

    lattice = Lattice(shape, viscosity)
    lattice.fill(vortices)
    lattice.advance(round(1 / (2 * viscosity * k**2)))
    points = np.argwhere(np.ones(shape))
    exact = vortices(points)[1].T * np.exp(-2 * viscosity * k**2 * lattice.step)
    return float(np.linalg.norm(lattice.probe(points)() - exact) / np.linalg.norm(exact))


def schaefer_turek(diameter: int, speed: float = 0.05, threads: int = 1) -> dict[str, float]:
    """Case 2D-2: a cylinder just off the middle of a channel at Re 100.

    `diameter` is a multiple of 10 cells, and `speed` is the mean inflow in cells a step.
    """
    shape = (22 * diameter, 41 * diameter // 10)
    centre = np.array([2, 2]) * diameter - 0.5

    def solid(points: Floats) -> Flags:
        return circle((points - centre) / diameter)

    def parabola(points: Floats | Ints) -> Floats:
        height = (points[:, 1] + 0.5) / shape[1]
        return np.outer(6 * speed * height * (1 - height), [1, 0])

    edges, surface = edge_links(shape), surface_links(solid, centre, REACH * diameter)
    sides = (edges.sources[:, 1] < 0) | (edges.sources[:, 1] >= shape[1])
    inlet = edges.where(~sides & (edges.sources[:, 0] < 0))
    outlet = edges.where(~sides & (edges.sources[:, 0] >= shape[0]))
    boundaries = [
        curved_wall(surface, solid),
        wall(edges.where(sides)),
        wall(inlet, parabola(inlet.cells - inlet.velocities / 2)),
        open_water(outlet, parabola(outlet.cells), OUTLET_HOLD),
    ]
    lattice = Lattice(shape, speed * diameter / 100, boundaries, threads=threads)
    lattice.fill(lambda cells: (0.0, parabola(cells) * ~solid(cells.astype(float))[:, None]))

    warm_up, recorded, interval = 80, 20, 0.02  # D/U
    steps = round(interval * diameter / speed)
    lattice.advance(round(warm_up * diameter / speed))
    forces = np.empty((round(recorded / interval), 2))
    for sample in forces:
        lattice.advance(steps)
        sample[:] = lattice.force(0) / (0.5 * speed**2 * diameter)
    strouhal = shedding.coefficients(forces, steps * speed / diameter)["strouhal"]
    drag, lift = forces.max(axis=0).tolist()
    return {"strouhal": strouhal or 0.0, "peak_drag": drag, "peak_lift": lift}
