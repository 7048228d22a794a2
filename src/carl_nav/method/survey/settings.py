"""What a survey is set with."""

from typing import Literal

from pydantic import Field

from carl_nav.method.angles import Pose
from neuromast_core.parameters import Parameters

RELEASE_POSITION_ERROR = 0.05  # m either way, to which an operator places a robot
RELEASE_HEADING_ERROR = 0.0873  # rad either way: 5°


class SurveySettings(Parameters):
    release: Pose | None = None
    """[x, y, heading] in m and rad, good to ±5 cm and ±5°. A simulation draws it that far off."""
    radius: float = Field(0.06, gt=0, le=0.2)
    """m from the robot's centre to a wall that it touches."""
    lane_spacing: float = Field(0.48, ge=0.1, le=10)
    """m across the strip that one pass sweeps; on the board, the most between lanes."""
    wall_margin: float = Field(0.2, ge=0.1, le=10)
    """m along the walls that are left until the rest is well swept."""
    fix_above: float = Field(0.3, gt=0)
    """m of doubt in its position, above which it turns aside to touch a wall that is near."""
    detection: float = Field(3.0, gt=0, le=100)
    """Standard deviations of a pair's smoothed ΔP that start homing."""
    plume_half_width: float = Field(0.15, ge=0.02, le=5)
    """m, roughly; it scales the estimate of how far off a centre is."""
    core_pressure: float = Field(120.0, gt=0)
    """Pa, the mean of the four pairs, below which it cannot be over a source."""
    revisit: float = Field(60.0, ge=0)
    """s for which a source that was entered is passed by."""
    clearance: float = Field(0.6, ge=0, le=10)
    """m within which it steers away from another robot."""
    link: Literal["tether", "surface"] = "tether"
    """Radio does not pass through water, so without a tether robots surface to talk."""
    surface_interval: float = Field(60.0, ge=5)
    """s under water between surfacings."""
