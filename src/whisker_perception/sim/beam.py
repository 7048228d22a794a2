"""Whiskers as Euler–Bernoulli cantilevers, bent by the drag of the water that passes them."""

from math import sqrt

import numpy as np

from neuromast_core.arrays import Floats
from neuromast_core.kernels import kernel

DIAMETER = 0.75e-3  # m, the paper's
YOUNGS_MODULUS = 3.5e9  # Pa, the paper's PMMA
PMMA_DENSITY, WATER_DENSITY = 1190.0, 998.0  # kg/m³
DRAG_COEFFICIENT = 1.2  # of a cylinder at the whisker's Reynolds number, about 200
MATERIAL_DAMPING = 0.03  # of critical, assumed

STIFFNESS = YOUNGS_MODULUS * np.pi * DIAMETER**4 / 64  # EI, N·m²
MASS = (PMMA_DENSITY + WATER_DENSITY) * np.pi * DIAMETER**2 / 4  # kg/m, with the added mass
DRAG = 0.5 * WATER_DENSITY * DRAG_COEFFICIENT * DIAMETER  # N/m at 1 m/s

ROOTS = np.array([1.875104, 4.694091])  # βL of the first modes, from cos βL · cosh βL = −1
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(8)
STATIONS, WEIGHTS = (_NODES + 1) / 2, _WEIGHTS / 2  # shares of the length
LONGEST_STEP = 1.25e-3  # s


def mode_shapes(along: Floats) -> Floats:
    """[modes, places] at shares of the length. Each has a mean square of 1."""
    root = ROOTS[:, None]
    ratio = (np.cosh(root) + np.cos(root)) / (np.sinh(root) + np.sin(root))
    angle = root * along
    shapes: Floats = np.cosh(angle) - np.cos(angle) - ratio * (np.sinh(angle) - np.sin(angle))
    return shapes


MODES, POINTS = len(ROOTS), len(STATIONS)
SHAPES, AT_TIP = mode_shapes(STATIONS), mode_shapes(np.ones(1))[:, 0].copy()


class Cantilevers:
    """Straight and at rest, with `lengths` [whiskers] in m along the unit `axes` [whiskers, 3]."""

    def __init__(self, lengths: Floats, axes: Floats) -> None:
        self._axes = axes
        self._frequencies = ROOTS**2 * np.sqrt(STIFFNESS / MASS) / lengths[:, None] ** 2
        self._state = np.zeros((2, len(lengths), MODES, 3))

    def advance(self, water: Floats, period: float) -> Floats:
        """The tips' displacements [samples, whiskers, 3] in m, one `period` apart.

        `water` is [samples, whiskers, stations, 3] in m/s.
        """
        steps, tips = int(np.ceil(period / LONGEST_STEP)), np.zeros((*water.shape[:2], 3))
        water = np.require(water, float, ["C", "W"])  # any other layout would be compiled anew
        _bend(tips, self._state, water, self._axes, self._frequencies, period / steps, steps)
        return tips


@kernel(fastmath=True)
def _bend(
    tips: Floats,
    state: Floats,
    water: Floats,
    axes: Floats,
    frequencies: Floats,
    step: float,
    steps: int,
) -> None:
    """q̈ + 2ζωq̇ + ω²q = ∫ φ·(DRAG / MASS)·|w|·w, where w is the crossflow past the moving beam.

    The trapezoidal rule, with the drag's own damping taken implicitly.
    """
    crossflow, past, drag = np.empty((3, POINTS)), np.empty((3, POINTS)), np.empty((MODES, POINTS))
    for whisker in range(water.shape[1]):
        q, rate, unit = state[0, whisker], state[1, whisker], axes[whisker]
        for sample in range(water.shape[0]):
            for point in range(POINTS):
                flow = water[sample, whisker, point]
                lengthwise = flow[0] * unit[0] + flow[1] * unit[1] + flow[2] * unit[2]
                for axis in range(3):
                    crossflow[axis, point] = flow[axis] - lengthwise * unit[axis]
            for _ in range(steps):
                for point in range(POINTS):
                    squared = 0.0
                    for axis in range(3):
                        relative = crossflow[axis, point]
                        for mode in range(MODES):
                            relative -= SHAPES[mode, point] * rate[mode, axis]
                        past[axis, point] = relative
                        squared += relative * relative
                    resistance = DRAG / MASS * sqrt(squared) * WEIGHTS[point]
                    for mode in range(MODES):
                        drag[mode, point] = resistance * SHAPES[mode, point]
                for mode in range(MODES):
                    omega = frequencies[whisker, mode]
                    friction, stiffness, damping = 2 * MATERIAL_DAMPING * omega, omega * omega, 0.0
                    for point in range(POINTS):
                        damping += 2 * drag[mode, point] * SHAPES[mode, point]
                    inertia = 1 + step / 2 * (friction + damping + step / 2 * stiffness)
                    for axis in range(3):
                        midway = q[mode, axis] + step / 2 * rate[mode, axis]
                        push = -friction * rate[mode, axis] - stiffness * midway
                        for point in range(POINTS):
                            push += drag[mode, point] * past[axis, point]
                        change = step * push / inertia
                        q[mode, axis] += step * (rate[mode, axis] + change / 2)
                        rate[mode, axis] += change
            for mode in range(MODES):
                for axis in range(3):
                    tips[sample, whisker, axis] += AT_TIP[mode] * q[mode, axis]
