"""Grey frames from cameras, image topics and video files."""
