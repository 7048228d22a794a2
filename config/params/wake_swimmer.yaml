# For wake_swimmer.launch.py. docs/reference.md lists every parameter and its default.
# Where several nodes have a parameter, give them all the same value.
/**/plant:  # sim
  ros__parameters:
    diameter: 0.2  # m, of the body that sheds the wake
    stream: 0.1    # m/s

/**/compensation:
  ros__parameters:
    diameter: 0.2
    stream: 0.1

/**/observer:
  ros__parameters:
    diameter: 0.2
    stream: 0.1
    sensing: best

/**/controller:
  ros__parameters:
    diameter: 0.2
    stream: 0.1
    sensing: best

/**/guard:
  ros__parameters:
    max_speed: 0.1      # m/s, the stream's speed U
    max_turn_rate: 2.0  # rad/s, 4 U/D
