"""Each robot's `robot_description`, and its frames on /tf and /tf_static."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any
from xml.etree.ElementTree import Element, SubElement, fromstring, tostring

import numpy as np
from geometry_msgs.msg import TransformStamped
from scipy.spatial.transform import Rotation
from std_msgs.msg import String

from neuromast_core.arrays import Floats
from neuromast_core.parameters import imported
from tank_trials.graph.description import BASE, Description, one_piece
from tank_trials.graph.scenario import Robot
from tank_trials.graph.stamps import stamp_of, stamped
from tank_trials.graph.system import TANK_LINK
from tank_trials.graph.wiring import ANY_PUBLISHER, QOS, message_class
from tank_trials.runner.trial_part import TrialPart

POSES = ("ground_truth", "odometry")  # the first that is heard is used, as for the joints
JOINT_STATES = "joint_states"
STANDARD = dict.fromkeys(POSES, "nav_msgs/msg/Odometry") | {
    JOINT_STATES: "sensor_msgs/msg/JointState"
}


class Tree:
    """One robot's frames, as `TransformStamped` messages."""

    def __init__(self, name: str, robot: Robot) -> None:
        describe = robot.kind.description
        self._description = imported(describe)(robot) if describe else Description(one_piece())
        self._base = f"{name}/{BASE}"
        root = _in_namespace(self._description.urdf, name)
        self.urdf = tostring(root, encoding="unicode")

        joints = root.findall("joint")
        self._names = [joint.get("name", "") for joint in joints]
        self._links = [
            [j.findall(e)[0].attrib["link"] for e in ("parent", "child")] for j in joints
        ]
        kinds = np.array([joint.get("type") for joint in joints])
        self._fixed = kinds == "fixed"
        self._shifts = _vectors(joints, "origin", "xyz", "0 0 0")
        self._turns = Rotation.from_euler("xyz", _vectors(joints, "origin", "rpy", "0 0 0"))
        axes = _vectors(joints, "axis", "xyz", "1 0 0")
        axes /= np.linalg.norm(axes, axis=1, keepdims=True).clip(1e-12)
        self._hinges = axes * np.isin(kinds, ("revolute", "continuous"))[:, None]
        self._slides = self._turns.apply(axes) * (kinds == "prismatic")[:, None]
        self._positions = dict.fromkeys(self._names, 0.0)

        self.static = self._joints(self._fixed)
        if place := self._description.place:
            self.static.append(_transform(TANK_LINK, self._base, place, (0, 0, 0, 1)))
        for sensor, mount in robot.sensors.items():
            link = TANK_LINK if mount.link == TANK_LINK else f"{name}/{mount.link}"
            turn = Rotation.from_euler("xyz", mount.rpy).as_quat()
            self.static.append(_transform(link, f"{name}/{sensor}", mount.position, turn))
        rows = {row.name: row.type for row in (*robot.kind.topics, *robot.own_topics)}
        self.topics = [topic for topic, kind in STANDARD.items() if rows.get(topic) == kind]
        """Those that move it, the best first."""
        self.topics += self._description.commanded
        self._latest: dict[bool, tuple[int, int]] = {}

    def moved(self, topic: str, message: Any) -> list[Any]:
        """The transforms that a message gives; none if a better topic gives them."""
        rank, stamp, posed = self.topics.index(topic), stamp_of(message), topic in POSES
        best, latest = self._latest.get(posed, (rank, None))
        if rank > best or stamp == latest:  # tf2 warns of a stamp that it has seen before
            return []
        self._latest[posed] = rank, stamp
        if posed:
            # The truth may be of something else, such as the cylinder that whiskers feel.
            child = (topic == POSES[0] and message.child_frame_id) or self._base
            p, q = message.pose.pose.position, message.pose.pose.orientation
            return [
                stamped(_transform(TANK_LINK, child, (p.x, p.y, p.z), (q.x, q.y, q.z, q.w)), stamp)
            ]
        positions = self._description.commanded.get(topic, _measured)(message)
        self._positions |= {joint: at for joint, at in positions.items() if np.isfinite(at)}
        return [stamped(each, stamp) for each in self._joints(~self._fixed)]

    def _joints(self, chosen: Any) -> list[Any]:
        positions = np.array([[self._positions[name]] for name in self._names])
        shifts = self._shifts + self._slides * positions
        turns: Any = (self._turns * Rotation.from_rotvec(self._hinges * positions)).as_quat()
        rows = zip(self._links, shifts, turns, chosen, strict=True)
        return [_transform(a, b, shift, turn) for (a, b), shift, turn, wanted in rows if wanted]


def broadcast(node: TrialPart) -> None:
    """Needs `tf2_msgs`."""
    from tf2_msgs.msg import TFMessage

    moving = node.create_publisher(TFMessage, "/tf", 100)

    def move(tree: Tree, topic: str, message: Any) -> None:
        if transforms := tree.moved(topic, message):
            moving.publish(TFMessage(transforms=transforms))

    static = []
    for name, robot in node.scenario.robots.items():
        tree = Tree(name, robot)
        static += tree.static
        described = node.create_publisher(String, f"/{name}/robot_description", QOS["latched"])
        described.publish(String(data=tree.urdf))
        for topic in tree.topics:
            kind = message_class(node.topics[full := f"/{name}/{topic}"])
            node.create_subscription(kind, full, partial(move, tree, topic), ANY_PUBLISHER)
    node.create_publisher(TFMessage, "/tf_static", QOS["latched"]).publish(
        TFMessage(transforms=static)
    )


def _in_namespace(urdf: str, name: str) -> Element:
    root = fromstring(urdf)
    if root.find("joint") is None:  # tf2 knows no frame alone
        root.extend([Element("link", name="hull"), *fromstring(one_piece()).findall("joint")])
    for path, key in (("link", "name"), ("joint/parent", "link"), ("joint/child", "link")):
        for element in root.findall(path):
            element.set(key, f"{name}/{element.get(key)}")
    for visual in root.findall("link/visual"):
        if visual.find("material") is None:  # which RViz would show in red
            SubElement(SubElement(visual, "material", name="blue"), "color", rgba="0 0.45 0.7 1")
    return root


def _measured(state: Any) -> Mapping[str, float]:
    return dict(zip(state.name, state.position, strict=False))


def _vectors(joints: Iterable[Element], tag: str, key: str, default: str) -> Floats:
    found = (joint.find(f"{tag}[@{key}]") for joint in joints)
    return np.array([(default if e is None else e.attrib[key]).split() for e in found], float)


def _transform(parent: str, child: str, shift: Iterable[float], turn: Iterable[float]) -> Any:
    message = TransformStamped(child_frame_id=child)
    message.header.frame_id = parent
    p, q = message.transform.translation, message.transform.rotation
    p.x, p.y, p.z, q.x, q.y, q.z, q.w = map(float, (*shift, *turn))
    return message
