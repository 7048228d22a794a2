"""What the launcher does for a servo driver that was killed."""

from neuromast_core.parameters import settings_in
from seamour_gait.devices import board
from seamour_gait.settings import ServoSettings
from tank_trials.graph.scenario import Robot


def turn_off(robot: Robot) -> None:
    """A PCA9685 goes on pulsing."""
    calibration = settings_in(robot.nodes, "servos", ServoSettings).calibrated(robot.backend)
    board.ServoBoard(board.raspberry_pi_bus(), calibration.address).turn_off()
