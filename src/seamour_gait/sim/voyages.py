"""A batch of faulty robots that swim in eddies, with noisy sensors, under some pilot."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count, cycle

import numpy as np

from flow_fields.eddies import Eddies, EddySettings
from neuromast_core.arrays import Floats
from neuromast_core.seeds import stream
from neuromast_core.tank import Tank
from seamour_gait.joints import BODY, FRAME_PERIOD, JOINTS
from seamour_gait.method.inertial import Estimate
from seamour_gait.method.pilot import Gains, Pilot
from seamour_gait.method.robot import Robot
from seamour_gait.method.strokes import Stroke
from seamour_gait.sim.faults import Faults
from seamour_gait.sim.plant import Plant
from tank_trials.world.instruments import ImuMount, PressureMount
from tank_trials.world.instruments.inertial import Imu
from tank_trials.world.instruments.pressure import DepthSensor
from tank_trials.world.mounting import Mounting
from tank_trials.world.surroundings import World

EDDIES = EddySettings(speed=0.02)
FRAMES_A_FIX = 5  # so the camera and the commands come at 10 Hz
FIX_PERIOD = FRAMES_A_FIX * FRAME_PERIOD
FIX_NOISE = np.array([0.005, 0.005, 0.005, 0.02])  # m and rad, as the simulated camera's

Helm = Callable[[Floats], Floats | None]
"""From x, y, z and heading, [batch, 4], to a pilot's commands; or None to end the swim."""
Steering = Callable[[Floats, Floats, Floats], Floats]
"""From the IMU's reading, the pressure and the command to the servos' angles."""


def open_loop(robot: Robot, stroke: str) -> Steering:
    beats = Stroke.load_within(stroke, robot.limits).beats()
    poses = cycle(beats.at(np.arange(0, beats.period, FRAME_PERIOD))[0][0].T)
    return lambda *_: next(poses)


class ClosedLoop:
    def __init__(self, robot: Robot, gains: Gains | None = None) -> None:
        self._limits, self._gains = robot.limits, gains
        self._pilot: Pilot | None = None

    def __call__(self, imu: Floats, pressure: Floats, command: Floats) -> Floats:
        if not self._pilot:
            self._estimate = Estimate(imu, pressure)
            self._pilot = Pilot(self._limits, self._estimate, self._gains)
        self._estimate.update(imu, pressure, FRAME_PERIOD)
        return self._pilot.step(command)


@dataclass(frozen=True)
class Fleet:
    robot: Robot
    seed: int
    names: list[str]
    """With the seed, each fixes a robot's faults and its eddies."""

    def swim(
        self, steering: Steering, helm: Helm, tank: Tank, release: Floats, duration: float
    ) -> Floats:
        """x, y, z and the unwrapped heading at each fix, [fixes, batch, 4].

        Readings and fixes are a frame old when they are used, as in the nodes.
        """
        rngs, batch = [stream(self.seed, name) for name in self.names], len(self.names)
        faults, noise = Faults.drawn(rngs), stream(self.seed, "sensors")
        flow = Eddies(EDDIES, tank, rngs)
        around = World(flow, tank).around()
        plant = Plant(self.robot, np.tile(release, (batch, 1)), around, faults.physics)
        imu = Imu(ImuMount().gyro_bias, batch, FRAME_PERIOD, noise)
        depth = DepthSensor(PressureMount(), batch, FRAME_PERIOD, noise)
        mounting, track = Mounting(ImuMount(), flow), []
        mounting.follow(-FRAME_PERIOD, plant.link(BODY))
        commanded: Floats = np.zeros((batch, len(JOINTS)))
        turn = commanded
        for frame in count():
            time, body = frame * FRAME_PERIOD, plant.link(BODY)
            if frame % FRAMES_A_FIX == 0:
                heading = np.arctan2(body.rotation[:, 1, 0], body.rotation[:, 0, 0])
                track.append(np.column_stack([body.position, heading]))
                command = helm(track[-1] + FIX_NOISE * noise.standard_normal((batch, 4)))
            if command is None or time >= duration:
                break
            mounting.follow(time, body)
            ride, before = mounting.ride(np.array([time])), plant.angles
            plant.advance(before + faults.turn(commanded, before, turn, plant.torques()))
            turn = plant.angles - before
            commanded = steering(imu.read(ride)[0], depth.read(ride)[0], command)
        poses = np.array(track)
        poses[..., 3] = np.unwrap(poses[..., 3], axis=0)
        return poses
