"""From a video, a camera or a tracker's table to positions in the tank, on the run's clock."""
