"""The parts of the speed table. Each has `rows()`, and runs in an empty folder."""
