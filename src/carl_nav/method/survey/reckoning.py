"""Where the robot and the sources are, from its gyro and its nominal speed, in moving water."""

import numpy as np

from carl_nav.method.angles import wrapped
from carl_nav.method.survey.agreement import Agreement
from carl_nav.method.survey.settings import RELEASE_HEADING_ERROR, RELEASE_POSITION_ERROR
from carl_nav.method.survey.walls import Contacts, angle_of, left_of
from neuromast_core.arrays import Flags, Floats, Ints
from neuromast_core.tank import Tank

X, Y, HEADING, BIAS, SCALE, GAIN, CURRENT_X, CURRENT_Y, OWN = range(9)
"""The robot's `OWN` states come first. The x and y of each landmark follow."""

# Standard deviations, set wide for a small robot with a cheap gyro:
GYRO_BIAS = 0.003  # rad/s
GYRO_SCALE = 0.025
SPEED_ERROR = 0.07
CURRENT = 0.003  # m/s
WANDER = np.array([0, 0, 0.002, 2e-5, 1e-5, 2e-4, 2e-4, 2e-4])  # of each state, per √s
LANDMARK_WANDER = 0.003  # m/√s, by which a landmark that was mistaken for another recovers
BEARING_ERROR = 0.15  # rad, in a wall's direction
IMPACT_ERROR = 0.03  # m
POSE_ERRORS = (0.03, 0.03, 0.1)  # m, m and rad, of a camera

STIRRING = 0.05  # m/√s by which the water is taken to scatter the robot, until fixes tell
STIRRING_RANGE = (0.01, 0.15)
LEARNING = 0.06  # of the logarithm of that, for each unit by which a fix's χ² is off
TYPICAL = 0.8  # the mean χ² that it aims at; under 1, since real errors have long tails
OUTLIER = 25.0  # χ² of a contact beyond which it was no wall, or the robot is lost


