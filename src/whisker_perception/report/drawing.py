"""The whisker head in the console."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from neuromast.msg import WakeDetection
from neuromast_core.arrays import Floats
from tank_trials.analysis.findings import TRUTH
from tank_trials.console.drawing import Drawing, Plot
from tank_trials.console.shapes import GREY, INK, Label, Lines, Shape, Solid, outline, pose_of
from whisker_perception.method.estimates import REGION
from whisker_perception.method.frame_batches import unpacked
from whisker_perception.method.layout import WHISKERS
from whisker_perception.sim import head
from whisker_perception.sim.settings import CYLINDER_DIAMETER

MAGNIFIED = 5  # times, since a tip moves by millimetres
SHARES = np.linspace(0, 1, 6)  # of a whisker's length
BENT = SHARES**2 * (6 - 4 * SHARES + SHARES**2) / 3  # a cantilever under an even load, tip at 1
CIRCLE = np.exp(1j * np.linspace(0, 2 * np.pi, 33))
STATES = {
    WakeDetection.WAITING: "waiting",
    WakeDetection.NO_WAKE: "no wake",
    WakeDetection.UNFAMILIAR: "unfamiliar flow",
    WakeDetection.OUT_OF_RANGE: "source out of range",
}
TUNNEL_CORNER, TUNNEL_SIZE = (-0.15, -0.25, -0.1), (1.15, 0.5)  # m, from the head


def _last_frame(message: Any) -> Floats:
    """m, by whisker."""
    _, frames = unpacked(message)
    return frames[-1] if len(frames) else np.full(WHISKERS, np.nan)


class HeadDrawing(Drawing):
    topics = (TRUTH, "deflections", "wake", "source")
    plots = (
        Plot(
            "Deflections (mm)",
            "deflections",
            [str(number + 1) for number in range(WHISKERS)],
            lambda message: (1000 * _last_frame(message)).tolist(),
        ),
        Plot(
            "Source (m)",
            "source",
            ("upstream", "left"),
            lambda source: (source.pose.pose.position.x, source.pose.pose.position.y),
        ),
    )

    @property
    def _origin(self) -> Floats:
        return np.array(getattr(self.nodes["plant"], "place", (0.0, 0.0, 0.0)))

    def shapes(self, latest: Mapping[str, Any]) -> dict[str, Shape]:
        state = latest["wake"].state if "wake" in latest else WakeDetection.WAITING
        title = f"{self.name}: {STATES[state]}" if state in STATES else self.name
        muzzle = self._origin - [0.04, 0, 0]
        shapes: dict[str, Shape] = {
            "head": Solid("ellipsoid", (0.13, 0.08, 0.06), muzzle, self.colour),
            "name": Label(title, self._origin + np.array([0, 0, 0.15])),
        }
        if "deflections" in latest:
            shapes["whiskers"] = self._whiskers(_last_frame(latest["deflections"]))
        if TRUTH in latest:
            size = (CYLINDER_DIAMETER, CYLINDER_DIAMETER, 0.15)
            shapes["cylinder"] = Solid("cylinder", size, pose_of(latest[TRUTH].pose.pose)[0], GREY)
        if state == WakeDetection.WAKE and "source" in latest:
            shapes["estimate"] = self._ellipse(latest["source"].pose)
        return shapes

    def surroundings(self, time: float) -> dict[str, Shape]:
        if not getattr(self.nodes["plant"], "tunnel", True):
            return {}
        return {f"{self.name}/tunnel": outline(tuple(self._origin + TUNNEL_CORNER), TUNNEL_SIZE)}

    def _whiskers(self, deflection: Floats) -> Lines:
        """One whose tip is missing is left out."""
        across, along = np.moveaxis(head.places(SHARES), -1, 0)
        height = np.outer(head.LENGTHS * head.AXES[:, 2], SHARES)
        bent = np.stack([along - MAGNIFIED * np.outer(deflection, BENT), across, height], axis=-1)
        seen = self._origin + bent[np.isfinite(deflection)]
        return Lines(np.stack([seen[:, :-1], seen[:, 1:]], axis=2).reshape(-1, 2, 3), INK)

    def _ellipse(self, estimate: Any) -> Lines:
        variances, axes = np.linalg.eigh(np.reshape(estimate.covariance, (6, 6))[:2, :2])
        radii = np.sqrt(REGION * variances.clip(0))
        ring = np.column_stack([CIRCLE.real, CIRCLE.imag]) * radii @ axes.T
        centre = self._origin + pose_of(estimate.pose)[0]
        return Lines.through(centre + np.insert(ring, 2, 0, axis=1), self.colour)
