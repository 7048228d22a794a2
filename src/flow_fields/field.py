"""Moving water in a plane. `flow_fields.flow` has water that fills a tank."""

from typing import Protocol

from neuromast_core.arrays import Floats


class FlowField(Protocol):
    """Velocity over a horizontal plane."""

    def velocity(self, points: Floats, time: Floats | float) -> Floats:
        """(u, v, w) of shape [..., 3] at `points` [..., 2]; `time` broadcasts against [...]."""
        ...
