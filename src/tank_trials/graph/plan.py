"""The nodes and topics that a scenario resolves to."""

import sys
from dataclasses import dataclass
from pathlib import Path

from neuromast_core.parameters import Parameters
from tank_trials.graph.pose import LOCATOR
from tank_trials.graph.scenario import MANUAL_ROLE, SIMULATED, Robot, Scenario
from tank_trials.graph.system import System, Topic

CLOCK = Topic(
    "/clock", "rosgraph_msgs/msg/Clock", "conductor", None, "status", "Time, in a simulated run."
)
DIAGNOSTICS = Topic(
    "/diagnostics", "diagnostic_msgs/msg/DiagnosticArray", "any", 1, "status", "Nodes' health."
)
ROLL_CALL = Topic(
    "/roll_call", "neuromast/msg/RollCall", "all", None, "status", "Who is ready.", "latched"
)
MANUAL = Topic(
    "manual/cmd_vel",
    "geometry_msgs/msg/TwistStamped",
    MANUAL_ROLE,
    None,
    "operator",
    "Driving by hand, from the console or a joystick. It overrules the controller.",
)
PARAMETER_CHANGES = Topic(
    "parameter_changes",
    "neuromast/msg/ParameterChange",
    "any",
    None,
    "operator",
    "Each parameter that was set during the trial.",
)
CONTACT = Topic(
    "contact",
    "geometry_msgs/msg/Vector3Stamped",
    "world",
    None,
    "truth",
    "The normal of what stops it, as each contact begins; zero at the start and as each ends.",
)
CONDUCTOR = "/conductor"
RECORDER = "/recorder"
CONSOLE = "/console"
WORLD, WORLD_NODE = "world", "tank_trials.world.node:WorldNode"
SENSOR = "sensors"
"""The role of each sensor in a world. No node can have it, as it is a key of every robot."""
BEACON = "beacon"
"""The role that answers for a host other than the first."""


@dataclass(frozen=True)
class NodePlan:
    name: str
    namespace: str
    node: str
    """Import path of its class."""
    role: str
    robots: tuple[str, ...] = ()
    host: str = ""
    """Empty for the first host, or the only one."""
    parts: "tuple[NodePlan, ...]" = ()
    """The bodies and sensors of a world, each as if it were a node."""

    @property
    def full_name(self) -> str:
        return f"{self.namespace.rstrip('/')}/{self.name}"

    def settings_in(self, robot: Robot) -> Parameters:
        return robot.sensors[self.name] if self.role == SENSOR else robot.nodes[self.role]

    def command(self, run: Path) -> list[str]:
        """The command line that runs this node in a process of its own."""
        return [sys.executable, "-m", "tank_trials.runner.process", str(run), self.full_name]


def plan_nodes(scenario: Scenario) -> list[NodePlan]:
    conductor = "replay.player:Player" if scenario.replay else "runner.conductor:Conductor"
    nodes = [NodePlan("conductor", "/", f"tank_trials.{conductor}", "conductor")]
    others = list(scenario.hosts)[1:]
    shared: dict[tuple[str, str, str, str], list[str]] = {}
    worlds: dict[str, list[NodePlan]] = {}
    for name, robot in scenario.robots.items():
        body, afloat = robot.body, ""
        for role in robot.roles:
            node = robot.replace.get(role.name, role.node)
            host = robot.place[role.name] if robot.place.get(role.name) in others else ""
            plan = NodePlan(role.name, f"/{name}", node, role.name, (name,), host)
            if role == body:
                worlds.setdefault(afloat := host, []).append(plan)
            elif role.shared and node == role.node:
                system = "" if role.name == LOCATOR.name else robot.system  # one camera sees all
                shared.setdefault((system, role.name, node, host), []).append(name)
            else:
                nodes.append(plan)
        for kind in robot.sensor_kinds if robot.backend in SIMULATED else ():
            sensor = NodePlan(kind.name, f"/{name}", kind.model, SENSOR, (name,), afloat)
            worlds.setdefault(afloat, []).append(sensor)
    for host, parts in worlds.items():
        title = "_".join(filter(None, (WORLD, host)))
        nodes.append(NodePlan(title, "/", WORLD_NODE, WORLD, host=host, parts=tuple(parts)))
    for (system, role_name, node, host), robots in shared.items():
        title = "_".join(filter(None, (system, role_name, host)))
        nodes.append(NodePlan(title, "/", node, role_name, tuple(robots), host))
    nodes += [
        NodePlan(f"host_{host}", "/", "tank_trials.checks.hosts:Beacon", BEACON, host=host)
        for host in others
        if any(node.host == host for node in nodes)
    ]
    return [
        *nodes,
        NodePlan("recorder", "/", "tank_trials.recording.recorder:Recorder", "recorder"),
    ]


def plan_topics(scenario: Scenario) -> dict[str, Topic]:
    """By full name."""
    return {topic.name: topic for topic in (CLOCK, DIAGNOSTICS, ROLL_CALL)} | {
        name_in(name, topic.name): topic
        for name, robot in scenario.robots.items()
        for topic in (*robot_topics(robot.kind), *robot.own_topics)
    }


def external_topics(scenario: Scenario) -> dict[str, Topic]:
    """Those that are left to nodes that the trial does not start, by full name."""
    return {
        name_in(name, topic.name): topic
        for name, robot in scenario.robots.items()
        for topic in robot_topics(robot.kind)
        if topic.publisher in robot.external
    }


def name_in(robot: str, name: str) -> str:
    """The full name of a topic or a service. A node that runs alone may have no namespace."""
    return f"/{robot}/{name}" if robot else f"/{name}"


def robot_topics(system: System) -> tuple[Topic, ...]:
    afloat = any(role.in_world for role in system.roles)
    manual = [MANUAL] * system.driven_by_twist
    return (*system.topics, *[CONTACT] * afloat, *manual, PARAMETER_CHANGES)
