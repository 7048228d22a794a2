"""SEAMOUR in the console."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from scipy.spatial.transform import Rotation

from neuromast_core.parameters import settings_in
from seamour_gait.joints import GROUPS
from seamour_gait.method.kinematics import link_poses
from seamour_gait.method.pilot import FULL_SPEED
from seamour_gait.method.robot import Robot
from seamour_gait.method.route import FASTEST_CLIMB, FASTEST_TURN
from seamour_gait.method.strokes import Stroke
from seamour_gait.settings import PlantSettings, PlayerSettings
from tank_trials.analysis.findings import TRUTH
from tank_trials.console.drawing import Action, Drawing, Menu, Moves, Plot
from tank_trials.console.shapes import GREY, INK, UNTURNED, Label, Shape, Solid, pose_of

SHOULDER = ("pitch", "yaw", "roll")


class SeamourDrawing(Drawing):
    """A real robot measures neither pose nor angles, so it is drawn in grey, as commanded."""

    topics: ClassVar[tuple[str, ...]] = (TRUTH, "joint_states", "servos/state", "gait/state")
    plots = (
        Plot(
            "Left shoulder, commanded (°)",
            "servos/state",
            SHOULDER,
            lambda state: [np.degrees(state.commanded[GROUPS[joint][0]]) for joint in SHOULDER],
        ),
        Plot(
            "Speed (m/s)",
            TRUTH,
            ("forward", "up"),
            lambda truth: (truth.twist.twist.linear.x, truth.twist.twist.linear.z),
        ),
    )

    @cached_property
    def _robot(self) -> Robot:
        return Robot.load(settings_in(self.nodes, "plant", PlantSettings).robot)

    def shapes(self, latest: Mapping[str, Any]) -> dict[str, Shape]:
        if TRUTH in latest and "joint_states" in latest:
            position, orientation = pose_of(latest[TRUTH].pose.pose)
            angles, title, colours = latest["joint_states"].position, self.name, (self.colour, INK)
        elif "servos/state" in latest:
            position = np.array([*np.divide(self.scenario.water.tank, 2), 0])
            orientation, angles = np.array(UNTURNED), latest["servos/state"].commanded
            if TRUTH in latest:  # as its locator sees it
                position, orientation = pose_of(latest[TRUTH].pose.pose)
            title, colours = f"{self.name}, as commanded", (GREY, GREY)
        else:
            return {}
        body = Rotation.from_quat(orientation)
        shapes: dict[str, Shape] = {"name": Label(title, position + np.array([0, 0, 0.25]))}
        for part in link_poses(self._robot, angles):
            shapes[part.link] = Solid(
                part.shape,
                part.size,
                position + body.apply(part.position),
                colours[part.shape == "box"],
                (body * Rotation.from_matrix(part.rotation)).as_quat(),
            )
        return shapes

    def activity(self, latest: Mapping[str, Any]) -> str:
        gait = latest.get("gait/state")
        return f"stroke {gait.stroke}, cycle {gait.cycle}" if gait and gait.playing else "no stroke"

    def menu(self) -> Menu | None:
        if not isinstance(player := self.nodes["player"], PlayerSettings):
            return None
        own = Path(player.stroke).name

        def request(choice: str) -> dict[str, str]:
            return {"stroke": "" if choice == own else choice}

        actions = (
            Action("Start stroke", "gait/start", "neuromast.srv:PlayStroke", request),
            Action("End stroke", "gait/stop", "std_srvs.srv:Trigger"),
        )
        return Menu("Stroke", [own, *sorted(Stroke.shipped().keys() - {own})], actions)


class SteeredDrawing(SeamourDrawing):
    topics = tuple(topic for topic in SeamourDrawing.topics if topic != "gait/state")
    moves: ClassVar[Moves] = {  # it steers by its speed, and a mouse holds one button
        "Forward": (FULL_SPEED, 0, 0),
        "Left": (FULL_SPEED, FASTEST_TURN, 0),
        "Right": (FULL_SPEED, -FASTEST_TURN, 0),
        "Up": (FULL_SPEED, 0, FASTEST_CLIMB),
        "Down": (FULL_SPEED, 0, -FASTEST_CLIMB),
    }

    def activity(self, latest: Mapping[str, Any]) -> str:
        return "under the pilot"

    def menu(self) -> None:
        """It plays no stroke."""