class Reckoner:
    """An extended Kalman filter on the pose, the gyro's bias and scale, true speed over nominal,
    a steady current, and the places of landmarks.

    Eddies are a random walk, whose strength is learnt from how far off each fix is. A wall that is
    touched later also corrects the landmarks that were placed on the way to it.
    """

    def __init__(self, release: Floats, tank: Tank, radius: float, landmarks: int = 0) -> None:
        batch, size = len(release), OWN + 2 * landmarks
        self.state = np.zeros((batch, size))
        self.state[:, :3], self.state[:, [SCALE, GAIN]] = release, 1
        placing = np.array([RELEASE_POSITION_ERROR, RELEASE_POSITION_ERROR, RELEASE_HEADING_ERROR])
        errors = [*placing / np.sqrt(3), GYRO_BIAS, GYRO_SCALE, SPEED_ERROR, CURRENT, CURRENT]
        self.covariance = np.zeros((batch, size, size))
        self.covariance[:, range(OWN), range(OWN)] = np.square(errors)
        self._wander = np.append(WANDER, [LANDMARK_WANDER] * 2 * landmarks) ** 2
        self._tank, self._radius, self._contacts = tank, radius, Contacts.of(tank, radius)
        self.stirring = np.full(batch, STIRRING)
        self.agreement = Agreement(batch)
        self.located = np.zeros(batch, bool)
        """Whether a camera has seen it."""
        self.swum = np.zeros(batch)
        """m in all."""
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
        return self.covariance[:, [X, Y], [X, Y]]

    @property
    def lost(self) -> Flags:
        """Whether the walls have not been where its release pose and its tank put them.

        One that a camera has seen does not stand on those.
        """
        return self.agreement.broken(self.state[:, GAIN]) & ~self.located

    def predict(self, swim: Floats, gyro: Floats, step: Floats) -> None:
        """`swim` [batch, 2] is the nominal body-frame velocity, held for `step` [batch] s."""
        state, covariance = self.state, self.covariance
        measured = (gyro - state[:, BIAS]) * step
        turn = measured * state[:, SCALE]
        nominal = (swim[:, 0] + 1j * swim[:, 1]) * np.exp(1j * (self.heading + turn / 2)) * step
        jacobian = np.tile(np.eye(OWN), (len(state), 1, 1))
        jacobian[:, X, GAIN], jacobian[:, Y, GAIN] = nominal.real, nominal.imag
        swum = jacobian[:, :2, GAIN] * state[:, GAIN, None]
        jacobian[:, :2, HEADING] = left_of(swum)
        jacobian[:, X, CURRENT_X] = jacobian[:, Y, CURRENT_Y] = step
        jacobian[:, HEADING, BIAS], jacobian[:, HEADING, SCALE] = -step, measured
        self.travel = swum + state[:, CURRENT_X:OWN] * step[:, None]
        state[:, :2] += self.travel
        self.swum += np.abs(nominal)
        state[:, HEADING] = wrapped(self.heading + turn)
        covariance[:, :OWN] = jacobian @ covariance[:, :OWN]
        covariance[:, :, :OWN] = covariance[:, :, :OWN] @ jacobian.transpose(0, 2, 1).copy()
        variances = np.einsum("bii->bi", covariance)
        variances += self._wander * step[:, None]
        variances[:, :2] += (self.stirring**2 * step)[:, None]

    def strike(self, struck: Flags, normal_bearing: Floats) -> None:
        """A side gives the distance along its normal, and that normal's bearing roughly."""
        rows, contacts = np.flatnonzero(struck), self._contacts
        # On average the wall stopped it half way through the step.
        self.state[rows, :2] -= self.travel[rows] / 2
        felt = self.heading[rows] + normal_bearing[rows]
        turns = wrapped(angle_of(contacts.normal) - felt[:, None])
        gaps = contacts.position - self.position[rows, None]
        blur = (IMPACT_ERROR**2 + contacts.spacing**2 / 4) * np.eye(2)
        askew = turns**2 / (self.covariance[rows, HEADING, HEADING, None] + BEARING_ERROR**2)
        misfit = askew + (gaps @ np.linalg.inv(self.covariance[rows, :2, :2] + blur) * gaps).sum(2)
        best, least = misfit.argmin(axis=1), misfit.min(axis=1)

        believed = least < OUTLIER
        self.agreement.count(rows, believed)
        self.covariance[rows[~believed], :3, :3] += np.diag([0.2, 0.2, 0.1]) ** 2
        rows, best, bearing = rows[believed], best[believed], normal_bearing[rows[believed]]
        place, normal = contacts.position[best], contacts.normal[best]

        slope = np.zeros((len(rows), self.state.shape[1]))
        slope[:, :2] = normal
        early = ((place - self.position[rows]) * normal).sum(axis=1)
        spread = self.observe(rows, slope, early, IMPACT_ERROR)
        self.learn(rows, early**2 / spread, 1 - 2 * IMPACT_ERROR**2 / spread)
        self.agreement.add(rows, normal, early, spread)

        slope[:, :2], slope[:, HEADING] = -contacts.curvature[best, None] * left_of(normal), 1
        expected = angle_of(normal) + (slope[:, :2] * (place - self.position[rows])).sum(axis=1)
        self.observe(rows, slope, wrapped(expected - bearing - self.heading[rows]), BEARING_ERROR)

    def keep_inside(self) -> None:
        """It cannot be beyond a wall, so a wall that is slow to come moves it back."""
        distance, normal = self._tank.sides(self.position)
        for side in range(len(distance) - len(self._tank.obstacles)):
            beyond = self._radius - distance[side]
            if (rows := np.flatnonzero(beyond > 0)).size:
                inward = normal[side, rows]
                cross = (self.covariance[rows, :, :2] * inward[:, None]).sum(axis=2)
                spread = (cross[:, :2] * inward).sum(axis=1)
                self.state[rows] += cross * (beyond[rows] / spread)[:, None]
                self.agreement.overdue(rows, inward, beyond[rows])

    def locate(self, pose: Floats) -> None:
        """`pose` [batch, 3] is from a camera, with NaN for what it did not see."""
        for index, error in enumerate(POSE_ERRORS):
            rows = np.flatnonzero(np.isfinite(pose[:, index]))
            slope = np.tile(np.eye(self.state.shape[1])[index], (len(rows), 1))
            off = pose[rows, index] - self.state[rows, index]
            off = wrapped(off) if index == HEADING else off
            # The first pose overrules the release.
            self.covariance[rows, index, index] += off**2 * ~self.located[rows]
            self.observe(rows, slope, off, error)
        self.located |= np.isfinite(pose[:, X])

    def observe(self, rows: Ints, slope: Floats, surprise: Floats, error: float) -> Floats:
        """One measurement of `slope` · state for each of `rows`. Gives the surprise's variance."""
        cross = (self.covariance[rows] @ slope[:, :, None])[:, :, 0]
        spread: Floats = (cross * slope).sum(axis=1) + error**2
        self.state[rows] += cross * (surprise / spread)[:, None]
        self.covariance[rows] -= cross[:, :, None] * cross[:, None, :] / spread[:, None, None]
        return spread

    def learn(self, rows: Ints, misfit: Floats, weight: Floats) -> None:
        """`misfit` is a fix's χ², and `weight` the share of its variance that is the water's."""
        change = np.exp(LEARNING * weight.clip(min=0) * (misfit.clip(max=9) - TYPICAL))
        self.stirring[rows] = (self.stirring[rows] * change).clip(*STIRRING_RANGE)
