"""CARL: finding turbulent plumes by pressure, after Gunnarson and Dabiri."""
