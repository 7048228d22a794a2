# One sample from CARL's board, at 100 Hz. It has no header, so that its size is fixed.

int64 stamp             # ns since 1970, by the host's clock
uint32 sequence         # samples since power-on
float32[8] pressure     # Pa, absolute: exposed front, left, back, right, then shielded; NaN if none
float32[3] rate         # rad/s, body frame; NaN if none
float32[3] force        # m/s², specific force
float32[2] velocity     # m/s forward and leftward, reckoned from thrust
float32 normal_bearing  # rad, as in WallContact
float32 battery         # V
uint32 arming           # the low half of the last token offered, whether or not it armed
uint32 orders_crc       # of the orders that it holds or is receiving
uint32 orders_received  # bytes of them
uint16 faults           # as in BoardStatus
uint8 state             # as in BoardStatus
bool touching
uint8 bad_proms         # a bit for each pressure sensor
uint8 failed_sensors    # likewise: silent, stuck or out of range
int8[10] duty           # %, as in BoardStatus

# These two are not in the log.
bool wet                # water joins its electrodes
uint8 unknown_imu       # the WHO_AM_I of an IMU that it has no driver for, or else 0
