version: 1
source: ends.csv
modelled: false
address: 64
oscillator_hz: 26100000.0
servos:
  left_fore_pitch:
    channel: 0
    neutral_us: 1510.0
    us_per_deg: 10.0
    min_us: 550.0
    max_us: 2450.0
    max_speed_deg_s: 390.0
  left_fore_yaw:
    channel: 1
    neutral_us: 1010.0
    us_per_deg: 10.0
    min_us: 550.0
    max_us: 2450.0
    max_speed_deg_s: 390.0
  left_fore_roll:
    channel: 2
    neutral_us: 1510.0
    us_per_deg: 10.0
    min_us: 550.0
    max_us: 2450.0
    max_speed_deg_s: 390.0
  right_fore_pitch:
    channel: 3
    neutral_us: 1510.0
    us_per_deg: -10.0
    min_us: 550.0
    max_us: 2450.0
    max_speed_deg_s: 390.0
  right_fore_yaw:
    channel: 4
    neutral_us: 2010.0
    us_per_deg: -10.0
    min_us: 550.0
    max_us: 2450.0
    max_speed_deg_s: 390.0
  right_fore_roll:
    channel: 5
    neutral_us: 1510.0
    us_per_deg: -10.0
    min_us: 550.0
    max_us: 2450.0
    max_speed_deg_s: 390.0
  head_pitch:
    channel: 6
    neutral_us: 1510.0
    us_per_deg: 10.0
    min_us: 550.0
    max_us: 2450.0
    max_speed_deg_s: 390.0
  head_yaw:
    channel: 7
    neutral_us: 1510.0
    us_per_deg: 10.0
    min_us: 550.0
    max_us: 2450.0
    max_speed_deg_s: 390.0
  pelvis_pitch:
    channel: 8
    neutral_us: 1510.0
    us_per_deg: 10.0
    min_us: 550.0
    max_us: 2450.0
    max_speed_deg_s: 390.0
  pelvis_yaw:
    channel: 9
    neutral_us: 1510.0
    us_per_deg: 10.0
    min_us: 550.0
    max_us: 2450.0
    max_speed_deg_s: 390.0
  left_hind_yaw:
    channel: 10
    neutral_us: 1510.0
    us_per_deg: 10.0
    min_us: 550.0
    max_us: 2450.0
    max_speed_deg_s: 390.0
  left_hind_roll:
    channel: 11
    neutral_us: 1510.0
    us_per_deg: 10.0
    min_us: 550.0
    max_us: 2450.0
    max_speed_deg_s: 390.0
  right_hind_yaw:
    channel: 12
    neutral_us: 1510.0
    us_per_deg: -10.0
    min_us: 550.0
    max_us: 2450.0
    max_speed_deg_s: 390.0
  right_hind_roll:
    channel: 13
    neutral_us: 1510.0
    us_per_deg: -10.0
    min_us: 550.0
    max_us: 2450.0
    max_speed_deg_s: 390.0
