"""From pixels to metres in the tank's plane."""

from dataclasses import dataclass

import numpy as np

from neuromast_core.arrays import Floats
from neuromast_core.errors import InputError

UNDISTORT_ITERATIONS = 50
MAX_KNOWN_POINTS = 1000
STRAIGHT = 1e-3  # points that spread less than this across their length lie on a line
WATER_INDEX = 1.333  # of refraction, fresh at 20 °C


@dataclass(frozen=True)
class Lens:
    """OpenCV's pinhole model, with its parameters in OpenCV's order."""

    fx: float
    fy: float
    cx: float
    cy: float
    k1: float
    k2: float = 0.0
    p1: float = 0.0
    p2: float = 0.0
    k3: float = 0.0

    def undistort(self, pixels: Floats) -> Floats:
        """Where [n, 2] pixels would lie under a perfect lens."""
        focal, centre = np.array([self.fx, self.fy]), np.array([self.cx, self.cy])
        seen = (pixels - centre) / focal
        ideal = seen
        with np.errstate(all="ignore"):  # what does not converge is refused below
            for _ in range(UNDISTORT_ITERATIONS):
                radial, tangential = self._distortion(ideal)
                ideal = (seen - tangential) / radial
            radial, tangential = self._distortion(ideal)
            error = np.abs(ideal * radial + tangential - seen) * focal
        if not (error < 0.1).all():
            raise InputError("--lens cannot be undone over the whole track; check its values")
        undistorted: Floats = ideal * focal + centre
        return undistorted

    def distort(self, pixels: Floats) -> Floats:
        focal, centre = np.array([self.fx, self.fy]), np.array([self.cx, self.cy])
        ideal = (pixels - centre) / focal
        radial, tangential = self._distortion(ideal)
        distorted: Floats = (ideal * radial + tangential) * focal + centre
        return distorted

    def position(self, seen: Floats, known: Floats) -> Floats:
        """The camera's x, y and distance from the plane of `known`, which it sees at `seen`."""
        rays = (self.undistort(seen) - [self.cx, self.cy]) / [self.fx, self.fy]
        # The homography from the plane to the rays is [r1 r2 t], up to a scale.
        to_rays = homography(known, rays)
        first, second, shift = (to_rays / np.linalg.norm(to_rays[:, :2], axis=0).mean()).T
        x, y, z = -np.linalg.solve(np.column_stack([first, second, np.cross(first, second)]), shift)
        return np.array([x, y, abs(z)])

    def _distortion(self, points: Floats) -> tuple[Floats, Floats]:
        x, y = points.T
        r2 = x * x + y * y
        radial = 1 + r2 * (self.k1 + r2 * (self.k2 + r2 * self.k3))
        dx = 2 * self.p1 * x * y + self.p2 * (r2 + 2 * x * x)
        dy = 2 * self.p2 * x * y + self.p1 * (r2 + 2 * y * y)
        return radial[:, None], np.column_stack([dx, dy])


def by_known_points(pixels: Floats, seen: Floats, known: Floats) -> Floats:
    """Through the homography that takes four or more pixels `seen` to the `known` positions."""
    mapped = np.column_stack([pixels, np.ones(len(pixels))]) @ homography(seen, known).T
    positions: Floats = mapped[:, :2] / mapped[:, 2:]
    return positions


def refracted(surface: Floats, camera: Floats, depth: float) -> Floats:
    """Where the rays from `camera` through points of the surface are at `depth`, by Snell's law."""
    outward, height = surface - camera[:2], camera[2]
    squared = (outward**2).sum(axis=1, keepdims=True)
    # tan θ in the water is r / sqrt(n²(r² + h²) − r²).
    below: Floats = surface + depth * outward / np.sqrt(
        WATER_INDEX**2 * (squared + height**2) - squared
    )
    return below


def homography(seen: Floats, known: Floats) -> Floats:
    if len(seen) > MAX_KNOWN_POINTS:
        raise InputError(f"give --known for at most {MAX_KNOWN_POINTS:,} points")
    if not (_spans_a_plane(seen) and _spans_a_plane(known)):
        raise InputError("give --known for four points, no three of them on one line")
    # Centred and scaled, so that the equations are well conditioned.
    centre, size = seen.mean(axis=0), seen.std()
    normalising = np.array([[1, 0, -centre[0]], [0, 1, -centre[1]], [0, 0, size]]) / size
    source = np.column_stack([seen, np.ones(len(seen))]) @ normalising.T
    zeros = np.zeros_like(source)
    equations = np.block(
        [[source, zeros, -known[:, :1] * source], [zeros, source, -known[:, 1:] * source]]
    )
    solution = np.linalg.svd(equations)[2][-1].reshape(3, 3)
    if len(set(np.sign(source @ solution[2]))) > 1:
        raise InputError("no camera sees the --known points like that; two are probably swapped")
    matrix: Floats = solution @ normalising
    return matrix


def _spans_a_plane(points: Floats) -> bool:
    """Some four have no three on a line, unless one line holds all the points but one."""
    points = np.unique(points, axis=0)
    if len(points) < 4:
        return False
    rests = (np.delete(points, index, axis=0) for index in range(len(points)))
    spreads = (np.linalg.svd(rest - rest.mean(axis=0), compute_uv=False) for rest in rests)
    return all(across > STRAIGHT * along for along, across in spreads)
