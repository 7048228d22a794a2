"""From a video tracker's table to positions in the tank, on the run's clock."""
