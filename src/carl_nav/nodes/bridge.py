"""CARL on a lab's own drivers."""

from typing import Any

from geometry_msgs.msg import Twist

from carl_nav.nodes.pitot import ends_step
from carl_nav.nodes.pressure_topics import LIFE, PressureTopics
from neuromast.msg import WallContact
from tank_trials.graph.stamps import stamp_of, stamped
from tank_trials.safety.bridge import TwistBridge
from tank_trials.safety.guard import TwistBridgeSettings


class CarlBridge(TwistBridge[TwistBridgeSettings]):
    """Passes samples on at their own rates, and closes each step of pressures with wall contact."""

    def setup(self) -> None:
        super().setup()
        self._pressures, self._imu = self.output("pressures"), self.output("imu")
        self._contacts = self.output("wall_contact")
        handlers = PressureTopics(self, self._on_pressures).handlers
        self.connect(
            {topic: ("sensor_msgs/msg/FluidPressure", hear) for topic, hear in handlers.items()}
            | {"sensors/imu": ("sensor_msgs/msg/Imu", self._on_imu)},
            optional={"sensors/wall_contact": ("neuromast/msg/WallContact", self._on_contact)},
        )

    def reset(self) -> None:
        super().reset()
        self._stamp, self._contact = 0, WallContact()
        self._touched = self._thrusting = False

    def plain(self, now: int) -> Any:
        plain = super().plain(now)
        self._thrusting |= plain.twist != Twist()
        return plain

    def _on_imu(self, imu: Any) -> None:
        imu.header.frame_id = self.frame()
        self._imu.publish(imu)

    def _on_contact(self, contact: Any) -> None:
        if contact.touching or not self._touched:  # a touch shorter than a step still counts
            self._contact, self._touched = contact, contact.touching

    def _on_pressures(self, pressures: Any) -> None:
        last, self._stamp = self._stamp, stamp_of(pressures)
        self._pressures.publish(pressures)
        if last and ends_step(last, self._stamp):
            contact = WallContact(header=pressures.header, thrusting=self._thrusting)
            if last - stamp_of(self._contact) < LIFE:
                contact.touching = self._contact.touching
                contact.normal_bearing = self._contact.normal_bearing
            self._contacts.publish(stamped(contact, last))
            self._touched = self._thrusting = False
