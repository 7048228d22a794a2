"""Shipped scenarios and models. Both builds install this folder as `neuromast_config`."""
