# For seamour.launch.py. docs/reference.md lists every parameter and its default.
/**:
  ros__parameters:
    robot: seamour  # or your robot's file, which holds its joint limits

/**/plant:  # sim
  ros__parameters:
    release: [1.5, 4.5, -1.5]  # m
    water:
      tank: [9.0, 9.0]  # m

/**/servos:  # hardware
  ros__parameters:
    watchdog: 0.15  # s

/**/player:
  ros__parameters:
    stroke: c
    cycles: 4  # at each arming

/**/guard:
  ros__parameters:
    timeout: 0.4  # s
