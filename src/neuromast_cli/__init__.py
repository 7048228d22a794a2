"""The `neuromast` command."""
