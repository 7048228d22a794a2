"""The IMU and the depth sensor on a mount, as their standard messages."""

from sensor_msgs.msg import FluidPressure, Imu

from tank_trials.graph.stamps import stamped
from tank_trials.world.instruments import RATE, ImuMount, PressureMount, inertial
from tank_trials.world.instruments.pressure import DepthSensor
from tank_trials.world.parts import Mounted
from tank_trials.world.sensor import Ride


class MountedImu(Mounted[ImuMount]):
    period = 1 / RATE

    def setup(self) -> None:
        self._output, self._message = self.output("imu"), Imu()
        self._message.header.frame_id = self.frame(self.name)
        self._message.orientation_covariance[0] = -1  # REP 145: it gives no orientation

    def reset(self) -> None:
        self._imu = inertial.Imu(self.settings.gyro_bias, 1, self.period, self.random())
        self._message.angular_velocity_covariance[::4] = self._imu.noise[:3] ** 2
        self._message.linear_acceleration_covariance[::4] = self._imu.noise[3:] ** 2

    def publish(self, stamp: int, ride: Ride) -> None:
        rate, force = self._message.angular_velocity, self._message.linear_acceleration
        rate.x, rate.y, rate.z, force.x, force.y, force.z = self._imu.read(ride)[0, 0].tolist()
        self._output.publish(stamped(self._message, stamp))


class MountedDepth(Mounted[PressureMount]):
    period = 1 / RATE

    def setup(self) -> None:
        self._output, self._message = self.output("pressure"), FluidPressure()
        self._message.header.frame_id = self.frame(self.name)

    def reset(self) -> None:
        self._sensor = DepthSensor(self.settings, 1, self.period, self.random())
        self._message.variance = self._sensor.noise**2

    def publish(self, stamp: int, ride: Ride) -> None:
        self._message.fluid_pressure = self._sensor.read(ride).item()
        self._output.publish(stamped(self._message, stamp))
