"""The one water: bodies, sensors and contact in NumPy, and the node that steps them."""
