# For whisker_head.launch.py. docs/reference.md lists every parameter and its default.
/**/plant:  # sim
  ros__parameters:
    source: [0.03, 0.55]  # m to the left, and upstream

/**/tracker:  # hardware
  ros__parameters:
    camera: 0
    # It does not start until you give the table that `whisker track` made of the free stream.
    # rest: rest.csv

/**/estimator:
  ros__parameters:
    model: best
