# For carl.launch.py. docs/reference.md lists every parameter and its default.
/**/plant:  # sim
  ros__parameters:
    release: [0.5, 0.9, 0.0]  # m, m and rad
    water:
      tank: [4.8, 1.8]  # m
      jets: "[[1.2, 0.9], [2.4, 0.9], [3.6, 0.9]]"  # as text, since ROS has no lists of lists

/**/agent:  # hardware
  ros__parameters:
    device: /dev/ttyACM0

/**/board:  # hardware
  ros__parameters:
    # It does not start until you give these two for your own tank and battery.
    # max_depth: 0.9    # m
    # min_battery: 3.3  # V
    tank: [4.8, 1.8]  # m

/**/pitot:
  ros__parameters:
    coefficient_squared: 0.301

/**/navigator:
  ros__parameters:
    policy: gradient
    speed: 0.2  # m/s

/**/guard:
  ros__parameters:
    max_speed: 0.3      # m/s
    max_turn_rate: 3.5  # rad/s
