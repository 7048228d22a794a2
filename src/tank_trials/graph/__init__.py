"""From a scenario file to running ROS nodes."""
