# A jet that a robot has entered, in the tank's frame.

float64[2] position  # m
float64[2] variance  # m², along x and y
float64 age          # s since it was last entered
