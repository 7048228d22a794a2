"""Where the robot is, from its gyro and its nominal speed, corrected at walls."""

import numpy as np

from carl_nav.method.angles import wrapped
from carl_nav.method.survey.settings import RELEASE_HEADING_ERROR, RELEASE_POSITION_ERROR
from neuromast_core.arrays import Flags, Floats

X, Y, HEADING, BIAS, GAIN = range(5)
GYRO_BIAS = 0.002  # rad/s, standard deviation
SPEED_ERROR = 0.1  # either way, as a fraction
WANDER = np.array([0.004, 0.004, 0.001, 1e-5, 1e-4])  # of each state, per √s
BEARING_ERROR = 0.1  # rad RMS in a wall's direction
IMPACT_ERROR = 0.02  # m RMS, from not knowing when in a step it struck
WALLS = np.array([(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (1, -1), (-1, 1), (-1, -1)])
"""The inward normals of the four walls and the four corners."""


class Reckoner:
    """An extended Kalman filter on [x, y, heading, gyro bias, true speed over nominal]."""

    def __init__(self, release: Floats, tank: tuple[float, float], radius: float) -> None:
        batch = len(release)
        self.state = np.column_stack([release, np.zeros(batch), np.ones(batch)])
        uniform = [RELEASE_POSITION_ERROR, RELEASE_POSITION_ERROR, RELEASE_HEADING_ERROR]
        variances = [*np.square(uniform) / 3, GYRO_BIAS**2, SPEED_ERROR**2 / 3]
        self._covariance = np.tile(np.diag(variances), (batch, 1, 1))
        self._contact_at = np.where(WALLS > 0, radius, np.array(tank) - radius)
        self.travel: Floats = np.zeros((batch, 2))
        """m, over the last step."""

    @property
    def position(self) -> Floats:
        return self.state[:, :2]

    @property
    def heading(self) -> Floats:
        return self.state[:, HEADING]

    @property
    def variance(self) -> Floats:
        """m² along x and y, [batch, 2]."""
        return self._covariance[:, [X, Y], [X, Y]]

    def predict(self, swim: Floats, gyro: Floats, step: Floats) -> None:
        """`swim` [batch, 2] is the nominal body-frame velocity, held for `step` [batch] s."""
        state = self.state
        turn = (gyro - state[:, BIAS]) * step
        nominal = (swim[:, 0] + 1j * swim[:, 1]) * np.exp(1j * (self.heading + turn / 2)) * step
        jacobian = np.tile(np.eye(5), (len(state), 1, 1))
        jacobian[:, X, GAIN], jacobian[:, Y, GAIN] = nominal.real, nominal.imag
        self.travel = jacobian[:, :2, GAIN] * state[:, GAIN, None]
        jacobian[:, X, HEADING], jacobian[:, Y, HEADING] = -self.travel[:, 1], self.travel[:, 0]
        jacobian[:, HEADING, BIAS] = -step
        state[:, :2] += self.travel
        state[:, HEADING] = wrapped(self.heading + turn)
        self._covariance = jacobian @ self._covariance @ jacobian.transpose(0, 2, 1).copy()
        self._covariance += np.diag(WANDER**2) * step[:, None, None]

    def strike(self, struck: Flags, normal_bearing: Floats) -> None:
        """A wall gives one coordinate exactly, and the heading roughly."""
        rows = np.flatnonzero(struck)
        # On average the wall stopped it half way through the step.
        position = self.position[rows] - self.travel[rows] / 2
        felt = self.heading[rows] + normal_bearing[rows]
        turns = wrapped(np.arctan2(WALLS[:, 1], WALLS[:, 0]) - felt[:, None])
        gaps = (self._contact_at - position[:, None]) * np.abs(WALLS)
        misfit = turns**2 / (self._covariance[rows, HEADING, HEADING, None] + BEARING_ERROR**2)
        misfit += (gaps**2 / (self.variance[rows, None] + IMPACT_ERROR**2)).sum(axis=2)
        wall = misfit.argmin(axis=1)

        heading = self.heading[rows] + turns[np.arange(len(rows)), wall]
        self._observe(rows, HEADING, heading, BEARING_ERROR)
        for axis in (X, Y):
            told = WALLS[wall, axis] != 0
            touching, at = rows[told], self._contact_at[wall[told], axis]
            self._observe(touching, axis, at + self.travel[touching, axis] / 2, IMPACT_ERROR)
            self.state[touching, axis] = at

    def _observe(self, rows: np.ndarray, index: int, value: Floats, error: float) -> None:
        cross = self._covariance[rows, :, index]
        gain = cross / (cross[:, index, None] + error**2)
        self.state[rows] += gain * (value - self.state[rows, index])[:, None]
        self._covariance[rows] -= gain[:, :, None] * cross[:, None, :]
