"""The node that records a trial, and gives its transforms."""
