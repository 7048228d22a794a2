"""The node that records a trial."""
