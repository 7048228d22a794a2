"""The parameters of SEAMOUR's nodes, and the files that they name."""

from collections.abc import Mapping
from pathlib import Path
from typing import Self

from pydantic import Field

from neuromast_core.errors import InputError
from neuromast_core.parameters import Parameters, settings_in
from seamour_gait.joints import FRAME_PERIOD
from seamour_gait.method.pilot import FULL_SPEED
from seamour_gait.method.robot import DEFAULT_ROBOT, Robot
from seamour_gait.method.servo_calibration import MODELLED, ServoCalibration
from seamour_gait.method.strokes import Limits, Stroke
from tank_trials.graph.assignment import Supplied
from tank_trials.graph.scenario import Scenario
from tank_trials.graph.stamps import nanoseconds

FRAME = nanoseconds(FRAME_PERIOD)


class PlayerSettings(Parameters):
    stroke: str = "c"
    """A stroke's file, or a shipped one: the paper's `characteristic`, `a`, `b` or `c`, or our
    `level` or `frugal`, which no real robot has played."""
    cycles: int | None = Field(4, ge=1, le=1_000_000)
    """How many to play; null for no end."""
    start_when_armed: bool = True
    """Play at each arming. Otherwise it holds neutral until `gait/start` is called."""
    glide_speed: float = Field(3.0, ge=0.1, le=20)
    """rad/s at most, between strokes and back to neutral."""


class PilotSettings(Parameters):
    enabled: bool = False
    """In a scenario: the pilot and the helm steer the robot, in place of the player."""
    timeout: float = Field(0.5, ge=0.1, le=5)
    """s without a sound reading after which it gives up, or without a command after which it
    rests."""
    imu_rpy: tuple[float, float, float] = (0.0, 0.0, 0.0)
    """rad of roll, pitch and yaw by which the IMU is turned from the body, as in URDF."""


class HelmSettings(Parameters):
    speed: float = Field(FULL_SPEED, ge=0, le=FULL_SPEED)
    """m/s. Below about 0.2 the flippers may lift too little to hold the depth."""
    waypoints: tuple[tuple[float, float, float], ...] = Field((), max_length=1000)
    """m in the tank, to swim through in order by `pose`. With none, it swims straight and level."""


class ModelledBoard(Parameters):
    oscillator_hz: float | None = Field(None, ge=20e6, le=30e6)
    """The chip's true clock; the calibration's unless given."""
    outage: tuple[float, float] | None = None
    """s of the trial between which the chip does not answer."""


class ServoSettings(Parameters):
    calibration: str | None = None
    """The servo calibration file. `hardware` needs one; `sil` has a made-up one by default."""
    watchdog: float = Field(0.15, ge=0.05, le=2)
    """s without a command, after which the servos go to neutral and then off."""
    approach_speed: float = Field(1.5, ge=0.1, le=20)
    """rad/s at which a joint goes to its first command."""
    modelled: ModelledBoard = ModelledBoard()
    """The PCA9685 of `sil`."""

    def calibrated(self, backend: str) -> ServoCalibration:
        calibration = ServoCalibration.load(self.calibration or MODELLED)
        if backend == "hardware" and calibration.modelled:
            raise InputError(
                "servos.calibration: real servos need a measured calibration for all 14 joints"
                + (f", and {self.calibration} is marked as modelled" if self.calibration else "")
                + "; make one with `neuromast calibrate servos`, or --set servos.calibration=FILE"
            )
        return calibration


class PlantSettings(Parameters):
    robot: str = DEFAULT_ROBOT
    """The robot's file, or a shipped name. Its joint limits hold on every backend."""
    release: tuple[float, float, float] | None = None
    """m in the tank, facing along x. By default, side by side at one end, 1.5 m deep."""
    pool_depth: float = Field(4.0, gt=0, le=10_000)
    """m to the floor that stops it. Unless given, it is `water.depth` if there is one."""


Nodes = Mapping[str, Parameters]
"""A robot's parameters, by role."""


def is_steered(nodes: Nodes) -> bool:
    return bool(getattr(nodes["pilot"], "enabled", False))


class Described(Supplied):
    robot: str
    """The robot's file, or a shipped name such as `seamour`. It gives the joints' limits."""

    @classmethod
    def of(cls, scenario: Scenario, robot: str) -> Self:
        if not isinstance(plant := scenario.robots[robot].nodes["plant"], PlantSettings):
            raise InputError(
                "the joints' limits come from plant.robot, so a plant's settings_model must extend "
                "seamour_gait.settings:PlantSettings"
            )
        return cls(robot=plant.robot)


class Joints(Described):
    calibration: str | None = None
    """The servos' calibration file, which narrows those limits."""

    @classmethod
    def of(cls, scenario: Scenario, robot: str) -> Self:
        calibration = getattr(scenario.robots[robot].nodes["servos"], "calibration", None)
        return cls(robot=Described.of(scenario, robot).robot, calibration=calibration)

    @property
    def limits(self) -> Limits:
        return limits_of(self.robot, self.calibration)


def limits_of(robot: str, calibration: str | None) -> Limits:
    """The robot's, narrowed by its servos' if they have a calibration."""
    limits = Robot.load(robot).limits
    return limits.within(ServoCalibration.load(calibration).limits) if calibration else limits


def files_of(nodes: Nodes) -> list[Path]:
    calibration = settings_in(nodes, "servos", ServoSettings).calibration
    return [
        Stroke.locate(settings_in(nodes, "player", PlayerSettings).stroke),
        Robot.locate(settings_in(nodes, "plant", PlantSettings).robot),
        *([ServoCalibration.locate(calibration)] if calibration else []),
    ]
