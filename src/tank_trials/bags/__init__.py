"""Writing and reading rosbag2 recordings."""
