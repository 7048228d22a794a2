version: 1
name: plume
seed: 0
duration: 12.0
water:
  tank: [1.2, 0.8]
  jets:
  - [0.6, 0.4]
  nozzle: 0.1
  jet: {speed: 0.58, half_width: 0.08, turbulence: 0.19, eddy_size: 0.06, eddy_time: 0.15}
  file: null
  placement: auto
  origin: [0.0, 0.0]
  loop: false
  checksum: null
robots:
  carl1:
    system: carl
    backend: sim
    replace: {}
    nodes:
      plant:
        coefficient_squared: 0.301
        density: 998.0
        surface_pressure: 101325.0
        release: [1.0138, 0.1, 0.6201]
        spacing: 0.12
        radius: 0.06
        depth: 0.3
        max_speed: 0.3
        speed_error: 0.1
        max_turn_rate: 3.5
        watchdog: 0.4
        noise: 15.0
        offset: 75.0
        drift: 0.03
        holding_flow: 0.33
        gyro_bias: 0.002
        bearing_error: 0.1
        fails_at: null
        faults: []
      harness:
        holding_flow: 0.42
        card: 1000.0
        bad_proms: []
        imu_fails_at: null
        battery_fails_at: null
        unplugged_at: null
        replugged_at: null
      agent: {device: /dev/ttyACM0, program: micro_ros_agent}
      board:
        depth: null
        max_depth: 0.9
        min_battery: 3.3
        watchdog: 0.4
        delay: 30.0
        await_unplugging: null
        mission_time: null
        top_speed: 0.3
        coasting: 0.15
        impact: 1.2
        depth_gains: [110.0, 80.0, 30.0]
        yaw_gains: [0.3, 1.5, 0.0]
        patience: 30.0
      pitot: {coefficient_squared: 0.3101, density: 998.0, surface_pressure: 101325.0,
        averaging: 0.3, tare_tolerance: 5.0, drift_allowance: 0.2, tare: null}
      navigator:
        policy: ddqn
        onboard: false
        model: null
        spacing: 0.12
        swimming_noise: 15.0
        signal_to_noise: 2.0
        speed: 0.2
        period: 0.3
        wall_pause: 0.6
        turn_rate: 3.5
        turn_spread: 1.3
        survey:
          release: [1.0027, 0.1275, 0.5403]
          radius: 0.06
          lane_spacing: 0.48
          wall_margin: 0.2
          fix_above: 0.15
          detection: 3.0
          plume_half_width: 0.15
          core_pressure: 120.0
          revisit: 60.0
          clearance: 0.6
          link: tether
          surface_interval: 60.0
      guard: {timeout: 0.4, arm_in_simulation: true, max_speed: 0.3, max_turn_rate: 3.5}
    scoring: {radius: 1.0, lift: 0.02, encounter: 30.0}
    place: {}
    calibration:
      version: 1
      robot: carl1
      system: carl
      revision: 1
      simulated: false
      nodes:
        pitot: {coefficient_squared: 0.3101}
      measurements:
        channel: {made: '2027-01-04T18:11:59+00:00', source: /opt/cache/sweep.csv,
          speeds: 5, offset_pa: 60.28, error_m_s: 0.0102}
hosts: {}
checks: {patience: 5.0, end_trial: real, clock_tolerance: 0.05, start_timeout: 120.0}
replay: null
