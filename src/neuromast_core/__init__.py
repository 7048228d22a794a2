"""What every other package stands on: errors, files, parameters and terminal output."""

__version__ = "0.1.0"
