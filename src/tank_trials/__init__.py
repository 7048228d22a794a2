"""Trials of any robot: scenarios, their node graphs, recordings and reports."""
