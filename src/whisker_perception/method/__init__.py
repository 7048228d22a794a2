"""The method: arrays in, arrays out, with nothing of ROS, trials or simulation."""
