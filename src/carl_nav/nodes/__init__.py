"""CARL's ROS nodes."""
