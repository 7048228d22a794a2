"""The simulated tunnel's parameters."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from neuromast_core.parameters import Parameters

CYLINDER_DIAMETER = 0.035  # m, the paper's
STREAM_SPEED = 0.3  # m/s, the paper's
WIDEST = 0.15  # m to each side, that the paper's cylinder went
NEAREST, FARTHEST = 0.29, 0.85  # m upstream

Across = Annotated[float, Field(ge=-0.2, le=0.2)]
Along = Annotated[float, Field(ge=0.2, le=0.88)]


class PlantSettings(Parameters):
    source: tuple[Across, Along] | None = (0.03, 0.55)
    """m, where the cylinder starts: to the head's left, and upstream. null leaves it out."""
    drift: float = Field(0.0, ge=0, le=0.03)
    """m/s at which the cylinder moves across the stream."""
    reversal: float = Field(15.0, ge=1)
    """s between its random reversals, on average. It also turns 0.15 m from the middle."""
    speed: float = Field(STREAM_SPEED, ge=0.05, le=0.5)
    """m/s of the stream."""
    rest_speed: float | None = Field(None, ge=0, le=0.5)
    """m/s of the stream when the rest positions were taken, if not `speed`."""
    turbulence: float = Field(0.03, ge=0, le=0.3)
    """RMS, over the stream's speed, of the eddies that are added to the solved flow."""
    vibration: float = Field(0.03, ge=0, le=0.3)
    """RMS, over the stream's speed, of the unsteady flow that each whisker itself makes."""
    pixel_noise: float = Field(5e-6, ge=0, le=0.01)
    """m RMS of a tip's measured position; by default the tracker's own 0.02 px."""
    lost: tuple[Annotated[int, Field(ge=1, le=12)], ...] = ()
    """The whiskers whose tips are never seen."""
    flow: Path | None = None
    """A wake in units of D and U, played in a loop. By default a short one is solved."""
    origin: tuple[float, float] = (0.0, 0.0)
    """m, the head's place in the tank. It faces along +x."""
    depth: float = Field(0.0, ge=0, le=1000)
    """m below the surface."""
    tunnel: bool = True
    """As in the paper, it has a tunnel and a cylinder of its own, and is in nothing's way. The
    tank's flow adds to that if `origin` is in the tank. With false, it has only the tank's."""

    @property
    def place(self) -> tuple[float, float, float]:
        return *self.origin, 0.0 - self.depth
