"""What a simulated CARL is set with."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from carl_nav.method.angles import Pose
from carl_nav.method.pitot import SENSORS, Probe
from neuromast_core.errors import unknown
from neuromast_core.parameters import Parameters


def _known_sensor(sensor: str) -> str:
    if sensor not in SENSORS:
        raise unknown("sensor", sensor, SENSORS)
    return sensor


Sensor = Annotated[str, AfterValidator(_known_sensor)]


class SensorFault(Parameters):
    sensor: Sensor
    """Such as `left exposed` or `front shielded`."""
    kind: Literal["dead", "stuck"]
    at: float = Field(0.0, ge=0)
    """s into the trial."""


class PlantSettings(Probe):
    release: Pose | None = None
    """[x, y, heading] in m and rad; unless given, near `survey.release` or the wall at y = 0."""
    spacing: float = Field(0.12, gt=0, le=1)
    """m between opposite pairs: the paper's L."""
    radius: float = Field(0.06, gt=0, le=0.2)
    """m from the centre at which it touches a wall."""
    depth: float = Field(0.3, ge=0.05, le=9)
    """m that the dive motors hold."""
    carried: bool = True
    """Whether it drifts with the flow, and its pairs feel its own rising and sinking. The paper's
    simulation has neither."""
    drift_lag: float = Field(0.5, ge=0.01, le=10)
    """s, the time constant with which it takes up the horizontal flow."""
    max_speed: float = Field(0.3, gt=0, le=2)
    """m/s."""
    speed_error: float = Field(0.1, ge=0, lt=1)
    """Each robot truly swims up to this fraction faster or slower than it is told."""
    max_turn_rate: float = Field(3.5, gt=0, le=20)
    """rad/s."""
    watchdog: float = Field(0.4, ge=0.15, le=10)
    """s without a command, after which the motors stop."""
    noise: float = Field(15.0, ge=0, le=1000)
    """Pa RMS of a pair averaged over 0.3 s while swimming, the datasheet's share included."""
    offset: float = Field(75.0, ge=0, le=5000)
    """Pa, standard deviation of the sensors' offsets; the datasheet's limit is 150."""
    drift: float = Field(0.03, ge=0, le=10)
    """Pa/s, standard deviation of the sensors' rates of drift."""
    holding_flow: float = Field(0.33, ge=0, le=10)
    """m/s of upward flow that the dive motors can just withstand."""
    gyro_bias: float = Field(0.002, ge=0, le=1)
    """rad/s, standard deviation of the bias that is left after zeroing."""
    gyro_scale: float = Field(1.0, ge=0.5, le=1.5)
    """What the gyro reads of a turn, over the truth; the datasheet allows 0.97 to 1.03."""
    bearing_error: float = Field(0.1, ge=0, le=1)
    """rad RMS in the direction of a wall, as felt from the impact."""
    fails_at: float | None = Field(None, ge=0)
    """s into the trial at which it drops out, to neither swim nor report again."""
    faults: tuple[SensorFault, ...] = Field((), max_length=32)
    """Failures to rehearse, as [{sensor: left exposed, kind: dead or stuck, at: s}, ...]."""


class HarnessSettings(Parameters):
    """What the `sil` backend adds to the body and sensors that `plant` describes."""

    holding_flow: float = Field(0.42, ge=0, le=10)
    """m/s of upward flow that the dive motors can just withstand, in place of the plant's. It is
    fitted so that only a core lifts this body, by the paper's "several centimeters"."""
    card: float | None = Field(1000.0, ge=0, le=1e6)
    """MB free on the SD card, which takes 43 an hour; null for no card."""
    bad_proms: tuple[Sensor, ...] = Field((), max_length=len(SENSORS))
    """The sensors whose PROM is corrupt, such as [left exposed]."""
    imu_fails_at: float | None = Field(None, ge=0)
    """s into the trial at which the IMU stops answering."""
    battery_fails_at: float | None = Field(None, ge=0)
    """s at which the battery drops to 3 V."""
    unplugged_at: float | None = Field(None, ge=0)
    """s at which the link is cut."""
    replugged_at: float | None = Field(None, ge=0)
    """s at which it is restored."""
