"""The `survey` policy: sweep the tank by dead reckoning, home on plumes, and map their sources."""
