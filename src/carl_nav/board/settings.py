"""What CARL's board and its agent are set with."""

from typing import Annotated

from pydantic import Field

from neuromast_core.parameters import Parameters

Gain = Annotated[float, Field(ge=0, le=1000)]


class BoardSettings(Parameters):
    depth: float | None = Field(None, ge=0.05, le=9)
    """m that the dive motors hold; `plant.depth` unless given."""
    max_depth: float = Field(0.9, ge=0.1, le=10)
    """m below which it disarms, and so floats up. The sensors' full accuracy ends at 0.9."""
    min_battery: float = Field(3.3, ge=2.7, le=4.2)
    """V under which it disarms."""
    watchdog: float = Field(0.4, ge=0.15, le=10)
    """s from a command's stamp, after which a tethered robot's motors stop."""
    delay: float = Field(30.0, ge=0.5, le=3600)
    """s before a mission starts, in which to close the hull and set it afloat. Out of water, it
    waits on."""
    await_unplugging: bool | None = None
    """Count that delay from unplugging, and not from arming. Unless given, true on `hardware`, and
    false in `sil`, where the robot is afloat already."""
    mission_time: float | None = Field(None, ge=1, le=7 * 86_400)
    """s after which a mission ends and it floats up; the scenario's duration unless given."""
    top_speed: float = Field(0.3, ge=0.05, le=2)
    """m/s at full thrust. Nothing on board measures speed, so this sets every other speed."""
    coasting: float = Field(0.15, ge=0.03, le=5)
    """m over which its speed falls to 37% with the motors off."""
    impact: float = Field(1.2, ge=0.2, le=40)
    """m/s² that thrust and drag do not explain, which is taken for a wall."""
    depth_gains: tuple[Gain, Gain, Gain] = (110.0, 80.0, 30.0)
    """P, I and D, as fractions of full thrust for each m, m·s and m/s."""
    yaw_gains: tuple[Gain, Gain, Gain] = (0.3, 1.5, 0.0)
    """P, I and D, as fractions of full torque for each rad/s, rad and rad/s²."""
    patience: float = Field(30.0, ge=1, le=110)
    """s for which the board is waited for before a trial."""


class AgentSettings(Parameters):
    device: str = "/dev/ttyACM0"
    """The board's serial device. A name under /dev/serial/by-id survives replugging."""
    program: str = "micro_ros_agent"
    """The agent's executable, by name or path."""
