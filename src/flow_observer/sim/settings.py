"""The parameters of the simulated wake and its swimmer."""

from pydantic import Field

from flow_observer.settings import MAX_DELAY, AbsolutePath, Scale


class PlantSettings(Scale):
    odometry_noise: float = Field(0.02, ge=0, le=1)
    """White, on each component of the velocity, as a fraction of U. The position drifts with it."""
    odometry_delay: int = Field(1, ge=0, le=MAX_DELAY)
    """Samples by which odometry is published after its stamp."""
    origin: tuple[float, float] = (0.9, 0.9)
    """m to the body's centre in the tank. The stream runs along +x."""
    depth: float = Field(0.0, ge=0, le=1000)
    """m below the surface, at which it stays."""
    channel: bool = True
    """As in the paper, it has a channel and a wake of its own, and meets nothing solid. The tank's
    flow adds to that if `origin` is in the tank. With false, it has the tank's water alone."""
    field: AbsolutePath | None = None
    """A stored field, relative to the working folder; by default a coarse wake is solved."""
    body: tuple[float, float] = (0.0, 0.0)
    """m to the body's centre in that file, if the file is in SI."""
    shape: str = "circle"
    """Of the body in the coarse wake: circle, square or triangle."""
    re: float = Field(150.0, ge=10, le=250)
    """The Reynolds number of the coarse wake, whatever the diameter and stream."""
    region: tuple[float, float, float, float] | None = None
    """Filled in from the field: the x and then y limits, in D, beyond which a mission fails."""
    watchdog: float = Field(0.5, ge=0.05, le=10)
    """s without a command from the guard, after which the swimmer drifts."""
