"""What a guard is set with, and the topics that it adds to a system."""

from pydantic import Field

from neuromast_core.parameters import Parameters
from tank_trials.graph.system import Topic

GUARD_STATE = Topic(
    "guard/state",
    "neuromast/msg/GuardState",
    "guard",
    None,
    "status",
    "Armed, disarmed or stopped, and why.",
    "latched",
)
TOKEN_SERVICE = "actuator/set_token"
STOP_SERVICE = "emergency_stop"
"""Each guard's; and each host's, which calls them all."""
ORDER_SERVICE = "guard/order"
FAULT_SERVICE = "guard/actuator_fault"
MOMENT = 0.5
"""s beyond a timeout or a watchdog, after which a real robot must be armed again."""

# The reasons in `guard/state` by which a report tells the course of a trial.
ARMED = "armed"
BY_HAND = "driven by hand"
"""Given with the state ARMED, until ARMED is announced again."""
WAITING = "waiting to be armed"
ON_REQUEST = "disarmed on request"
STOP_RESET = "emergency stop reset"
ENDED = "the trial ended"
MISSION_OVER = "its mission is over"
ROUTINE_DISARMING = (WAITING, ON_REQUEST, STOP_RESET, ENDED, MISSION_OVER)
"""To be disarmed for any other reason is a fault."""


class GuardSettings(Parameters):
    timeout: float = Field(0.4, ge=0.15, le=10)
    """s. An older command is dropped, and so long without one stops the robot."""
    arm_in_simulation: bool = True
    """Arm as the trial begins if the backend is `sim`. Other backends always start disarmed."""


class TwistGuardSettings(GuardSettings):
    max_speed: float = Field(0.3, gt=0, le=10)
    """m/s. A faster command is scaled down, keeping its direction."""
    max_turn_rate: float = Field(3.5, gt=0, le=20)
    """rad/s about each axis."""


class TwistBridgeSettings(Parameters):
    watchdog: float = Field(0.5, ge=0.05, le=10)
    """s without a command from the guard, after which the driver is told to rest."""
