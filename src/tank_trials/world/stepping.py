"""What the world's node keeps for each robot and sensor: when it is due, and what it last met."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from geometry_msgs.msg import Vector3Stamped

from flow_fields.flow import Flow
from tank_trials.graph.cadence import Cadence
from tank_trials.graph.plan import CONTACT
from tank_trials.graph.stamps import SECOND, nanoseconds, stamped
from tank_trials.graph.system import TANK_LINK
from tank_trials.world.body import Body, Fixed
from tank_trials.world.contact import Contact
from tank_trials.world.parts import Mounted, Simulated
from tank_trials.world.surroundings import World


class RobotSteps:
    def __init__(self, robot: Simulated[Any], world: World) -> None:
        self.robot, self._world = robot, world
        self.sensors: list[SensorSteps] = []
        self._contacts = robot.output(CONTACT.name)
        self._surroundings = world.around(robot.robot)
        self._fresh = True

    def reset(self) -> None:
        """Only the first release is checked, since a board stays where it has swum to."""
        robot, world = self.robot, self._world
        robot.reset(self._surroundings)
        if not robot.private and self._fresh:
            world.enter(robot.robot, robot.body)
        elif not robot.private:
            world.bodies[robot.robot] = robot.body
        self._fresh = self._begun = False
        self._cadence: Cadence | None = None
        self._contact: Contact | None = None
        self._touching: bool | None = None

    def begin(self, now: int) -> None:
        self._begun = True

    def due(self, now: int) -> Iterator[int]:
        robot = self.robot
        self._cadence = self._cadence or Cadence(nanoseconds(robot.period), robot.begins(now))
        return self._cadence.due(now)

    def step(self, stamp: int) -> None:
        self.robot.step(stamp)
        if not self._begun:
            return
        for sensor in self.sensors:
            sensor.follow(stamp + self.robot.ahead, self.robot.body)
        contact = self._surroundings.contact
        if contact and contact is not self._contact and not self.robot.ahead:
            self._contact = contact
            if (touching := bool(contact.touching[0])) != self._touching:
                self._touching, message = touching, Vector3Stamped()
                message.header.frame_id, away = TANK_LINK, message.vector
                away.x, away.y, away.z = contact.normal[0].tolist()
                self._contacts.publish(stamped(message, stamp))


class SensorSteps:
    """A sensor is read up to where its body has got, so a slow body's sensors send in bursts."""

    def __init__(self, sensor: Mounted[Any], carrier: RobotSteps | None, flow: Flow) -> None:
        self._sensor, self._flow, self._link = sensor, flow, sensor.settings.link
        self._carrier = None if self._link == TANK_LINK else carrier
        if self._carrier:
            self._carrier.sensors.append(self)
        self._tank = Fixed(np.zeros((1, 3)))
        self._period = nanoseconds(sensor.period)
        self._ages = np.arange(sensor.samples)[::-1] * self._period // sensor.samples

    def reset(self) -> None:
        from tank_trials.world.mounting import Mounting  # only trials with sensors wait for SciPy

        self._sensor.reset()
        self._mounting = Mounting(self._sensor.settings, self._flow)

    def begin(self, now: int) -> None:
        self._origin = 0 if self._sensor.node.assignment.simulated else now
        self._cadence, self._known = Cadence(self._period, self._origin), self._origin - 1
        self.follow(self._origin, self._carrier.robot.body if self._carrier else self._tank)

    def follow(self, stamp: int, body: Body) -> None:
        if stamp > self._known:
            self._known = stamp
            self._mounting.follow((stamp - self._origin) / SECOND, body.link(self._link))

    def catch_up(self, now: int) -> None:
        if not self._carrier:
            self.follow(now, self._tank)
        for stamp in self._cadence.due(min(now, self._known)):
            times = (stamp - self._origin - self._ages) / SECOND
            self._sensor.publish(stamp, self._mounting.ride(times))
