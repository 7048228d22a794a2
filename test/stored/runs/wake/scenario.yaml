version: 1
name: wake
seed: 1
duration: 22.0
water:
  tank: [4.8, 1.8]
  jets: []
  nozzle: 0.1
  jet: {speed: 0.58, half_width: 0.15, turbulence: 0.19, eddy_size: 0.06, eddy_time: 0.15}
  file: null
  placement: auto
  origin: [0.0, 0.0]
  loop: false
  checksum: null
robots:
  swimmer1:
    system: wake_swimmer
    backend: sim
    replace: {}
    nodes:
      plant:
        diameter: 0.2
        stream: 0.1
        odometry_noise: 0.02
        odometry_delay: 1
        origin: [0.9, 0.9]
        field: null
        body: [0.0, 0.0]
        shape: circle
        re: 150.0
        region: [-3.8, 11.8, -3.8, 3.8]
        watchdog: 0.5
      compensation: {odometry_delay: 1}
      observer: {sensing: best, models: null}
      controller: {}
      guard: {timeout: 0.4, arm_in_simulation: true, max_speed: 0.1, max_turn_rate: 2.0}
    scoring: {}
    place: {}
    calibration: null
hosts: {}
checks: {patience: 5.0, end_trial: real, clock_tolerance: 0.05, start_timeout: 120.0}
replay: null
