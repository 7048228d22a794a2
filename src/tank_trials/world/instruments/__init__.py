"""The sensors that belong to no system: an IMU and a depth sensor."""

from pydantic import Field

from tank_trials.graph.system import Mount, SensorKind, Topic

RATE = 50  # Hz, of each


class ImuMount(Mount):
    gyro_bias: float = Field(0.002, ge=0, le=1)
    """rad/s, standard deviation of the bias that is left after zeroing."""


class PressureMount(Mount):
    density: float = Field(998.0, ge=900, le=1100)
    """kg/m³ of the water."""
    surface_pressure: float = Field(101_325.0, ge=50_000, le=110_000)
    """Pa of the air above the tank."""
    offset: float = Field(75.0, ge=0, le=5000)
    """Pa, standard deviation of a sensor's offset; the datasheet's limit is 150."""
    drift: float = Field(0.03, ge=0, le=10)
    """Pa/s, standard deviation of its rate of drift."""


# fmt: off
KINDS = (
    SensorKind("imu", f"{__name__}.messages:MountedImu", ImuMount, (
        Topic("imu", "sensor_msgs/msg/Imu", "imu", RATE, "sensor",
              "Rates and specific force, without orientation."),
    )),
    SensorKind("depth", f"{__name__}.messages:MountedDepth", PressureMount, (
        Topic("pressure", "sensor_msgs/msg/FluidPressure", "depth", RATE, "sensor",
              "The absolute static pressure."),
    )),
)
# fmt: on
