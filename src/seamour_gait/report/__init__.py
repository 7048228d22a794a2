"""What a run shows: its part of a report, its figures, and its shapes in the console."""
