"""Learning a plume policy, and studying it. These need the `train` extra."""
