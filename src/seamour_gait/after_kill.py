"""What the launcher does for a servo driver that was killed."""

from seamour_gait.devices import board
from seamour_gait.settings import calibration_of
from tank_trials.graph.scenario import Robot


def turn_off(robot: Robot) -> None:
    """A PCA9685 goes on pulsing."""
    board.ServoBoard(board.raspberry_pi_bus(), calibration_of(robot.nodes).address).turn_off()
