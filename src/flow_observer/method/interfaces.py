"""The names of the sensing interfaces, for what must not wait for Numba."""

from neuromast_core.errors import unknown

INTERFACES = {
    "direct": "Direct spatial sensing",
    "centre": "Repeated centre",
    "pursuit": "Pursuit only",
    "spatial_ridge": "Spatial ridge",
    "spacetime_ridge": "Space–time ridge",
    "current": "Current only",
    "history": "Flow history",
    "goal_yaw": "Goal and yaw history",
    "full": "Full history",
    "best": "Aligned history (ours)",
}
LEARNED = ("current", "history", "goal_yaw", "full", "best")


def known_interface(name: str) -> str:
    if name not in INTERFACES:
        raise unknown("sensing", name, INTERFACES)
    return name
