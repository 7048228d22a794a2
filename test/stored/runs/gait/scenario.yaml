version: 1
name: gait
seed: 0
duration: 4.0
water:
  tank: [9.0, 9.0]
  jets: []
  nozzle: 0.1
  jet: {speed: 0.58, half_width: 0.15, turbulence: 0.19, eddy_size: 0.06, eddy_time: 0.15}
  file: null
  placement: auto
  origin: [0.0, 0.0]
  loop: false
  checksum: null
robots:
  seamour1:
    system: seamour
    backend: sim
    replace: {}
    nodes:
      plant:
        robot: seamour
        release: [0.8, 4.5, -1.5]
        pool_depth: 4.0
      servos:
        calibration: null
        watchdog: 0.15
        approach_speed: 1.5
        modelled: {oscillator_hz: null, outage: null}
      player: {stroke: c, cycles: 1, start_when_armed: true, glide_speed: 3.0}
      guard: {timeout: 0.4, arm_in_simulation: true}
    scoring: {}
    place: {}
    calibration: null
hosts: {}
checks: {patience: 5.0, end_trial: real, clock_tolerance: 0.05, start_timeout: 120.0}
replay: null
