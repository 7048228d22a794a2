"""CARL in simulated water."""
