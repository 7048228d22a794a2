"""SEAMOUR's links and joints. With every joint at zero, all frames are parallel to the body's.

At zero the foreflippers lie aft along the hull, chord upright, and the hind flippers trail flat.
Equal angles on the left and the right make a mirror image.
"""

from typing import NamedTuple

BODY = "base_link"


class Joint(NamedTuple):
    name: str
    parent: str
    child: str
    axis: tuple[int, int, int]


def _flippers(side: str, y: int) -> tuple[tuple[Joint, ...], tuple[Joint, ...], Joint]:
    """Yaw swings a flipper out. From there, pitch swings it down under the body (the paper's power
    phase), and roll raises its leading edge from straight down, at 0, to straight ahead, at 90°.
    """
    fore, hind = f"{side}_fore", f"{side}_hind"
    shoulder = (
        Joint(f"{fore}_pitch", BODY, f"{fore}_mount", (-y, 0, 0)),
        Joint(f"{fore}_yaw", f"{fore}_mount", f"{fore}_gimbal", (0, 0, -y)),
        Joint(f"{fore}_roll", f"{fore}_gimbal", f"{fore}_root", (y, 0, 0)),
    )
    hip = (
        Joint(f"{hind}_yaw", "pelvis", f"{hind}_gimbal", (0, 0, -y)),
        Joint(f"{hind}_roll", f"{hind}_gimbal", f"{hind}_flipper", (-y, 0, 0)),
    )
    return shoulder, hip, Joint(f"{fore}_hinge", f"{fore}_root", f"{fore}_tip", (0, 0, -y))


_LEFT, _RIGHT = _flippers("left", 1), _flippers("right", -1)

SHOULDERS = (*_LEFT[0], *_RIGHT[0])
DRIVEN = (
    *SHOULDERS,
    Joint("head_pitch", BODY, "head_gimbal", (0, -1, 0)),
    Joint("head_yaw", "head_gimbal", "head", (0, 0, 1)),
    Joint("pelvis_pitch", BODY, "pelvis_gimbal", (0, -1, 0)),
    Joint("pelvis_yaw", "pelvis_gimbal", "pelvis", (0, 0, 1)),
    *_LEFT[1],
    *_RIGHT[1],
)
HINGES = (_LEFT[2], _RIGHT[2])
"""Passive springs between each foreflipper's root and tip."""
SKELETON = (*DRIVEN, *HINGES)
"""Parents come before their children."""

SEGMENTS = (BODY, "head", "pelvis")
TIPS = tuple(hinge.child for hinge in HINGES)
PLATES = (*(hinge.parent for hinge in HINGES), "left_hind_flipper", "right_hind_flipper", *TIPS)
LINKS = (*SEGMENTS, *PLATES)
"""Those that have mass and shape."""

JOINTS = tuple(joint.name for joint in DRIVEN)
"""The 14 servos, in the order of every array of angles."""

GROUPS = {name: (index,) for index, name in enumerate(JOINTS)} | {
    group: tuple(JOINTS.index(f"{side}_{joint}") for side in ("left", "right"))
    for group, joint in {
        "pitch": "fore_pitch",
        "yaw": "fore_yaw",
        "roll": "fore_roll",
        "hind_yaw": "hind_yaw",
        "hind_roll": "hind_roll",
    }.items()
}
"""The names that files may use, for one servo or for a left and right pair."""

FRAME_PERIOD = 0.02  # s between servo pulses, and so between commands
