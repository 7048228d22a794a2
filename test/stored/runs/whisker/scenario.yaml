version: 1
name: whisker
seed: 0
duration: 6.0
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
  head:
    system: whisker_head
    backend: sim
    replace: {}
    nodes:
      plant:
        source: [0.03, 0.55]
        drift: 0.005
        reversal: 15.0
        speed: 0.3
        rest_speed: null
        turbulence: 0.03
        vibration: 0.03
        pixel_noise: 5.0e-06
        lost: []
        flow: null
        origin: [0.0, 0.0]
      tracker: {camera: 0, rest: null, scale: 0.00025, upstream: up, view: below,
        rate: null, threshold: null}
      estimator: {model: best, source_speed: 0.005, stream_speed: 0.3}
    scoring: {tolerance: 0.035}
    place: {}
    calibration: null
hosts: {}
checks: {patience: 5.0, end_trial: real, clock_tolerance: 0.05, start_timeout: 120.0}
replay: null
